// A mark that was right when it was made is wrong once the loops change places.
// RUN: not tile-opt %s --tile-import --transform-interpreter --tile-verify-marks 2>&1 | FileCheck %s
// RUN: not mlir-opt %s --load-dialect-plugin=%plugin 2>&1 \
// RUN:   --pass-pipeline='builtin.module(tile-import,transform-interpreter,tile-verify-marks)' | FileCheck %s

// CHECK: error: this loop can't be of kind 'parallel': one iteration depends on another
func.func @diagonal(%A: memref<8x8xf32>) {
  affine.for %i = 1 to 8 {
    affine.for %j = 1 to 8 {
      %a = affine.load %A[%i - 1, %j - 1] : memref<8x8xf32>
      affine.store %a, %A[%i, %j] : memref<8x8xf32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    transform.tile.parallel %j
    transform.tile.reorder %j, %i
    transform.yield
  }
}
