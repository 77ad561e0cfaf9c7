//===- Accesses.cpp - Loading and storing tiles ---------------------------===//

#include "WindowAccess.h"

#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

/// Calls `visit` for each group of registers that differ only in `bits`, with
/// what each of them adds to the index.
static void forEachGroup(const Registers &registers, ArrayRef<int> bits,
                         function_ref<void(ArrayRef<int64_t>)> visit) {
  SmallVector<int64_t> group(1 << bits.size());
  for (int64_t first : registers.getIndices()) {
    if (extractBits(first, bits) != 0)
      continue;
    for (auto [number, index] : llvm::enumerate(group))
      index = first | depositBits(number, bits);
    visit(group);
  }
}

/// The index bits within the vectors of up to `length` that a thread holds.
static Bits getVectorBits(const Steps &steps, const Distribution &distribution,
                          int64_t length) {
  return Bits(ArrayRef<int>(steps.getContiguousBits())
                  .take_front(llvm::Log2_64(length))
                  .take_while([&](int bit) {
                    return distribution.isRegisterBit(bit);
                  }));
}

//===----------------------------------------------------------------------===//
// Matrices
//===----------------------------------------------------------------------===//

namespace {
/// One `ldmatrix` or `stmatrix` moves up to four matrices of eight rows of 16
/// bytes. Each lane names a row, and holds one word of each matrix.
struct Matrices {
  /// Nothing unless `distribution` is made of such, in `steps`. The matrices
  /// follow each other along the lowest register bit of each of `dimensions`.
  static std::optional<Matrices> find(const Steps &steps,
                                      const Distribution &distribution,
                                      ArrayRef<Bits> dimensions);

  /// The index bits within a word, and then those that number the matrices.
  Bits registerBits;
  int64_t count;
  /// Which row each thread names.
  Distribution rows;
  bool isTransposed;
};
} // namespace

std::optional<Matrices> Matrices::find(const Steps &steps,
                                       const Distribution &distribution,
                                       ArrayRef<Bits> dimensions) {
  ArrayRef<int> lanes = ArrayRef(distribution.threadBits).take_front(kLaneBits);
  Bits contiguous = steps.getContiguousBits();
  if (steps.elementBytes > kWordBytes || llvm::is_contained(lanes, kNoBit) ||
      steps.elementBytes << contiguous.size() < kMaxAccessBytes)
    return std::nullopt;
  ArrayRef<int> row =
      ArrayRef(contiguous)
          .take_front(llvm::Log2_64(kMaxAccessBytes / steps.elementBytes));
  Bits spare = distribution.getRegisterBits();

  Matrices matrices = {Bits(row.drop_back(2)), 1, distribution, false};
  Bits rowBits(lanes.take_back(3));
  if (row == lanes.take_back(3) && llvm::is_contained(spare, lanes[0] - 1)) {
    matrices.isTransposed = true;
    matrices.registerBits = {lanes[0] - 1};
    rowBits = {lanes[0] - 1, lanes[0], lanes[1]};
  } else if (row.take_back(2) != lanes.take_front(2) ||
             !llvm::all_of(matrices.registerBits, [&](int bit) {
               return distribution.isRegisterBit(bit);
             })) {
    return std::nullopt;
  }
  auto takeNext = [&](ArrayRef<int> bits) {
    const int *next = llvm::find_if(bits, [&](int bit) {
      return distribution.isRegisterBit(bit) &&
             !llvm::is_contained(matrices.registerBits, bit);
    });
    if (matrices.count == 4 || next == bits.end())
      return;
    matrices.registerBits.push_back(*next);
    rowBits.push_back(*next);
    matrices.count *= 2;
  };
  llvm::for_each(dimensions, takeNext);
  takeNext(spare);
  takeNext(spare);
  rowBits.resize(kLaneBits, kNoBit);
  llvm::copy(rowBits, matrices.rows.threadBits.begin());
  return matrices;
}

/// The matrices of the access `op`, if it is to shared memory and needs no
/// mask.
static std::optional<Matrices> findMatrices(Operation *op, const Window &window,
                                            const WindowAccess &access,
                                            const Distribution &distribution) {
  std::optional<Steps> steps = Steps::of(window);
  if (!steps || !window.memref.getDefiningOp<PlaceOp>() || access.isMasked() ||
      getVectorLength(op) * steps->elementBytes != kMaxAccessBytes)
    return std::nullopt;
  // `mma.sync` wants consecutive registers to go down a factor, and then
  // across.
  SmallVector<Bits, 2> dimensions;
  for (int64_t dimension : llvm::seq<int64_t>(window.shape.size()))
    dimensions.push_back(getBitsOf(window.shape, dimension));
  if (llvm::any_of(op->getUsers(), llvm::IsaPred<TransposeOp>))
    std::ranges::reverse(dimensions);
  return Matrices::find(*steps, distribution, dimensions);
}

static NVVM::MMALayout getOrder(const Matrices &matrices) {
  return matrices.isTransposed ? NVVM::MMALayout::col : NVVM::MMALayout::row;
}

static void loadMatrices(ThreadBuilder &b, LoadOp op, const Matrices &matrices,
                         Registers &result) {
  WindowAccess rows(b, op, *Window::of(op), matrices.rows);
  Type words =
      b.getAggregateType(SmallVector<Value>(matrices.count, b.getInt(0)));
  forEachGroup(result, matrices.registerBits, [&](ArrayRef<int64_t> indices) {
    Value loaded = NVVM::LdMatrixOp::create(
        b, words, rows.getPointer(indices.front()), matrices.count,
        getOrder(matrices), b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8),
        NVVM::LdStMatrixEltType::B16);
    SmallVector<Value> elements;
    for (Value word : b.getMembers(loaded))
      elements.append(b.unpack(word, op.getType().getElementType()));
    result.write(indices, elements);
  });
}

static void storeMatrices(ThreadBuilder &b, StoreOp op,
                          const Matrices &matrices, const Registers &source) {
  buildIf(b, b.isFirstHolder(source.distribution), [&] {
    WindowAccess rows(b, op, *Window::of(op), matrices.rows);
    forEachGroup(source, matrices.registerBits, [&](ArrayRef<int64_t> indices) {
      SmallVector<Value> words;
      size_t size = indices.size() / matrices.count;
      for (int64_t number : llvm::seq(matrices.count))
        words.push_back(b.pack(source.read(indices.slice(number * size, size)),
                               b.getI32Type()));
      NVVM::StMatrixOp::create(b, rows.getPointer(indices.front()), words,
                               getOrder(matrices),
                               b.getAttr<NVVM::LdStMatrixShapeAttr>(8, 8),
                               NVVM::LdStMatrixEltType::B16);
    });
  });
}

//===----------------------------------------------------------------------===//
// Windows
//===----------------------------------------------------------------------===//

static Value getFill(ThreadBuilder &b, Value given, Type type) {
  return given ? given : arith::ConstantOp::create(b, b.getZeroAttr(type));
}

static Value getMask(ThreadBuilder &b, WindowAccess &access,
                     const Window &window, RegisterFile get, int64_t index) {
  return b.both(access.getMask(index),
                window.mask ? get(window.mask).at(index) : Value());
}

void tileir::lowerLoad(ThreadBuilder &b, LoadOp op, RegisterFile get,
                       Registers &result) {
  Window window = *Window::of(op);
  WindowAccess access(b, op, window, result.distribution);
  if (auto matrices = findMatrices(op, window, access, result.distribution))
    return loadMatrices(b, op, *matrices, result);

  Type type = op.getType().getElementType();
  Value fill = getFill(b, op.getFill(), type);
  std::optional<Steps> steps = Steps::of(window);
  Bits bits =
      steps ? getVectorBits(*steps, result.distribution, getVectorLength(op))
            : Bits();
  forEachGroup(result, bits, [&](ArrayRef<int64_t> indices) {
    Value mask = getMask(b, access, window, get, indices.front());
    if (!steps) {
      result.at(indices.front()) = b.choose(
          mask,
          [&] {
            return memref::LoadOp::create(
                b, window.memref, access.getSubscripts(indices.front()));
          },
          [&] { return fill; });
      return;
    }
    Value pointer = access.getPointer(indices.front());
    int64_t bytes = steps->elementBytes * indices.size();
    // LLVM may take a vector of narrow elements apart before it loads them.
    Type words = steps->elementBytes < kWordBytes && bytes >= kWordBytes
                     ? b.getPackedType(b.getI32Type(), bytes / kWordBytes)
                     : b.getPackedType(type, indices.size());
    Value loaded = b.choose(
        mask, [&] { return LLVM::LoadOp::create(b, words, pointer, bytes); },
        [&] {
          return b.pack(SmallVector<Value>(indices.size(), fill), words);
        });
    result.write(indices, b.unpack(loaded, type));
  });
}

void tileir::lowerStore(ThreadBuilder &b, StoreOp op, RegisterFile get,
                        const GpuTarget &target) {
  Window window = *Window::of(op);
  const Registers &source = get(op.getValue());
  WindowAccess access(b, op, window, source.distribution);
  if (target.isHopper)
    if (auto matrices = findMatrices(op, window, access, source.distribution))
      return storeMatrices(b, op, *matrices, source);

  Value isOwner = b.isFirstHolder(source.distribution);
  std::optional<Steps> steps = Steps::of(window);
  Bits bits =
      steps ? getVectorBits(*steps, source.distribution, getVectorLength(op))
            : Bits();
  forEachGroup(source, bits, [&](ArrayRef<int64_t> indices) {
    Value mask =
        b.both(isOwner, getMask(b, access, window, get, indices.front()));
    Value pointer = steps ? access.getPointer(indices.front()) : Value();
    buildIf(b, mask, [&] {
      if (steps)
        LLVM::StoreOp::create(b, b.pack(source.read(indices)), pointer,
                              steps->elementBytes * indices.size());
      else
        memref::StoreOp::create(b, source.at(indices.front()), window.memref,
                                access.getSubscripts(indices.front()));
    });
  });
}

void tileir::lowerAtomicAdd(ThreadBuilder &b, AtomicAddOp op,
                            RegisterFile get) {
  Window window = *Window::of(op);
  const Registers &source = get(op.getValue());
  WindowAccess access(b, op, window, source.distribution);
  Value isOwner = b.isFirstHolder(source.distribution);
  auto kind = isa<FloatType>(getElementTypeOf(window.memref))
                  ? arith::AtomicRMWKind::addf
                  : arith::AtomicRMWKind::addi;
  for (int64_t index : source.getIndices())
    buildIf(b, b.both(isOwner, getMask(b, access, window, get, index)), [&] {
      memref::AtomicRMWOp::create(b, kind, source.at(index), window.memref,
                                  access.getSubscripts(index));
    });
}

void tileir::lowerCopy(ThreadBuilder &b, CopyOp op) {
  Window source = *Window::of(op), target = Window::getWhole(b, op.getTarget());
  Steps steps = *Steps::of(source);
  int64_t length = getCopyLength(op);
  Bits bits(ArrayRef<int>(steps.getContiguousBits())
                .take_front(llvm::Log2_64(length)));
  Registers parts(getCoalesced(source, 1, b.getNumThreads(), /*kept=*/bits));
  WindowAccess from(b, op, source, parts.distribution);
  WindowAccess to(b, op, target, parts.distribution);
  Value isOwner = b.isFirstHolder(parts.distribution);
  int64_t bytes = length * steps.elementBytes;
  // Only whole vectors of 16 bytes can pass the first-level cache.
  auto cache = bytes == kMaxAccessBytes ? NVVM::LoadCacheModifierKind::CG
                                        : NVVM::LoadCacheModifierKind::CA;
  forEachGroup(parts, bits, [&](ArrayRef<int64_t> indices) {
    Value read = from.getPointer(indices.front()), bytesRead;
    if (Value mask = from.getMask(indices.front()))
      bytesRead =
          arith::SelectOp::create(b, mask, b.getInt(bytes), b.getInt(0));
    Value written = to.getPointer(indices.front());
    buildIf(b, isOwner, [&] {
      NVVM::CpAsyncOp::create(b, written, read, bytes, cache, bytesRead);
    });
  });
}

void tileir::lowerGather(ThreadBuilder &b, GatherOp op, RegisterFile get,
                         Registers &result) {
  Value fill = getFill(b, op.getFill(), op.getType().getElementType());
  SmallVector<Value> sizes = llvm::map_to_vector(
      llvm::seq(op.getIndices().size()), [&](unsigned dimension) {
        return IndexExpr::sizeOf(op.getMemref(), dimension)
            .materialize(b, b.getLoc());
      });
  for (int64_t index : result.getIndices()) {
    Value mask = op.getMask() ? get(op.getMask()).at(index) : Value();
    SmallVector<Value> subscripts;
    for (auto [tile, size] : llvm::zip(op.getIndices(), sizes))
      mask =
          b.both(mask, arith::CmpIOp::create(
                           b, arith::CmpIPredicate::ult,
                           subscripts.emplace_back(get(tile).at(index)), size));
    result.at(index) = b.choose(
        mask,
        [&] { return memref::LoadOp::create(b, op.getMemref(), subscripts); },
        [&] { return fill; });
  }
}
