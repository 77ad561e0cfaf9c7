//===- KernelBuilder.cpp - One kernel and its launch ----------------------===//

#include "KernelBuilder.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

static bool isNumber(Type type) {
  return isa<IntegerType, IndexType, FloatType, VectorType>(type);
}

static bool isArray(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.isStrided() && isNumber(memref.getElementType());
}

//===----------------------------------------------------------------------===//
// Parameters
//===----------------------------------------------------------------------===//

/// Whether a kernel can run `op` again rather than be given its results. That
/// leaves it few parameters, and spares the host waiting for a cell.
bool KernelBuilder::canRepeat(Operation *op) const {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return cells.contains(load.getMemref());
  // What these promise is kept by marking a parameter.
  if (isa<RestrictOp, memref::DistinctObjectsOp>(op))
    return false;
  if (isa<TensorMapOp, MultiprocessorsOp>(op))
    return false;
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         llvm::all_of(op->getOperandTypes(), [](Type type) {
           return isNumber(type) || isArray(type);
         });
}

/// Marks the parameters that are the kernel's only way to their memory.
static void markNoAlias(gpu::GPUFuncOp kernel, ArrayRef<Value> operands) {
  SmallVector<Value> memrefs = llvm::filter_to_vector(
      operands, [](Value operand) { return isArray(operand.getType()); });
  SmallVector<Value> mapped;
  for (Value operand : operands)
    if (auto map = operand.getDefiningOp<TensorMapOp>())
      mapped.push_back(map.getSource());
  WalkResult walk = kernel.walk([&](Operation *op) {
    if (auto global = dyn_cast<memref::GetGlobalOp>(op))
      memrefs.push_back(global);
    return WalkResult(failure(isa<CallOpInterface>(op)));
  });
  if (walk.wasInterrupted())
    return;
  for (auto [position, operand] : llvm::enumerate(operands))
    if (isArray(operand.getType()) &&
        llvm::none_of(mapped, std::bind_front(mayOverlap, operand)) &&
        llvm::none_of(memrefs, [operand = operand](Value other) {
          return other != operand && mayOverlap(operand, other);
        }))
      kernel.setArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName(),
                        UnitAttr::get(kernel.getContext()));
}

/// Gives `kernel` the host's values that it uses, and launches it at the
/// insertion point.
LogicalResult KernelBuilder::launch(gpu::GPUFuncOp kernel, gpu::KernelDim3 grid,
                                    Value sharedBytes,
                                    std::optional<gpu::KernelDim3> cluster) {
  SetVector<Value> needed;
  kernel.walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!isDefinedInside(operand, kernel))
        needed.insert(operand);
  });
  SetVector<Operation *> repeated;
  for (size_t i = 0; i < needed.size(); ++i)
    if (Operation *source = needed[i].getDefiningOp())
      if (canRepeat(source) && repeated.insert(source))
        needed.insert_range(source->getOperands());

  // The function's own arguments lead, in their order.
  SetVector<Value> operands;
  operands.insert_range(function.getArguments());
  operands.insert_range(needed);
  operands.remove_if([&](Value value) {
    return !needed.contains(value) || repeated.contains(value.getDefiningOp());
  });

  IRMapping inside;
  for (Value operand : operands) {
    if (!isNumber(operand.getType()) && !isArray(operand.getType()) &&
        !isa<TensorMapType>(operand.getType()))
      return emitError(operand.getLoc(), "a GPU kernel cannot be given ")
             << operand.getType();
    inside.map(operand,
               kernel.front().addArgument(operand.getType(), operand.getLoc()));
  }
  kernel.setFunctionType(
      rewriter.getFunctionType(kernel.front().getArgumentTypes(), {}));
  {
    OpBuilder::InsertionGuard restore(rewriter);
    rewriter.setInsertionPointToStart(&kernel.front());
    for (Operation *op : topologicalSort(repeated))
      rewriter.clone(*op, inside);
  }
  kernel.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands())
      use.set(inside.lookupOrDefault(use.get()));
  });
  markNoAlias(kernel, operands.getArrayRef());

  Location loc = kernel.getLoc();
  auto getThreads = [&](unsigned axis) -> Value {
    return arith::ConstantIndexOp::create(rewriter, loc,
                                          (*kernel.getKnownBlockSize())[axis]);
  };
  gpu::KernelDim3 block = {getThreads(0), getThreads(1), getThreads(2)};
  gpu::LaunchFuncOp::create(rewriter, loc, kernel, grid, block, sharedBytes,
                            operands.getArrayRef(), /*asyncTokenType=*/Type(),
                            /*asyncDependencies=*/ValueRange(), cluster);
  return success();
}

gpu::GPUFuncOp KernelBuilder::createKernel(Location loc, int32_t threads) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.clearInsertionPoint();
  auto kernel = gpu::GPUFuncOp::create(
      rewriter, loc,
      (function.getName() + "_kernel" + Twine(numKernels++)).str(),
      rewriter.getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  rewriter.getUnitAttr());
  kernel.setKnownBlockSize(ArrayRef{threads, 1, 1});
  kernels.insert(kernel);
  rewriter.setInsertionPointToEnd(&kernel.front());
  gpu::ReturnOp::create(rewriter, loc);
  return kernel;
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

LogicalResult KernelBuilder::outline(gpu::LaunchOp op) {
  gpu::GPUFuncOp kernel =
      createKernel(op.getLoc(), *getConstantIntValue(op.getBlockSizeX()));
  std::optional<gpu::KernelDim3> cluster = op.getClusterSizeOperandValues();
  if (cluster)
    kernel.setKnownClusterSize(
        ArrayRef<int32_t>{int32_t(*getConstantIntValue(cluster->x)), 1, 1});
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (isa_and_nonnull<NVVM::NVVMDialect>(attribute.getNameDialect()))
      kernel->setAttr(attribute.getName(), attribute.getValue());
  for (Operation &inner :
       llvm::make_early_inc_range(op.getBody().front().without_terminator()))
    rewriter.moveOpBefore(&inner, kernel.front().getTerminator());

  rewriter.setInsertionPoint(op);
  LogicalResult outcome = launch(kernel, op.getGridSizeOperandValues(),
                                 op.getDynamicSharedMemorySize(), cluster);
  rewriter.eraseOp(op);
  return outcome;
}

//===----------------------------------------------------------------------===//
// Serial code
//===----------------------------------------------------------------------===//

Value KernelBuilder::createCell(Type type, Location loc) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPointToStart(&function.front());
  Value cell =
      memref::AllocaOp::create(rewriter, loc, MemRefType::get({}, type));
  cells.insert(cell);
  return cell;
}

LogicalResult KernelBuilder::outlineSerial(Operation *first, Operation *last) {
  Location loc = first->getLoc();
  gpu::GPUFuncOp kernel = createKernel(loc, 1);
  Operation *exit = kernel.front().getTerminator();
  auto isInside = [&](OpOperand &use) {
    return kernel->isAncestor(use.getOwner());
  };
  auto ops = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(first->getIterator(), std::next(last->getIterator()))));

  // Ops that only compute stay where they are, unless they use a result of the
  // kernel. Then it gets a copy, and the host's own follows the launch.
  Operation *next = last->getNextNode();
  SmallVector<Operation *> moved, following;
  IRMapping copies;
  for (Operation *op : ops) {
    if (op->getNumRegions() > 0 || !isMemoryEffectFree(op)) {
      rewriter.moveOpBefore(moved.emplace_back(op), exit);
    } else if (llvm::any_of(op->getOperands(), [&](Value operand) {
                 return copies.contains(operand) ||
                        isDefinedInside(operand, kernel);
               })) {
      rewriter.setInsertionPoint(exit);
      rewriter.clone(*following.emplace_back(op), copies);
    }
  }
  for (Operation *op : llvm::reverse(following)) {
    for (Value result : op->getResults())
      rewriter.replaceUsesWithIf(result, copies.lookup(result), isInside);
    if (op->use_empty())
      rewriter.eraseOp(op);
    else
      rewriter.moveOpBefore(op, std::exchange(next, op));
  }

  for (Operation *op : moved) {
    for (Value result : op->getResults()) {
      if (llvm::all_of(result.getUses(), isInside))
        continue;
      if (!isNumber(result.getType()))
        return emitError(op->getLoc(), "a GPU kernel cannot hand back ")
               << result.getType();
      Value cell = createCell(result.getType(), op->getLoc());
      rewriter.setInsertionPoint(exit);
      memref::StoreOp::create(rewriter, op->getLoc(), result, cell);
      rewriter.setInsertionPoint(next);
      next = memref::LoadOp::create(rewriter, op->getLoc(), cell);
      rewriter.replaceUsesWithIf(result, next->getResult(0),
                                 std::not_fn(isInside));
    }
  }

  rewriter.setInsertionPoint(next);
  Value one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  return launch(kernel, {one, one, one});
}

void KernelBuilder::finish() {
  eraseDeadValues(rewriter, function);
  function.walk([&](memref::LoadOp load) {
    Value cell = load.getMemref();
    rewriter.setInsertionPointToStart(&function.front());
    Value copy =
        memref::AllocaOp::create(rewriter, load.getLoc(), load.getMemRefType());
    rewriter.setInsertionPoint(load);
    gpu::MemcpyOp::create(rewriter, load.getLoc(), Type(), ValueRange(), copy,
                          cell);
    rewriter.modifyOpInPlace(load,
                             [&] { load.getMemrefMutable().assign(copy); });
  });
}
