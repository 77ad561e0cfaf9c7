//===- FragOps.cpp - Computing with tiles ---------------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

/// Whether `narrow` is `wide` with some extents set to 1.
static bool repeatsTo(ArrayRef<int64_t> narrow, ArrayRef<int64_t> wide) {
  return llvm::equal(narrow, wide, [](int64_t from, int64_t to) {
    return from == to || from == 1;
  });
}

LogicalResult IotaOp::verify() {
  if (getDimension() >= uint64_t(getType().getRank()))
    return emitOpError("needs one of the tile's dimensions");
  if (!getType().getElementType().isIntOrIndex())
    return emitOpError("gives integers or indices");
  return success();
}

//===----------------------------------------------------------------------===//
// MapOp
//===----------------------------------------------------------------------===//

void MapOp::build(
    OpBuilder &builder, OperationState &state, ArrayRef<int64_t> shape,
    ValueRange inputs,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> compute) {
  state.addOperands(inputs);
  Block &body = state.addRegion()->emplaceBlock();
  for (Value input : inputs)
    body.addArgument(getElementTypeOf(input), state.location);
  ImplicitLocOpBuilder inside(state.location, builder.getContext());
  inside.setInsertionPointToStart(&body);
  Value element = compute(inside, body.getArguments());
  YieldOp::create(inside, element);
  state.addTypes(FragType::get(shape, element.getType()));
}

Value MapOp::buildElement(OpBuilder &builder, ValueRange elements) {
  IRMapping mapping;
  mapping.map(getBody()->getArguments(), elements);
  for (Operation &op : getBody()->without_terminator())
    builder.clone(op, mapping);
  return mapping.lookupOrDefault(getBody()->getTerminator()->getOperand(0));
}

ParseResult MapOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::Argument> arguments;
  auto parseInput = [&]() -> ParseResult {
    OpAsmParser::UnresolvedOperand input;
    FragType type;
    if (parser.parseArgument(arguments.emplace_back()) || parser.parseEqual() ||
        parser.parseOperand(input) || parser.parseColonType(type))
      return failure();
    arguments.back().type = type.getElementType();
    return parser.resolveOperand(input, type, state.operands);
  };
  return failure(
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseInput) ||
      parser.parseArrowTypeList(state.types) ||
      parser.parseRegion(*state.addRegion(), arguments) ||
      parser.parseOptionalAttrDict(state.attributes));
}

void MapOp::print(OpAsmPrinter &printer) {
  printer << " (";
  llvm::interleaveComma(llvm::zip(getBody()->getArguments(), getInputs()),
                        printer, [&](auto pair) {
                          auto [element, input] = pair;
                          printer << element << " = " << input << " : "
                                  << input.getType();
                        });
  printer << ") -> " << Type(getType()) << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
  printer.printOptionalAttrDict((*this)->getAttrs());
}

LogicalResult MapOp::verifyRegions() {
  for (Value input : getInputs())
    if (!repeatsTo(getShapeOf(input), getType().getShape()))
      return emitOpError() << "cannot repeat " << input.getType()
                           << " to the result's shape";
  if (!llvm::equal(getBody()->getArgumentTypes(),
                   llvm::map_range(getInputs(), getElementTypeOf)))
    return emitOpError("needs an argument for an element of each operand");
  auto yield = dyn_cast<YieldOp>(getBody()->getTerminator());
  if (!yield || yield->getNumOperands() != 1 ||
      yield->getOperand(0).getType() != getType().getElementType())
    return emitOpError() << "must yield one " << getType().getElementType();
  for (Operation &op : *getBody())
    if (!isMemoryEffectFree(&op) || holdsTileOps(&op))
      return op.emitOpError("cannot be in a tile.map, whose body only "
                            "computes with numbers");
  return success();
}

//===----------------------------------------------------------------------===//
// Rearranging
//===----------------------------------------------------------------------===//

template <typename Op>
static LogicalResult verifyShape(Op op, bool isRight, StringRef rule) {
  if (getElementTypeOf(op.getSource()) != op.getType().getElementType())
    return op.emitOpError("cannot change the element type");
  return isRight ? success() : op.emitOpError(rule);
}

LogicalResult BroadcastOp::verify() {
  return verifyShape(*this,
                     repeatsTo(getShapeOf(getSource()), getType().getShape()),
                     "keeps the rank, and changes only extents of 1");
}

void TransposeOp::build(OpBuilder &builder, OperationState &state, Value source,
                        ArrayRef<int64_t> permutation) {
  build(builder, state,
        FragType::get(applyPermutation(getShapeOf(source), permutation),
                      getElementTypeOf(source)),
        source, permutation);
}

LogicalResult TransposeOp::verify() {
  ArrayRef<int64_t> shape = getShapeOf(getSource());
  if (getPermutation().size() != shape.size() ||
      !isPermutationVector(getPermutation()))
    return emitOpError("needs a permutation of the tile's dimensions");
  return verifyShape(*this,
                     llvm::equal(applyPermutation(shape, getPermutation()),
                                 getType().getShape()),
                     "must give the permuted shape");
}

void ShapeCastOp::build(OpBuilder &builder, OperationState &state, Value source,
                        ArrayRef<int64_t> shape) {
  build(builder, state, FragType::get(shape, getElementTypeOf(source)), source);
}

LogicalResult ShapeCastOp::verify() {
  return verifyShape(*this,
                     getSource().getType().getNumElements() ==
                         getType().getNumElements(),
                     "must keep the number of elements");
}

OpFoldResult ShapeCastOp::fold(FoldAdaptor) {
  if (getSource().getType() == getType())
    return getSource();
  auto earlier = getSource().getDefiningOp<ShapeCastOp>();
  if (!earlier || earlier.getType().getLayout())
    return {};
  getSourceMutable().assign(earlier.getSource());
  return getResult();
}

LogicalResult ExtractOp::verify() {
  ArrayRef<int64_t> whole = getShapeOf(getSource()),
                    part = getType().getShape();
  bool fits = whole.size() == part.size() && getOffsets().size() == part.size();
  for (auto [offset, extent, limit] : llvm::zip(getOffsets(), part, whole))
    fits &= offset >= 0 && offset % extent == 0 && offset <= limit - extent;
  return verifyShape(*this, fits,
                     "needs, for each dimension, an offset that is a multiple "
                     "of the result's extent and keeps it inside the source");
}

LogicalResult ConvertOp::verify() {
  return verifyShape(*this, getShapeOf(getSource()) == getType().getShape(),
                     "must keep the shape");
}

LogicalResult ReduceOp::verify() {
  using Kind = vector::CombiningKind;
  bool isForFloats = llvm::is_contained(
      {Kind::MINNUMF, Kind::MAXNUMF, Kind::MINIMUMF, Kind::MAXIMUMF},
      getKind());
  if (getKind() != Kind::ADD && getKind() != Kind::MUL &&
      isForFloats != isa<FloatType>(getType().getElementType()))
    return emitOpError() << "of kind '" << stringifyCombiningKind(getKind())
                         << "' cannot combine " << getType().getElementType();
  return verifyShape(*this,
                     repeatsTo(getType().getShape(), getShapeOf(getSource())),
                     "keeps the rank, and sets some extents to 1");
}

//===----------------------------------------------------------------------===//
// DotOp
//===----------------------------------------------------------------------===//

int64_t DotOp::getDepth() { return getShapeOf(getLhs())[!getLhsTransposed()]; }

Type DotOp::getFactorType() { return getElementTypeOf(getLhs()); }

void DotOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : (*this)->getOpOperands())
    if (!isTile(operand.get()))
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
}

LogicalResult DotOp::verify() {
  for (Value matrix : getOperands()) {
    if (getShapeOf(matrix).size() != 2)
      return emitOpError("needs operands of rank 2");
    if (failed(FragType::verify([&] { return emitOpError("takes tiles: "); },
                                getShapeOf(matrix), getElementTypeOf(matrix),
                                {})))
      return failure();
  }
  ArrayRef<int64_t> lhs = getShapeOf(getLhs()), rhs = getShapeOf(getRhs());
  int64_t rows = lhs[getLhsTransposed()], columns = rhs[!getRhsTransposed()];
  if (rhs[getRhsTransposed()] != getDepth() ||
      getType().getShape() != ArrayRef{rows, columns})
    return emitOpError() << "cannot add a product of " << rows << "x"
                         << getDepth() << " and " << rhs[getRhsTransposed()]
                         << "x" << columns << " to " << getType();

  Type factor = getFactorType(), sum = getType().getElementType();
  if (getElementTypeOf(getRhs()) != factor)
    return emitOpError("needs factors of one element type");
  if (factor != sum &&
      (factor.isIndex() || sum.isIndex() ||
       factor.isInteger() != sum.isInteger() ||
       factor.getIntOrFloatBitWidth() >= sum.getIntOrFloatBitWidth()))
    return emitOpError() << "cannot extend " << factor << " to " << sum;
  if (getTf32() && !(factor.isF32() && sum.isF32()))
    return emitOpError("with tf32 needs factors and a sum of f32");
  return success();
}

Value tileir::roundToTf32(ImplicitLocOpBuilder &b, Value number) {
  constexpr int32_t lastPlace = 1 << 13;
  auto constant = [&](int32_t n) {
    return arith::ConstantIntOp::create(b, n, 32);
  };
  Value bits = arith::BitcastOp::create(b, b.getI32Type(), number);
  bits = arith::AddIOp::create(b, bits, constant(lastPlace / 2));
  // A NaN's payload could be rounded away, or carry into the sign.
  Value isNaN =
      arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, number, number);
  bits = arith::SelectOp::create(b, isNaN, constant(INT32_MAX), bits);
  bits = arith::AndIOp::create(b, bits, constant(-lastPlace));
  return arith::BitcastOp::create(b, number.getType(), bits);
}

Value tileir::addProduct(ImplicitLocOpBuilder &b, Value sum, Value lhs,
                         Value rhs) {
  Type type = sum.getType();
  bool isFloat = isa<FloatType>(type);
  auto extend = [&](Value factor) -> Value {
    if (factor.getType() == type)
      return factor;
    if (isFloat)
      return arith::ExtFOp::create(b, type, factor);
    return arith::ExtSIOp::create(b, type, factor);
  };
  lhs = extend(lhs);
  rhs = extend(rhs);
  if (!isFloat)
    return arith::AddIOp::create(b, sum, arith::MulIOp::create(b, lhs, rhs));
  auto flags = arith::FastMathFlags::reassoc | arith::FastMathFlags::contract;
  return arith::AddFOp::create(
      b, sum, arith::MulFOp::create(b, lhs, rhs, flags), flags);
}
