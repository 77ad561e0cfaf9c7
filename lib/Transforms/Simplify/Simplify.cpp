//===- Simplify.cpp - The simplifier's driver, patterns and pass ----------===//

#include "TileIR/Transforms/Simplify.h"

#include "Rules.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/DepthFirstIterator.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::terms;

/// Whether the values of `region` are defined before they are used.
static bool isOrdered(Region &region) {
  return region.getParentOp()->isRegistered() && mayHaveSSADominance(region);
}

//===----------------------------------------------------------------------===//
// Driver
//===----------------------------------------------------------------------===//

namespace {
/// One round over an op that is isolated from above. Each block is read
/// forwards and then rewritten backwards: an op is thus rewritten while those
/// that feed it still have their flags, and a chain that dies costs nothing.
class Sweep {
public:
  /// If it `isFrugal`, each change lowers the cost or the number of ops.
  Sweep(RewriterBase &rewriter, bool isFrugal)
      : rewriter(rewriter), isFrugal(isFrugal) {}

  void run(Operation *root) {
    for (Region &region : root->getRegions())
      visit(region);
  }

  bool hasChanged = false;
  /// Isolated ops inside are finished at once, and call for no further round.
  bool hasChangedIsolated = false;

private:
  /// An op that is in scope.
  struct Entry {
    Operation *op;
    /// The lists that it is the last of.
    SmallVector<Operation *, 1> *byStructure = nullptr, *byTerm = nullptr;
  };

  void visit(Region &region);
  void read(Block &block);
  bool replaceDuplicate(Operation *op, Entry &entry);
  void rewriteBackTo(size_t numEntries);
  void eraseIfDead(Operation *op);
  void noteErased(Operation *op) {
    erased.insert(op);
    hasChanged = true;
  }

  RewriterBase &rewriter;
  bool isFrugal;
  Reader reader{/*lookBack=*/0};
  AffineRoles roles;
  SmallVector<Entry, 0> entries;
  std::unordered_map<size_t, SmallVector<Operation *, 1>> byStructure;
  std::unordered_map<Term, SmallVector<Operation *, 1>, Term::Hash> byTerm;
  DenseSet<Operation *> erased;
};
} // namespace

void Sweep::visit(Region &region) {
  if (region.empty())
    return;
  if (!isOrdered(region)) {
    for (Operation &op : region.getOps())
      if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
        hasChangedIsolated |= simplify(rewriter, &op);
    return;
  }

  Facts::Scope scope(reader.algebra.facts);
  reader.enter(region);
  size_t numOuterEntries = entries.size();
  if (region.hasOneBlock()) {
    read(region.front());
  } else {
    DominanceInfo dominance;
    SmallVector<size_t> starts;
    auto blocks = llvm::depth_first(dominance.getRootNode(&region));
    for (auto node = blocks.begin(); node != blocks.end(); ++node) {
      while (starts.size() >= node.getPathLength())
        rewriteBackTo(starts.pop_back_val());
      starts.push_back(entries.size());
      read(*node->getBlock());
    }
  }
  rewriteBackTo(numOuterEntries);
}

void Sweep::read(Block &block) {
  for (Block::iterator next = block.begin(); next != block.end();) {
    Operation *op = &*next++;
    if (auto branch = dyn_cast<ConditionalOpInterface>(op)) {
      Operation *previous = op->getPrevNode();
      if (succeeded(foldBranch({rewriter, reader, roles}, branch))) {
        hasChanged = true;
        next = previous ? std::next(previous->getIterator()) : block.begin();
        continue;
      }
    }

    Entry entry = {op};
    if (replaceDuplicate(op, entry))
      continue;
    reader.visit(op);
    if (op->getNumResults() == 1 && getWidth(op->getResult(0).getType())) {
      if (const Reading &reading = reader.read(op->getResult(0));
          reading.height > 0) {
        entry.byTerm = &byTerm[reading.bits];
        entry.byTerm->push_back(op);
      }
    }
    if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
      hasChangedIsolated |= simplify(rewriter, op);
    else
      for (Region &region : op->getRegions())
        visit(region);
    entries.push_back(entry);
  }
}

/// Replaces `op` by an equal one in scope, or else lists it for later ones.
bool Sweep::replaceDuplicate(Operation *op, Entry &entry) {
  auto isNumeric = [](Type type) {
    return type.isIntOrIndexOrFloat() || isa<VectorType>(type);
  };
  if (op->getNumResults() == 0 || op->getNumRegions() != 0 ||
      !isMemoryEffectFree(op) ||
      !(isa<arith::ArithDialect>(op->getDialect()) ||
        llvm::all_of(op->getResultTypes(), isNumeric)))
    return false;
  entry.byStructure = &byStructure[OperationEquivalence::computeHash(
      op, OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue,
      OperationEquivalence::IgnoreLocations)];
  for (Operation *other : *entry.byStructure) {
    if (!erased.contains(other) &&
        OperationEquivalence::isEquivalentTo(
            op, other, OperationEquivalence::IgnoreLocations)) {
      rewriter.replaceOp(op, other);
      hasChanged = true;
      return true;
    }
  }
  entry.byStructure->push_back(op);
  return false;
}

/// Erases `op` if nothing needs it, and then whatever only it needed.
void Sweep::eraseIfDead(Operation *op) {
  llvm::SetVector<Operation *> pending;
  for (pending.insert(op); !pending.empty();) {
    Operation *next = pending.pop_back_val();
    // A loop's attributes may be how a schedule finds it.
    if (!next ||
        (next->getNumRegions() > 0 && !next->getDiscardableAttrs().empty()) ||
        !isOpTriviallyDead(next))
      continue;
    for (Value operand : next->getOperands())
      pending.insert(operand.getDefiningOp());
    noteErased(next);
    rewriter.eraseOp(next);
  }
}

void Sweep::rewriteBackTo(size_t numEntries) {
  auto findValues = [&](const Term &bits) {
    constexpr size_t kMaxCandidates = 4;
    SmallVector<Value> values;
    if (auto found = byTerm.find(bits); found != byTerm.end())
      for (Operation *op : ArrayRef(found->second).take_front(kMaxCandidates))
        if (!erased.contains(op))
          values.push_back(op->getResult(0));
    return values;
  };
  while (entries.size() > numEntries) {
    Entry entry = entries.pop_back_val();
    for (auto *list : {entry.byStructure, entry.byTerm})
      if (list)
        list->pop_back();
    Operation *op = entry.op;
    if (!erased.contains(op))
      eraseIfDead(op);
    if (erased.contains(op))
      continue;

    SmallVector<Operation *> feeders;
    for (Value operand : op->getOperands())
      feeders.push_back(operand.getDefiningOp());
    RuleContext context = {rewriter, reader, roles};
    if (!isFrugal)
      context.findValues = findValues;
    if (failed(simplifyOp(context, op)))
      continue;
    hasChanged = true;
    for (Operation *feeder : feeders)
      if (!erased.contains(feeder))
        eraseIfDead(feeder);
  }
}

bool tileir::simplify(RewriterBase &rewriter, Operation *root) {
  // A few rounds are the rule. The limit only makes it certain that they end.
  constexpr unsigned kMaxLavishRounds = 32;
  for (unsigned round = 0;; ++round) {
    Sweep sweep(rewriter, /*isFrugal=*/round >= kMaxLavishRounds);
    sweep.run(root);
    if (!sweep.hasChanged)
      return round > 0 || sweep.hasChangedIsolated;
  }
}

//===----------------------------------------------------------------------===//
// Patterns and pass
//===----------------------------------------------------------------------===//

namespace {
/// Gathers the facts anew for each op, since other patterns may run between.
struct SimplifyPattern : RewritePattern {
  explicit SimplifyPattern(MLIRContext *context, PatternBenefit benefit)
      : RewritePattern(MatchAnyOpTypeTag(), benefit, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    auto branch = dyn_cast<ConditionalOpInterface>(op);
    if (!branch && (op->getNumOperands() == 0 || !op->getDialect() ||
                    !llvm::is_contained({"arith", "affine"},
                                        op->getDialect()->getNamespace())))
      return rewriter.notifyMatchFailure(op, "not an expression or a branch");

    SmallVector<Region *> regions;
    for (Operation *outer = op; outer->getParentRegion();) {
      regions.push_back(outer->getParentRegion());
      if (!isOrdered(*regions.back()))
        return rewriter.notifyMatchFailure(op, "in a graph region");
      outer = outer->getParentOp();
      if (outer->hasTrait<OpTrait::IsIsolatedFromAbove>())
        break;
    }

    constexpr unsigned kLookBack = 64;
    Reader reader(kLookBack);
    for (Region *region : llvm::reverse(regions)) {
      reader.enter(*region);
      reader.setLookBack(kLookBack);
    }
    AffineRoles roles;
    RuleContext context = {rewriter, reader, roles};
    if ((branch && succeeded(foldBranch(context, branch))) ||
        succeeded(simplifyOp(context, op)))
      return success();
    return rewriter.notifyMatchFailure(op, "no cheaper form was found");
  }
};

struct SimplifyPass : tileir::impl::SimplifyPassBase<SimplifyPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    simplify(rewriter, getOperation());
  }
};
} // namespace

void tileir::populateSimplifyPatterns(RewritePatternSet &patterns,
                                      PatternBenefit benefit) {
  patterns.add<SimplifyPattern>(patterns.getContext(), benefit);
}
