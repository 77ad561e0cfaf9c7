//===- AffineLayouts.cpp - Affine maps as the layouts of memrefs ----------===//
//
// A map sends subscripts into a dense array of higher rank. For permutations
// and tilings, the address in that array is a sum of multiples of `i floordiv
// t`, and each `t` starts one digit of the subscript `i`.
//
//===----------------------------------------------------------------------===//

#include "Normalize.h"

#include "TileIR/Dialect/Layout/LayoutDialect.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <map>

using namespace mlir;
using namespace mlir::tileir;

namespace {
struct Address {
  /// Adds `factor * (expr floordiv divisor)`, if that has this form.
  bool add(AffineExpr expr, int64_t factor, int64_t divisor = 1);

  /// For each subscript `i`, the factor of `i floordiv t` by `t`.
  SmallVector<std::map<int64_t, int64_t>> factors;
  int64_t offset = 0;
};
} // namespace

bool Address::add(AffineExpr expr, int64_t factor, int64_t divisor) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
    factors[dim.getPosition()][divisor] += factor;
    return true;
  }
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    offset += factor * llvm::divideFloorSigned(constant.getValue(), divisor);
    return true;
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return false;
  AffineExpr lhs = binary.getLHS();
  if (expr.getKind() == AffineExprKind::Add)
    return divisor == 1 && add(lhs, factor) && add(binary.getRHS(), factor);
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (!constant)
    return false;
  int64_t rhs = constant.getValue();
  switch (expr.getKind()) {
  case AffineExprKind::Mul:
    return divisor == 1 && add(lhs, factor * rhs);
  case AffineExprKind::FloorDiv:
    return rhs > 0 && add(lhs, factor, divisor * rhs);
  case AffineExprKind::Mod:
    return rhs > 0 && rhs % divisor == 0 && add(lhs, factor, divisor) &&
           add(lhs, -factor * (rhs / divisor), rhs);
  default:
    return false;
  }
}

/// Adds the digits of a subscript below `size`, last digit fastest.
static bool addDigits(const std::map<int64_t, int64_t> &factors, int64_t size,
                      layout::Iters &digits) {
  size_t first = digits.size();
  int64_t unit = 1, stride = 0;
  auto endDigitAt = [&](int64_t next) {
    digits.insert(digits.begin() + first, {next / unit, stride});
    stride *= next / unit;
    return next % std::exchange(unit, next) == 0;
  };
  for (auto [divisor, factor] : factors) {
    if (divisor > 1 && divisor >= size)
      break;
    if (divisor > 1 && !endDigitAt(divisor))
      return false;
    stride += factor;
  }
  return endDigitAt(size);
}

static bool givesEachElementAnAddress(const layout::Layout &tiled) {
  auto bounds = llvm::expectedToOptional(layout::getBounds(tiled));
  return bounds && bounds->first >= 0 &&
         llvm::expectedToOptional(layout::isInjective(tiled)).value_or(false);
}

/// A layout with the addresses of `type`'s map, or null.
static MemRefLayoutAttrInterface convertLayout(MemRefType type) {
  AffineMap map = type.getLayout().getAffineMap();
  if (!type.hasStaticShape() || map.getNumSymbols() > 0)
    return {};
  MemRefType dense = affine::normalizeMemRefType(type);
  if (!dense.getLayout().isIdentity() || !dense.hasStaticShape())
    return {};
  Address address;
  address.factors.resize(type.getRank());
  for (auto [result, stride] :
       llvm::zip(map.getResults(), computeStrides(dense.getShape())))
    if (!address.add(result, stride))
      return {};
  layout::Parts parts;
  for (auto [factors, size] : llvm::zip(address.factors, type.getShape()))
    if (!addDigits(factors, size, parts.shard))
      return {};

  if (std::ssize(parts.shard) == type.getRank())
    return StridedLayoutAttr::get(
        type.getContext(), address.offset,
        llvm::map_to_vector(parts.shard, [](const layout::Iter &digit) {
          return digit.stride;
        }));
  // `#layout.memory` would pack these, which an affine map does not.
  Type element = type.getElementType();
  if (element.isIntOrFloat() && element.getIntOrFloatBitWidth() < 8)
    return {};
  parts.offset = layout::Place(address.offset);
  std::optional<layout::Layout> tiled =
      llvm::expectedToOptional(layout::Layout::get(std::move(parts)));
  if (!tiled || !givesEachElementAnAddress(*tiled))
    return {};
  return layout::MemoryAttr::get(type.getContext(), type.getShape(), *tiled,
                                 Type());
}

LogicalResult tileir::replaceAffineLayouts(Operation *root) {
  MemRefType refused;
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](MemRefType type) -> std::optional<Type> {
    if (!isa<AffineMapAttr>(type.getLayout()) || type.isStrided())
      return std::nullopt;
    if (MemRefLayoutAttrInterface layout = convertLayout(type))
      return MemRefType(MemRefType::Builder(type).setLayout(layout));
    return refused = type;
  });
  auto replaceIn = [&](Operation *op) -> WalkResult {
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                               /*replaceTypes=*/true);
    if (!refused)
      return WalkResult::advance();
    return emitError(op->getLoc(), "cannot compile ")
           << refused
           << ": a map without strides must permute a static shape, or cut it "
              "into whole tiles";
  };
  return failure(root->walk<WalkOrder::PreOrder>(replaceIn).wasInterrupted());
}
