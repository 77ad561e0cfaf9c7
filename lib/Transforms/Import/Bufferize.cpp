//===- Bufferize.cpp - From tensors to memrefs ----------------------------===//

#include "TileIR/Transforms/Bufferize.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/AllInterfaces.h"
#include "mlir/Dialect/MemRef/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/Transforms/AllocationOpInterfaceImpl.h"
#include "mlir/Dialect/MemRef/Transforms/BufferViewFlowOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferDeallocationOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/SubsetOpInterfaceImpl.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

void tileir::registerBufferizationDependencies(DialectRegistry &registry) {
  registry
      .insert<affine::AffineDialect, arith::ArithDialect,
              bufferization::BufferizationDialect, func::FuncDialect,
              linalg::LinalgDialect, LLVM::LLVMDialect, memref::MemRefDialect,
              scf::SCFDialect, tensor::TensorDialect, ub::UBDialect>();
  affine::registerValueBoundsOpInterfaceExternalModels(registry);
  arith::registerBufferDeallocationOpInterfaceExternalModels(registry);
  arith::registerBufferViewFlowOpInterfaceExternalModels(registry);
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  arith::registerValueBoundsOpInterfaceExternalModels(registry);
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(
      registry);
  cf::registerBufferDeallocationOpInterfaceExternalModels(registry);
  cf::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerAllDialectInterfaceImplementations(registry);
  memref::registerAllocationOpInterfaceExternalModels(registry);
  memref::registerBufferViewFlowOpInterfaceExternalModels(registry);
  memref::registerValueBoundsOpInterfaceExternalModels(registry);
  scf::registerBufferDeallocationOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  scf::registerValueBoundsOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  tensor::registerSubsetOpInterfaceExternalModels(registry);
  tensor::registerValueBoundsOpInterfaceExternalModels(registry);
  vector::registerBufferizableOpInterfaceExternalModels(registry);
  vector::registerSubsetOpInterfaceExternalModels(registry);
}

bool tileir::needsBufferization(Operation *root) {
  auto hasTensor = [](TypeRange types) {
    return llvm::any_of(types, llvm::IsaPred<TensorType>);
  };
  auto check = [&](Operation *op) {
    auto function = dyn_cast<func::FuncOp>(op);
    bool isFound = hasTensor(op->getResultTypes()) ||
                   isa_and_present<bufferization::BufferizationDialect>(
                       op->getDialect()) ||
                   (function && (hasTensor(function.getArgumentTypes()) ||
                                 hasTensor(function.getResultTypes())));
    return isFound ? WalkResult::interrupt() : WalkResult::advance();
  };
  return root->walk(check).wasInterrupted();
}

static bool hasBranches(func::FuncOp function) {
  auto check = [](Block *block) {
    return block->isEntryBlock() ? WalkResult::advance()
                                 : WalkResult::interrupt();
  };
  return function.walk(check).wasInterrupted();
}

/// Branches can be lifted to scf only if all the ways out are of one kind.
static void returnFromDeadEnds(RewriterBase &rewriter, func::FuncOp function) {
  for (auto end : llvm::to_vector(function.getOps<ub::UnreachableOp>())) {
    rewriter.setInsertionPoint(end);
    SmallVector<Value> results;
    for (Type type : function.getResultTypes())
      results.push_back(ub::PoisonOp::create(rewriter, end.getLoc(), type));
    rewriter.replaceOpWithNewOp<func::ReturnOp>(end, results);
  }
}

namespace {
struct BufferizePass : tileir::impl::BufferizePassBase<BufferizePass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registerBufferizationDependencies(registry);
  }

  void runOnOperation() override {
    if (!needsBufferization(getOperation()))
      return markAllAnalysesPreserved();
    if (failed(bufferize(getOperation())))
      signalPassFailure();
  }

private:
  template <typename... Passes>
  LogicalResult runPasses(Operation *op, Passes... passes) {
    OpPassManager pipeline(op->getName());
    (pipeline.addPass(std::move(passes)), ...);
    return runPipeline(pipeline, op);
  }

  LogicalResult prepare(RewriterBase &rewriter, func::FuncOp function) {
    // Upstream frees buffers in structured loops only.
    returnFromDeadEnds(rewriter, function);
    if (hasBranches(function) &&
        failed(runPasses(function, createLiftControlFlowToSCFPass())))
      return failure();
    unifySizes(rewriter, function);
    if (failed(decomposeTensorOps(rewriter, function)))
      return failure();
    fuseTensorOps(rewriter, function);
    return success();
  }

  /// Folds away the ownership flags that are known.
  LogicalResult simplifyDeallocations(func::FuncOp function) {
    return runPasses(
        function, createCanonicalizerPass(), createCSEPass(),
        bufferization::createBufferDeallocationSimplificationPass(),
        createCanonicalizerPass());
  }

  LogicalResult bufferize(ModuleOp module) {
    // Upstream's deallocation refuses code that has its op already.
    if (failed(
            runPasses(module, bufferization::createLowerDeallocationsPass())))
      return failure();
    IRRewriter rewriter(&getContext());
    SmallVector<func::FuncOp> functions;
    for (auto function : module.getOps<func::FuncOp>()) {
      if (function.isExternal() || !needsBufferization(function))
        continue;
      functions.push_back(function);
      if (failed(prepare(rewriter, function)))
        return failure();
    }
    if (failed(bufferizeTensors(rewriter, module)))
      return failure();

    for (func::FuncOp function : functions)
      if (failed(simplifyDeallocations(function)))
        return failure();
    if (failed(runPasses(module, createConvertBufferizationToMemRefPass())))
      return failure();
    for (func::FuncOp function : functions)
      if (failed(
              runPasses(function, createCSEPass(), createCanonicalizerPass())))
        return failure();
    return success();
  }
};
} // namespace
