//===- PoolSharedMemory.cpp - One pool for a block's buffers --------------===//

#include "TileIR/Transforms/GPU.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// Positions in the text of a kernel, both inclusive.
struct Lifetime {
  void cover(const Lifetime &other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
  bool meets(const Lifetime &other) const {
    return first <= other.last && other.first <= last;
  }

  int64_t first = INT64_MAX, last = -1;
};

struct Tenant {
  Operation *allocation;
  size_t number;
  int64_t bytes;
  Lifetime lifetime;
  int64_t offset = 0;
};
} // namespace

using Lifetimes = DenseMap<Operation *, Lifetime>;

static void numberOps(Operation *op, Lifetimes &spans) {
  int64_t first = spans.size();
  spans[op] = {};
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      numberOps(&inner, spans);
  spans[op] = {first, int64_t(spans.size()) - 1};
}

/// From the first use to the last, taking as a whole each op that holds one. A
/// loop may read in one iteration what it wrote in the last.
static Lifetime getLifetime(Operation *allocation, const Lifetimes &spans) {
  Lifetime lifetime;
  Block *block = allocation->getBlock();
  SetVector<Operation *> users(allocation->user_begin(),
                               allocation->user_end());
  for (size_t i = 0; i < users.size(); ++i) {
    Operation *op = block->findAncestorOpInBlock(*users[i]);
    // Whatever the buffer is handed to may keep it.
    if (!op || users[i]->hasTrait<OpTrait::IsTerminator>() ||
        isa<memref::ExtractAlignedPointerAsIndexOp>(users[i]))
      return {0, INT64_MAX};
    lifetime.cover(spans.at(op));
    for (Value result : users[i]->getResults())
      if (isa<BaseMemRefType>(result.getType()))
        users.insert_range(result.getUsers());
  }
  return lifetime;
}

/// Gives each tenant, the largest first, the lowest offset that is free for all
/// of its life. Returns the size of the pool.
static int64_t settle(MutableArrayRef<Tenant> tenants) {
  llvm::sort(tenants, [](const Tenant &lhs, const Tenant &rhs) {
    return std::pair(-lhs.bytes, lhs.number) <
           std::pair(-rhs.bytes, rhs.number);
  });
  int64_t total = 0;
  for (auto [count, tenant] : llvm::enumerate(tenants)) {
    int64_t alignment = getBufferAlignment(tenant.allocation->getResult(0));
    for (bool hasMoved = true; std::exchange(hasMoved, false);) {
      for (const Tenant &other : tenants.take_front(count)) {
        if (!tenant.lifetime.meets(other.lifetime) ||
            tenant.offset >= other.offset + other.bytes ||
            other.offset >= tenant.offset + tenant.bytes)
          continue;
        tenant.offset = llvm::alignTo(other.offset + other.bytes, alignment);
        hasMoved = true;
      }
    }
    total = std::max(total, tenant.offset + tenant.bytes);
  }
  return total;
}

LogicalResult tileir::poolSharedMemory(RewriterBase &rewriter,
                                       gpu::LaunchOp kernel,
                                       const GpuTarget &target) {
  Lifetimes spans;
  numberOps(kernel, spans);
  SmallVector<Tenant> tenants;
  kernel.walk([&](Operation *op) {
    if (op->hasAttr(kSharedAttr))
      tenants.push_back({op, tenants.size(), getBufferBytes(op->getResult(0)),
                         getLifetime(op, spans)});
  });
  if (tenants.empty())
    return success();
  int64_t total = settle(tenants);
  if (total > target.sharedBytesPerBlock) {
    InFlightDiagnostic error = emitError(kernel.getLoc(), "this kernel needs ")
                               << total << " bytes of shared memory, and "
                               << target.chip << " allows "
                               << target.sharedBytesPerBlock;
    for (const Tenant &tenant : ArrayRef(tenants).take_front(4))
      error.attachNote(tenant.allocation->getLoc())
          << tenant.bytes << " bytes are for this";
    return error;
  }

  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  kernel.getDynamicSharedMemorySizeMutable().assign(getInt(b, total));
  b.setInsertionPointToStart(&kernel.getBody().front());
  auto bytes = MemRefType::get(ShapedType::kDynamic, b.getI8Type());
  Value pool = gpu::DynamicSharedMemoryOp::create(
      b, MemRefType(MemRefType::Builder(bytes).setMemorySpace(
             b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup))));
  for (const Tenant &tenant : tenants) {
    b.setLoc(tenant.allocation->getLoc());
    Value buffer = tenant.allocation->getResult(0);
    rewriter.replaceAllUsesWith(
        buffer,
        PlaceOp::create(b, buffer.getType(), pool,
                        arith::ConstantIndexOp::create(b, tenant.offset)));
  }
  for (const Tenant &tenant : tenants)
    rewriter.eraseOp(tenant.allocation);
  return success();
}
