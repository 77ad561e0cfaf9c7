//===- Hints.cpp - Numbers that tune a loop -------------------------------===//

#include "Legality.h"

using namespace mlir;
using namespace mlir::tileir;

static auto getAllHints() {
  return llvm::enum_seq_inclusive(LoopHint(0),
                                  LoopHint(getMaxEnumValForLoopHint()),
                                  llvm::force_iteration_on_noniterable_enum);
}

bool tileir::hasHints(ForOp loop) {
  return llvm::any_of(getAllHints(), [&](LoopHint hint) {
    return loop.getHint(hint).has_value();
  });
}

void tileir::inheritHints(RewriterBase &rewriter, ForOp heir, ForOp loop) {
  for (LoopHint hint : getAllHints())
    if (std::optional<int64_t> value = loop.getHint(hint))
      rewriter.modifyOpInPlace(heir, [&] { heir.setHint(hint, *value); });
}

llvm::Error tileir::hint(RewriterBase &rewriter, ForOp loop, LoopHint hint,
                         int64_t value) {
  if (std::string fault = loop.checkHint(hint, value); !fault.empty())
    return refuse(loop, fault);
  rewriter.modifyOpInPlace(loop, [&] { loop.setHint(hint, value); });
  return llvm::Error::success();
}
