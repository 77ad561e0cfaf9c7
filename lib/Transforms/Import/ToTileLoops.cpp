//===- ToTileLoops.cpp - scf loops to tile loops --------------------------===//

#include "TileIR/Transforms/Import.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

static bool usesLoopVariable(const IndexExpr &expr) {
  return expr.anyValue([](Value value) { return !!ForOp::getOwner(value); });
}

/// Whether `expr` is made of small numbers, sizes, narrow integers and loop
/// variables. Any other value may be a sentinel, such as the largest integer.
static bool isFarFromOverflow(const IndexExpr &expr) {
  return hasModestNumbers(expr) && !expr.anyValue([](Value value) {
    Type type = value.getType();
    return !ForOp::getOwner(value) && (type.isIndex() || type.isInteger(64));
  });
}

namespace {
/// A loop's range as `start + step * i`, for `i` below an extent, where guards
/// pass.
struct Span {
  IndexExpr start, length;
  SmallVector<IndexExpr> lowers, uppers;
};
} // namespace

/// Chooses a range whose length outer loops don't change, so that the loop can
/// be moved past them.
static Span makeRectangular(const IndexExpr &lower, const IndexExpr &upper,
                            int64_t step, ArrayRef<ForOp> outerLoops) {
  Span exact = {lower, upper - lower};
  if (!usesLoopVariable(exact.length))
    return exact;

  Span best = {0, IndexExpr::invalid(), {lower}, upper.splitMinimum()};
  // Starting anywhere else would change which indices a longer step reaches.
  if (step == 1)
    best.lowers = llvm::map_to_vector((lower * -1).splitMinimum(),
                                      [](IndexExpr part) { return part * -1; });
  // A tile or a window has a fixed length between some two of its bounds.
  for (const IndexExpr &start : best.lowers) {
    for (const IndexExpr &end : best.uppers) {
      IndexExpr length = end - start;
      if (!length.isValid() || usesLoopVariable(length))
        continue;
      if (!best.length.isValid() ||
          length.getConstant().value_or(INT64_MAX) <
              best.length.getConstant().value_or(INT64_MAX)) {
        best.start = start;
        best.length = length;
      }
    }
  }
  // A triangle lies in the rectangle around it.
  if (!best.length.isValid()) {
    best.start =
        step == 1 ? getExtreme(Extreme::Least, lower, outerLoops) : lower;
    best.length = getExtreme(Extreme::Greatest, upper - best.start, outerLoops);
  }
  if (!best.length.isValid())
    return exact;
  llvm::erase(best.lowers, best.start);
  llvm::erase(best.uppers, best.start + best.length);
  return best;
}

namespace {
class LoopImporter {
public:
  explicit LoopImporter(RewriterBase &rewriter) : rewriter(rewriter) {}
  void importLoop(LoopLikeOpInterface source);
  void importCondition(scf::IfOp branch);

private:
  Value createCell(OpOperand &init, Value result);
  void moveCarriedScalarsToCells(LoopLikeOpInterface source);

  RewriterBase &rewriter;
  DenseSet<Value> cells;
};
} // namespace

static bool isScalar(Type type) { return type.isIntOrIndexOrFloat(); }

/// A rank-0 buffer that holds `init` before its loop, and `result` after it.
Value LoopImporter::createCell(OpOperand &init, Value result) {
  Operation *loop = init.getOwner();
  // A loop that only continues an outer loop's value shares its cell.
  auto load = init.get().getDefiningOp<memref::LoadOp>();
  auto store = result.hasOneUse()
                   ? dyn_cast<memref::StoreOp>(*result.user_begin())
                   : nullptr;
  if (load && store && load->hasOneUse() && cells.contains(load.getMemref()) &&
      load.getMemref() == store.getMemref() &&
      load->getBlock() == loop->getBlock() &&
      store->getBlock() == loop->getBlock()) {
    rewriter.eraseOp(store);
    return load.getMemref();
  }

  Value cell = createTemporary(rewriter, loop, loop, {}, result.getType());
  cells.insert(cell);
  rewriter.setInsertionPoint(loop);
  memref::StoreOp::create(rewriter, loop->getLoc(), init.get(), cell);
  rewriter.setInsertionPointAfter(loop);
  rewriter.replaceAllUsesWith(
      result, memref::LoadOp::create(rewriter, loop->getLoc(), cell));
  return cell;
}

void LoopImporter::moveCarriedScalarsToCells(LoopLikeOpInterface source) {
  Block &body = source->getRegion(0).front();
  Operation *yield = body.getTerminator();
  for (auto [i, argument] : llvm::enumerate(source.getRegionIterArgs())) {
    if (!isScalar(argument.getType()))
      continue;
    unsigned firstInit = source->getNumOperands() - source->getNumResults();
    Value cell =
        createCell(source->getOpOperand(firstInit + i), source->getResult(i));
    rewriter.setInsertionPoint(yield);
    memref::StoreOp::create(rewriter, yield->getLoc(), yield->getOperand(i),
                            cell);
    rewriter.setInsertionPointToStart(&body);
    rewriter.replaceAllUsesWith(
        argument, memref::LoadOp::create(rewriter, argument.getLoc(), cell));
  }
}

void LoopImporter::importLoop(LoopLikeOpInterface source) {
  Block &body = source->getRegion(0).front();
  IterationDomain::Loop bounds = cast<IterationDomainOpInterface>(*source)
                                     .getIterationDomain(*body.getParent())
                                     .loops.front();
  Type type = bounds.variable.getType();
  if (!type.isIndex() && type.getIntOrFloatBitWidth() > 64)
    return;
  if (!bounds.step.isValid() || !hasModestNumbers(bounds.lower) ||
      !hasModestNumbers(bounds.upper))
    return;
  // A long step may cross more than half of all integers.
  std::optional<int64_t> step = bounds.step.getConstant();
  if (step > INT32_MAX)
    step.reset();
  Span range = {bounds.lower, bounds.upper - bounds.lower};
  // A guard can't skip an iteration that has to pass values on.
  if (step && llvm::all_of(source->getResultTypes(), isScalar) &&
      isa<scf::ForOp>(source))
    range = makeRectangular(bounds.lower, bounds.upper, *step,
                            getEnclosingLoops(source));
  // Far apart, the bounds of an empty loop would subtract to a positive number.
  if (!step ||
      (bounds.lower != 0 && range.length == bounds.upper - bounds.lower &&
       !isFarFromOverflow(range.length)))
    range.length = IndexExpr::max(bounds.upper, bounds.lower) - bounds.lower;
  IndexExpr knownExtent = range.length.ceilDiv(step.value_or(1));
  if (!knownExtent.isValid())
    return;

  moveCarriedScalarsToCells(source);
  auto keepCarried = [](auto &&values) {
    return SmallVector<Value>(llvm::make_filter_range(
        values, [](Value value) { return !isScalar(value.getType()); }));
  };

  Location loc = source.getLoc();
  rewriter.setInsertionPoint(source);
  Value extent = knownExtent.materialize(rewriter, loc);
  Value dynamicStep = step ? Value() : bounds.step.materialize(rewriter, loc);
  if (dynamicStep)
    extent = arith::CeilDivUIOp::create(rewriter, loc, extent, dynamicStep);
  auto marked = dyn_cast<ForOp>(*source);
  auto loop = ForOp::create(
      rewriter, loc, extent, marked ? marked.getKind() : LoopKind::Serial,
      keepCarried(source->getOperands().take_back(source->getNumResults())));
  for (NamedAttribute attribute : source->getDiscardableAttrs())
    if (attribute.getName().strref().starts_with(TileDialect::kAttrPrefix))
      loop->setAttr(attribute.getName(), attribute.getValue());

  rewriter.setInsertionPointToStart(loop.getBody());
  Value count = loop.getInductionVar();
  if (dynamicStep)
    count = arith::MulIOp::create(rewriter, loc, count, dynamicStep);
  IndexExpr position =
      range.start + IndexExpr::symbol(count) * step.value_or(1);
  auto guard = [&](const IndexExpr &slack) {
    rewriter.setInsertionPointToStart(
        createGuard(rewriter, loc, slack).getBody());
  };
  for (const IndexExpr &lower : range.lowers)
    guard(position - lower);
  for (const IndexExpr &upper : range.uppers)
    guard(upper - position - 1);

  Value index = position.materialize(rewriter, loc);
  if (!type.isIndex()) {
    // The variable's casts back to index give what it was cast from.
    for (Operation *user : llvm::to_vector(bounds.variable.getUsers()))
      if (isa<arith::IndexCastOp>(user))
        rewriter.replaceOp(user, index);
    index = arith::IndexCastOp::create(rewriter, loc, type, index);
  }
  rewriter.replaceAllUsesWith(bounds.variable, index);
  rewriter.replaceAllUsesWith(keepCarried(source.getRegionIterArgs()),
                              loop.getRegionIterArgs());
  rewriter.replaceAllUsesWith(keepCarried(source->getResults()),
                              loop.getResults());

  Operation *yield = body.getTerminator();
  if (loop.getNumResults() > 0)
    rewriter.setInsertionPoint(
        YieldOp::create(rewriter, loc, keepCarried(yield->getOperands())));
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator()))
    rewriter.moveOpBefore(&op, &*rewriter.getInsertionPoint());
  rewriter.eraseOp(source);
}

void LoopImporter::importCondition(scf::IfOp branch) {
  SmallVector<std::pair<Block *, IterationDomain>, 2> arms;
  for (Region &region : branch->getRegions()) {
    if (region.empty())
      continue;
    IterationDomain domain =
        cast<IterationDomainOpInterface>(*branch).getIterationDomain(region);
    if (!domain.isExact || domain.conditions.empty() ||
        !llvm::all_of(domain.conditions, usesLoopVariable) ||
        !llvm::all_of(domain.conditions, isFarFromOverflow))
      return;
    arms.emplace_back(&region.front(), domain);
  }
  for (auto &[block, domain] : arms) {
    rewriter.setInsertionPoint(branch);
    for (const IndexExpr &slack : domain.conditions)
      rewriter.setInsertionPointToStart(
          createGuard(rewriter, branch.getLoc(), slack).getBody());
    moveBody(rewriter, block, rewriter.getInsertionBlock());
  }
  rewriter.eraseOp(branch);
}

void tileir::convertToTileLoops(RewriterBase &rewriter, Operation *root) {
  // Outer loops go first, as the bounds of inner ones refer to them.
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // Its body must not touch memory.
    if (isa<MapOp>(op))
      return WalkResult::skip();
    if (isa<scf::ForOp>(op) || (isa<ForOp>(op) && op->getNumResults() > 0) ||
        (isa<scf::IfOp>(op) && op->getNumResults() == 0))
      ops.push_back(op);
    return WalkResult::advance();
  });
  LoopImporter importer(rewriter);
  for (Operation *op : ops) {
    if (auto branch = dyn_cast<scf::IfOp>(op))
      importer.importCondition(branch);
    else
      importer.importLoop(cast<LoopLikeOpInterface>(op));
  }
}
