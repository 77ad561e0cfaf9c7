//===- LoopOps.cpp - Loops and guards -------------------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::tileir;

/// Replaces `op` by one run of its body.
static void replaceWithBody(PatternRewriter &rewriter, Operation *op,
                            ValueRange arguments) {
  Block *body = &op->getRegion(0).front();
  Operation *yield = body->getTerminator();
  rewriter.inlineBlockBefore(body, op, arguments);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
}

//===----------------------------------------------------------------------===//
// ForOp
//===----------------------------------------------------------------------===//

void ForOp::build(OpBuilder &builder, OperationState &state, Value extent,
                  LoopKind kind, ValueRange inits) {
  state.addOperands(extent);
  state.addOperands(inits);
  state.addTypes(inits.getTypes());
  state.getOrAddProperties<Properties>().kind =
      LoopKindAttr::get(builder.getContext(), kind);

  Block &body = state.addRegion()->emplaceBlock();
  body.addArgument(builder.getIndexType(), state.location);
  for (Value init : inits)
    body.addArgument(init.getType(), init.getLoc());
  if (inits.empty())
    ensureTerminator(*state.regions.front(), builder, state.location);
}

std::optional<int64_t> ForOp::getConstantExtent() {
  return getConstantIntValue(getExtent());
}

static constexpr LoopHint kHints[] = {LoopHint::Warps, LoopHint::Persistent,
                                      LoopHint::Stages};

/// Hints are discardable attributes, so that upstream's loops can have them
/// too.
static std::string getAttrName(LoopHint hint) {
  return (TileDialect::kAttrPrefix + stringifyLoopHint(hint)).str();
}

std::optional<int64_t> ForOp::getHint(LoopHint hint) {
  auto number = (*this)->getAttrOfType<IntegerAttr>(getAttrName(hint));
  return number ? number.getValue().trySExtValue() : std::nullopt;
}

void ForOp::setHint(LoopHint hint, int64_t value) {
  (*this)->setAttr(getAttrName(hint), Builder(*this).getI64IntegerAttr(value));
}

std::string ForOp::checkHint(LoopHint hint, int64_t value) {
  int64_t limit = hint == LoopHint::Warps    ? 32
                  : hint == LoopHint::Stages ? 16
                                             : 1024;
  std::string name = ("'" + stringifyLoopHint(hint) + "'").str();
  if (value < 1 || value > limit)
    return name + " must be from 1 to " + std::to_string(limit);
  if (hint == LoopHint::Warps && !llvm::isPowerOf2_64(value))
    return name + " must be a power of two";
  if (hint == LoopHint::Stages && getKind() != LoopKind::Serial)
    return name + " is for a serial loop";
  return "";
}

ForOp ForOp::getOwner(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || argument.getArgNumber() != 0)
    return nullptr;
  return dyn_cast<ForOp>(argument.getOwner()->getParentOp());
}

ParseResult ForOp::parse(OpAsmParser &parser, OperationState &state) {
  Type indexType = parser.getBuilder().getIndexType();
  SmallVector<OpAsmParser::Argument> arguments(1);
  OpAsmParser::UnresolvedOperand extent;
  if (parser.parseArgument(arguments[0]) || parser.parseKeyword("to") ||
      parser.parseOperand(extent) ||
      parser.resolveOperand(extent, indexType, state.operands))
    return failure();
  arguments[0].type = indexType;

  Builder &builder = parser.getBuilder();
  SMLoc loc = parser.getCurrentLocation();
  StringRef keyword;
  std::optional<LoopKind> kind;
  while (succeeded(parser.parseOptionalKeyword(&keyword)) &&
         keyword != "iter_args") {
    if (std::optional<LoopHint> hint = symbolizeLoopHint(keyword)) {
      int64_t value;
      if (parser.parseInteger(value))
        return failure();
      state.attributes.set(getAttrName(*hint),
                           builder.getI64IntegerAttr(value));
    } else if (kind) {
      return parser.emitError(loc) << "unknown hint '" << keyword << "'";
    } else if (!(kind = symbolizeLoopKind(keyword))) {
      return parser.emitError(loc) << "unknown loop kind '" << keyword << "'";
    }
  }
  state.getOrAddProperties<Properties>().kind =
      builder.getAttr<LoopKindAttr>(kind.value_or(LoopKind::Serial));

  if (keyword == "iter_args") {
    SmallVector<OpAsmParser::UnresolvedOperand> inits;
    if (parser.parseAssignmentList(arguments, inits) ||
        parser.parseArrowTypeList(state.types) ||
        parser.resolveOperands(inits, state.types, loc, state.operands))
      return failure();
    for (auto [argument, type] :
         llvm::zip(llvm::drop_begin(arguments), state.types))
      argument.type = type;
  }

  Region *body = state.addRegion();
  if (parser.parseRegion(*body, arguments))
    return failure();
  ensureTerminator(*body, parser.getBuilder(), state.location);
  return parser.parseOptionalAttrDict(state.attributes);
}

void ForOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getInductionVar() << " to " << getExtent() << ' ';
  if (getKind() != LoopKind::Serial)
    printer << stringifyLoopKind(getKind()) << ' ';
  SmallVector<std::string> shown = {getKindAttrName().str()};
  for (LoopHint hint : kHints) {
    if (std::optional<int64_t> value = getHint(hint)) {
      printer << stringifyLoopHint(hint) << ' ' << *value << ' ';
      shown.push_back(getAttrName(hint));
    }
  }
  if (!getInits().empty()) {
    printer << "iter_args(";
    llvm::interleaveComma(
        llvm::zip(getRegionIterArgs(), getInits()), printer, [&](auto pair) {
          printer << std::get<0>(pair) << " = " << std::get<1>(pair);
        });
    printer << ") -> (" << getResultTypes() << ") ";
  }
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false,
                      /*printBlockTerminators=*/!getInits().empty());
  printer.printOptionalAttrDict(
      (*this)->getAttrs(), SmallVector<StringRef>(shown.begin(), shown.end()));
}

LogicalResult ForOp::verifyRegions() {
  if (getBody()->getNumArguments() == 0 ||
      !getInductionVar().getType().isIndex())
    return emitOpError("needs an index as its body's first argument");
  if (!isOrdered() && !getInits().empty())
    return emitOpError() << "of kind '" << stringifyLoopKind(getKind())
                         << "' cannot carry values";
  if (isExpanded() && !getConstantExtent())
    return emitOpError() << "of kind '" << stringifyLoopKind(getKind())
                         << "' needs a constant extent";
  for (LoopHint hint : kHints) {
    if (!(*this)->hasAttr(getAttrName(hint)))
      continue;
    std::string fault = checkHint(hint, getHint(hint).value_or(0));
    if (!fault.empty())
      return emitOpError(fault);
  }
  return success();
}

LogicalResult ForOp::canonicalize(ForOp loop, PatternRewriter &rewriter) {
  std::optional<int64_t> extent = loop.getConstantExtent();
  if (extent && *extent <= 0) {
    rewriter.replaceOp(loop, loop.getInits());
    return success();
  }
  // A schedule may ask for a named loop, and a bound one delimits a kernel.
  if (extent != 1 || loop->hasAttr(TileDialect::kNameAttr) ||
      loop.isOnGpuAxis())
    return failure();
  SmallVector<Value> arguments = {
      arith::ConstantIndexOp::create(rewriter, loop.getLoc(), 0)};
  llvm::append_range(arguments, loop.getInits());
  replaceWithBody(rewriter, loop, arguments);
  return success();
}

void ForOp::getAsmBlockArgumentNames(Region &region,
                                     OpAsmSetValueNameFn setName) {
  auto name = (*this)->getAttrOfType<StringAttr>(TileDialect::kNameAttr);
  if (region.getNumArguments() > 0)
    setName(region.getArgument(0), name ? name.getValue() : "i");
}

IterationDomain ForOp::getIterationDomain(Region &) {
  return {.loops = {{getInductionVar(), 0, IndexExpr::of(getExtent()), 1}},
          .isOrdered = isOrdered(),
          .isOffloaded = isOnGpuAxis()};
}

OperandRange ForOp::getEntrySuccessorOperands(RegionSuccessor) {
  return getInits();
}

void ForOp::getSuccessorRegions(RegionBranchPoint,
                                SmallVectorImpl<RegionSuccessor> &regions) {
  regions.emplace_back(&getRegion(), getRegionIterArgs());
  regions.emplace_back(getOperation(), getResults());
}

SmallVector<Region *> ForOp::getLoopRegions() { return {&getRegion()}; }

std::optional<SmallVector<Value>> ForOp::getLoopInductionVars() {
  return SmallVector<Value>{getInductionVar()};
}

std::optional<SmallVector<OpFoldResult>> ForOp::getLoopLowerBounds() {
  return SmallVector<OpFoldResult>{Builder(getContext()).getIndexAttr(0)};
}

std::optional<SmallVector<OpFoldResult>> ForOp::getLoopUpperBounds() {
  return SmallVector<OpFoldResult>{getExtent()};
}

std::optional<SmallVector<OpFoldResult>> ForOp::getLoopSteps() {
  return SmallVector<OpFoldResult>{Builder(getContext()).getIndexAttr(1)};
}

std::optional<ResultRange> ForOp::getLoopResults() { return getResults(); }

Block::BlockArgListType ForOp::getRegionIterArgs() {
  Block::BlockArgListType arguments = getBody()->getArguments();
  return arguments.empty() ? arguments : arguments.drop_front();
}

std::optional<MutableArrayRef<OpOperand>> ForOp::getYieldedValuesMutable() {
  return getBody()->getTerminator()->getOpOperands();
}

FailureOr<LoopLikeOpInterface>
ForOp::replaceWithAdditionalYields(RewriterBase &rewriter, ValueRange newInits,
                                   bool replaceInitUsesInLoop,
                                   const NewYieldValuesFn &getNewYields) {
  if (!isOrdered())
    return failure();
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(*this);
  SmallVector<Value> inits = getInits();
  llvm::append_range(inits, newInits);
  auto loop = ForOp::create(rewriter, getLoc(), getExtent(), getKind(), inits);
  loop->setDiscardableAttrs((*this)->getDiscardableAttrDictionary());
  Block *body = loop.getBody();
  body->clear();
  ArrayRef<BlockArgument> added =
      body->getArguments().take_back(newInits.size());

  auto yield = cast<YieldOp>(getBody()->getTerminator());
  rewriter.setInsertionPoint(yield);
  SmallVector<Value> yielded = getNewYields(rewriter, getLoc(), added);
  rewriter.modifyOpInPlace(yield,
                           [&] { yield.getValuesMutable().append(yielded); });
  rewriter.mergeBlocks(getBody(), body,
                       body->getArguments().drop_back(newInits.size()));
  if (replaceInitUsesInLoop)
    for (auto [init, argument] : llvm::zip(newInits, added))
      rewriter.replaceUsesWithIf(init, argument, [&](OpOperand &use) {
        return loop->isProperAncestor(use.getOwner());
      });
  rewriter.replaceOp(*this, loop.getResults().drop_back(newInits.size()));
  return cast<LoopLikeOpInterface>(loop.getOperation());
}

//===----------------------------------------------------------------------===//
// GuardOp
//===----------------------------------------------------------------------===//

void GuardOp::build(OpBuilder &builder, OperationState &state, Value index,
                    Value bound) {
  state.addOperands({index, bound});
  ensureTerminator(*state.addRegion(), builder, state.location);
}

IndexExpr GuardOp::getSlack() {
  return IndexExpr::of(getBound()) - IndexExpr::of(getIndex()) - 1;
}

BranchCondition GuardOp::getBranchCondition() {
  return Comparison{arith::CmpIPredicate::slt, getIndex(), getBound()};
}

IterationDomain GuardOp::getIterationDomain(Region &) {
  return {{}, {getSlack()}};
}

LogicalResult GuardOp::canonicalize(GuardOp guard, PatternRewriter &rewriter) {
  std::optional<int64_t> index = getConstantIntValue(guard.getIndex());
  std::optional<int64_t> bound = getConstantIntValue(guard.getBound());
  if (!index || !bound)
    return failure();
  if (*index < *bound)
    replaceWithBody(rewriter, guard, {});
  else
    rewriter.eraseOp(guard);
  return success();
}

void GuardOp::getSuccessorRegions(RegionBranchPoint point,
                                  SmallVectorImpl<RegionSuccessor> &regions) {
  if (point.isParent())
    regions.emplace_back(&getRegion());
  regions.emplace_back(getOperation(), getOperation()->getResults());
}

//===----------------------------------------------------------------------===//
// RestrictOp
//===----------------------------------------------------------------------===//

LogicalResult RestrictOp::verify() {
  Type source = getSource().getType(), result = getType();
  if (source != result && !memref::CastOp::areCastCompatible(source, result))
    return emitOpError() << "cannot view " << source << " as " << result;
  return success();
}
