//===- LayoutFlow.cpp - Where transformed buffers go ----------------------===//

#include "LayoutFlow.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

bool tileir::keepsSubscripts(Operation *op) {
  return isa_and_nonnull<memref::CastOp, memref::MemorySpaceCastOp,
                         memref::AssumeAlignmentOp, memref::DistinctObjectsOp,
                         RestrictOp>(op);
}

static void forEachMemRef(func::FuncOp function,
                          function_ref<void(Value)> visit) {
  auto visitAll = [&](ValueRange values) {
    for (Value value : values)
      if (isa<BaseMemRefType>(value.getType()))
        visit(value);
  };
  function.walk<WalkOrder::PreOrder>([&](Block *block) {
    visitAll(block->getArguments());
    for (Operation &op : *block)
      visitAll(op.getResults());
  });
}

/// The request of the parameters that the allocation `buffer` is passed for, if
/// they agree and it is otherwise only loaded from and stored to.
static LayoutRequest getCalleesRequest(Value buffer, SymbolTable &symbols) {
  LayoutRequest common;
  for (OpOperand &use : buffer.getUses()) {
    auto call = dyn_cast<func::CallOp>(use.getOwner());
    if (!call) {
      if (!isa<SubscriptedAccessOpInterface, memref::DimOp, memref::DeallocOp>(
              use.getOwner()))
        return {};
      continue;
    }
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    LayoutRequest own =
        LayoutRequest::of(callee.getArgAttrDict(use.getOperandNumber()));
    if (!own || (common && own != common) ||
        llvm::any_of(call.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
      return {};
    common = own;
  }
  return common;
}

/// Gives a request of one thing that `value` may be to all allocations of that
/// type which it may be too, and which have none.
static void shareRequest(Value value) {
  SmallVector<Value> origins = getPossibleOrigins(value);
  for (Value giver : origins)
    if (LayoutRequest request = LayoutRequest::of(giver))
      for (Value taker : origins)
        if (isAllocation(taker) && taker.getType() == giver.getType() &&
            !LayoutRequest::of(taker))
          request.recordOn(taker);
}

/// An allocation without a request takes that of the result that it is returned
/// as, of its callees, or of a buffer that it takes turns with.
void LayoutFlow::passRequestsBack() {
  SmallVector<std::pair<func::FuncOp, unsigned>> pending;
  for (auto function : module.getOps<func::FuncOp>())
    for (unsigned i = 0; i < function.getNumResults(); ++i)
      if (LayoutRequest::of(function.getResultAttrDict(i)))
        pending.emplace_back(function, i);
  while (!pending.empty()) {
    auto [function, position] = pending.pop_back_val();
    auto request = LayoutRequest::of(function.getResultAttrDict(position));
    for (auto exit : function.getOps<func::ReturnOp>()) {
      for (Value origin : getPossibleOrigins(exit.getOperand(position))) {
        if (isAllocation(origin) && !LayoutRequest::of(origin))
          request.recordOn(origin);
        auto call = origin.getDefiningOp<func::CallOp>();
        if (!call)
          continue;
        auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
        unsigned result = cast<OpResult>(origin).getResultNumber();
        if (!LayoutRequest::of(callee.getResultAttrDict(result))) {
          request.recordOnResult(callee, result);
          pending.emplace_back(callee, result);
        }
      }
    }
  }
  for (auto function : module.getOps<func::FuncOp>()) {
    forEachMemRef(function, [&](Value value) {
      if (isAllocation(value) && !LayoutRequest::of(value))
        getCalleesRequest(value, symbols).recordOn(value);
    });
    forEachMemRef(function, shareRequest);
  }
}

LogicalResult LayoutFlow::readRequests(func::FuncOp function) {
  if (function.isExternal() && hasLayoutRequests(function))
    return function.emitError("an external function cannot take or return a "
                              "buffer with a layout transform");
  SmallVector<Value> buffers(function.getArguments());
  function.walk([&](Operation *op) {
    llvm::copy_if(op->getResults(), std::back_inserter(buffers), isAllocation);
  });
  for (Value buffer : buffers) {
    LayoutRequest request = LayoutRequest::of(buffer);
    if (!request)
      continue;
    std::unique_ptr<LayoutTransform> &transform =
        known[{buffer.getType(), request.pack(buffer.getContext())}];
    if (!transform) {
      llvm::Expected<LayoutTransform> checked =
          LayoutTransform::get(buffer.getType(), request);
      if (!checked)
        return emitError(buffer.getLoc(), llvm::toString(checked.takeError()));
      transform = std::make_unique<LayoutTransform>(std::move(*checked));
    }
    transforms[buffer] = transform.get();
    roots.insert(buffer);
    LayoutRequest().recordOn(buffer);
  }
  return success();
}

LayoutFlow::Layouts LayoutFlow::lookupAll(ValueRange values) const {
  return llvm::map_to_vector(values, [&](Value v) { return lookup(v); });
}

const LayoutTransform *LayoutFlow::lookupResult(func::FuncOp function,
                                                unsigned position) const {
  for (auto exit : function.getOps<func::ReturnOp>())
    if (const LayoutTransform *transform = lookup(exit.getOperand(position)))
      return transform;
  return nullptr;
}

LayoutFlow::Layouts LayoutFlow::getSources(Value value) {
  Operation *op = value.getDefiningOp();
  if (keepsSubscripts(op))
    return {lookup(op->getOperand(cast<OpResult>(value).getResultNumber()))};
  if (auto call = dyn_cast_or_null<func::CallOp>(op))
    return {lookupResult(symbols.lookup<func::FuncOp>(call.getCallee()),
                         cast<OpResult>(value).getResultNumber())};
  if (canRecordLayout(value))
    return {};
  return lookupAll(getControlFlowSources(value));
}

func::FuncOp LayoutFlow::getVersion(func::FuncOp callee,
                                    const Layouts &layouts) {
  size_t family = familyOf.at(callee);
  for (func::FuncOp version : families[family])
    if (lookupAll(version.getArguments()) == layouts)
      return version;

  func::FuncOp original = families[family].front();
  IRMapping mapping;
  auto copy = cast<func::FuncOp>(original->clone(mapping));
  copy.setPrivate();
  symbols.insert(copy, std::next(original->getIterator()));
  forEachMemRef(original, [&](Value value) {
    if (isRoot(value) && isAllocation(value)) {
      transforms.try_emplace(mapping.lookup(value), lookup(value));
      roots.insert(mapping.lookup(value));
    }
  });
  for (auto [argument, transform] : llvm::zip(copy.getArguments(), layouts))
    if (transform)
      transforms[argument] = transform;
  familyOf[copy] = family;
  return families[family].emplace_back(copy);
}

/// Returns whether anything changed. A value keeps the first transform that
/// reaches it, and `check` finds those that others reach too.
bool LayoutFlow::propagate(func::FuncOp function) {
  bool hasChanged = false;
  SmallVector<func::CallOp> calls;
  function.walk([&](func::CallOp call) { calls.push_back(call); });
  for (func::CallOp call : calls) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (callee.isExternal())
      continue;
    func::FuncOp version = getVersion(callee, lookupAll(call.getOperands()));
    if (version == callee)
      continue;
    rewriter.modifyOpInPlace(call, [&] { call.setCallee(version.getName()); });
    hasChanged = true;
  }
  forEachMemRef(function, [&](Value value) {
    if (!lookup(value))
      for (const LayoutTransform *source : getSources(value))
        hasChanged |= source && transforms.try_emplace(value, source).second;
  });
  return hasChanged;
}

/// The first version that is left takes the name of the original.
void LayoutFlow::eraseUnusedVersions() {
  SmallVector<StringAttr> names = llvm::map_to_vector(
      families, [](auto &family) { return family.front().getNameAttr(); });
  auto isUnused = [&](func::FuncOp version) {
    return version.isPrivate() &&
           llvm::all_of(module.getOps(), [&](Operation &op) {
             return &op == version ||
                    SymbolTable::symbolKnownUseEmpty(version, &op);
           });
  };
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    for (SmallVector<func::FuncOp> &family : families) {
      if (family.size() == 1)
        continue;
      auto unused = llvm::find_if(llvm::reverse(family), isUnused);
      if (unused == family.rend())
        continue;
      forEachMemRef(*unused, [&](Value value) { forget(value); });
      symbols.remove(*unused);
      rewriter.eraseOp(*unused);
      family.erase(std::prev(unused.base()));
      hasChanged = true;
    }
  }
  for (auto [family, name] : llvm::zip(families, names))
    if (family.front().getNameAttr() != name)
      (void)symbols.rename(family.front(), name);
}

LogicalResult LayoutFlow::check(func::FuncOp function) {
  std::optional<Location> mixed;
  forEachMemRef(function, [&](Value value) {
    for (const LayoutTransform *source : getSources(value))
      if (source != lookup(value) && !mixed)
        mixed = value.getLoc();
  });
  bool changesType = llvm::any_of(lookupAll(function.getArguments()),
                                  [](auto *transform) { return transform; });
  for (unsigned i = 0; i < function.getNumResults(); ++i) {
    const LayoutTransform *transform = lookupResult(function, i);
    changesType |= transform != nullptr;
    for (auto exit : function.getOps<func::ReturnOp>())
      if (lookup(exit.getOperand(i)) != transform && !mixed)
        mixed = exit.getLoc();
    if (LayoutRequest request =
            LayoutRequest::of(function.getResultAttrDict(i));
        request && (!transform || transform->getRequest() != request))
      return function.emitError("result ")
             << i << " is not an allocation that can take its layout transform";
    LayoutRequest().recordOnResult(function, i);
  }
  if (mixed)
    return emitError(*mixed, "buffers with different layout transforms, or "
                             "with one and with none, meet in one value");

  if (changesType)
    if (auto uses = SymbolTable::getSymbolUses(function, module))
      for (const SymbolTable::SymbolUse &use : *uses)
        if (!isa<func::CallOp>(use.getUser()))
          return use.getUser()->emitError("a function with a layout transform "
                                          "in its type can only be called");
  return success();
}

LogicalResult LayoutFlow::settle() {
  passRequestsBack();
  for (auto function : module.getOps<func::FuncOp>()) {
    if (failed(readRequests(function)))
      return failure();
    familyOf[function] = families.size();
    families.push_back({function});
  }
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    for (func::FuncOp function : llvm::to_vector(module.getOps<func::FuncOp>()))
      hasChanged |= propagate(function);
  eraseUnusedVersions();

  for (auto function : module.getOps<func::FuncOp>())
    if (failed(check(function)))
      return failure();
  // What is left was not in a place for a request.
  for (Operation &op : module.getOps())
    if (hasLayoutRequests(&op))
      return op.emitError("only the arguments, results and allocations of a "
                          "func.func can have a layout transform");
  return success();
}
