//===- Tile.cpp - Cutting a nest into tiles -------------------------------===//

#include "Nest.h"

#include "TileIR/Layout/Try.h"

using namespace mlir;
using namespace mlir::tileir;

llvm::Expected<Tiling> tileir::tileLoops(RewriterBase &rewriter,
                                         ArrayRef<ForOp> loops,
                                         ArrayRef<int64_t> sizes) {
  assert(!loops.empty() && loops.size() == sizes.size());
  Nest nest = TILEIR_TRY(Nest::get(loops));
  for (ForOp loop : nest.getLoops())
    if (!llvm::is_contained(loops, loop))
      return refuse(loop, "a loop that is not listed lies between the others");

  // One check, before the splits make the subscripts harder to read.
  SmallVector<IndexExpr> keys(2 * loops.size());
  for (auto [i, loop, size] : llvm::enumerate(loops, sizes)) {
    TILEIR_CHECK(checkSplit(loop, size));
    IndexExpr variable = IndexExpr::symbol(ForOp(loop).getInductionVar());
    keys[i] = variable.floorDiv(size);
    keys[loops.size() + i] = variable;
  }
  TILEIR_CHECK(nest.checkOrder(keys));
  std::move(nest).permute(rewriter, loops);

  Tiling tiling;
  for (auto [loop, size] : llvm::zip(loops, sizes)) {
    auto [outer, inner] = llvm::cantFail(split(rewriter, loop, size));
    tiling.outer.push_back(outer);
    tiling.inner.push_back(inner);
  }
  SmallVector<ForOp> order = tiling.outer;
  order.append(tiling.inner);
  llvm::cantFail(Nest::get(order)).permute(rewriter, order);
  return tiling;
}
