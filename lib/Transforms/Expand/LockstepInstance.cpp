//===- LockstepInstance.cpp - Values, lane by lane ------------------------===//

#include "Lockstep.h"

#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

bool tileir::isUnderBranch(Operation *op, ForOp root) {
  auto branch = op->getParentOfType<scf::IfOp>();
  return branch && root->isAncestor(branch);
}

void Instance::enterVectorLoop(ForOp loop) {
  lane = loop.getInductionVar();
  numLanes = *loop.getConstantExtent();
}

bool Instance::isDeferred(Value value) {
  return isa_and_nonnull<affine::AffineApplyOp, affine::AffineMinOp,
                         affine::AffineMaxOp, memref::DimOp>(
             value.getDefiningOp()) &&
         IndexExpr::of(value).getSymbol() != value;
}

Value Instance::get(Value original) const {
  if (!isDefinedInside(original, root))
    return original;
  if (Value known = values.lookup(original))
    return known;
  return materialize(translate(IndexExpr::symbol(original)));
}

Value Instance::broadcast(Value value) const {
  if (isVector(value))
    return value;
  return builder->createOrFold<vector::BroadcastOp>(
      getVectorType(value.getType()), value);
}

IndexExpr Instance::translate(const IndexExpr &original) const {
  return original.substitute([&](Value value) -> std::optional<IndexExpr> {
    if (value == lane || !isDefinedInside(value, root))
      return std::nullopt;
    if (auto position = positions.find(value); position != positions.end())
      return position->second;
    if (Value known = values.lookup(value))
      return IndexExpr::symbol(known);
    return translate(IndexExpr::of(value));
  });
}

bool Instance::differsByLane(const IndexExpr &translated) const {
  return translated.anyValue(
      [&](Value value) { return value == lane || isVector(value); });
}

std::optional<int64_t>
Instance::getLaneStride(const IndexExpr &translated) const {
  if (!lane)
    return 0;
  int64_t stride = translated.getCoefficient(lane);
  if (differsByLane(translated - IndexExpr::symbol(lane) * stride))
    return std::nullopt;
  return stride;
}

Value Instance::getInLane(const IndexExpr &translated,
                          OpFoldResult position) const {
  return translated
      .substitute([&](Value value) -> std::optional<IndexExpr> {
        if (value == lane)
          return IndexExpr::of(position);
        if (!isVector(value))
          return std::nullopt;
        return IndexExpr::symbol(
            vector::ExtractOp::create(*builder, value, position));
      })
      .materialize(*builder, builder->getLoc());
}

Value Instance::getLaneMultiples(Type type, int64_t factor) const {
  SmallVector<Attribute> multiples;
  for (uint64_t i = 0; i < uint64_t(numLanes); ++i)
    multiples.push_back(builder->getIntegerAttr(type, int64_t(i * factor)));
  return arith::ConstantOp::create(
      *builder, DenseElementsAttr::get(getVectorType(type), multiples));
}

Value Instance::materialize(const IndexExpr &translated) const {
  ImplicitLocOpBuilder &b = *builder;
  IndexExpr uniform = translated;
  SmallVector<Value> addends;
  for (const auto &[atom, coefficient] : translated.getTerms()) {
    if (!differsByLane(IndexExpr(atom)))
      continue;
    uniform = uniform - IndexExpr(atom) * coefficient;
    auto getLanes = [&](const IndexExpr &expr) {
      return broadcast(materialize(expr));
    };
    ArrayRef<IndexExpr> operands = atom.getOperands();
    Type type = getVectorType(b.getIndexType());
    Value term = atom.getValue();
    if (term == lane)
      term = getLaneMultiples(b.getIndexType(), 1);
    else if (term && term.getType() != type)
      term = arith::IndexCastOp::create(b, type, term);
    else if (atom.getKind() == Atom::Kind::FloorDiv)
      term = arith::FloorDivSIOp::create(b, getLanes(operands[0]),
                                         getLanes(atom.getNumber()));
    else if (atom.getKind() == Atom::Kind::Min)
      term = arith::MinSIOp::create(b, getLanes(operands[0]),
                                    getLanes(operands[1]));
    else if (atom.getKind() == Atom::Kind::Max)
      term = arith::MaxSIOp::create(b, getLanes(operands[0]),
                                    getLanes(operands[1]));
    addends.push_back(
        b.createOrFold<arith::MulIOp>(term, getLanes(coefficient)));
  }
  Value sum = uniform.materialize(b, b.getLoc());
  for (Value addend : addends)
    sum = b.createOrFold<arith::AddIOp>(addend, broadcast(sum));
  return sum;
}

Value Instance::testNonNegative(const IndexExpr &translated) const {
  ImplicitLocOpBuilder &b = *builder;
  int64_t stride = getLaneStride(translated).value_or(0);
  if (stride == 0 || !llvm::isInt<16>(stride)) {
    Value value = materialize(translated);
    return b.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::sge, value,
        arith::ConstantOp::create(b, b.getZeroAttr(value.getType())));
  }
  // Clamped to where it matters, the first lane's value fits 32 bits.
  int64_t reach = std::abs(stride) * numLanes;
  IndexExpr first = IndexExpr::max(
      IndexExpr::min(translated.substitute(lane, 0), reach), -reach);
  Value narrow =
      b.createOrFold<arith::IndexCastOp>(b.getI32Type(), materialize(first));
  return b.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::sge, broadcast(narrow),
      getLaneMultiples(b.getI32Type(), -stride));
}

/// `lhs && rhs`, where `rhs` may be poison if `lhs` is false.
static Value conjoin(ImplicitLocOpBuilder &builder, Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  Value never =
      arith::ConstantOp::create(builder, builder.getZeroAttr(rhs.getType()));
  return builder.createOrFold<arith::SelectOp>(lhs, rhs, never);
}

Activity Instance::getActivity(unsigned first) const {
  Activity activity;
  for (Value condition : ArrayRef(conditions).drop_front(first)) {
    // A scalar that follows a mask means nothing unless some lane is active.
    if (isVector(condition) || activity.mask)
      activity.mask = conjoin(*builder, activity.mask, broadcast(condition));
    else
      activity.scalar = conjoin(*builder, activity.scalar, condition);
  }
  return activity;
}

Value Instance::getMask(Activity activity) const {
  return conjoin(*builder,
                 activity.scalar ? broadcast(activity.scalar) : Value(),
                 activity.mask);
}

Value Instance::getAny(Activity activity) const {
  if (!activity.mask)
    return activity.scalar;
  return conjoin(*builder, activity.scalar,
                 vector::ReductionOp::create(
                     *builder, vector::CombiningKind::OR, activity.mask));
}
