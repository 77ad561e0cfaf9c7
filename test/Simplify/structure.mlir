// What the proofs do not look at: attributes, flags, affine roles, other ops.
// RUN: tile-opt %s --tile-simplify | FileCheck %s

// CHECK-LABEL: @loops_keep_attributes
//       CHECK:   %[[EXTENT:.*]] = arith.constant 4
//       CHECK:   tile.for %[[I:.*]] to %[[EXTENT]] vector {
//  CHECK-NEXT:     vector.print %[[I]]
//  CHECK-NEXT:   } {tile.name = "i"}
//       CHECK:   affine.for %{{.*}} = 0 to %arg0 {
//  CHECK-NEXT:   } {tile.name = "idle"}
func.func @loops_keep_attributes(%n: index) {
  %c4 = arith.constant 4 : index
  tile.for %i to %c4 vector {
    tile.guard %i < %c4 {
      %r = arith.remui %i, %c4 : index
      vector.print %r : index
    }
  } {tile.name = "i"}
  affine.for %j = 0 to min affine_map<()[n] -> (n, n + 1)>()[%n] {
  } {tile.name = "idle"}
  return
}

// CHECK-LABEL: @flags_are_proved_again
//       CHECK:   arith.addi %arg0, %c7_i8 overflow<nsw> :
//       CHECK:   arith.addi %arg1, %c-56_i8 :
func.func @flags_are_proved_again(%x: i8, %y: i8) -> (i8, i8) {
  %c3 = arith.constant 3 : i8
  %c4 = arith.constant 4 : i8
  %c100 = arith.constant 100 : i8
  %0 = arith.addi %x, %c3 overflow<nsw> : i8
  %1 = arith.addi %0, %c4 overflow<nsw> : i8
  %2 = arith.addi %y, %c100 overflow<nsw> : i8
  %3 = arith.addi %2, %c100 overflow<nsw> : i8
  return %1, %3 : i8, i8
}

// The sum equals the subscript, but an affine load can't take it.
// CHECK-LABEL: @subscripts_stay_affine
//       CHECK:   %[[NEXT:.*]] = affine.apply
//       CHECK:   affine.load %arg0[%[[NEXT]]]
func.func @subscripts_stay_affine(%A: memref<9xindex>) {
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 8 {
    %sum = arith.addi %i, %c1 : index
    vector.print %sum : index
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    vector.print %next : index
    %x = affine.load %A[%next] : memref<9xindex>
    vector.print %x : index
  }
  return
}

// CHECK-LABEL: @dimension_does_not_become_symbol
//       CHECK:   arith.addi
func.func @dimension_does_not_become_symbol(%n: index) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %same = arith.addi %i, %c0 : index
    affine.for %j = 0 to 8 {
      %x = affine.apply affine_map<(j)[s] -> (j * s)>(%j)[%same]
      vector.print %x : index
    }
  }
  return
}

// CHECK-LABEL: @ranges_of_other_ops
//  CHECK-NEXT:   %[[ID:.*]] = gpu.thread_id
//  CHECK-NEXT:   return %[[ID]]
func.func @ranges_of_other_ops() -> index {
  %c32 = arith.constant 32 : index
  %id = gpu.thread_id x upper_bound 32
  %lane = arith.remsi %id, %c32 : index
  return %lane : index
}

// CHECK-LABEL: @parallel_loops
//   CHECK-NOT:   arith.m
//       CHECK:   return
func.func @parallel_loops(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.forall (%j) in (%i) {
      affine.parallel (%k) = (0) to (symbol(%n)) {
        %0 = arith.minsi %j, %n : index
        %1 = arith.maxsi %k, %n : index
        vector.print %0 : index
        vector.print %1 : index
      }
    }
  }
  return
}

// CHECK-LABEL: @branch_with_results
//  CHECK-NEXT:   return %arg1
func.func @branch_with_results(%x: i32, %y: i32) -> i32 {
  %min = arith.minsi %x, %y : i32
  %never = arith.cmpi sgt, %min, %x : i32
  %r = scf.if %never -> i32 {
    scf.yield %x : i32
  } else {
    %max = arith.maxsi %min, %y : i32
    scf.yield %max : i32
  }
  return %r : i32
}

// A value is reused only where it dominates.
// CHECK-LABEL: @several_blocks
//       CHECK:   %[[SUM:.*]] = arith.addi
//       CHECK: ^bb1:
//  CHECK-NEXT:   arith.muli %[[SUM]], %arg0
//       CHECK: ^bb2:
//  CHECK-NEXT:   arith.muli %[[SUM]], %arg0
func.func @several_blocks(%x: i32, %y: i32, %p: i1) -> i32 {
  %sum = arith.addi %x, %y : i32
  cf.cond_br %p, ^left, ^right
^left:
  %0 = arith.addi %y, %x : i32
  %1 = arith.muli %0, %x : i32
  return %1 : i32
^right:
  %2 = arith.muli %sum, %x : i32
  return %2 : i32
}

// CHECK-LABEL: @division_stays_guarded
//   CHECK-NOT:   arith.div
//       CHECK:   scf.if
//  CHECK-NEXT:     arith.divui
//       CHECK:   arith.divui
func.func @division_stays_guarded(%x: i32, %y: i32, %p: i1) -> i32 {
  scf.if %p {
    %0 = arith.divui %x, %y : i32
    vector.print %0 : i32
  }
  %1 = arith.divui %x, %y : i32
  return %1 : i32
}
