// RUN: rm -rf %t && split-file %s %t
// RUN: %python %S/Inputs/check.py %t/loops.mlir %t %t/schedule.mlir
// RUN: tile-opt %t/loops.mlir --tile-gpu-pipeline=schedule=%t/schedule.mlir | FileCheck %s

//--- loops.mlir
// A serial loop and a load lie between blocks and threads, and no thread needs
// another's results.
// CHECK-LABEL: func.func @product
// CHECK:         gpu.launch_func {{.*}} threads in (%c16
// CHECK-NOT:     gpu.launch_func
// CHECK:         return
func.func @product(%A: memref<?x?xf32> {llvm.noalias}, %B: memref<?x?xf32> {llvm.noalias},
                   %C: memref<?x?xf32> {llvm.noalias}, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %k = 0 to %n {
      %a = affine.load %A[%i, %k] : memref<?x?xf32>
      affine.for %j = 0 to 16 {
        affine.for %l = affine_map<(j) -> (j * 5)>(%j) to min affine_map<(j)[n] -> (j * 5 + 5, n)>(%j)[%n] {
          %b = affine.load %B[%k, %l] : memref<?x?xf32>
          %c = affine.load %C[%i, %l] : memref<?x?xf32>
          %p = arith.mulf %a, %b : f32
          %s = arith.addf %c, %p : f32
          affine.store %s, %C[%i, %l] : memref<?x?xf32>
        } {tile.name = "l"}
      } {tile.name = "j"}
    }
  } {tile.name = "i"}
  return
}

// More iterations than a grid has blocks along y.
// CHECK-LABEL: func.func @long
// CHECK:         gpu.launch_func {{.*}} blocks in (%c1{{.*}}, %c65535, %c1
func.func @long(%A: memref<70001xf32>) {
  affine.for %i = 0 to 70001 {
    %a = affine.load %A[%i] : memref<70001xf32>
    %b = arith.addf %a, %a : f32
    affine.store %b, %A[%i] : memref<70001xf32>
  } {tile.name = "long"}
  return
}

// Each thread has a vector.
func.func @vectors(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %b = math.exp %a : f32
    affine.store %b, %A[%i] : memref<?xf32>
  } {tile.name = "v"}
  return
}

//--- schedule.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    %l = transform.tile.loop "l" in %root
    transform.tile.bind %i to block_z
    transform.tile.bind %j to thread_x
    transform.tile.unroll %l

    %long = transform.tile.loop "long" in %root
    transform.tile.bind %long to block_y

    %v = transform.tile.loop "v" in %root
    %rest, %lanes = transform.tile.split %v factor 4
    %blocks, %threads = transform.tile.split %rest factor 3
    transform.tile.bind %blocks to block_x
    transform.tile.bind %threads to thread_y
    transform.tile.vectorize %lanes
    transform.yield
  }
}
