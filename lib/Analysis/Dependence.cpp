//===- Dependence.cpp - Which accesses keep their order -------------------===//

#include "TileIR/Analysis/Dependence.h"

#include "Nonlinear.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Analysis/Footprint.h"
#include "TileIR/Index/Invert.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

AccessPair::AccessPair(const Access &first, Operation *firstScope,
                       const Access &second, Operation *secondScope,
                       FootprintReader *reader)
    : firstOp(first.op), secondOp(second.op) {
  if ((!first.isWrite && !second.isWrite) ||
      !mayOverlap(first.memref, second.memref))
    return;

  auto varies = [=](Value value) {
    return isDefinedInside(value, firstScope) ||
           isDefinedInside(value, secondScope);
  };
  prover.emplace(varies);
  SmallVector<Value> firstLoops = getLoopVariables(firstOp, firstScope);
  SmallVector<Value> secondLoops = getLoopVariables(secondOp, secondScope);
  for (auto [from, to] : llvm::zip(firstLoops, secondLoops))
    prover->measureFrom(from, to);
  assumeDomain(*prover, firstOp, /*primed=*/false);
  assumeDomain(*prover, secondOp, /*primed=*/true);

  if (!first.memref || !second.memref) {
    doubt = "an op's effects on memory are not known";
    return;
  }
  Value buffer = getBuffer(first.memref);
  if (reader ? getOrigin(reader->getBuffer(buffer)) !=
                   getOrigin(reader->getBuffer(second.memref))
             : buffer != getBuffer(second.memref)) {
    doubt = "the two buffers may overlap";
    return;
  }
  // Each run of an allocation gives other memory.
  bool isFresh = isAllocation(buffer) && varies(buffer);
  if (isFresh)
    for (Value variable : getLoopVariables(buffer.getDefiningOp(), firstScope))
      prover->assumeEqual(IndexExpr::symbol(variable),
                          {IndexExpr::symbol(variable), /*primed=*/true});

  bool isOneView = first.subscripts && second.subscripts &&
                   first.memref == second.memref &&
                   (!varies(first.memref) || isAllocation(first.memref)) &&
                   hasDistinctElements(first.memref);
  if (isOneView) {
    assumeSameElement(first, second);
    nonlinear = std::make_shared<NonlinearFacts>();
    for (const IndexExpr &subscript :
         llvm::concat<const IndexExpr>(*first.subscripts, *second.subscripts))
      nonlinear->collect(subscript, varies);
  }
  if (reader) {
    compareFootprints(first, second, *reader, varies);
  } else if (!isOneView) {
    FootprintReader own;
    compareFootprints(first, second, own, varies);
  }
  if (isOneView)
    doubt = {};
}

void AccessPair::compareFootprints(const Access &first, const Access &second,
                                   FootprintReader &reader,
                                   function_ref<bool(Value)> varies) {
  Footprint lhs = reader.read(first), rhs = reader.read(second);
  if (!first.subscripts || !second.subscripts)
    doubt = "an op may touch any element of the buffer";
  if (!lhs.memref || !rhs.memref)
    return;
  if (lhs.memref != rhs.memref ||
      (varies(lhs.memref) && !isIdentified(lhs.memref))) {
    doubt = "the accesses go through different views of the buffer";
    return;
  }
  if (!lhs.hasDistinctElements || !rhs.hasDistinctElements) {
    doubt = "the buffer's strides may make it overlap itself";
    return;
  }
  lhs.assume(*prover, /*primed=*/false);
  rhs.assume(*prover, /*primed=*/true);
  for (auto [dimension, left, right] :
       llvm::enumerate(lhs.subscripts, rhs.subscripts)) {
    prover->assumeEqual(left, {right, /*primed=*/true});
    if (lhs.isExact) {
      prover->assumeAtMost(0, left);
      prover->assumeAtMost(left, reader.getSize(lhs.memref, dimension) - 1);
    }
  }
}

/// Where subscripts are the digits of one number, in any order, some sum of
/// their multiples is that number. Its equality is far easier to reason from.
static void assumeWithoutDivisions(Prover &prover, ArrayRef<IndexExpr> firsts,
                                   ArrayRef<IndexExpr> seconds) {
  SmallVector<std::pair<IndexExpr, IndexExpr>, 0> rows;
  for (auto [first, second] : llvm::zip(firsts, seconds))
    if (hasDivision(first))
      rows.emplace_back(first, second);
  while (!rows.empty()) {
    auto [first, second] = rows.pop_back_val();
    const auto *pivot = llvm::find_if(first.getTerms(), [](const auto &term) {
      return term.atom.getKind() == Atom::Kind::FloorDiv;
    });
    if (pivot == first.getTerms().end()) {
      prover.assumeEqual(first, {second, /*primed=*/true});
      continue;
    }
    for (auto &[lhs, rhs] : rows) {
      int64_t factor = 0;
      for (const IndexExpr::Term &term : lhs.getTerms())
        factor += term.atom == pivot->atom ? term.coefficient : 0;
      int64_t common = std::gcd(factor, pivot->coefficient);
      lhs = lhs * (pivot->coefficient / common) - first * (factor / common);
      rhs = rhs * (pivot->coefficient / common) - second * (factor / common);
    }
  }
}

void AccessPair::assumeSameElement(const Access &first, const Access &second) {
  size_t rank = first.subscripts->size();
  auto getSpan = [&](const Access &access, size_t dimension) -> int64_t {
    size_t leading = rank - std::min(rank, access.shape.size());
    return dimension < leading ? 1 : access.shape[dimension - leading];
  };
  for (auto [dimension, lhs, rhs] :
       llvm::enumerate(*first.subscripts, *second.subscripts)) {
    int64_t lhsSpan = getSpan(first, dimension);
    int64_t rhsSpan = getSpan(second, dimension);
    if (lhsSpan == 1 && rhsSpan == 1) {
      prover->assumeEqual(lhs, {rhs, /*primed=*/true});
      continue;
    }
    prover->assumeAtMost(lhs, {rhs + (rhsSpan - 1), /*primed=*/true});
    prover->assumeAtMost({rhs, /*primed=*/true}, lhs + (lhsSpan - 1));
  }
  if (first.shape.empty() && second.shape.empty())
    assumeWithoutDivisions(*prover, *first.subscripts, *second.subscripts);
}

std::optional<Conflict>
AccessPair::find(ArrayRef<Direction> directions,
                 function_ref<void(Prover &)> narrow) const {
  if (isUnrelated())
    return std::nullopt;
  Prover question = *prover;
  for (const Direction &direction : directions) {
    IndexExpr first = IndexExpr::symbol(direction.first);
    Prover::Operand second(IndexExpr::symbol(direction.second), true);
    if (direction.sign == Direction::Same)
      question.assumeEqual(first, second);
    else if (direction.sign == Direction::Later)
      question.assumeAtMost(first + 1, second);
    else
      question.assumeAtMost(second, first - 1);
  }
  if (narrow)
    narrow(question);
  if (nonlinear)
    nonlinear->assume(question);
  LinearSystem::Answer answer = question.solve();
  if (answer.kind == LinearSystem::Answer::Empty)
    return std::nullopt;

  Conflict conflict = {firstOp, secondOp, {}, {}, doubt};
  if (answer.kind == LinearSystem::Answer::Unknown && doubt.empty())
    conflict.doubt = "the question is too large to decide";
  if (!conflict.doubt.empty())
    return conflict;
  auto getIteration = [&](Operation *op, bool primed) {
    return llvm::map_to_vector(getLoopVariables(op), [&](Value variable) {
      return question.evaluate(variable, primed, answer).value_or(0);
    });
  };
  conflict.firstIteration = getIteration(firstOp, false);
  conflict.secondIteration = getIteration(secondOp, true);
  return conflict;
}
