//===- Reader.h - Integer values as terms -----------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SIMPLIFY_READER_H
#define TILEIR_LIB_TRANSFORMS_SIMPLIFY_READER_H

#include "TileIR/Index/TermAlgebra.h"
#include "TileIR/Interfaces/ConditionalInterface.h"

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace mlir::tileir::terms {

/// The width of an integer or index, or of the elements of a static shape of
/// them. It is 0 for every type that the simplifier leaves alone.
unsigned getWidth(Type type);

/// An i1 of the shape of `type`.
Type getBooleanLike(Type type);

/// The operands of `map` that its results mention.
SmallVector<Value> getUsedOperands(AffineMap map, ValueRange operands);

/// What a value is, as long as it is not poison.
struct Reading {
  /// Agrees with the value in the low bits.
  Term bits;
  /// The value as an unsigned and as a signed number, if it didn't wrap.
  std::optional<Term> exact[2];
  /// Terms that are 0 or more: what the flags behind the value promise.
  SmallVector<const Term *, 0> premises;
  /// The longest path to a symbol or constant. Above 0, the value is poison if
  /// an operand is, leaving aside the arms of a select.
  unsigned height = 0;
};

/// Turns values into terms, under the facts of the regions around them.
class Reader {
public:
  /// Asked for a value that it has not visited, a reader goes back over at most
  /// `lookBack` ops. What it finds holds only under the facts of that moment.
  explicit Reader(unsigned lookBack) : lookBack(lookBack) {}
  void setLookBack(unsigned numOps) { lookBack = numOps; }

  Algebra algebra;

  /// Reads the results of `op`.
  void visit(Operation *op);
  const Reading &read(Value value);
  /// The number that `value` is, under the current facts and premises.
  Term readAs(Value value, bool isSigned);
  /// Makes the premises those of `values`.
  void assumeNotPoison(ValueRange values);
  /// The results of `map`, unless too large. Makes the premises theirs.
  std::optional<SmallVector<Term>> readMap(AffineMap map, ValueRange operands);

  /// Adds the facts that hold throughout `region`, and reads its loop
  /// variables.
  void enter(Region &region);
  /// Whether `condition` holds, if the facts tell.
  std::optional<bool> decide(const BranchCondition &condition);
  /// 1 if the constraint of an integer set is met, else 0.
  Term meetsConstraint(const Term &constraint, bool isEquality);

private:
  void record(Value value, Reading reading);
  Reading makeSymbol(Value value, const ConstantIntRanges &range);
  void inferRanges(Operation *op);
  ConstantIntRanges getRange(Value value);

  void addPremise(const Term &term);
  void addPremises(const Term &term, const Interval &range);
  /// Makes `term` the reading: in `encoding` if it `fits` or is proved to.
  void state(Reading &reading, const Term &term, Encoding encoding, bool fits);

  std::optional<Reading> readOp(Operation *op);
  std::optional<Reading> readRingOp(Operation *op);
  std::optional<Reading> readDivision(Operation *op);
  std::optional<Reading> readBitwise(Operation *op);
  std::optional<Reading> readSelect(arith::SelectOp op);
  std::optional<Term> readChoice(arith::SelectOp op);
  Reading readExact(const Term &term, Encoding encoding);
  std::optional<Term> readExpr(AffineExpr expr, ArrayRef<Term> inputs,
                               unsigned numDims);
  Term multiply(const Term &lhs, const Term &rhs);
  void addDivisionPremises(Atom::Kind rounding, const Term &dividend,
                           const Term &divisor, unsigned width);

  Term getSlack(const Comparison &comparison);
  Term compare(const Comparison &comparison);
  std::optional<bool> decide(Value condition, unsigned depth);
  void assume(Value condition, bool holds, unsigned depth = 0);
  void assume(Comparison comparison, bool holds);
  void assume(const SetMembership &membership, bool holds);
  void assumeNonNegative(const Term &term);
  void assumeTrue(const Term &condition);
  void keepPremises();
  void enterLoop(Value variable, const Term &lower, const Term &upper,
                 const Term &step, bool isSigned);
  void enterAffineLoop(Value variable, AffineMap lowerMap, ValueRange lowers,
                       AffineMap upperMap, ValueRange uppers, int64_t step);

  unsigned lookBack;
  std::deque<Reading> storage;
  std::deque<Term> premiseStorage;
  DenseMap<Value, const Reading *> readings;
};

} // namespace mlir::tileir::terms

#endif // TILEIR_LIB_TRANSFORMS_SIMPLIFY_READER_H
