//===- LayoutTest.cpp - The layout dialect on its own ---------------------===//

#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Layout/Text.h"

#include "mlir/AsmParser/AsmParser.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::tileir;

TEST(LayoutDialect, KnowsDeclaredAxes) {
  MLIRContext context;
  auto *dialect = context.getOrLoadDialect<layout::LayoutDialect>();
  layout::Axis slot = llvm::cantFail(dialect->getAxes().declare("slot"));
  StringRef text = "#layout.map<S[(4,2):(1@slot,1)]>";
  auto map = cast<layout::MapAttr>(parseAttribute(text, &context));
  EXPECT_EQ(map.getLayout().getSize(slot), 4);
  EXPECT_EQ(layout::toText(Attribute(map)), text);
}

TEST(LayoutDialect, GivesUpstreamAnExactAffineMap) {
  MLIRContext context;
  context.getOrLoadDialect<layout::LayoutDialect>();
  for (StringRef text : {"#layout.memory<8x12, S[(2,4,3,4):(48,4,16,1)] + 5>",
                         "#layout.memory<8x12, swizzle(1,2,3)>",
                         "#layout.memory<8x12, compose(swizzle(0,2,2,outer), "
                         "S[(3,32):(1,3)])>"}) {
    auto memory = cast<layout::MemoryAttr>(parseAttribute(text, &context));
    AffineMap map = memory.getAffineMap();
    for (int64_t index = 0; index < 96; ++index)
      EXPECT_EQ(layout::Place(map.compose({index / 12, index % 12}).front()),
                llvm::cantFail(apply(memory.getShapedLayout(), index)));
  }
}
