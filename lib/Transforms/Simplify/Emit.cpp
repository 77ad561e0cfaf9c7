//===- Emit.cpp - Recipes as arith ops or affine maps ---------------------===//

#include "Planner.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::tileir::terms {

//===----------------------------------------------------------------------===//
// Arith
//===----------------------------------------------------------------------===//

namespace {
class ArithEmitter {
public:
  ArithEmitter(Draft &draft, Reader &reader, arith::IntegerOverflowFlags flags)
      : builder(draft.builder), reader(reader), wantedFlags(flags) {}

  Value emit(const Recipe &recipe);

private:
  std::optional<Term> getNumber(const Recipe &recipe, bool isSigned);
  arith::IntegerOverflowFlags proveFlags(const Recipe &recipe);
  Value create(const Recipe &recipe, ArrayRef<Value> operands);
  Value createCast(const Recipe &recipe, Value source);

  ImplicitLocOpBuilder &builder;
  Reader &reader;
  arith::IntegerOverflowFlags wantedFlags;
  DenseMap<const Recipe *, Value> values;
};
} // namespace

/// The number that `recipe` gives, if it is proved not to wrap.
std::optional<Term> ArithEmitter::getNumber(const Recipe &recipe,
                                            bool isSigned) {
  Algebra &algebra = reader.algebra;
  Encoding encoding = {getWidth(recipe.type), isSigned};
  if (recipe.kind == Recipe::Existing)
    return reader.readAs(recipe.value, isSigned);
  if (recipe.term)
    return algebra.wrap(*recipe.term, encoding);
  if (recipe.kind == Recipe::Compare || recipe.kind == Recipe::Select)
    return std::nullopt;

  bool wraps = recipe.kind <= Recipe::Mul;
  SmallVector<Term, 2> operands;
  for (const Recipe *operand : recipe.operands) {
    std::optional<Term> number =
        getNumber(*operand, wraps ? isSigned : recipe.isSigned);
    if (!number)
      return std::nullopt;
    operands.push_back(*number);
  }
  Term result = operands[0];
  if (recipe.kind == Recipe::Mul)
    result = algebra.multiply(result, operands[1]);
  else if (wraps)
    result = result + (recipe.kind == Recipe::Add ? operands[1] : -operands[1]);
  else if (recipe.kind != Recipe::Cast)
    result = algebra.getExtremum(
        recipe.kind == Recipe::Min ? Atom::Min : Atom::Max, operands);
  if (!algebra.facts.provesFit(result, encoding))
    return std::nullopt;
  return result;
}

arith::IntegerOverflowFlags ArithEmitter::proveFlags(const Recipe &recipe) {
  using Flags = arith::IntegerOverflowFlags;
  Flags proved = Flags::none;
  for (Flags flag : {Flags::nsw, Flags::nuw})
    if (bitEnumContainsAll(wantedFlags, flag) &&
        getNumber(recipe, flag == Flags::nsw))
      proved = proved | flag;
  return proved;
}

Value ArithEmitter::createCast(const Recipe &recipe, Value source) {
  using namespace arith;
  Type type = recipe.type;
  if (getElementTypeOrSelf(type).isIndex() ||
      getElementTypeOrSelf(source).isIndex()) {
    if (recipe.isSigned)
      return IndexCastOp::create(builder, type, source);
    return IndexCastUIOp::create(builder, type, source);
  }
  if (getWidth(type) < getWidth(source.getType()))
    return TruncIOp::create(builder, type, source);
  if (recipe.isSigned)
    return ExtSIOp::create(builder, type, source);
  return ExtUIOp::create(builder, type, source);
}

template <typename Signed, typename Unsigned>
static Value createBinary(ImplicitLocOpBuilder &builder, bool isSigned,
                          ArrayRef<Value> operands) {
  if (isSigned)
    return Signed::create(builder, operands[0], operands[1]);
  return Unsigned::create(builder, operands[0], operands[1]);
}

Value ArithEmitter::create(const Recipe &recipe, ArrayRef<Value> operands) {
  using namespace arith;
  bool isSigned = recipe.isSigned;
  switch (recipe.kind) {
  case Recipe::Existing:
    return recipe.value;
  case Recipe::Constant:
    return createConstant(
        builder, recipe.type,
        toBits(recipe.term->getOffset(), getWidth(recipe.type)));
  case Recipe::Add:
    if (getWidth(recipe.type) == 1)
      return XOrIOp::create(builder, operands[0], operands[1]);
    return AddIOp::create(builder, operands[0], operands[1],
                          proveFlags(recipe));
  case Recipe::Sub:
    return SubIOp::create(builder, operands[0], operands[1],
                          proveFlags(recipe));
  case Recipe::Mul:
    return MulIOp::create(builder, operands[0], operands[1],
                          proveFlags(recipe));
  case Recipe::FloorDiv:
    return createBinary<FloorDivSIOp, DivUIOp>(builder, isSigned, operands);
  case Recipe::CeilDiv:
    return createBinary<CeilDivSIOp, CeilDivUIOp>(builder, isSigned, operands);
  case Recipe::TruncDiv:
    return createBinary<DivSIOp, DivUIOp>(builder, isSigned, operands);
  case Recipe::ShiftRight:
    return createBinary<ShRSIOp, ShRUIOp>(builder, isSigned, operands);
  case Recipe::Remainder:
    return createBinary<RemSIOp, RemUIOp>(builder, isSigned, operands);
  case Recipe::Min:
    return createBinary<MinSIOp, MinUIOp>(builder, isSigned, operands);
  case Recipe::Max:
    return createBinary<MaxSIOp, MaxUIOp>(builder, isSigned, operands);
  case Recipe::Compare:
    return CmpIOp::create(builder, recipe.predicate, operands[0], operands[1]);
  case Recipe::Select:
    return SelectOp::create(builder, operands[0], operands[1], operands[2]);
  case Recipe::Cast:
    return createCast(recipe, operands[0]);
  }
  llvm_unreachable("every kind of recipe has an op");
}

Value ArithEmitter::emit(const Recipe &recipe) {
  if (Value known = values.lookup(&recipe))
    return known;
  SmallVector<Value, 3> operands;
  for (const Recipe *operand : recipe.operands)
    operands.push_back(emit(*operand));
  return values[&recipe] = create(recipe, operands);
}

Value draftArith(Draft &draft, Reader &reader, const Recipe &recipe,
                 arith::IntegerOverflowFlags flags) {
  return ArithEmitter(draft, reader, flags).emit(recipe);
}

//===----------------------------------------------------------------------===//
// Affine
//===----------------------------------------------------------------------===//

namespace {
class MapEmitter {
public:
  MapEmitter(Draft &draft, ValueRange knownSymbols)
      : draft(draft), knownSymbols(knownSymbols) {}

  /// Adds the results of `recipe`. False if it has no affine form.
  bool addResults(const Recipe &recipe, std::optional<Recipe::Kind> splitKind);
  AffineApplication finish();

private:
  AffineExpr emit(const Recipe &recipe);
  AffineExpr getInput(Value value);

  Draft &draft;
  ValueRange knownSymbols;
  SmallVector<Value> dims, symbols;
  SmallVector<AffineExpr> results;
};
} // namespace

AffineExpr MapEmitter::getInput(Value value) {
  AffineRole role = draft.getRole(value);
  bool isSymbol =
      role == AffineRole::Symbol ||
      (role == AffineRole::None && llvm::is_contained(knownSymbols, value));
  SmallVector<Value> &inputs = isSymbol ? symbols : dims;
  unsigned position = llvm::find(inputs, value) - inputs.begin();
  if (position == inputs.size())
    inputs.push_back(value);
  return isSymbol ? draft.builder.getAffineSymbolExpr(position)
                  : draft.builder.getAffineDimExpr(position);
}

AffineExpr MapEmitter::emit(const Recipe &recipe) {
  if (recipe.kind == Recipe::Constant)
    return draft.builder.getAffineConstantExpr(
        int64_t(recipe.term->getOffset()));
  if (llvm::is_contained({Recipe::Existing, Recipe::Min, Recipe::Max},
                         recipe.kind)) {
    Value value = draftAffine(draft, recipe, knownSymbols);
    return value ? getInput(value) : nullptr;
  }

  AffineExpr lhs = emit(*recipe.operands[0]), rhs = emit(*recipe.operands[1]);
  if (!lhs || !rhs)
    return nullptr;
  if (recipe.kind == Recipe::Add || recipe.kind == Recipe::Sub)
    return recipe.kind == Recipe::Add ? lhs + rhs : lhs - rhs;
  if (recipe.kind == Recipe::Mul && lhs.isSymbolicOrConstant())
    return lhs * rhs;
  if (!rhs.isSymbolicOrConstant())
    return nullptr;
  switch (recipe.kind) {
  case Recipe::Mul:
    return lhs * rhs;
  case Recipe::FloorDiv:
    return lhs.floorDiv(rhs);
  case Recipe::CeilDiv:
    return lhs.ceilDiv(rhs);
  default:
    assert(recipe.kind == Recipe::Remainder && "not an affine recipe");
    return lhs % rhs;
  }
}

bool MapEmitter::addResults(const Recipe &recipe,
                            std::optional<Recipe::Kind> splitKind) {
  if (recipe.kind == splitKind)
    return addResults(*recipe.operands[0], splitKind) &&
           addResults(*recipe.operands[1], splitKind);
  return results.emplace_back(emit(recipe)) != AffineExpr();
}

AffineApplication MapEmitter::finish() {
  AffineApplication application = {AffineMap::get(dims.size(), symbols.size(),
                                                  results,
                                                  draft.builder.getContext()),
                                   dims};
  application.operands.append(symbols);
  return application;
}

std::optional<AffineApplication>
draftMap(Draft &draft, ArrayRef<const Recipe *> recipes, ValueRange symbols,
         std::optional<Recipe::Kind> splitKind) {
  MapEmitter emitter(draft, symbols);
  for (const Recipe *recipe : recipes)
    if (!emitter.addResults(*recipe, splitKind))
      return std::nullopt;
  return emitter.finish();
}

Value draftAffine(Draft &draft, const Recipe &recipe, ValueRange symbols) {
  ImplicitLocOpBuilder &builder = draft.builder;
  if (recipe.kind == Recipe::Existing)
    return recipe.value;
  if (recipe.kind == Recipe::Constant)
    return arith::ConstantIndexOp::create(builder,
                                          int64_t(recipe.term->getOffset()));
  bool isExtremum = recipe.kind == Recipe::Min || recipe.kind == Recipe::Max;
  std::optional<AffineApplication> application =
      draftMap(draft, &recipe, symbols,
               isExtremum ? std::optional(recipe.kind) : std::nullopt);
  if (!application)
    return nullptr;
  const auto &[map, operands] = *application;
  if (recipe.kind == Recipe::Min)
    return affine::AffineMinOp::create(builder, map, operands);
  if (recipe.kind == Recipe::Max)
    return affine::AffineMaxOp::create(builder, map, operands);
  return affine::AffineApplyOp::create(builder, map, operands);
}

} // namespace mlir::tileir::terms
