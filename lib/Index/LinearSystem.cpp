//===- LinearSystem.cpp - Integer linear constraints ----------------------===//

#include "TileIR/Index/LinearSystem.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

/// The size of the largest question that Presburger is asked.
static constexpr unsigned kMaxExactVariables = 24;
static constexpr unsigned kMaxExactConstraints = 96;
/// Quotients by small divisors don't count.
static constexpr unsigned kMaxExactQuotients = 6;
static constexpr int64_t kMaxSmallDivisor = 4;
/// The most cases that the choices of one question are split into.
static constexpr unsigned kMaxCases = 64;

bool LinearForm::add(const LinearForm &other, int64_t factor) {
  auto accumulate = [&](int64_t &sum, int64_t number) {
    return !llvm::MulOverflow(number, factor, number) &&
           !llvm::AddOverflow(sum, number, sum) && sum != INT64_MIN;
  };
  for (Term term : other.terms) {
    Term *match = llvm::find_if(
        terms, [&](Term known) { return known.variable == term.variable; });
    if (match == terms.end())
      match = &terms.emplace_back(Term{term.variable, 0});
    if (!accumulate(match->coefficient, term.coefficient))
      return false;
    if (match->coefficient == 0)
      terms.erase(match);
  }
  return accumulate(constant, other.constant);
}

std::optional<int64_t> LinearForm::evaluate(ArrayRef<int64_t> values) const {
  LinearForm sum = {{}, constant};
  for (Term term : terms)
    if (!sum.add({{}, values[term.variable]}, term.coefficient))
      return std::nullopt;
  return sum.constant;
}

void LinearSystem::add(LinearForm form, bool isEquality) {
  if (form.terms.empty()) {
    contradictory |= isEquality ? form.constant != 0 : form.constant < 0;
    return;
  }
  int64_t common = 0;
  for (LinearForm::Term term : form.terms)
    common = std::gcd(common, term.coefficient);
  contradictory |= isEquality && form.constant % common != 0;
  for (LinearForm::Term &term : form.terms)
    term.coefficient /= common;
  form.constant = llvm::divideFloorSigned(form.constant, common);
  constraints.push_back({std::move(form), isEquality});
}

void LinearSystem::addNonNegative(LinearForm form) {
  add(std::move(form), /*isEquality=*/false);
}

void LinearSystem::addZero(LinearForm form) {
  add(std::move(form), /*isEquality=*/true);
}

/// An interval for each variable, which constraints narrow.
class LinearSystem::Propagator {
public:
  static constexpr int64_t kInfinity = INT64_MAX;

  explicit Propagator(const LinearSystem &system)
      : low(system.numVariables, -kInfinity),
        high(system.numVariables, kInfinity), constraints(system.constraints) {}

  /// False if some interval becomes empty. The rounds are limited, because a
  /// cycle such as x < y < x narrows by only 1 in each.
  bool propagate() {
    changed = true;
    for (int round = 0; changed && round < 12; ++round) {
      changed = false;
      for (const auto &[form, isEquality] : constraints)
        if (!narrow(form, 1) || (isEquality && !narrow(form, -1)))
          return false;
    }
    return true;
  }

  /// Fixes each variable in turn, as close to 0 as it may be.
  bool findSolution() {
    for (auto [least, most] : llvm::zip(low, high)) {
      if (least == most)
        continue;
      least = most = std::clamp<int64_t>(0, least, most);
      if (!propagate())
        return false;
    }
    return llvm::all_of(constraints, [&](const Constraint &constraint) {
      int64_t value = constraint.form.constant;
      for (LinearForm::Term term : constraint.form.terms)
        if (!addLargest(value, term))
          return false;
      return constraint.isEquality ? value == 0 : value >= 0;
    });
  }

  SmallVector<int64_t> low, high;

private:
  /// Adds the largest value of `term` to `sum`, unless there is none in int64.
  bool addLargest(int64_t &sum, LinearForm::Term term) const {
    int64_t end = (term.coefficient > 0 ? high : low)[term.variable], total;
    if (std::abs(end) == kInfinity ||
        llvm::MulOverflow(end, term.coefficient, end) ||
        llvm::AddOverflow(sum, end, total) || total == INT64_MIN)
      return false;
    sum = total;
    return true;
  }

  /// Applies `sign * form >= 0`: each term must make up for the most that the
  /// others can give.
  bool narrow(const LinearForm &form, int64_t sign) {
    for (LinearForm::Term term : form.terms) {
      int64_t others = sign * form.constant;
      if (!llvm::all_of(form.terms, [&](LinearForm::Term other) {
            return other.variable == term.variable ||
                   addLargest(others,
                              {other.variable, sign * other.coefficient});
          }))
        continue;
      int64_t coefficient = sign * term.coefficient;
      int64_t limit = llvm::divideFloorSigned(others, std::abs(coefficient));
      int64_t &least = low[term.variable], &most = high[term.variable];
      if (coefficient > 0 && -limit > least) {
        least = -limit;
        changed = true;
      } else if (coefficient < 0 && limit < most) {
        most = limit;
        changed = true;
      }
      if (least > most)
        return false;
    }
    return true;
  }

  ArrayRef<Constraint> constraints;
  bool changed = false;
};

LinearSystem::Answer LinearSystem::solve() const {
  unsigned budget = kMaxCases;
  return solveByCases(budget);
}

/// Splits only on a choice that the solution so far breaks.
LinearSystem::Answer LinearSystem::solveByCases(unsigned &budget) const {
  Answer answer = solveWithoutChoices();
  if (answer.kind != Answer::Solved)
    return answer;
  const auto *broken = llvm::find_if(choices, [&](const auto &choice) {
    return choice[0].evaluate(answer.solution) != 0 &&
           choice[1].evaluate(answer.solution) != 0;
  });
  if (broken == choices.end())
    return answer;

  answer = {Answer::Empty};
  for (const LinearForm &form : *broken) {
    if (budget == 0)
      return {Answer::Unknown};
    --budget;
    LinearSystem narrowed = *this;
    narrowed.addZero(form);
    Answer inCase = narrowed.solveByCases(budget);
    if (inCase.kind == Answer::Solved)
      return inCase;
    if (inCase.kind == Answer::Unknown)
      answer = inCase;
  }
  return answer;
}

LinearSystem::Answer LinearSystem::solveWithoutChoices() const {
  Propagator bounds(*this);
  if (contradictory || !bounds.propagate())
    return {Answer::Empty};
  if (Propagator greedy = bounds; greedy.findSolution())
    return {Answer::Solved, greedy.low};
  return solveExactly(bounds);
}

/// Whether two forms bound one sum with a scaled term from both sides, as the
/// two that define a quotient by a large divisor do.
static bool defineQuotient(const LinearForm &lhs, const LinearForm &rhs) {
  LinearForm sum = lhs;
  return llvm::any_of(lhs.terms,
                      [](auto term) {
                        return std::abs(term.coefficient) > kMaxSmallDivisor;
                      }) &&
         sum.add(rhs) && sum.terms.empty();
}

LinearSystem::Answer
LinearSystem::solveExactly(const Propagator &bounds) const {
  // Variables that propagation has fixed become constants.
  SmallVector<int> columns;
  unsigned numColumns = 0;
  for (auto [least, most] : llvm::zip(bounds.low, bounds.high))
    columns.push_back(least == most ? -1 : numColumns++);
  // Basis reduction can take minutes on the digits of a tiled address.
  unsigned numQuotients = 0;
  for (auto [position, constraint] : llvm::enumerate(constraints))
    numQuotients +=
        llvm::any_of(ArrayRef(constraints).take_front(position),
                     [&](const Constraint &other) {
                       return defineQuotient(constraint.form, other.form);
                     });
  if (numColumns > kMaxExactVariables || numQuotients > kMaxExactQuotients ||
      constraints.size() > kMaxExactConstraints)
    return {Answer::Unknown};

  using llvm::DynamicAPInt;
  presburger::IntegerPolyhedron set(
      presburger::PresburgerSpace::getSetSpace(numColumns));
  for (const auto &[form, isEquality] : constraints) {
    SmallVector<DynamicAPInt, 8> row(numColumns + 1);
    row.back() = form.constant;
    for (auto [variable, coefficient] : form.terms) {
      if (columns[variable] >= 0)
        row[columns[variable]] = coefficient;
      else
        row.back() += DynamicAPInt(coefficient) * bounds.low[variable];
    }
    if (isEquality)
      set.addEquality(row);
    else
      set.addInequality(row);
  }
  auto sample = set.findIntegerSample();
  if (!sample)
    return {Answer::Empty};

  Answer answer = {Answer::Solved, bounds.low};
  for (auto [value, column] : llvm::zip(answer.solution, columns)) {
    if (column < 0)
      continue;
    if (abs((*sample)[column]) > INT64_MAX)
      return {Answer::Unknown};
    value = int64_t((*sample)[column]);
  }
  return answer;
}
