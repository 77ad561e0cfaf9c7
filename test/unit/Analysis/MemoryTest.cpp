#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Dependence.h"
#include "TileIR/Analysis/Footprint.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::tileir;

namespace {
class MemoryTest : public testing::Test {
protected:
  /// The memory ops of the last function.
  SmallVector<Operation *, 0> parse(StringRef text) {
    DialectRegistry registry;
    registry.insert<arith::ArithDialect, func::FuncDialect, gpu::GPUDialect,
                    memref::MemRefDialect>();
    registerIndexInterfaceModels(registry);
    context.appendDialectRegistry(registry);
    module = parseSourceString<ModuleOp>(text, &context);
    function = cast<func::FuncOp>(module->getBody()->back());
    return getMemoryOps(function);
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
};
} // namespace

TEST_F(MemoryTest, ComparesDifferentViews) {
  auto ops = parse(R"(
    func.func @f(%a: memref<4x6xf32>, %x: f32) {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c8 = arith.constant 8 : index
      %flat = memref.collapse_shape %a [[0, 1]] : memref<4x6xf32> into memref<24xf32>
      %t = memref.transpose %a (i, j) -> (j, i)
          : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
      memref.store %x, %flat[%c8] : memref<24xf32>
      memref.store %x, %t[%c2, %c1] : memref<6x4xf32, strided<[1, 6]>>
      memref.store %x, %t[%c1, %c2] : memref<6x4xf32, strided<[1, 6]>>
      return
    })");
  Access first = getAccess(ops[0]);
  EXPECT_TRUE(AccessPair(first, getAccess(ops[1]), function).find());
  EXPECT_FALSE(AccessPair(first, getAccess(ops[2]), function).find());
}

TEST_F(MemoryTest, KnowsWhenBuffersEscape) {
  auto ops = parse(R"(
    func.func private @g(memref<f32>)
    func.func @f(%a: memref<f32> {llvm.noalias}, %b: memref<f32>) {
      %local = memref.alloca() : memref<f32>
      gpu.barrier
      call @g(%b) : (memref<f32>) -> ()
      call @g(%a) : (memref<f32>) -> ()
      call @g(%b) : (memref<f32>) -> ()
      return
    })");
  Operation *barrier = ops[0]->getPrevNode();
  Exposure separate(function.getArgument(0));
  EXPECT_FALSE(separate.isReachableBy(ops[0]));
  EXPECT_TRUE(separate.isReachableBy(ops[1]));
  EXPECT_TRUE(separate.isReachableBy(ops[2]));
  EXPECT_TRUE(separate.isReachableBy(barrier));
  EXPECT_FALSE(
      Exposure(barrier->getPrevNode()->getResult(0)).isReachableBy(barrier));
}

TEST_F(MemoryTest, LetsNarrowIntegersWrapOutsideSubscripts) {
  auto ops = parse(R"(
    func.func @f(%a: memref<?xf32>, %i: i8) {
      %one = arith.constant 1 : i8
      %next = arith.addi %i, %one : i8
      %at = arith.index_cast %next : i8 to index
      %x = memref.load %a[%at] : memref<?xf32>
      return
    })");
  IndexExpr subscript = getAccess(ops[0]).subscripts->front();
  FootprintReader reader;
  EXPECT_TRUE(reader.refine(subscript).getSymbol());
  EXPECT_TRUE(reader.refineSubscript(subscript) ==
              IndexExpr::symbol(function.getArgument(1)) + 1);
}
