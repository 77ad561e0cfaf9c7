//===- PropagateFailures.cpp - Returning a status, not aborting -----------===//
//
// A function that allocates, frees or asserts, or calls one that does, takes a
// further argument: a record that all threads of one call from C share. It
// holds the status, and a list of the call's live buffers to free after a
// failure.
//
//===----------------------------------------------------------------------===//

#include "SupportCode.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_PROPAGATEFAILURESPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// A record is {first node, status, lock}, and a node is {next node, buffer}.
static constexpr StringLiteral kRecordCode = R"mlir(
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @abort()
llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32

llvm.func internal @tileir.status(%record: !llvm.ptr) -> i32 {
  %field = llvm.getelementptr %record[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %status = llvm.load %field atomic monotonic {alignment = 4} : !llvm.ptr -> i32
  llvm.return %status : i32
}

llvm.func internal @tileir.fail(%record: !llvm.ptr, %status: i32) {
  %field = llvm.getelementptr %record[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %status, %field atomic monotonic {alignment = 4} : i32, !llvm.ptr
  llvm.return
}

llvm.func internal @tileir.lock(%record: !llvm.ptr) {
  %field = llvm.getelementptr %record[12] : (!llvm.ptr) -> !llvm.ptr, i8
  %held = llvm.mlir.constant(1 : i8) : i8
  llvm.br ^try
^try:
  %was = llvm.atomicrmw xchg %field, %held acquire : !llvm.ptr, i8
  %busy = llvm.icmp "eq" %was, %held : i8
  llvm.cond_br %busy, ^try, ^done
^done:
  llvm.return
}

llvm.func internal @tileir.unlock(%record: !llvm.ptr) {
  %field = llvm.getelementptr %record[12] : (!llvm.ptr) -> !llvm.ptr, i8
  %open = llvm.mlir.constant(0 : i8) : i8
  llvm.store %open, %field atomic release {alignment = 1} : i8, !llvm.ptr
  llvm.return
}

llvm.func internal @tileir.allocate(%record: !llvm.ptr, %bytes: i64)
    -> (!llvm.ptr {llvm.noalias}) attributes {no_inline} {
  %null = llvm.mlir.zero : !llvm.ptr
  %nodeBytes = llvm.mlir.constant(16 : i64) : i64
  %node = llvm.call @malloc(%nodeBytes) : (i64) -> !llvm.ptr
  %buffer = llvm.call @malloc(%bytes) : (i64) -> !llvm.ptr
  %noNode = llvm.icmp "eq" %node, %null : !llvm.ptr
  %noBuffer = llvm.icmp "eq" %buffer, %null : !llvm.ptr
  %failed = llvm.or %noNode, %noBuffer : i1
  llvm.cond_br %failed, ^undo, ^link
^undo:
  llvm.call @free(%node) : (!llvm.ptr) -> ()
  llvm.call @free(%buffer) : (!llvm.ptr) -> ()
  llvm.return %null : !llvm.ptr
^link:
  %field = llvm.getelementptr %node[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %buffer, %field : !llvm.ptr, !llvm.ptr
  llvm.call @tileir.lock(%record) : (!llvm.ptr) -> ()
  %first = llvm.load %record : !llvm.ptr -> !llvm.ptr
  llvm.store %first, %node : !llvm.ptr, !llvm.ptr
  llvm.store %node, %record : !llvm.ptr, !llvm.ptr
  llvm.call @tileir.unlock(%record) : (!llvm.ptr) -> ()
  llvm.return %buffer : !llvm.ptr
}

// Takes a buffer off the list. Returns it, or null if it was not there.
llvm.func internal @tileir.forget(%record: !llvm.ptr, %buffer: !llvm.ptr)
    -> !llvm.ptr attributes {no_inline} {
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.call @tileir.lock(%record) : (!llvm.ptr) -> ()
  llvm.br ^follow(%record : !llvm.ptr)
^follow(%link: !llvm.ptr):
  %node = llvm.load %link : !llvm.ptr -> !llvm.ptr
  %isEnd = llvm.icmp "eq" %node, %null : !llvm.ptr
  llvm.cond_br %isEnd, ^done(%null : !llvm.ptr), ^compare
^compare:
  %field = llvm.getelementptr %node[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %listed = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %isFound = llvm.icmp "eq" %listed, %buffer : !llvm.ptr
  llvm.cond_br %isFound, ^unlink, ^follow(%node : !llvm.ptr)
^unlink:
  %next = llvm.load %node : !llvm.ptr -> !llvm.ptr
  llvm.store %next, %link : !llvm.ptr, !llvm.ptr
  llvm.br ^done(%buffer : !llvm.ptr)
^done(%found: !llvm.ptr):
  llvm.call @tileir.unlock(%record) : (!llvm.ptr) -> ()
  llvm.call @free(%node) : (!llvm.ptr) -> ()
  llvm.return %found : !llvm.ptr
}

// Frees the list, and after a failure its buffers too. Returns the status.
llvm.func internal @tileir.finish(%record: !llvm.ptr) -> i32
    attributes {no_inline} {
  %null = llvm.mlir.zero : !llvm.ptr
  %success = llvm.mlir.constant(0 : i32) : i32
  %status = llvm.call @tileir.status(%record) : (!llvm.ptr) -> i32
  %failed = llvm.icmp "ne" %status, %success : i32
  %first = llvm.load %record : !llvm.ptr -> !llvm.ptr
  llvm.br ^test(%first : !llvm.ptr)
^test(%node: !llvm.ptr):
  %isEnd = llvm.icmp "eq" %node, %null : !llvm.ptr
  llvm.cond_br %isEnd, ^done, ^release
^release:
  %next = llvm.load %node : !llvm.ptr -> !llvm.ptr
  %field = llvm.getelementptr %node[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %buffer = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %garbage = llvm.select %failed, %buffer, %null : i1, !llvm.ptr
  llvm.call @free(%garbage) : (!llvm.ptr) -> ()
  llvm.call @free(%node) : (!llvm.ptr) -> ()
  llvm.br ^test(%next : !llvm.ptr)
^done:
  llvm.return %status : i32
}

llvm.mlir.global private constant @tileir.message(
    "error: a TileIR function failed with status %d\0A\00")

llvm.func internal @tileir.abort_on_failure(%status: i32) {
  %success = llvm.mlir.constant(0 : i32) : i32
  %failed = llvm.icmp "ne" %status, %success : i32
  llvm.cond_br %failed, ^abort, ^done
^abort:
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %message = llvm.mlir.addressof @tileir.message : !llvm.ptr
  %length = llvm.call @dprintf(%stderr, %message, %status)
      vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, i32) -> i32
  llvm.call @abort() : () -> ()
  llvm.unreachable
^done:
  llvm.return
}
)mlir";

static constexpr StringLiteral kWithRecordSuffix = ".with_record";

static SetVector<Operation *> findFunctionsThatNeedRecord(ModuleOp module) {
  llvm::StringMap<SmallVector<LLVM::LLVMFuncOp>> callers;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    function.walk([&](LLVM::CallOp call) {
      if (std::optional<StringRef> callee = call.getCallee())
        callers[*callee].push_back(function);
    });

  SetVector<Operation *> found;
  SmallVector<StringRef> pending = {"malloc", "free", kRequireFunction};
  while (!pending.empty())
    for (LLVM::LLVMFuncOp caller : callers.lookup(pending.pop_back_val()))
      if (found.insert(caller))
        pending.push_back(caller.getName());
  return found;
}

namespace {
/// Rewrites one function to take a record, and leaves one of the old name and
/// type that makes the record.
class FunctionRewriter {
public:
  FunctionRewriter(RewriterBase &rewriter, LLVM::LLVMFuncOp function,
                   const DenseSet<StringRef> &takesRecord)
      : rewriter(rewriter), loc(function.getLoc()), outer(function),
        takesRecord(takesRecord),
        pointerType(rewriter.getType<LLVM::LLVMPointerType>()),
        statusType(rewriter.getI32Type()) {}

  void run();

private:
  LLVM::CallOp call(StringRef callee, TypeRange results, ValueRange operands) {
    return LLVM::CallOp::create(rewriter, loc, results, callee, operands);
  }
  Value constant(Status status) {
    return LLVM::ConstantOp::create(rewriter, loc, statusType,
                                    static_cast<int32_t>(status));
  }
  void buildOuter();
  void returnUnless(Value condition, Value status);
  void rewriteCall(LLVM::CallOp op, StringRef callee);

  RewriterBase &rewriter;
  Location loc;
  LLVM::LLVMFuncOp outer, inner;
  const DenseSet<StringRef> &takesRecord;
  Type pointerType, statusType;
  Value record;
};
} // namespace

void FunctionRewriter::buildOuter() {
  Type recordType = LLVM::LLVMArrayType::get(rewriter.getI64Type(), 2);
  Value one = LLVM::ConstantOp::create(rewriter, loc, statusType, 1);
  Value fresh =
      LLVM::AllocaOp::create(rewriter, loc, pointerType, recordType, one);
  LLVM::StoreOp::create(rewriter, loc,
                        LLVM::ZeroOp::create(rewriter, loc, recordType), fresh);

  SmallVector<Value> operands(outer.getArguments());
  operands.push_back(fresh);
  ValueRange results =
      LLVM::CallOp::create(rewriter, loc, inner, operands).getResults();
  Value status = call("tileir.finish", statusType, fresh).getResult();
  if (auto epilogue = outer->getAttrOfType<FlatSymbolRefAttr>(kEpilogueAttr))
    status = call(epilogue.getValue(), statusType, status).getResult();
  if (outer->hasAttr(kReturnsStatusAttr)) {
    LLVM::ReturnOp::create(rewriter, loc, status);
    return;
  }
  call("tileir.abort_on_failure", {}, status);
  LLVM::ReturnOp::create(rewriter, loc, results);
}

/// Records `status`, unless it is null because a callee did.
void FunctionRewriter::returnUnless(Value condition, Value status) {
  Block *before = rewriter.getInsertionBlock();
  Block *after = rewriter.splitBlock(before, rewriter.getInsertionPoint());
  Block *exit = rewriter.createBlock(&inner.getBody(), inner.getBody().end());
  if (status)
    call("tileir.fail", {}, {record, status});
  SmallVector<Value> results;
  for (Type type : inner.getResultTypes())
    results.push_back(LLVM::PoisonOp::create(rewriter, loc, type));
  LLVM::ReturnOp::create(rewriter, loc, results);

  rewriter.setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(rewriter, loc, condition, after, ValueRange(), exit,
                         ValueRange(),
                         std::pair<uint32_t, uint32_t>(1 << 20, 1));
}

void FunctionRewriter::rewriteCall(LLVM::CallOp op, StringRef callee) {
  rewriter.setInsertionPoint(op);
  if (callee == kRequireFunction) {
    returnUnless(op.getOperand(0), op.getOperand(1));
    rewriter.eraseOp(op);
  } else if (callee == "malloc") {
    Value buffer =
        call("tileir.allocate", pointerType, {record, op.getOperand(0)})
            .getResult();
    Value exists =
        LLVM::ICmpOp::create(rewriter, loc, LLVM::ICmpPredicate::ne, buffer,
                             LLVM::ZeroOp::create(rewriter, loc, pointerType));
    returnUnless(exists, constant(Status::FailedAllocation));
    rewriter.replaceOp(op, buffer);
  } else if (callee == "free") {
    Value owned = call("tileir.forget", pointerType, {record, op.getOperand(0)})
                      .getResult();
    // An entry point frees results, which may be arguments or globals.
    if (outer->hasAttr(kReturnsStatusAttr))
      op.setOperand(0, owned);
  } else if (takesRecord.contains(callee)) {
    op.setCallee((callee + kWithRecordSuffix).str());
    op.getCalleeOperandsMutable().append(record);
    // Threads fail each by itself; the test comes after they have joined.
    rewriter.setInsertionPointAfter(
        inner.getBody().findAncestorOpInRegion(*op));
    Value status = call("tileir.status", statusType, record).getResult();
    returnUnless(LLVM::ICmpOp::create(rewriter, loc, LLVM::ICmpPredicate::eq,
                                      status, constant(Status::Success)),
                 nullptr);
  }
}

void FunctionRewriter::run() {
  inner = moveBodyToNewFunction(rewriter, outer, kWithRecordSuffix);
  inner->removeAttr(kReturnsStatusAttr);
  record = inner.front().addArgument(pointerType, loc);
  inner.setFunctionType(LLVM::LLVMFunctionType::get(
      outer.getFunctionType().getReturnType(),
      llvm::to_vector(inner.front().getArgumentTypes())));
  if (ArrayAttr attributes = outer.getArgAttrsAttr()) {
    SmallVector<Attribute> extended(attributes.getValue());
    extended.push_back(rewriter.getDictionaryAttr({}));
    inner.setArgAttrsAttr(rewriter.getArrayAttr(extended));
  }
  buildOuter();

  SmallVector<LLVM::CallOp> calls;
  inner.walk([&](LLVM::CallOp op) { calls.push_back(op); });
  for (LLVM::CallOp op : calls)
    if (std::optional<StringRef> callee = op.getCallee())
      rewriteCall(op, *callee);
}

LogicalResult tileir::propagateFailures(RewriterBase &rewriter,
                                        ModuleOp module) {
  SetVector<Operation *> functions = findFunctionsThatNeedRecord(module);
  if (functions.empty())
    return success();
  if (failed(addSupportCode(module, kRecordCode)))
    return failure();

  DenseSet<StringRef> names;
  for (Operation *function : functions)
    names.insert(SymbolTable::getSymbolName(function));
  for (Operation *function : functions)
    FunctionRewriter(rewriter, cast<LLVM::LLVMFuncOp>(function), names).run();
  if (Operation *placeholder = module.lookupSymbol(kRequireFunction))
    rewriter.eraseOp(placeholder);
  return success();
}

namespace {
struct PropagateFailuresPass
    : tileir::impl::PropagateFailuresPassBase<PropagateFailuresPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(propagateFailures(rewriter, getOperation())))
      signalPassFailure();
  }
};
} // namespace
