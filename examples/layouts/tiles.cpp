//===- tiles.cpp - The layout algebra, with no MLIR -----------------------===//

#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Text.h"

using namespace mlir::tileir::layout;

/// Gives each of four cores an 8x8 block, and prints where element (9, 3) is.
int main() {
  llvm::ExitOnError check("error: ");
  AxisSet axes;
  check(axes.declare("core", ScopeRange{Scope::Cta, Scope::Grid}));
  Layout cores = check(parseLayout("S[(2,2):(2@core,1@core)]", axes));
  Layout block = check(Layout::getDense({8, 8}));
  Layout whole = check(tile(block, cores, {2, 2}, {8, 8}));
  llvm::outs() << check(apply(whole, {9, 3}, {16, 16})) << "\n";
}
