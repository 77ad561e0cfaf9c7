//===- Prover.h - Deciding questions about indices --------------*- C++ -*-===//

#ifndef TILEIR_INDEX_PROVER_H
#define TILEIR_INDEX_PROVER_H

#include "TileIR/Index/IndexExpr.h"
#include "TileIR/Index/LinearSystem.h"

namespace mlir::tileir {

/// Collects facts about index expressions and decides what follows from them.
/// A fact that it can't represent is dropped, so every proof is sound.
///
/// A dependence question is about two executions of the same code, in which a
/// value may differ from itself. Facts about the second execution are stated
/// in terms of `primed` expressions.
class Prover {
public:
  /// An expression, in the first execution or the second.
  struct Operand {
    Operand(IndexExpr expr, bool primed = false)
        : expr(std::move(expr)), primed(primed) {}
    Operand(int64_t constant) : expr(constant) {}
    IndexExpr expr;
    bool primed = false;
  };

  /// `varies` tells which values may differ between the two executions.
  /// Counters always may.
  explicit Prover(std::function<bool(Value)> varies = nullptr)
      : varies(std::move(varies)) {}

  void assumeAtMost(const Operand &lhs, const Operand &rhs);
  void assumeEqual(const Operand &lhs, const Operand &rhs);

  /// Makes the primed `second` the unprimed `first` plus a new unknown. It
  /// states nothing, but turns questions about the distance between two loop
  /// variables into cheap ones. Call it before any fact mentions `second`.
  void measureFrom(Value first, Value second);

  /// Whether the facts imply `lhs <= rhs`.
  bool provesAtMost(const Operand &lhs, const Operand &rhs) const;

  /// Whether the facts can all hold, and if so for which values.
  LinearSystem::Answer solve() const { return system.solve(); }
  /// Whether the facts provably can't all hold.
  bool isContradictory() const {
    return solve().kind == LinearSystem::Answer::Empty;
  }
  /// The value of a symbol in a solution, if any fact mentions it.
  std::optional<int64_t> evaluate(Value value, bool primed,
                                  const LinearSystem::Answer &answer) const;

private:
  struct Binding {
    Atom atom;
    bool primed;
    LinearForm form;
  };
  const Binding *find(const Atom &atom, bool primed) const;
  LinearForm getForm(const Atom &atom, bool primed);
  /// States what is known of the new variable of `atom`.
  void define(const Atom &atom, bool primed);
  std::optional<LinearForm> getDifference(const Operand &lhs,
                                          const Operand &rhs);

  std::function<bool(Value)> varies;
  LinearSystem system;
  SmallVector<Binding, 0> bindings;
};

} // namespace mlir::tileir

#endif // TILEIR_INDEX_PROVER_H
