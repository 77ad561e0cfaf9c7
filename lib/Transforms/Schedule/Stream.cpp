//===- Stream.cpp - Stores that pass the caches by ------------------------===//

#include "Legality.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

llvm::Error tileir::stream(RewriterBase &rewriter, Value buffer, ForOp loop) {
  bool found = false;
  loop.walk([&](memref::StoreOp store) {
    if (store.getMemref() != buffer)
      return;
    found = true;
    rewriter.modifyOpInPlace(store, [&] { store.setNontemporal(true); });
  });
  if (!found)
    return refuse(loop, "the loop has no store to the buffer");
  return llvm::Error::success();
}
