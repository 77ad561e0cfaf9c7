//===- FindDependences.cpp - All dependences of a function ----------------===//

#include "TileIR/Analysis/AccessSpace.h"
#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Dependence.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/MapVector.h"

#include <map>
#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::tileir;

/// The accesses of `op` that read or write memory that the program can name.
static SmallVector<Access, 2> getDataAccesses(Operation *op) {
  SmallVector<Access, 2> accesses;
  bool isBarrier = isa<SynchronizingOpInterface>(op) && !op->getNumOperands();
  if (op->getNumRegions() || isBarrier)
    return accesses;
  // Ops such as prints and assertions declare effects, but on no value.
  if (auto described = dyn_cast<MemoryEffectOpInterface>(op)) {
    SmallVector<MemoryEffects::EffectInstance> effects;
    described.getEffects(effects);
    if (llvm::none_of(effects, [](const MemoryEffects::EffectInstance &effect) {
          return effect.getValue() &&
                 isa<MemoryEffects::Read, MemoryEffects::Write>(
                     effect.getEffect());
        }))
      return accesses;
  }
  collectOwnAccesses(op, accesses);
  return accesses;
}

SmallVector<Operation *, 0> tileir::getMemoryOps(Operation *root) {
  SmallVector<Operation *, 0> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!getDataAccesses(op).empty())
      ops.push_back(op);
  });
  return ops;
}

SmallVector<Value> tileir::getLoopLevels(Operation *op) {
  SmallVector<Value> levels;
  if (auto known = dyn_cast<IterationDomainOpInterface>(op))
    for (const auto &loop : known.getIterationDomain(op->getRegion(0)).loops)
      levels.push_back(loop.variable);
  if (levels.empty() && isa<LoopLikeOpInterface>(op))
    levels.push_back(nullptr);
  return levels;
}

namespace {
/// The values of a subscript: `base`, which is the same for a whole run of the
/// root, plus a number from `low` to `high` that is `offset` modulo `step`.
struct Spread {
  IndexExpr base;
  int64_t offset = 0, step = 1, low = INT64_MIN, high = INT64_MAX;
};

struct Site {
  Access access;
  unsigned number;
  /// The memref of its footprint, if subscripts tell elements apart there.
  Value memref = nullptr;
  SmallVector<Spread, 2> spreads = {};
};
using Sites = SmallVector<Site *, 0>;

/// Asks the prover only about pairs that constants and ranges can't tell apart,
/// so that the work follows the number of dependences and not that of pairs.
class Finder {
public:
  explicit Finder(Operation *root) : root(root) {}
  std::vector<Dependence> run();

private:
  Site describe(const Access &access, unsigned number);
  void searchBuffer(Sites sites, size_t dimension);
  void sweep(Sites sites, size_t dimension);
  void searchAcross(ArrayRef<Site *> lhs, ArrayRef<Site *> rhs);
  void check(const Site &lhs, const Site &rhs);
  void checkInOrder(const Site &from, const Site &to);

  Operation *root;
  FootprintReader reader;
  std::vector<Dependence> found;
};
} // namespace

static Spread getSpread(const IndexExpr &subscript, ArrayRef<IndexExpr> sizes,
                        ParameterTest isFixed) {
  Spread spread = {0, subscript.getOffset(), /*step=*/0};
  IndexExpr low = spread.offset, high = spread.offset;
  for (const auto &[atom, coefficient] : subscript.getTerms()) {
    if (isParametric(IndexExpr(atom), isFixed)) {
      spread.base = spread.base + IndexExpr(atom) * coefficient;
      continue;
    }
    spread.step = std::gcd(spread.step, coefficient);
    if (atom.getKind() != Atom::Kind::Counter) {
      low = high = IndexExpr::invalid();
      continue;
    }
    IndexExpr &end = coefficient > 0 ? high : low;
    const IndexExpr &size = sizes[atom.getNumber()];
    end = size.getConstant() > 0 ? end + (size - 1) * coefficient
                                 : IndexExpr::invalid();
  }
  spread.low = low.getConstant().value_or(INT64_MIN);
  spread.high = high.getConstant().value_or(INT64_MAX);
  return subscript.isValid() ? spread : Spread();
}

Site Finder::describe(const Access &access, unsigned number) {
  Site site = {access, number};
  Footprint footprint = reader.read(access);
  Region &body = root->getRegion(0);
  if (!footprint.memref || !footprint.hasDistinctElements ||
      !body.hasOneBlock())
    return site;
  auto isFixed = [&](Value value) { return value.getParentRegion() == &body; };
  if (!isFixed(footprint.memref) && !isIdentified(footprint.memref))
    return site;
  site.memref = footprint.memref;
  AccessSpace space =
      AccessSpace::get(access.op, footprint, &body.front(), reader);
  for (const IndexExpr &subscript : space.subscripts)
    site.spreads.push_back(
        getSpread(subscript, space.sizes,
                  [&](const Atom &atom) { return isFixed(atom.getValue()); }));
  return site;
}

void Finder::checkInOrder(const Site &from, const Site &to) {
  auto report = [&](std::optional<unsigned> carrier) {
    found.push_back({!from.access.isWrite ? Dependence::WriteAfterRead
                     : to.access.isWrite  ? Dependence::WriteAfterWrite
                                          : Dependence::ReadAfterWrite,
                     from.number, to.number, carrier});
  };
  auto getPath = [&](Operation *op) {
    SmallVector<Operation *> path;
    for (; op != root; op = op->getParentOp())
      path.insert(path.begin(), op);
    return path;
  };
  unsigned depth = 0;
  for (auto [first, second] :
       llvm::zip(getPath(from.access.op), getPath(to.access.op))) {
    // Among several blocks, any op may follow any other.
    Operation *parent = first->getParentOp();
    if (!first->getParentRegion()->hasOneBlock() &&
        AccessPair(from.access, parent, to.access, parent, &reader).find())
      report(std::nullopt);
    if (first != second) {
      bool areAlternatives =
          first->getParentRegion() != second->getParentRegion() &&
          insideMutuallyExclusiveRegions(first, second);
      if (from.number < to.number && !areAlternatives &&
          AccessPair(from.access, first, to.access, second, &reader).find())
        report(std::nullopt);
      return;
    }
    SmallVector<Value> levels = getLoopLevels(first);
    if (levels.empty())
      continue;
    AccessPair pair(from.access, first, to.access, first, &reader);
    SmallVector<Direction> directions;
    for (Value variable : levels) {
      if (variable)
        directions.emplace_back(variable, Direction::Later);
      if (pair.find(directions))
        report(depth);
      if (variable)
        directions.back().sign = Direction::Same;
      ++depth;
    }
  }
}

void Finder::check(const Site &lhs, const Site &rhs) {
  checkInOrder(lhs, rhs);
  if (&lhs != &rhs)
    checkInOrder(rhs, lhs);
}

void Finder::searchAcross(ArrayRef<Site *> lhs, ArrayRef<Site *> rhs) {
  for (Site *write : lhs)
    for (Site *other : write->access.isWrite ? rhs : ArrayRef<Site *>())
      check(*write, *other);
  for (Site *write : rhs)
    for (Site *read : write->access.isWrite ? lhs : ArrayRef<Site *>())
      if (!read->access.isWrite)
        check(*write, *read);
}

/// The spread of a site in a dimension, or past the last an unlimited one.
static Spread getSpread(const Site *site, size_t dimension) {
  return dimension < site->spreads.size() ? site->spreads[dimension] : Spread();
}

static void sortByLow(Sites &sites, size_t dimension) {
  if (dimension < sites.front()->spreads.size())
    llvm::sort(sites, [&](const Site *lhs, const Site *rhs) {
      return lhs->spreads[dimension].low < rhs->spreads[dimension].low;
    });
}

/// Checks the pairs whose ranges overlap in `dimension`.
void Finder::sweep(Sites sites, size_t dimension) {
  sortByLow(sites, dimension);
  std::array<Sites, 2> open;
  for (Site *site : sites) {
    bool isWrite = site->access.isWrite;
    open[isWrite].push_back(site);
    int64_t low = getSpread(site, dimension).low;
    for (Sites &others : llvm::drop_begin(open, !isWrite)) {
      llvm::erase_if(others, [&](Site *other) {
        return getSpread(other, dimension).high < low;
      });
      for (Site *other : others)
        check(*other, *site);
    }
  }
}

/// Splits sites on one memref by their remainders and their ranges, from
/// `dimension` on, and sweeps each part.
void Finder::searchBuffer(Sites sites, size_t dimension) {
  size_t rank = sites.front()->spreads.size();
  auto sharesBase = [&](size_t i) {
    return llvm::all_of(sites, [&](Site *site) {
      return site->spreads[i].base == sites.front()->spreads[i].base;
    });
  };
  if (dimension == rank) {
    size_t best = rank, mostLows = 0;
    for (size_t i : llvm::make_filter_range(llvm::seq(rank), sharesBase)) {
      std::set<int64_t> lows;
      for (Site *site : sites)
        lows.insert(site->spreads[i].low);
      if (lows.size() > mostLows)
        std::tie(best, mostLows) = std::pair(i, lows.size());
    }
    return sweep(std::move(sites), best);
  }
  if (!sharesBase(dimension))
    return searchBuffer(std::move(sites), dimension + 1);

  int64_t step = 0;
  for (Site *site : sites)
    step = std::gcd(step, site->spreads[dimension].step);
  sortByLow(sites, dimension);
  struct Part {
    Sites sites;
    int64_t high = INT64_MIN;
  };
  std::map<int64_t, Part> parts;
  for (Site *site : sites) {
    const Spread &spread = site->spreads[dimension];
    Part &part = parts[step ? llvm::mod(spread.offset, step) : 0];
    if (!part.sites.empty() && part.high < spread.low)
      searchBuffer(std::exchange(part.sites, {}), dimension + 1);
    part.sites.push_back(site);
    part.high = std::max(part.high, spread.high);
  }
  for (Part &part : llvm::make_second_range(parts))
    searchBuffer(std::move(part.sites), dimension + 1);
}

std::vector<Dependence> Finder::run() {
  std::vector<Site> sites;
  for (auto [number, op] : llvm::enumerate(getMemoryOps(root)))
    for (const Access &access : getDataAccesses(op))
      sites.push_back(describe(access, number));

  // Sites by origin, and then by their buffer and the memref that they
  // subscript.
  Sites opaque;
  llvm::MapVector<Value, llvm::MapVector<std::pair<Value, Value>, Sites>>
      origins;
  for (Site &site : sites) {
    if (!site.access.memref) {
      opaque.push_back(&site);
      continue;
    }
    Value buffer = reader.getBuffer(site.access.memref);
    origins[reader.getBuffer(getOrigin(buffer))][{buffer, site.memref}]
        .push_back(&site);
  }
  if (!opaque.empty())
    sweep(opaque, 0);

  // The groups so far that a separate buffer may overlap, and those that any
  // other may.
  SmallVector<ArrayRef<Site *>> wild, exposed;
  for (auto &[origin, groups] : origins) {
    Exposure exposure(origin);
    Sites reaching;
    llvm::copy_if(opaque, std::back_inserter(reaching), [&](Site *site) {
      return exposure.isReachableBy(site->access.op);
    });
    SmallVector<ArrayRef<Site *>> rivals;
    if (!exposure.isPrivate())
      rivals = isSeparate(origin) ? wild : exposed;
    for (Sites &group : llvm::make_second_range(groups)) {
      searchBuffer(group, 0);
      searchAcross(group, reaching);
      for (ArrayRef<Site *> rival : rivals)
        if (mayOverlap(group.front()->access.memref,
                       rival.front()->access.memref))
          searchAcross(group, rival);
      rivals.push_back(group);
      if (!exposure.isPrivate())
        exposed.push_back(group);
      if (!isIdentified(origin))
        wild.push_back(group);
    }
  }
  llvm::sort(found);
  found.erase(llvm::unique(found), found.end());
  return std::move(found);
}

std::vector<Dependence> tileir::findDependences(Operation *root) {
  return Finder(root).run();
}
