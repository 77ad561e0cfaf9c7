//===- Schedule.h - Checked schedule primitives -----------------*- C++ -*-===//
//
// Each primitive checks the real accesses first. It either keeps every result,
// or returns a `Refusal` and leaves the code as it was. Loops and buffers that
// a primitive does not say it replaces stay the same ops.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_SCHEDULE_H
#define TILEIR_TRANSFORMS_SCHEDULE_H

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Transforms/LayoutTransform.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/Error.h"

namespace mlir::tileir {

/// Why a step can't be taken.
class Refusal : public llvm::ErrorInfo<Refusal> {
public:
  struct Note {
    Location loc;
    std::string text;
  };
  Refusal(std::string reason, SmallVector<Note, 2> notes)
      : reason(std::move(reason)), notes(std::move(notes)) {}

  void log(raw_ostream &os) const override { os << reason; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
  /// Adds the reason and the notes to `diagnostic`.
  void describe(Diagnostic &diagnostic) const;

  static char ID; // NOLINT(readability-identifier-naming): LLVM's name

private:
  std::string reason;
  SmallVector<Note, 2> notes;
};

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

struct LoopPair {
  ForOp outer, inner;
};

/// Replaces `loop` by an inner loop of `factor` iterations and an outer one. A
/// guard skips what the two have in excess.
llvm::Expected<LoopPair> split(RewriterBase &rewriter, ForOp loop,
                               int64_t factor);

/// Likewise, with an outer loop of `parts` iterations.
llvm::Expected<LoopPair> splitIntoParts(RewriterBase &rewriter, ForOp loop,
                                        int64_t parts);

struct Tiling {
  SmallVector<ForOp> outer, inner;
};

/// Splits `loops`, which are a perfect nest, by `sizes`. The outer halves come
/// first and the inner ones after them, both in the order given.
llvm::Expected<Tiling> tileLoops(RewriterBase &rewriter, ArrayRef<ForOp> loops,
                                 ArrayRef<int64_t> sizes);

/// Replaces `outer`, and `inner` that is all it holds, by one loop.
llvm::Expected<ForOp> fuse(RewriterBase &rewriter, ForOp outer, ForOp inner);

/// Makes each iteration of `loop` come `distance` later, after idle ones.
llvm::Error shift(RewriterBase &rewriter, ForOp loop, int64_t distance);

/// Shifts `inner` by `factor` for each iteration of `outer` around it.
llvm::Error skew(RewriterBase &rewriter, ForOp inner, ForOp outer,
                 int64_t factor);

/// Puts `loops`, which lie in one perfect nest, in the given order, outermost
/// first. Other loops keep their places. Values and guards between the loops
/// move inside.
llvm::Error reorder(RewriterBase &rewriter, ArrayRef<ForOp> loops);

/// The outer loops of the band of `loop` that only dependences could keep from
/// being reordered.
SmallVector<ForOp> getPermutableBand(ForOp loop);

/// Moves the statements of `loop` from number `position` on into a new loop
/// behind it, and returns that.
llvm::Expected<ForOp> distribute(RewriterBase &rewriter, ForOp loop,
                                 int64_t position);

/// Appends the body of `second` to that of its earlier sibling `first`, and
/// erases `second`. If one is shorter, by a constant, a guard ends it.
llvm::Error merge(RewriterBase &rewriter, ForOp first, ForOp second);

/// What ties one iteration of a loop to another.
enum class Carried { Nothing, OpenReductions, Other };
Carried getCarried(ForOp loop);

/// Whether `loop` would compute the same if it were of kind `kind`, and the
/// compiler could generate that.
llvm::Error checkKind(ForOp loop, LoopKind kind);
llvm::Error mark(RewriterBase &rewriter, ForOp loop, LoopKind kind);

/// Hints that what `loop` stores to `buffer` won't be read while in cache.
llvm::Error stream(RewriterBase &rewriter, Value buffer, ForOp loop);

/// On a load: how far ahead of it to prefetch, in each subscript.
inline constexpr StringLiteral kPrefetchAttr = "tile.prefetch";

/// Hints that what `loop` will load from `buffer` in `distance` iterations
/// should be fetched into the caches now.
llvm::Error prefetch(RewriterBase &rewriter, Value buffer, ForOp loop,
                     int64_t distance);

/// Turns those hints into `memref.prefetch`.
void insertPrefetches(RewriterBase &rewriter, Operation *root);

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

/// Replaces the nest of the first of `loops`, which holds the others, by tile
/// ops with a dimension for each. Its other loops become ones that carry tiles.
/// `tf32` goes to the products of `f32` matrices.
llvm::Error lift(RewriterBase &rewriter, ArrayRef<ForOp> loops,
                 bool tf32 = false);

llvm::Error hint(RewriterBase &rewriter, ForOp loop, LoopHint hint,
                 int64_t value);

//===----------------------------------------------------------------------===//
// Temporaries
//===----------------------------------------------------------------------===//

/// Replaces `buffer` by one that each iteration of `loop` allocates, without
/// the dimensions that are fixed within an iteration. No iteration may read
/// what another wrote.
llvm::Expected<Value> privatize(RewriterBase &rewriter, Value buffer,
                                ForOp loop);

/// Replaces `buffer`, which each iteration of `loop` allocates, by one for the
/// whole loop, with a leading dimension for the iterations.
llvm::Expected<Value> expand(RewriterBase &rewriter, Value buffer, ForOp loop);

/// Replaces each load of `buffer` by the computation that its one store makes,
/// and erases both store and buffer.
llvm::Error inlineTemporary(RewriterBase &rewriter, Value buffer);

/// Moves the nest that fills `buffer` into `loop`, where each iteration
/// computes just the box that it reads, in a buffer of that size. Replaces
/// `buffer`; the nest's loops stay, with smaller extents.
llvm::Expected<Value> computeAt(RewriterBase &rewriter, Value buffer,
                                ForOp loop);

//===----------------------------------------------------------------------===//
// Staging
//===----------------------------------------------------------------------===//

/// A buffer that stands in for some elements of another during each run of a
/// loop. It has a dimension for each of the loops `along`, in that order, which
/// must include all that move the subscripts. So it holds what is accessed, not
/// a box around that, laid out as the loops are listed.
struct Stage {
  Value buffer;
  /// The nests before and after the loop, with a loop for each dimension.
  SmallVector<ForOp> before, after;
};

/// Where a cache lives. Both parts are optional.
struct CachePlace {
  Attribute memorySpace = {};
  /// An affine map or a `#layout.memory`, recorded as its layout transform.
  Attribute layout = {};
};

/// Removes the memory spaces of a GPU from all types.
void dropGpuSpaces(Operation *root);

/// Stages load number `ordinal` of `buffer` in `loop`: this is packing. Ops
/// that use only the loaded value and invariants move into the copy too.
llvm::Expected<Stage> cacheRead(RewriterBase &rewriter, Value buffer,
                                ForOp loop, ArrayRef<ForOp> along,
                                int64_t ordinal = 0, CachePlace place = {});

/// Whether `buffer` is a constant global that `packConstant` can read.
bool hasKnownContents(Value buffer);

/// Packs the one load of such a buffer in `loop` at compile time. The result is
/// a new global, with an element for each iteration of the loops `along`.
llvm::Expected<Value> packConstant(RewriterBase &rewriter, Value buffer,
                                   ForOp loop, ArrayRef<ForOp> along);

/// Stages the elements that the first store to `buffer` in `loop` writes, for
/// all accesses with the same subscripts.
llvm::Expected<Stage> cacheWrite(RewriterBase &rewriter, Value buffer,
                                 ForOp loop, ArrayRef<ForOp> along,
                                 CachePlace place = {});

/// Gives the first reduction into `buffer` in `loop` a partial result for each
/// iteration of the loops `along`, and combines those afterwards.
llvm::Expected<Stage> rfactor(RewriterBase &rewriter, Value buffer, ForOp loop,
                              ArrayRef<ForOp> along);

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

/// Replaces the loops that move the load or store `access`, from `scope` on or
/// all of them, by one for each result of `order`. Loops between them move
/// inside. Gives no loops if none moves the access.
llvm::Expected<SmallVector<ForOp>> followLayout(RewriterBase &rewriter,
                                                Operation *access,
                                                const IndexMap &order,
                                                Operation *scope = nullptr);

/// Records `request` on `buffer`. With a `scope`, the last store to the buffer
/// in it follows the new layout; if that is a loop with none, the last load.
llvm::Expected<SmallVector<ForOp>> transformLayout(RewriterBase &rewriter,
                                                   Value buffer,
                                                   const LayoutRequest &request,
                                                   Operation *scope);

/// Splits the loops whose variables the layout of some buffer divides.
void splitLoopsAtLayouts(RewriterBase &rewriter, Operation *root);

/// Makes each nest follow a laid-out buffer where it may, then splits as above.
void tileLoopsToLayouts(RewriterBase &rewriter, Operation *root);

//===----------------------------------------------------------------------===//
// Versions
//===----------------------------------------------------------------------===//

/// Marks an `scf.if` that chooses between two versions of the same code.
inline constexpr StringLiteral kVersionAttr = "tile.version";

/// Whether `version` would let the analyses know more about `function`.
bool needsVersion(func::FuncOp function);

/// Makes `function` test at entry that the arguments it writes overlap neither
/// others nor themselves, and that run-time strides end in 1. Its ops run if
/// so, and know it; otherwise a copy of them runs, without names.
llvm::Error version(RewriterBase &rewriter, func::FuncOp function);

/// Makes the test behind `promise` cover all of its buffer, which padding has
/// made longer since. Fails if `version` did not make the promise.
LogicalResult retestOverlap(RewriterBase &rewriter, RestrictOp promise);

/// What a loop's extent, and the address of a buffer, must all satisfy.
struct VersionTest {
  std::optional<int64_t> atLeast = {}, exactly = {}, multipleOf = {};
  Value buffer = {};
  /// In bytes.
  int64_t alignment = 1;
};

/// Makes the test as far outside `loop` as its outcome is known. The nest there
/// runs if it passes, and knows it; otherwise a copy of the nest runs, whose
/// names end in `.else`.
llvm::Error version(RewriterBase &rewriter, ForOp loop,
                    const VersionTest &test);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_SCHEDULE_H
