//===- SimulatorCalls.cpp - Kernels to simulator calls --------------------===//

#include "SimulatorCalls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstVisitor.h"

using namespace llvm;
using mlir::tileir::SimulatorCalls;
using mlir::tileir::runtime::Site;
namespace runtime = mlir::tileir::runtime;

/// What LLVM has merged or made up takes the place of its neighbour.
StringRef SimulatorCalls::locate(Instruction *at) const {
  for (; at; at = at->getPrevNode())
    if (DebugLoc loc = at->getDebugLoc(); loc && loc.getLine() > 0)
      return locations[loc.getLine() - 1];
  return locations[b.GetInsertBlock()->getParent()->getSubprogram()->getLine() -
                   1];
}

Constant *SimulatorCalls::addSite(Instruction *at, StringRef text,
                                  Site fields) {
  b.SetInsertPoint(at);
  return constants.row(
      {constants.word(numSites++), constants.string(locate(at)),
       constants.string(text), constants.word(fields.kind),
       constants.word(fields.alignment), constants.word(fields.addressSpace),
       constants.word(fields.numSlots)});
}

Value *SimulatorCalls::call(StringRef name, llvm::Type *result,
                            ArrayRef<llvm::Value *> operands) {
  auto types = map_to_vector(operands, std::mem_fn(&llvm::Value::getType));
  return b.CreateCall(module.getOrInsertFunction(
                          name, llvm::FunctionType::get(result, types, false)),
                      operands);
}

void SimulatorCalls::require(Instruction *at, llvm::Value *condition,
                             StringRef message) {
  call("tileirSimRequire", b.getVoidTy(),
       {addSite(at, message), b.CreateZExt(condition, b.getInt64Ty())});
}

static bool isSharedSpace(Type *pointer) {
  return is_contained({3U, 7U}, pointer->getPointerAddressSpace());
}

namespace {
class Converter : public InstVisitor<Converter> {
public:
  Converter(Function &function, SimulatorCalls &calls)
      : calls(calls), b(calls.b), function(function),
        layout(function.getDataLayout()) {}

  void visitLoadInst(LoadInst &load) {
    // A loop of compare-and-swap starts with a plain load, and checks it.
    bool isGuess =
        any_of(load.getPointerOperand()->users(), IsaPred<AtomicCmpXchgInst>) ||
        swapped.contains(load.getPointerOperand());
    access(load.getOperandUse(0), load.getType(), load.getAlign(),
           load.isAtomic() || isGuess ? Site::Atomic : Site::Read);
  }
  void visitStoreInst(StoreInst &store) {
    access(store.getOperandUse(1), store.getValueOperand()->getType(),
           store.getAlign(), store.isAtomic() ? Site::Atomic : Site::Write);
  }
  void visitAtomicRMWInst(AtomicRMWInst &atomic) {
    access(atomic.getOperandUse(0), atomic.getType(), atomic.getAlign(),
           Site::Atomic);
  }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &atomic) {
    swapped.insert(atomic.getPointerOperand());
    access(atomic.getOperandUse(0), atomic.getNewValOperand()->getType(),
           atomic.getAlign(), Site::Atomic);
  }
  void visitMemIntrinsic(MemIntrinsic &fill) {
    if (auto *copy = dyn_cast<MemTransferInst>(&fill))
      access(copy->getRawSourceUse(), copy->getLength(),
             copy->getSourceAlign().valueOrOne(), Site::Read);
    access(fill.getRawDestUse(), fill.getLength(),
           fill.getDestAlign().valueOrOne(), Site::Write);
  }
  void visitFenceInst(FenceInst &fence) {
    calls.require(&fence, b.getFalse(), "not modelled: a memory fence");
  }
  void visitUnreachableInst(UnreachableInst &end) {
    calls.require(&end, b.getFalse(),
                  "undefined behaviour: LLVM took this to be unreachable");
  }
  void visitAddrSpaceCastInst(AddrSpaceCastInst &cast);
  void visitBinaryOperator(BinaryOperator &op);
  void visitCallInst(CallInst &call);

private:
  void access(Use &pointer, Type *type, Align alignment, Site::Kind kind) {
    access(pointer, b.getInt64(layout.getTypeStoreSize(type)), alignment, kind);
  }
  void access(Use &pointer, Value *bytes, Align alignment, Site::Kind kind);
  Value *getSlot(unsigned position);
  void write(unsigned position, Value *value);
  Value *read(unsigned position, Type *type);

  SimulatorCalls &calls;
  IRBuilder<> &b;
  Function &function;
  const DataLayout &layout;
  DenseSet<Value *> swapped;
  /// One array serves all instructions, as a thread runs one at a time.
  AllocaInst *slots = nullptr;
};
} // namespace

void Converter::access(Use &pointer, Value *bytes, Align alignment,
                       Site::Kind kind) {
  auto *at = cast<Instruction>(pointer.getUser());
  b.SetInsertPoint(at);
  Value *address = b.CreatePtrToInt(pointer, b.getInt64Ty());
  bytes = b.CreateZExt(bytes, b.getInt64Ty());
  if (auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(pointer))) {
    Value *size = b.getInt64(*local->getAllocationSize(layout));
    Value *offset =
        b.CreateSub(address, b.CreatePtrToInt(local, b.getInt64Ty()));
    return calls.require(
        at,
        b.CreateAnd(b.CreateICmpULE(offset, size),
                    b.CreateICmpULE(bytes, b.CreateSub(size, offset))),
        "out of bounds: this goes outside a thread's own buffer");
  }
  static constexpr StringLiteral names[] = {"load", "store", "atomic"};
  Constant *site = calls.addSite(
      at, names[kind],
      {.kind = kind,
       .alignment = int64_t(alignment.value()),
       .addressSpace = pointer->getType()->getPointerAddressSpace()});
  pointer.set(b.CreateIntToPtr(
      calls.call("tileirSimAccess", b.getInt64Ty(), {site, address, bytes}),
      pointer->getType()));
}

/// The cast itself changes no bit on the host.
void Converter::visitAddrSpaceCastInst(AddrSpaceCastInst &cast) {
  int direction = int(isSharedSpace(cast.getSrcTy())) -
                  int(isSharedSpace(cast.getDestTy()));
  b.SetInsertPoint(&cast);
  if (direction != 0)
    cast.setOperand(
        0, b.CreatePtrAdd(cast.getOperand(0),
                          b.getInt64(direction * runtime::kSharedWindow)));
}

void Converter::visitBinaryOperator(BinaryOperator &op) {
  Value *divisor = op.getOperand(1);
  if (!op.isIntDivRem() || isa<Constant>(divisor))
    return;
  b.SetInsertPoint(&op);
  Value *isBad = b.CreateIsNull(divisor);
  if (is_contained({Instruction::SDiv, Instruction::SRem}, op.getOpcode())) {
    Type *type = op.getType();
    Constant *least = ConstantInt::get(
        type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    isBad = b.CreateOr(
        isBad,
        b.CreateAnd(b.CreateICmpEQ(op.getOperand(0), least),
                    b.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  if (isBad->getType()->isVectorTy())
    isBad = b.CreateOrReduce(isBad);
  calls.require(&op, b.CreateNot(isBad),
                "undefined behaviour: an integer division by zero, or one that "
                "overflows");
}

Value *Converter::getSlot(unsigned position) {
  return b.CreateConstGEP1_32(b.getInt64Ty(), slots, position);
}

void Converter::write(unsigned position, Value *value) {
  Type *bits = b.getIntNTy(layout.getTypeSizeInBits(value->getType()));
  b.CreateStore(b.CreateZExtOrTrunc(b.CreateBitOrPointerCast(value, bits),
                                    b.getInt64Ty()),
                getSlot(position));
}

Value *Converter::read(unsigned position, Type *type) {
  Value *word = b.CreateLoad(b.getInt64Ty(), getSlot(position));
  return b.CreateBitOrPointerCast(
      b.CreateZExtOrTrunc(word, b.getIntNTy(layout.getTypeSizeInBits(type))),
      type);
}

void Converter::visitCallInst(CallInst &call) {
  std::optional<std::string> ptx = mlir::tileir::getPtx(call);
  if (!ptx) {
    if (auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
        intrinsic && !intrinsic->isAssumeLikeIntrinsic() &&
        intrinsic->getIntrinsicID() != Intrinsic::prefetch &&
        intrinsic->mayReadOrWriteMemory())
      calls.require(&call, b.getFalse(),
                    "not modelled: " +
                        call.getCalledFunction()->getName().str());
    return;
  }

  Type *type = call.getType();
  SmallVector<Type *> results(type->isStructTy() ? type->subtypes()
                                                 : ArrayRef(type));
  erase(results, b.getVoidTy());
  int64_t numSlots = results.size() + call.arg_size();
  ConstantInt *room = b.getInt64(numSlots + runtime::kScratchSlots);
  if (!slots)
    slots = new AllocaInst(b.getInt64Ty(), 0, room, "",
                           function.getEntryBlock().begin());
  if (cast<ConstantInt>(slots->getArraySize())
          ->getValue()
          .ult(room->getValue()))
    slots->setOperand(0, room);

  Constant *site = calls.addSite(&call, *ptx, {.numSlots = numSlots});
  SmallVector<int> tied = mlir::tileir::getTiedArguments(call);
  for (auto [position, argument] : enumerate(call.args())) {
    auto *result = find(tied, int(position));
    write(result == tied.end() ? results.size() + position
                               : result - tied.begin(),
          argument);
  }
  calls.call("tileirSimExecute", b.getVoidTy(), {site, slots});

  SmallVector<Value *> values;
  for (auto [position, result] : enumerate(results))
    values.push_back(read(position, result));
  // Unoptimised, a large structure is slow both to compile and to run.
  for (User *user : make_early_inc_range(call.users()))
    if (auto *field = dyn_cast<ExtractValueInst>(user))
      field->replaceAllUsesWith(values[field->getIndices().front()]);
  Value *whole = values.empty() ? nullptr : values.front();
  if (type->isStructTy()) {
    whole = PoisonValue::get(type);
    if (!all_of(call.users(), IsaPred<ExtractValueInst>))
      for (auto [position, value] : enumerate(values))
        whole = b.CreateInsertValue(whole, value, position);
  }
  if (whole)
    call.replaceAllUsesWith(whole);
  call.eraseFromParent();
}

void mlir::tileir::convertToSimulatorCalls(llvm::Function &function,
                                           SimulatorCalls &calls) {
  Converter converter(function, calls);
  for (Instruction *instruction :
       to_vector(make_pointer_range(instructions(function))))
    converter.visit(instruction);
}
