//===- Kernel.cpp - A kernel while it is shaped ---------------------------===//

#include "TileIR/Transforms/Kernel.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Layout/Hardware.h"
#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;
using layout::MemoryAttr;
using layout::SwizzleMode;

int64_t tileir::getWorkers(gpu::LaunchOp kernel) {
  if (auto workers = kernel->getAttrOfType<IntegerAttr>(kWorkersAttr))
    return workers.getInt();
  return *getConstantIntValue(kernel.getBlockSizeX());
}

ArrayRef<int32_t> tileir::getThreadShape(gpu::LaunchOp kernel) {
  return kernel->getAttrOfType<DenseI32ArrayAttr>(kThreadShapeAttr);
}

bool tileir::isPersistent(ForOp loop) {
  return loop.getHint(LoopHint::Persistent) && loop.isOnGpuBlocks() &&
         loop.getKind() != LoopKind::Cluster &&
         llvm::none_of(getEnclosingLoops(loop),
                       std::mem_fn(&ForOp::isOnGpuAxis));
}

unsigned tileir::getAxis(ForOp loop) {
  if (loop.getKind() == LoopKind::Warp)
    return 1;
  LoopKind x = loop.isOnGpuThreads() ? LoopKind::ThreadX : LoopKind::BlockX;
  return llvm::to_underlying(loop.getKind()) - llvm::to_underlying(x);
}

std::array<ForOp, 3> tileir::getThreadLoopsAround(Operation *op) {
  std::array<ForOp, 3> loops;
  for (ForOp loop : getEnclosingLoops(op))
    if (loop.isOnGpuThreads())
      loops[getAxis(loop)] = loop;
  return loops;
}

bool tileir::holdsThreadLoops(Operation *op) {
  WalkResult walk = op->walk([&](ForOp loop) {
    return WalkResult(failure(loop != op && loop.isOnGpuThreads()));
  });
  return walk.wasInterrupted();
}

Value tileir::getInt(ImplicitLocOpBuilder &b, int64_t number) {
  return arith::ConstantIntOp::create(b, number, 32);
}

Value tileir::getThreadNumber(ImplicitLocOpBuilder &b) {
  return NVVM::ThreadIdXOp::create(b, b.getI32Type());
}

Value tileir::getWarpNumber(ImplicitLocOpBuilder &b) {
  Value own =
      arith::ShRUIOp::create(b, getThreadNumber(b), getInt(b, kLaneBits));
  return NVVM::ShflOp::create(b, b.getI32Type(), getInt(b, -1), own,
                              getInt(b, 0), getInt(b, 31), NVVM::ShflKind::idx,
                              UnitAttr());
}

void tileir::buildIf(ImplicitLocOpBuilder &b, Value condition,
                     function_ref<void()> body) {
  OpBuilder::InsertionGuard restore(b);
  if (condition)
    b.setInsertionPoint(scf::IfOp::create(b, condition).thenYield());
  body();
}

void tileir::buildForLeader(ImplicitLocOpBuilder &b, int64_t number,
                            function_ref<void()> body) {
  Value warp = getWarpNumber(b);
  buildIf(b,
          arith::CmpIOp::create(b, arith::CmpIPredicate::eq, warp,
                                getInt(b, number)),
          [&] {
            buildIf(b, NVVM::ElectSyncOp::create(b, b.getI1Type(), Value()),
                    body);
          });
}

void tileir::fenceAsyncProxy(ImplicitLocOpBuilder &b) {
  NVVM::FenceProxyOp::create(
      b, NVVM::ProxyKind::async_shared,
      b.getAttr<NVVM::SharedSpaceAttr>(NVVM::SharedSpace::shared_cta));
}

bool tileir::isShared(Value memref) {
  Operation *source = getBuffer(memref).getDefiningOp();
  return source && (source->hasAttr(kSharedAttr) ||
                    isa<gpu::DynamicSharedMemoryOp>(source));
}

bool tileir::isInGlobalMemory(Value memref) {
  Value buffer = getBuffer(memref);
  return buffer.getDefiningOp<memref::GetGlobalOp>() ||
         !buffer.getParentRegion()->getParentOfType<gpu::LaunchOp>();
}

Value tileir::createShared(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                           Type elementType) {
  auto buffer =
      memref::AllocaOp::create(b, MemRefType::get(shape, elementType));
  buffer->setAttr(kSharedAttr, b.getUnitAttr());
  return buffer;
}

int64_t tileir::getBufferBytes(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  uint64_t bytes = getElementBytes(getElementTypeOrSelf(type.getElementType()));
  if (auto vector = dyn_cast<VectorType>(type.getElementType()))
    bytes *= llvm::PowerOf2Ceil(vector.getNumElements());
  if (MemoryAttr attr = MemoryAttr::of(type))
    return bytes * llvm::cantFail(span(attr.getShapedLayout()));
  for (uint64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply(bytes, size);
  return std::min<uint64_t>(bytes, INT64_MAX / 1024);
}

int64_t tileir::getBufferAlignment(Value buffer) {
  // The hardware swizzles absolute addresses, and TMA writes whole lines.
  return std::clamp<int64_t>(llvm::bit_floor<uint64_t>(getBufferBytes(buffer)),
                             128, 1024);
}

int64_t tileir::countSharedBytes(gpu::LaunchOp kernel) {
  int64_t bytes = 0;
  kernel.walk([&](Operation *op) {
    if (op->hasAttr(kSharedAttr))
      bytes += llvm::alignTo(getBufferBytes(op->getResult(0)),
                             getBufferAlignment(op->getResult(0)));
  });
  return bytes;
}

bool tileir::takesAnyLayout(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  return isAllocation(buffer) && isShared(buffer) &&
         type.getLayout().isIdentity() && isWholeBytes(type.getElementType()) &&
         !type.getElementType().isIndex() &&
         llvm::all_of(buffer.getUsers(), [](Operation *user) {
           return isTileOp(user) || isa<memref::LoadOp, memref::StoreOp>(user);
         });
}

void tileir::setLayout(Value buffer, const layout::Layout &layout) {
  auto type = cast<MemRefType>(buffer.getType());
  buffer.setType(MemRefType::Builder(type).setLayout(
      MemoryAttr::get(type.getContext(), type.getShape(), layout, Type())));
}

/// Nothing unless the matrix is large enough for a swizzle.
static std::optional<layout::Layout> getMatrixLayout(MemRefType type,
                                                     SwizzleMode mode) {
  if (type.getRank() != 2)
    return std::nullopt;
  std::optional<layout::Layout> result =
      llvm::expectedToOptional(layout::mmaSharedLayout(
          8 * getElementBytes(type.getElementType()), mode, type.getShape()));
  return result && result->getSwizzle() ? result : std::nullopt;
}

void tileir::useMatrixLayout(Value buffer) {
  if (takesAnyLayout(buffer))
    if (auto layout = getMatrixLayout(cast<MemRefType>(buffer.getType()),
                                      SwizzleMode::Auto))
      setLayout(buffer, *layout);
}

std::optional<int64_t> tileir::getSwizzleBytes(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!isShared(buffer) || !isWholeBytes(type.getElementType()) ||
      !(isAllocation(buffer) || buffer.getDefiningOp<PlaceOp>()))
    return std::nullopt;
  if (type.getLayout().isIdentity())
    return 0;
  MemoryAttr attr = MemoryAttr::of(type);
  for (SwizzleMode mode :
       {SwizzleMode::Bytes128, SwizzleMode::Bytes64, SwizzleMode::Bytes32})
    if (attr && !attr.getStorage() &&
        getMatrixLayout(type, mode) == canonicalize(attr.getShapedLayout()))
      return kMaxAccessBytes << llvm::to_underlying(mode);
  return std::nullopt;
}

Value tileir::getSharedPointer(ImplicitLocOpBuilder &b, Value buffer) {
  // The pool is not laid out yet, so this stands in until tiles are lowered.
  Type type = LLVM::LLVMPointerType::get(
      b.getContext(), llvm::to_underlying(NVVM::NVVMMemorySpace::Shared));
  return UnrealizedConversionCastOp::create(b, type, buffer).getResult(0);
}
