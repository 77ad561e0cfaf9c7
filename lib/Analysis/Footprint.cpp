//===- Footprint.cpp - Accesses seen through views ------------------------===//

#include "TileIR/Analysis/Footprint.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

/// A chain of views whose subscripts grow past this is cut.
static constexpr unsigned kMaxWeight = 128;

void Footprint::assume(Prover &prover, bool primed) const {
  for (auto [number, extent] : llvm::enumerate(extents)) {
    Prover::Operand counter(IndexExpr::counter(number), primed);
    prover.assumeAtMost(0, counter);
    prover.assumeAtMost(counter, {extent - 1, primed});
  }
  for (const auto &[value, expr] : definitions)
    prover.assumeEqual({IndexExpr::symbol(value), primed}, {expr, primed});
}

static bool isNonNegativeAt(const IndexExpr &expr, Operation *op) {
  return expr.isValid() && getProverAt(op).provesAtMost(0, expr);
}

FootprintReader::FootprintReader()
    : subscripts(isNonNegativeAt, /*narrowIntegersWrap=*/false),
      others(isNonNegativeAt, /*narrowIntegersWrap=*/true) {}

IndexExpr FootprintReader::refineSizes(const IndexExpr &expr) {
  return expr.replace([&](const Atom &atom) -> std::optional<IndexExpr> {
    if (atom.getKind() != Atom::Kind::Size)
      return std::nullopt;
    return getSize(atom.getValue(), atom.getNumber());
  });
}

IndexExpr FootprintReader::refineSubscript(const IndexExpr &expr) {
  return refineSizes(subscripts.refine(expr));
}

IndexExpr FootprintReader::refine(const IndexExpr &expr) {
  return refineSizes(others.refine(expr));
}

IndexExpr FootprintReader::refineFor(Footprint &footprint,
                                     const IndexExpr &expr) {
  IndexExpr refined = refineSubscript(expr);
  if (refined == expr)
    return expr;
  expr.anyAtom([&](const Atom &atom) {
    if (atom.getKind() == Atom::Kind::Symbol)
      if (IndexExpr found = refineSubscript(IndexExpr(atom));
          found != IndexExpr(atom))
        footprint.definitions.emplace_back(atom.getValue(), found);
    return false;
  });
  return refined;
}

IndexExpr FootprintReader::getSize(Value memref, unsigned dimension) {
  return getView(memref).footprint.extents[dimension];
}

Value FootprintReader::getBuffer(Value memref) {
  return getView(memref).buffer;
}

/// Whether `view` has the elements of its source at the same subscripts.
static bool keepsSubscripts(Value view) {
  return getPromisedSource(view) ||
         isa_and_nonnull<memref::CastOp, memref::MemorySpaceCastOp,
                         memref::AssumeAlignmentOp>(view.getDefiningOp());
}

/// The digits of `position` in the radix `sizes`.
static SmallVector<IndexExpr> getDigits(IndexExpr position,
                                        ArrayRef<IndexExpr> sizes) {
  SmallVector<IndexExpr> digits(sizes.size());
  for (size_t i = sizes.size(); i-- > 1;) {
    int64_t size = sizes[i].getConstant().value_or(0);
    digits[i] = position.mod(size);
    position = position.floorDiv(size);
  }
  if (!digits.empty())
    digits.front() = position;
  return digits;
}

/// The subscripts in its source of the element of `view` that the counters
/// name. Sets the extents of `footprint` where the op of the view tells them.
std::optional<SmallVector<IndexExpr>>
FootprintReader::followView(Value view, Footprint &footprint) {
  Operation *op = view.getDefiningOp();
  Value source = getPromisedSource(view);
  source = source ? source : getViewSource(view);
  ArrayRef<IndexExpr> sourceSizes = getView(source).footprint.extents;
  SmallVectorImpl<IndexExpr> &sizes = footprint.extents;
  auto read = [&](OpFoldResult value) {
    return refineFor(footprint, IndexExpr::of(value));
  };
  auto setSize = [&](unsigned dimension, const IndexExpr &size) {
    if (size.isValid() && !sizes[dimension].getConstant())
      sizes[dimension] = size;
  };
  SmallVector<IndexExpr> result(sourceSizes.size());

  if (auto subview = dyn_cast<memref::SubViewOp>(op)) {
    llvm::SmallBitVector dropped = subview.getDroppedDims();
    unsigned kept = 0;
    for (auto [i, offset, size, stride] :
         llvm::enumerate(subview.getMixedOffsets(), subview.getMixedSizes(),
                         subview.getMixedStrides())) {
      result[i] = read(offset);
      if (dropped[i])
        continue;
      setSize(kept, refine(IndexExpr::of(size)));
      result[i] = result[i] +
                  IndexExpr::multiply(IndexExpr::counter(kept++), read(stride));
    }
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(op)) {
    for (unsigned i = 0; i < sizes.size(); ++i) {
      unsigned from = transpose.getPermutation().getDimPosition(i);
      result[from] = IndexExpr::counter(i);
      setSize(i, sourceSizes[from]);
    }
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
    for (auto [i, size] : llvm::enumerate(expand.getMixedOutputShape()))
      setSize(i, refine(IndexExpr::of(size)));
    for (auto [from, group] : llvm::enumerate(expand.getReassociationIndices()))
      for (int64_t i : group)
        result[from] =
            IndexExpr::multiply(result[from], sizes[i]) + IndexExpr::counter(i);
  } else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op)) {
    for (auto [i, group] :
         llvm::enumerate(collapse.getReassociationIndices())) {
      ArrayRef<IndexExpr> radix = sourceSizes.slice(group[0], group.size());
      llvm::copy(getDigits(IndexExpr::counter(i), radix), &result[group[0]]);
      setSize(i, llvm::accumulate(radix, IndexExpr(1), IndexExpr::multiply));
    }
  } else if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
    // The cast counts from the start of the allocation, and may pass the end of
    // its source. Only an allocation is known to be all that there is.
    auto type = dyn_cast<MemRefType>(source.getType());
    if (!isAllocation(source) || !type.getLayout().isIdentity())
      return std::nullopt;
    IndexExpr position = read(cast.getMixedOffsets()[0]);
    for (auto [i, stride] : llvm::enumerate(cast.getMixedStrides()))
      position =
          position + IndexExpr::multiply(IndexExpr::counter(i), read(stride));
    result = getDigits(position, sourceSizes);
  } else if (keepsSubscripts(view) && sourceSizes.size() == sizes.size()) {
    for (unsigned i = 0; i < sizes.size(); ++i) {
      result[i] = IndexExpr::counter(i);
      setSize(i, sourceSizes[i]);
    }
  } else {
    return std::nullopt;
  }
  return result;
}

/// Sets the subscripts of `footprint` to those of `view`, given those in it.
static bool compose(Footprint &footprint, const Footprint &view,
                    ArrayRef<IndexExpr> inView) {
  auto composed = llvm::map_to_vector<2>(view.subscripts, [&](auto &subscript) {
    return subscript.replace([&](const Atom &atom) -> std::optional<IndexExpr> {
      if (atom.getKind() != Atom::Kind::Counter)
        return std::nullopt;
      return inView[atom.getNumber()];
    });
  });
  if (!view.memref ||
      llvm::any_of(composed,
                   [](const IndexExpr &subscript) {
                     return !subscript.isValid() ||
                            subscript.getWeight() > kMaxWeight;
                   }) ||
      view.definitions.size() > kMaxWeight)
    return false;
  footprint.memref = view.memref;
  footprint.subscripts = std::move(composed);
  footprint.definitions.append(view.definitions);
  footprint.hasDistinctElements = view.hasDistinctElements;
  return true;
}

/// Describes `memref`, whose source is described already.
FootprintReader::View FootprintReader::describe(Value memref) {
  Value viewed = getViewSource(memref);
  Value source = viewed ? viewed : getPromisedSource(memref);
  View view = {memref, {.isExact = true}};
  if (viewed)
    view.buffer = getBuffer(viewed);
  else if (auto global = memref.getDefiningOp<memref::GetGlobalOp>())
    view.buffer =
        globals.try_emplace(global.getNameAttr(), memref).first->second;
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type)
    return view;

  Footprint &footprint = view.footprint;
  for (unsigned i = 0; i < type.getRank(); ++i)
    footprint.extents.push_back(others.refine(IndexExpr::sizeOf(memref, i)));
  if (source && isa<MemRefType>(source.getType())) {
    std::optional<SmallVector<IndexExpr>> inSource =
        followView(memref, footprint);
    if (inSource && compose(footprint, getView(source).footprint, *inSource)) {
      // A cast or a promise may tell what the type of the buffer does not.
      footprint.hasDistinctElements |= source == footprint.memref &&
                                       keepsSubscripts(memref) &&
                                       hasDistinctElements(memref);
      return view;
    }
  }
  footprint.memref = source ? memref : view.buffer;
  footprint.definitions.clear();
  for (unsigned i = 0; i < type.getRank(); ++i)
    footprint.subscripts.push_back(IndexExpr::counter(i));
  footprint.hasDistinctElements = hasDistinctElements(memref);
  return view;
}

const FootprintReader::View &FootprintReader::getView(Value memref) {
  // From the buffer down, because a chain of views may be of any length.
  SmallVector<Value> chain;
  for (Value link = memref; link && !views.contains(link);) {
    chain.push_back(link);
    Value viewed = getViewSource(link);
    link = viewed ? viewed : getPromisedSource(link);
  }
  for (Value link : llvm::reverse(chain)) {
    auto view = std::make_unique<View>(describe(link));
    views.try_emplace(link, std::move(view));
  }
  return *views[memref];
}

Footprint FootprintReader::read(Value memref) {
  return getView(memref).footprint;
}

Footprint FootprintReader::read(const Access &access) {
  if (!access.memref ||
      hasEffect<MemoryEffects::Free>(access.op, access.memref))
    return {};
  if (!access.subscripts) {
    Footprint whole = read(access.memref);
    whole.isExact = isa<memref::CopyOp>(access.op);
    return whole;
  }

  Footprint footprint;
  SmallVector<IndexExpr> inView;
  for (const IndexExpr &subscript : *access.subscripts)
    inView.push_back(refineFor(footprint, subscript));
  for (auto [subscript, span] :
       llvm::zip(llvm::reverse(inView), llvm::reverse(access.shape))) {
    if (span == 1)
      continue;
    subscript = subscript + IndexExpr::counter(footprint.extents.size());
    footprint.extents.push_back(span);
  }
  if (!compose(footprint, getView(access.memref).footprint, inView)) {
    footprint = read(access.memref);
    footprint.isExact = false;
    return footprint;
  }
  footprint.isExact =
      cast<SubscriptedAccessOpInterface>(access.op).getTransferredValue() ||
      isa<SynchronizingOpInterface>(access.op);
  return footprint;
}
