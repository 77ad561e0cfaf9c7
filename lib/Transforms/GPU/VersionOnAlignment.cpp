//===- VersionOnAlignment.cpp - Wide accesses, after a test ---------------===//

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/GPU.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

/// TMA takes coordinates of 32 bits, and strides of 40.
static constexpr int64_t kMaxTensorExtent = 1 << 30;
static constexpr int64_t kMaxTensorStride = int64_t(1) << 36;

namespace {
/// Builds, in front of a launch, the condition for all that it assumes.
class HostTest {
public:
  explicit HostTest(gpu::LaunchOp kernel) : b(kernel.getLoc(), kernel) {}

  void require(const Assumption &assumption);
  void requireRange(const IndexExpr &number, int64_t limit) {
    Value value = number.materialize(b, b.getLoc());
    require(arith::CmpIPredicate::sgt, value, 0);
    require(arith::CmpIPredicate::sle, value, limit);
  }
  Value getStride(Value memref, int64_t dimension) {
    return memref::ExtractStridedMetadataOp::create(b, memref)
        .getStrides()[dimension];
  }

  /// Null while nothing is required.
  Value passes;

private:
  Value constant(int64_t n) { return arith::ConstantIndexOp::create(b, n); }
  void require(arith::CmpIPredicate predicate, Value lhs, int64_t rhs) {
    Value holds = arith::CmpIOp::create(b, predicate, lhs, constant(rhs));
    passes = passes ? arith::AndIOp::create(b, passes, holds) : holds;
  }

  ImplicitLocOpBuilder b;
};
} // namespace

void HostTest::require(const Assumption &assumption) {
  Value memref = assumption.memref, number;
  if (assumption.kind == Assumption::Bound) {
    number = assumption.bound.materialize(b, b.getLoc());
  } else if (assumption.kind == Assumption::Stride) {
    number = getStride(memref, assumption.dimension);
  } else {
    number = memref::ExtractAlignedPointerAsIndexOp::create(b, memref);
    if (!layout::MemoryAttr::of(memref.getType()))
      number = arith::AddIOp::create(
          b, number,
          arith::MulIOp::create(
              b,
              memref::ExtractStridedMetadataOp::create(b, memref).getOffset(),
              constant(getElementBytes(getElementTypeOf(memref)))));
  }
  require(arith::CmpIPredicate::eq,
          arith::AndIOp::create(b, number, constant(assumption.divisor - 1)),
          0);
}

/// Whether a tensor map can describe `window`, which is aligned to 16 bytes.
/// What only the host can know is added to `test`, if there is one.
static bool fitsTensorMap(const Window &window, gpu::LaunchOp kernel,
                          HostTest *test) {
  MemRefType type = window.getType();
  if (!isKnownToHost(window.memref, kernel) || layout::MemoryAttr::of(type) ||
      type.getRank() > 5 || window.shape.size() > 2 ||
      type.getElementType().isIndex() ||
      window.along.back() != type.getRank() - 1 || !type.isLastDimUnitStride())
    return false;
  SmallVector<IndexExpr> extents = llvm::map_to_vector(
      window.ends, [](Value end) { return IndexExpr::of(end); });
  for (int64_t dimension : llvm::seq(type.getRank()))
    extents.push_back(IndexExpr::sizeOf(window.memref, dimension));
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  strides.pop_back();

  auto mayFit = [&](std::optional<int64_t> number, int64_t limit) {
    return number ? *number > 0 && *number <= limit : test != nullptr;
  };
  if (!llvm::all_of(extents, [&](const IndexExpr &extent) {
        return !variesIn(extent, kernel) &&
               mayFit(extent.getConstant(), kMaxTensorExtent);
      }))
    return false;
  for (int64_t stride : strides)
    if (ShapedType::isDynamic(stride)
            ? !test
            : !mayFit(stride, kMaxTensorStride) ||
                  stride * getElementBytes(type.getElementType()) %
                          kMaxAccessBytes !=
                      0)
      return false;

  for (const IndexExpr &extent : extents)
    if (!extent.getConstant())
      test->requireRange(extent, kMaxTensorExtent);
  for (auto [dimension, stride] : llvm::enumerate(strides))
    if (ShapedType::isDynamic(stride))
      test->requireRange(
          IndexExpr::symbol(test->getStride(window.memref, dimension)),
          kMaxTensorStride);
  return true;
}

static void alignGlobal(Value memref) {
  auto use = getOrigin(memref).getDefiningOp<memref::GetGlobalOp>();
  if (!use)
    return;
  auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      use, use.getNameAttr());
  global.setAlignment(
      std::max<uint64_t>(global.getAlignment().value_or(1), kMaxAccessBytes));
}

/// Notes on each access to global memory how it can be made.
static void markAccesses(gpu::LaunchOp kernel, const GpuTarget &target,
                         HostTest *test) {
  Builder builder(kernel);
  bool mayUseTma = target.isHopper &&
                   llvm::any_of(collectOps<ForOp>(kernel), [](ForOp loop) {
                     return loop.getHint(LoopHint::Stages) > 1;
                   });
  kernel.walk([&](Operation *op) {
    op->removeAttr(kVectorLengthAttr);
    op->removeAttr(kTensorMapAttr);
    op->removeAttr(kOverlapsAttr);
    std::optional<Window> window = Window::of(op);
    if (!window || isShared(window->memref) || isa<AtomicAddOp>(op))
      return;
    alignGlobal(window->memref);
    SmallVector<Assumption> assumptions;
    int64_t length =
        findVectorLength(op, *window, kernel, test ? &assumptions : nullptr);
    for (const Assumption &assumption : assumptions)
      test->require(assumption);
    op->setAttr(kVectorLengthAttr, builder.getI64IntegerAttr(length));
    if (mayUseTma && !isa<LoadOp>(op) && length > 1 &&
        length * getElementBytes(getElementTypeOf(window->memref)) ==
            kMaxAccessBytes &&
        fitsTensorMap(*window, kernel, test))
      op->setAttr(kTensorMapAttr, builder.getUnitAttr());
  });
}

void tileir::versionOnAlignment(RewriterBase &rewriter, gpu::LaunchOp kernel,
                                const GpuTarget &target) {
  HostTest test(kernel);
  markAccesses(kernel, target, &test);
  if (!test.passes)
    return;
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(kernel);
  auto choice = scf::IfOp::create(rewriter, kernel.getLoc(), test.passes,
                                  /*withElseRegion=*/true);
  rewriter.moveOpBefore(kernel, choice.thenYield());
  rewriter.setInsertionPoint(choice.elseYield());
  markAccesses(cast<gpu::LaunchOp>(rewriter.clone(*kernel)), target, nullptr);
}
