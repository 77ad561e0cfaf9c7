// RUN: tile-compile %s --target=sm_90a --emit=ptx | FileCheck %s --implicit-check-not=.extern
// RUN: tile-compile %s --target=sm_80 --emit=ptx --fast-math | FileCheck %s --check-prefix=FAST
// RUN: tile-compile %s --target=sm_80 --emit=llvm | FileCheck %s --check-prefix=LLVM
// RUN: %if ptxas %{ tile-compile %s --target=sm_80 --emit=cubin -o %t %}

// CHECK:      // kernel exact_kernel0: grid (%{{.*}}, 1, 1), block (128, 1, 1)
// CHECK-NEXT: //   parameter 0: address of %arg0 : memref<?xf32>
// CHECK-NEXT: //   parameter 1: size 0 of %arg0
// CHECK-NEXT: //   parameter 2: %arg1 : f32
// CHECK:      // kernel tile_2_d_kernel0: grid (1, 1, 1), block (1, 1, 1)
// CHECK-NEXT: //   parameter 0: address of %arg0
// CHECK-NEXT: //   parameter 1: offset of %arg0
// CHECK-NEXT: //   parameter 2: size 1 of %arg0
// CHECK-NEXT: //   parameter 3: stride 0 of %arg0
// CHECK:      .target sm_90a

// Without `.rn`, ptxas would fuse the product and the sum.
// CHECK-LABEL: .entry exact_kernel0(
// CHECK:       .reqntid 128, 1, 1
// CHECK:       mul.rn.f32
// CHECK:       add.rn.f32
// CHECK:       sqrt.rn.f32
// CHECK:       div.rn.f32
// FAST-LABEL:  .entry exact_kernel0(
// FAST:        fma.rn.f32
// LLVM:        define ptx_kernel void @exact_kernel0(ptr noalias
func.func @exact(%A: memref<?xf32>, %x: f32) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%A : memref<?xf32>) {
  ^bb0(%a: f32):
    %product = arith.mulf %a, %x : f32
    %sum = arith.addf %product, %x : f32
    %root = math.sqrt %sum : f32
    %quotient = arith.divf %x, %root : f32
    linalg.yield %quotient : f32
  }
  return
}

// CHECK-LABEL: .entry tile_2_d_kernel0(
func.func @"2 d"(%A: memref<4x?xf32, strided<[?, 1], offset: ?>>, %x: f32) {
  %c1 = arith.constant 1 : index
  memref.store %x, %A[%c1, %c1] : memref<4x?xf32, strided<[?, 1], offset: ?>>
  return
}

// Threads next to each other write elements next to each other, whatever the
// order of the loops, and past 2^32 of them.
// CHECK-LABEL: .entry by_columns_kernel0(
// CHECK:       .reqntid 256, 1, 1
func.func @by_columns(%A: memref<3000000000x4xi8>, %x: i8) {
  affine.for %j = 0 to 4 {
    affine.for %i = 0 to 3000000000 {
      affine.store %x, %A[%i, %j] : memref<3000000000x4xi8>
    }
  }
  return
}

// CHECK-LABEL: .entry instructions_kernel0(
func.func @instructions(%H: memref<f16>, %B: memref<bf16>, %D: memref<f64>,
                        %W: memref<i128>, %n: i32, %flag: i1, %v: vector<3xf64>) {
  %h0 = memref.load %H[] : memref<f16>
  %h1 = math.exp %h0 : f16
  %h2 = math.rsqrt %h1 : f16
  %h3 = math.round %h2 : f16
  %h4 = math.fma %h3, %h2, %h1 : f16
  %h5 = arith.maximumf %h4, %h0 : f16
  memref.store %h5, %H[] : memref<f16>
  %b0 = memref.load %B[] : memref<bf16>
  %b1 = math.log1p %b0 : bf16
  memref.store %b1, %B[] : memref<bf16>
  %d0 = vector.reduction <maximumf>, %v : vector<3xf64> into f64
  %d1 = math.erf %d0 : f64
  %d2 = math.fpowi %d1, %n : f64, i32
  %d3 = math.roundeven %d2 : f64
  %d4 = math.copysign %d3, %d0 : f64
  %d5 = math.ceil %d4 : f64
  %d6 = math.trunc %d1 : f64
  %nan = math.isnan %d1 : f64
  %finite = math.isfinite %d2 : f64
  %either = arith.select %flag, %nan, %finite : i1
  %d7 = arith.select %either, %d5, %d6 : f64
  %d8 = memref.atomic_rmw mulf %d7, %D[] : (f64, memref<f64>) -> f64
  %w0 = memref.load %W[] : memref<i128>
  %w1 = math.ctlz %w0 : i128
  %w2 = math.ipowi %w0, %w1 : i128
  %w3 = arith.divsi %w2, %w0 : i128
  memref.store %w3, %W[] : memref<i128>
  return
}

// CHECK-LABEL: .entry odd_types_kernel0(
// CHECK:         .param .u8 odd_types_kernel0_param_5,
// CHECK-NEXT:    .param .u32 odd_types_kernel0_param_6,
func.func @odd_types(%A: memref<i4>, %B: memref<i24>, %C: memref<f4E2M1FN>, %D: memref<vector<3xi4>>,
                     %E: memref<i72>, %a: i4, %b: i24, %c: f4E2M1FN, %d: vector<3xi4>, %e: i72) {
  memref.store %a, %A[] : memref<i4>
  memref.store %b, %B[] : memref<i24>
  %power = math.exp %c : f4E2M1FN
  memref.store %power, %C[] : memref<f4E2M1FN>
  memref.store %d, %D[] : memref<vector<3xi4>>
  memref.store %e, %E[] : memref<i72>
  return
}
