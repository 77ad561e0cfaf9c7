// Legal steps on loops are accepted, and keep every result.

// RUN: %python %S/Inputs/cases.py %s %t

// -----

// Parts of a run-time extent are independent of one another.
//> %part, %rest = split %i parts 3
//> reorder %j, %rest
//> parallel %part
//$ --size=0
//$ --size=2
//$ --size=13
func.func @f(%A: memref<?x?xi32> {llvm.noalias, tile.name = "A"},
             %B: memref<?x?xi32> {llvm.noalias, tile.name = "B"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %B, %c0 : memref<?x?xi32>
  %m = memref.dim %B, %c1 : memref<?x?xi32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %a = affine.load %A[%i, %j] : memref<?x?xi32>
      %b = affine.load %B[%i, %j] : memref<?x?xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %B[%i, %j] : memref<?x?xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// -----

// So are the iterations of a fusion of run-time extents.
//> %ij = fuse %i, %j
//> %outer, %inner = split %ij factor 8
//> vectorize %inner
//> parallel %outer
//$ --size=0
//$ --size=11
func.func @f(%A: memref<?x?xi32> {llvm.noalias, tile.name = "A"},
             %B: memref<?x?xi32> {llvm.noalias, tile.name = "B"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %B, %c0 : memref<?x?xi32>
  %m = memref.dim %B, %c1 : memref<?x?xi32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %a = affine.load %A[%i, %j] : memref<?x?xi32>
      %b = affine.load %B[%i, %j] : memref<?x?xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %B[%i, %j] : memref<?x?xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// -----

// Tiles of run-time extents, in the other order.
//> %jo, %io, %ji, %ii = tile %j, %i sizes [4, 3]
//> parallel %jo
//> unroll %ii
//$ --size=1
//$ --size=14
func.func @f(%A: memref<?x?xi32> {llvm.noalias, tile.name = "A"},
             %B: memref<?x?xi32> {llvm.noalias, tile.name = "B"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %B, %c0 : memref<?x?xi32>
  %m = memref.dim %B, %c1 : memref<?x?xi32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %a = affine.load %A[%i, %j] : memref<?x?xi32>
      %b = affine.load %B[%i, %j] : memref<?x?xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %B[%i, %j] : memref<?x?xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// -----

// A triangle with a start, a step and values between the loops.
//> %io, %jo, %ii, %ji = tile %i, %j sizes [2, 8]
//> %half, %rest = split %io parts 2
//> vectorize %ji
//> parallel %half
func.func @f(%A: memref<20x40xi32> {llvm.noalias, tile.name = "A"},
             %B: memref<20x40xi32> {llvm.noalias, tile.name = "B"}) {
  affine.for %i = 3 to 20 step 2 {
    %row = arith.index_cast %i : index to i32
    %square = arith.muli %row, %row : i32
    affine.for %j = affine_map<(i) -> (i)>(%i) to 37 {
      %a = affine.load %A[%i, %j] : memref<20x40xi32>
      %sum = arith.addi %a, %square : i32
      affine.store %sum, %B[%i, %j] : memref<20x40xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// -----

// A dependence that goes down and to the right allows tiles.
//> %io, %jo, %ii, %ji = tile %i, %j sizes [4, 4]
func.func @f(%A: memref<12x12xi32> {tile.name = "A"}) {
  affine.for %i = 1 to 11 {
    affine.for %j = 1 to 11 {
      %a = affine.load %A[%i - 1, %j - 1] : memref<12x12xi32>
      %b = affine.load %A[%i, %j] : memref<12x12xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %A[%i, %j] : memref<12x12xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// -----

// One that goes to the left does not.
//> %io, %jo, %ii, %ji = tile %i, %j sizes [4, 4]
//x two accesses would change order
//x in iteration (
func.func @f(%A: memref<12x12xi32> {tile.name = "A"}) {
  affine.for %i = 1 to 11 {
    affine.for %j = 1 to 11 {
      %a = affine.load %A[%i - 1, %j + 1] : memref<12x12xi32>
      %b = affine.load %A[%i, %j] : memref<12x12xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %A[%i, %j] : memref<12x12xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// -----

// Until the nest is skewed.
//> skew %j by 1 per %i
//> %io, %jo, %ii, %ji = tile %i, %j sizes [4, 4]
func.func @f(%A: memref<12x12xi32> {tile.name = "A"}) {
  affine.for %i = 1 to 11 {
    affine.for %j = 1 to 11 {
      %a = affine.load %A[%i - 1, %j + 1] : memref<12x12xi32>
      %b = affine.load %A[%i, %j] : memref<12x12xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %A[%i, %j] : memref<12x12xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// -----

// Parts of a loop that carries a dependence are not independent.
//> %part, %rest = split %i parts 2
//> parallel %part
//x one iteration depends on another
func.func @f(%A: memref<?xi32>, %n: index) {
  affine.for %i = 1 to %n {
    %a = affine.load %A[%i - 1] : memref<?xi32>
    affine.store %a, %A[%i] : memref<?xi32>
  } {tile.name = "i"}
  return
}

// -----

// An outer loop in vectors, with a gather, a condition and a reduction inside.
//> %outer, %lane = split %i factor 8
//> vectorize %lane
//? vector<8xi32>
func.func @f(%A: memref<21x5xi32> {llvm.noalias}, %T: memref<16xi32> {llvm.noalias},
             %S: memref<21xi32> {llvm.noalias}) {
  %zero = arith.constant 0 : i32
  %mask = arith.constant 15 : i32
  affine.for %i = 0 to 21 {
    %total = affine.for %j = 0 to 5 iter_args(%sum = %zero) -> i32 {
      %a = affine.load %A[%i, %j] : memref<21x5xi32>
      %positive = arith.cmpi sgt, %a, %zero : i32
      %term = scf.if %positive -> i32 {
        %low = arith.andi %a, %mask : i32
        %at = arith.index_cast %low : i32 to index
        %t = memref.load %T[%at] : memref<16xi32>
        scf.yield %t : i32
      } else {
        scf.yield %a : i32
      }
      %next = arith.addi %sum, %term : i32
      affine.yield %next : i32
    }
    affine.store %total, %S[%i] : memref<21xi32>
  } {tile.name = "i"}
  return
}
