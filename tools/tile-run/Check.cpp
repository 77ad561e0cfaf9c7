//===- Check.cpp - Comparing with the loops as written --------------------===//

#include "Check.h"

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/FormatVariadic.h"

#include <cfenv>
#include <random>

using namespace mlir;
using namespace mlir::tileir;
using llvm::Expected;
using llvm::formatv;

constexpr double kEpsilonsAllowed = 16;
constexpr double kSpreadsAllowed = 4;

static double getEpsilon(Type type) {
  auto floatType = dyn_cast<FloatType>(getNumberType(type));
  return floatType
             ? std::ldexp(1.0,
                          1 - static_cast<int>(floatType.getFPMantissaWidth()))
             : 0;
}

static bool hasFastMathFlags(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  arith::FastMathFlagsAttr flags =
      flagged ? flagged.getFastMathFlagsAttr() : nullptr;
  return flags && flags.getValue() != arith::FastMathFlags::none;
}

/// The epsilon of the floats that a tile op rounds in an open order, or 0.
static double getOpenOrderEpsilon(Operation *op) {
  using Kind = vector::CombiningKind;
  // Tensor cores keep only this much of a sum of fp8 products.
  constexpr double fp8SumEpsilon = 0x1p-13;
  if (auto dot = dyn_cast<DotOp>(op); dot && dot.getFactorType().isFloat(8))
    return fp8SumEpsilon;
  auto reduce = dyn_cast<ReduceOp>(op);
  if (isa<DotOp>(op) ||
      (reduce && llvm::is_contained({Kind::ADD, Kind::MUL}, reduce.getKind())))
    return getEpsilon(getElementTypeOf(op->getResult(0)));
  auto atomic = dyn_cast<AtomicAddOp>(op);
  return atomic ? getEpsilon(getElementTypeOf(atomic.getValue())) : 0;
}

/// A GPU has no libm, and its atomics come in any order.
static bool differsOnGpu(Operation *op) {
  using namespace math;
  return isa<memref::AtomicRMWOp>(op) ||
         (isa_and_present<MathDialect>(op->getDialect()) &&
          !isa<AbsFOp, CeilOp, CopySignOp, FloorOp, FmaOp, RoundEvenOp, RoundOp,
               RsqrtOp, SqrtOp, TruncOp>(op));
}

double tileir::getLooseEpsilon(Operation *function,
                               const CompileOptions &options) {
  double epsilon = 0, truncation = 0;
  SetVector<Operation *> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    reached[next]->walk([&](Operation *op) {
      epsilon = std::max(epsilon, getOpenOrderEpsilon(op));
      if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
          narrowing && op->getParentOfType<MapOp>())
        truncation = std::max(truncation, getEpsilon(narrowing.getType()));
      // An op that takes no flags may be lowered to ops that do.
      if (options.fastMath || hasFastMathFlags(op) ||
          (!options.chip.empty() && differsOnGpu(op)))
        for (TypeRange types :
             {TypeRange(op->getOperands()), TypeRange(op->getResults())})
          for (Type type : types)
            epsilon = std::max(epsilon, getEpsilon(type));
    });
    if (auto uses = SymbolTable::getSymbolUses(reached[next]))
      for (const SymbolTable::SymbolUse &use : *uses)
        if (Operation *symbol = SymbolTable::lookupNearestSymbolFrom(
                function->getParentOp(), use.getSymbolRef()))
          reached.insert(symbol);
  }
  // The least difference may move a truncated number to its neighbour.
  return epsilon > 0 ? std::max(epsilon, truncation) : 0;
}

namespace {
/// An element that is not the reference's.
struct Mismatch {
  size_t output;
  int64_t position;
  /// What is allowed for rounding the last few ops.
  double slack;
  /// The furthest that disturbing the reference has moved it.
  double spread = 0;

  double getTolerance() const { return slack + kSpreadsAllowed * spread; }
};

/// A way to disturb the reference by as much as rounding may.
struct Disturbance {
  int roundingMode;
  bool nudgesInputs;
};
} // namespace

/// The median magnitude of a sample of the elements that are finite and not
/// zero.
static double getTypicalMagnitude(const Array &array) {
  std::vector<double> magnitudes;
  for (int64_t position = 0; position < array.size();
       position += 1 + array.size() / 1021)
    if (double number = array.getNumber(position); std::isnormal(number))
      magnitudes.push_back(std::abs(number));
  llvm::sort(magnitudes);
  return magnitudes.empty() ? 0 : magnitudes[(magnitudes.size() - 1) / 2];
}

static void findMismatches(size_t output, const Array &actual,
                           const Array &expected, double looseEpsilon,
                           std::vector<Mismatch> &mismatches) {
  if (actual.bytes == expected.bytes)
    return;
  bool isLoose = looseEpsilon > 0 && isa<FloatType>(actual.elementType);
  double epsilon =
      isLoose ? std::max(looseEpsilon, getEpsilon(actual.elementType)) : 0;
  double typical = getTypicalMagnitude(expected);
  for (int64_t position = 0, size = actual.size(); position < size;
       ++position) {
    if (std::memcmp(actual.at(position), expected.at(position),
                    actual.elementBytes) == 0)
      continue;
    double got = actual.getNumber(position),
           wanted = expected.getNumber(position);
    double slack = std::isfinite(wanted) ? kEpsilonsAllowed * epsilon *
                                               (std::abs(wanted) + typical)
                                         : 0;
    if ((std::isnan(got) && std::isnan(wanted)) ||
        (isLoose && std::abs(got - wanted) <= slack))
      continue;
    mismatches.push_back({output, position, slack});
    if (looseEpsilon == 0)
      return;
  }
}

/// Moves each float to a random one of its neighbours.
static void nudge(Array &array, std::mt19937_64 &random) {
  auto type = dyn_cast<FloatType>(array.elementType);
  if (!type)
    return;
  for (int64_t position : llvm::seq(array.size())) {
    APFloat number(type.getFloatSemantics(), array.getBits(position));
    if (!number.isNormal())
      continue;
    number.next(/*nextDown=*/random() & 1);
    if (number.isFinite())
      array.setBits(position, number.bitcastToAPInt());
  }
}

static Expected<std::vector<Array>> runDisturbed(const Kernel &reference,
                                                 std::vector<Array> inputs,
                                                 Disturbance disturbance,
                                                 std::mt19937_64 &random) {
  if (disturbance.nudgesInputs)
    for (Array &input : inputs)
      nudge(input, random);
  std::fesetround(disturbance.roundingMode);
  Expected<std::vector<Array>> outputs = reference.run(inputs);
  std::fesetround(FE_TONEAREST);
  return outputs;
}

/// Drops the mismatches that the reference's own sensitivity to rounding
/// explains. Directed rounding adds up the error of every step of a sum, and
/// nudged inputs show cancellation.
static void excuseRounding(std::vector<Mismatch> &mismatches,
                           ArrayRef<Array> actual, ArrayRef<Array> expected,
                           const Kernel &reference, ArrayRef<Array> inputs) {
  constexpr Disturbance disturbances[] = {
      {FE_UPWARD, false}, {FE_DOWNWARD, false}, {FE_TOWARDZERO, true},
      {FE_UPWARD, true},  {FE_DOWNWARD, true},  {FE_TONEAREST, true}};
  std::mt19937_64 random;
  for (Disturbance disturbance : disturbances) {
    if (mismatches.empty())
      return;
    std::optional<std::vector<Array>> disturbed = llvm::expectedToOptional(
        runDisturbed(reference, inputs, disturbance, random));
    if (!disturbed)
      continue;
    for (Mismatch &mismatch : mismatches) {
      const Array &moved = (*disturbed)[mismatch.output],
                  &still = expected[mismatch.output];
      if (moved.shape != still.shape)
        continue;
      double distance = std::abs(moved.getNumber(mismatch.position) -
                                 still.getNumber(mismatch.position));
      if (std::isfinite(distance))
        mismatch.spread = std::max(mismatch.spread, distance);
    }
    llvm::erase_if(mismatches, [&](const Mismatch &mismatch) {
      double got = actual[mismatch.output].getNumber(mismatch.position);
      double wanted = expected[mismatch.output].getNumber(mismatch.position);
      // Two large integers may differ and yet be one double.
      return got != wanted && std::abs(got - wanted) <= mismatch.getTolerance();
    });
  }
}

llvm::Error tileir::check(ArrayRef<Array> outputs, const Kernel &reference,
                          ArrayRef<Array> inputs, double looseEpsilon) {
  Expected<std::vector<Array>> expected = reference.run(inputs);
  if (!expected)
    return llvm::createStringError("with the loops as written, " +
                                   llvm::toString(expected.takeError()));

  std::vector<Mismatch> mismatches;
  for (auto [output, got, wanted] : llvm::enumerate(outputs, *expected)) {
    if (got.shape != wanted.shape)
      return llvm::createStringError(
          formatv("{0} has the shape {1}, but the loops as written give {2}",
                  reference.describeOutput(output), formatShape(got.shape),
                  formatShape(wanted.shape)));
    findMismatches(output, got, wanted, looseEpsilon, mismatches);
  }
  if (looseEpsilon > 0)
    excuseRounding(mismatches, outputs, *expected, reference, inputs);
  if (mismatches.empty())
    return llvm::Error::success();

  const Mismatch &first = mismatches.front();
  const Array &got = outputs[first.output];
  SmallVector<int64_t> indices =
      delinearize(first.position, computeStrides(got.shape));
  std::string message =
      formatv("{0}[{1}] is {2}, but the loops as written give {3}",
              reference.describeOutput(first.output),
              llvm::iterator_range(indices), got.format(first.position),
              (*expected)[first.output].format(first.position));
  if (looseEpsilon > 0)
    message += formatv(" (tolerance {0:e})", first.getTolerance());
  return llvm::createStringError(message);
}
