//===- Enclose.cpp - The box around one access ----------------------------===//

#include "Enclose.h"

#include "TileIR/Index/Maximize.h"

using namespace mlir;
using namespace mlir::tileir;

static Atom getCounter(unsigned number) {
  return IndexExpr::counter(number).getTerms().front().atom;
}

/// If the atom divides a counter whose size is a multiple of the divisor,
/// splits that into two digits.
static bool splitCounter(AccessSpace &space, const Atom &atom,
                         unsigned number) {
  int64_t divisor = atom.getNumber();
  if (atom.getKind() != Atom::Kind::FloorDiv ||
      atom.getOperands()[0] != IndexExpr::counter(number) ||
      space.sizes[number].mod(divisor) != 0)
    return false;
  IndexExpr high = IndexExpr::counter(number);
  IndexExpr whole = high * divisor + IndexExpr::counter(space.sizes.size());
  for (IndexExpr &subscript : space.subscripts)
    subscript = subscript.replace([&](const Atom &part) {
      return part == atom                 ? std::optional(high)
             : part == getCounter(number) ? std::optional(whole)
                                          : std::nullopt;
    });
  space.sizes[number] = space.sizes[number].floorDiv(divisor);
  space.sizes.push_back(divisor);
  return true;
}

/// If the atom is the only use of a counter, and follows it in steps of 0 or 1,
/// makes the counter run over the atom's values.
static bool absorbCounter(AccessSpace &space, const Atom &atom, unsigned number,
                          ParameterTest isParameter) {
  Atom counter = getCounter(number);
  if (atom.getKind() == Atom::Kind::Product ||
      atom.getKind() == Atom::Kind::Quotient)
    return false;
  IndexExpr direction;
  for (const IndexExpr &operand : atom.getOperands()) {
    auto [stride, rest] = operand.factorOut(counter);
    if (!isParametric(rest, isParameter) || (stride != 0 && direction != 0))
      return false;
    direction = direction + stride;
  }
  if ((direction != 1 && direction != -1) ||
      llvm::any_of(space.subscripts, [&](const IndexExpr &subscript) {
        return subscript.replace(atom, 0).uses(counter);
      }))
    return false;
  IndexExpr low = IndexExpr(atom).replace(counter, 0);
  IndexExpr high = IndexExpr(atom).replace(counter, space.sizes[number] - 1);
  if (direction == -1)
    std::swap(low, high);
  for (IndexExpr &subscript : space.subscripts)
    subscript = subscript.replace(atom, low + IndexExpr(counter));
  // The old size stays as a loop that does not move, since it may be empty.
  space.sizes.push_back(space.sizes[number]);
  space.sizes[number] = high - low + 1;
  return true;
}

/// Rewrites divisions, `min` and `max` of counters as counters, where that
/// keeps the set of elements. The space must be a rectangle.
static void replaceAtomsByCounters(AccessSpace &space,
                                   ParameterTest isParameter) {
  auto rewriteOne = [&] {
    // NOLINTNEXTLINE(performance-for-range-copy): the rewrite changes it.
    for (IndexExpr subscript : space.subscripts)
      if (subscript.anyAtom([&](const Atom &atom) {
            return !atom.getOperands().empty() &&
                   llvm::any_of(
                       llvm::seq(space.sizes.size()), [&](size_t number) {
                         return splitCounter(space, atom, number) ||
                                absorbCounter(space, atom, number, isParameter);
                       });
          }))
        return true;
    return false;
  };
  for (int budget = 8; budget > 0 && rewriteOne(); --budget)
    ;
}

static bool proves(const Prover &prover, const IndexExpr &slack) {
  return slack.getConstant() ? slack.getOffset() >= 0
                             : prover.provesAtMost(0, slack);
}

/// Sets `range` to that of `form`, and tells whether the form leaves no gap.
static bool encloseStrided(StridedForm form, Box::Range &range,
                           const Prover &runs) {
  range = {form.offset, form.offset};
  llvm::erase_if(form.loops, [](const StridedForm::Loop &loop) {
    return loop.stride == 0 || loop.size == 1;
  });
  bool areSignsKnown = true;
  for (auto &[size, stride] : form.loops) {
    IndexExpr reach = IndexExpr::multiply(stride, size - 1);
    if (proves(runs, stride)) {
      range.high = range.high + reach;
    } else if (proves(runs, stride * -1)) {
      range.low = range.low + reach;
      stride = stride * -1;
    } else {
      range = {range.low + IndexExpr::min(reach, 0),
               range.high + IndexExpr::max(reach, 0)};
      areSignsKnown = false;
    }
  }
  // Each next loop has to step no further than those before it cover.
  for (IndexExpr covered = 1; areSignsKnown && !form.loops.empty();) {
    auto *next = llvm::find_if(form.loops, [&](const StridedForm::Loop &loop) {
      return proves(runs, covered - loop.stride);
    });
    if (next == form.loops.end())
      break;
    covered = covered + IndexExpr::multiply(next->stride, next->size - 1);
    form.loops.erase(next);
  }
  return form.loops.empty();
}

/// Narrows `range` by elimination, which knows guards and triangles.
static void narrow(Box::Range &range, IndexExpr subscript,
                   const AccessSpace &space, ParameterTest isParameter,
                   const Prover &context, const Prover &runs) {
  // In the loops' own variables, a `max` at the start of one is two plain
  // bounds.
  SmallVector<IndexExpr> constraints = space.getConstraints();
  for (size_t number = space.starts.size(); number-- > 0;) {
    IndexExpr shifted = IndexExpr::counter(number) - space.starts[number];
    subscript = subscript.replace(getCounter(number), shifted);
    for (IndexExpr &constraint : constraints)
      constraint = constraint.replace(getCounter(number), shifted);
  }
  IndexExpr low =
      maximize(subscript * -1, constraints, isParameter, context) * -1;
  range.low = low.isValid() && range.low.isValid()
                  ? getGreatest(low, range.low, runs)
              : low.isValid() ? low
                              : range.low;
  range.high = getLeast(maximize(subscript, constraints, isParameter, context),
                        range.high, runs);
}

std::optional<Box> tileir::enclose(AccessSpace space, ParameterTest isParameter,
                                   const Prover &context) {
  bool isRectangle = space.conditions.empty() &&
                     llvm::all_of(space.sizes, [&](const IndexExpr &size) {
                       return isParametric(size, isParameter);
                     });
  Prover runs = context;
  for (const IndexExpr &constraint : space.getConstraints())
    runs.assumeAtMost(0, constraint);
  if (runs.isContradictory())
    return std::nullopt;
  AccessSpace linear = space;
  if (isRectangle)
    replaceAtomsByCounters(linear, isParameter);

  Box box = {{}, isRectangle && space.isUnconditional};
  SmallVector<unsigned> uses(linear.sizes.size());
  for (auto [subscript, original] :
       llvm::zip(linear.subscripts, space.subscripts)) {
    Box::Range &range = box.ranges.emplace_back(
        Box::Range{IndexExpr::invalid(), IndexExpr::invalid()});
    std::optional<StridedForm> form =
        StridedForm::get(subscript, linear.sizes, isParameter);
    box.isExact &= form && encloseStrided(*form, range, runs);
    if (!form || !isRectangle) {
      narrow(range, original, space, isParameter, context, runs);
      continue;
    }
    for (auto [count, loop] : llvm::zip(uses, form->loops))
      box.isExact &= loop.stride == 0 || loop.size == 1 || ++count == 1;
  }

  // An empty loop must make the box empty.
  Prover isInhabited = context;
  for (const Box::Range &range :
       box.isExact ? ArrayRef<Box::Range>(box.ranges) : ArrayRef<Box::Range>())
    isInhabited.assumeAtMost(range.low, range.high);
  box.isExact =
      box.isExact && llvm::all_of(linear.sizes, [&](const IndexExpr &size) {
        return proves(isInhabited, size - 1);
      });
  return box;
}
