#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace {
class LoopTest : public testing::Test {
protected:
  void SetUp() override {
    context.loadDialect<tileir::TileDialect>();
    module = parseSourceString<ModuleOp>(R"(
      %n = arith.constant 4 : index
      tile.for %i to %n { %x = arith.addi %i, %n : index })",
                                         &context);
    ASSERT_TRUE(module);
    loop = *module->getOps<tileir::ForOp>().begin();
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
  tileir::ForOp loop;
};
} // namespace

// With hidden symbols, g++ and libMLIR would give a trait different IDs.
TEST_F(LoopTest, SeesTraitsOfUpstreamOps) {
  EXPECT_TRUE(matchPattern(loop.getExtent(), m_Constant()));
  EXPECT_TRUE((*module)->hasTrait<OpTrait::IsIsolatedFromAbove>());
}

TEST_F(LoopTest, TakesFurtherCarriedValues) {
  IRRewriter rewriter(&context);
  auto longer =
      cast<LoopLikeOpInterface>(*loop).replaceWithAdditionalIterOperands(
          rewriter, loop.getExtent(), /*replaceInitOperandUsesInLoop=*/true);
  ASSERT_TRUE(succeeded(longer));
  EXPECT_EQ((*longer)->getNumResults(), 1U);
  EXPECT_TRUE(succeeded(verify(*module)));
}
