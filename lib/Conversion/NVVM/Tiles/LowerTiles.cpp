//===- LowerTiles.cpp - From a block's code to a thread's -----------------===//

#include "WindowAccess.h"

#include "TileIR/Conversion/NVVM.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/LowerLayouts.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

namespace mlir::tileir {
#define GEN_PASS_DEF_LOWERTILESPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// Replaces each tile by the numbers that a thread holds of it.
class TileLowering {
public:
  TileLowering(gpu::LaunchOp kernel, const GpuTarget &target)
      : b(kernel), kernel(kernel), target(target) {}

  void run(RewriterBase &rewriter);

private:
  const Registers &get(Value tile) { return *registers.at(tile); }
  /// Where the registers of `tile` are to be put.
  Registers &define(Value tile);
  SmallVector<Value> expand(ValueRange values);

  void lower(Operation *op);
  void lowerControlFlow(Operation *op);
  void lowerElementwise(Operation *op, function_ref<Value(ValueRange)> compute);
  void lowerIota(IotaOp op);
  void lowerReduce(ReduceOp op);
  void lowerMove(Operation *op, ArrayRef<int> sourceBits, int64_t offset = 0);

  ThreadBuilder b;
  gpu::LaunchOp kernel;
  const GpuTarget &target;
  DenseMap<Value, std::unique_ptr<Registers>> registers;
  SmallVector<Operation *> replaced;
  SmallVector<Block *> blocks;
};
} // namespace

Registers &TileLowering::define(Value tile) {
  return *(registers[tile] = std::make_unique<Registers>(
               Distribution::of(tile, b.getNumThreads())));
}

SmallVector<Value> TileLowering::expand(ValueRange values) {
  SmallVector<Value> numbers;
  for (Value value : values)
    llvm::append_range(numbers,
                       isTile(value) ? get(value).values : ArrayRef(value));
  return numbers;
}

/// Makes a copy of a loop or branch that hands on numbers in place of tiles.
void TileLowering::lowerControlFlow(Operation *op) {
  OperationState state(op->getLoc(), op->getName(), expand(op->getOperands()),
                       {}, op->getAttrs());
  bool overlaps = op->hasAttr(kOverlapsAttr);
  if (overlaps)
    llvm::copy(b.pin(ArrayRef(state.operands).drop_front()),
               std::next(state.operands.begin()));
  for (Value result : op->getResults())
    state.types.append(isTile(result) ? define(result).values.size() : 1,
                       isTile(result) ? getElementTypeOf(result)
                                      : result.getType());
  for (Region &region : op->getRegions()) {
    Block *block = blocks.emplace_back(&region.front());
    state.addRegion()->takeBody(region);
    for (BlockArgument argument : llvm::to_vector(block->getArguments()))
      if (isTile(argument))
        for (Value &number : define(argument).values)
          number =
              block->insertArgument(argument.getArgNumber(),
                                    getElementTypeOf(argument), op->getLoc());
  }
  SmallVector<Value> results =
      static_cast<OpBuilder &>(b).create(state)->getResults();
  if (overlaps) {
    NVVM::WgmmaWaitGroupSyncOp::create(b, 0);
    results = b.pin(results);
  }
  Value *next = results.begin();
  for (Value result : op->getResults()) {
    if (!isTile(result))
      result.replaceAllUsesWith(*next++);
    else
      for (Value &number : registers.at(result)->values)
        number = *next++;
  }
}

void TileLowering::lowerElementwise(Operation *op,
                                    function_ref<Value(ValueRange)> compute) {
  Value result = op->getResult(0);
  SmallVector<Bits> positions =
      llvm::map_to_vector(op->getOperands(), [&](Value input) {
        return matchBits(getShapeOf(result), getShapeOf(input));
      });
  Registers &own = define(result);
  for (int64_t index : own.getIndices()) {
    SmallVector<Value> elements;
    for (auto [input, bits] : llvm::zip(op->getOperands(), positions))
      elements.push_back(get(input).at(depositBits(index, bits)));
    own.at(index) = compute(elements);
  }
}

void TileLowering::lowerIota(IotaOp op) {
  Registers &own = define(op);
  Bits bits = getBitsOf(op.getType().getShape(), op.getDimension());
  Value first = b.getCoordinate(own.distribution, bits);
  Type type = op.getType().getElementType();
  for (int64_t index : own.getIndices()) {
    Value position = b.createOrFold<arith::AddIOp>(
        first, b.getInt(extractBits(index, bits)));
    own.at(index) = type.isIndex()
                        ? arith::IndexCastUIOp::create(b, type, position)
                        : convertScalarToDtype(b, b.getLoc(), position, type,
                                               /*isUnsignedCast=*/true);
  }
}

/// Registers are combined as a tree, and then lanes. Warps have been already.
void TileLowering::lowerReduce(ReduceOp op) {
  auto combine = [&](Value lhs, Value rhs) {
    return vector::makeArithReduction(b, b.getLoc(), op.getKind(), lhs, rhs);
  };
  const Registers &source = get(op.getSource());
  Bits kept = matchBits(getShapeOf(op.getSource()), op.getType().getShape());
  Registers &own = define(op);
  std::map<int64_t, SmallVector<Value>> terms;
  for (int64_t index : source.getIndices())
    terms[depositBits(index, kept)].push_back(source.at(index));
  for (auto &[index, values] : terms) {
    // Neighbours go first, so that few values wait in registers.
    for (size_t half = values.size() / 2; half > 0; half /= 2)
      for (size_t i : llvm::seq(half))
        values[i] = combine(values[2 * i], values[2 * i + 1]);
    own.at(index) = values.front();
  }
  for (auto [position, bit] : llvm::enumerate(source.distribution.threadBits))
    if (bit != kNoBit && kept[bit] == kNoBit)
      for (Value &value : own.values)
        value = combine(value, b.exchange(value, 1 << position));
}

/// For an op whose result's index bits are `sourceBits` of its operand's.
void TileLowering::lowerMove(Operation *op, ArrayRef<int> sourceBits,
                             int64_t offset) {
  Registers &own = define(op->getResult(0));
  for (int64_t index : own.getIndices())
    own.at(index) =
        get(op->getOperand(0)).at(depositBits(index, sourceBits) | offset);
}

void TileLowering::lower(Operation *any) {
  auto file = [&](Value tile) -> const Registers & { return get(tile); };
  TypeSwitch<Operation *>(any)
      .Case([&](LoadOp op) { lowerLoad(b, op, file, define(op)); })
      .Case([&](GatherOp op) { lowerGather(b, op, file, define(op)); })
      .Case([&](StoreOp op) { lowerStore(b, op, file, target); })
      .Case([&](AtomicAddOp op) { lowerAtomicAdd(b, op, file); })
      .Case([&](CopyOp op) { lowerCopy(b, op); })
      .Case([&](DotOp op) { lowerDot(b, op, file, define(op)); })
      .Case([&](SplatOp op) { llvm::fill(define(op).values, op.getValue()); })
      .Case([&](IotaOp op) { lowerIota(op); })
      .Case([&](ReduceOp op) { lowerReduce(op); })
      .Case([&](MapOp op) {
        lowerElementwise(op,
                         [&](ValueRange x) { return op.buildElement(b, x); });
      })
      .Case([&](BroadcastOp op) {
        lowerElementwise(op, [](ValueRange x) { return x.front(); });
      })
      .Case([&](ShapeCastOp op) { define(op) = get(op.getSource()); })
      .Case([&](TransposeOp op) {
        lowerMove(op,
                  permuteBits(op.getType().getShape(),
                              invertPermutationVector(op.getPermutation())));
      })
      .Case([&](ExtractOp op) {
        ArrayRef<int64_t> whole = getShapeOf(op.getSource());
        lowerMove(op, matchBits(op.getType().getShape(), whole),
                  linearize(op.getOffsets(), computeStrides(whole)));
      })
      .Case([&](ConvertOp op) {
        Registers &own = define(op);
        own = convertInWarps(b, get(op.getSource()), own.distribution);
      })
      .Default([&](Operation *op) { lowerControlFlow(op); });
}

void TileLowering::run(RewriterBase &rewriter) {
  SmallVector<Operation *> ops;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::any_of(op->getOperands(), isTile) ||
        llvm::any_of(op->getResults(), isTile) || isTileOp(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    if (op->hasTrait<OpTrait::IsTerminator>()) {
      op->setOperands(expand(op->getOperands()));
      continue;
    }
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    lower(replaced.emplace_back(op));
  }
  for (Operation *op : llvm::reverse(replaced))
    rewriter.eraseOp(op);
  for (Block *block : blocks)
    block->eraseArguments(isTile);
}

//===----------------------------------------------------------------------===//
// The rest of a kernel
//===----------------------------------------------------------------------===//

/// One instruction does each of these, where the general forms take several.
static void useInstruction(RewriterBase &rewriter, Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (op->getNumOperands() != 1 || !op->getOperand(0).getType().isF32())
    return;
  Value x = op->getOperand(0);
  if (auto truncate = dyn_cast<arith::TruncFOp>(op);
      truncate && truncate.getType().isBF16() && !truncate.getRoundingmode())
    return rewriter.replaceOp(op,
                              LLVM::FPTruncOp::create(b, b.getBF16Type(), x));
  if (!isa<math::ExpOp, math::Exp2Op>(op))
    return;
  arith::FastMathFlags flags =
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr().getValue();
  if (!bitEnumContainsAll(flags, arith::FastMathFlags::afn))
    return;
  if (isa<math::ExpOp>(op))
    x = arith::MulFOp::create(
        b, x,
        arith::ConstantOp::create(b, b.getF32FloatAttr(std::numbers::log2e)),
        flags);
  rewriter.replaceOp(op, LLVM::CallIntrinsicOp::create(
                             b, b.getF32Type(),
                             b.getStringAttr("llvm.nvvm.ex2.approx.ftz"), x));
}

static void lowerBarriers(RewriterBase &rewriter, gpu::LaunchOp kernel) {
  // The producer stays out of the workers' barrier.
  constexpr int64_t workersBarrier = 1;
  bool needsFence = hasProducer(kernel) ||
                    !collectOps<NVVM::WgmmaFenceAlignedOp>(kernel).empty();
  kernel.walk([&](gpu::BarrierOp op) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    if (needsFence)
      fenceAsyncProxy(b);
    if (hasProducer(kernel))
      NVVM::BarrierOp::create(
          b, Type(), getInt(b, workersBarrier), getInt(b, getWorkers(kernel)),
          /*reductionOp=*/nullptr, /*reductionPredicate=*/Value());
    else
      NVVM::Barrier0Op::create(b);
    rewriter.eraseOp(op);
  });
}

static void lowerKernel(RewriterBase &rewriter, gpu::LaunchOp kernel,
                        const GpuTarget &target) {
  kernel.walk([&](Operation *op) { useInstruction(rewriter, op); });
  if (holdsTileOps(kernel))
    TileLowering(kernel, target).run(rewriter);
  kernel.walk([&](UnrealizedConversionCastOp op) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    if (op.getOperand(0).getDefiningOp<PlaceOp>())
      rewriter.replaceOp(op, getPoolPointer(b, op.getOperand(0)));
  });
  lowerBarriers(rewriter, kernel);
  lowerBoundLoops(rewriter, kernel);
  eraseDeadValues(rewriter, kernel);
}

/// Threads reach a buffer through a generic address. LLVM finds the space
/// again.
static void lowerPlace(RewriterBase &rewriter, PlaceOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  MemRefType type =
      MemRefType::Builder(op.getType())
          .setMemorySpace(op.getSource().getType().getMemorySpace());
  Value view = memref::ViewOp::create(b, type, op.getSource(), op.getOffset(),
                                      ValueRange());
  rewriter.replaceOp(
      op, b.createOrFold<memref::MemorySpaceCastOp>(op.getType(), view));
}

LogicalResult tileir::lowerTiles(RewriterBase &rewriter, ModuleOp module,
                                 const GpuTarget &target) {
  OpBuilder::InsertionGuard restore(rewriter);
  for (gpu::LaunchOp kernel : collectOps<gpu::LaunchOp>(module))
    lowerKernel(rewriter, kernel, target);
  if (failed(lowerLayouts(rewriter, module)))
    return failure();
  module.walk([&](PlaceOp op) { lowerPlace(rewriter, op); });
  return success();
}

namespace {
struct LowerTilesPass : tileir::impl::LowerTilesPassBase<LowerTilesPass> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<GpuTarget> target = GpuTarget::get(chip);
    if (!target) {
      emitError(getOperation().getLoc(), llvm::toString(target.takeError()));
      return signalPassFailure();
    }
    IRRewriter rewriter(&getContext());
    if (failed(lowerTiles(rewriter, getOperation(), *target)))
      signalPassFailure();
  }
};
} // namespace
