//===- Reduction.cpp - Recognising reductions -----------------------------===//

#include "TileIR/Analysis/Reduction.h"

#include "TileIR/Analysis/Access.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;
using Kind = vector::CombiningKind;

/// How the owner of `accumulator` combines it with its other operands.
static std::optional<Kind> getKind(OpOperand &accumulator) {
  auto addsAt = [&](unsigned position) {
    return accumulator.getOperandNumber() == position ? std::optional(Kind::ADD)
                                                      : std::nullopt;
  };
  return TypeSwitch<Operation *, std::optional<Kind>>(accumulator.getOwner())
      .Case<arith::AddFOp, arith::AddIOp>([](auto) { return Kind::ADD; })
      .Case<arith::SubFOp, arith::SubIOp>([&](auto) { return addsAt(0); })
      .Case([&](math::FmaOp) { return addsAt(2); })
      .Case<arith::MulFOp, arith::MulIOp>([](auto) { return Kind::MUL; })
      .Case([](arith::AndIOp) { return Kind::AND; })
      .Case([](arith::OrIOp) { return Kind::OR; })
      .Case([](arith::XOrIOp) { return Kind::XOR; })
      .Case([](arith::MinSIOp) { return Kind::MINSI; })
      .Case([](arith::MaxSIOp) { return Kind::MAXSI; })
      .Case([](arith::MinUIOp) { return Kind::MINUI; })
      .Case([](arith::MaxUIOp) { return Kind::MAXUI; })
      .Case([](arith::MinNumFOp) { return Kind::MINNUMF; })
      .Case([](arith::MaxNumFOp) { return Kind::MAXNUMF; })
      .Case([](arith::MinimumFOp) { return Kind::MINIMUMF; })
      .Case([](arith::MaximumFOp) { return Kind::MAXIMUMF; })
      .Default([](auto) { return std::nullopt; });
}

static std::optional<Reduction> matchFromLoad(memref::LoadOp load) {
  // Narrower floats may lack the infinities and zeros that identities need.
  Type type = load.getType();
  if (!type.isIntOrIndex() &&
      !(isa<FloatType>(type) && type.getIntOrFloatBitWidth() >= 16))
    return std::nullopt;

  Reduction reduction = {load};
  for (Value value = load; value.hasOneUse();) {
    OpOperand &use = *value.use_begin();
    if (use.getOwner()->getBlock() != load->getBlock())
      break;
    if ((reduction.store = dyn_cast<memref::StoreOp>(use.getOwner()))) {
      if (reduction.combiners.empty() ||
          !getAccess(load).hasSameAddress(getAccess(reduction.store)))
        break;
      return reduction;
    }
    std::optional<Kind> kind = getKind(use);
    if (!kind || (!reduction.combiners.empty() && kind != reduction.kind))
      break;
    reduction.kind = *kind;
    reduction.combiners.push_back(use.getOwner());
    value = use.getOwner()->getResult(0);
  }
  return std::nullopt;
}

std::optional<Reduction> Reduction::match(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return matchFromLoad(load);
  auto store = dyn_cast<memref::StoreOp>(op);
  if (!store)
    return std::nullopt;
  // Single uses make a tree of what is searched.
  SmallVector<Value> pending = {store.getValue()};
  while (!pending.empty()) {
    Operation *producer = pending.pop_back_val().getDefiningOp();
    if (!producer || !producer->hasOneUse())
      continue;
    if (auto load = dyn_cast<memref::LoadOp>(producer)) {
      if (load.getMemref() == store.getMemref())
        if (std::optional<Reduction> reduction = matchFromLoad(load))
          return reduction;
      continue;
    }
    for (OpOperand &operand : producer->getOpOperands())
      if (getKind(operand))
        pending.push_back(operand.get());
  }
  return std::nullopt;
}

arith::FastMathFlagsAttr Reduction::getFlags() const {
  arith::FastMathFlags flags = arith::bitEnumClear(
      arith::FastMathFlags::fast,
      arith::FastMathFlags::nnan | arith::FastMathFlags::ninf);
  for (Operation *op : combiners) {
    auto floating = dyn_cast<arith::ArithFastMathInterface>(op);
    if (!floating)
      return nullptr;
    flags = flags & floating.getFastMathFlagsAttr().getValue();
  }
  return arith::FastMathFlagsAttr::get(load->getContext(), flags);
}

static bool hasFlag(arith::FastMathFlagsAttr flags, arith::FastMathFlags flag) {
  return arith::bitEnumContainsAll(flags.getValue(), flag);
}

bool Reduction::isReorderable() const {
  arith::FastMathFlagsAttr flags = getFlags();
  if (!flags || kind == Kind::MINIMUMF || kind == Kind::MAXIMUMF)
    return true;
  // Of two zeros, `maxnumf` and `minnumf` may give either.
  bool onlyZerosDiffer = kind == Kind::MINNUMF || kind == Kind::MAXNUMF;
  return hasFlag(flags, arith::FastMathFlags::reassoc) ||
         (onlyZerosDiffer && hasFlag(flags, arith::FastMathFlags::nsz));
}

void Reduction::prepareToReorder(RewriterBase &rewriter) const {
  auto none = arith::IntegerOverflowFlagsAttr::get(
      rewriter.getContext(), arith::IntegerOverflowFlags::none);
  arith::FastMathFlagsAttr flags = getFlags();
  for (Operation *op : combiners) {
    rewriter.modifyOpInPlace(op, [&] {
      if (auto integer =
              dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
        op->setAttr(integer.getIntegerOverflowAttrName(), none);
      else if (auto floating = dyn_cast<arith::ArithFastMathInterface>(op))
        op->setAttr(floating.getFastMathAttrName(), flags);
    });
  }
}

/// Whether `op` is a product that may go into a sum without being rounded.
static bool needsNoRounding(Operation *op) {
  auto product = dyn_cast_or_null<arith::MulFOp>(op);
  if (!product)
    return isa_and_nonnull<arith::MulIOp>(op);
  return hasFlag(product.getFastmathAttr(), arith::FastMathFlags::contract) ||
         llvm::all_of(op->getOperands(), [&](Value factor) {
           auto wide = factor.getDefiningOp<arith::ExtFOp>();
           return wide && 2 * wide.getIn().getType().getIntOrFloatBitWidth() <=
                              factor.getType().getIntOrFloatBitWidth();
         });
}

SmallVector<Reduction::Term, 1> Reduction::getTerms() const {
  SmallVector<Term, 1> terms;
  Operation *previous = load;
  for (Operation *op : combiners) {
    bool isFirst = op->getOperand(0).getDefiningOp() == previous;
    Term &term =
        terms.emplace_back(Term{op->getOperand(isFirst), nullptr,
                                isa<arith::SubFOp, arith::SubIOp>(op)});
    Operation *product = isa<math::FmaOp>(op) ? op : term.value.getDefiningOp();
    if (product == op || (kind == Kind::ADD && needsNoRounding(product))) {
      term.value = product->getOperand(0);
      term.factor = product->getOperand(1);
    }
    previous = op;
  }
  return terms;
}

std::pair<Value, Value> Reduction::Term::getNarrowFactors() const {
  auto peel = [](Value wide) {
    Operation *op = wide.getDefiningOp();
    return isa_and_nonnull<arith::ExtFOp, arith::ExtSIOp>(op)
               ? op->getOperand(0)
               : wide;
  };
  Value lhs = peel(value), rhs = peel(factor);
  // Integers and the narrowest floats lack the negatives of some numbers.
  Type type = lhs.getType();
  bool holdsBoth = type == rhs.getType() &&
                   (!isNegated || (isa<FloatType>(type) &&
                                   type.getIntOrFloatBitWidth() >= 16));
  return holdsBoth ? std::pair(lhs, rhs) : std::pair(value, factor);
}

static APInt getIntegerIdentity(Kind kind, unsigned width) {
  switch (kind) {
  case Kind::MUL:
    return {width, 1};
  case Kind::AND:
  case Kind::MINUI:
    return APInt::getAllOnes(width);
  case Kind::MINSI:
    return APInt::getSignedMaxValue(width);
  case Kind::MAXSI:
    return APInt::getSignedMinValue(width);
  default:
    return APInt::getZero(width);
  }
}

TypedAttr Reduction::getIdentity() const {
  Type type = load->getResult(0).getType();
  auto floatType = dyn_cast<FloatType>(type);
  if (!floatType)
    return IntegerAttr::get(
        type, getIntegerIdentity(kind, type.isIndex()
                                           ? IndexType::kInternalStorageBitWidth
                                           : type.getIntOrFloatBitWidth()));
  if (kind == Kind::ADD || kind == Kind::MUL)
    return FloatAttr::get(type, kind == Kind::ADD ? -0.0 : 1.0);

  const llvm::fltSemantics &semantics = floatType.getFloatSemantics();
  if (kind == Kind::MINNUMF || kind == Kind::MAXNUMF)
    return FloatAttr::get(type, APFloat::getQNaN(semantics));
  return FloatAttr::get(type,
                        APFloat::getInf(semantics, kind == Kind::MAXIMUMF));
}
