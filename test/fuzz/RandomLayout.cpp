//===- RandomLayout.cpp - Random index maps -------------------------------===//

#include "RandomLayout.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"

using namespace mlir;

AffineMap tileir::makeRandomMap(ArrayRef<int64_t> shape, MLIRContext *context,
                                std::mt19937_64 &random) {
  auto below = [&](size_t bound) -> int64_t { return random() % bound; };
  struct Axis {
    AffineExpr expr;
    int64_t extent;
  };
  SmallVector<Axis> axes;
  for (auto [dimension, size] : llvm::enumerate(shape))
    axes.push_back({getAffineDimExpr(dimension, context), size});

  for (int moves = axes.empty() ? 0 : below(4); moves > 0; --moves) {
    Axis &axis = axes[below(axes.size())], &other = axes[below(axes.size())];
    auto [expr, extent] = axis;
    if (extent < 1)
      continue;
    bool hasOther = &other != &axis && other.extent > 0;
    int64_t factor = 2 + below(7);
    switch (below(12)) {
    case 0: // Reverse.
      axis.expr = extent - 1 - expr;
      break;
    case 1: // Rotate.
      axis.expr = (expr + factor) % extent;
      break;
    case 2: // Spread.
      axis = {expr * 2 + 1, 2 * extent};
      break;
    case 3: // Skew, and wrap around.
      if (hasOther)
        axis.expr = (expr + other.expr) % extent;
      break;
    case 4: // Skew.
      if (hasOther && other.extent < 4 * extent)
        axis = {expr + other.expr, extent + other.extent - 1};
      break;
    case 5:
    case 6: // Flatten, perhaps with a gap, or an overlap that is refused.
      if (hasOther) {
        int64_t stride = other.extent + std::max<int64_t>(below(12) - 8, 0) -
                         (below(12) == 0);
        axis = {expr * stride + other.expr,
                (extent - 1) * stride + other.extent};
        axes.erase(&other);
      }
      break;
    default: // Factor.
      axis = {expr.floorDiv(factor), llvm::divideCeilSigned(extent, factor)};
      axes.push_back({expr % factor, factor});
    }
  }
  for (size_t i = 1; i < axes.size(); ++i)
    if (below(2))
      std::swap(axes[i], axes[below(i)]);
  return AffineMap::get(
      shape.size(), 0,
      llvm::map_to_vector(axes, [](const Axis &axis) { return axis.expr; }),
      context);
}
