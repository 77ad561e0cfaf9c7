// RUN: %python %S/Inputs/check_promotion.py %s

// Each function keeps its results and its effect on memory. With the arguments
// after `at`, and 40 for a dynamic size, it runs at most the loads and stores
// that its `expect` line states.

func.func private @opaque(memref<8xi32>)

// ---- Accumulators

// expect: loads<=0 stores<=1
func.func @simple(%A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<1xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<1xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=10 stores<=11
func.func @loop(%A: memref<10xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<10xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%x] : memref<10xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%x] : memref<10xi32>
  }
  return
}

// expect: loads<=10 stores<=11
func.func @loop_fixed_load(%A: memref<10xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<10xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<10xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%x] : memref<10xi32>
  }
  return
}

// expect: loads<=0 stores<=2
func.func @multi_var(%A: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  memref.store %c0_i32, %A[%c0] : memref<2xi32>
  memref.store %c0_i32, %A[%c1] : memref<2xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<2xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<2xi32>
    %3 = memref.load %A[%c1] : memref<2xi32>
    %4 = arith.index_cast %x : index to i32
    %5 = arith.subi %3, %4 : i32
    memref.store %5, %A[%c1] : memref<2xi32>
  }
  return
}

// expect: loads<=10 stores<=11
func.func @variable_load(%A: memref<1xi32> {llvm.noalias}, %B: memref<10xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<1xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = arith.index_cast %x : index to i32
    memref.store %0, %B[%x] : memref<10xi32>
  }
  scf.for %x_1 = %c0 to %c10 step %c1 {
    %1 = memref.load %A[%c0] : memref<1xi32>
    %2 = memref.load %B[%x_1] : memref<10xi32>
    %3 = arith.addi %1, %2 : i32
    memref.store %3, %A[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=0 stores<=1 at arg1=3
func.func @symbolic_indices(%A: memref<?xi32>, %i: index) {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%i] : memref<?xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%i] : memref<?xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%i] : memref<?xi32>
  }
  return
}

// expect: loads<=9 stores<=10
func.func @early_stop(%A: memref<10xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<10xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<10xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<10xi32>
  }
  scf.for %x_1 = %c1 to %c10 step %c1 {
    %3 = arith.subi %x_1, %c1 : index
    %4 = memref.load %A[%3] : memref<10xi32>
    memref.store %4, %A[%x_1] : memref<10xi32>
  }
  return
}

// expect: loads<=0 stores<=1
func.func @multi_loop(%A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<1xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    scf.for %y = %c0 to %c10 step %c1 {
      %0 = memref.load %A[%c0] : memref<1xi32>
      %1 = arith.index_cast %x : index to i32
      %2 = arith.addi %0, %1 : i32
      %3 = arith.index_cast %y : index to i32
      %4 = arith.muli %2, %3 : i32
      memref.store %4, %A[%c0] : memref<1xi32>
    }
  }
  return
}

// expect: loads<=0 stores<=2
func.func @repeated(%A: memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  memref.store %c0_i32, %A[%c1] : memref<2xi32>
  %0 = scf.for %x = %c0 to %c10 step %c1 iter_args(%a = %c0_i32) -> (i32) {
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %a, %1 : i32
    %3 = memref.load %A[%c1] : memref<2xi32>
    %4 = arith.index_cast %x : index to i32
    %5 = arith.subi %3, %4 : i32
    memref.store %5, %A[%c1] : memref<2xi32>
    scf.yield %2 : i32
  }
  memref.store %0, %A[%c0] : memref<2xi32>
  return
}

// expect: loads<=0 stores<=1
func.func @no_loads(%A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<1xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = arith.addi %x, %c1 : index
    %1 = arith.index_cast %0 : index to i32
    memref.store %1, %A[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=0 stores<=11
func.func @no_repeated_stores(%A: memref<1xi32> {llvm.noalias}, %B: memref<10xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<1xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<1xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %B[%x] : memref<10xi32>
  }
  return
}

// expect: loads<=20 stores<=22
func.func @multi_var_overlap(%A: memref<11xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  memref.store %c0_i32, %A[%c0] : memref<11xi32>
  memref.store %c0_i32, %A[%c1] : memref<11xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<11xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%x] : memref<11xi32>
    %3 = memref.load %A[%c1] : memref<11xi32>
    %4 = arith.index_cast %x : index to i32
    %5 = arith.subi %3, %4 : i32
    %6 = arith.addi %x, %c1 : index
    memref.store %5, %A[%6] : memref<11xi32>
  }
  return
}

// expect: loads<=1 stores<=2
func.func @allocs(%A: memref<2xindex> {llvm.noalias}, %C: memref<1xindex> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %0 = memref.load %C[%c0] : memref<1xindex>
  %1 = arith.addi %0, %c1 : index
  %2 = memref.alloc(%1) : memref<?xindex>
  %3 = memref.load %C[%c0] : memref<1xindex>
  memref.store %3, %A[%c0] : memref<2xindex>
  memref.store %c0, %2[%c0] : memref<?xindex>
  scf.for %x = %c0 to %c10 step %c1 {
    %4 = memref.load %2[%c0] : memref<?xindex>
    %5 = arith.addi %4, %x : index
    memref.store %5, %2[%c0] : memref<?xindex>
    %6 = memref.load %C[%c0] : memref<1xindex>
    memref.store %6, %A[%c0] : memref<2xindex>
  }
  memref.dealloc %2 : memref<?xindex>
  return
}

// expect: loads<=1 stores<=1
func.func @no_initializer(%A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<1xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=1 stores<=2
func.func @load_then_store(%A: memref<1xi32> {llvm.noalias}, %B: memref<1xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<1xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %B[%c0] : memref<1xi32>
    %3 = memref.load %B[%c0] : memref<1xi32>
    memref.store %3, %A[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=10 stores<=11
func.func @parallelized(%A: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<1xi32>
  scf.parallel (%x) = (%c0) to (%c10) step (%c1) {
    %0 = memref.load %A[%c0] : memref<1xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=10 stores<=10
func.func @conditions(%A: memref<5xi32>) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = arith.cmpi slt, %x, %c5 : index
    scf.if %0 {
      %1 = arith.cmpi slt, %x, %c5 : index
      %2 = scf.if %1 -> (i32) {
        %3 = memref.load %A[%x] : memref<5xi32>
        %4 = arith.index_cast %x : index to i32
        %5 = arith.addi %3, %4 : i32
        scf.yield %5 : i32
      } else {
        %6 = arith.subi %x, %c5 : index
        %7 = memref.load %A[%6] : memref<5xi32>
        %8 = arith.index_cast %x : index to i32
        %9 = arith.addi %7, %8 : i32
        scf.yield %9 : i32
      }
      memref.store %2, %A[%x] : memref<5xi32>
    } else {
      %10 = arith.cmpi slt, %x, %c5 : index
      %11 = scf.if %10 -> (i32) {
        %12 = memref.load %A[%x] : memref<5xi32>
        %13 = arith.index_cast %x : index to i32
        %14 = arith.addi %12, %13 : i32
        scf.yield %14 : i32
      } else {
        %15 = arith.subi %x, %c5 : index
        %16 = memref.load %A[%15] : memref<5xi32>
        %17 = arith.index_cast %x : index to i32
        %18 = arith.addi %16, %17 : i32
        scf.yield %18 : i32
      }
      %19 = arith.subi %x, %c5 : index
      memref.store %11, %A[%19] : memref<5xi32>
    }
  }
  return
}

// ---- Loops and conditions

// expect: loads<=204 stores<=12
func.func @matmul_affine(%A: memref<3x8xf32> {llvm.noalias}, %B: memref<8x4xf32> {llvm.noalias}, %C: memref<3x4xf32> {llvm.noalias}) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      affine.for %k = 0 to 8 {
        %0 = affine.load %C[%i, %j] : memref<3x4xf32>
        %1 = affine.load %A[%i, %k] : memref<3x8xf32>
        %2 = affine.load %B[%k, %j] : memref<8x4xf32>
        %3 = arith.mulf %1, %2 : f32
        %4 = arith.addf %0, %3 : f32
        affine.store %4, %C[%i, %j] : memref<3x4xf32>
      }
    }
  }
  return
}

// expect: loads<=1 stores<=2 at arg2=2
func.func @straight_line_affine(%A: memref<8xi32> {llvm.noalias}, %B: memref<8xi32> {llvm.noalias}, %i: index) -> i32 {
  %0 = affine.load %B[symbol(%i)] : memref<8xi32>
  affine.store %0, %A[symbol(%i)] : memref<8xi32>
  %1 = affine.load %A[symbol(%i)] : memref<8xi32>
  %2 = affine.load %B[symbol(%i)] : memref<8xi32>
  %3 = arith.addi %1, %2 : i32
  affine.store %3, %A[symbol(%i)] : memref<8xi32>
  %4 = affine.load %A[symbol(%i)] : memref<8xi32>
  affine.store %4, %B[symbol(%i) + 1] : memref<8xi32>
  %5 = affine.load %A[symbol(%i)] : memref<8xi32>
  %6 = affine.load %B[symbol(%i) + 1] : memref<8xi32>
  %7 = arith.addi %5, %6 : i32
  return %7 : i32
}

// expect: loads<=1 stores<=1 at arg1=3 arg2=9
func.func @maybe_zero_trips(%A: memref<?xi32>, %i: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%i] : memref<?xi32>
  }
  return
}

// expect: loads<=10 stores<=1
func.func @conditional_update_after_store(%A: memref<1xi32> {llvm.noalias}, %B: memref<10xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  memref.store %c0_i32, %A[%c0] : memref<1xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %B[%x] : memref<10xi32>
    %1 = memref.load %A[%c0] : memref<1xi32>
    %2 = arith.cmpi sgt, %0, %1 : i32
    scf.if %2 {
      memref.store %0, %A[%c0] : memref<1xi32>
    }
  }
  return
}

// expect: loads<=1 stores<=1 at arg1=8
func.func @store_only_if_one_happened(%A: memref<1xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = arith.cmpi slt, %x, %n : index
    scf.if %0 {
      %1 = memref.load %A[%c0] : memref<1xi32>
      %2 = arith.index_cast %x : index to i32
      %3 = arith.addi %1, %2 : i32
      memref.store %3, %A[%c0] : memref<1xi32>
    }
  }
  return
}

// expect: loads<=10 stores<=10 at arg2=1
func.func @guard_protects_load(%A: memref<4xi32> {llvm.noalias}, %B: memref<10xi32> {llvm.noalias}, %i: index) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = arith.cmpi ult, %i, %c4 : index
    scf.if %0 {
      %1 = memref.load %A[%i] : memref<4xi32>
      memref.store %1, %B[%x] : memref<10xi32>
    }
  }
  return
}

// expect: loads<=32 stores<=4
func.func @row_sums_in_parallel(%A: memref<4x8xi32> {llvm.noalias}, %S: memref<4xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %c0_i32, %S[%i] : memref<4xi32>
    scf.for %k = %c0 to %c8 step %c1 {
      %0 = memref.load %S[%i] : memref<4xi32>
      %1 = memref.load %A[%i, %k] : memref<4x8xi32>
      %2 = arith.addi %0, %1 : i32
      memref.store %2, %S[%i] : memref<4xi32>
    }
  }
  return
}

// expect: loads<=10 stores<=0
func.func @local_scratch(%B: memref<10xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %c10 = arith.constant 10 : index
  %0 = memref.alloca() : memref<2xi32>
  memref.store %c0_i32, %0[%c0] : memref<2xi32>
  memref.store %c1_i32, %0[%c1] : memref<2xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %1 = memref.load %0[%c0] : memref<2xi32>
    %2 = memref.load %B[%x] : memref<10xi32>
    %3 = arith.addi %1, %2 : i32
    memref.store %3, %0[%c0] : memref<2xi32>
    %4 = memref.load %0[%c1] : memref<2xi32>
    %5 = memref.load %0[%c0] : memref<2xi32>
    %6 = arith.muli %4, %5 : i32
    memref.store %6, %0[%c1] : memref<2xi32>
  }
  %7 = memref.load %0[%c1] : memref<2xi32>
  return %7 : i32
}

// ---- Aliasing

// expect: loads<=11 stores<=10
func.func @arguments_may_alias(%A: memref<1xi32>, %B: memref<10xi32>) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<1xi32>
    %1 = memref.load %B[%x] : memref<10xi32>
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=11 stores<=1
func.func @distinct_objects(%A: memref<1xi32>, %B: memref<10xi32>) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  %0:2 = memref.distinct_objects %A, %B : memref<1xi32>, memref<10xi32>
  scf.for %x = %c0 to %c10 step %c1 {
    %1 = memref.load %0#0[%c0] : memref<1xi32>
    %2 = memref.load %0#1[%x] : memref<10xi32>
    %3 = arith.addi %1, %2 : i32
    memref.store %3, %0#0[%c0] : memref<1xi32>
  }
  return
}

// expect: loads<=2 stores<=2 at arg1=2
func.func @neighbours_are_distinct(%A: memref<?xi32>, %i: index) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%i] : memref<?xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%i] : memref<?xi32>
    %3 = arith.addi %i, %c1 : index
    %4 = memref.load %A[%3] : memref<?xi32>
    %5 = memref.load %A[%i] : memref<?xi32>
    %6 = arith.addi %4, %5 : i32
    %7 = arith.addi %i, %c1 : index
    memref.store %6, %A[%7] : memref<?xi32>
  }
  return
}

// expect: loads<=20 stores<=20 at arg1=2 arg2=5
func.func @subscripts_may_be_equal(%A: memref<?xi32>, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  %c3_i32 = arith.constant 3 : i32
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%i] : memref<?xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%i] : memref<?xi32>
    %3 = memref.load %A[%j] : memref<?xi32>
    %4 = arith.muli %3, %c3_i32 : i32
    memref.store %4, %A[%j] : memref<?xi32>
  }
  return
}

// expect: loads<=1 stores<=1
func.func @view_of_the_same_element(%A: memref<8xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c3_i32 = arith.constant 3 : i32
  %0 = memref.subview %A[2][4][1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  scf.for %x = %c0 to %c10 step %c1 {
    %1 = memref.load %A[%c3] : memref<8xi32>
    %2 = arith.index_cast %x : index to i32
    %3 = arith.addi %1, %2 : i32
    memref.store %3, %A[%c3] : memref<8xi32>
    %4 = memref.load %0[%c1] : memref<4xi32, strided<[1], offset: 2>>
    %5 = arith.muli %4, %c3_i32 : i32
    memref.store %5, %0[%c1] : memref<4xi32, strided<[1], offset: 2>>
  }
  return
}

// ---- Calls, barriers and atomics

// expect: loads<=10 stores<=10
func.func @call_sees_the_buffer(%A: memref<8xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<8xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<8xi32>
    func.call @opaque(%A) : (memref<8xi32>) -> ()
  }
  return
}

// expect: loads<=1 stores<=1
func.func @call_cannot_reach_the_buffer(%A: memref<8xi32> {llvm.noalias}, %B: memref<8xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.load %A[%c0] : memref<8xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<8xi32>
    func.call @opaque(%B) : (memref<8xi32>) -> ()
  }
  return
}

// expect: loads<=2 stores<=2
func.func @barrier_splits_the_range(%A: memref<2xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c5 step %c1 {
    %0 = memref.load %A[%c0] : memref<2xi32>
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    memref.store %2, %A[%c0] : memref<2xi32>
  }
  gpu.barrier
  scf.for %x_1 = %c0 to %c5 step %c1 {
    %3 = memref.load %A[%c0] : memref<2xi32>
    %4 = arith.index_cast %x_1 : index to i32
    %5 = arith.addi %3, %4 : i32
    memref.store %5, %A[%c0] : memref<2xi32>
  }
  return
}

// expect: loads<=10 stores<=10
func.func @atomics_stay(%A: memref<1xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = memref.atomic_rmw addi %c1_i32, %A[%c0] : (i32, memref<1xi32>) -> i32
  }
  return
}

// ---- Vectors, tile loops and nests that may be empty

// Each lane counts as an access.
// expect: loads<=56 stores<=16 at arg2=3 arg3=5
func.func @vector_accumulators(%C: memref<?x16xf32> {llvm.noalias}, %B: memref<?x16xf32> {llvm.noalias}, %i: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  tile.for %k to %n {
    %b = vector.load %B[%k, %c0] : memref<?x16xf32>, vector<8xf32>
    %0 = vector.load %C[%i, %c0] : memref<?x16xf32>, vector<8xf32>
    %1 = arith.addf %0, %b : vector<8xf32>
    vector.store %1, %C[%i, %c0] : memref<?x16xf32>, vector<8xf32>
    %2 = vector.load %C[%i, %c8] : memref<?x16xf32>, vector<8xf32>
    %3 = arith.mulf %2, %b : vector<8xf32>
    vector.store %3, %C[%i, %c8] : memref<?x16xf32>, vector<8xf32>
  }
  return
}

// expect: loads<=1 stores<=1 at arg1=3 arg2=4 arg3=5
func.func @guarded_nest(%A: memref<?xi32>, %i: index, %n: index, %m: index) {
  tile.for %x to %n {
    tile.guard %i < %m {
      tile.for %y to %m {
        %0 = memref.load %A[%i] : memref<?xi32>
        %1 = arith.addi %0, %0 : i32
        memref.store %1, %A[%i] : memref<?xi32>
      }
    }
  }
  return
}

// expect: loads<=8 stores<=1 at arg1=7
func.func @distinct_by_symbolic_range(%A: memref<?xi32>, %i: index) {
  tile.for %j to %i {
    %0 = memref.load %A[%j] : memref<?xi32>
    %1 = memref.load %A[%i] : memref<?xi32>
    %2 = arith.subi %1, %0 : i32
    memref.store %2, %A[%i] : memref<?xi32>
  }
  return
}

// The last store moves past the branch, so the load must not move before it.
// expect: loads<=2 stores<=2 at arg1=1 arg2=2
func.func @distinct_only_under_a_guard(%A: memref<8xi32>, %i: index, %j: index) -> i32 {
  %seven = arith.constant 7 : i32
  memref.store %seven, %A[%i] : memref<8xi32>
  %differ = arith.cmpi ne, %i, %j : index
  scf.if %differ {
    %0 = memref.load %A[%j] : memref<8xi32>
    memref.store %0, %A[%i] : memref<8xi32>
  }
  %1 = memref.load %A[%j] : memref<8xi32>
  return %1 : i32
}
