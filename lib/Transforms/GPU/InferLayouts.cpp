//===- InferLayouts.cpp - A layout for every tile -------------------------===//
//
// Layouts that are given, by the user or for tensor cores, spread first: on to
// results as far as they reach, and then back to operands. Where tiles are
// left, the largest access takes the layout that suits memory, and that spreads
// too.
//
//===----------------------------------------------------------------------===//

#include "Exchange.h"

#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <deque>
#include <map>

using namespace mlir;
using namespace mlir::tileir;

/// More would only be spilled, and take LLVM long.
static constexpr int64_t kMaxRegisters = 1024;
/// Memory moves in sectors of this size.
static constexpr int64_t kSectorBytes = 32;

namespace {
class Inference {
public:
  Inference(RewriterBase &rewriter, gpu::LaunchOp kernel)
      : rewriter(rewriter), kernel(kernel), threads(getWorkers(kernel)) {}

  LogicalResult run();

private:
  Value getConsumer(OpOperand &use) const;
  std::optional<Distribution> getImplied(OpOperand &use) const;
  std::optional<Distribution> getNeeded(OpOperand &use) const;
  void assign(Value tile, const Distribution &distribution);
  void spread();
  LogicalResult readGiven();
  void seedRest();
  std::optional<Distribution> findBetterFor(Operation *access,
                                            Value tile) const;
  void convertUse(OpOperand &use, const Distribution &distribution);
  void convertResult(Value result, const Distribution &natural);

  RewriterBase &rewriter;
  gpu::LaunchOp kernel;
  int64_t threads;
  SmallVector<Value> tiles;
  DenseMap<Value, Distribution> known;
  /// For what control flow hands on.
  SmallVector<Relay, 0> relays;
  DenseMap<OpOperand *, Value> destinations;
  DenseMap<Value, size_t> relayOf;
  std::deque<Value> forwards, backwards;
};
} // namespace

/// The tile that `use` goes into, if the two have related layouts.
Value Inference::getConsumer(OpOperand &use) const {
  if (Value destination = destinations.lookup(&use))
    return destination;
  Operation *op = use.getOwner();
  if (isa<StoreOp, AtomicAddOp>(op))
    return use.getOperandNumber() == 0 ? Value() : op->getOperand(0);
  return isa<DotOp>(op) ? Value() : op->getResult(0);
}

/// What the consumer of `use` would have if it moved nothing between threads.
std::optional<Distribution> Inference::getImplied(OpOperand &use) const {
  Value consumer = getConsumer(use);
  Operation *op = use.getOwner();
  if (!consumer || isa<StoreOp, AtomicAddOp>(op))
    return std::nullopt;
  const Distribution &own = known.at(use.get());
  ArrayRef<int64_t> from = getShapeOf(use.get()), to = getShapeOf(consumer);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return own.move(permuteBits(from, transpose.getPermutation()), own.numBits);
  if (isa<ReduceOp, ExtractOp>(op))
    return own.resize(from, to);
  return own.numBits == countBits(to) ? std::optional(own) : std::nullopt;
}

/// What `use` must have, for its consumer's layout.
std::optional<Distribution> Inference::getNeeded(OpOperand &use) const {
  Value consumer = getConsumer(use);
  Operation *op = use.getOwner();
  if (!consumer || isa<ReduceOp>(op) || !known.contains(consumer))
    return std::nullopt;
  const Distribution &wanted = known.at(consumer);
  ArrayRef<int64_t> from = getShapeOf(consumer);
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return wanted.move(
        permuteBits(from, invertPermutationVector(transpose.getPermutation())),
        wanted.numBits);
  return isa<ShapeCastOp>(op) ? wanted
                              : wanted.resize(from, getShapeOf(use.get()));
}

void Inference::assign(Value tile, const Distribution &distribution) {
  if (!known.try_emplace(tile, distribution).second)
    return;
  forwards.push_back(tile);
  backwards.push_back(tile);
  if (auto relay = relayOf.find(tile); relay != relayOf.end())
    for (Value other : relays[relay->second].values)
      assign(other, distribution);
}

void Inference::spread() {
  auto pull = [&](OpOperand &use) {
    if (isTile(use.get()))
      if (std::optional<Distribution> needed = getNeeded(use))
        assign(use.get(), *needed);
  };
  while (!forwards.empty() || !backwards.empty()) {
    std::deque<Value> &queue = forwards.empty() ? backwards : forwards;
    Value tile = queue.front();
    queue.pop_front();
    if (&queue == &forwards) {
      for (OpOperand &use : tile.getUses())
        if (std::optional<Distribution> implied = getImplied(use))
          assign(getConsumer(use), *implied);
      continue;
    }
    if (auto relay = relayOf.find(tile); relay != relayOf.end())
      for (OpOperand *source : relays[relay->second].sources)
        pull(*source);
    else
      llvm::for_each(tile.getDefiningOp()->getOpOperands(), pull);
    for (Operation *user : tile.getUsers())
      if (isa<StoreOp, AtomicAddOp>(user))
        llvm::for_each(user->getOpOperands(), pull);
  }
}

LogicalResult Inference::readGiven() {
  for (Value tile : tiles) {
    layout::MapAttr layout = cast<FragType>(tile.getType()).getLayout();
    if (!layout)
      continue;
    std::optional<Distribution> given = Distribution::read(layout.getLayout());
    if (!given)
      return emitError(tile.getLoc(),
                       "a tile's layout must give each bit of a thread's "
                       "number within its block at most one bit of the index, "
                       "and have no offset or swizzle");
    if (given->threadBits.size() > llvm::Log2_64(threads))
      return emitError(tile.getLoc(), "this tile's layout needs more than the ")
             << threads << " threads of its block";
    assign(tile, Distribution::of(tile, threads));
  }
  return success();
}

void Inference::seedRest() {
  // By size, by being global, by vector length, and by being a store.
  using Rank = std::tuple<int, bool, int64_t, bool>;
  std::multimap<Rank, std::pair<Value, Distribution>, std::greater<>> seeds;
  kernel.walk([&](Operation *op) {
    std::optional<Window> window = Window::of(op);
    if (!window || isa<CopyOp>(op))
      return;
    bool isLoad = isa<LoadOp>(op);
    int64_t length = isa<AtomicAddOp>(op) ? 1 : getVectorLength(op);
    seeds.insert(
        {{countBits(window->shape), !isShared(window->memref), length, !isLoad},
         {isLoad ? op->getResult(0) : op->getOperand(0),
          getCoalesced(*window, length, threads)}});
  });
  for (Value tile : tiles) {
    int numBits = countBits(getShapeOf(tile));
    seeds.insert(
        {{numBits, false, 0, false},
         {tile, Distribution::deal(numBits, llvm::to_vector(llvm::seq(numBits)),
                                   threads)}});
  }
  for (const auto &[tile, distribution] : llvm::make_second_range(seeds)) {
    assign(tile, distribution);
    spread();
  }
}

/// The layout in which `access` should move `tile`, if in the one that the tile
/// has, a warp would use only parts of sectors.
std::optional<Distribution> Inference::findBetterFor(Operation *access,
                                                     Value tile) const {
  Window window = *Window::of(access);
  std::optional<Steps> steps = Steps::of(window);
  const Distribution &own = known.at(tile);
  if (!steps || isShared(window.memref) || window.mask ||
      int64_t(1) << own.numBits < 4 * threads ||
      steps->elementBytes << own.numBits > kMaxExchangeBytes)
    return std::nullopt;
  int64_t length = isa<AtomicAddOp>(access) ? 1 : getVectorLength(access);
  // Caches can join what a warp moves in several instructions. That costs a
  // store more than a trip through shared memory, where there is room for one.
  bool wantsOneInstruction = isa<StoreOp>(access) && !hasProducer(kernel) &&
                             length * steps->elementBytes == kMaxAccessBytes;

  Bits contiguous = steps->getContiguousBits();
  contiguous.truncate(std::min<size_t>(
      contiguous.size(), llvm::Log2_64(kSectorBytes / steps->elementBytes)));
  bool isInVector = true;
  for (auto [position, bit] : llvm::enumerate(contiguous)) {
    isInVector &= own.isRegisterBit(bit) && 1 << position < length;
    if (own.isWarpBit(bit) ||
        (wantsOneInstruction && own.isRegisterBit(bit) && !isInVector))
      return getCoalesced(window, length, threads);
  }
  return std::nullopt;
}

void Inference::convertUse(OpOperand &use, const Distribution &distribution) {
  Value tile = use.get();
  if (Distribution::of(tile, threads) == distribution)
    return;
  rewriter.setInsertionPoint(use.getOwner());
  use.set(ConvertOp::create(
      rewriter, use.getOwner()->getLoc(),
      distribution.toType(getShapeOf(tile), getElementTypeOf(tile)), tile));
}

/// Lets the op give `result` as `natural`, and its users have what they had.
void Inference::convertResult(Value result, const Distribution &natural) {
  if (Distribution::of(result, threads) == natural)
    return;
  rewriter.setInsertionPointAfterValue(result);
  auto converted =
      ConvertOp::create(rewriter, result.getLoc(), result.getType(), result);
  rewriter.replaceAllUsesExcept(result, converted, converted);
  result.setType(natural.toType(getShapeOf(result), getElementTypeOf(result)));
}

LogicalResult Inference::run() {
  SmallVector<Operation *> ops = collectOps<Operation *>(kernel);
  for (Operation *op : ops) {
    if (isTileOp(op))
      llvm::append_range(tiles, op->getResults());
    for (const Relay &relay : getTileRelays(op)) {
      for (OpOperand *source : relay.sources)
        destinations[source] = relay.values.front();
      for (Value value : relay.values)
        relayOf[tiles.emplace_back(value)] = relays.size();
      relays.push_back(relay);
    }
  }
  if (failed(readGiven()))
    return failure();
  spread();
  seedRest();

  for (Value tile : tiles) {
    const Distribution &distribution = known.at(tile);
    if (distribution.getNumRegisters() > kMaxRegisters)
      return emitError(tile.getLoc(), "each thread would hold ")
             << distribution.getNumRegisters()
             << " elements of this tile, and the limit is " << kMaxRegisters
             << "; use smaller tiles or more warps";
    tile.setType(distribution.toType(getShapeOf(tile), getElementTypeOf(tile)));
  }

  // All is decided before any op is added, as `known` is keyed by the old
  // tiles.
  SmallVector<std::pair<OpOperand *, Distribution>, 0> uses;
  SmallVector<std::pair<Value, Distribution>, 0> results;
  for (Operation *op : ops) {
    for (OpOperand &use : op->getOpOperands())
      if (isTile(use.get()) && !isa<ConvertOp>(op))
        if (std::optional<Distribution> needed = getNeeded(use))
          uses.emplace_back(&use, *needed);
    if (isa<ReduceOp>(op))
      results.emplace_back(op->getResult(0), *getImplied(op->getOpOperand(0)));
    if (isa<LoadOp>(op))
      if (std::optional<Distribution> better =
              findBetterFor(op, op->getResult(0)))
        results.emplace_back(op->getResult(0), *better);
    if (isa<StoreOp, AtomicAddOp>(op))
      if (std::optional<Distribution> better =
              findBetterFor(op, op->getOperand(0)))
        uses.emplace_back(&op->getOpOperand(0), *better);
  }
  for (auto &[result, natural] : results)
    convertResult(result, natural);
  for (auto &[use, needed] : uses)
    convertUse(*use, needed);
  return success();
}

LogicalResult tileir::inferLayouts(RewriterBase &rewriter,
                                   gpu::LaunchOp kernel) {
  OpBuilder::InsertionGuard restore(rewriter);
  if (failed(Inference(rewriter, kernel).run()))
    return failure();
  exchangeBetweenWarps(rewriter, kernel);
  return success();
}
