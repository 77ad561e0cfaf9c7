//===- PackConstant.cpp - Packing at compile time -------------------------===//

#include "Legality.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::tileir;

/// Padding and repeats may make the copy this many times as large.
static constexpr int64_t kMaxGrowth = 4;

/// The row-major bytes of the global's elements; empty if they are not known,
/// or not stored as in a memref.
static ArrayRef<char> getBytes(memref::GlobalOp global) {
  // LLVM takes no wider elements from a resource.
  constexpr unsigned maxBits = 64;
  MemRefType type = global.getType();
  if (!type.getLayout().isIdentity() || !type.getElementType().isIntOrFloat() ||
      type.getElementTypeBitWidth() > maxBits ||
      type.getElementTypeBitWidth() !=
          8 * getElementBytes(type.getElementType()))
    return {};
  ArrayRef<char> bytes;
  Attribute value = global.getConstantInitValue();
  if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value))
    bytes = resource.getData();
  else if (auto dense = dyn_cast_if_present<DenseIntOrFPElementsAttr>(value))
    bytes = dense.getRawData();
  bool isWhole = std::ssize(bytes) ==
                 type.getNumElements() * getElementBytes(type.getElementType());
  return isWhole ? bytes : ArrayRef<char>();
}

static memref::GlobalOp getGlobal(Value buffer) {
  auto use = buffer.getDefiningOp<memref::GetGlobalOp>();
  return use ? SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
                   use, use.getNameAttr())
             : nullptr;
}

bool tileir::hasKnownContents(Value buffer) {
  memref::GlobalOp global = getGlobal(buffer);
  return global && !getBytes(global).empty();
}

namespace {
/// Visits the iterations of some loops in order, and copies the element that
/// each one reads.
struct Gatherer {
  void gather(size_t level);

  ArrayRef<char> source;
  ArrayRef<int64_t> shape;
  size_t elementBytes;
  /// For each loop, its extent and how far it moves each subscript.
  SmallVector<std::pair<int64_t, SmallVector<int64_t>>> loops;
  SmallVector<int64_t> subscripts;
  char *target;
};
} // namespace

void Gatherer::gather(size_t level) {
  int64_t *position = subscripts.data();
  const int64_t *sizes = shape.data(), *steps = loops[level].second.data();
  int64_t extent = loops[level].first, rank = shape.size();
  bool isInnermost = level + 1 == loops.size();
  for (int64_t iteration = 0; iteration < extent; ++iteration) {
    if (isInnermost) {
      int64_t index = 0, i = 0;
      for (; i < rank && position[i] >= 0 && position[i] < sizes[i]; ++i)
        index = index * sizes[i] + position[i];
      // What is out of bounds is read only by masked lanes.
      if (i == rank)
        std::memcpy(target, source.data() + index * elementBytes, elementBytes);
      else
        std::memset(target, 0, elementBytes);
      target += elementBytes;
    } else {
      gather(level + 1);
    }
    for (int64_t i = 0; i < rank; ++i)
      position[i] += steps[i];
  }
  for (int64_t i = 0; i < rank; ++i)
    position[i] -= extent * steps[i];
}

/// Adds a global of `size` elements after `original`, which `gatherer` fills.
static memref::GlobalOp createPacked(RewriterBase &rewriter,
                                     memref::GlobalOp original, int64_t size,
                                     Gatherer &gatherer) {
  constexpr int64_t alignment = 64;
  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(size * gatherer.elementBytes, alignment);
  gatherer.target = blob.getMutableData().data();
  gatherer.gather(0);

  // It has one dimension, as LLVM makes a constant of its own for each row.
  Type element = original.getType().getElementType();
  auto value = DenseResourceElementsAttr::get(
      RankedTensorType::get(size, element), "packed", std::move(blob));
  SymbolTable symbols(original->getParentOp());
  rewriter.setInsertionPointAfter(original);
  auto packed = memref::GlobalOp::create(
      rewriter, original.getLoc(), (original.getName() + ".packed").str(),
      rewriter.getStringAttr("private"), MemRefType::get(size, element), value,
      /*constant=*/true, rewriter.getI64IntegerAttr(alignment));
  symbols.insert(packed);
  return packed;
}

llvm::Expected<Value> tileir::packConstant(RewriterBase &rewriter, Value buffer,
                                           ForOp loop, ArrayRef<ForOp> along) {
  if (!hasKnownContents(buffer))
    return refuse(loop, "the buffer is not a constant global whose elements "
                        "are listed, and have 8, 16, 32 or 64 bits");
  auto loads = llvm::filter_to_vector(buffer.getUsers(), [&](Operation *user) {
    return isa<memref::LoadOp>(user) && loop->isAncestor(user);
  });
  if (loads.size() != 1)
    return refuse(loop, "the loop has " + Twine(loads.size()) +
                            " loads of the buffer");
  Operation *load = loads.front();
  memref::GlobalOp global = getGlobal(buffer);
  MemRefType type = global.getType();
  Gatherer gatherer = {getBytes(global), type.getShape(),
                       size_t(getElementBytes(type.getElementType()))};

  SmallVector<IndexExpr> subscripts(*getAccess(load).subscripts);
  if (along.empty() || !llvm::all_of(subscripts, hasModestNumbers))
    return refuse(load, "packing needs loops, and subscripts of modest size");
  IndexExpr position;
  uint64_t size = 1;
  for (ForOp dimension : along) {
    int64_t extent = dimension.getConstantExtent().value_or(0);
    if (extent < 1 || !dimension->isAncestor(load) ||
        llvm::count(along, dimension) > 1)
      return refuse(dimension, "each dimension needs a loop of its own around "
                               "the load, with a constant, positive extent");
    size = llvm::SaturatingMultiply<uint64_t>(size, extent);
    Value variable = dimension.getInductionVar();
    position = position * extent + IndexExpr::symbol(variable);
    gatherer.loops.push_back({extent, {}});
    for (IndexExpr &subscript : subscripts) {
      int64_t step = subscript.getCoefficient(variable);
      gatherer.loops.back().second.push_back(step);
      subscript = subscript - IndexExpr::symbol(variable) * step;
    }
  }
  for (const IndexExpr &rest : subscripts) {
    if (!rest.getConstant())
      return refuse(load, "a subscript is not a sum of multiples of the loops "
                          "listed");
    gatherer.subscripts.push_back(*rest.getConstant());
  }
  if (size > uint64_t(kMaxGrowth * type.getNumElements()))
    return refuse(load, "the copy would be over " + Twine(kMaxGrowth) +
                            " times as large as the constant");

  OpBuilder::InsertionGuard restore(rewriter);
  memref::GlobalOp packed = createPacked(rewriter, global, size, gatherer);
  rewriter.setInsertionPointAfterValue(buffer);
  Value copy = memref::GetGlobalOp::create(rewriter, buffer.getLoc(),
                                           packed.getType(), packed.getName());
  rewriter.setInsertionPoint(load);
  redirect(rewriter, load, copy,
           position.materialize(rewriter, load->getLoc()));
  eraseDeadValues(rewriter, loop);
  if (buffer.use_empty())
    rewriter.eraseOp(buffer.getDefiningOp());
  if (global.isPrivate() && global.symbolKnownUseEmpty(global->getParentOp()))
    rewriter.eraseOp(global);
  return copy;
}
