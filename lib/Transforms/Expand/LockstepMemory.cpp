//===- LockstepMemory.cpp - Accesses, lane by lane ------------------------===//

#include "Lockstep.h"

#include "TileIR/Analysis/Access.h"
#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Analysis/Speculation.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Schedule.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

/// Lanes that are further apart are loaded one by one.
static constexpr int64_t kMaxShuffledStride = 4;

/// Whether a vector of `type` lies in memory as an array of it does.
static bool packsLikeArray(Type type) {
  return type.isIndex() ||
         (type.getIntOrFloatBitWidth() <= 64 &&
          type.getIntOrFloatBitWidth() == getElementBytes(type) * 8);
}

/// Whether all that changes `expr` inside `root` is loop variables.
static bool usesOnlyLoopVariables(const IndexExpr &expr, ForOp root) {
  return !expr.anyValue([&](Value value) {
    return isDefinedInside(value, root) && !ForOp::getOwner(value);
  });
}

static Value createZero(ImplicitLocOpBuilder &builder, Type type) {
  return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
}

/// Runs `body` only if `condition`, which may be null, holds. The result is its
/// value if it runs, or else `otherwise`. Both may be null.
static Value runIf(ImplicitLocOpBuilder &builder, Value condition,
                   Value otherwise, function_ref<Value()> body) {
  if (!condition)
    return body();
  OpBuilder::InsertionGuard restore(builder);
  auto branch = scf::IfOp::create(
      builder, otherwise ? TypeRange(ValueRange(otherwise)) : TypeRange(),
      condition, /*withElseRegion=*/!!otherwise);
  builder.setInsertionPointToStart(branch.thenBlock());
  Value result = body();
  if (!otherwise)
    return nullptr;
  scf::YieldOp::create(builder, result);
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder, otherwise);
  return branch.getResult(0);
}

/// Builds a loop that calls `visit` for each lane that `mask` has on, carrying
/// a value if there is one. Masked lanes are rare enough not to unroll.
static Value forActiveLanes(ImplicitLocOpBuilder &builder, Value mask,
                            Value carried,
                            function_ref<Value(Value, Value)> visit) {
  OpBuilder::InsertionGuard restore(builder);
  Value count = arith::ConstantIndexOp::create(
      builder, cast<VectorType>(mask.getType()).getNumElements());
  auto loop = ForOp::create(builder, count, LoopKind::Serial,
                            carried ? ValueRange(carried) : ValueRange());
  builder.setInsertionPointToStart(loop.getBody());
  Value lane = loop.getInductionVar();
  Value soFar = carried ? loop.getRegionIterArgs().front() : Value();
  Value isOn = vector::ExtractOp::create(builder, mask, OpFoldResult(lane));
  Value next = runIf(builder, isOn, soFar, [&] { return visit(lane, soFar); });
  if (!carried)
    return nullptr;
  YieldOp::create(builder, next);
  return loop.getResult(0);
}

/// Transposes a square of vectors whose side is a power of two. Each round
/// swaps one bit of the row's number with that of the lane's.
static void transpose(ImplicitLocOpBuilder &builder,
                      MutableArrayRef<Value> rows) {
  int64_t side = rows.size();
  for (int64_t bit = side / 2; bit > 0; bit /= 2) {
    SmallVector<int64_t> low, high;
    for (int64_t lane = 0; lane < side; ++lane) {
      low.push_back(lane & bit ? side + lane - bit : lane);
      high.push_back(low.back() + bit);
    }
    for (int64_t row = 0; row < side; ++row) {
      if (row & bit)
        continue;
      Value first = rows[row], second = rows[row + bit];
      rows[row] = vector::ShuffleOp::create(builder, first, second, low);
      rows[row + bit] = vector::ShuffleOp::create(builder, first, second, high);
    }
  }
}

void LockstepMemory::allocate(Operation *allocation, Instance &instance) {
  Value copy = builder.clone(*allocation)->getResult(0);
  if (instance.getLane()) {
    auto type = cast<MemRefType>(copy.getType());
    SmallVector<int64_t> shape(type.getShape());
    shape.push_back(instance.getNumLanes());
    copy.setType(MemRefType::get(shape, type.getElementType()));
  }
  privateBuffers[copy] = instance.getNumConditions();
  instance.map(allocation->getResult(0), copy);
}

LockstepMemory::Address
LockstepMemory::getAddress(Operation *op, const Instance &instance) const {
  Access access = getAccess(op);
  Address address = {instance.get(access.memref)};
  for (const IndexExpr &subscript : *access.subscripts)
    address.subscripts.push_back(instance.translate(subscript));
  if (cast<MemRefType>(address.memref.getType()).getRank() >
      int64_t(address.subscripts.size()))
    address.subscripts.push_back(IndexExpr::symbol(instance.getLane()));
  if (isAlwaysInBounds(op))
    address.firstCondition = privateBuffers.lookup(address.memref);
  return address;
}

SmallVector<Value> LockstepMemory::getIndices(const Address &address,
                                              const Instance &instance,
                                              OpFoldResult lane) const {
  return llvm::map_to_vector(address.subscripts, [&](const IndexExpr &expr) {
    return instance.getInLane(expr, lane ? lane : builder.getIndexAttr(0));
  });
}

bool LockstepMemory::differsByLane(const Address &address,
                                   const Instance &instance) const {
  return llvm::any_of(address.subscripts, [&](const IndexExpr &subscript) {
    return instance.differsByLane(subscript);
  });
}

static bool hasVectorRows(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  return type.getRank() > 0 && type.isLastDimUnitStride() &&
         packsLikeArray(type.getElementType());
}

std::optional<LockstepMemory::Address>
LockstepMemory::getInRow(const Address &address, const Instance &instance,
                         int64_t stride) const {
  if (!hasVectorRows(address.memref) || !differsByLane(address, instance))
    return std::nullopt;
  // The lanes may run on through the last dimensions of a dense buffer.
  auto type = cast<MemRefType>(address.memref.getType());
  Address row = address;
  auto *first = llvm::find_if(row.subscripts, [&](const IndexExpr &subscript) {
    return instance.differsByLane(subscript);
  });
  int64_t start = first - row.subscripts.begin();
  for (int64_t i = start + 1; i < type.getRank(); ++i) {
    if (type.isDynamicDim(i) || !type.getLayout().isIdentity())
      return std::nullopt;
    *first = *first * type.getDimSize(i) + address.subscripts[i];
  }
  if (instance.getLaneStride(*first) != stride)
    return std::nullopt;
  if (start + 1 == type.getRank())
    return row;

  row.subscripts.truncate(start + 1);
  SmallVector<ReassociationIndices> groups(start + 1);
  for (int64_t i = 0; i < type.getRank(); ++i)
    groups[std::min(i, start)].push_back(i);
  row.memref = memref::CollapseShapeOp::create(builder, address.memref, groups);
  return row;
}

std::optional<llvm::SmallBitVector>
LockstepMemory::getUnsafeDimensions(Operation *op) const {
  auto [entry, isNew] = unsafe.try_emplace(op);
  if (!isNew)
    return entry->second;
  // The guards inside the loop must not count: they are what may fail.
  Prover prover = getProverAt(root);
  for (ForOp loop : getEnclosingLoops(op, root))
    assumeInRange(prover, loop);
  Access access = getAccess(op);
  if (isUnderBranch(op, root) && !isAlwaysLive(access.memref))
    return std::nullopt;
  llvm::SmallBitVector dimensions(access.subscripts->size());
  for (auto [i, subscript] : llvm::enumerate(*access.subscripts)) {
    if (!usesOnlyLoopVariables(subscript, root))
      return std::nullopt;
    dimensions[i] = !prover.provesAtMost(0, subscript) ||
                    !prover.provesAtMost(subscript + 1,
                                         IndexExpr::sizeOf(access.memref, i));
  }
  return entry->second = dimensions;
}

bool LockstepMemory::isAlwaysInBounds(Operation *access) const {
  std::optional<llvm::SmallBitVector> dimensions = getUnsafeDimensions(access);
  return dimensions && dimensions->none();
}

std::optional<Reduction>
LockstepMemory::getLaneReduction(Operation *access, const Address &address,
                                 const Instance &instance) const {
  if (!instance.getLane() || differsByLane(address, instance))
    return std::nullopt;
  std::optional<Reduction> reduction = Reduction::match(access);
  return reduction && reduction->isReorderable() ? reduction : std::nullopt;
}

IndexExpr LockstepMemory::getRoom(memref::LoadOp load) const {
  IndexExpr room = 0;
  if (std::optional<llvm::SmallBitVector> dimensions =
          getUnsafeDimensions(load))
    for (unsigned i : dimensions->set_bits())
      room = IndexExpr::min(room, IndexExpr::sizeOf(load.getMemref(), i) - 1);
  return room;
}

Value LockstepMemory::skipIfEmpty(ForOp loop, Value extent,
                                  const Instance &instance) {
  for (auto load : loop.getOps<memref::LoadOp>()) {
    IndexExpr room = getRoom(load);
    if (room == 0)
      continue;
    nonEmpty.insert(load);
    extent =
        arith::SelectOp::create(builder, instance.testNonNegative(room), extent,
                                createZero(builder, extent.getType()));
  }
  return extent;
}

Value LockstepMemory::loadScalar(memref::LoadOp load, Address address,
                                 const Instance &instance, Activity activity) {
  std::optional<llvm::SmallBitVector> dimensions = getUnsafeDimensions(load);
  Value mayLoad;
  if (activity && dimensions) {
    // An idle instance may load any element, which spares a branch for each.
    for (unsigned i : dimensions->set_bits()) {
      IndexExpr last = IndexExpr::sizeOf(address.memref, i) - 1;
      IndexExpr &subscript = address.subscripts[i];
      subscript = IndexExpr::max(IndexExpr::min(subscript, last), 0);
    }
    if (IndexExpr room = getRoom(load); room != 0 && !nonEmpty.contains(load))
      mayLoad = instance.testNonNegative(room);
  } else {
    mayLoad = instance.getAny(activity);
  }
  return runIf(builder, mayLoad, createZero(builder, load.getType()),
               [&]() -> Value {
                 return memref::LoadOp::create(builder, address.memref,
                                               getIndices(address, instance));
               });
}

/// Where lanes are a few elements apart, picks them from two longer vectors:
/// one starts at the first lane, and the other ends at the last. Otherwise
/// null.
Value LockstepMemory::loadStrided(const Address &address,
                                  const Instance &instance) {
  int64_t lanes = instance.getNumLanes();
  if (lanes < 4 || !llvm::isPowerOf2_64(lanes))
    return nullptr;
  for (int64_t stride = 2; stride <= kMaxShuffledStride; ++stride) {
    std::optional<Address> row = getInRow(address, instance, stride);
    if (!row)
      continue;
    int64_t span = (lanes - 1) * stride + 1;
    int64_t length = llvm::PowerOf2Ceil(span) / 2;
    auto type = VectorType::get(length, getElementTypeOrSelf(address.memref));
    auto loadAt = [&](int64_t offset) -> Value {
      Address part = *row;
      part.subscripts.back() = part.subscripts.back() + offset;
      return vector::LoadOp::create(builder, type, part.memref,
                                    getIndices(part, instance));
    };
    SmallVector<int64_t> picks;
    for (int64_t element = 0; element < span; element += stride)
      picks.push_back(element < length ? element : element + 2 * length - span);
    Value low = loadAt(0), high = loadAt(span - length);
    return vector::ShuffleOp::create(builder, low, high, picks);
  }
  return nullptr;
}

Value LockstepMemory::loadVector(const Address &address,
                                 const Instance &instance, Activity activity) {
  VectorType type =
      instance.getVectorType(getElementTypeOrSelf(address.memref));
  if (activity.scalar)
    return runIf(builder, activity.scalar, createZero(builder, type), [&] {
      return loadVector(address, instance, {nullptr, activity.mask});
    });
  Value mask = activity.mask;
  if (std::optional<Address> row = getInRow(address, instance)) {
    SmallVector<Value> indices = getIndices(*row, instance);
    if (!mask)
      return vector::LoadOp::create(builder, type, row->memref, indices);
    return vector::MaskedLoadOp::create(builder, type, row->memref, indices,
                                        mask, createZero(builder, type));
  }

  auto loadLane = [&](OpFoldResult lane) -> Value {
    return memref::LoadOp::create(builder, address.memref,
                                  getIndices(address, instance, lane));
  };
  if (mask)
    return forActiveLanes(builder, mask, createZero(builder, type),
                          [&](Value lane, Value soFar) -> Value {
                            return vector::InsertOp::create(
                                builder, loadLane(lane), soFar,
                                OpFoldResult(lane));
                          });
  if (Value picked = loadStrided(address, instance))
    return picked;
  SmallVector<Value> elements;
  for (int64_t lane = 0; lane < instance.getNumLanes(); ++lane)
    elements.push_back(loadLane(builder.getIndexAttr(lane)));
  return vector::FromElementsOp::create(builder, type, elements);
}

/// Where the lanes read down a column, and the next iterations of an expanded
/// loop read the next columns, loads that square by rows and remembers it.
bool LockstepMemory::loadTransposed(memref::LoadOp load, const Address &address,
                                    const Instance &instance) {
  int64_t side = instance.getNumLanes();
  if (!llvm::isPowerOf2_64(side) || !hasVectorRows(address.memref) ||
      privateBuffers.contains(address.memref) ||
      instance.differsByLane(address.subscripts.back()))
    return false;
  SmallVector<IndexExpr> subscripts = *getAccess(load).subscripts;
  auto runsAlongRow = [&](ForOp loop) {
    return loop.getKind() != LoopKind::Vector && loop.isExpanded() &&
           instance.getPosition(loop) + side <= *loop.getConstantExtent() &&
           llvm::all_of(subscripts, [&](const IndexExpr &subscript) {
             return getStride(subscript, loop) ==
                    (&subscript == &subscripts.back());
           });
  };
  // A guard, a condition or a bound on the way might keep the load from those
  // columns.
  auto loop = dyn_cast<ForOp>(load->getParentOp());
  while (loop && !runsAlongRow(loop))
    loop = loop == root || variesIn(IndexExpr::of(loop.getExtent()), root)
               ? nullptr
               : dyn_cast<ForOp>(loop->getParentOp());
  if (!loop || llvm::any_of(subscripts, [&](const IndexExpr &subscript) {
        return !usesOnlyLoopVariables(subscript, root);
      }))
    return false;

  VectorType type = instance.getVectorType(load.getType());
  SmallVector<Value> vectors;
  for (int64_t lane = 0; lane < side; ++lane)
    vectors.push_back(vector::LoadOp::create(
        builder, type, address.memref,
        getIndices(address, instance, builder.getIndexAttr(lane))));
  transpose(builder, vectors);
  Address column = address;
  for (Value vector : vectors) {
    loaded.emplace_back(column, vector);
    column.subscripts.back() = column.subscripts.back() + 1;
  }
  return true;
}

void LockstepMemory::load(memref::LoadOp load, Instance &instance) {
  Address address = getAddress(load, instance);
  Activity activity =
      isAlwaysInBounds(load) ? Activity() : instance.getActivity();
  auto findLoaded = [&] {
    auto *entry = llvm::find_if(
        loaded, [&](const auto &entry) { return entry.first == address; });
    return entry == loaded.end() ? Value() : entry->second;
  };

  Value value = findLoaded();
  if (!value && !differsByLane(address, instance))
    value = loadScalar(load, address, instance, activity);
  else if (!value && !activity && loadTransposed(load, address, instance))
    value = findLoaded();
  else if (!value)
    value = loadVector(address, instance, activity);
  if (Attribute ahead = load->getAttr(kPrefetchAttr))
    if (Operation *op = value.getDefiningOp();
        isa<memref::LoadOp, vector::LoadOp, vector::MaskedLoadOp>(op))
      op->setAttr(kPrefetchAttr, ahead);
  if (!activity && !findLoaded())
    loaded.emplace_back(address, value);

  // Each lane starts a part of its own, which the store combines.
  if (auto reduction = getLaneReduction(load, address, instance)) {
    IRRewriter rewriter(builder.getContext());
    reduction->prepareToReorder(rewriter);
    totals[{reduction->store, &instance}] = value;
    value = arith::ConstantOp::create(builder, reduction->getIdentity());
  }
  instance.map(load, value);
}

void LockstepMemory::storeScalar(Value value, const Address &address,
                                 const Instance &instance, Activity activity) {
  runIf(builder, instance.getAny(activity), nullptr, [&] {
    memref::StoreOp::create(builder, value, address.memref,
                            getIndices(address, instance));
    return nullptr;
  });
}

/// Whether no other thread can reach the buffer of `store`.
static bool isThreadPrivate(memref::StoreOp store) {
  Value buffer = store.getMemref();
  return isPlainTemporary(buffer) &&
         llvm::all_of(getEnclosingLoops(store), [&](ForOp loop) {
           return loop.isOrdered() || loop.isLockstep() ||
                  isDefinedInside(buffer, loop);
         });
}

/// Only aligned stores can pass the caches, and alignment shows at run time.
static void storeStreaming(ImplicitLocOpBuilder &b, Value value, Value memref,
                           ValueRange indices) {
  constexpr int64_t alignment = 16;
  auto constant = [&](int64_t n) {
    return arith::ConstantIndexOp::create(b, n);
  };
  auto layout = memref::ExtractStridedMetadataOp::create(b, memref);
  Value element = layout.getOffset();
  for (auto [index, stride] : llvm::zip(indices, layout.getStrides()))
    element = arith::AddIOp::create(b, element,
                                    arith::MulIOp::create(b, index, stride));
  Value bytes = constant(getElementBytes(getElementTypeOrSelf(memref)));
  Value address = arith::AddIOp::create(
      b, memref::ExtractAlignedPointerAsIndexOp::create(b, memref),
      arith::MulIOp::create(b, element, bytes));
  Value isAligned = arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq,
      arith::AndIOp::create(b, address, constant(alignment - 1)), constant(0));

  OpBuilder::InsertionGuard restore(b);
  auto branch = scf::IfOp::create(b, isAligned, /*withElseRegion=*/true);
  b.setInsertionPointToStart(branch.thenBlock());
  vector::StoreOp::create(b, value, memref, indices, /*nontemporal=*/true,
                          llvm::MaybeAlign(alignment));
  b.setInsertionPointToStart(branch.elseBlock());
  vector::StoreOp::create(b, value, memref, indices);
}

void LockstepMemory::storeVector(memref::StoreOp store, const Address &address,
                                 const Instance &instance, Activity activity) {
  if (activity.scalar) {
    runIf(builder, activity.scalar, nullptr, [&] {
      storeVector(store, address, instance, {nullptr, activity.mask});
      return nullptr;
    });
    return;
  }
  Value value = instance.getVector(store.getValue());
  Value mask = activity.mask;
  if (std::optional<Address> row = getInRow(address, instance)) {
    SmallVector<Value> indices = getIndices(*row, instance);
    if (mask && !(isAlwaysInBounds(store) && isThreadPrivate(store))) {
      vector::MaskedStoreOp::create(builder, row->memref, indices, mask, value);
      return;
    }
    // Unlike a masked store, a blend lets the buffer live in registers.
    if (mask)
      value = arith::SelectOp::create(builder, mask, value,
                                      loadVector(address, instance, {}));
    if (store.getNontemporal() && !mask)
      storeStreaming(builder, value, row->memref, indices);
    else
      vector::StoreOp::create(builder, value, row->memref, indices);
    return;
  }

  auto storeLane = [&](OpFoldResult lane, Value = {}) -> Value {
    Value element = vector::ExtractOp::create(builder, value, lane);
    memref::StoreOp::create(builder, element, address.memref,
                            getIndices(address, instance, lane));
    return nullptr;
  };
  if (mask)
    forActiveLanes(builder, mask, nullptr, storeLane);
  else
    for (int64_t lane = 0; lane < instance.getNumLanes(); ++lane)
      storeLane(builder.getIndexAttr(lane));
}

void LockstepMemory::store(memref::StoreOp store, Instance &instance) {
  Address address = getAddress(store, instance);
  Activity activity = instance.getActivity(address.firstCondition);
  if (auto reduction = getLaneReduction(store, address, instance)) {
    Value parts = instance.getVector(store.getValue());
    if (activity.mask)
      parts =
          arith::SelectOp::create(builder, activity.mask, parts,
                                  instance.broadcast(arith::ConstantOp::create(
                                      builder, reduction->getIdentity())));
    arith::FastMathFlagsAttr flags = reduction->getFlags();
    storeScalar(vector::ReductionOp::create(builder, reduction->kind, parts,
                                            totals.lookup({store, &instance}),
                                            flags ? flags.getValue()
                                                  : arith::FastMathFlags::none),
                address, instance, activity);
  } else if (differsByLane(address, instance) ||
             isa<VectorType>(instance.get(store.getValue()).getType())) {
    storeVector(store, address, instance, activity);
  } else {
    storeScalar(instance.get(store.getValue()), address, instance, activity);
  }
  llvm::erase_if(loaded, [&](const auto &entry) {
    return mayOverlap(entry.first.memref, address.memref);
  });
}
