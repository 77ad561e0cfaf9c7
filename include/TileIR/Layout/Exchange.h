//===- Exchange.h - CuTe's and Triton's layouts -----------------*- C++ -*-===//

#ifndef TILEIR_LAYOUT_EXCHANGE_H
#define TILEIR_LAYOUT_EXCHANGE_H

#include "TileIR/Layout/Layout.h"

namespace mlir::tileir::layout {

/// What keeps its address when a CuTe layout is read. CuTe's first leaf runs
/// fastest and our last iter does, so only one of the two can.
enum class CuteIndexing { Coordinates, Flat };

/// Reads text such as `Sw<3,3,3> o 0 o (8,(4,2)):(4,(1,32))`.
llvm::Expected<Layout>
fromCute(llvm::StringRef text,
         CuteIndexing indexing = CuteIndexing::Coordinates);

/// Writes a plain layout with one mode for each dimension.
llvm::Expected<std::string> toCute(const Layout &layout, Shape shape);

/// The coordinates of the elements at 1, 2, 4, ... on an axis.
struct LinearBases {
  Axis axis;
  std::vector<Integers> bases;
};

/// The bases of the equal Triton linear layout, if there is one. Visits all
/// places.
llvm::Expected<std::optional<std::vector<LinearBases>>>
toLinear(const Layout &layout, Shape shape);

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_EXCHANGE_H
