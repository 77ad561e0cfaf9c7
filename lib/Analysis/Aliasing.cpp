//===- Aliasing.cpp - Which memrefs may overlap ---------------------------===//

#include "TileIR/Analysis/Aliasing.h"

#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tileir;

Value tileir::getBuffer(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>()) {
    if (view.getViewDest() != memref)
      break;
    memref = view.getViewSource();
  }
  return memref;
}

bool tileir::isAllocation(Value buffer) {
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
      buffer.getDefiningOp());
}

bool tileir::isPlainTemporary(Value buffer) {
  return isAllocation(buffer) &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) {
           if (auto access = dyn_cast<SubscriptedAccessOpInterface>(user))
             return access.getAccessedMemRef() == buffer &&
                    llvm::count(user->getOperands(), buffer) == 1;
           return isa<memref::DeallocOp, memref::DimOp>(user);
         });
}

static FunctionOpInterface getFunctionOfArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return nullptr;
  return dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

static bool isNoAliasArgument(Value buffer) {
  FunctionOpInterface function = getFunctionOfArgument(buffer);
  return function &&
         function.getArgAttr(cast<BlockArgument>(buffer).getArgNumber(),
                             "llvm.noalias");
}

static bool isRestricted(Value buffer) {
  Operation *op = buffer.getDefiningOp();
  return op && op->hasTrait<OpTrait::RestrictedBuffer>();
}

/// The buffer that promises of separateness were made about.
static Value getOrigin(Value buffer) {
  while (Operation *op = buffer.getDefiningOp()) {
    if (!isRestricted(buffer) && !isa<memref::DistinctObjectsOp>(op))
      break;
    buffer =
        getBuffer(op->getOperand(cast<OpResult>(buffer).getResultNumber()));
  }
  return buffer;
}

/// Whether `buffer` is known not to be derived from another one in sight.
static bool isIdentified(Value buffer) {
  return isAllocation(buffer) || getFunctionOfArgument(buffer) ||
         buffer.getDefiningOp<memref::GetGlobalOp>();
}

bool tileir::mayOverlap(Value lhs, Value rhs) {
  if (!lhs || !rhs) {
    Value known = lhs ? lhs : rhs;
    return !known || !isPlainTemporary(getBuffer(known));
  }
  lhs = getBuffer(lhs);
  rhs = getBuffer(rhs);
  if (lhs == rhs)
    return true;
  if (auto promise = lhs.getDefiningOp<memref::DistinctObjectsOp>())
    if (promise == rhs.getDefiningOp())
      return false;
  if (isRestricted(lhs) && isRestricted(rhs) &&
      lhs.getParentBlock() == rhs.getParentBlock())
    return false;

  lhs = getOrigin(lhs);
  rhs = getOrigin(rhs);
  if (lhs == rhs)
    return true;
  if (!isIdentified(lhs) || !isIdentified(rhs))
    return !isPlainTemporary(lhs) && !isPlainTemporary(rhs);
  auto lhsGlobal = lhs.getDefiningOp<memref::GetGlobalOp>();
  auto rhsGlobal = rhs.getDefiningOp<memref::GetGlobalOp>();
  if (lhsGlobal && rhsGlobal)
    return lhsGlobal.getName() == rhsGlobal.getName();
  return !isAllocation(lhs) && !isAllocation(rhs) && !isNoAliasArgument(lhs) &&
         !isNoAliasArgument(rhs);
}

/// Whether, taken by rising stride, each dimension steps over all before it.
static bool hasNestedStrides(MemRefType type) {
  SmallVector<int64_t> strides;
  int64_t offset;
  if (failed(type.getStridesAndOffset(strides, offset)))
    return false;
  SmallVector<std::pair<int64_t, int64_t>> dimensions;
  for (auto [stride, size] : llvm::zip(strides, type.getShape())) {
    if (size == 0 || size == 1)
      continue;
    if (ShapedType::isDynamic(stride))
      return false;
    dimensions.emplace_back(std::abs(stride), size);
  }
  llvm::sort(dimensions);
  int64_t reach = 0;
  for (auto [stride, size] : dimensions) {
    int64_t span;
    if (stride <= reach)
      return false;
    if (ShapedType::isDynamic(size) ||
        llvm::MulOverflow(stride, size - 1, span) ||
        llvm::AddOverflow(reach, span, reach))
      reach = INT64_MAX;
  }
  return true;
}

bool tileir::hasDistinctElements(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type)
    return false;
  if (type.getLayout().isIdentity() || isRestricted(memref) ||
      hasNestedStrides(type))
    return true;
  Operation *op = memref.getDefiningOp();
  if (auto subview = dyn_cast_or_null<memref::SubViewOp>(op))
    return llvm::all_of(subview.getStaticStrides(),
                        [](int64_t stride) {
                          return stride != 0 && ShapedType::isStatic(stride);
                        }) &&
           hasDistinctElements(subview.getSource());
  return isa_and_nonnull<memref::CastOp, memref::TransposeOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp>(op) &&
         hasDistinctElements(op->getOperand(0));
}
