// Caches in any space and layout, and the ways in which staging can go wrong.

// RUN: %python %S/Inputs/cases.py %s %t

// -----

// A swizzled cache in shared memory, and a padded one in registers.
//> %io, %ii = split %i factor 4
//> %b, %fill:2 = cache_read %B for %io along %k, %j in shared
//>     layout #layout.memory<16x12, compose(swizzle(1,2,3), S[(16,12):(16,1)])>
//> %c, %old, %new = cache_write %C for %k along %j in registers
//>     layout affine_map<(j) -> (j mod 5, j floordiv 5)>
//> vectorize %j
//? arith.xori
//? memref<5x3xi32>
//! address_space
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

// -----

// The layout of a cache is checked like any other.
//> %b, %fill:2 = cache_read %B for %i along %k, %j layout affine_map<(k, j) -> (k + j)>
//x the map is not injective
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

// -----

// A cache of run-time size passes its dimension through.
//> %a, %fill:2 = cache_read %A for %i along %i, %j layout affine_map<(i, j) -> (j, i)>
//$ --input=5x3 --input=5x3
//$ --input=0x3 --input=0x3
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

// A strided write is not written back as the box around it: the elements in
// between are written meanwhile.
//> %cache, %old, %new = cache_write %B for %i along %i
//? memref<8xi32>
func.func @f(%A: memref<8xi32> {llvm.noalias}, %B: memref<16xi32> {llvm.noalias, tile.name = "B"}) {
  affine.for %i = 0 to 8 {
    %a = affine.load %A[%i] : memref<8xi32>
    %square = arith.muli %a, %a : i32
    affine.store %a, %B[%i * 2] : memref<16xi32>
    affine.store %square, %B[%i * 2 + 1] : memref<16xi32>
  } {tile.name = "i"}
  return
}

// -----

// Nor is a partial one: the rest of the rectangle keeps its values.
//> %cache, %old:2, %new:2 = cache_write %B for %i along %j, %i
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

// Places of a cache that the loop never writes do not go back as garbage, be
// it for a condition on the data or for an inner loop that is empty.
//> %cache, %old, %new = cache_write %T for %i along %i in shared
//$ --input=random --input=random --input=0
//$ --input=random --input=random --input=2
func.func @f(%A: memref<40xi32> {llvm.noalias}, %B: memref<40xi32> {llvm.noalias}, %n: index) {
  %T = memref.alloca() {tile.name = "T"} : memref<40xi32>
  linalg.copy ins(%B : memref<40xi32>) outs(%T : memref<40xi32>)
  affine.for %i = 0 to 40 {
    %a = affine.load %A[%i] : memref<40xi32>
    %odd = arith.trunci %a : i32 to i1
    affine.for %k = 0 to %n {
      scf.if %odd {
        memref.store %a, %T[%i] : memref<40xi32>
      }
    }
  } {tile.name = "i"}
  linalg.copy ins(%T : memref<40xi32>) outs(%B : memref<40xi32>)
  return
}

// -----

// With a run-time extent, compute_at leaves no part of the output uncomputed.
//> %outer, %inner = split %i factor 4
//> %strip = compute_at %T in %outer
//? memref<6xi32>
//$ --size=2
//$ --size=3
//$ --size=13
//$ --size=18
func.func @f(%A: memref<?xi32> {llvm.noalias}, %B: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?xi32>
  %T = memref.alloc(%n) {tile.name = "T"} : memref<?xi32>
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %square = arith.muli %a, %a : i32
    affine.store %square, %T[%i] : memref<?xi32>
  }
  affine.for %i = 0 to affine_map<()[n] -> (n - 2)>()[%n] {
    %left = affine.load %T[%i] : memref<?xi32>
    %right = affine.load %T[%i + 2] : memref<?xi32>
    %sum = arith.addi %left, %right : i32
    affine.store %sum, %B[%i] : memref<?xi32>
  } {tile.name = "i"}
  memref.dealloc %T : memref<?xi32>
  return
}

// -----

// A subscript that can't be analysed is not taken to be harmless.
//> parallel %i
//x one iteration depends on another
func.func @f(%I: memref<8xindex> {llvm.noalias}, %B: memref<8xindex> {llvm.noalias}) {
  affine.for %i = 0 to 8 {
    %at = affine.load %I[%i] : memref<8xindex>
    memref.store %i, %B[%at] : memref<8xindex>
  } {tile.name = "i"}
  return
}
