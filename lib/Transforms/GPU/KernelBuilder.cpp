//===- KernelBuilder.cpp - One kernel and its launch ----------------------===//

#include "KernelBuilder.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

/// For a loop whose extent only the kernel knows. Any number would be right.
static constexpr int64_t kBlocksForUnknownExtent = 128;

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
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         llvm::all_of(op->getOperandTypes(), [](Type type) {
           return isNumber(type) || isArray(type);
         });
}

/// Marks the parameters that are the kernel's only way to their memory.
static void markNoAlias(gpu::GPUFuncOp kernel, ArrayRef<Value> operands) {
  SmallVector<Value> memrefs = llvm::filter_to_vector(
      operands, [](Value operand) { return isArray(operand.getType()); });
  WalkResult walk = kernel.walk([&](Operation *op) {
    if (auto global = dyn_cast<memref::GetGlobalOp>(op))
      memrefs.push_back(global);
    return WalkResult(failure(isa<CallOpInterface>(op)));
  });
  if (walk.wasInterrupted())
    return;
  for (auto [position, operand] : llvm::enumerate(operands))
    if (isArray(operand.getType()) &&
        llvm::none_of(memrefs, [operand = operand](Value other) {
          return other != operand && mayOverlap(operand, other);
        }))
      kernel.setArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName(),
                        UnitAttr::get(kernel.getContext()));
}

/// Gives `kernel` the host's values that it uses, and launches it at the
/// insertion point.
LogicalResult KernelBuilder::launch(gpu::GPUFuncOp kernel,
                                    gpu::KernelDim3 grid) {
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
    if (!isNumber(operand.getType()) && !isArray(operand.getType()))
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
  gpu::LaunchFuncOp::create(rewriter, loc, kernel, grid, block,
                            /*dynamicSharedMemorySize=*/Value(),
                            operands.getArrayRef());
  return success();
}

gpu::GPUFuncOp KernelBuilder::createKernel(Location loc,
                                           ArrayRef<int32_t> blockSize) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.clearInsertionPoint();
  auto kernel = gpu::GPUFuncOp::create(
      rewriter, loc,
      (function.getName() + "_kernel" + Twine(numKernels++)).str(),
      rewriter.getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  rewriter.getUnitAttr());
  kernel.setKnownBlockSize(blockSize);
  kernels.insert(kernel);
  rewriter.setInsertionPointToEnd(&kernel.front());
  gpu::ReturnOp::create(rewriter, loc);
  return kernel;
}

//===----------------------------------------------------------------------===//
// Bound nests
//===----------------------------------------------------------------------===//

/// A block for each iteration of `loop`, as far as a grid can have that many.
Value KernelBuilder::getGridSize(ForOp loop, ForOp root, int64_t limit) {
  IndexExpr extent = 1;
  if (loop)
    extent = getExtreme(Extreme::Greatest, IndexExpr::of(loop.getExtent()),
                        getEnclosingLoops(loop, root));
  if (variesIn(extent, root))
    extent = kBlocksForUnknownExtent;
  return IndexExpr::min(IndexExpr::max(extent, 1), limit)
      .materialize(rewriter, root.getLoc());
}

/// Each block starts at its own number and steps by the size of the grid, so a
/// grid of any size is right.
static void lowerBlockLoop(RewriterBase &rewriter, ForOp loop,
                           gpu::Dimension axis) {
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value first = gpu::BlockIdOp::create(rewriter, loc, axis);
  Value step = gpu::GridDimOp::create(rewriter, loc, axis);
  auto strided =
      scf::ForOp::create(rewriter, loc, first, loop.getExtent(), step);
  moveBody(rewriter, loop.getBody(), strided.getBody(),
           strided.getInductionVar());
  rewriter.eraseOp(loop);
}

static void lowerThreadLoop(RewriterBase &rewriter, ForOp loop,
                            gpu::Dimension axis) {
  rewriter.setInsertionPoint(loop);
  Value thread = gpu::ThreadIdOp::create(rewriter, loop.getLoc(), axis);
  auto guard =
      GuardOp::create(rewriter, loop.getLoc(), thread, loop.getExtent());
  moveBody(rewriter, loop.getBody(), guard.getBody(), thread);
  // A block has a thread for each iteration, or one if there are none.
  if (loop.getConstantExtent() > 0)
    removeGuard(rewriter, guard);
  rewriter.eraseOp(loop);
}

LogicalResult KernelBuilder::outline(const BoundNest &nest) {
  ForOp root = nest.root;
  rewriter.setInsertionPoint(root);
  auto getBlocks = [&](unsigned axis) {
    return getGridSize(nest.blocks[axis], root, target.maxGridSize[axis]);
  };
  gpu::KernelDim3 grid = {getBlocks(0), getBlocks(1), getBlocks(2)};

  Operation *next = root->getNextNode();
  gpu::GPUFuncOp kernel = createKernel(root.getLoc(), nest.blockSize);
  rewriter.moveOpBefore(root, kernel.front().getTerminator());
  for (unsigned axis : llvm::seq(3u)) {
    if (nest.blocks[axis])
      lowerBlockLoop(rewriter, nest.blocks[axis], gpu::Dimension(axis));
    if (nest.threads[axis])
      lowerThreadLoop(rewriter, nest.threads[axis], gpu::Dimension(axis));
  }
  rewriter.setInsertionPoint(next);
  return launch(kernel, grid);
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
  gpu::GPUFuncOp kernel = createKernel(loc, {1, 1, 1});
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
