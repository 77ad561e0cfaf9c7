//===- Prover.cpp - Deciding questions about indices ----------------------===//

#include "TileIR/Index/Prover.h"

using namespace mlir;
using namespace mlir::tileir;

static Atom getAtom(Value value) {
  return IndexExpr::symbol(value).getTerms().front().atom;
}

const Prover::Binding *Prover::find(const Atom &atom, bool primed) const {
  for (const Binding &binding : bindings)
    if (binding.atom == atom &&
        (binding.primed == primed || !varies || !atom.anyValue(varies)))
      return &binding;
  return nullptr;
}

LinearForm Prover::getForm(const Atom &atom, bool primed) {
  if (const Binding *binding = find(atom, primed))
    return binding->form;
  LinearForm variable = system.addVariable();
  bindings.push_back({atom, primed, variable});

  // What defines the new variable. For `min` and `max` that is one-sided.
  IndexExpr self(atom);
  auto atMost = [&](const IndexExpr &lhs, const IndexExpr &rhs) {
    assumeAtMost({lhs, primed}, {rhs, primed});
  };
  if (atom.getKind() == Atom::Kind::Size)
    atMost(0, self);
  for (const IndexExpr &operand : atom.getOperands()) {
    if (atom.getKind() == Atom::Kind::Min) {
      atMost(self, operand);
    } else if (atom.getKind() == Atom::Kind::Max) {
      atMost(operand, self);
    } else {
      atMost(self * atom.getNumber(), operand);
      atMost(operand, (self + 1) * atom.getNumber() - 1);
    }
  }
  return variable;
}

std::optional<LinearForm> Prover::getDifference(const Operand &lhs,
                                                const Operand &rhs) {
  LinearForm difference;
  for (auto [side, sign] : {std::pair(&lhs, 1), std::pair(&rhs, -1)}) {
    if (!side->expr.isValid() ||
        !difference.add({{}, side->expr.getOffset()}, sign))
      return std::nullopt;
    for (const auto &[atom, coefficient] : side->expr.getTerms())
      if (!difference.add(getForm(atom, side->primed), sign * coefficient))
        return std::nullopt;
  }
  return difference;
}

void Prover::assumeAtMost(const Operand &lhs, const Operand &rhs) {
  if (std::optional<LinearForm> slack = getDifference(rhs, lhs))
    system.addNonNegative(std::move(*slack));
}

void Prover::assumeEqual(const Operand &lhs, const Operand &rhs) {
  if (std::optional<LinearForm> difference = getDifference(lhs, rhs))
    system.addZero(std::move(*difference));
}

void Prover::measureFrom(Value first, Value second) {
  assert(varies(second) && !find(getAtom(second), /*primed=*/true));
  LinearForm sum = getForm(getAtom(first), /*primed=*/false);
  if (sum.add(system.addVariable()))
    bindings.push_back({getAtom(second), /*primed=*/true, sum});
}

bool Prover::provesAtMost(const Operand &lhs, const Operand &rhs) const {
  auto refutes = [&](const Operand &low, const Operand &high) {
    Prover opposite = *this;
    opposite.assumeAtMost({high.expr + 1, high.primed}, low);
    return opposite.solve().kind == LinearSystem::Answer::Empty;
  };
  if (lhs.primed || rhs.primed)
    return refutes(lhs, rhs);
  // The variable of a `min` has no lower bound, so take its operands in turn.
  return llvm::all_of((rhs.expr - lhs.expr).splitMinimum(),
                      [&](const IndexExpr &slack) {
                        return slack.getConstant() >= 0 || refutes(0, slack);
                      });
}

std::optional<int64_t>
Prover::evaluate(Value value, bool primed,
                 const LinearSystem::Answer &answer) const {
  const Binding *binding = find(getAtom(value), primed);
  if (!binding || answer.kind != LinearSystem::Answer::Solved)
    return std::nullopt;
  int64_t sum = 0;
  for (LinearForm::Term term : binding->form.terms)
    sum += answer.solution[term.variable];
  return sum;
}
