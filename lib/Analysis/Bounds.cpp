//===- Bounds.cpp - The boxes that code touches ---------------------------===//

#include "TileIR/Analysis/Bounds.h"

#include "Enclose.h"
#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/MapVector.h"

#include <set>

using namespace mlir;
using namespace mlir::tileir;

SmallVector<Access, 2> tileir::getNamedAccesses(Operation *op) {
  SmallVector<Access, 2> own, named;
  collectOwnAccesses(op, own);
  for (const Access &access : own) {
    if (!access.memref) {
      for (Value operand : op->getOperands())
        if (isa<BaseMemRefType>(operand.getType()))
          named.push_back({op, operand, access.isWrite});
    } else if (!hasEffect<MemoryEffects::Free>(op, access.memref)) {
      named.push_back(access);
    }
  }
  return named;
}

ArrayRef<Value> BoundsAnalysis::getBuffers(Value memref) {
  memref = reader.getBuffer(memref);
  if (auto known = buffers.find(memref); known != buffers.end())
    return known->second;
  SetVector<Value> found;
  for (Value origin : getPossibleOrigins(memref)) {
    auto function =
        origin.getParentRegion()->getParentOfType<FunctionOpInterface>();
    if (isIdentified(origin) || !function) {
      found.insert(reader.getBuffer(origin));
      continue;
    }
    // What a call returns, or a load, may be any buffer that is known outside.
    auto consider = [&](Value value) {
      if (isa<BaseMemRefType>(value.getType()) && isIdentified(value) &&
          mayOverlap(origin, value))
        found.insert(reader.getBuffer(value));
    };
    llvm::for_each(function.getArguments(), consider);
    function->walk(
        [&](Operation *op) { llvm::for_each(op->getResults(), consider); });
  }
  return buffers[memref] = llvm::to_vector<1>(found);
}

/// Whether `memref` is always a whole buffer, though which is chosen at run
/// time.
static bool isWholeBuffer(Value memref) {
  SetVector<Value> seen;
  seen.insert(memref);
  for (size_t next = 0; next < seen.size(); ++next) {
    if (isIdentified(seen[next]))
      continue;
    SmallVector<Value> sources = getControlFlowSources(seen[next]);
    if (sources.empty())
      return false;
    seen.insert_range(sources);
  }
  return true;
}

static bool differByConstants(const AccessSpace &lhs, const AccessSpace &rhs) {
  return lhs.sizes == rhs.sizes &&
         llvm::all_of_zip(lhs.subscripts, rhs.subscripts, [](auto &a, auto &b) {
           return (a - b).getConstant().has_value();
         });
}

/// One space for all of `spaces`, if their constants form an even grid, as
/// those of `A[2*i]` and `A[2*i + 1]` do.
static std::optional<AccessSpace> interleave(ArrayRef<AccessSpace> spaces) {
  AccessSpace all = spaces.front();
  std::set<SmallVector<int64_t>> points;
  for (const AccessSpace &space : spaces) {
    if (!differByConstants(all, space))
      return std::nullopt;
    points.insert(llvm::map_to_vector(space.subscripts,
                                      std::mem_fn(&IndexExpr::getOffset)));
  }
  size_t count = 1;
  for (auto [dimension, subscript] : llvm::enumerate(all.subscripts)) {
    std::set<int64_t> offsets;
    for (ArrayRef<int64_t> point : points)
      offsets.insert(point[dimension]);
    IndexExpr first = *offsets.begin();
    IndexExpr step =
        offsets.size() > 1 ? *std::next(offsets.begin()) - first : 0;
    for (auto [i, offset] : llvm::enumerate(offsets))
      if (first + step * int64_t(i) != offset)
        return std::nullopt;
    subscript = subscript - subscript.getOffset() + first +
                IndexExpr::counter(all.sizes.size()) * step.getOffset();
    all.sizes.push_back(offsets.size());
    if ((count *= offsets.size()) > points.size())
      return std::nullopt;
  }
  return all;
}

/// Gathers the boxes of one scope.
class BoundsAnalysis::Collector {
public:
  Collector(BoundsAnalysis &analysis, ParameterTest isParameter, Prover context)
      : analysis(analysis), isParameter(isParameter),
        context(std::move(context)) {}

  /// `isCertain` says that `root` runs whenever the scope does.
  void add(Operation *root, bool isCertain) {
    scope = root->getBlock();
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      for (const Access &access : getNamedAccesses(op))
        add(access, isCertain);
    });
  }
  SmallVector<BufferBounds, 0> finish();

private:
  struct Group {
    SmallVector<Box, 1> boxes;
    /// Unconditional accesses with gaps, by the hash of all but their
    /// constants.
    llvm::MapVector<size_t, SmallVector<AccessSpace, 0>> sparse;
  };
  void add(const Access &access, bool isCertain);
  Box complete(Box box, Value buffer);

  BoundsAnalysis &analysis;
  Block *scope = nullptr;
  ParameterTest isParameter;
  Prover context;
  llvm::MapVector<std::pair<Value, unsigned>, Group> groups;
};

/// Puts the ends of `buffer` for the bounds that `box` lacks.
Box BoundsAnalysis::Collector::complete(Box box, Value buffer) {
  for (auto [dimension, range] : llvm::enumerate(box.ranges)) {
    box.isExact &= range.low.isValid() && range.high.isValid();
    if (!range.low.isValid())
      range.low = 0;
    if (range.high.isValid())
      continue;
    IndexExpr size = analysis.reader.getSize(buffer, dimension);
    range.high = (isParametric(size, isParameter) ? size : INT64_MAX) - 1;
  }
  return box;
}

void BoundsAnalysis::Collector::add(const Access &access, bool isCertain) {
  Footprint footprint = analysis.reader.read(access);
  bool isPlaced = footprint.memref && isWholeBuffer(footprint.memref) &&
                  isa<MemoryEffectOpInterface>(access.op);
  if (!isPlaced)
    footprint = {};
  AccessSpace space =
      AccessSpace::get(access.op, footprint, scope, analysis.reader);
  space.isUnconditional &=
      isCertain && footprint.isExact && isIdentified(footprint.memref);
  std::optional<Box> box = enclose(space, isParameter, context);
  if (!box)
    return;

  size_t pattern = llvm::hash_combine_range(space.sizes);
  for (const IndexExpr &subscript : space.subscripts)
    pattern = llvm::hash_combine(pattern, subscript - subscript.getOffset());
  for (Value buffer : analysis.getBuffers(access.memref)) {
    Group &group = groups[{buffer, access.isWrite}];
    if (auto type = dyn_cast<MemRefType>(buffer.getType()); !isPlaced)
      box->ranges.assign(type ? type.getRank() : 0,
                         {IndexExpr::invalid(), IndexExpr::invalid()});
    group.boxes.push_back(complete(*box, buffer));
    if (space.isUnconditional && !box->isExact)
      group.sparse[pattern >> 1].push_back(space);
  }
}

SmallVector<BufferBounds, 0> BoundsAnalysis::Collector::finish() {
  SmallVector<BufferBounds, 0> bounds;
  for (auto &[key, group] : groups) {
    for (ArrayRef<AccessSpace> spaces : llvm::make_second_range(group.sparse))
      if (auto all = spaces.size() > 1 ? interleave(spaces) : std::nullopt)
        if (auto box = enclose(*all, isParameter, context); box && box->isExact)
          group.boxes.push_back(complete(*box, key.first));
    mergeBoxes(group.boxes, context);
    bounds.push_back({key.first, key.second != 0, std::move(group.boxes)});
  }
  return bounds;
}

SmallVector<BufferBounds, 0>
BoundsAnalysis::getBounds(Operation *op, ParameterTest isParameter) {
  if (isa<FunctionOpInterface>(op) && !op->getRegion(0).empty())
    return getBounds(op->getRegion(0).begin(), op->getRegion(0).end(),
                     isParameter);
  auto isOutside = [&](const Atom &atom) {
    return !isDefinedInside(atom.getValue(), op) &&
           atom.getValue().getDefiningOp() != op &&
           (!isParameter || isParameter(atom));
  };
  Collector collector(*this, isOutside, getProverAt(op));
  collector.add(op, /*isCertain=*/true);
  return collector.finish();
}

SmallVector<BufferBounds, 0>
BoundsAnalysis::getBounds(Block *block, ParameterTest isParameter) {
  return getBounds(block->getIterator(), std::next(block->getIterator()),
                   isParameter);
}

SmallVector<BufferBounds, 0>
BoundsAnalysis::getBounds(Region::iterator first, Region::iterator end,
                          ParameterTest isParameter) {
  Region *region = first->getParent();
  bool isOneBlock = std::next(first) == end;
  auto isOutside = [&](const Atom &atom) {
    Value value = atom.getValue();
    Block *block = region->findAncestorBlockInRegion(*value.getParentBlock());
    bool isInside = block && (block == &*first || !isOneBlock) &&
                    !llvm::is_contained(first->getArguments(), value);
    return !isInside && (!isParameter || isParameter(atom));
  };
  Collector collector(*this, isOutside,
                      first->empty() ? Prover() : getProverAt(&first->front()));
  for (Block &block : llvm::make_range(first, end))
    for (Operation &op : block)
      collector.add(&op, /*isCertain=*/&block == &*first);
  return collector.finish();
}
