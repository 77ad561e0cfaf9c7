// RUN: tile-opt %s --tile-bufferize | FileCheck %s --implicit-check-not=scf.if \
// RUN:   --implicit-check-not=linalg.generic --implicit-check-not=alloc \
// RUN:   --implicit-check-not=.copy

// CHECK-LABEL: @chain_is_one_op
// CHECK-SAME: memref<?xf32> {llvm.noalias}) -> memref<?xf32>
// CHECK: %[[OUT:.*]] = memref.alloc
// CHECK: linalg.generic {{.*}} outs(%[[OUT]]
// CHECK: math.exp
// CHECK-NEXT: arith.addf
// CHECK-NEXT: math.tanh
// CHECK: return %[[OUT]]
func.func @chain_is_one_op(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = math.exp %x : tensor<?xf32>
  %1 = arith.addf %0, %x : tensor<?xf32>
  %2 = math.tanh %1 : tensor<?xf32>
  return %2 : tensor<?xf32>
}

// CHECK-LABEL: @contraction_gains_no_work
// CHECK: %[[EXP:.*]] = memref.alloc
// CHECK: linalg.generic {{.*}} outs(%[[EXP]]
// CHECK: math.exp
// CHECK: %[[OUT:.*]] = memref.alloc
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[OUT]]
// CHECK-NEXT: linalg.generic {{.*}} ins(%[[EXP]], {{.*}} outs(%[[OUT]]
// CHECK-NOT: math.exp
// CHECK: memref.dealloc %[[EXP]]
// CHECK-NEXT: return %[[OUT]]
func.func @contraction_gains_no_work(%a: tensor<4x4xf32>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = arith.constant dense<0.0> : tensor<4xf32>
  %0 = math.exp %a : tensor<4x4xf32>
  %1 = linalg.matvec ins(%0, %x : tensor<4x4xf32>, tensor<4xf32>) outs(%zero : tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @broadcast_repeats_no_work
// CHECK: %[[EXP:.*]] = memref.alloc() {{.*}} memref<4xf32>
// CHECK: linalg.generic {{.*}} outs(%[[EXP]]
// CHECK: math.exp
// CHECK: %[[OUT:.*]] = memref.alloc
// CHECK: linalg.generic {{.*}} outs(%[[OUT]]
// CHECK-NOT: math.exp
// CHECK: memref.dealloc %[[EXP]]
// CHECK-NEXT: return %[[OUT]]
func.func @broadcast_repeats_no_work(%a: tensor<4x4xf32>, %x: tensor<4xf32>) -> tensor<4x4xf32> {
  %0 = math.exp %x : tensor<4xf32>
  %1 = linalg.broadcast ins(%0 : tensor<4xf32>) outs(%a : tensor<4x4xf32>) dimensions = [0]
  %2 = arith.addf %a, %1 : tensor<4x4xf32>
  return %2 : tensor<4x4xf32>
}

func.func private @external(tensor<4xf32>) -> tensor<4xf32>

// CHECK-LABEL: @calls_need_no_flags
// CHECK-NEXT: %[[FIRST:.*]] = call @external(%arg0)
// CHECK-NEXT: %[[SECOND:.*]] = call @external(%[[FIRST]])
// CHECK-NEXT: memref.dealloc %[[FIRST]]
// CHECK-NEXT: return %[[SECOND]]
func.func @calls_need_no_flags(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @external(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = call @external(%0) : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// The memref might be the tensor's own memory.
// CHECK-LABEL: @unmarked_memref
// CHECK-SAME: (%arg0: memref<f32>, %arg1: memref<f32>)
func.func @unmarked_memref(%x: tensor<f32>, %m: memref<f32>) {
  %0 = tensor.extract %x[] : tensor<f32>
  memref.store %0, %m[] : memref<f32>
  return
}

// CHECK-LABEL: @no_tensors
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: arith.addi
func.func @no_tensors(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %zero : i32
  return %0 : i32
}
