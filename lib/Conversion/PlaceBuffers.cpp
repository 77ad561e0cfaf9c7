//===- PlaceBuffers.cpp - Choosing between the stack and the heap ---------===//

#include "ShareAllocations.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SCCIterator.h"

#include <map>

namespace mlir::tileir {
#define GEN_PASS_DEF_PLACEBUFFERSPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// Callers may run on threads with small stacks.
constexpr int64_t kMaxStackBufferBytes = 32 << 10;
constexpr int64_t kMaxFrameBytes = 64 << 10;
/// Hoisting allocates a buffer even when its loop or branch does not run.
constexpr int64_t kMaxHoistedBytes = 64 << 20;

/// The most that the result of an allocating op can take.
static int64_t getBytes(Operation *allocation) {
  constexpr uint64_t unbounded = std::numeric_limits<int64_t>::max();
  auto type = cast<MemRefType>(allocation->getResult(0).getType());
  if (allocation->getNumOperands() > 0)
    return unbounded;
  uint64_t bytes = getStorageBytes(type.getElementType());
  uint64_t elements = 1;
  for (uint64_t size : type.getShape())
    elements = llvm::SaturatingMultiply(elements, size);
  if (!type.getLayout().isIdentity() && type.isStrided()) {
    auto [strides, offset] = type.getStridesAndOffset();
    elements = offset + 1;
    for (auto [size, stride] : llvm::zip(type.getShape(), strides))
      elements = llvm::SaturatingMultiplyAdd<uint64_t>(size, stride, elements);
  }
  bytes = llvm::SaturatingMultiply(bytes, elements);
  return std::min(bytes, unbounded);
}

/// Whether `buffer` may be used after `block` has ended.
static bool mayOutlive(Value buffer, Block *block) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    auto store = dyn_cast<memref::StoreOp>(user);
    if (!block->findAncestorOpInBlock(*user) ||
        user->hasTrait<OpTrait::IsTerminator>() ||
        isa<memref::ExtractAlignedPointerAsIndexOp>(user) ||
        (store && store.getValue() == buffer))
      return true;
    return llvm::any_of(user->getResults(), [&](Value result) {
      return isa<BaseMemRefType>(result.getType()) && mayOutlive(result, block);
    });
  });
}

/// Whether each buffer that `alloca` makes is dead before it makes the next.
static bool hasOneLiveInstance(memref::AllocaOp alloca) {
  for (Operation *op = alloca;
       op->getBlock()->isEntryBlock() && !isa<scf::WhileOp>(op->getParentOp());
       op = op->getParentOp())
    if (op->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>())
      return true;
  return !mayOutlive(alloca, alloca->getBlock());
}

static void moveToEntry(RewriterBase &rewriter, Operation *op,
                        func::FuncOp function) {
  rewriter.moveOpBefore(op, &function.front(), function.front().begin());
}

/// Leaves `alloca` as it is if there is no place to free it.
static void moveToHeap(RewriterBase &rewriter, memref::AllocaOp alloca,
                       func::FuncOp function) {
  Block *block = alloca->getBlock();
  SmallVector<Operation *> exits;
  if (block == &function.front())
    llvm::append_range(exits, function.getOps<func::ReturnOp>());
  else if (!mayOutlive(alloca, block))
    exits.push_back(block->getTerminator());
  else
    return;

  rewriter.setInsertionPoint(alloca);
  auto alloc = rewriter.replaceOpWithNewOp<memref::AllocOp>(
      alloca, alloca.getType(), alloca.getDynamicSizes(),
      alloca.getSymbolOperands(), alloca.getAlignmentAttr());
  for (Operation *exit : exits) {
    rewriter.setInsertionPoint(exit);
    memref::DeallocOp::create(rewriter, alloc.getLoc(), alloc);
  }
}

Operation *tileir::findPairedDealloc(Operation *alloc) {
  for (Operation *user : alloc->getUsers())
    if (isa<memref::DeallocOp>(user) && user->getBlock() == alloc->getBlock())
      return user;
  return nullptr;
}

static void moveToStack(RewriterBase &rewriter, memref::AllocOp alloc,
                        func::FuncOp function) {
  rewriter.eraseOp(findPairedDealloc(alloc));
  rewriter.setInsertionPointToStart(&function.front());
  rewriter.replaceOpWithNewOp<memref::AllocaOp>(alloc, alloc.getType(),
                                                alloc.getAlignmentAttr());
}

static void hoistOutOfLoops(RewriterBase &rewriter, Operation *alloc) {
  Operation *outermost = nullptr;
  for (Operation *op = alloc->getParentOp(); !isa<func::FuncOp>(op);
       op = op->getParentOp())
    if (isa<LoopLikeOpInterface>(op))
      outermost = op;
  if (!outermost)
    return;
  rewriter.moveOpAfter(findPairedDealloc(alloc), outermost);
  rewriter.moveOpBefore(alloc, outermost);
}

/// A scope would have to stay one block, and has nothing left to release.
static void inlineScope(RewriterBase &rewriter, memref::AllocaScopeOp scope) {
  Operation *exit = scope.getRegion().front().getTerminator();
  rewriter.inlineBlockBefore(exit->getBlock(), scope);
  rewriter.replaceOp(scope, exit->getOperands());
  rewriter.eraseOp(exit);
}

void tileir::placeBuffers(RewriterBase &rewriter, func::FuncOp function,
                          bool moveHeapBuffers, bool isRecursive) {
  // Smallest first, so that what should live in registers gets the stack.
  std::multimap<int64_t, Operation *> buffers;
  function.walk([&](Operation *op) {
    if (isa<memref::AllocaOp>(op) ||
        (moveHeapBuffers && isa<memref::AllocOp>(op) && findPairedDealloc(op)))
      buffers.emplace(getBytes(op), op);
  });

  int64_t frameBytes = 0;
  for (auto [bytes, buffer] : buffers) {
    bool fits =
        bytes <= kMaxStackBufferBytes && frameBytes + bytes <= kMaxFrameBytes;
    frameBytes += fits ? bytes : 0;

    if (auto alloca = dyn_cast<memref::AllocaOp>(buffer)) {
      if (bytes <= kMaxHoistedBytes && hasOneLiveInstance(alloca))
        moveToEntry(rewriter, alloca, function);
      if (!fits)
        moveToHeap(rewriter, alloca, function);
    } else if (fits && !isRecursive) {
      moveToStack(rewriter, cast<memref::AllocOp>(buffer), function);
    } else if (bytes <= kMaxHoistedBytes) {
      hoistOutOfLoops(rewriter, buffer);
    }
  }

  if (moveHeapBuffers)
    function.walk([&](Block *block) { shareAllocations(rewriter, block); });

  // A heap allocation ends LLVM's entry block, with its test for failure.
  for (auto alloca :
       llvm::to_vector(function.front().getOps<memref::AllocaOp>()))
    moveToEntry(rewriter, alloca, function);
  function.walk(
      [&](memref::AllocaScopeOp scope) { inlineScope(rewriter, scope); });
}

namespace {
struct PlaceBuffersPass : tileir::impl::PlaceBuffersPassBase<PlaceBuffersPass> {
  using Base::Base;
  void runOnOperation() override {
    DenseSet<Region *> recursive;
    const CallGraph &calls = getAnalysis<CallGraph>();
    for (auto group = llvm::scc_begin(&calls); !group.isAtEnd(); ++group)
      for (const CallGraphNode *node : *group)
        if (group.hasCycle() && !node->isExternal())
          recursive.insert(node->getCallableRegion());

    IRRewriter rewriter(&getContext());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal())
        placeBuffers(rewriter, function, moveHeapBuffers,
                     recursive.contains(&function.getBody()));
  }
};
} // namespace
