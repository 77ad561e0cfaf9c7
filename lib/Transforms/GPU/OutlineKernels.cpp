//===- OutlineKernels.cpp - Dividing code between host and device ---------===//

#include "KernelBuilder.h"
#include "Placement.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

static bool isDenseCopy(Operation *op) {
  return isa<memref::CopyOp>(op) &&
         llvm::all_of(op->getOperandTypes(), [](Type type) {
           auto memref = dyn_cast<MemRefType>(type);
           return memref && memref.getLayout().isIdentity();
         });
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Moves the small stack buffers that only the ops from `first` to `last` use
/// in among them, and returns where they now start.
static Operation *takePrivateBuffers(RewriterBase &rewriter, Operation *first,
                                     Operation *last) {
  Block *block = first->getBlock();
  auto isBetween = [&](Operation *user) {
    Operation *op = block->findAncestorOpInBlock(*user);
    return op && !op->isBeforeInBlock(first) && !last->isBeforeInBlock(op);
  };
  for (auto alloca : llvm::to_vector(block->getOps<memref::AllocaOp>())) {
    if (!alloca->isBeforeInBlock(last))
      break;
    // Any other buffer belongs to the host, and so must not be among them.
    bool isPrivate = !alloca->use_empty() && fitsThread(alloca) &&
                     isPlainTemporary(alloca) &&
                     llvm::all_of(alloca->getUsers(), isBetween);
    if (isPrivate || isBetween(alloca))
      rewriter.moveOpBefore(alloca, first);
    if (isPrivate)
      first = alloca;
  }
  return first;
}

static LogicalResult outlineBlock(RewriterBase &rewriter, Block *block,
                                  KernelBuilder &builder,
                                  const Placement &placement) {
  // The serial ops that have been met since the last op for the host.
  Operation *first = nullptr, *last = nullptr;
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(*block))) {
    bool isPlain = isMemoryEffectFree(op) && !placement.needsHost(op);
    bool isForHost = op->hasTrait<OpTrait::IsTerminator>() ||
                     isa<memref::AllocOp, memref::DeallocOp>(op) ||
                     isDenseCopy(op) || placement.needsHost(op) ||
                     // The host can report a failure, where a kernel must trap.
                     isa<cf::AssertOp>(op);
    if (!isForHost) {
      if (!isPlain && !isa<memref::AllocaOp>(op)) {
        first = first ? first : op;
        last = op;
      }
      continue;
    }
    if (first && failed(builder.outlineSerial(
                     takePrivateBuffers(rewriter, first, last), last)))
      return failure();
    first = nullptr;

    if (auto launch = dyn_cast<gpu::LaunchOp>(op)) {
      if (failed(builder.outline(launch)))
        return failure();
      continue;
    }
    if (op->getNumRegions() == 0 && !isMemoryEffectFree(op) &&
        !isAllocOrDealloc(op) && !isDenseCopy(op) &&
        !isa<func::CallOp, cf::AssertOp>(op))
      return emitError(op->getLoc(), "neither the host nor a GPU can run '")
             << op->getName() << "' on these operands";
    for (Region &region : op->getRegions())
      for (Block &inner : region)
        if (failed(outlineBlock(rewriter, &inner, builder, placement)))
          return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Device memory
//===----------------------------------------------------------------------===//

/// The ops before which the stack buffer `alloca` has to be freed.
static FailureOr<SmallVector<Operation *>> getExits(memref::AllocaOp alloca,
                                                    func::FuncOp function) {
  Block *block = alloca->getBlock();
  if (block == &function.front())
    return SmallVector<Operation *>(function.getOps<func::ReturnOp>());
  if (staysInBlock(alloca, block))
    return SmallVector<Operation *>{block->getTerminator()};
  return emitError(alloca.getLoc(),
                   "for a GPU, a stack buffer that is used after its block "
                   "must be allocated at the start of the function");
}

static LogicalResult useDeviceMemory(RewriterBase &rewriter, Operation *op,
                                     func::FuncOp function) {
  auto allocate = [&](auto allocation) {
    rewriter.setInsertionPoint(allocation);
    rewriter.replaceOpWithNewOp<gpu::AllocOp>(
        allocation, allocation.getType(), Type(), ValueRange(),
        allocation.getDynamicSizes(), allocation.getSymbolOperands());
  };
  auto freeBefore = [&](Operation *place, Value buffer) {
    rewriter.setInsertionPoint(place);
    gpu::DeallocOp::create(rewriter, op->getLoc(), Type(), ValueRange(),
                           buffer);
  };
  if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
    FailureOr<SmallVector<Operation *>> exits = getExits(alloca, function);
    if (failed(exits))
      return failure();
    for (Operation *exit : *exits)
      freeBefore(exit, alloca);
    allocate(alloca);
  } else if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
    allocate(alloc);
  } else if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
    freeBefore(dealloc, dealloc.getMemref());
    rewriter.eraseOp(dealloc);
  } else if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    rewriter.setInsertionPoint(copy);
    rewriter.replaceOpWithNewOp<gpu::MemcpyOp>(
        copy, Type(), ValueRange(), copy.getTarget(), copy.getSource());
  } else if (isa<memref::GetGlobalOp>(op)) {
    return emitError(op->getLoc(), "for a GPU, only kernels can use a global; "
                                   "the host does not know its address");
  }
  return success();
}

static LogicalResult outlineFunction(RewriterBase &rewriter,
                                     func::FuncOp function,
                                     SymbolTable &kernels,
                                     const Placement &placement) {
  KernelBuilder builder(rewriter, kernels, function);
  for (Block &block : function)
    if (failed(outlineBlock(rewriter, &block, builder, placement)))
      return failure();
  eraseDeadValues(rewriter, function);
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    if (failed(useDeviceMemory(rewriter, op, function)))
      return failure();
  builder.finish();
  return success();
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// Erases the functions and globals of `device` that no kernel reaches, and
/// refuses kernels that reach beyond it.
static LogicalResult keepReachable(RewriterBase &rewriter,
                                   gpu::GPUModuleOp device,
                                   SymbolTable &symbols) {
  SetVector<Operation *> reached;
  for (auto kernel : device.getOps<gpu::GPUFuncOp>())
    reached.insert(kernel);
  for (size_t i = 0; i < reached.size(); ++i) {
    std::optional<SymbolTable::UseRange> uses =
        SymbolTable::getSymbolUses(reached[i]);
    if (!uses)
      return emitError(reached[i]->getLoc(), "a GPU cannot run an unknown op");
    for (const SymbolTable::SymbolUse &use : *uses) {
      StringAttr name = use.getSymbolRef().getRootReference();
      auto symbol = symbols.lookup<SymbolOpInterface>(name);
      auto global =
          dyn_cast_if_present<memref::GlobalOp>(symbol.getOperation());
      if (!symbol || symbol.isDeclaration() || (global && global.isExternal()))
        return emitError(use.getUser()->getLoc(), "a GPU cannot use '")
               << name.getValue() << "', which "
               << (symbol ? "this module does not define" : "needs the host");
      reached.insert(symbol);
    }
  }
  for (Operation &op : llvm::make_early_inc_range(*device.getBody()))
    if (!reached.contains(&op))
      rewriter.eraseOp(&op);
  return success();
}

LogicalResult tileir::outlineKernels(RewriterBase &rewriter, ModuleOp module) {
  OpBuilder::InsertionGuard restore(rewriter);
  Placement placement(module);
  rewriter.clearInsertionPoint();
  auto device = gpu::GPUModuleOp::create(rewriter, module.getLoc(), "kernels");

  // Kernels call functions as they were written. A public one is also kept for
  // the host, where it is divided like any other.
  rewriter.setInsertionPointToEnd(device.getBody());
  SmallVector<func::FuncOp> onHost;
  SmallVector<Operation *> onlyOnDevice;
  for (Operation &op : module.getOps()) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function && !isa<memref::GlobalOp>(op))
      continue;
    bool isDefinition = function && !function.isExternal();
    bool needsHost = isDefinition && placement.needsHost(function);
    if (!needsHost)
      cast<SymbolOpInterface>(rewriter.clone(op)).setPrivate();
    if (needsHost || (isDefinition && function.isPublic()))
      onHost.push_back(function);
    else
      onlyOnDevice.push_back(&op);
  }
  SymbolTable(module).insert(device);
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  rewriter.getUnitAttr());

  SymbolTable kernels(device);
  for (func::FuncOp function : onHost)
    if (failed(outlineFunction(rewriter, function, kernels, placement)))
      return failure();
  for (Operation *op : onlyOnDevice)
    rewriter.eraseOp(op);
  return keepReachable(rewriter, device, kernels);
}
