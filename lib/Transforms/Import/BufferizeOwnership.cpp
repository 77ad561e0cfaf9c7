//===- BufferizeOwnership.cpp - Buffers for tensors, and who frees them ---===//

#include "TileIR/Transforms/Bufferize.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferUtils.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::tileir;
using bufferization::BufferizationDialect;

/// For each function by name, the results that its callers have to free.
using OwnedResults = DenseMap<StringAttr, llvm::SmallBitVector>;

/// Marks the tensor arguments as read-only, and so as `noalias` unless a memref
/// argument might be used to write the same memory.
static void markArguments(func::FuncOp function) {
  Builder builder(function.getContext());
  StringRef noAlias = LLVM::LLVMDialect::getNoAliasAttrName();
  ArrayRef<Type> types = function.getArgumentTypes();
  bool mayBeWritten = llvm::any_of(llvm::seq(types.size()), [&](size_t n) {
    return isa<BaseMemRefType>(types[n]) && !function.getArgAttr(n, noAlias);
  });
  for (auto [n, type] : llvm::enumerate(types)) {
    if (!isa<TensorType>(type))
      continue;
    if (function.isExternal()) {
      function.setArgAttr(n, BufferizationDialect::kBufferAccessAttrName,
                          builder.getStringAttr("read"));
      continue;
    }
    function.setArgAttr(n, BufferizationDialect::kWritableAttrName,
                        builder.getBoolAttr(false));
    if (!mayBeWritten && isa<RankedTensorType>(type))
      function.setArgAttr(n, noAlias, builder.getUnitAttr());
  }
}

static bool isBufferOfTensor(Value value) {
  while (auto view = value.getDefiningOp<ViewLikeOpInterface>())
    value = view.getViewSource();
  return value.getDefiningOp<bufferization::ToBufferOp>();
}

static llvm::SmallBitVector findOwnedResults(func::FuncOp function) {
  llvm::SmallBitVector owned(function.getNumResults());
  for (auto [n, type] : llvm::enumerate(function.getResultTypes()))
    owned[n] = isa<TensorType>(type);
  for (auto exit : function.getOps<func::ReturnOp>())
    for (auto [n, value] : llvm::enumerate(exit.getOperands()))
      owned[n] = owned[n] || isBufferOfTensor(value);
  return owned;
}

/// Keeps upstream's deallocation away from an op that allocates or frees.
static void markAsSettled(Operation *op) {
  op->setAttr(BufferizationDialect::kManualDeallocation,
              UnitAttr::get(op->getContext()));
}

static void markUserAllocations(func::FuncOp function) {
  function.walk([](MemoryEffectOpInterface op) {
    auto isMemRef = llvm::IsaPred<BaseMemRefType>;
    if ((op.hasEffect<MemoryEffects::Allocate>() &&
         llvm::any_of(op->getResultTypes(), isMemRef)) ||
        op.hasEffect<MemoryEffects::Free>())
      markAsSettled(op);
  });
}

static LogicalResult createCopy(OpBuilder &builder, Location loc, Value from,
                                Value to) {
  if (isa<MemRefType>(from.getType()) && isa<MemRefType>(to.getType()))
    linalg::CopyOp::create(builder, loc, from, to);
  else
    memref::CopyOp::create(builder, loc, from, to);
  return success();
}

/// Upstream discards a tensor that a vector is written over, judging by the two
/// shapes alone. A mask or a map may leave elements to keep.
static void keepUnwrittenElements(RewriterBase &rewriter,
                                  vector::TransferWriteOp write) {
  auto type = dyn_cast<RankedTensorType>(write.getShapedType());
  if (!type || !type.hasStaticShape() ||
      (!write.getMask() && write.getPermutationMap().isIdentity()) ||
      !llvm::all_of(write.getIndices(), isZeroInteger))
    return;
  for (auto [size, written] :
       llvm::zip(type.getShape(), write.getVectorType().getShape()))
    if (size > written)
      return;
  rewriter.setInsertionPoint(write);
  Value copy = bufferization::AllocTensorOp::create(
      rewriter, write.getLoc(), type, ValueRange(), write.getBase());
  rewriter.modifyOpInPlace(write, [&] { write.getBaseMutable().assign(copy); });
}

static LogicalResult runOneShotBufferize(ModuleOp module) {
  bufferization::OneShotBufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.allowReturnAllocsFromLoops = true;
  options.setFunctionBoundaryTypeConversion(
      bufferization::LayoutMapOption::IdentityLayoutMap);
  options.memCpyFn = createCopy;
  bufferization::BufferizationState state;
  // Upstream visits functions in the order of their addresses, so the names and
  // order of the globals that it makes would vary from run to run.
  module.walk([&](arith::ConstantOp constant) {
    if (isa<RankedTensorType>(constant.getType()))
      (void)bufferization::getGlobalFor(constant, state.getSymbolTables(),
                                        options.bufferAlignment);
  });
  return bufferization::runOneShotModuleBufferize(module, options, state);
}

/// Whether `value` is a buffer that bufferization made, here or in a callee.
static bool isOurAllocation(OpResult value, const OwnedResults &owned) {
  Operation *op = value.getOwner();
  if (auto call = dyn_cast<func::CallOp>(op))
    return owned.at(call.getCalleeAttr().getAttr())[value.getResultNumber()];
  return isa<memref::AllocOp>(op) &&
         !op->hasAttr(BufferizationDialect::kManualDeallocation);
}

/// Adds the allocations that `buffer` may be the whole of to `allocations`.
/// Returns false if it may be anything else.
static bool collectAllocations(Value buffer, const OwnedResults &owned,
                               DenseSet<Value> &allocations) {
  auto result = dyn_cast<OpResult>(buffer);
  if (!result)
    return false;
  Operation *op = result.getOwner();
  auto collect = [&](Operation *user, unsigned operand) {
    return collectAllocations(user->getOperand(operand), owned, allocations);
  };
  if (isa<memref::CastOp, memref::CollapseShapeOp, memref::ExpandShapeOp,
          memref::ReshapeOp>(op))
    return collect(op, 0);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return collect(branch.thenYield(), result.getResultNumber()) &&
           collect(branch.elseYield(), result.getResultNumber());
  allocations.insert(buffer);
  return isOurAllocation(result, owned);
}

/// Copies each owned result that is not a whole allocation of its own.
static LogicalResult makeResultsFresh(RewriterBase &rewriter,
                                      func::ReturnOp exit,
                                      const OwnedResults &owned) {
  Location loc = exit.getLoc();
  DenseSet<Value> returned;
  for (unsigned n : owned.at(exit.getParentOp().getNameAttr()).set_bits()) {
    Value buffer = exit.getOperand(n);
    DenseSet<Value> allocations;
    if (collectAllocations(buffer, owned, allocations) &&
        llvm::none_of(allocations,
                      [&](Value value) { return returned.contains(value); })) {
      returned.insert_range(allocations);
      continue;
    }
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!type)
      return exit.emitError("cannot copy an unranked tensor to return it");
    rewriter.setInsertionPoint(exit);
    Value copy = memref::AllocOp::create(
        rewriter, loc, memref::getMixedSizes(rewriter, loc, buffer),
        type.getElementType(), type.getMemorySpace());
    (void)createCopy(rewriter, loc, buffer, copy);
    copy = rewriter.createOrFold<memref::CastOp>(loc, type, copy);
    rewriter.modifyOpInPlace(exit, [&] { exit.setOperand(n, copy); });
  }
  return success();
}

/// The last use of `buffer` or of a view of it, or null if one may flow through
/// a branch, a loop or a call, or gives its address away.
static OpOperand *findLastUse(Value buffer, const OwnedResults &owned) {
  Block *block = buffer.getParentBlock();
  OpOperand *lastUse = nullptr;
  Operation *lastUser = nullptr;
  llvm::SetVector<Value> aliases;
  aliases.insert(buffer);
  for (size_t n = 0; n < aliases.size(); ++n) {
    for (OpOperand &use : aliases[n].getUses()) {
      Operation *user = use.getOwner();
      Operation *inBlock = block->findAncestorOpInBlock(*user);
      bool isBranch =
          user->hasTrait<OpTrait::IsTerminator>() && !isa<func::ReturnOp>(user);
      if (!inBlock || isBranch ||
          isa<RegionBranchOpInterface, memref::ExtractAlignedPointerAsIndexOp>(
              user))
        return nullptr;
      if (!lastUser || lastUser->isBeforeInBlock(inBlock)) {
        lastUse = &use;
        lastUser = inBlock;
      }
      // A reshape is no view of the buffer that holds its shape.
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (view && view.getViewSource() != use.get())
        continue;
      for (OpResult result : user->getResults()) {
        if (!isa<BaseMemRefType>(result.getType()) ||
            isOurAllocation(result, owned))
          continue;
        if (isa<CallOpInterface>(user))
          return nullptr;
        aliases.insert(result);
      }
    }
  }
  return lastUse;
}

namespace {
/// Upstream's deallocation frees whatever a call returns, and copies whatever a
/// function returns without owning it. Buffers whose fate is already settled
/// cross function boundaries under a type that it ignores, while this lives.
class Disguises {
public:
  explicit Disguises(func::FuncOp function)
      : function(function), type(function.getFunctionType()) {}

  ~Disguises() {
    for (UnrealizedConversionCastOp cast : casts) {
      Value input = cast.getOperand(0), output = cast.getResult(0);
      if (isa<NoneType>(input.getType()))
        input.setType(output.getType());
      output.replaceAllUsesWith(input);
      cast.erase();
    }
    function.setFunctionType(type);
  }

  void add(OpResult received) {
    if (!isa<BaseMemRefType>(received.getType()))
      return;
    OpBuilder builder(received.getContext());
    builder.setInsertionPointAfterValue(received);
    casts.push_back(UnrealizedConversionCastOp::create(
        builder, received.getLoc(), received.getType(), received));
    received.replaceAllUsesExcept(casts.back().getResult(0), casts.back());
    received.setType(builder.getNoneType());
  }

  void add(OpOperand &returned) {
    Value buffer = returned.get();
    if (!isa<BaseMemRefType>(buffer.getType()))
      return;
    OpBuilder builder(returned.getOwner());
    casts.push_back(UnrealizedConversionCastOp::create(
        builder, buffer.getLoc(), builder.getNoneType(), buffer));
    returned.set(casts.back().getResult(0));
  }

private:
  func::FuncOp function;
  FunctionType type;
  SmallVector<UnrealizedConversionCastOp> casts;
};
} // namespace

/// Frees each of our buffers after its last use, unless it is returned. Those
/// whose last use is not plain to see are left to upstream's run-time flags.
static LogicalResult freeBuffers(RewriterBase &rewriter, func::FuncOp function,
                                 const OwnedResults &owned) {
  SmallVector<OpResult> settledResults;
  SmallVector<OpOperand *> settledReturns;
  function.walk([&](Operation *op) {
    for (OpResult buffer : op->getResults()) {
      bool isOurs = isOurAllocation(buffer, owned);
      OpOperand *last = isOurs ? findLastUse(buffer, owned) : nullptr;
      if (last || (!isOurs && isa<CallOpInterface>(op)))
        settledResults.push_back(buffer);
      if (last && isa<func::ReturnOp>(last->getOwner())) {
        settledReturns.push_back(last);
      } else if (last) {
        rewriter.setInsertionPointAfter(
            op->getBlock()->findAncestorOpInBlock(*last->getOwner()));
        markAsSettled(
            memref::DeallocOp::create(rewriter, op->getLoc(), buffer));
      }
    }
  });
  for (auto exit : function.getOps<func::ReturnOp>())
    for (OpOperand &operand : exit->getOpOperands())
      if (!owned.at(function.getNameAttr())[operand.getOperandNumber()])
        settledReturns.push_back(&operand);

  Disguises disguises(function);
  for (OpResult result : settledResults) {
    if (isa<CallOpInterface>(result.getOwner()))
      disguises.add(result);
    else
      markAsSettled(result.getOwner());
  }
  for (OpOperand *operand : settledReturns)
    disguises.add(*operand);
  SymbolTableCollection symbols;
  return bufferization::deallocateBuffersOwnershipBased(function, {}, symbols);
}

static LogicalResult settleOwnership(RewriterBase &rewriter,
                                     func::FuncOp function,
                                     const OwnedResults &owned) {
  // A loop that updates a buffer in place need not carry it.
  MLIRContext *context = function.getContext();
  RewritePatternSet patterns(context);
  scf::ForOp::getCanonicalizationPatterns(patterns, context);
  scf::IfOp::getCanonicalizationPatterns(patterns, context);
  scf::WhileOp::getCanonicalizationPatterns(patterns, context);
  (void)applyPatternsGreedily(function, std::move(patterns));

  for (auto exit : function.getOps<func::ReturnOp>())
    if (failed(makeResultsFresh(rewriter, exit, owned)))
      return failure();
  if (failed(freeBuffers(rewriter, function, owned)))
    return failure();
  function.walk([](Operation *op) {
    op->removeDiscardableAttr(BufferizationDialect::kManualDeallocation);
  });
  return success();
}

LogicalResult tileir::bufferizeTensors(RewriterBase &rewriter,
                                       ModuleOp module) {
  OwnedResults owned;
  SmallVector<func::FuncOp> definitions;
  for (auto function : module.getOps<func::FuncOp>()) {
    owned[function.getNameAttr()] = findOwnedResults(function);
    markArguments(function);
    if (!function.isExternal() && needsBufferization(function)) {
      markUserAllocations(function);
      definitions.push_back(function);
    }
  }
  module.walk([&](vector::TransferWriteOp write) {
    keepUnwrittenElements(rewriter, write);
  });
  // Lets an op compute straight into the slice that its result is copied to.
  if (failed(bufferization::eliminateEmptyTensors(rewriter, module)) ||
      failed(runOneShotBufferize(module)))
    return failure();
  module.walk([&](UnrealizedConversionCastOp cast) {
    if (cast->hasAttr(kPretendedReadAttr))
      rewriter.replaceOp(cast, cast.getOperand(0));
  });

  for (func::FuncOp function : definitions)
    if (failed(settleOwnership(rewriter, function, owned)))
      return failure();
  return success();
}
