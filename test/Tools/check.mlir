// RUN: tile-run %s --entry=shift --check --bench --runs=3 | FileCheck %s --check-prefix=EXACT
// EXACT: shift: check passed, bit for bit
// EXACT: shift: median {{[0-9.]+}} ms, best {{[0-9.]+}} ms, 3 runs
// With %to one element into %from, the first element spreads to all.
// RUN: tile-run %s --entry=shift --overlap=0:1:1 --input=3 --input=3 | FileCheck %s --check-prefix=OVERLAP
// OVERLAP: argument 1 (3): [[FIRST:[^ ]+]] [[FIRST]] [[FIRST]]{{$}}
func.func @shift(%from: memref<?xf32>, %to: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %to, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %x = affine.load %from[%i] : memref<?xf32>
    affine.store %x, %to[%i] : memref<?xf32>
  }
  return
}

// A reordered sum passes, although it is long and cancels to nearly nothing.
// RUN: tile-run %s --entry=cancel --size=100000 --check | FileCheck %s --check-prefix=LOOSE
// LOOSE: cancel: check passed, within tolerance
func.func @cancel(%a: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %up = affine.for %i = 0 to %n iter_args(%sum = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<?xf32>
    %next = arith.addf %sum, %x fastmath<reassoc, nsz> : f32
    affine.yield %next : f32
  }
  %down = affine.for %i = 0 to %n iter_args(%sum = %up) -> f32 {
    %x = affine.load %a[%i] : memref<?xf32>
    %next = arith.subf %sum, %x fastmath<reassoc, nsz> : f32
    affine.yield %next : f32
  }
  return %down : f32
}
