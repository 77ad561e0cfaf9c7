//===- HandleSteps.cpp - Finding loops and buffers ------------------------===//

#include "Payloads.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::script;
using llvm::Expected;

std::optional<std::string> script::getBufferName(Value buffer) {
  // A script reaches the promises that `version` adds through their source.
  auto isPromise = [](Operation *op) {
    return isa<RestrictOp>(op) || (isa<memref::AssumeAlignmentOp>(op) &&
                                   !op->hasAttr(TileDialect::kNameAttr));
  };
  while (buffer.getDefiningOp() && isPromise(buffer.getDefiningOp()))
    buffer = buffer.getDefiningOp()->getOperand(0);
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
