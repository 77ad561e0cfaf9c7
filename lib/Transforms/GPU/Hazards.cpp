//===- Hazards.cpp - When threads depend on each other --------------------===//

#include "Hazards.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Dependence.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/Kernel.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::tileir;

SmallVector<Access, 0> tileir::getVisibleAccesses(Operation *op) {
  auto kernel = op->getParentOfType<gpu::LaunchOp>();
  SmallVector<Access, 0> accesses = collectAccesses(op);
  llvm::erase_if(accesses, [&](const Access &access) {
    // These ops are part of a pipeline, which orders them itself.
    if (isa<gpu::BarrierOp>(access.op) ||
        isa_and_nonnull<NVVM::NVVMDialect>(access.op->getDialect()))
      return true;
    Value buffer = access.memref ? getBuffer(access.memref) : Value();
    return buffer && isAllocation(buffer) && isDefinedInside(buffer, kernel);
  });
  return accesses;
}

namespace {
/// The part of the pool that a memref is in.
struct Tenancy {
  PlaceOp place;
  bool isRing = false;

  int64_t getStart() { return *getConstantIntValue(place.getOffset()); }
  int64_t getEnd() { return getStart() + getBufferBytes(place); }
};
} // namespace

static Tenancy getTenancy(Value memref) {
  Tenancy tenancy;
  for (; memref; memref = getViewSource(memref))
    if (auto place = memref.getDefiningOp<PlaceOp>())
      tenancy = {place, /*isRing=*/!!tenancy.place};
  return tenancy;
}

bool tileir::needsBarrier(const Access &first, Operation *firstScope,
                          const Access &second, Operation *secondScope,
                          ForOp laterIn) {
  if (!first.isWrite && !second.isWrite)
    return false;
  Tenancy lhs = getTenancy(first.memref), rhs = getTenancy(second.memref);
  if (lhs.place && rhs.place) {
    if (lhs.place != rhs.place)
      return lhs.getStart() < rhs.getEnd() && rhs.getStart() < lhs.getEnd();
    if (lhs.isRing)
      return false;
  } else if (lhs.place || rhs.place) {
    // Only a memref of unknown origin can be a shared buffer too.
    Value other = lhs.place ? second.memref : first.memref;
    return !other || !isIdentified(getOrigin(other));
  } else if (first.memref && second.memref &&
             isIdentified(getOrigin(first.memref)) &&
             isIdentified(getOrigin(second.memref))) {
    // Iterations on blocks are independent, and so is the order of sums.
    if ((laterIn && laterIn.isOnGpuBlocks()) ||
        (isa<AtomicAddOp>(first.op) && isa<AtomicAddOp>(second.op)))
      return false;
  }

  AccessPair pair(first, firstScope, second, secondScope);
  auto mayMeet = [&](std::optional<Direction> threads) {
    SmallVector<Direction, 2> directions;
    if (threads)
      directions.push_back(*threads);
    // A block's next iteration finds its shared buffers as it left them.
    if (laterIn && !laterIn.isOnGpuBlocks())
      directions.emplace_back(laterIn.getInductionVar(), Direction::Later);
    return pair.find(directions).has_value();
  };
  auto kernel = first.op->getParentOfType<gpu::LaunchOp>();
  for (auto [size, from, to] :
       llvm::zip(getThreadShape(kernel), getThreadLoopsAround(first.op),
                 getThreadLoopsAround(second.op))) {
    if (size == 1 || (from && from == to && !firstScope->isAncestor(from)))
      continue;
    // What is not bound to an axis runs on all its threads.
    if (!from || !to)
      return mayMeet(std::nullopt);
    for (Direction::Sign sign : {Direction::Earlier, Direction::Later})
      if (mayMeet(
              Direction(from.getInductionVar(), to.getInductionVar(), sign)))
        return true;
  }
  return false;
}
