//===- Planner.h - The cheapest ops for a term ------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SIMPLIFY_PLANNER_H
#define TILEIR_LIB_TRANSFORMS_SIMPLIFY_PLANNER_H

#include "Draft.h"
#include "Reader.h"

namespace mlir::tileir::terms {

/// A way to compute a value.
struct Recipe {
  enum Kind {
    Existing,
    Constant,
    Add,
    Sub,
    Mul,
    FloorDiv,
    CeilDiv,
    TruncDiv,
    ShiftRight,
    Remainder,
    Min,
    Max,
    Compare,
    Select,
    Cast,
  };
  Kind kind;
  Type type;
  SmallVector<const Recipe *, 3> operands;
  /// How the operands are read, where that matters.
  bool isSigned = false;
  /// A constant's number, or what a division or extremum gives.
  std::optional<Term> term;
  Value value;
  arith::CmpIPredicate predicate = arith::CmpIPredicate::eq;
  /// The new ops, and the old ones that only this recipe keeps alive.
  unsigned cost = 0;
  unsigned height = 0;
};

/// The values in scope, other than those that feed the root, whose
/// `Reading::bits` are a given term.
using FindValuesFn = function_ref<SmallVector<Value>(const Term &)>;

/// Searches for cheap ways to compute terms in place of one op, the root.
///
/// A recipe is right whenever the root is not poison, and never has undefined
/// behaviour that the root lacks. Sums and products may wrap on the way; each
/// operand of anything else is proved to fit its type.
class Planner {
public:
  /// `operands` are those that the recipes stand in for, and the reader's
  /// premises must be the root's. With an `affineRole`, recipes are affine
  /// expressions, exact rather than wrapping, on values that can fill the role.
  Planner(Reader &reader, Operation *root, ValueRange operands,
          FindValuesFn findValues, AffineRoles &roles,
          std::optional<AffineRole> affineRole);

  /// The best recipe that was found, or null.
  const Recipe *plan(const Term &term, Type type);
  /// What the operands cost, in the measure of `Recipe::cost`.
  unsigned getOperandsPrice() const { return operandsPrice; }
  /// The overflow flags on any op that feeds the root, or on the root.
  arith::IntegerOverflowFlags getFlagsSeen() const { return flagsSeen; }

private:
  /// A value that feeds the root, and so is not poison unless the root is.
  struct Source {
    Value value;
    /// Its bits, or for an affine recipe its signed number.
    Term term;
    /// The source is an arm of a select that takes it if this is 1.
    Term guard;
    unsigned price;
    /// Whether it may do better than building its term afresh.
    bool isWorthReusing;
    /// The numbers, signed or unsigned, that it is known to be.
    SmallVector<const Term *, 2> numbers;
  };
  /// The best of the recipes offered.
  struct Choice {
    void offer(const Recipe *recipe);
    const Recipe *best = nullptr;
  };

  // Planner.cpp
  void collectSources(ValueRange operands);
  void noteOp(Operation *op);
  bool isUsable(Value value);
  bool isAvailable(const Source &source) const {
    return source.guard == 1 || source.guard == guard;
  }
  bool isNoMorePoisonous(Value value, unsigned depth = 0);
  Term normalize(const Term &term, Type type);
  std::optional<bool> chooseSignedness(ArrayRef<Term> terms, Type type,
                                       bool prefersSigned);
  const Recipe *make(Recipe recipe);
  const Recipe *makeExisting(Value value);
  const Recipe *makeConstant(const Integer &number, Type type);
  const Recipe *makeCast(const Recipe *source, Type type, bool isSigned);
  void offerExisting(Choice &choice, const Term &term, Type type);
  void offerCasts(Choice &choice, const Term &term, Type type);

  // PlanSums.cpp
  const Recipe *scale(const Recipe *part, const Integer &factor);
  const Recipe *combine(const Recipe *part, const Integer &factor,
                        const Term &rest);
  void offerSums(Choice &choice, const Term &term, Type type);
  void offerReuse(Choice &choice, const Term &term, Type type);
  void offerFactorings(Choice &choice, const Term &term, Type type);

  // PlanDivisions.cpp
  SmallVector<Term, 4> getCongruentDividends(const Term &dividend,
                                             const Integer &divisor);
  const Recipe *planDivision(Recipe::Kind kind, Atom::Kind rounding,
                             const Term &dividend, const Term &divisor,
                             const Term &result, Type type);
  const Recipe *planDivisionBySymbol(Recipe recipe, const Term &dividend,
                                     const Term &divisor);
  void offerQuotients(Choice &choice, const Atom *atom, const Term &term,
                      Type type);
  void offerRemainders(Choice &choice, const Atom *atom, const Term &term,
                       Type type);

  // PlanOrder.cpp
  void offerExtrema(Choice &choice, const Atom *atom, const Term &term,
                    Type type);
  void offerExtremumVariants(Choice &choice, const Atom *atom, const Term &term,
                             Type type);
  const Recipe *planExtremum(Atom::Kind kind, ArrayRef<Term> operands,
                             bool isSigned, Type type);
  void offerGroupings(Choice &choice, Atom::Kind kind, ArrayRef<Term> operands,
                      bool isSigned, Type type);
  SmallVector<Term> getLeftSides(const Term &difference, Type type);
  const Recipe *planCondition(const Atom *atom, bool holds, Type type);
  const Recipe *planSelect(const Atom *atom, Type type);

  bool isAffine() const { return affineRole.has_value(); }
  /// Once this is false, only the plainest recipe is tried for each term.
  bool canExplore() const { return budget > 0; }

  Reader &reader;
  Algebra &algebra;
  FindValuesFn findValues;
  AffineRoles &roles;
  std::optional<AffineRole> affineRole;

  SmallVector<Source, 0> sources;
  llvm::SmallDenseMap<Value, unsigned, 16> prices;
  unsigned operandsPrice = 0;
  /// Of the root and what feeds it: their types, and the ops that divide.
  SmallVector<Type, 2> types;
  SmallVector<Operation *, 2> divisions;
  arith::IntegerOverflowFlags flagsSeen = arith::IntegerOverflowFlags::none;
  bool hasSeenShift = false;

  /// The condition of the select whose arm is being planned, or 1.
  Term guard = 1;
  int budget = 150;
  struct Plan {
    Type type;
    Term guard;
    const Recipe *recipe;
  };
  std::unordered_multimap<Term, Plan, Term::Hash> plans;
  std::deque<Recipe> recipes;
};

/// Drafts arith ops for `recipe`, with those of `flags` that can be proved.
Value draftArith(Draft &draft, Reader &reader, const Recipe &recipe,
                 arith::IntegerOverflowFlags flags);

struct AffineApplication {
  AffineMap map;
  SmallVector<Value> operands;
};
/// A map with a result for each recipe, or with a `splitKind`, for each operand
/// of that extremum. `symbols` are values that may be used as such.
std::optional<AffineApplication>
draftMap(Draft &draft, ArrayRef<const Recipe *> recipes, ValueRange symbols,
         std::optional<Recipe::Kind> splitKind = std::nullopt);
/// Drafts affine ops for `recipe`; null if it can't be written as such.
Value draftAffine(Draft &draft, const Recipe &recipe, ValueRange symbols);

} // namespace mlir::tileir::terms

#endif // TILEIR_LIB_TRANSFORMS_SIMPLIFY_PLANNER_H
