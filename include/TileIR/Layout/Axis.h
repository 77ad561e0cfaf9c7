//===- Axis.h - Named axes of threads and memory ----------------*- C++ -*-===//

#ifndef TILEIR_LAYOUT_AXIS_H
#define TILEIR_LAYOUT_AXIS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <deque>
#include <optional>
#include <string>

namespace mlir::tileir::layout {

/// The levels of the thread hierarchy, each inside the next.
enum class Scope { Thread, Warp, Warpgroup, Cta, Cluster, Grid };

llvm::StringRef getName(Scope scope);

/// What a thread axis numbers: the units of `lower` within one `higher`.
struct ScopeRange {
  Scope lower;
  Scope higher;
  auto operator<=>(const ScopeRange &) const = default;
};

/// A handle to a built-in axis, or to one that an `AxisSet` owns. Axes compare
/// in the order in which they print: threads first, `m` last.
class Axis {
public:
  struct Definition {
    llvm::StringRef name;
    int rank;
    std::optional<ScopeRange> scopes;
  };
  constexpr explicit Axis(const Definition &definition)
      : definition(&definition) {}

  llvm::StringRef getName() const { return definition->name; }
  /// Nothing for a memory axis.
  std::optional<ScopeRange> getScopes() const { return definition->scopes; }
  bool isThread() const { return definition->scopes.has_value(); }
  bool isMemory() const { return !isThread(); }

  bool operator==(const Axis &) const = default;
  bool operator<(Axis other) const {
    if (definition->rank != other.definition->rank)
      return definition->rank < other.definition->rank;
    return *this != other && getName() < other.getName();
  }

private:
  const Definition *definition;
};

namespace axes {
/// A cta in the grid, and in its cluster.
extern const Axis bx, by, bz, cbx, cby, cbz;
/// A thread, a warp and a warpgroup in the cta.
extern const Axis tx, warpid, wgid;
/// A thread and a warp in the warpgroup, and a thread in the warp.
extern const Axis tidInWg, widInWg, laneid;
/// Trainium's accumulator bank, partition and free offset.
extern const Axis bank, partition, freeOffset;
/// The lane and column of Blackwell's tensor memory.
extern const Axis tensorLane, tensorColumn;
/// An element's address, or a register's number.
extern const Axis m;
} // namespace axes

/// The axes that text may name: the built-in ones and those declared here. It
/// must outlive the layouts that use the latter.
class AxisSet {
public:
  AxisSet() = default;
  AxisSet(const AxisSet &) = delete;
  AxisSet &operator=(const AxisSet &) = delete;

  /// Declares a thread axis or, without `scopes`, a memory axis. To repeat a
  /// declaration gives the same axis; to contradict one is an error.
  llvm::Expected<Axis> declare(llvm::StringRef name,
                               std::optional<ScopeRange> scopes = {});

  llvm::Expected<Axis> lookup(llvm::StringRef name) const;

private:
  std::optional<Axis> find(llvm::StringRef name) const;

  std::deque<std::string> names;
  std::deque<Axis::Definition> declared;
};

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_AXIS_H
