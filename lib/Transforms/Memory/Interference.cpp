//===- Interference.cpp - What may touch an element, and where ------------===//

#include "Interference.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

/// What one question may cost before it is answered with "perhaps". Looking at
/// a family or an access costs 1, and a proof costs more.
static constexpr int kBudget = 512, kCostOfProof = 16;

//===----------------------------------------------------------------------===//
// Collecting
//===----------------------------------------------------------------------===//

size_t Interference::Key::Hash::operator()(const Key &key) const {
  return llvm::hash_combine(llvm::hash_combine_range(key.objects),
                            llvm::hash_combine_range(key.exprs));
}

Interference::Interference(Operation *root, const Positions &positions,
                           FootprintReader &reader)
    : positions(positions), reader(reader) {
  SmallVector<Access, 2> accesses;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    accesses.clear();
    collectOwnAccesses(op, accesses);
    if (isa<SynchronizingOpInterface>(op))
      accesses.append({{op, nullptr, false}, {op, nullptr, true}});
    for (const Access &access : accesses) {
      if (access.memref)
        addAccess(access);
      else
        addOpaqueOp(op, access.isWrite);
    }
  });
}

unsigned Interference::getFamily(Key key, Value buffer) {
  auto [entry, isNew] =
      familyNumbers.try_emplace(std::move(key), families.size());
  if (isNew)
    families.push_back({buffer});
  return entry->second;
}

/// What sets a family apart in one dimension: all but whole multiples of the
/// span of one access.
static IndexExpr getPattern(const IndexExpr &subscript,
                            const Footprint &footprint) {
  IndexExpr span = 1;
  for (const auto &[atom, coefficient] : subscript.getTerms()) {
    if (atom.getKind() == Atom::Kind::Counter)
      span = span +
             (footprint.extents[atom.getNumber()] - 1) * std::abs(coefficient);
    else if (atom.anyAtom([](const Atom &part) {
               return part.getKind() == Atom::Kind::Counter;
             }))
      return subscript;
  }
  if (!footprint.hasDistinctElements || span.getConstant() <= 0)
    return subscript;
  int64_t offset = subscript.getOffset();
  return subscript - offset + llvm::mod(offset, span.getOffset());
}

void Interference::addAccess(const Access &access) {
  Value buffer = reader.getBuffer(access.memref);
  if (hasEffect<MemoryEffects::Free>(access.op, access.memref)) {
    // In a loop, or among several blocks, what follows also comes before.
    Value origin = getOrigin(buffer);
    Region *home = origin.getParentRegion();
    Operation *start = home->findAncestorOpInRegion(*access.op);
    unsigned &from =
        freedFrom.try_emplace(isSeparate(origin) ? origin : nullptr, UINT_MAX)
            .first->second;
    from = std::min(from, start && home->hasOneBlock() && isIdentified(origin)
                              ? positions.of(start).begin
                              : 0);
  }

  Footprint footprint = reader.read(access);
  auto subscripted = dyn_cast<SubscriptedAccessOpInterface>(access.op);
  Value moved = subscripted && footprint.isExact
                    ? subscripted.getTransferredValue()
                    : nullptr;
  Type type = moved ? moved.getType() : nullptr;
  Key exact = {{buffer.getAsOpaquePointer(),
                footprint.memref.getAsOpaquePointer(),
                type.getAsOpaquePointer()}};
  exact.exprs.append(footprint.extents);
  Key pattern = exact;
  for (const IndexExpr &subscript : footprint.subscripts) {
    exact.exprs.push_back(subscript);
    pattern.exprs.push_back(getPattern(subscript, footprint));
  }
  Entry entry = {positions.of(access.op).begin, access.op, nullptr,
                 getFamily(std::move(pattern), buffer)};
  if (moved) {
    auto [number, isNew] =
        elementNumbers.try_emplace(std::move(exact), elements.size());
    if (isNew) {
      elements.push_back({footprint, buffer, type, entry.family});
    }
    elements[number->second].accesses.push_back(access);
  }
  entry.footprint = &footprints.emplace_back(std::move(footprint));
  addEntry(entry, access.isWrite);
}

void Interference::addOpaqueOp(Operation *op, bool isWrite) {
  // What such ops reach depends on their kind and their threads, and otherwise
  // only grows with their position.
  Operation *threads = op->getParentOp();
  while (auto parent = dyn_cast_or_null<IterationDomainOpInterface>(threads)) {
    if (!parent.getIterationDomain(threads->getRegion(0)).isOrdered)
      break;
    threads = threads->getParentOp();
  }
  unsigned family =
      getFamily({{op->getName().getAsOpaquePointer(), threads}}, nullptr);
  addEntry({positions.of(op).begin, op, nullptr, family}, isWrite);
}

void Interference::addRead(const Element &element, Operation *point) {
  addEntry({positions.of(point).begin - 1, point, &element.footprint,
            element.family},
           /*isWrite=*/false);
}

void Interference::addEntry(const Entry &entry, bool isWrite) {
  Family &family = families[entry.family];
  SmallVector<Entry, 0> &entries = family.entries[isWrite];
  entries.push_back(entry);
  Value origin = family.buffer ? getOrigin(family.buffer) : nullptr;
  Pools &pools = !origin || !isIdentified(origin) ? wildPools
                 : isSeparate(origin)             ? separatePools[origin]
                                                  : identifiedPools;
  pools[isWrite].add(entry);
  allPools[isWrite].add(entry);
  if (!entry.footprint)
    return;

  if (family.entries[0].size() + family.entries[1].size() == 1) {
    family.block = entry.op->getBlock();
    for (const IndexExpr &subscript : entry.footprint->subscripts)
      family.offsets.push_back(
          {subscript.getOffset(), subscript.getOffset(), 0});
  }
  while (family.block && !family.block->findAncestorOpInBlock(*entry.op))
    family.block = family.block->getParentOp()->getBlock();
  for (auto [offsets, subscript] :
       llvm::zip(family.offsets, entry.footprint->subscripts)) {
    int64_t offset = subscript.getOffset();
    int64_t distance =
        (IndexExpr(offset) - offsets.low).getConstant().value_or(1);
    offsets = {std::min(offsets.low, offset), std::max(offsets.high, offset),
               std::gcd(offsets.step, distance)};
  }
}

//===----------------------------------------------------------------------===//
// Searching
//===----------------------------------------------------------------------===//

template <typename Entry>
static ArrayRef<Entry> slice(ArrayRef<Entry> entries, Span range) {
  const Entry *begin = llvm::partition_point(entries, [&](const Entry &entry) {
    return entry.position <= range.begin;
  });
  const Entry *end = llvm::partition_point(
      entries, [&](const Entry &entry) { return entry.position < range.end; });
  return {begin, std::max(begin, end)};
}

template <typename Entry>
static void sortByPosition(SmallVector<Entry, 0> &entries) {
  llvm::sort(entries, [](const Entry &lhs, const Entry &rhs) {
    return lhs.position < rhs.position;
  });
}

void Interference::Pool::build() {
  sortByPosition(entries);
  size_t leaves = llvm::PowerOf2Ceil(entries.size());
  previous.assign(2 * leaves, UINT_MAX);
  DenseMap<unsigned, unsigned> latest;
  for (auto [i, entry] : llvm::enumerate(entries))
    previous[leaves + i] = std::exchange(latest[entry.family], entry.position);
  for (size_t node = leaves; node-- > 1;)
    previous[node] = std::min(previous[2 * node], previous[2 * node + 1]);
}

bool Interference::Pool::anyFamily(Span range,
                                   function_ref<bool(unsigned)> predicate) {
  if (previous.empty())
    build();
  ArrayRef<Entry> inRange = slice<Entry>(entries, range);
  size_t first = inRange.data() - entries.data(), last = first + inRange.size();
  // An entry is the first of its family here if the previous one lies outside.
  auto search = [&](auto &self, size_t node, size_t begin, size_t end) -> bool {
    if (end <= first || begin >= last || previous[node] > range.begin)
      return false;
    if (end - begin == 1)
      return predicate(entries[begin].family);
    size_t middle = (begin + end) / 2;
    return self(self, 2 * node, begin, middle) ||
           self(self, 2 * node + 1, middle, end);
  };
  return !inRange.empty() && search(search, 1, 0, previous.size() / 2);
}

/// Whether `element` may meet `other`, which is accessed where `op` runs, if
/// the constants of its subscripts are `offsets`.
template <typename Offsets>
static bool mayMeet(const Footprint &element, const Footprint &other,
                    Operation *op, ArrayRef<Offsets> offsets) {
  if (element.memref != other.memref || !element.hasDistinctElements ||
      !other.hasDistinctElements)
    return true;
  Prover prover;
  for (auto [lhs, rhs, range] :
       llvm::zip(element.subscripts, other.subscripts, offsets)) {
    // The counters of the element come after those of the other.
    IndexExpr offset = lhs.replace([&](const Atom &atom) {
      return atom.getKind() == Atom::Kind::Counter
                 ? std::optional(IndexExpr::counter(other.extents.size() +
                                                    atom.getNumber()))
                 : std::nullopt;
    }) - (rhs - rhs.getOffset());
    prover.assumeAtMost(range.low, offset);
    prover.assumeAtMost(offset, range.high);
    if (range.step > 1)
      prover.assumeEqual((offset - range.low).mod(range.step), 0);
  }
  Footprint both = {.extents = other.extents};
  both.extents.append(element.extents);
  both.assume(prover, /*primed=*/false);
  if (prover.isContradictory())
    return false;
  if (op)
    assumeDomain(prover, op);
  return !op || !prover.isContradictory();
}

bool Interference::buffersMayOverlap(Value lhs, Value rhs) {
  Value origin = getOrigin(lhs);
  if (origin != getOrigin(rhs) &&
      (getExposure(lhs).isPrivate() || getExposure(rhs).isPrivate()))
    return false;
  auto [entry, isNew] = overlaps.try_emplace({lhs, rhs});
  if (isNew)
    entry->second = mayOverlap(lhs, rhs);
  return entry->second;
}

bool Interference::mayMeetFamily(const Element &element, const Entry &sample) {
  auto [entry, isNew] = meetings.try_emplace({&element, sample.family});
  const Family &family = families[sample.family];
  if (isNew)
    entry->second = mayMeet<Family::Offsets>(
        element.footprint, *sample.footprint,
        family.block ? &family.block->front() : nullptr, family.offsets);
  return entry->second;
}

bool Interference::mayTouch(const Element &element, Span range, bool isWrite) {
  int budget = kBudget;
  auto mayMeetEntry = [&](const Entry &entry) {
    SmallVector<Family::Offsets> offsets;
    for (const IndexExpr &subscript : entry.footprint->subscripts)
      offsets.push_back({subscript.getOffset(), subscript.getOffset(), 0});
    return (budget -= kCostOfProof) < 0 ||
           mayMeet<Family::Offsets>(element.footprint, *entry.footprint,
                                    entry.op, offsets);
  };
  auto interferes = [&](unsigned number) {
    const Family &family = families[number];
    if (number == element.family)
      return false;
    if (--budget < 0)
      return true;
    ArrayRef<Entry> entries = slice<Entry>(family.entries[isWrite], range);
    // An assertion may be all that keeps an access in bounds.
    if (!family.buffer)
      return isa<cf::AssertOp>(entries.back().op) ||
             getExposure(element.buffer).isReachableBy(entries.back().op);
    if (!buffersMayOverlap(element.buffer, family.buffer))
      return false;
    budget -= kCostOfProof / 4;
    return mayMeetFamily(element, entries.front()) &&
           llvm::any_of(entries, mayMeetEntry);
  };

  Value origin = getOrigin(element.buffer);
  if (!isIdentified(origin))
    return allPools[isWrite].anyFamily(range, interferes);
  Pools &own = isSeparate(origin) ? separatePools[origin] : identifiedPools;
  return own[isWrite].anyFamily(range, interferes) ||
         wildPools[isWrite].anyFamily(range, interferes);
}

bool Interference::mayWrite(const Element &element, Span range) {
  return mayTouch(element, range, /*isWrite=*/true);
}

bool Interference::mayRead(const Element &element, Span range) {
  if (!std::exchange(areReadsFinal, true)) {
    meetings.clear();
    for (Family &family : families)
      sortByPosition(family.entries[/*isWrite=*/false]);
  }
  return mayTouch(element, range, /*isWrite=*/false);
}

const Exposure &Interference::getExposure(Value buffer) {
  std::unique_ptr<Exposure> &exposure = exposures[getOrigin(buffer)];
  if (!exposure)
    exposure = std::make_unique<Exposure>(buffer);
  return *exposure;
}

bool Interference::mayBeFreed(const Element &element, Operation *op) {
  Value origin = getOrigin(element.buffer);
  auto isFreed = [&](Value key) {
    return freedFrom.lookup_or(key, UINT_MAX) <= positions.of(op).end;
  };
  if (isFreed(origin))
    return true;
  return !getExposure(origin).isPrivate() &&
         (isFreed(nullptr) || !isIdentified(origin) ||
          origin.getDefiningOp<memref::AllocOp>());
}
