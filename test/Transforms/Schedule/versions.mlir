// Both sides of a test at run time compute what the loops as written do.

// RUN: %python %S/Inputs/cases.py %s %t

// -----

// Whole vectors need no mask, and the other version has a schedule of its own.
//> version %j multiple_of 8 at_least 16
//> %outer, %lane = split %j factor 8
//> vectorize %lane
//> %other = loop "i.else" in %root
//> parallel %other
//? vector.load
//? tile.for .* parallel
//! masked
//$ --size=8
//$ --size=16
//$ --size=19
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

// A known extent is a constant.
//> version %j exactly 4
//> vectorize %j
//? vector<4xi32>
//$ --size=4
//$ --size=5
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

// Steps find the buffer behind the promises of overlap and alignment.
//> version %root
//> version %j with %B aligned 16
//> version %j with %A aligned 8
//> %copy, %fill = cache_read %A for %j along %j
//> stream %B in %j
//> parallel %i
//? assume_alignment .*, 16
//$ --size=9
//$ --size=9 --overlap=0:1:1
//$ --size=9 --overlap=0:1:81
func.func @f(%A: memref<?x?xi32> {tile.name = "A"},
             %B: memref<?x?xi32> {tile.name = "B"}) {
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

// A function has no extent.
//> version %root at_least 4
//x a test of size or alignment needs a loop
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

// A prefetch is written out late, so it stops no vector loop.
//> %outer, %lane = split %j factor 4
//> prefetch %A in %outer ahead 16
//> vectorize %lane
//> parallel %i
//? affine.apply .* \+ 64\)
//? memref.prefetch %arg0
//! tile.prefetch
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

// It needs a load to run ahead of.
//> prefetch %A in %j ahead 4
//x the loop moves no load of the buffer
func.func @f(%A: memref<10x16xi32> {llvm.noalias, tile.name = "A"},
             %B: memref<16x12xi32> {llvm.noalias, tile.name = "B"},
             %C: memref<10x12xi32> {llvm.noalias, tile.name = "C"}) {
  affine.for %i = 0 to 10 {
    affine.for %k = 0 to 16 {
      affine.for %j = 0 to 12 {
        %a = affine.load %A[%i, %k] : memref<10x16xi32>
        %b = affine.load %B[%k, %j] : memref<16x12xi32>
        %c = affine.load %C[%i, %j] : memref<10x12xi32>
        %product = arith.muli %a, %b : i32
        %sum = arith.addi %c, %product : i32
        affine.store %sum, %C[%i, %j] : memref<10x12xi32>
      } {tile.name = "j"}
    } {tile.name = "k"}
  } {tile.name = "i"}
  return
}
