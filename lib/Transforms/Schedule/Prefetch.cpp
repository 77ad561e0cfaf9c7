//===- Prefetch.cpp - Loading ahead of need -------------------------------===//
//
// The hint rides on the load, as the distance in each subscript, until loops
// are written out. An op of its own would hide their dependences.
//
//===----------------------------------------------------------------------===//

#include "Legality.h"

#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_INSERTPREFETCHESPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

llvm::Error tileir::prefetch(RewriterBase &rewriter, Value buffer, ForOp loop,
                             int64_t distance) {
  if (distance < 1 || !llvm::isInt<24>(distance))
    return refuse(loop, "the distance must be from 1 to 2^23 - 1");
  SmallVector<std::pair<Operation *, SmallVector<int64_t>>> hints;
  for (memref::LoadOp load : getAccessesOf<memref::LoadOp>(buffer, loop)) {
    SmallVector<int64_t> ahead;
    for (Value index : load.getIndices()) {
      std::optional<int64_t> stride = getStride(IndexExpr::of(index), loop);
      if (!stride || !llvm::isInt<24>(*stride))
        return refuse(load, "the loop moves the load by no fixed step");
      ahead.push_back(*stride * distance);
    }
    if (llvm::any_of(ahead, std::identity()))
      hints.emplace_back(load, ahead);
  }
  if (hints.empty())
    return refuse(loop, "the loop moves no load of the buffer");
  for (const auto &hint : hints)
    rewriter.modifyOpInPlace(hint.first, [&] {
      hint.first->setAttr(kPrefetchAttr,
                          rewriter.getDenseI64ArrayAttr(hint.second));
    });
  return llvm::Error::success();
}

void tileir::insertPrefetches(RewriterBase &rewriter, Operation *root) {
  auto insert = [&](auto load) {
    auto ahead =
        dyn_cast_or_null<DenseI64ArrayAttr>(load->removeAttr(kPrefetchAttr));
    if (!ahead || ahead.size() != int64_t(load.getIndices().size()))
      return;
    Location loc = load.getLoc();
    rewriter.setInsertionPoint(load);
    SmallVector<Value> indices;
    for (auto [index, distance] :
         llvm::zip(load.getIndices(), ahead.asArrayRef()))
      indices.push_back(
          (IndexExpr::symbol(index) + distance).materialize(rewriter, loc));
    memref::PrefetchOp::create(rewriter, loc, load->getOperand(0), indices,
                               /*isWrite=*/false, /*localityHint=*/3,
                               /*isDataCache=*/true);
  };
  root->walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<memref::LoadOp, vector::LoadOp, vector::MaskedLoadOp>(insert);
  });
}

namespace {
struct InsertPrefetchesPass
    : tileir::impl::InsertPrefetchesPassBase<InsertPrefetchesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    insertPrefetches(rewriter, getOperation());
  }
};
} // namespace
