//===- BindToStream.cpp - Entry points on a GPU's stream ------------------===//

#include "RuntimeCalls.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/NVVM.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_BINDTOSTREAMPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// An entry point that is given no stream waits on the default one.
static void encloseEntry(RuntimeCalls &calls, func::FuncOp entry) {
  RewriterBase &rewriter = calls.rewriter;
  calls.moveTo(&entry.front().front());
  Value null = LLVM::ZeroOp::create(rewriter, calls.loc, calls.pointerType);
  Value stream = null, waits = calls.word(1);
  if (entry.getName().starts_with("tileir_")) {
    (void)entry.insertArgument(entry.getNumArguments(), calls.pointerType, {},
                               entry.getLoc());
    stream = entry.getArguments().back();
    waits = calls.word(0);
  } else if (entry.getName().starts_with("tileir.packed.")) {
    stream = entry.getArguments().back();
    waits = LLVM::ZExtOp::create(rewriter, calls.loc, waits.getType(),
                                 LLVM::ICmpOp::create(rewriter, calls.loc,
                                                      LLVM::ICmpPredicate::eq,
                                                      stream, null));
  }
  calls.call("tileirGpuBegin", {stream, waits});
  Type status = rewriter.getI32Type();
  entry->setAttr(kEpilogueAttr, FlatSymbolRefAttr::get(calls.declare(
                                    "tileirGpuEnd", status, status)));
}

/// An array comes into a function by a cast from its descriptor, or from an
/// unranked memref.
static void declareArrays(RuntimeCalls &calls, func::FuncOp function) {
  function.walk([&](Operation *op) {
    bool isArrival =
        isa<memref::CastOp>(op)
            ? isa<UnrankedMemRefType>(op->getOperand(0).getType())
            : isa<UnrealizedConversionCastOp>(op) && function.isPublic();
    if (!isArrival || !isa<MemRefType>(op->getResult(0).getType()))
      return;
    calls.moveTo(op->getNextNode());
    calls.call("tileirGpuDeclare", calls.describe(op->getResult(0)));
  });
}

static void allocate(RuntimeCalls &calls, memref::AllocOp op) {
  calls.moveTo(op);
  ImplicitLocOpBuilder b(calls.loc, calls.rewriter);
  Value count = arith::ConstantIndexOp::create(b, 1);
  for (OpFoldResult size : op.getMixedSizes())
    count = b.createOrFold<arith::MulIOp>(
        count, getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
  count = calls.toLLVM(count);
  Value unit = calls.word(getStorageBytes(op.getType().getElementType()));
  Value result = calls.reserve(calls.pointerType);
  calls.call("tileirGpuAllocate", {count, unit, result});

  Value pointer = LLVM::LoadOp::create(b, calls.pointerType, result);
  auto type = MemRefType::get({ShapedType::kDynamic}, b.getI8Type());
  Value bytes = MemRefDescriptor::pack(b, b.getLoc(), calls.converter, type,
                                       {pointer, pointer, calls.word(0),
                                        LLVM::MulOp::create(b, count, unit),
                                        calls.word(1)});
  calls.rewriter.replaceOpWithNewOp<memref::ViewOp>(
      op, op.getType(), calls.castTo(type, bytes),
      arith::ConstantIndexOp::create(b, 0), op.getDynamicSizes());
}

static void bindFunction(RuntimeCalls &calls, func::FuncOp function,
                         bool simulate) {
  RewriterBase &rewriter = calls.rewriter;
  if (simulate)
    declareArrays(calls, function);
  function.walk([&](memref::CopyOp op) {
    calls.moveTo(op);
    calls.call("tileirGpuCopy", {calls.describe(op.getTarget()),
                                 calls.describe(op.getSource())});
    rewriter.eraseOp(op);
  });
  // This leaves only dense allocations, after tests of their sizes.
  expandMemRefOps(rewriter, function);
  function.walk([&](memref::AllocOp op) { allocate(calls, op); });
  function.walk([&](memref::DeallocOp op) {
    calls.moveTo(op);
    Value buffer = op.getMemref();
    if (auto unranked = dyn_cast<UnrankedMemRefType>(buffer.getType()))
      buffer = memref::CastOp::create(
          rewriter, calls.loc, MemRefType::get({}, unranked.getElementType()),
          buffer);
    MemRefDescriptor descriptor(calls.toLLVM(buffer));
    // An entry point frees results, which may be arguments.
    calls.call("tileirGpuFree", {descriptor.allocatedPtr(rewriter, calls.loc),
                                 calls.word(function.isPublic())});
    rewriter.eraseOp(op);
  });
  if (function.isPublic())
    encloseEntry(calls, function);
}

void tileir::bindToStream(RewriterBase &rewriter, ModuleOp module,
                          bool simulate) {
  RuntimeCalls calls(rewriter, module);
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (!function.isExternal())
      bindFunction(calls, function, simulate);
}

namespace {
struct BindToStreamPass : tileir::impl::BindToStreamPassBase<BindToStreamPass> {
  using Base::Base;
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    bindToStream(rewriter, getOperation(), simulate);
  }
};
} // namespace
