//===- TileBuilder.cpp - Tiles from scalar code ---------------------------===//

#include "TileBuilder.h"

#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::lifting;

//===----------------------------------------------------------------------===//
// Element
//===----------------------------------------------------------------------===//

Element::Element(TileBuilder &tiles)
    : ImplicitLocOpBuilder(tiles.b.getLoc(), tiles.b.getContext()),
      tiles(tiles) {
  setInsertionPointToStart(&body);
}

/// A tile without a value is the position along its one dimension.
Value Element::get(const Tile &tile) {
  for (auto [input, element] : llvm::zip(inputs, body.getArguments()))
    if (input.value == tile.value && input.dims == tile.dims)
      return element;
  inputs.push_back(tile);
  return body.addArgument(
      tile.value ? getElementTypeOf(tile.value) : getIndexType(), getLoc());
}

Value Element::lookUp(Value value) {
  if (!tiles.plan.varies(value))
    return tiles.scalars.lookupOrDefault(value);
  if (Value element = known.lookupOrNull(value))
    return element;
  if (tiles.plan.getDimension(value))
    return get(Tile{{}, tiles.plan.getDims(value)});
  auto tile = tiles.known.values.find(value);
  if (tile == tiles.known.values.end())
    return nullptr;
  known.map(value, convert(get(tile->second), value.getType()));
  return known.lookup(value);
}

Value Element::get(Value value) {
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    if (lookUp(pending.back())) {
      pending.pop_back();
      continue;
    }
    Operation *op = pending.back().getDefiningOp();
    size_t depth = pending.size();
    for (Value operand : op->getOperands()) {
      if (Value element = lookUp(operand))
        known.map(operand, element);
      else
        pending.push_back(operand);
    }
    if (pending.size() == depth)
      clone(*op, known);
  }
  return lookUp(value);
}

Value Element::get(const IndexExpr &expr) {
  return expr.substitute([&](Value v) { return IndexExpr::symbol(get(v)); })
      .materialize(*this, getLoc());
}

Value Element::test(const Conditions &conditions) {
  Value all;
  for (const IndexExpr &slack : conditions) {
    Value difference = get(slack);
    Value holds = arith::CmpIOp::create(*this, arith::CmpIPredicate::sge,
                                        difference, get(IndexExpr(0)));
    all = all ? arith::AndIOp::create(*this, all, holds) : holds;
  }
  return all;
}

Value Element::select(const Conditions &conditions, Value value,
                      function_ref<Value()> otherwise) {
  if (conditions.empty())
    return value;
  Value passes = test(conditions);
  return arith::SelectOp::create(*this, passes, value, otherwise());
}

Value Element::convert(Value number, Type type) {
  if (number.getType() == type)
    return number;
  if (type.getIntOrFloatBitWidth() > number.getType().getIntOrFloatBitWidth())
    return createOrFold<arith::ExtFOp>(type, number);
  return arith::TruncFOp::create(*this, type, number);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value TileBuilder::arrange(const Tile &tile, const Dims &dims) {
  SmallVector<int64_t> shape, permutation;
  for (Value dimension : dims) {
    bool isOwn = tile.dims.contains(dimension);
    shape.push_back(isOwn ? plan.getSize(dimension) : 1);
    if (isOwn)
      permutation.push_back(llvm::find(tile.dims, dimension) -
                            tile.dims.begin());
  }
  if (!tile.value)
    return IotaOp::create(b, FragType::get(shape, b.getIndexType()),
                          llvm::find(dims, tile.dims.front()) - dims.begin());
  Value value = tile.value;
  if (!llvm::is_sorted(permutation))
    value = TransposeOp::create(b, value, permutation);
  return b.createOrFold<ShapeCastOp>(value, shape);
}

Tile TileBuilder::build(const std::optional<Dims> &wanted,
                        function_ref<Value(Element &)> compute) {
  Element element(*this);
  Value result = compute(element);
  Dims dims;
  for (const Tile &input : element.inputs)
    dims.insert_range(input.dims);
  auto *widest = llvm::find_if(element.inputs, [&](const Tile &input) {
    return input.dims.size() == dims.size();
  });
  dims = wanted.value_or(widest == element.inputs.end() ? plan.sort(dims)
                                                        : widest->dims);
  FragType type = getType(dims, result.getType());

  Block::OpListType &ops = element.body.getOperations();
  if (element.inputs.empty()) {
    b.getInsertionBlock()->getOperations().splice(b.getInsertionPoint(), ops);
    return {SplatOp::create(b, type, result), dims};
  }
  SmallVector<Value> inputs = llvm::map_to_vector(
      element.inputs, [&](const Tile &input) { return arrange(input, dims); });
  if (result == element.body.getArgument(0)) {
    Value same = inputs.front();
    return {same.getType() == type ? same : BroadcastOp::create(b, type, same),
            dims};
  }
  auto map =
      MapOp::create(b, type.getShape(), inputs,
                    [&](ImplicitLocOpBuilder &inside, ValueRange elements) {
                      IRMapping mapping;
                      mapping.map(element.body.getArguments(), elements);
                      for (Operation &op : ops)
                        inside.clone(op, mapping);
                      return mapping.lookupOrDefault(result);
                    });
  return {map, dims};
}

Tile TileBuilder::get(Value value, const Dims &dims) {
  Tile tile = build(dims, [&](Element &e) { return e.get(value); });
  if (plan.varies(value) && plan.getDims(value).size() == dims.size())
    known.values.try_emplace(value, tile);
  return tile;
}

Tile TileBuilder::convert(const Tile &tile, Type type) {
  if (getElementTypeOf(tile.value) == type)
    return tile;
  return build(tile.dims, [&](Element &e) {
    auto splat = tile.value.getDefiningOp<SplatOp>();
    return e.convert(splat ? splat.getValue() : e.get(tile), type);
  });
}

Value TileBuilder::getScalar(const IndexExpr &expr) {
  return expr
      .substitute([&](Value value) {
        return IndexExpr::symbol(scalars.lookupOrDefault(value));
      })
      .materialize(b, b.getLoc());
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value TileBuilder::getEndedDimension(const IndexExpr &condition) const {
  for (Value dimension : plan.getDims(condition))
    if (!plan.varies(condition + IndexExpr::symbol(dimension)))
      return dimension;
  return nullptr;
}

Window TileBuilder::getWindow(const Place &place, const Conditions &ends) {
  SmallVector<IndexExpr> starts = place.subscripts, limits;
  bool isCut = false;
  for (auto [dimension, along] : llvm::zip(place.dims, place.along)) {
    IndexExpr size = IndexExpr::sizeOf(place.memref, along);
    std::optional<IndexExpr> limit;
    for (const IndexExpr &slack : ends) {
      IndexExpr end = starts[along] + slack + 1;
      if (getEndedDimension(slack) == dimension &&
          !Prover().provesAtMost(size, end))
        limit = limit ? IndexExpr::min(*limit, end) : end;
    }
    isCut |= limit.has_value();
    limits.push_back(limit.value_or(size));
    starts[along] = starts[along] - IndexExpr::symbol(dimension);
  }
  auto materialize = [&](ArrayRef<IndexExpr> exprs) {
    return llvm::map_to_vector(
        exprs, [&](const IndexExpr &expr) { return getScalar(expr); });
  };
  return {place.memref, materialize(starts), plan.getShape(place.dims),
          place.along, isCut ? materialize(limits) : SmallVector<Value>()};
}

Value TileBuilder::buildMask(const Dims &dims, const Conditions &conditions) {
  if (conditions.empty())
    return nullptr;
  return build(dims, [&](Element &e) { return e.test(conditions); }).value;
}

Tile TileBuilder::gather(const Place &place, const Conditions &mask) {
  SmallVector<Value> indices =
      llvm::map_to_vector(place.subscripts, [&](const IndexExpr &subscript) {
        return build(place.dims, [&](Element &e) { return e.get(subscript); })
            .value;
      });
  Conditions cuts =
      llvm::filter_to_vector<2>(mask, [&](const IndexExpr &slack) {
        return llvm::set_is_subset(plan.getDims(slack), place.dims);
      });
  Value passes = buildMask(place.dims, cuts);
  return {GatherOp::create(b,
                           getType(place.dims, getElementTypeOf(place.memref)),
                           place.memref, indices, passes, Value()),
          place.dims, cuts};
}

Tile TileBuilder::load(const Place &place, const Conditions &mask) {
  if (!place.isWindow)
    return gather(place, mask);
  Conditions cuts =
      llvm::filter_to_vector<2>(mask, [&](const IndexExpr &slack) {
        Value dimension = getEndedDimension(slack);
        return place.dims.contains(dimension) && plan.isCutInLoads(dimension);
      });
  for (const auto &[earlier, tile] : known.loads)
    if (earlier == place && implies(cuts, tile.cuts) &&
        implies(tile.cuts, cuts))
      return tile;
  Tile tile = {
      LoadOp::create(b, getType(place.dims, getElementTypeOf(place.memref)),
                     getWindow(place, cuts)),
      place.dims, cuts};
  if (plan.isConstant(place.memref))
    known.loads.emplace_back(place, tile);
  return tile;
}

Value TileBuilder::loadScalar(const Place &place, bool isMasked) {
  SmallVector<Value> indices;
  Value isInside = arith::ConstantIntOp::create(b, 1, 1);
  for (auto [dimension, subscript] : llvm::enumerate(place.subscripts)) {
    Value index = indices.emplace_back(getScalar(subscript));
    Value size = getScalar(IndexExpr::sizeOf(place.memref, dimension));
    isInside = b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, index, size),
        isInside);
  }
  if (!isMasked || matchPattern(isInside, m_One()))
    return memref::LoadOp::create(b, place.memref, indices);
  Type type = getElementTypeOf(place.memref);
  auto branch = scf::IfOp::create(b, type, isInside, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(
      b, memref::LoadOp::create(b, place.memref, indices).getResult());
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(
      b, arith::ConstantOp::create(b, b.getZeroAttr(type)).getResult());
  return branch.getResult(0);
}

void TileBuilder::store(const Tile &tile, const Place &place,
                        const Conditions &mask) {
  Conditions ends, others;
  for (const IndexExpr &slack : mask)
    (getEndedDimension(slack) ? ends : others).push_back(slack);
  Value value = convert(tile, getElementTypeOf(place.memref)).value;
  Window window = getWindow(place, ends);
  window.mask = buildMask(place.dims, others);
  StoreOp::create(b, value, window);
}
