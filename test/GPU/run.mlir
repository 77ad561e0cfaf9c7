// RUN: %python %S/Inputs/check.py %s %t
// RUN: tile-opt %s --tile-gpu-pipeline=chip=sm_90a -o %t.lowered
// RUN: FileCheck %s < %t.lowered
// RUN: mlir-opt %s --load-dialect-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(tile-gpu-pipeline{chip=sm_90a})' | cmp - %t.lowered

// Where the arguments overlap, one thread runs the loops.
// CHECK-LABEL: func.func @product
// CHECK:         scf.if
// CHECK:           gpu.launch_func {{.*}} threads in (%c256
// CHECK:         else
// CHECK:           gpu.launch_func {{.*}} threads in ([[ONE:%c1[_0-9]*]], [[ONE]], [[ONE]])
func.func @product(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  linalg.matmul ins(%A, %B : memref<?x?xf32>, memref<?x?xf32>) outs(%C : memref<?x?xf32>)
  return
}

// CHECK-LABEL: func.func @time_steps
// CHECK:         gpu.alloc
// CHECK:         scf.for
// CHECK:           gpu.launch_func
// CHECK:           gpu.memcpy
// CHECK:         gpu.dealloc
func.func @time_steps(%A: memref<?xf32> {llvm.noalias}, %n: index) {
  %next = memref.alloc(%n) : memref<?xf32>
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to %n {
      %left = affine.max affine_map<(i) -> (i - 1, 0)>(%i)
      %a = memref.load %A[%left] : memref<?xf32>
      %b = memref.load %A[%i] : memref<?xf32>
      %c = arith.subf %a, %b : f32
      %d = math.tanh %c : f32
      memref.store %d, %next[%i] : memref<?xf32>
    }
    memref.copy %next, %A : memref<?xf32> to memref<?xf32>
  }
  memref.dealloc %next : memref<?xf32>
  return
}

// The host swaps the buffers.
// CHECK-LABEL: func.func @swapping
// CHECK:         scf.for {{.*}} iter_args
// CHECK:           gpu.launch_func
func.func @swapping(%A: memref<?xf32> {llvm.noalias}, %B: memref<?xf32> {llvm.noalias}, %n: index) {
  %last:2 = affine.for %t = 0 to 3 iter_args(%from = %A, %to = %B) -> (memref<?xf32>, memref<?xf32>) {
    affine.for %i = 0 to %n {
      %a = memref.load %from[%i] : memref<?xf32>
      %b = arith.addf %a, %a : f32
      memref.store %b, %to[%i] : memref<?xf32>
    }
    affine.yield %to, %from : memref<?xf32>, memref<?xf32>
  }
  return
}

// One kernel hands the sum to the next without the host waiting for it.
// CHECK-LABEL: func.func @normalise
// CHECK:         gpu.launch_func
// CHECK-NOT:     gpu.memcpy
// CHECK:         gpu.launch_func {{.*}} threads in (%c128
// CHECK-NOT:     gpu.memcpy
// CHECK:         return
func.func @normalise(%A: memref<?xf32>, %n: index, %start: f32) {
  %sum = affine.for %i = 0 to %n iter_args(%s = %start) -> f32 {
    %a = memref.load %A[%i] : memref<?xf32>
    %next = arith.addf %s, %a : f32
    affine.yield %next : f32
  }
  %root = math.sqrt %sum : f32
  affine.for %i = 0 to %n {
    %a = memref.load %A[%i] : memref<?xf32>
    %b = arith.divf %a, %root : f32
    memref.store %b, %A[%i] : memref<?xf32>
  }
  return
}

// The host needs a loaded extent, and a result.
// CHECK-LABEL: func.func @read_back
// CHECK:         gpu.memcpy
// CHECK:         gpu.launch_func {{.*}} threads in (%c128
func.func @read_back(%count: memref<index> {llvm.noalias}, %A: memref<?xf32> {llvm.noalias},
                     %old: memref<f32> {llvm.noalias}, %value: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.load %count[] : memref<index>
  %before = memref.load %old[] : memref<f32>
  %twice = arith.addf %before, %before : f32
  memref.store %twice, %old[] : memref<f32>
  memref.store %c0, %count[] : memref<index>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %before, %A[%i] : memref<?xf32>
  }
  return %twice : f32
}

// A row of run-time size can't be private to a thread.
// CHECK-LABEL: func.func @scratch_rows
// CHECK:         gpu.alloc {{.*}} memref<?x?xf32>
func.func @scratch_rows(%A: memref<?x?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %row = memref.alloc(%n) : memref<?xf32>
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i, symbol(%n) - 1 - %j] : memref<?x?xf32>
      affine.store %a, %row[%j] : memref<?xf32>
    }
    affine.for %j = 0 to %n {
      %a = affine.load %row[%j] : memref<?xf32>
      affine.store %a, %A[%i, %j] : memref<?x?xf32>
    }
    memref.dealloc %row : memref<?xf32>
  }
  return
}

func.func @triangle(%A: memref<?x?xf64>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %a = affine.load %A[%j, %i] : memref<?x?xf64>
      affine.store %a, %A[%i, %j] : memref<?x?xf64>
    }
  }
  return
}

// More loops than a grid has axes.
func.func @seven_loops(%A: memref<2x3x2x3x5x3x7xi8>) {
  linalg.add ins(%A, %A : memref<2x3x2x3x5x3x7xi8>, memref<2x3x2x3x5x3x7xi8>)
             outs(%A : memref<2x3x2x3x5x3x7xi8>)
  return
}

memref.global "private" constant @"a table" : memref<3xf32> = dense<[0.5, 1.5, 2.5]>

func.func private @accumulate(%total: memref<f32>, %i: index) {
  %c3 = arith.constant 3 : index
  %table = memref.get_global @"a table" : memref<3xf32>
  %k = arith.remui %i, %c3 : index
  %a = memref.load %table[%k] : memref<3xf32>
  %b = memref.load %total[] : memref<f32>
  %small = arith.cmpi ult, %k, %c3 : index
  cf.assert %small, "a remainder is below its divisor"
  cf.br ^add
^add:
  %c = arith.addf %a, %b : f32
  memref.store %c, %total[] : memref<f32>
  return
}

// A kernel calls a function, which reads a global.
// CHECK-LABEL: func.func @calling
// CHECK-NOT:     scf.for
// CHECK:         gpu.launch_func
func.func @calling(%total: memref<f32>, %n: index) {
  affine.for %i = 0 to %n {
    func.call @accumulate(%total, %i) : (memref<f32>, index) -> ()
  }
  return
}

// The host calls what launches, and what is recursive.
// CHECK-LABEL: func.func @recursive
// CHECK:         call @triangle
// CHECK:         call @recursive
func.func @recursive(%A: memref<?x?xf64>, %total: memref<f32>, %n: index) {
  %c2 = arith.constant 2 : index
  %more = arith.cmpi sge, %n, %c2 : index
  cf.cond_br %more, ^again, ^done
^again:
  func.call @triangle(%A, %n) : (memref<?x?xf64>, index) -> ()
  func.call @accumulate(%total, %n) : (memref<f32>, index) -> ()
  %half = arith.divui %n, %c2 : index
  func.call @recursive(%A, %total, %half) : (memref<?x?xf64>, memref<f32>, index) -> ()
  cf.br ^done
^done:
  return
}

// CHECK: gpu.module @kernels [#nvvm.target<O = 3, chip = "sm_90a"
