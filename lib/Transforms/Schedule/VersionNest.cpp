//===- VersionNest.cpp - A version for some sizes -------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Layout/Try.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::tileir;

static llvm::Error checkTest(ForOp loop, const VersionTest &test) {
  TILEIR_CHECK(checkMemoryForm(loop));
  for (std::optional<int64_t> number :
       {test.atLeast, test.exactly, test.multipleOf})
    if (number && (*number < 1 || *number > INT32_MAX))
      return refuse(loop, "a size to test for must be from 1 to 2^31 - 1");
  if (!hasModestNumbers(IndexExpr::of(loop.getExtent())))
    return refuse(loop, "the extent is too large");
  if (!test.buffer)
    return llvm::Error::success();
  if (!llvm::isPowerOf2_64(test.alignment) || !llvm::isUInt<31>(test.alignment))
    return refuse(loop, "the alignment must be a power of two, up to 2^30");
  auto type = dyn_cast<MemRefType>(test.buffer.getType());
  if (!type || !type.isStrided() ||
      !type.getElementType().isIntOrIndexOrFloat())
    return refuse(loop, "the buffer is not a strided array of scalars");
  if (isAllocation(test.buffer))
    return refuse(test.buffer.getDefiningOp(),
                  "an allocation can ask for its alignment");
  if (isDefinedInside(test.buffer, loop) ||
      llvm::none_of(test.buffer.getUsers(),
                    [&](Operation *user) { return loop->isAncestor(user); }))
    return refuse(loop,
                  "the buffer is made inside the loop, or not used there");
  return llvm::Error::success();
}

static Value buildTest(ImplicitLocOpBuilder &b, const IndexExpr &extent,
                       const VersionTest &test) {
  using Predicate = arith::CmpIPredicate;
  Value passes = arith::ConstantIntOp::create(b, 1, 1);
  auto build = [&](const IndexExpr &expr) {
    return expr.materialize(b, b.getLoc());
  };
  auto require = [&](Predicate predicate, Value lhs, int64_t rhs) {
    Value holds = arith::CmpIOp::create(b, predicate, lhs, build(rhs));
    passes = b.createOrFold<arith::AndIOp>(holds, passes);
  };
  if (test.atLeast)
    require(Predicate::sge, build(extent), *test.atLeast);
  if (test.exactly)
    require(Predicate::eq, build(extent), *test.exactly);
  if (test.multipleOf)
    require(Predicate::eq, build(extent.mod(*test.multipleOf)), 0);
  if (test.buffer)
    require(Predicate::eq,
            arith::AndIOp::create(b, buildAddress(b, test.buffer),
                                  build(test.alignment - 1)),
            0);
  return passes;
}

/// Lets a script find the loops and buffers of `copy` as `NAME.else`.
static void renameCopy(Operation *copy) {
  auto getName = [](Operation *op) {
    return op->getAttrOfType<StringAttr>(TileDialect::kNameAttr);
  };
  llvm::StringSet<> taken;
  copy->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()->walk(
      [&](Operation *op) {
        if (StringAttr name = getName(op))
          taken.insert(name);
      });
  copy->walk([&](Operation *op) {
    if (!getName(op))
      return;
    std::string name = getName(op).str();
    while (!taken.insert(name).second)
      name += ".else";
    op->setAttr(TileDialect::kNameAttr,
                StringAttr::get(op->getContext(), name));
  });
}

llvm::Error tileir::version(RewriterBase &rewriter, ForOp loop,
                            const VersionTest &test) {
  TILEIR_CHECK(checkTest(loop, test));
  IndexExpr extent = IndexExpr::of(loop.getExtent());
  bool testsSize = test.atLeast || test.exactly || test.multipleOf;
  Operation *nest = loop;
  for (Operation *parent;
       isa<ForOp, GuardOp>(parent = nest->getParentOp()) &&
       parent->getNumResults() == 0 &&
       !(testsSize && variesIn(extent, parent)) &&
       !(test.buffer && isDefinedInside(test.buffer, parent));)
    nest = parent;

  OpBuilder::InsertionGuard restore(rewriter);
  ImplicitLocOpBuilder b(loop.getLoc(), rewriter);
  b.setInsertionPoint(nest);
  auto branch = scf::IfOp::create(b, buildTest(b, extent, test),
                                  /*withElseRegion=*/true);
  branch->setAttr(kVersionAttr, b.getUnitAttr());
  rewriter.moveOpBefore(nest, branch.thenYield());
  rewriter.setInsertionPoint(branch.elseYield());
  renameCopy(rewriter.clone(*nest));

  if (test.exactly)
    setExtent(rewriter, loop, *test.exactly);
  else if (test.multipleOf)
    setExtent(rewriter, loop,
              extent.floorDiv(*test.multipleOf) * *test.multipleOf);
  if (test.buffer) {
    b.setInsertionPoint(nest);
    Value aligned =
        memref::AssumeAlignmentOp::create(b, test.buffer, test.alignment);
    rewriter.replaceUsesWithIf(test.buffer, aligned, [&](OpOperand &use) {
      return nest->isAncestor(use.getOwner());
    });
  }
  return llvm::Error::success();
}
