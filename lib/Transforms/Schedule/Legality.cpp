//===- Legality.cpp - What the primitives' checks share -------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Reduction.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tileir;

char Refusal::ID;

void Refusal::describe(Diagnostic &diagnostic) const {
  diagnostic << Twine(reason);
  for (const Note &note : notes)
    diagnostic.attachNote(note.loc) << Twine(note.text);
}

llvm::Error tileir::refuse(Operation *culprit, const Twine &reason) {
  return llvm::make_error<Refusal>(
      reason.str(),
      SmallVector<Refusal::Note, 2>{
          {culprit->getLoc(),
           ("see this " + culprit->getName().getStringRef()).str()}});
}

llvm::Error tileir::refuse(const Conflict &conflict, const Twine &reason) {
  auto describe = [](StringRef which, Operation *op,
                     ArrayRef<int64_t> iteration) -> Refusal::Note {
    std::string text = (which + op->getName().getStringRef()).str();
    if (!iteration.empty())
      text +=
          llvm::formatv(", in iteration ({0})",
                        llvm::make_range(iteration.begin(), iteration.end()));
    return {op->getLoc(), text};
  };
  std::string text = reason.str();
  if (!conflict.doubt.empty())
    text += (", as far as can be told: " + conflict.doubt).str();
  return llvm::make_error<Refusal>(
      text + getReassociationHint(conflict).str(),
      SmallVector<Refusal::Note, 2>{
          describe("this ", conflict.first, conflict.firstIteration),
          describe("may touch the same element as this ", conflict.second,
                   conflict.secondIteration)});
}

llvm::Error tileir::checkMemoryForm(ForOp loop) {
  if (loop.getNumResults() > 0)
    return refuse(loop, "the loop carries values; tile-import moves carried "
                        "scalars to memory");
  return llvm::Error::success();
}

llvm::Error tileir::checkReshapeable(ForOp loop) {
  if (loop.getKind() != LoopKind::Serial)
    return refuse(loop, "the loop is already marked " +
                            stringifyLoopKind(loop.getKind()));
  return checkMemoryForm(loop);
}

llvm::Error tileir::checkTemporary(Value buffer) {
  if (!isAllocation(buffer))
    return refuse(buffer.getParentRegion()->getParentOp(),
                  "the buffer is not allocated in this function");
  if (!cast<MemRefType>(buffer.getType())
           .getElementType()
           .isIntOrIndexOrFloat())
    return refuse(buffer.getDefiningOp(), "the elements are not scalars");
  for (Operation *user : buffer.getUsers())
    if (!isa<memref::LoadOp, memref::StoreOp, memref::DeallocOp>(user) ||
        !isPlainTemporary(buffer))
      return refuse(user, "the buffer is not only loaded from and stored to");
  return llvm::Error::success();
}

llvm::Error tileir::checkResizable(Value buffer) {
  if (isAllocation(buffer) && LayoutRequest::of(buffer))
    return refuse(buffer.getDefiningOp(), "the buffer has a layout transform; "
                                          "give it one after this step");
  return checkTemporary(buffer);
}

llvm::Expected<LayoutTransform>
tileir::checkLayout(Operation *culprit, Type type,
                    const LayoutRequest &request) {
  llvm::Expected<LayoutTransform> transform =
      LayoutTransform::get(type, request);
  if (!transform)
    return refuse(culprit, llvm::toString(transform.takeError()));
  return transform;
}

llvm::Error tileir::checkCannotStop(Operation *op) {
  for (const Access &access : collectAccesses(op))
    if (!access.memref && access.isWrite)
      return refuse(access.op,
                    "work would overtake an op that may end the call");
  return llvm::Error::success();
}

std::optional<Conflict> tileir::findConflict(ArrayRef<Access> firsts,
                                             ArrayRef<Access> seconds,
                                             Operation *scope,
                                             ArrayRef<Direction> directions) {
  for (const Access &first : firsts)
    for (const Access &second : seconds)
      if (auto conflict = AccessPair(first, second, scope).find(directions))
        return conflict;
  return std::nullopt;
}

std::optional<Conflict> tileir::findConflict(Operation *first,
                                             Operation *second) {
  SmallVector<Access, 0> seconds = collectAccesses(second);
  for (const Access &lhs : collectAccesses(first))
    for (const Access &rhs : seconds)
      if (auto conflict = AccessPair(lhs, first, rhs, second).find())
        return conflict;
  return std::nullopt;
}

static std::optional<Reduction> getCommonReduction(Operation *first,
                                                   Operation *second) {
  std::optional<Reduction> reduction = Reduction::match(first);
  if (reduction && second != reduction->load && second != reduction->store)
    return std::nullopt;
  return reduction;
}

bool tileir::isOneOpenReduction(const Access &first, const Access &second) {
  std::optional<Reduction> reduction = getCommonReduction(first.op, second.op);
  return reduction && reduction->isReorderable();
}

StringRef tileir::getReassociationHint(const Conflict &conflict) {
  std::optional<Reduction> reduction =
      getCommonReduction(conflict.first, conflict.second);
  return reduction && !reduction->isReorderable()
             ? "; reordering a float reduction needs reassoc or --fast-math"
             : "";
}

SmallVector<ForOp> tileir::buildNest(OpBuilder &builder, Location loc,
                                     ArrayRef<IndexExpr> extents,
                                     SmallVectorImpl<Value> &variables) {
  SmallVector<ForOp> nest;
  for (Value extent : llvm::map_to_vector(extents, [&](const IndexExpr &expr) {
         return expr.materialize(builder, loc);
       })) {
    nest.push_back(ForOp::create(builder, loc, extent));
    variables.push_back(nest.back().getInductionVar());
    builder.setInsertionPointToStart(nest.back().getBody());
  }
  return nest;
}

SmallVector<IndexExpr> tileir::getBoundsConditions(const Access &access) {
  SmallVector<IndexExpr> slacks;
  for (auto [i, subscript] : llvm::enumerate(*access.subscripts))
    slacks.append(
        {subscript, IndexExpr::sizeOf(access.memref, i) - subscript - 1});
  return slacks;
}

static MutableOperandRange getMutableIndices(Operation *access) {
  if (auto load = dyn_cast<memref::LoadOp>(access))
    return load.getIndicesMutable();
  return cast<memref::StoreOp>(access).getIndicesMutable();
}

SmallVector<Value> tileir::getIndices(Operation *access) {
  return OperandRange(getMutableIndices(access));
}

void tileir::redirect(RewriterBase &rewriter, Operation *access, Value buffer,
                      ValueRange indices) {
  rewriter.modifyOpInPlace(access, [&] {
    access->setOperand(isa<memref::StoreOp>(access) ? 1 : 0, buffer);
    getMutableIndices(access).assign(indices);
    access->removeAttr("alignment");
    access->removeAttr(kPrefetchAttr);
  });
}

Value tileir::createLike(RewriterBase &rewriter, Value buffer, Operation *first,
                         Operation *last, ArrayRef<IndexExpr> shape) {
  auto type = cast<MemRefType>(buffer.getType());
  return createTemporary(rewriter, first, last, shape, type.getElementType(),
                         type.getMemorySpace());
}

void tileir::replaceTemporary(RewriterBase &rewriter, Value buffer,
                              Value replacement) {
  if (Attribute name = buffer.getDefiningOp()->getAttr(TileDialect::kNameAttr))
    replacement.getDefiningOp()->setAttr(TileDialect::kNameAttr, name);
  eraseTemporary(rewriter, buffer);
}
