// RUN: tile-opt %s --tile-parallel-to-openmp --tile-place-buffers | FileCheck %s

// Import would put these loops in order, so they get their threads first.
// RUN: tile-opt %s --scf-forall-to-parallel --tile-parallel-to-openmp -o %t.mlir
// RUN: env OMP_NUM_THREADS=3 %python %S/Inputs/threads.py %t.mlir --schedule=%S/Inputs/no-schedule.mlir

// CHECK-LABEL: func private @strides.thread
// CHECK-SAME:    memref<?x?x?xi64> {llvm.noalias}
// CHECK-LABEL: func @strides(
// CHECK:         scf.if
// CHECK:           call @strides.thread
// CHECK:         omp.parallel
// CHECK:           omp_get_thread_num
// CHECK:           call @strides.thread
func.func @strides(%a: memref<?x?x?xi64> {llvm.noalias}, %from: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i64
  %l = memref.dim %a, %c0 : memref<?x?x?xi64>
  %m = memref.dim %a, %c1 : memref<?x?x?xi64>
  %n = memref.dim %a, %c2 : memref<?x?x?xi64>
  scf.parallel (%i, %j, %k) = (%c0, %from, %c1) to (%l, %m, %n) step (%c1, %c2, %c3) {
    %old = memref.load %a[%i, %j, %k] : memref<?x?x?xi64>
    %new = arith.addi %old, %one : i64
    memref.store %new, %a[%i, %j, %k] : memref<?x?x?xi64>
  }
  return
}

// The large buffer is allocated once for each thread, and the small one is on its stack.
// CHECK-LABEL: func private @scratch.thread
// CHECK-NEXT:    memref.alloca() : memref<2xi64>
// CHECK:         %[[BUFFER:.*]] = memref.alloc() {alignment = 64 : i64}
// CHECK-NEXT:    scf.while
// CHECK:           memref.atomic_rmw addi
// CHECK:         memref.dealloc %[[BUFFER]]
// CHECK-NEXT:    return
func.func @scratch(%a: memref<?x?xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %a, %c0 : memref<?x?xi64>
  %n = memref.dim %a, %c1 : memref<?x?xi64>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    %large = memref.alloc() {alignment = 64} : memref<100000xi64>
    %small = memref.alloca() : memref<2xi64>
    %x = memref.load %a[%i, %j] : memref<?x?xi64>
    memref.store %x, %large[%i] : memref<100000xi64>
    memref.store %x, %small[%c1] : memref<2xi64>
    %y = memref.load %large[%i] : memref<100000xi64>
    %z = memref.load %small[%c1] : memref<2xi64>
    %sum = arith.addi %y, %z : i64
    memref.store %sum, %a[%i, %j] : memref<?x?xi64>
    memref.dealloc %large : memref<100000xi64>
  } {tile.balanced}
  return
}

// Two views of one buffer may overlap.
// CHECK-LABEL: func private @views.thread
// CHECK-NOT:     llvm.noalias
// CHECK-SAME:    {{$}}
func.func @views(%a: memref<8xi64> {llvm.noalias}) {
  %view = memref.cast %a : memref<8xi64> to memref<?xi64>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    %x = memref.load %a[%i] : memref<8xi64>
    %y = arith.muli %x, %x : i64
    memref.store %y, %view[%i] : memref<?xi64>
  }
  return
}

// CHECK-LABEL: func @ordered_sum(
// CHECK-NOT:     omp.parallel
// CHECK:         return
func.func @ordered_sum(%a: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    scf.reduce(%x : f32) {
    ^bb0(%lhs: f32, %rhs: f32):
      %next = arith.addf %lhs, %rhs : f32
      scf.reduce.return %next : f32
    }
  }
  return %sum : f32
}

func.func @atomics(%count: memref<i64>, %sign: memref<f32>, %total: memref<f64>) {
  %one = arith.constant 1 : i64
  %minus = arith.constant -1.0 : f32
  %half = arith.constant 0.5 : f64
  scf.forall (%i, %j) in (999, 11) {
    %0 = memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
    %1 = memref.atomic_rmw mulf %minus, %sign[] : (f32, memref<f32>) -> f32
    %2 = memref.generic_atomic_rmw %total[] : memref<f64> {
    ^bb0(%old: f64):
      %new = arith.addf %old, %half : f64
      memref.atomic_yield %new : f64
    }
  }
  return
}
