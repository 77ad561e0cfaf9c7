//===- Prover.cpp - Deciding questions about indices ----------------------===//

#include "TileIR/Index/Prover.h"

#include "TileIR/Index/SubscriptReader.h"

using namespace mlir;
using namespace mlir::tileir;

static Atom getAtom(Value value) {
  return IndexExpr::symbol(value).getTerms().front().atom;
}

const Prover::Binding *Prover::find(const Atom &atom, bool primed) const {
  auto differs = [&](const Atom &part) {
    return part.getKind() == Atom::Kind::Counter ||
           (varies && part.getValue() && varies(part.getValue()));
  };
  for (const Binding &binding : bindings)
    if (binding.atom == atom &&
        (binding.primed == primed || !atom.anyAtom(differs)))
      return &binding;
  return nullptr;
}

LinearForm Prover::getForm(const Atom &atom, bool primed) {
  if (const Binding *binding = find(atom, primed))
    return binding->form;
  LinearForm variable = system.addVariable();
  bindings.push_back({atom, primed, variable});
  define(atom, primed);
  return variable;
}

void Prover::define(const Atom &atom, bool primed) {
  IndexExpr self(atom);
  ArrayRef<IndexExpr> operands = atom.getOperands();
  auto atMost = [&](const IndexExpr &lhs, const IndexExpr &rhs) {
    assumeAtMost({lhs, primed}, {rhs, primed});
  };
  switch (atom.getKind()) {
  case Atom::Kind::Symbol: {
    auto [low, high] = getKnownRange(atom.getValue());
    atMost(low, self);
    return atMost(self, high);
  }
  case Atom::Kind::Size:
    return atMost(0, self);
  case Atom::Kind::FloorDiv:
    atMost(self * atom.getNumber(), operands[0]);
    return atMost(operands[0], (self + 1) * atom.getNumber() - 1);
  case Atom::Kind::Min:
  case Atom::Kind::Max: {
    int64_t sign = atom.getKind() == Atom::Kind::Min ? 1 : -1;
    SmallVector<LinearForm, 2> gaps;
    for (const IndexExpr &operand : operands) {
      if (auto gap = getDifference({(operand - self) * sign, primed}, 0)) {
        system.addNonNegative(*gap);
        gaps.push_back(*gap);
      }
    }
    if (gaps.size() == 2)
      system.addEitherZero(gaps[0], gaps[1]);
    return;
  }
  default:
    return;
  }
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
    return opposite.isContradictory();
  };
  if (lhs.primed || rhs.primed)
    return refutes(lhs, rhs);
  // Taking the operands of a `min` in turn often leaves only constants.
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
  return binding->form.evaluate(answer.solution);
}
