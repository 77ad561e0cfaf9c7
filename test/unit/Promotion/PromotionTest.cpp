#include "TileIR/Transforms/Promotion.h"
#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::tileir;

/// The second element is added to the first, which is added to the second.
static constexpr StringLiteral kFibonacci = R"(
  func.func @f(%a: memref<2xi32>) {
    affine.for %i = 0 to 9 {
      %x = affine.load %a[0] : memref<2xi32>
      %y = affine.load %a[1] : memref<2xi32>
      %sum = arith.addi %x, %y : i32
      affine.store %y, %a[0] : memref<2xi32>
      affine.store %sum, %a[1] : memref<2xi32>
    }
    return
  })";

TEST(PromotionTest, ReplacesCandidatesOneAtATime) {
  DialectRegistry registry;
  registry.insert<affine::AffineDialect, func::FuncDialect,
                  memref::MemRefDialect, scf::SCFDialect, ub::UBDialect>();
  registerIndexInterfaceModels(registry);
  MLIRContext context(registry);
  context.loadAllAvailableDialects();
  IRRewriter rewriter(&context);

  for (size_t first : {0, 1}) {
    auto module = parseSourceString<ModuleOp>(kFibonacci, &context);
    auto function = cast<func::FuncOp>(module->getBody()->front());
    for (size_t left : {2, 1}) {
      std::vector<PromotionCandidate> found = findPromotionCandidates(function);
      ASSERT_EQ(found.size(), left);
      promote(rewriter, found[first % left]);
      ASSERT_TRUE(succeeded(verify(function)));

      // Each promoted element is one carried value, and two accesses fewer.
      auto loop = *function.getOps<affine::AffineForOp>().begin();
      EXPECT_EQ(loop.getNumResults(), 3 - left);
      EXPECT_EQ(size_t(llvm::count_if(
                    *loop.getBody(),
                    [](Operation &op) { return !isMemoryEffectFree(&op); })),
                2 * (left - 1));
    }
    EXPECT_TRUE(findPromotionCandidates(function).empty());
  }
}
