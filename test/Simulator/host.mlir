// Host code in the simulator: results, bounds and statuses.

// DEFINE: %{run} = tile-run %s --target=sm_80 --simulate
// RUN: %{run} --entry=results --check | grep "bit for bit"
// RUN: %{run} --entry=results --check --size=0 | grep "bit for bit"
// RUN: %{run} --entry=gather --input=random --input=0 --input=7 --check | grep "bit for bit"
// RUN: not %{run} --entry=gather --input=random --input=0 --input=8 2>&1 | FileCheck %s --check-prefix=GAP
// RUN: not %{run} --entry=gather --input=random --input=4 --input=0 2>&1 | FileCheck %s --check-prefix=END
// RUN: not %{run} --entry=gather --input=random --input=9 --input=0 2>&1 | grep "status: failed assertion"

// An object links into a program.
// RUN: tile-compile %s --target=sm_80 --simulate --emit=obj -o %t.o
// RUN: echo 'int tileir_gather(float *, long, long, float *, void *); int main() { static float a[40], x; a[12] = 1; return tileir_gather(a, 1, 2, &x, 0) || x != 31; }' > %t.c
// RUN: cc %t.c %t.o -lstdc++ -lm -o %t.program && %t.program

func.func @results(%x: tensor<?x5xf32>, %y: memref<4x6xi16>)
    -> (tensor<?x5xf32>, tensor<?x5xf32>, memref<2x3xi16, strided<[12, 1], offset: 2>>) {
  %sum = linalg.add ins(%x, %x : tensor<?x5xf32>, tensor<?x5xf32>) outs(%x : tensor<?x5xf32>) -> tensor<?x5xf32>
  %part = memref.subview %y[0, 2] [2, 3] [2, 1] : memref<4x6xi16> to memref<2x3xi16, strided<[12, 1], offset: 2>>
  return %sum, %x, %part : tensor<?x5xf32>, tensor<?x5xf32>, memref<2x3xi16, strided<[12, 1], offset: 2>>
}

memref.global "private" constant @table : memref<9xf32> = dense<[10., 20., 30., 40., 50., 60., 70., 80., 90.]>

func.func @gather(%a: memref<4x8xf32, strided<[10, 1]>>, %i: index, %j: index) -> f32 {
  %nine = arith.constant 9 : index
  %isSmall = arith.cmpi ult, %i, %nine : index
  cf.assert %isSmall, "the row is too large"
  // GAP: host.mlir:[[#@LINE+2]]:8: error: out of bounds: offset 32 of a strided array lies between its elements
  // END: host.mlir:[[#@LINE+1]]:8: error: out of bounds: 4 bytes of global memory at offset 160 of an array of 152 bytes
  %x = memref.load %a[%i, %j] : memref<4x8xf32, strided<[10, 1]>>
  %table = memref.get_global @table : memref<9xf32>
  %y = memref.load %table[%j] : memref<9xf32>
  %sum = arith.addf %x, %y : f32
  return %sum : f32
}
