//===- AccessSpace.cpp - An access over the loops of a scope --------------===//

#include "TileIR/Analysis/AccessSpace.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

using namespace mlir;
using namespace mlir::tileir;

bool tileir::isParametric(const IndexExpr &expr, ParameterTest isParameter) {
  return expr.isValid() && !expr.anyAtom([&](const Atom &atom) {
    return atom.getKind() == Atom::Kind::Counter ||
           (atom.getValue() && !isParameter(atom));
  });
}

AccessSpace AccessSpace::get(Operation *op, const Footprint &footprint,
                             Block *scope, FootprintReader &reader) {
  AccessSpace space = {footprint.subscripts, {}};
  space.sizes.append(footprint.extents);
  space.starts.resize(space.sizes.size());
  SmallVector<Block *> blocks;
  for (; op->getBlock() != scope; op = op->getParentOp())
    blocks.push_back(op->getBlock());

  llvm::SmallDenseMap<Value, IndexExpr> variables;
  auto inCounters = [&](const IndexExpr &expr) {
    return expr.substitute([&](Value value) {
      auto found = variables.find(value);
      return found != variables.end() ? std::optional(found->second)
                                      : std::nullopt;
    });
  };
  // Only what feeds the subscripts is known not to wrap at any width.
  auto read = [&](IndexExpr expr, bool feedsSubscript = false) {
    for (const auto &[value, definition] : footprint.definitions)
      expr = expr.substitute(value, definition);
    return inCounters(feedsSubscript ? reader.refineSubscript(expr)
                                     : reader.refine(expr));
  };

  for (Block *block : llvm::reverse(blocks)) {
    auto parent = dyn_cast<IterationDomainOpInterface>(block->getParentOp());
    space.isUnconditional &= parent && block->isEntryBlock();
    if (!parent)
      continue;
    IterationDomain domain = parent.getIterationDomain(*block->getParent());
    for (const IterationDomain::Loop &loop : domain.loops) {
      bool feeds =
          llvm::any_of(footprint.subscripts, [&](const IndexExpr &expr) {
            return expr.uses(loop.variable);
          });
      IndexExpr lower = read(loop.lower, feeds), step = read(loop.step, feeds);
      IndexExpr size = IndexExpr::quotient(read(loop.upper, feeds) - lower - 1,
                                           IndexExpr::max(step, 1)) +
                       1;
      IndexExpr counter = IndexExpr::counter(space.sizes.size());
      if (size.isValid())
        variables[loop.variable] = lower + IndexExpr::multiply(counter, step);
      space.sizes.push_back(size);
      space.starts.push_back(size.isValid() && step == 1 ? lower : 0);
    }
    for (const IndexExpr &condition :
         llvm::concat<IndexExpr>(domain.conditions, domain.consequences))
      space.conditions.push_back(read(condition));
    space.isUnconditional &= domain.isExact && domain.conditions.empty();
  }
  for (IndexExpr &expr : llvm::concat<IndexExpr>(space.subscripts, space.sizes))
    expr = inCounters(expr);
  return space;
}

SmallVector<IndexExpr> AccessSpace::getConstraints() const {
  SmallVector<IndexExpr> constraints(conditions.begin(), conditions.end());
  for (auto [number, size] : llvm::enumerate(sizes)) {
    IndexExpr counter = IndexExpr::counter(number);
    constraints.append({counter, size - 1 - counter});
  }
  llvm::erase_if(constraints,
                 [](const IndexExpr &expr) { return !expr.isValid(); });
  return constraints;
}

std::optional<StridedForm> StridedForm::get(IndexExpr expr,
                                            ArrayRef<IndexExpr> sizes,
                                            ParameterTest isParameter) {
  StridedForm form;
  for (auto [number, size] : llvm::enumerate(sizes)) {
    auto [stride, rest] =
        expr.factorOut(IndexExpr::counter(number).getTerms().front().atom);
    if (!isParametric(stride, isParameter) ||
        (stride != 0 && !isParametric(size, isParameter)))
      return std::nullopt;
    form.loops.push_back({size, stride});
    expr = std::move(rest);
  }
  form.offset = std::move(expr);
  if (!isParametric(form.offset, isParameter))
    return std::nullopt;
  return form;
}

/// Whether the magnitude of `lhs` is known to be the greater. A stride that is
/// a multiple of another, as that of a row is of an element's, counts as
/// greater.
static bool isLongerStride(const IndexExpr &lhs, const IndexExpr &rhs) {
  if (lhs.getConstant() && rhs.getConstant())
    return std::abs(lhs.getOffset()) > std::abs(rhs.getOffset());
  if (rhs == 1 || rhs == -1)
    return true;
  if (lhs.getTerms().size() != 1 || rhs.getTerms().size() != 1 ||
      lhs.getOffset() || rhs.getOffset())
    return false;
  const IndexExpr::Term &left = lhs.getTerms()[0], &right = rhs.getTerms()[0];
  if (left.atom == right.atom)
    return std::abs(left.coefficient) > std::abs(right.coefficient);
  return std::abs(left.coefficient) >= std::abs(right.coefficient) &&
         lhs.factorOut(right.atom).second == 0;
}

void StridedForm::normalize() {
  // Two empty loops must not make one that runs.
  auto join = [](const IndexExpr &outer, const IndexExpr &inner) {
    bool mayBothBeNegative =
        !(outer.getConstant() >= 0) && !(inner.getConstant() >= 0);
    Prover prover;
    if (mayBothBeNegative && !prover.provesAtMost(0, outer) &&
        !prover.provesAtMost(0, inner))
      return IndexExpr::multiply(IndexExpr::max(outer, 0), inner);
    return IndexExpr::multiply(outer, inner);
  };
  SmallVector<Loop, 2> sorted;
  IndexExpr repeats = 1;
  for (const Loop &loop : loops) {
    if (loop.stride == 0) {
      repeats = join(repeats, loop.size);
    } else if (loop.size != 1) {
      Loop *place = sorted.end();
      while (place != sorted.begin() &&
             isLongerStride(loop.stride, place[-1].stride))
        --place;
      sorted.insert(place, loop);
    }
  }
  loops.clear();
  for (const Loop &loop : sorted) {
    if (!loops.empty() &&
        loops.back().stride == IndexExpr::multiply(loop.size, loop.stride))
      loops.back() = {join(loops.back().size, loop.size), loop.stride};
    else
      loops.push_back(loop);
  }
  if (repeats != 1)
    loops.push_back({repeats, 0});
}

std::optional<StridedForm> tileir::getNormalForm(const Access &access,
                                                 Block *scope,
                                                 ParameterTest isParameter,
                                                 FootprintReader &reader) {
  Footprint footprint = reader.read(access);
  if (!access.subscripts || !footprint.isExact ||
      !isIdentified(footprint.memref))
    return std::nullopt;
  AccessSpace space = AccessSpace::get(access.op, footprint, scope, reader);
  IndexExpr position;
  for (auto [dimension, subscript] : llvm::enumerate(space.subscripts))
    position = IndexExpr::multiply(
                   position, reader.getSize(footprint.memref, dimension)) +
               subscript;
  std::optional<StridedForm> form =
      StridedForm::get(position, space.sizes, isParameter);
  if (!form || !space.isUnconditional)
    return std::nullopt;
  // The lanes of a vector are the innermost loop.
  std::rotate(form->loops.begin(),
              form->loops.begin() + footprint.extents.size(),
              form->loops.end());
  form->normalize();
  if (llvm::any_of(form->loops, [&](const StridedForm::Loop &loop) {
        return !isParametric(loop.size, isParameter);
      }))
    return std::nullopt;
  return form;
}
