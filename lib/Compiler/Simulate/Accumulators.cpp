//===- Accumulators.cpp - Following the results of wgmma ------------------===//
//
// `wgmma.mma_async` returns its results at once here, so the simulator cannot
// see by itself that they are used too soon. Each value that may be one of them
// gets a second value, its token, which says whose result it is.
//
//===----------------------------------------------------------------------===//

#include "SimulatorCalls.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;
using mlir::tileir::getTiedArguments;
using mlir::tileir::SimulatorCalls;

static std::optional<StringRef> getAssembly(const Value *value) {
  auto *call = dyn_cast<CallInst>(value);
  if (!call || !call->isInlineAsm())
    return std::nullopt;
  return cast<InlineAsm>(call->getCalledOperand())->getAsmString();
}

static bool isProduct(const Value *value) {
  return getAssembly(value).value_or("").contains("wgmma.mma_async");
}

static bool isFence(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call &&
         (call->getIntrinsicID() == Intrinsic::nvvm_wgmma_fence_sync_aligned ||
          getAssembly(call).value_or("").contains("wgmma.fence"));
}

/// Whether `value` only gives new names to registers.
static bool isRenaming(const Value *value) {
  return isa<PHINode, BitCastInst, FreezeInst, ExtractValueInst,
             InsertValueInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst>(value);
}

/// Empty assembly has held its operands in place while LLVM optimised.
static void removeRegisterFences(Function &function) {
  SmallVector<CallInst *> fences;
  for (Instruction &instruction : instructions(function))
    if (auto text = getAssembly(&instruction); text && text->trim().empty())
      fences.push_back(cast<CallInst>(&instruction));
  for (CallInst *fence : fences) {
    IRBuilder<> b(fence);
    Type *type = fence->getType();
    Value *result = type->isVoidTy() ? nullptr : PoisonValue::get(type);
    for (auto [position, tied] : enumerate(getTiedArguments(*fence))) {
      if (tied < 0)
        continue;
      Value *argument = fence->getArgOperand(tied);
      result = type->isStructTy()
                   ? b.CreateInsertValue(result, argument, position)
                   : argument;
    }
    for (User *user : make_early_inc_range(fence->users()))
      if (auto *field = dyn_cast<ExtractValueInst>(user)) {
        field->replaceAllUsesWith(
            FindInsertedValue(result, field->getIndices()));
        field->eraseFromParent();
      }
    if (result)
      fence->replaceAllUsesWith(result);
    fence->eraseFromParent();
  }
}

static bool isComputedAfter(Value *value, Instruction *fence,
                            DenseSet<Value *> &seen) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->getParent() != fence->getParent() ||
      instruction->comesBefore(fence) || isProduct(value) ||
      !seen.insert(value).second)
    return false;
  return !isRenaming(value) ||
         any_of(instruction->operand_values(), [&](Value *operand) {
           return isComputedAfter(operand, fence, seen);
         });
}

/// The accumulators come first among the arguments, then A, then a descriptor.
static void checkFenceIsLast(CallInst &product, Instruction *fence,
                             SimulatorCalls &calls) {
  DenseSet<Value *> seen;
  for (auto [position, argument] : enumerate(product.args()))
    if ((is_contained(getTiedArguments(product), int(position)) ||
         any_of(
             drop_begin(product.args(), position + 1),
             [](Value *later) { return later->getType()->isIntegerTy(64); })) &&
        !argument->getType()->isIntegerTy(64) &&
        isComputedAfter(argument, fence, seen))
      return calls.require(&product, calls.b.getFalse(),
                           "missing fence: a register of this 'wgmma' is "
                           "written after the last 'wgmma.fence'");
}

namespace {
class Tracker {
public:
  Tracker(Function &function, SimulatorCalls &calls);
  void visit(BasicBlock &block);
  void connectPhis();

private:
  Value *getToken(Value *value) const { return tokens.lookup_or(value, none); }
  Value *combine(Intrinsic::ID extreme, ArrayRef<Value *> values);

  SimulatorCalls &calls;
  IRBuilder<> &b;
  Value *none;
  SetVector<Value *> tracked;
  DenseMap<Value *, Value *> tokens;
};
} // namespace

Tracker::Tracker(Function &function, SimulatorCalls &calls)
    : calls(calls), b(calls.b), none(b.getInt64(0)) {
  for (Instruction &instruction : instructions(function))
    if (isProduct(&instruction))
      tracked.insert(&instruction);
  for (size_t next = 0; next < tracked.size(); ++next)
    for (User *user : tracked[next]->users())
      if (isRenaming(user))
        tracked.insert(user);
  for (Value *value : tracked)
    if (auto *phi = dyn_cast<PHINode>(value))
      tokens[phi] = PHINode::Create(none->getType(), 0, "", phi->getIterator());
}

Value *Tracker::combine(Intrinsic::ID extreme, ArrayRef<Value *> values) {
  SetVector<Value *> distinct;
  for (Value *value : values)
    distinct.insert(getToken(value));
  Value *result = distinct.empty() ? none : distinct.front();
  for (Value *token : drop_begin(distinct, !distinct.empty()))
    result = b.CreateBinaryIntrinsic(extreme, result, token);
  return result;
}

void Tracker::visit(BasicBlock &block) {
  DenseSet<Value *> checked = {none};
  Instruction *fence = nullptr;
  for (Instruction &instruction :
       make_range(block.getFirstNonPHIIt(), block.end())) {
    b.SetInsertPoint(&instruction);
    fence = isFence(instruction) ? &instruction : fence;
    SmallVector<Value *> operands(instruction.operand_values());
    if (isProduct(&instruction)) {
      auto &product = cast<CallInst>(instruction);
      SmallVector<Value *> accumulators;
      for (int tied : getTiedArguments(product))
        if (tied >= 0)
          accumulators.push_back(std::exchange(operands[tied], nullptr));
      if (fence)
        checkFenceIsLast(product, fence, calls);
      tokens[&product] = calls.call("tileirSimAccumulate", none->getType(),
                                    {calls.addSite(&product, ""),
                                     combine(Intrinsic::umin, accumulators)});
    }
    erase_if(operands, [&](Value *value) { return !tracked.contains(value); });
    if (isRenaming(&instruction)) {
      Value *token = combine(Intrinsic::umax, operands);
      tokens[&instruction] = token;
      continue;
    }
    for (Value *operand : operands)
      if (checked.insert(getToken(operand)).second)
        calls.call("tileirSimUse", b.getVoidTy(),
                   {calls.addSite(&instruction, ""), getToken(operand)});
  }
}

void Tracker::connectPhis() {
  for (Value *value : tracked)
    if (auto *phi = dyn_cast<PHINode>(value))
      for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
        cast<PHINode>(tokens[phi])->addIncoming(getToken(incoming), block);
}

void mlir::tileir::trackAccumulators(llvm::Function &function,
                                     SimulatorCalls &calls) {
  removeRegisterFences(function);
  if (none_of(make_pointer_range(instructions(function)), isProduct))
    return;
  Tracker tracker(function, calls);
  for (BasicBlock *block : ReversePostOrderTraversal(&function))
    tracker.visit(*block);
  tracker.connectPhis();
}
