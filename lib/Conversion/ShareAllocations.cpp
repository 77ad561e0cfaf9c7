//===- ShareAllocations.cpp - One block for many temporaries --------------===//
//
// glibc keeps about twice the largest block that was freed, and returns the
// rest to the system. With many temporaries, each call would fault their pages
// in again; one block that holds them all stays.
//
//===----------------------------------------------------------------------===//

#include "ShareAllocations.h"

#include "TileIR/Conversion/Signature.h"
#include "TileIR/Index/IndexExpr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <map>

using namespace mlir;
using namespace mlir::tileir;

/// For each item of a batch. Larger blocks are never kept.
constexpr uint64_t kMaxSharedBytes = 31 << 20;
constexpr uint64_t kMinStaticBytes = 128 << 10, kMinItemBytes = 1 << 10;
constexpr uint64_t kAlignment = 64;

namespace {
/// A buffer of `bytes` for each item of a batch, whose size is 1 or a dimension
/// of an argument. Its `offset` is for each item too.
struct Temporary {
  memref::AllocOp alloc;
  Operation *dealloc;
  IndexExpr batch;
  uint64_t bytes, offset = 0;
};
} // namespace

static std::optional<Temporary> getTemporary(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  Operation *dealloc = findPairedDealloc(alloc);
  if (!dealloc || !type.getLayout().isIdentity() || type.getMemorySpace() ||
      !type.getElementType().isIntOrIndexOrFloat() ||
      alloc.getAlignment() > kAlignment || type.getNumDynamicDims() > 1)
    return std::nullopt;
  uint64_t bytes = getStorageBytes(type.getElementType());
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);

  IndexExpr batch = 1;
  for (Value dynamicSize : alloc.getDynamicSizes()) {
    IndexExpr size = IndexExpr::of(dynamicSize);
    if (size.getTerms().size() != 1 || size.getOffset() != 0)
      return std::nullopt;
    const auto &[atom, factor] = size.getTerms().front();
    if (atom.getKind() != Atom::Kind::Size || factor < 1 ||
        atom.getValue().getDefiningOp())
      return std::nullopt;
    batch = IndexExpr(atom);
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, factor);
  }
  if (bytes > kMaxSharedBytes ||
      bytes < (type.hasStaticShape() ? kMinStaticBytes : kMinItemBytes))
    return std::nullopt;
  return Temporary{alloc, dealloc, batch, llvm::alignTo(bytes, kAlignment)};
}

/// Puts each, largest first, at the lowest offset that is free while it lives.
/// Returns the end of them all.
static uint64_t assignOffsets(MutableArrayRef<Temporary> temporaries) {
  auto largestFirst = llvm::to_vector(llvm::make_pointer_range(temporaries));
  llvm::sort(largestFirst, [](Temporary *lhs, Temporary *rhs) {
    return std::tie(rhs->bytes, lhs) < std::tie(lhs->bytes, rhs);
  });
  uint64_t end = 0;
  std::multimap<uint64_t, Temporary *> placed;
  for (Temporary *next : largestFirst) {
    for (auto [offset, other] : placed)
      if (other->alloc->isBeforeInBlock(next->dealloc) &&
          next->alloc->isBeforeInBlock(other->dealloc) &&
          offset < next->offset + next->bytes)
        next->offset = std::max(next->offset, offset + other->bytes);
    placed.emplace(next->offset, next);
    end = std::max(end, next->offset + next->bytes);
  }
  return end;
}

/// `temporaries` have one batch, and are in the order of their allocation.
static void share(RewriterBase &rewriter,
                  MutableArrayRef<Temporary> temporaries) {
  int64_t itemBytes = assignOffsets(temporaries);
  if (temporaries.size() < 2 || itemBytes > int64_t(kMaxSharedBytes))
    return;
  Location loc = temporaries.front().alloc.getLoc();
  rewriter.setInsertionPoint(temporaries.front().alloc);
  const IndexExpr &batch = temporaries.front().batch;
  Value items = batch.getConstant()
                    ? rewriter.createOrFold<arith::ConstantIndexOp>(loc, 1)
                    : rewriter.createOrFold<memref::DimOp>(
                          loc, batch.getTerms().front().atom.getValue(),
                          batch.getTerms().front().atom.getNumber());
  // With two dimensions, the product is tested for overflow.
  Value block = memref::AllocOp::create(
      rewriter, loc,
      MemRefType::get({ShapedType::kDynamic, itemBytes}, rewriter.getI8Type()),
      items, rewriter.getI64IntegerAttr(kAlignment));
  Value bytes = memref::CollapseShapeOp::create(
      rewriter, loc, block, ArrayRef<ReassociationIndices>{{0, 1}});

  Temporary *last =
      llvm::max_element(temporaries, [](Temporary &lhs, Temporary &rhs) {
        return lhs.dealloc->isBeforeInBlock(rhs.dealloc);
      });
  rewriter.setInsertionPoint(last->dealloc);
  memref::DeallocOp::create(rewriter, loc, block);
  for (Temporary &temporary : temporaries) {
    rewriter.eraseOp(temporary.dealloc);
    rewriter.setInsertionPoint(temporary.alloc);
    Value offset = rewriter.createOrFold<arith::MulIOp>(
        loc, items,
        arith::ConstantIndexOp::create(rewriter, loc, temporary.offset));
    rewriter.replaceOpWithNewOp<memref::ViewOp>(
        temporary.alloc, temporary.alloc.getType(), bytes, offset,
        temporary.alloc.getDynamicSizes());
  }
}

void tileir::shareAllocations(RewriterBase &rewriter, Block *block) {
  SmallVector<SmallVector<Temporary, 0>, 2> groups;
  for (auto alloc : block->getOps<memref::AllocOp>()) {
    std::optional<Temporary> temporary = getTemporary(alloc);
    if (!temporary)
      continue;
    auto *group = llvm::find_if(groups, [&](ArrayRef<Temporary> members) {
      return members.front().batch == temporary->batch;
    });
    (group == groups.end() ? groups.emplace_back() : *group)
        .push_back(*temporary);
  }
  for (MutableArrayRef<Temporary> group : groups)
    share(rewriter, group);
}
