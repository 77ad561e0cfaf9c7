//===- LowerLaunches.cpp - Launches to runtime calls ----------------------===//

#include "RuntimeCalls.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/NVVM.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Runtime/Interface.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_LOWERLAUNCHESPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

SmallVector<StringRef> tileir::getKernelNames(ModuleOp module) {
  SmallVector<StringRef> names;
  module.walk([&](LLVM::LLVMFuncOp function) {
    if (function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()))
      names.push_back(function.getName());
  });
  return names;
}

/// Returns the address of the map.
static Value encode(RuntimeCalls &calls, TensorMapOp op) {
  Value map = calls.reserve(LLVM::LLVMArrayType::get(calls.rewriter.getI8Type(),
                                                     runtime::kTensorMapBytes),
                            runtime::kTensorMapAlignment);
  auto box = llvm::map_to_vector(
      op.getBox(), [&](int64_t extent) { return calls.word(extent); });
  calls.call("tileirGpuEncodeTensorMap",
             {map, calls.describe(op.getSource()), calls.spill(box),
              calls.word(op.getSwizzleBytes())});
  return map;
}

static Value getParameter(RuntimeCalls &calls, Value converted,
                          KernelParameter parameter) {
  OpBuilder &b = calls.rewriter;
  switch (parameter.kind) {
  case KernelParameter::Number:
    return converted;
  case KernelParameter::Address:
    return MemRefDescriptor(converted).alignedPtr(b, calls.loc);
  case KernelParameter::Offset:
    return MemRefDescriptor(converted).offset(b, calls.loc);
  case KernelParameter::Size:
    return MemRefDescriptor(converted).size(b, calls.loc, parameter.dimension);
  case KernelParameter::Stride:
    return MemRefDescriptor(converted).stride(b, calls.loc,
                                              parameter.dimension);
  }
  llvm_unreachable("every kind has a case");
}

static void launch(RuntimeCalls &calls, gpu::LaunchFuncOp op, int64_t kernel,
                   const DenseMap<Value, Value> &maps) {
  OpBuilder &b = calls.rewriter;
  SmallVector<Value> addresses;
  for (Value operand : op.getKernelOperands()) {
    if (Value map = maps.lookup(operand)) {
      addresses.push_back(map);
      continue;
    }
    for (KernelParameter parameter : getKernelParameters(operand.getType())) {
      Value value = getParameter(calls, calls.toLLVM(operand), parameter);
      LLVM::StoreOp::create(
          b, calls.loc, value,
          addresses.emplace_back(calls.reserve(value.getType())));
    }
  }

  SmallVector<Value> words = {calls.word(kernel)};
  auto add = [&](Value size, int64_t otherwise) {
    size = size ? calls.toLLVM(size) : calls.word(otherwise);
    if (!size.getType().isInteger(64))
      size = LLVM::ZExtOp::create(b, calls.loc, b.getI64Type(), size);
    words.push_back(size);
  };
  gpu::KernelDim3 cluster = {op.getClusterSizeX(), op.getClusterSizeY(),
                             op.getClusterSizeZ()};
  for (gpu::KernelDim3 sizes :
       {op.getGridSizeOperandValues(), op.getBlockSizeOperandValues(), cluster})
    for (Value size : {sizes.x, sizes.y, sizes.z})
      add(size, 1);
  add(op.getDynamicSharedMemorySize(), 0);
  words.push_back(calls.spill(addresses));
  calls.call("tileirGpuLaunch", calls.spill(words));
}

static LogicalResult checkSupported(Operation *op) {
  auto async = dyn_cast<gpu::AsyncOpInterface>(op);
  auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
  if (async &&
      (async.getAsyncToken() || !async.getAsyncDependencies().empty() ||
       (launch && launch.getAsyncObject())))
    return emitError(op->getLoc(), "host code runs on its caller's stream, so "
                                   "it can have no tokens or streams");
  for (Value operand : op->getOperands())
    if (isa<TensorMapType>(operand.getType()) &&
        !(launch && operand.getDefiningOp<TensorMapOp>()))
      return emitError(op->getLoc(), "a tensor map must go straight from "
                                     "'tile.tensor_map' to a launch");
  return success();
}

/// From here on, the heap of host code is device memory.
static void useHeap(RuntimeCalls &calls, Operation *op) {
  RewriterBase &rewriter = calls.rewriter;
  if (auto alloc = dyn_cast<gpu::AllocOp>(op)) {
    rewriter.replaceOpWithNewOp<memref::AllocOp>(op, alloc.getType(),
                                                 alloc.getDynamicSizes(),
                                                 alloc.getSymbolOperands());
  } else if (auto dealloc = dyn_cast<gpu::DeallocOp>(op)) {
    rewriter.replaceOpWithNewOp<memref::DeallocOp>(op, dealloc.getMemref());
  } else if (auto copy = dyn_cast<gpu::MemcpyOp>(op)) {
    calls.call(copy.getDst().getDefiningOp<memref::AllocaOp>()
                   ? "tileirGpuRead"
                   : "tileirGpuCopy",
               {calls.describe(copy.getDst()), calls.describe(copy.getSrc())});
    rewriter.eraseOp(op);
  }
}

LogicalResult tileir::lowerLaunches(RewriterBase &rewriter, ModuleOp module) {
  SmallVector<Operation *> ops;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    if (failed(checkSupported(op)))
      return failure();

  RuntimeCalls calls(rewriter, module);
  DenseMap<StringRef, int64_t> kernels;
  for (auto [position, name] : llvm::enumerate(getKernelNames(module)))
    kernels[name] = position;
  DenseMap<Value, Value> maps;
  for (auto map : llvm::make_filter_range(ops, llvm::IsaPred<TensorMapOp>)) {
    calls.moveTo(map);
    maps[map->getResult(0)] = encode(calls, cast<TensorMapOp>(map));
  }
  for (Operation *op : ops) {
    calls.moveTo(op);
    if (auto kernel = dyn_cast<gpu::LaunchFuncOp>(op)) {
      launch(calls, kernel, kernels.at(kernel.getKernelName()), maps);
      rewriter.eraseOp(op);
    } else if (isa<MultiprocessorsOp>(op)) {
      Value count = calls.reserve(rewriter.getI64Type());
      calls.call("tileirGpuCountMultiprocessors", count);
      count = LLVM::LoadOp::create(rewriter, calls.loc, rewriter.getI64Type(),
                                   count);
      rewriter.replaceOp(op, calls.castTo(rewriter.getIndexType(), count));
    } else {
      useHeap(calls, op);
    }
  }
  for (Value map : maps.keys())
    rewriter.eraseOp(map.getDefiningOp());
  for (auto device : llvm::to_vector(module.getOps<gpu::GPUModuleOp>()))
    rewriter.eraseOp(device);
  module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  return success();
}

namespace {
struct LowerLaunchesPass
    : tileir::impl::LowerLaunchesPassBase<LowerLaunchesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(lowerLaunches(rewriter, getOperation())))
      signalPassFailure();
  }
};
} // namespace
