//===- LayoutAttrs.cpp - What the attributes allow and mean ---------------===//

#include "TileIR/Dialect/Layout/ExprBuilder.h"
#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Try.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::layout;

std::optional<int64_t> layout::getPackableBits(Type type) {
  if (!type.isIntOrFloat() ||
      !llvm::isPowerOf2_32(type.getIntOrFloatBitWidth()))
    return std::nullopt;
  return type.getIntOrFloatBitWidth();
}

LogicalResult MapAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                              Layout layout) {
  if (!layout.getOffset().isConstant())
    return emitError() << "a layout map cannot hold run-time values";
  return success();
}

static llvm::Error checkOffset(const Layout &layout) {
  const Expr &offset = layout.getOffset()[axes::m];
  if (offset.isConstant()) {
    TILEIR_CHECK(span(layout).takeError());
    if (int64_t least = TILEIR_TRY(getBounds(layout)).first; least < 0)
      return fail("the layout reaches the negative address {0}", least);
    return llvm::Error::success();
  }
  int64_t step = offset.getTerms().front().coefficient;
  int64_t rest = offset.getConstant();
  if (offset != Expr::variable(MemoryAttr::kOffsetName) * step + rest ||
      rest < 0 || rest >= step)
    return fail("a run-time offset must be g*?offset + c, with 0 <= c < g");
  return llvm::Error::success();
}

static llvm::Error checkMemoryLayout(Shape shape, const Layout &written) {
  Layout layout = TILEIR_TRY(withShape(written, shape));
  if (!layout.isPlain())
    return fail("a memref's layout has only the axis m, and no replica");
  TILEIR_CHECK(checkOffset(layout));
  llvm::Expected<bool> injective = isInjective(layout);
  if (!injective)
    return fail("cannot tell whether the layout is injective: {0}",
                toString(injective.takeError()));
  if (!*injective)
    return fail("the layout gives two elements one address");
  return llvm::Error::success();
}

LogicalResult MemoryAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ArrayRef<int64_t> shape, Layout layout,
                                 Type storage) {
  if (llvm::Error error = checkMemoryLayout(shape, layout))
    return emitError() << toString(std::move(error));
  if (storage && getPackableBits(storage) < 8)
    return emitError() << "the storage must be an integer or float type of 8, "
                          "16, 32, ... bits, and "
                       << storage << " is not";
  return success();
}

MemoryAttr MemoryAttr::of(Type type) {
  auto memref = mlir::dyn_cast<MemRefType>(type);
  return memref ? mlir::dyn_cast<MemoryAttr>(memref.getLayout()) : nullptr;
}

Layout MemoryAttr::getShapedLayout() const {
  return llvm::cantFail(withShape(getLayout(), getShape()));
}

Type MemoryAttr::getWordType(Type elementType) const {
  if (getStorage())
    return getStorage();
  if (elementType.isIntOrFloat() && elementType.getIntOrFloatBitWidth() < 8)
    return IntegerType::get(getContext(), 8);
  return elementType;
}

/// Upstream's passes trust this map, so it spells out even the swizzle.
AffineMap MemoryAttr::getAffineMap() const {
  MLIRContext *context = getContext();
  SmallVector<Expr> coordinates;
  for (auto [dimension, size] : llvm::enumerate(getShape()))
    coordinates.push_back(Expr::variable(std::to_string(dimension), size));
  Place place = llvm::cantFail(layout::apply(getShapedLayout().withoutSwizzle(),
                                             coordinates, getShape()));
  AffineExpr address =
      toAffineExpr(place[axes::m], context, [&](const Expr::Atom &atom) {
        unsigned dimension;
        return atom.getVariableName().getAsInteger(10, dimension)
                   ? getAffineSymbolExpr(0, context)
                   : getAffineDimExpr(dimension, context);
      });

  AffineExpr result = address;
  Swizzle swizzle = getLayout().getSwizzle().value_or(Swizzle{});
  for (int64_t bit = 0; bit < swizzle.bits; ++bit) {
    int64_t low = int64_t(1) << (swizzle.base + bit);
    int64_t high = low << swizzle.shift;
    int64_t changed = swizzle.outer ? high : low;
    AffineExpr exclusiveOr =
        (address.floorDiv(low) + address.floorDiv(high)) % 2;
    result = result + (exclusiveOr - address.floorDiv(changed) % 2) * changed;
  }
  return AffineMap::get(getShape().size(), !getOffset().isConstant(), result);
}

/// Upstream takes "identity" as leave to drop the attribute.
bool MemoryAttr::isIdentity() const { return false; }

LogicalResult
MemoryAttr::verifyLayout(ArrayRef<int64_t> shape,
                         function_ref<InFlightDiagnostic()> emitError) const {
  if (shape != getShape())
    return emitError() << "the memref's shape is not its layout's, ["
                       << getShape() << "]";
  return success();
}

LogicalResult MemoryAttr::getStridesAndOffset(ArrayRef<int64_t> shape,
                                              SmallVectorImpl<int64_t> &strides,
                                              int64_t &offset) const {
  Layout canonical = canonicalize(getShapedLayout());
  std::optional<Grouped> grouped =
      llvm::expectedToOptional(group(canonical, shape));
  if (getStorage() || canonical.getSwizzle() || !grouped ||
      grouped->layout.getShard().size() != shape.size())
    return failure();
  strides.clear();
  for (const Iter &iter : grouped->layout.getShard())
    strides.push_back(iter.stride);
  offset = getOffset().isConstant() ? getOffset().getConstant()
                                    : ShapedType::kDynamic;
  return success();
}
