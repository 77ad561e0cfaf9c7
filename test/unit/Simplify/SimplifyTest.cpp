#include "TileIR/Transforms/Simplify.h"

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Index/IndexExpr.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::tileir;

namespace {
class SimplifyTest : public testing::Test {
protected:
  void SetUp() override {
    DialectRegistry registry;
    registry
        .insert<affine::AffineDialect, arith::ArithDialect, func::FuncDialect,
                scf::SCFDialect, TileDialect, vector::VectorDialect>();
    registerConditionalInterfaceModels(registry);
    context.appendDialectRegistry(registry);
    module = parseSourceString<ModuleOp>(R"(
      func.func @f(%n: index, %m: index) {
        %c3 = arith.constant 3 : index
        %c8 = arith.constant 8 : index
        tile.for %i to %c8 {
          tile.for %j to %c8 {
            %flat = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
            %row = arith.divsi %flat, %c8 : index
            %column = arith.remsi %flat, %c8 : index
            tile.guard %row < %n {
              %inside = arith.cmpi slt, %column, %c8 : index
              scf.if %inside {
                %least = arith.minsi %n, %row : index
                %0 = arith.muli %least, %c3 : index
                %1 = arith.muli %column, %c3 : index
                %2 = arith.addi %0, %1 : index
                vector.print %2 : index
              }
            }
          }
        }
        return
      })",
                                         &context);
    ASSERT_TRUE(module);
  }

  /// Expects `(i + j) * 3`, in a form that the analyses can read.
  void expectSimplified() {
    ASSERT_TRUE(succeeded(verify(*module)));
    vector::PrintOp print;
    module->walk([&](vector::PrintOp op) { print = op; });
    ASSERT_TRUE(isa<GuardOp>(print->getParentOp()));
    EXPECT_EQ(
        print->getBlock()->getOperations().size() -
            llvm::range_size(print->getBlock()->getOps<arith::ConstantOp>()),
        4U);
    auto inner = print->getParentOfType<ForOp>();
    auto outer = inner->getParentOfType<ForOp>();
    EXPECT_EQ(IndexExpr::of(Value(print.getSource())),
              (IndexExpr::symbol(outer.getInductionVar()) +
               IndexExpr::symbol(inner.getInductionVar())) *
                  3);
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
};
} // namespace

TEST_F(SimplifyTest, TellsWhetherAnythingChanged) {
  IRRewriter rewriter(&context);
  EXPECT_TRUE(simplify(rewriter, *module));
  expectSimplified();
  EXPECT_FALSE(simplify(rewriter, *module));
}

TEST_F(SimplifyTest, PatternsUseTheFactsAround) {
  RewritePatternSet patterns(&context);
  populateSimplifyPatterns(patterns);
  ASSERT_TRUE(succeeded(applyPatternsGreedily(*module, std::move(patterns))));
  expectSimplified();
}
