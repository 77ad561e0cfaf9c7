//===- Interference.h - What may touch an element, and where ----*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_MEMORY_INTERFERENCE_H
#define TILEIR_TRANSFORMS_MEMORY_INTERFERENCE_H

#include "ControlFlow.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Footprint.h"

#include <deque>
#include <unordered_map>

namespace mlir::tileir {

/// One element or vector, and the plain loads and stores that are known to move
/// just that.
struct Element {
  Footprint footprint;
  Value buffer;
  Type type;
  unsigned family;
  /// In program order.
  SmallVector<Access, 0> accesses = {};
};

/// Finds the elements of a root, and tells whether anything else in a range of
/// positions may touch one. The cost of an answer does not grow with the range.
///
/// For that, accesses whose subscripts differ only by constants, and which
/// can't overlap in part, form a *family*. Elements of one family never
/// interfere, and one question to the prover usually settles a whole other
/// family.
class Interference {
public:
  Interference(Operation *root, const Positions &positions,
               FootprintReader &reader);

  const std::deque<Element> &getElements() const { return elements; }

  /// Whether something strictly between two positions may write the element.
  bool mayWrite(const Element &element, Span range);
  /// Likewise for reading it. No read may be added after the first call.
  bool mayRead(const Element &element, Span range);
  /// Records that the element will also be loaded just before `point`.
  void addRead(const Element &element, Operation *point);

  /// Whether the element's buffer may have been freed when `op` starts.
  bool mayBeFreed(const Element &element, Operation *op);
  const Exposure &getExposure(Value buffer);

private:
  struct Entry {
    unsigned position;
    /// The op, or one whose domain it has.
    Operation *op;
    const Footprint *footprint;
    unsigned family;
  };

  struct Family {
    /// Null for ops that touch whatever they can reach.
    Value buffer;
    /// The reads and the writes, by position.
    std::array<SmallVector<Entry, 0>, 2> entries = {};
    /// A block that holds them all.
    Block *block = nullptr;
    /// In each dimension the constants lie from `low` to `high`, `step` apart.
    struct Offsets {
      int64_t low, high, step;
    };
    SmallVector<Offsets, 2> offsets = {};
  };

  /// The reads or the writes of buffers that may overlap each other.
  class Pool {
  public:
    void add(const Entry &entry) { entries.push_back(entry); }
    /// Whether `predicate` holds for any family that has an entry in `range`.
    bool anyFamily(Span range, function_ref<bool(unsigned)> predicate);

  private:
    void build();
    SmallVector<Entry, 0> entries;
    /// A binary tree over the entries. A leaf has the position of the previous
    /// entry of its family, and any other node the least of its leaves.
    SmallVector<unsigned, 0> previous;
  };
  using Pools = std::array<Pool, 2>;

  struct Key {
    SmallVector<const void *, 3> objects;
    SmallVector<IndexExpr, 2> exprs;
    bool operator==(const Key &) const = default;
    struct Hash {
      size_t operator()(const Key &key) const;
    };
  };

  void addAccess(const Access &access);
  void addOpaqueOp(Operation *op, bool isWrite);
  unsigned getFamily(Key key, Value buffer);
  void addEntry(const Entry &entry, bool isWrite);
  bool mayTouch(const Element &element, Span range, bool isWrite);
  bool mayMeetFamily(const Element &element, const Entry &sample);
  bool buffersMayOverlap(Value lhs, Value rhs);

  const Positions &positions;
  FootprintReader &reader;
  std::deque<Element> elements;
  std::deque<Footprint> footprints;
  std::deque<Family> families;
  std::unordered_map<Key, unsigned, Key::Hash> elementNumbers, familyNumbers;

  /// A pool for each separate buffer, one for all other identified buffers, one
  /// for the rest, and one that has everything.
  DenseMap<Value, Pools> separatePools;
  Pools identifiedPools, wildPools, allPools;
  bool areReadsFinal = false;

  /// The position from which each separate buffer, or any other, may be freed.
  DenseMap<Value, unsigned> freedFrom;
  DenseMap<Value, std::unique_ptr<Exposure>> exposures;
  DenseMap<std::pair<Value, Value>, bool> overlaps;
  DenseMap<std::pair<const Element *, unsigned>, bool> meetings;
};

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_MEMORY_INTERFERENCE_H
