//===- Flow.cpp - What a load may see of a loop's writes ------------------===//

#include "TileIR/Transforms/Flow.h"

#include "TileIR/Dialect/Tile/TileOps.h"

using namespace mlir;
using namespace mlir::tileir;

/// A conflict in which `write` does not run after `load`.
static std::optional<Conflict>
findUnlessLater(const Access &write, const Access &load, Operation *scope) {
  AccessPair pair(write, load, scope);
  SmallVector<Operation *> common;
  for (Operation *op = load.op; op != scope;)
    if ((op = op->getParentOp())->isProperAncestor(write.op))
      common.push_back(op);

  SmallVector<Direction> directions;
  for (Operation *op : llvm::reverse(common)) {
    if (isa<GuardOp>(op))
      continue;
    auto loop = dyn_cast<ForOp>(op);
    if (!loop || !loop.isOrdered())
      return pair.find(directions);
    directions.emplace_back(loop.getInductionVar(), Direction::Later);
    if (std::optional<Conflict> conflict = pair.find(directions))
      return conflict;
    directions.back().sign = Direction::Same;
  }
  if (!common.empty()) {
    Block &body = common.front()->getRegion(0).front();
    if (body.findAncestorOpInBlock(*load.op)->isBeforeInBlock(
            body.findAncestorOpInBlock(*write.op)))
      return std::nullopt;
  }
  return pair.find(directions);
}

std::optional<Conflict> tileir::findEarlierWrite(const Access &load,
                                                 Operation *scope) {
  for (const Access &other : collectAccesses(scope))
    if (other.isWrite)
      if (std::optional<Conflict> conflict =
              findUnlessLater(other, load, scope))
        return conflict;
  return std::nullopt;
}
