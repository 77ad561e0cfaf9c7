//===- ViewOps.cpp - Views of laid-out memrefs ----------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Try.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tileir;
using layout::Expr;
using layout::fail;
using layout::Layout;
using layout::MemoryAttr;
using llvm::Expected;

static Layout getLayout(Value memref) {
  return canonicalize(MemoryAttr::of(memref.getType()).getShapedLayout());
}

static Layout withOffset(const Layout &layout, const Expr &offset) {
  layout::Parts parts = layout.getParts();
  parts.offset = layout::Place(offset);
  return canonicalize(llvm::cantFail(Layout::get(std::move(parts))));
}

/// Whether the offset in a type allows all values of `exact`.
static bool covers(const Expr &stated, const Expr &exact) {
  if (stated.isConstant())
    return stated == exact;
  return (exact - stated.getConstant()).isMultipleOf(stated.getStep());
}

/// The most that a type can say about the offset `exact`.
static Expr summarize(const Expr &exact) {
  if (exact.isConstant())
    return exact;
  int64_t step = exact.getStep();
  return Expr::variable(MemoryAttr::kOffsetName) * step +
         llvm::mod(exact.getConstant(), step);
}

static LogicalResult verifyView(Operation *op, Expected<Layout> derived) {
  if (!derived)
    return op->emitOpError("is invalid: ") << toString(derived.takeError());
  auto source = cast<MemRefType>(op->getOperand(0).getType());
  auto result = cast<MemRefType>(op->getResult(0).getType());
  Type element = result.getElementType();
  if (source.getMemorySpace() != result.getMemorySpace())
    return op->emitOpError("cannot change the memory space");
  if (!isa<ReinterpretOp>(op) && source.getElementType() != element)
    return op->emitOpError("cannot change the element type");

  Type word = MemoryAttr::of(source).getWordType(source.getElementType());
  MemoryAttr stated = MemoryAttr::of(result);
  Layout statedLayout = getLayout(op->getResult(0));
  const Expr &offset = derived->getOffset()[layout::axes::m];
  if (statedLayout.getShard() == derived->getShard() &&
      statedLayout.getSwizzle() == derived->getSwizzle() &&
      covers(stated.getOffset(), offset) && stated.getWordType(element) == word)
    return success();

  auto getExpected = [&](Type storage) {
    return MemoryAttr::get(op->getContext(), result.getShape(),
                           withOffset(*derived, summarize(offset)), storage);
  };
  MemoryAttr expected = getExpected(nullptr);
  if (expected.getWordType(element) != word)
    expected = getExpected(word);
  return op->emitOpError("gives a result with the layout ") << expected;
}

/// A view that leaves the type as it is moves no element.
static OpFoldResult foldView(Operation *op) {
  Value source = op->getOperand(0);
  return source.getType() == op->getResult(0).getType() ? source : nullptr;
}

//===----------------------------------------------------------------------===//
// SliceOp
//===----------------------------------------------------------------------===//

ParseResult SliceOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> starts;
  SmallVector<int64_t> factors, constants;
  auto parseStart = [&]() -> ParseResult {
    int64_t &factor = factors.emplace_back(1);
    int64_t &constant = constants.emplace_back(0);
    SMLoc loc = parser.getCurrentLocation();
    OptionalParseResult number = parser.parseOptionalInteger(factor);
    if (number.has_value() && failed(*number))
      return failure();
    if (number.has_value() && failed(parser.parseOptionalStar())) {
      constant = std::exchange(factor, 0);
      return success();
    }
    if (factor < 1)
      return parser.emitError(loc, "a factor must be positive");
    return failure(parser.parseOperand(starts.emplace_back()) ||
                   (succeeded(parser.parseOptionalPlus()) &&
                    parser.parseInteger(constant)));
  };

  Builder &builder = parser.getBuilder();
  OpAsmParser::UnresolvedOperand source;
  Type sourceType;
  if (parser.parseOperand(source) ||
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square,
                                     parseStart) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(sourceType) ||
      parser.parseKeywordType("to", state.types.emplace_back()) ||
      parser.resolveOperand(source, sourceType, state.operands) ||
      parser.resolveOperands(starts, builder.getIndexType(), state.operands))
    return failure();
  auto &properties = state.getOrAddProperties<Properties>();
  properties.factors = builder.getDenseI64ArrayAttr(factors);
  properties.constants = builder.getDenseI64ArrayAttr(constants);
  return success();
}

void SliceOp::print(OpAsmPrinter &printer) {
  auto start = getStarts().begin();
  auto printStart = [&](auto pair) {
    auto [factor, constant] = pair;
    if (factor > 1)
      printer << factor << " * ";
    if (factor != 0)
      printer << *start++ << (constant != 0 ? " + " : "");
    if (factor == 0 || constant != 0)
      printer << constant;
  };
  printer << ' ' << getSource() << '[';
  llvm::interleaveComma(llvm::zip(getFactors(), getConstants()), printer,
                        printStart);
  printer << ']';
  printer.printOptionalAttrDict((*this)->getAttrs(), getAttributeNames());
  printer << " : " << getSource().getType() << " to " << getType();
}

Expected<Layout> SliceOp::deriveLayout() {
  ArrayRef<int64_t> shape = getSource().getType().getShape();
  ArrayRef<int64_t> lengths = getType().getShape();
  if (!llvm::all_equal({shape.size(), lengths.size(), getFactors().size(),
                        getConstants().size()}) ||
      llvm::count(getFactors(), 0) + getStarts().size() != shape.size())
    return fail("the source, the starts and the result differ in rank");

  SmallVector<layout::Interval> box;
  unsigned operand = 0;
  for (auto [size, length, factor, constant] :
       llvm::zip(shape, lengths, getFactors(), getConstants())) {
    if (factor < 0 || constant < 0 || constant > size - length)
      return fail("{0} elements from {1} on are not inside a dimension of {2}",
                  length, constant, size);
    Expr begin = constant;
    if (factor != 0)
      begin.add(Expr::variable(std::to_string(++operand),
                               (size - length - constant) / factor + 1),
                factor);
    box.push_back({begin, begin + length});
  }
  std::optional<Layout> sliced =
      TILEIR_TRY(layout::slice(getLayout(getSource()), shape, box));
  if (!sliced)
    return fail("the box has no layout, because it may cross the edge of a "
                "tile; give its start a factor that aligns it");
  return std::move(*sliced);
}

LogicalResult SliceOp::verify() { return verifyView(*this, deriveLayout()); }
OpFoldResult SliceOp::fold(FoldAdaptor) { return foldView(*this); }

//===----------------------------------------------------------------------===//
// PermuteOp
//===----------------------------------------------------------------------===//

Expected<Layout> PermuteOp::deriveLayout() {
  ArrayRef<int64_t> shape = getSource().getType().getShape();
  auto [grouped, seps] = TILEIR_TRY(group(getLayout(getSource()), shape));
  Layout permuted = TILEIR_TRY(permuteGroups(grouped, seps, getPermutation()));
  if (ArrayRef(applyPermutation(shape, getPermutation())) !=
      getType().getShape())
    return fail("the result's shape is not the source's, permuted");
  return canonicalize(permuted);
}

LogicalResult PermuteOp::verify() { return verifyView(*this, deriveLayout()); }
OpFoldResult PermuteOp::fold(FoldAdaptor) { return foldView(*this); }

//===----------------------------------------------------------------------===//
// ReshapeOp
//===----------------------------------------------------------------------===//

Expected<Layout> ReshapeOp::deriveLayout() {
  if (getSource().getType().getNumElements() != getType().getNumElements())
    return fail("the number of elements changes");
  return getLayout(getSource());
}

LogicalResult ReshapeOp::verify() { return verifyView(*this, deriveLayout()); }

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  if (auto earlier = getSource().getDefiningOp<ReshapeOp>()) {
    getSourceMutable().assign(earlier.getSource());
    return getResult();
  }
  return foldView(*this);
}

//===----------------------------------------------------------------------===//
// ReinterpretOp
//===----------------------------------------------------------------------===//

Expected<Layout> ReinterpretOp::deriveLayout() {
  MemRefType source = getSource().getType(), result = getType();
  std::optional<int64_t> from =
      layout::getPackableBits(source.getElementType());
  std::optional<int64_t> to = layout::getPackableBits(result.getElementType());
  if (!from || !to)
    return fail("elements must be integers or floats whose width is a power of "
                "two");

  bool packs = *from < *to;
  int64_t count = packs ? *to / *from : *from / *to;
  int64_t narrow = (packs ? source : result).getShape().back();
  int64_t wide = (packs ? result : source).getShape().back();
  if (source.getShape().drop_back() != result.getShape().drop_back() ||
      narrow % count != 0 || narrow / count != wide)
    return fail("the last dimension must keep its bits, and the others their "
                "sizes");
  return (packs ? layout::pack : layout::unpack)(getLayout(getSource()), count);
}

LogicalResult ReinterpretOp::verify() {
  return verifyView(*this, deriveLayout());
}
OpFoldResult ReinterpretOp::fold(FoldAdaptor) { return foldView(*this); }
