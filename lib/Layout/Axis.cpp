//===- Axis.cpp - Named axes of threads and memory ------------------------===//

#include "Internal.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

/// Declared axes print after the built-in ones of their kind, but before `m`.
static constexpr int kDeclaredThreadRank = 12;
static constexpr int kDeclaredMemoryRank = 18;

static constexpr Axis::Definition kBuiltIn[] = {
    {"bx", 0, ScopeRange{Scope::Cta, Scope::Grid}},
    {"by", 1, ScopeRange{Scope::Cta, Scope::Grid}},
    {"bz", 2, ScopeRange{Scope::Cta, Scope::Grid}},
    {"cbx", 3, ScopeRange{Scope::Cta, Scope::Cluster}},
    {"cby", 4, ScopeRange{Scope::Cta, Scope::Cluster}},
    {"cbz", 5, ScopeRange{Scope::Cta, Scope::Cluster}},
    {"tx", 6, ScopeRange{Scope::Thread, Scope::Cta}},
    {"warpid", 7, ScopeRange{Scope::Warp, Scope::Cta}},
    {"wgid", 8, ScopeRange{Scope::Warpgroup, Scope::Cta}},
    {"tid_in_wg", 9, ScopeRange{Scope::Thread, Scope::Warpgroup}},
    {"wid_in_wg", 10, ScopeRange{Scope::Warp, Scope::Warpgroup}},
    {"laneid", 11, ScopeRange{Scope::Thread, Scope::Warp}},
    {"Bank", 13},
    {"P", 14},
    {"F", 15},
    {"TLane", 16},
    {"TCol", 17},
    {"m", 19}};

namespace mlir::tileir::layout::axes {
constinit const Axis bx(kBuiltIn[0]), by(kBuiltIn[1]), bz(kBuiltIn[2]),
    cbx(kBuiltIn[3]), cby(kBuiltIn[4]), cbz(kBuiltIn[5]), tx(kBuiltIn[6]),
    warpid(kBuiltIn[7]), wgid(kBuiltIn[8]), tidInWg(kBuiltIn[9]),
    widInWg(kBuiltIn[10]), laneid(kBuiltIn[11]), bank(kBuiltIn[12]),
    partition(kBuiltIn[13]), freeOffset(kBuiltIn[14]), tensorLane(kBuiltIn[15]),
    tensorColumn(kBuiltIn[16]), m(kBuiltIn[17]);
} // namespace mlir::tileir::layout::axes

StringRef layout::getName(Scope scope) {
  static constexpr StringRef names[] = {"thread", "warp",    "warpgroup",
                                        "cta",    "cluster", "grid"};
  return names[static_cast<int>(scope)];
}

std::optional<Axis> AxisSet::find(StringRef name) const {
  for (const Axis::Definition &definition : kBuiltIn)
    if (definition.name == name)
      return Axis(definition);
  for (const Axis::Definition &definition : declared)
    if (definition.name == name)
      return Axis(definition);
  return std::nullopt;
}

Expected<Axis> AxisSet::lookup(StringRef name) const {
  if (std::optional<Axis> axis = find(name))
    return *axis;
  return fail("unknown axis '{0}'", name);
}

Expected<Axis> AxisSet::declare(StringRef name,
                                std::optional<ScopeRange> scopes) {
  if (name.empty() || llvm::isDigit(name.front()) ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return fail("an axis's name must be an identifier, and '{0}' is not", name);
  if (scopes && scopes->lower >= scopes->higher)
    return fail("a {0} is not inside a {1}", getName(scopes->lower),
                getName(scopes->higher));
  if (std::optional<Axis> axis = find(name)) {
    if (axis->getScopes() != scopes)
      return fail("the axis '{0}' is already declared otherwise", name);
    return *axis;
  }
  declared.push_back({names.emplace_back(name),
                      scopes ? kDeclaredThreadRank : kDeclaredMemoryRank,
                      scopes});
  return Axis(declared.back());
}
