//===- FormKernels.cpp - A launch for each bound nest ---------------------===//

#include "BoundNest.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/Distribution.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Promotion.h"
#include "TileIR/Transforms/Tiles.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::tileir;

/// For a loop whose extent only the kernel knows. Any number would be right.
static constexpr int64_t kBlocksForUnknownExtent = 128;

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

/// Gives each use of a tile that is computed from numbers alone a copy of its
/// own, which can then take the layout that the use needs, wherever that is.
static void repeatComputedTiles(RewriterBase &rewriter, Operation *root) {
  SetVector<Operation *> computed;
  auto isComputed = [&](Value value) {
    return computed.contains(value.getDefiningOp());
  };
  root->walk([&](Operation *op) {
    if (isa<SplatOp, IotaOp, MapOp, BroadcastOp, TransposeOp, ShapeCastOp>(
            op) &&
        llvm::all_of(op->getOperands(), [&](Value operand) {
          return !isTile(operand) || isComputed(operand);
        }))
      computed.insert(op);
  });
  auto repeat = [&](auto &repeat, Value tile, IRMapping &copies) -> void {
    if (!isTile(tile) || copies.contains(tile))
      return;
    for (Value operand : tile.getDefiningOp()->getOperands())
      repeat(repeat, operand, copies);
    rewriter.clone(*tile.getDefiningOp(), copies);
  };
  for (Operation *op : llvm::reverse(computed)) {
    for (OpOperand &use : llvm::make_early_inc_range(op->getUses())) {
      IRMapping copies;
      rewriter.setInsertionPoint(use.getOwner());
      repeat(repeat, use.get(), copies);
      use.set(copies.lookup(use.get()));
    }
    rewriter.eraseOp(op);
  }
}

static LogicalResult checkNoTileEnters(ForOp loop) {
  WalkResult walk = loop.walk([&](Operation *op) -> WalkResult {
    for (Value operand : op->getOperands()) {
      if (!isTile(operand) || isDefinedInside(operand, loop))
        continue;
      InFlightDiagnostic error =
          emitError(op->getLoc(), "a tile cannot enter a loop on ")
          << stringifyLoopKind(loop.getKind()) << "; load it inside";
      error.attachNote(operand.getLoc()) << "the tile is made here";
      return error;
    }
    return success();
  });
  return failure(walk.wasInterrupted());
}

/// Enough warps for the layouts that are given, and to keep each thread's share
/// of the largest tile modest.
static int64_t chooseWarps(ForOp root) {
  constexpr int64_t laneCount = 1 << kLaneBits;
  int64_t warps = 1, given = 0;
  root.walk([&](Operation *op) {
    for (Type type : op->getResultTypes()) {
      auto tile = dyn_cast<FragType>(type);
      if (!tile)
        continue;
      int64_t perLane = tile.getNumElements() / laneCount;
      warps = std::max({warps, std::min<int64_t>(perLane / 16, 4),
                        std::min<int64_t>(perLane / 64, 8), perLane / 128});
      if (layout::MapAttr layout = tile.getLayout())
        if (auto threads = Distribution::read(layout.getLayout()))
          given = std::max<int64_t>(
              given, 1 << (threads->threadBits.size() - kLaneBits));
    }
  });
  return given > 0 ? given : std::min<int64_t>(warps, 32);
}

//===----------------------------------------------------------------------===//
// The launch
//===----------------------------------------------------------------------===//

static FailureOr<int64_t> getBlockSize(const BoundNest &nest,
                                       const GpuTarget &target) {
  int64_t forLoops = llvm::product_of(nest.threads, int64_t(1));
  if (!holdsTileOps(nest.root))
    return forLoops;
  for (ForOp loop : collectOps<ForOp>(nest.root)) {
    std::optional<int64_t> warps = loop.getHint(LoopHint::Warps);
    if (!warps)
      continue;
    if (*warps * target.warpSize < forLoops)
      return emitError(loop.getLoc(), "the loops inside need ")
             << forLoops << " threads, more than " << *warps << " warps have";
    return *warps * target.warpSize;
  }
  return std::max<int64_t>(chooseWarps(nest.root) * target.warpSize,
                           llvm::PowerOf2Ceil(forLoops));
}

/// The most iterations that `loop` has, as the host can tell; at least 1.
static IndexExpr getMostIterations(ForOp loop, ForOp root) {
  if (!loop)
    return 1;
  IndexExpr extent =
      getExtreme(Extreme::Greatest, IndexExpr::of(loop.getExtent()),
                 getEnclosingLoops(loop, root));
  return variesIn(extent, root) ? kBlocksForUnknownExtent
                                : IndexExpr::max(extent, 1);
}

/// A block for each iteration, as far as a grid can have that many. Persistent
/// blocks lie along x, and are no more than can run at once.
static gpu::KernelDim3 getGrid(ImplicitLocOpBuilder &b, const BoundNest &nest,
                               int64_t clusterSize, const GpuTarget &target) {
  std::array<Value, 3> sizes;
  for (auto [axis, loop] : llvm::enumerate(nest.blocks))
    sizes[axis] =
        IndexExpr::min(getMostIterations(loop, nest.root),
                       target.maxGridSize[axis] / (axis ? 1 : clusterSize))
            .materialize(b, b.getLoc());
  Value perCluster = arith::ConstantIndexOp::create(b, clusterSize);
  if (isPersistent(nest.root)) {
    Value one = arith::ConstantIndexOp::create(b, 1);
    for (Value &size : llvm::drop_begin(sizes))
      sizes[0] =
          b.createOrFold<arith::MulIOp>(sizes[0], std::exchange(size, one));
    Value resident = b.createOrFold<arith::DivUIOp>(
        MultiprocessorsOp::create(b), perCluster);
    sizes[0] = arith::MinUIOp::create(b, sizes[0],
                                      arith::MaxUIOp::create(b, resident, one));
  }
  return {b.createOrFold<arith::MulIOp>(sizes[0], perCluster), sizes[1],
          sizes[2]};
}

static FailureOr<gpu::LaunchOp>
createLaunch(RewriterBase &rewriter, BoundNest nest, const GpuTarget &target) {
  FailureOr<int64_t> blockSize = getBlockSize(nest, target);
  if (failed(blockSize))
    return failure();
  ImplicitLocOpBuilder b(nest.root.getLoc(), nest.root);
  auto constant = [&](int64_t n) -> Value {
    return arith::ConstantIndexOp::create(b, n);
  };
  int64_t clusterSize = nest.cluster ? *nest.cluster.getConstantExtent() : 1;
  gpu::KernelDim3 grid = getGrid(b, nest, clusterSize, target);
  Value one = constant(1);
  gpu::KernelDim3 cluster;
  if (clusterSize > 1 && target.isHopper)
    cluster = {constant(clusterSize), one, one};
  auto kernel = gpu::LaunchOp::create(
      b, grid.x, grid.y, grid.z, constant(*blockSize), one, one, Value(),
      Type(), ValueRange(), TypeRange(), TypeRange(), cluster.x, cluster.y,
      cluster.z);
  // Upstream's builder leaves out the arguments for a cluster.
  Region &body = kernel.getBody();
  while (body.getNumArguments() < kernel.getNumConfigRegionAttributes())
    body.addArgument(b.getIndexType(), b.getLoc());
  // Threads that only tiles need are past the end of every loop on z.
  nest.threads[2] =
      llvm::divideCeil(*blockSize, int64_t(nest.threads[0]) * nest.threads[1]);
  kernel->setAttr(kThreadShapeAttr, b.getDenseI32ArrayAttr(nest.threads));
  b.setInsertionPointToEnd(&kernel.getBody().front());
  rewriter.moveOpBefore(nest.root, gpu::TerminatorOp::create(b));
  return kernel;
}

static LogicalResult formKernel(RewriterBase &rewriter, ForOp root,
                                const GpuTarget &target) {
  SmallVector<ForOp> loops = collectOps<ForOp>(root);
  for (ForOp loop : llvm::filter_to_vector(
           loops, [](ForOp loop) { return loop.isOnGpuAxis(); })) {
    if (failed(checkNoTileEnters(loop)))
      return failure();
    if (loop.isOnGpuThreads())
      expandTiles(rewriter, loop);
  }
  FailureOr<BoundNest> nest = BoundNest::get(root, target);
  if (failed(nest))
    return failure();
  FailureOr<gpu::LaunchOp> kernel = createLaunch(rewriter, *nest, target);
  if (failed(kernel))
    return failure();
  // A number that stays in a register needs no sharing.
  promoteScalars(rewriter, root);
  eraseDeadValues(rewriter, root);
  return success(succeeded(assignBuffers(rewriter, *kernel)) &&
                 succeeded(assignStatements(rewriter, *kernel)));
}

LogicalResult tileir::formKernels(RewriterBase &rewriter, Operation *root,
                                  const GpuTarget &target) {
  OpBuilder::InsertionGuard restore(rewriter);
  if (SmallVector<PlaceOp> places = collectOps<PlaceOp>(root); !places.empty())
    return emitError(places.front().getLoc(),
                     "only the compiler may use 'tile.place'; "
                     "allocate the buffer, or use memref.view");
  repeatComputedTiles(rewriter, root);
  SmallVector<ForOp> nests;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto loop = dyn_cast<ForOp>(op); loop && loop.isOnGpuAxis()) {
      nests.push_back(loop);
      return WalkResult::skip();
    }
    if (isa<StoreOp, AtomicAddOp>(op))
      remark::missed(op->getLoc(),
                     remark::RemarkOpts::name("tiles").category("tile-gpu"))
          << remark::reason("outside a loop on blocks, one thread computes "
                            "this tile");
    return WalkResult::advance();
  });
  for (ForOp nest : nests)
    if (failed(formKernel(rewriter, nest, target)))
      return failure();
  expandTiles(rewriter, root, llvm::IsaPred<gpu::LaunchOp>);
  return success();
}
