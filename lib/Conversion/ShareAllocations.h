//===- ShareAllocations.h - One block for many temporaries ------*- C++ -*-===//

#ifndef TILEIR_LIB_CONVERSION_SHAREALLOCATIONS_H
#define TILEIR_LIB_CONVERSION_SHAREALLOCATIONS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// The op that frees `alloc` before its block ends, so that at most one of its
/// buffers is ever live.
Operation *findPairedDealloc(Operation *alloc);

/// Makes the large temporaries of `block` views of one allocation, in which
/// those that are never live together overlap.
void shareAllocations(RewriterBase &rewriter, Block *block);

} // namespace mlir::tileir

#endif // TILEIR_LIB_CONVERSION_SHAREALLOCATIONS_H
