//===- LayoutDialect.cpp - The layout dialect and its syntax --------------===//

#include "TileIR/Dialect/Layout/LayoutDialect.h"

#include "TileIR/Layout/Text.h"
#include "TileIR/Layout/Try.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::layout;

#include "TileIR/Dialect/Layout/LayoutDialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "TileIR/Dialect/Layout/LayoutAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "TileIR/Dialect/Layout/LayoutOps.cpp.inc"

namespace {
struct LayoutInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void LayoutDialect::initialize() {
  addAttributes<MapAttr, MemoryAttr>();
  addOperations<ApplyOp>();
  addInterfaces<LayoutInliner>();
}

Operation *LayoutDialect::materializeConstant(OpBuilder &builder,
                                              Attribute value, Type type,
                                              Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

//===----------------------------------------------------------------------===//
// Attribute syntax
//===----------------------------------------------------------------------===//

/// `text` is part of the source buffer, so its characters have locations.
static InFlightDiagnostic emitAt(AsmParser &parser, StringRef text) {
  return parser.emitError(SMLoc::getFromPointer(text.data()));
}

static std::optional<Layout> parseLiteral(AsmParser &parser, StringRef text,
                                          const AxisSet &axisSet) {
  std::optional<Layout> layout;
  llvm::handleAllErrors(
      parseLayout(text, axisSet).moveInto(layout), [&](const TextError &fault) {
        emitAt(parser, text.drop_front(fault.position)) << fault.reason;
      });
  return layout;
}

static Attribute parseMemory(AsmParser &parser, StringRef text,
                             const AxisSet &axisSet) {
  auto [sizes, rest] = text.split(',');
  SmallVector<int64_t> shape;
  for (StringRef size : llvm::split(sizes, 'x'))
    if (size.trim().getAsInteger(10, shape.emplace_back()) || rest.empty())
      return emitAt(parser, size)
                 << "expected a static shape such as 8x8, then "
                    "a comma and a layout",
             nullptr;

  Type storage;
  if (rest.contains('=')) {
    StringRef keyword, type;
    std::tie(rest, type) = rest.split('=');
    std::tie(rest, keyword) = rest.rsplit(',');
    if (keyword.trim() != "storage")
      return emitAt(parser, type) << "expected ', storage' before '='", nullptr;
    storage = parseType(type.trim(), parser.getContext());
    if (!storage)
      return emitAt(parser, type) << "expected a type", nullptr;
  }
  std::optional<Layout> layout = parseLiteral(parser, rest, axisSet);
  if (!layout)
    return nullptr;
  return MemoryAttr::getChecked([&] { return emitAt(parser, text); },
                                parser.getContext(), ArrayRef(shape), *layout,
                                storage);
}

/// The algebra's parser reads the text between the angle brackets.
Attribute LayoutDialect::parseAttribute(DialectAsmParser &parser, Type) const {
  StringRef text = parser.getFullSymbolSpec().trim();
  if (text.consume_back(">")) {
    if (text.consume_front("memory<"))
      return parseMemory(parser, text, axisSet);
    if (text.consume_front("map<")) {
      std::optional<Layout> layout = parseLiteral(parser, text, axisSet);
      if (!layout)
        return nullptr;
      return MapAttr::getChecked([&] { return emitAt(parser, text); },
                                 getContext(), *layout);
    }
  }
  return emitAt(parser, text) << "expected map<...> or memory<...>", nullptr;
}

void LayoutDialect::printAttribute(Attribute attribute,
                                   DialectAsmPrinter &printer) const {
  raw_ostream &os = printer.getStream();
  if (auto map = dyn_cast<MapAttr>(attribute)) {
    os << "map<" << map.getLayout() << '>';
    return;
  }
  auto memory = cast<MemoryAttr>(attribute);
  llvm::interleave(memory.getShape(), os << "memory<", "x");
  os << ", " << memory.getLayout();
  if (memory.getStorage())
    os << ", storage = " << memory.getStorage();
  os << '>';
}

//===----------------------------------------------------------------------===//
// ApplyOp
//===----------------------------------------------------------------------===//

llvm::Expected<Expr> ApplyOp::evaluate(ArrayRef<Expr> coordinates) {
  auto *dialect = cast<LayoutDialect>((*this)->getDialect());
  Axis axis = TILEIR_TRY(dialect->getAxes().lookup(getAxis()));
  Place place =
      TILEIR_TRY(layout::apply(getMap().getLayout(), coordinates, getShape()));
  return place[axis];
}

/// A variable for each dimension.
static SmallVector<Expr> getVariables(Shape shape) {
  SmallVector<Expr> variables;
  for (auto [dimension, size] : llvm::enumerate(shape))
    variables.push_back(
        Expr::variable(std::to_string(dimension), std::max<int64_t>(size, 1)));
  return variables;
}

LogicalResult ApplyOp::verify() {
  if (getIndices().size() != getShape().size())
    return emitOpError("needs one index for each dimension of the shape");
  if (llvm::Error error = evaluate(getVariables(getShape())).takeError())
    return emitOpError() << "is invalid: " << toString(std::move(error));
  return success();
}

OpFoldResult ApplyOp::fold(FoldAdaptor adaptor) {
  SmallVector<Expr> coordinates = getVariables(getShape());
  for (auto [coordinate, index] : llvm::zip(coordinates, adaptor.getIndices()))
    if (auto constant = dyn_cast_or_null<IntegerAttr>(index))
      coordinate = constant.getInt();
  // A constant may be out of range in code that never runs.
  std::optional<Expr> result = llvm::expectedToOptional(evaluate(coordinates));
  if (!result)
    return nullptr;
  if (result->isConstant())
    return IntegerAttr::get(getType(), result->getConstant());
  for (auto [coordinate, index] : llvm::zip(coordinates, getIndices()))
    if (coordinate == *result)
      return index;
  return nullptr;
}
