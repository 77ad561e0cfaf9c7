//===- TransformOps.cpp - The schedule language ---------------------------===//

#include "TileIR/Transforms/TransformOps.h"

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::script;
using llvm::Expected;

#define GET_OP_CLASSES
#include "TileIR/Transforms/TransformOps.cpp.inc"

//===----------------------------------------------------------------------===//
// What all steps share
//===----------------------------------------------------------------------===//

static Payloads getPayloads(transform::TransformState &state, Value handle) {
  Payloads payloads;
  if (isa<transform::AnyValueType>(handle.getType()))
    llvm::append_range(payloads, state.getPayloadValues(handle));
  else
    llvm::append_range(payloads, state.getPayloadOps(handle));
  return payloads;
}

DiagnosedSilenceableFailure
script::applyStep(Operation *step, transform::TransformResults &results,
                  transform::TransformState &state,
                  function_ref<Expected<Payloads>(Operands)> take) {
  bool takesLoops = !isa<FunctionOp, LoopOp, BufferOp, VersionOp>(step);
  Payloads operands;
  for (auto [i, handle] : llvm::enumerate(step->getOperands())) {
    Payloads payloads = getPayloads(state, handle);
    if (payloads.size() != 1)
      return emitSilenceableFailure(step)
             << "handle " << i << " must stand for one loop or buffer, but "
             << (payloads.empty() ? "an earlier step replaced it"
                                  : "stands for several");
    if (auto *op = dyn_cast<Operation *>(payloads[0]))
      if (takesLoops && !isa<ForOp>(op))
        return emitSilenceableFailure(step)
               << "handle " << i << " stands for " << op->getName()
               << ", not for a tile.for";
    operands.push_back(payloads[0]);
  }

  Expected<Payloads> made = take(operands);
  if (!made) {
    Diagnostic diagnostic(step->getLoc(), DiagnosticSeverity::Error);
    diagnostic << step->getName() << " is refused: ";
    llvm::handleAllErrors(made.takeError(), [&](const Refusal &refusal) {
      refusal.describe(diagnostic);
    });
    return DiagnosedSilenceableFailure::silenceableFailure(
        std::move(diagnostic));
  }
  for (auto [result, payload] : llvm::zip_equal(step->getResults(), *made)) {
    if (auto buffer = dyn_cast<Value>(payload))
      results.setValues(result, {buffer});
    else
      results.set(result, {cast<Operation *>(payload)});
  }
  return DiagnosedSilenceableFailure::success();
}

void script::getStepEffects(
    Operation *step, SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  transform::onlyReadsHandle(step->getOpOperands(), effects);
  transform::producesHandle(step->getOpResults(), effects);
  transform::modifiesPayload(effects);
}

static ForOp asLoop(Payload payload) {
  return cast<ForOp>(cast<Operation *>(payload));
}

static SmallVector<ForOp> asLoops(Operands payloads) {
  return llvm::map_to_vector(payloads, asLoop);
}

/// What a handle has to stand for after `transform.tile.version`, behind which
/// loads and stores use the restricted form of an argument.
static Value asBuffer(Payload payload) {
  auto buffer = cast<Value>(payload);
  for (Operation *user : buffer.getUsers())
    if (auto restricted = dyn_cast<RestrictOp>(user))
      return restricted;
  return buffer;
}

static Expected<Payloads> toPayloads(llvm::Error outcome) {
  if (outcome)
    return outcome;
  return Payloads();
}

static Payloads toPayloads(Value buffer) { return {buffer}; }
static Payloads toPayloads(ForOp loop) { return {loop.getOperation()}; }
static Payloads toPayloads(LoopPair loops) {
  return {loops.outer.getOperation(), loops.inner.getOperation()};
}
static Payloads toPayloads(Stage stage) {
  Payloads payloads = {stage.buffer};
  for (ForOp loop : llvm::concat<ForOp>(stage.before, stage.after))
    payloads.push_back(loop.getOperation());
  return payloads;
}

template <typename Result>
static Expected<Payloads> toPayloads(Expected<Result> outcome) {
  if (!outcome)
    return outcome.takeError();
  return toPayloads(*outcome);
}

//===----------------------------------------------------------------------===//
// Handles
//===----------------------------------------------------------------------===//

std::optional<std::string> script::getBufferName(Value buffer) {
  if (auto restricted = buffer.getDefiningOp<RestrictOp>())
    buffer = restricted.getSource();
  if (auto argument = dyn_cast<BlockArgument>(buffer)) {
    if (!isa<func::FuncOp>(argument.getOwner()->getParentOp()) ||
        !argument.getOwner()->isEntryBlock())
      return std::nullopt;
    return "arg" + std::to_string(argument.getArgNumber());
  }
  if (auto name = buffer.getDefiningOp()->getAttrOfType<StringAttr>(
          TileDialect::kNameAttr))
    return name.str();
  return std::nullopt;
}

/// Calls its argument with each name in `root` and what has that name.
using NameVisitor = function_ref<void(StringRef, Payload)>;

static Expected<Payloads>
lookUp(Payload root, StringRef what, StringRef name,
       function_ref<void(Operation *, NameVisitor)> visitNamesOf) {
  Payloads found;
  SmallVector<std::string> others;
  cast<Operation *>(root)->walk<WalkOrder::PreOrder>([&](Operation *op) {
    visitNamesOf(op, [&](StringRef candidate, Payload payload) {
      if (candidate == name)
        found.push_back(payload);
      else if (others.size() < 24)
        others.push_back(candidate.str());
    });
  });
  if (found.size() == 1)
    return found;
  std::string reason =
      found.empty() ? "names include " + llvm::join(others, ", ")
                    : "there are several; look in one transform.tile.function";
  return refuse(cast<Operation *>(root),
                "no one " + what + " is named \"" + name + "\": " + reason);
}

Expected<Payloads> FunctionOp::take(RewriterBase &, Operands operands) {
  return lookUp(operands[0], "function", getLabel(),
                [](Operation *op, NameVisitor visit) {
                  if (auto function = dyn_cast<func::FuncOp>(op))
                    visit(function.getName(), op);
                });
}

Expected<Payloads> LoopOp::take(RewriterBase &, Operands operands) {
  return lookUp(
      operands[0], "loop", getLabel(), [](Operation *op, NameVisitor visit) {
        auto name = op->getAttrOfType<StringAttr>(TileDialect::kNameAttr);
        if (name && isa<ForOp>(op))
          visit(name, op);
      });
}

static void visitBufferNames(Operation *op, NameVisitor visit) {
  if (auto function = dyn_cast<func::FuncOp>(op)) {
    for (BlockArgument argument : function.getArguments()) {
      if (!isa<MemRefType>(argument.getType()))
        continue;
      std::string position = *getBufferName(argument);
      auto name = function.getArgAttrOfType<StringAttr>(argument.getArgNumber(),
                                                        TileDialect::kNameAttr);
      visit(position, argument);
      if (name && name != position)
        visit(name, argument);
    }
  } else if (op->getNumResults() == 1 &&
             isa<MemRefType>(op->getResultTypes()[0])) {
    if (auto name = op->getAttrOfType<StringAttr>(TileDialect::kNameAttr))
      visit(name, Value(op->getResult(0)));
  }
}

Expected<Payloads> BufferOp::take(RewriterBase &, Operands operands) {
  return lookUp(operands[0], "buffer", getLabel(), visitBufferNames);
}

//===----------------------------------------------------------------------===//
// Steps
//===----------------------------------------------------------------------===//

Expected<Payloads> SplitOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(split(rewriter, asLoop(operands[0]), getFactor()));
}

Expected<Payloads> FuseOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(fuse(rewriter, asLoop(operands[0]), asLoop(operands[1])));
}

Expected<Payloads> ShiftOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(shift(rewriter, asLoop(operands[0]), getDistance()));
}

Expected<Payloads> SkewOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      skew(rewriter, asLoop(operands[0]), asLoop(operands[1]), getFactor()));
}

Expected<Payloads> ReorderOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(reorder(rewriter, asLoops(operands)));
}

Expected<Payloads> DistributeOp::take(RewriterBase &rewriter,
                                      Operands operands) {
  return toPayloads(distribute(rewriter, asLoop(operands[0]), getPosition()));
}

Expected<Payloads> MergeOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(merge(rewriter, asLoop(operands[1]), asLoop(operands[0])));
}

Expected<Payloads> UnrollOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(mark(rewriter, asLoop(operands[0]), LoopKind::Unrolled));
}

Expected<Payloads> InterleaveOp::take(RewriterBase &rewriter,
                                      Operands operands) {
  return toPayloads(mark(rewriter, asLoop(operands[0]), LoopKind::Interleaved));
}

Expected<Payloads> VectorizeOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(mark(rewriter, asLoop(operands[0]), LoopKind::Vector));
}

Expected<Payloads> ParallelOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      mark(rewriter, asLoop(operands[0]),
           getBalanced() ? LoopKind::Balanced : LoopKind::Parallel));
}

Expected<Payloads> BindOp::take(RewriterBase &rewriter, Operands operands) {
  if (getAxis() < LoopKind::BlockX)
    return refuse(*this, "the axes are block_x to thread_z, cluster and warp");
  return toPayloads(mark(rewriter, asLoop(operands[0]), getAxis()));
}

Expected<Payloads> StreamOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      stream(rewriter, asBuffer(operands[0]), asLoop(operands[1])));
}

Expected<Payloads> PrivatizeOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(
      privatize(rewriter, asBuffer(operands[0]), asLoop(operands[1])));
}

Expected<Payloads> ExpandOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      expand(rewriter, asBuffer(operands[0]), asLoop(operands[1])));
}

Expected<Payloads> ComputeAtOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(
      computeAt(rewriter, asBuffer(operands[0]), asLoop(operands[1])));
}

Expected<Payloads> InlineOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(inlineTemporary(rewriter, asBuffer(operands[0])));
}

Expected<Payloads> CacheReadOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(cacheRead(rewriter, asBuffer(operands[0]),
                              asLoop(operands[1]),
                              asLoops(operands.drop_front(2)), getOrdinal()));
}

Expected<Payloads> PackConstantOp::take(RewriterBase &rewriter,
                                        Operands operands) {
  return toPayloads(packConstant(rewriter, asBuffer(operands[0]),
                                 asLoop(operands[1]),
                                 asLoops(operands.drop_front(2))));
}

Expected<Payloads> CacheWriteOp::take(RewriterBase &rewriter,
                                      Operands operands) {
  return toPayloads(cacheWrite(rewriter, asBuffer(operands[0]),
                               asLoop(operands[1]),
                               asLoops(operands.drop_front(2))));
}

Expected<Payloads> RFactorOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(rfactor(rewriter, asBuffer(operands[0]),
                            asLoop(operands[1]),
                            asLoops(operands.drop_front(2))));
}

Expected<Payloads> VersionOp::take(RewriterBase &rewriter, Operands operands) {
  SmallVector<func::FuncOp> functions;
  cast<Operation *>(operands[0])->walk([&](func::FuncOp function) {
    if (!function.isExternal())
      functions.push_back(function);
  });
  for (func::FuncOp function : functions)
    if (llvm::Error refusal = version(rewriter, function))
      return refusal;
  return Payloads();
}
