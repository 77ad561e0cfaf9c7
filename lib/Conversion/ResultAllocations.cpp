//===- ResultAllocations.cpp - Letting a caller supply the results --------===//

#include "TileIR/Conversion/Lowering.h"

#include "TileIR/Analysis/Speculation.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

/// Adds `op` to `slice` after the ops that it needs, if all of those could run
/// before anything else in the function.
static bool addToSlice(Operation *op, SetVector<Operation *> &slice) {
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    if (!source || slice.contains(source))
      continue;
    bool canRunEarly =
        isa<memref::DimOp>(source) || tileir::isSafeToSpeculate(source);
    if (!canRunEarly || !addToSlice(source, slice))
      return false;
  }
  slice.insert(op);
  return true;
}

/// A caller's array is aligned only to its elements.
static bool reliesOnAlignment(func::FuncOp function) {
  WalkResult walk = function.walk([](Operation *op) {
    bool relies = op->hasAttr("alignment") &&
                  !isa<memref::AllocOp, memref::AllocaOp, LLVM::AllocaOp>(op);
    return relies ? WalkResult::interrupt() : WalkResult::advance();
  });
  return walk.wasInterrupted();
}

LogicalResult tileir::splitOffResultAllocations(RewriterBase &rewriter,
                                                func::FuncOp function,
                                                SymbolTable &symbols) {
  auto exit = dyn_cast<func::ReturnOp>(function.front().getTerminator());
  if (!exit || reliesOnAlignment(function))
    return failure();

  SetVector<Operation *> slice;
  SetVector<Value> buffers;
  for (Value result : exit.getOperands()) {
    auto alloc = result.getDefiningOp<memref::AllocOp>();
    if (alloc && alloc.getType() == getResultArrayType(alloc.getType()) &&
        addToSlice(alloc, slice))
      buffers.insert(result);
  }
  if (buffers.empty())
    return failure();

  Location loc = function.getLoc();
  func::FuncOp rest = function.cloneWithoutRegions();
  symbols.insert(rest, function->getIterator());
  rest.setPrivate();
  rest.getBody().takeBody(function.getBody());

  rewriter.setInsertionPointToStart(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(rest.getArguments(), function.getArguments());
  for (Operation *op : slice)
    rewriter.clone(*op, mapping);

  SmallVector<Value> operands(function.getArguments());
  DictionaryAttr noAlias = rewriter.getDictionaryAttr(NamedAttribute(
      LLVM::LLVMDialect::getNoAliasAttrName(), rewriter.getUnitAttr()));
  SmallVector<Value> results =
      llvm::map_to_vector(exit.getOperands(), [&](Value result) {
        return buffers.contains(result) ? mapping.lookup(result) : nullptr;
      });
  for (Value buffer : buffers) {
    operands.push_back(mapping.lookup(buffer));
    (void)rest.insertArgument(rest.getNumArguments(), buffer.getType(), noAlias,
                              buffer.getLoc());
    rewriter.replaceOp(buffer.getDefiningOp(), rest.getArguments().back());
  }

  auto call = func::CallOp::create(rewriter, loc, rest, operands);
  for (auto [result, returned] : llvm::zip(results, call.getResults()))
    if (!result)
      result = returned;
  func::ReturnOp::create(rewriter, loc, results);
  return success();
}
