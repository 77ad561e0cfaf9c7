//===- Aliasing.cpp - Which memrefs may overlap ---------------------------===//

#include "TileIR/Analysis/Aliasing.h"

#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Analysis/SliceWalk.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::tileir;

Value tileir::getViewSource(Value view) {
  if (auto transpose = view.getDefiningOp<memref::TransposeOp>())
    return transpose.getIn();
  auto op = view.getDefiningOp<ViewLikeOpInterface>();
  return op && op.getViewDest() == view ? op.getViewSource() : nullptr;
}

Value tileir::getBuffer(Value memref) {
  while (Value source = getViewSource(memref))
    memref = source;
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
  if (!function)
    return false;
  // The entry block of a GPU function has more arguments than its type.
  unsigned number = cast<BlockArgument>(buffer).getArgNumber();
  return number < function.getNumArguments() &&
         function.getArgAttr(number, "llvm.noalias");
}

static bool isRestricted(Value buffer) {
  Operation *op = buffer.getDefiningOp();
  return op && op->hasTrait<OpTrait::RestrictedBuffer>();
}

Value tileir::getPromisedSource(Value value) {
  if (!isRestricted(value) && !value.getDefiningOp<memref::DistinctObjectsOp>())
    return nullptr;
  return value.getDefiningOp()->getOperand(
      cast<OpResult>(value).getResultNumber());
}

Value tileir::getOrigin(Value memref) {
  memref = getBuffer(memref);
  while (Value source = getPromisedSource(memref))
    memref = getBuffer(source);
  return memref;
}

bool tileir::isIdentified(Value origin) {
  return isAllocation(origin) || getFunctionOfArgument(origin) ||
         origin.getDefiningOp<memref::GetGlobalOp>();
}

bool tileir::isSeparate(Value origin) {
  return isAllocation(origin) || isNoAliasArgument(origin);
}

SmallVector<Value> tileir::getControlFlowSources(Value value) {
  // Upstream's function reads past the operands for a loop's carried value.
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *owner = !argument ? value.getDefiningOp()
                     : argument.getOwner()->isEntryBlock()
                         ? argument.getOwner()->getParentOp()
                         : nullptr;
  auto branch = dyn_cast_or_null<RegionBranchOpInterface>(owner);
  if (!branch)
    return getControlFlowPredecessors(value).value_or(SmallVector<Value>());
  RegionBranchInverseSuccessorMapping operands;
  branch.getSuccessorInputOperandMapping(operands);
  return llvm::map_to_vector(operands[value],
                             [](OpOperand *operand) { return operand->get(); });
}

SmallVector<Value> tileir::getPossibleOrigins(Value memref) {
  SetVector<Value> seen;
  seen.insert(getOrigin(memref));
  SmallVector<Value> origins;
  for (size_t next = 0; next < seen.size(); ++next) {
    SmallVector<Value> sources;
    if (!isIdentified(seen[next]))
      sources = getControlFlowSources(seen[next]);
    if (sources.empty())
      origins.push_back(seen[next]);
    for (Value source : sources)
      seen.insert(getOrigin(source));
  }
  return origins;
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
    return !Exposure(lhs).isPrivate() && !Exposure(rhs).isPrivate();
  auto lhsGlobal = lhs.getDefiningOp<memref::GetGlobalOp>();
  auto rhsGlobal = rhs.getDefiningOp<memref::GetGlobalOp>();
  if (lhsGlobal && rhsGlobal)
    return lhsGlobal.getName() == rhsGlobal.getName();
  return !isSeparate(lhs) && !isSeparate(rhs);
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

/// Whether `op` is a view that takes no element of its source twice.
static bool isOneToOne(Operation *op) {
  if (auto subview = dyn_cast_or_null<memref::SubViewOp>(op))
    return llvm::all_of(subview.getMixedStrides(), [](OpFoldResult stride) {
      return getConstantIntValue(stride).value_or(0) != 0;
    });
  return isa_and_nonnull<memref::CastOp, memref::TransposeOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::AssumeAlignmentOp>(op);
}

bool tileir::hasDistinctElements(Value memref) {
  while (auto type = dyn_cast<MemRefType>(memref.getType())) {
    // The layout dialect lies above this library. Its verifier ensures this.
    bool isInjective =
        type.getLayout().getAbstractAttribute().getName() == "layout.memory";
    if (type.getLayout().isIdentity() || isInjective || isRestricted(memref) ||
        hasNestedStrides(type) ||
        (isa<AffineMapAttr>(type.getLayout()) &&
         type.getLayout().getAffineMap().isPermutation()))
      return true;
    if (!isOneToOne(memref.getDefiningOp()))
      break;
    memref = memref.getDefiningOp()->getOperand(0);
  }
  return false;
}
