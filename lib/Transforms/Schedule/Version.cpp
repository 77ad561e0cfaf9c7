//===- Version.cpp - A fast version for separate buffers ------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// A memref argument that the function accesses, and what to test of it.
struct Argument {
  Value memref;
  bool isWritten = false;
  bool needsUnitStride = false, needsNestedStrides = false;
  /// The earlier arguments that it must be apart from.
  SmallVector<unsigned> neighbours = {};
  bool isTested = false;
};
} // namespace

static SmallVector<Argument, 0> getArguments(func::FuncOp function) {
  SmallVector<Argument, 0> arguments;
  SmallVector<Access, 0> accesses = collectAccesses(function);
  for (Value memref : function.getArguments()) {
    auto type = dyn_cast<MemRefType>(memref.getType());
    if (!type || !type.isStrided() ||
        !type.getElementType().isIntOrIndexOrFloat())
      continue;
    Argument argument = {memref};
    bool isAccessed = false;
    for (const Access &access : accesses) {
      if (!access.memref)
        continue;
      // A memref that loops or branches pass on may turn out to be this one.
      Value buffer = getOrigin(access.memref);
      if (buffer == memref || !isIdentified(buffer)) {
        isAccessed = true;
        argument.isWritten |= access.isWrite;
      }
    }
    if (!isAccessed)
      continue;
    SmallVector<int64_t> strides = type.getStridesAndOffset().first;
    argument.needsUnitStride =
        !strides.empty() && ShapedType::isDynamic(strides.back());
    argument.needsNestedStrides =
        argument.isWritten && !hasDistinctElements(memref);
    for (auto [i, other] : llvm::enumerate(arguments)) {
      if ((argument.isWritten || other.isWritten) &&
          mayOverlap(memref, other.memref)) {
        argument.neighbours.push_back(i);
        other.isTested = true;
      }
    }
    argument.isTested = argument.needsUnitStride ||
                        argument.needsNestedStrides ||
                        !argument.neighbours.empty();
    arguments.push_back(argument);
  }
  return arguments;
}

bool tileir::needsVersion(func::FuncOp function) {
  return function.getBody().hasOneBlock() &&
         llvm::any_of(getArguments(function), std::mem_fn(&Argument::isTested));
}

/// A dense memref is not asked for its strides, which a layout transform would
/// take away.
static bool isDense(MemRefType type) {
  auto packed = layout::MemoryAttr::of(type);
  return type.getLayout().isIdentity() ||
         (packed && type.getRank() == 1 &&
          packed.getLayout() ==
              llvm::cantFail(layout::Layout::getDense(type.getShape())));
}

Value tileir::buildAddress(ImplicitLocOpBuilder &builder, Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(builder, memref);
  if (isDense(type))
    return base;
  Value offset =
      memref::ExtractStridedMetadataOp::create(builder, memref).getOffset();
  return (IndexExpr::symbol(base) +
          IndexExpr::symbol(offset) * getElementBytes(type.getElementType()))
      .materialize(builder, builder.getLoc());
}

namespace {
/// Builds a conjunction of tests on where arguments lie.
class TestBuilder {
public:
  TestBuilder(ImplicitLocOpBuilder &builder, Value passes)
      : passes(passes), b(builder) {}

  /// A first byte, and the byte behind the last.
  using Span = std::pair<Value, Value>;
  /// Also requires what the argument needs of its strides.
  Span measure(const Argument &argument);
  void requireApart(Span lhs, Span rhs) {
    require(
        arith::OrIOp::create(b, compare(Predicate::ule, lhs.second, rhs.first),
                             compare(Predicate::ule, rhs.second, lhs.first)));
  }

  Value passes;

private:
  using Predicate = arith::CmpIPredicate;
  void require(Value condition) {
    passes = b.createOrFold<arith::AndIOp>(condition, passes);
  }
  Value compare(Predicate predicate, Value lhs, Value rhs) {
    return b.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }
  Value add(Value x, Value y) { return b.createOrFold<arith::AddIOp>(x, y); }
  Value mul(Value x, Value y) { return b.createOrFold<arith::MulIOp>(x, y); }
  Value constant(int64_t n) { return arith::ConstantIndexOp::create(b, n); }

  ImplicitLocOpBuilder &b;
};
} // namespace

TestBuilder::Span TestBuilder::measure(const Argument &argument) {
  auto type = cast<MemRefType>(argument.memref.getType());
  Value low = constant(0), high = constant(1);
  if (isDense(type)) {
    for (int64_t i = 0; i < type.getRank(); ++i)
      high = mul(high, b.createOrFold<memref::DimOp>(argument.memref, i));
  } else {
    auto layout = memref::ExtractStridedMetadataOp::create(b, argument.memref);
    if (argument.needsUnitStride)
      require(compare(Predicate::eq, layout.getStrides().back(), constant(1)));
    for (auto [size, stride] :
         llvm::reverse(llvm::zip(layout.getSizes(), layout.getStrides()))) {
      if (argument.needsNestedStrides)
        require(
            arith::OrIOp::create(b, compare(Predicate::sge, stride, high),
                                 compare(Predicate::sle, size, constant(1))));
      Value reach = mul(add(size, constant(-1)), stride);
      low = add(low, arith::MinSIOp::create(b, reach, constant(0)));
      high = add(high, arith::MaxSIOp::create(b, reach, constant(0)));
    }
  }
  Value first = buildAddress(b, argument.memref);
  Value bytes = constant(getElementBytes(type.getElementType()));
  return {add(first, mul(low, bytes)), add(first, mul(high, bytes))};
}

/// Builds the test at entry.
static Value buildTest(ImplicitLocOpBuilder &b, ArrayRef<Argument> arguments) {
  TestBuilder test(b, arith::ConstantIntOp::create(b, 1, 1));
  SmallVector<TestBuilder::Span> spans(arguments.size());
  for (auto [argument, span] : llvm::zip(arguments, spans)) {
    if (!argument.isTested)
      continue;
    span = test.measure(argument);
    for (unsigned i : argument.neighbours)
      test.requireApart(span, spans[i]);
  }
  return test.passes;
}

LogicalResult tileir::retestOverlap(RewriterBase &rewriter,
                                    RestrictOp promise) {
  auto branch = dyn_cast<scf::IfOp>(promise->getParentOp());
  if (!branch || !branch->hasAttr(kVersionAttr))
    return failure();
  ImplicitLocOpBuilder b(branch.getLoc(), rewriter);
  b.setInsertionPoint(branch);
  TestBuilder test(b, branch.getCondition());
  TestBuilder::Span span = test.measure({promise.getSource()});
  for (auto other : branch.thenBlock()->getOps<RestrictOp>())
    if (other != promise && !isDefinedInside(other.getSource(), branch))
      test.requireApart(span, test.measure({other.getSource()}));
  rewriter.modifyOpInPlace(
      branch, [&] { branch.getConditionMutable().assign(test.passes); });
  return success();
}

/// What the fast version uses in place of `argument`.
static void restrictUses(RewriterBase &rewriter, const Argument &argument,
                         Block *block) {
  auto type = cast<MemRefType>(argument.memref.getType());
  MemRefType known = type;
  if (argument.needsUnitStride) {
    auto [strides, offset] = type.getStridesAndOffset();
    strides.back() = 1;
    known = MemRefType::Builder(type).setLayout(
        StridedLayoutAttr::get(type.getContext(), offset, strides));
  }
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : argument.memref.getUses())
    if (block->findAncestorOpInBlock(*use.getOwner()))
      uses.push_back(&use);

  Location loc = argument.memref.getLoc();
  rewriter.setInsertionPointToStart(block);
  Value restricted = RestrictOp::create(rewriter, loc, known, argument.memref);
  Value sameType = rewriter.createOrFold<memref::CastOp>(loc, type, restricted);
  for (OpOperand *use : uses) {
    Operation *user = use->getOwner();
    bool takesAnyLayout =
        isa<memref::LoadOp, memref::DimOp>(user) || isTileOp(user) ||
        (isa<memref::StoreOp>(user) && use->getOperandNumber() == 1);
    rewriter.modifyOpInPlace(
        user, [&] { use->set(takesAnyLayout ? restricted : sameType); });
  }
}

llvm::Error tileir::version(RewriterBase &rewriter, func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return refuse(function, "the function's body is not one block");
  if (!needsVersion(function))
    return llvm::Error::success();
  SmallVector<Argument, 0> arguments = getArguments(function);

  OpBuilder::InsertionGuard restore(rewriter);
  Block &entry = function.front();
  Block *body = rewriter.splitBlock(&entry, entry.begin());
  Operation *exit = body->getTerminator();
  Location loc = function.getLoc();
  auto builder = ImplicitLocOpBuilder::atBlockEnd(loc, &entry);
  Value passes = buildTest(builder, arguments);
  auto branch = scf::IfOp::create(builder, function.getResultTypes(), passes);
  branch->setAttr(kVersionAttr, builder.getUnitAttr());
  func::ReturnOp::create(builder, exit->getLoc(), branch.getResults());

  rewriter.setInsertionPoint(exit);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(exit, exit->getOperands());
  rewriter.moveBlockBefore(body, rewriter.createBlock(&branch.getThenRegion()));
  rewriter.eraseBlock(&branch.getThenRegion().back());
  IRMapping mapping;
  branch.getThenRegion().cloneInto(&branch.getElseRegion(), mapping);
  branch.getElseRegion().walk(
      [](Operation *op) { op->removeAttr(TileDialect::kNameAttr); });
  for (const Argument &argument : arguments)
    if (argument.isTested)
      restrictUses(rewriter, argument, body);
  return llvm::Error::success();
}
