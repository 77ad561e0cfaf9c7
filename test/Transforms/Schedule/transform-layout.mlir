// The producer follows the layout, unless that would change a result.

// RUN: %python %S/Inputs/cases.py %s %t

// -----

// The output of a float reduction: its loop moves inside, and keeps its order.
//> %l:3 = transform_layout %C to affine_map<(i, j) -> (j floordiv 8, i, j mod 8)> pad 0.0 : f32
//> vectorize %l#2
//> parallel %l#0
//? memref<2x10x8xf32>
//! affine.apply.*(floordiv|mod)
func.func @f(%A: memref<10x16xf32> {llvm.noalias, tile.name = "A"},
             %B: memref<16x12xf32> {llvm.noalias, tile.name = "B"},
             %C: memref<10x12xf32> {llvm.noalias, tile.name = "C"}) {
  affine.for %i = 0 to 10 {
    affine.for %k = 0 to 16 {
      affine.for %j = 0 to 12 {
        %a = affine.load %A[%i, %k] : memref<10x16xf32>
        %b = affine.load %B[%k, %j] : memref<16x12xf32>
        %c = affine.load %C[%i, %j] : memref<10x12xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<10x12xf32>
      } {tile.name = "j"}
    } {tile.name = "k"}
  } {tile.name = "i"}
  return
}

// -----

// A sum that a loop carries, into a transposed output.
//> %l:2 = transform_layout %B to affine_map<(i, j) -> (j, i)>
//? memref<32x16xf32>
//? tile.for %\w+ to %c32 \{\s*tile.for %\w+ to %c16 \{
func.func @f(%A: memref<16x32x64xf32> {llvm.noalias}, %B: memref<16x32xf32> {llvm.noalias, tile.name = "B"}) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 32 {
      %total = affine.for %k = 0 to 64 iter_args(%sum = %zero) -> f32 {
        %a = affine.load %A[%i, %j, %k] : memref<16x32x64xf32>
        %next = arith.addf %sum, %a : f32
        affine.yield %next : f32
      }
      affine.store %total, %B[%i, %j] : memref<16x32xf32>
    }
  }
  return
}

// -----

// A layout in place of a map gives a loop for each digit.
//> %l:4 = transform_layout %C to #layout.memory<10x12, S[(5,2,3,4):(24,4,8,1)]>
//> vectorize %l#3
//? memref<120xi32>
//? vector.store
//! affine.apply.*(floordiv|mod)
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

// A triangle with a start, a step and values between the loops.
//> %l:3 = transform_layout %B to affine_map<(i, j) -> (j floordiv 8, i, j mod 8)>
//> vectorize %l#2
//> parallel %l#0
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

// Dynamic dimensions pass through, and an input's readers can follow it.
//> %l:2 = transform_layout %A to affine_map<(i, j) -> (j, i)> in %i
//> transform_layout %B to affine_map<(i, j) -> (j, i)> keep_loops
//> parallel %l#0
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

// The producer may have been split before.
//> %io, %jo, %ii, %ji = tile %i, %j sizes [3, 5]
//> %l:3 = transform_layout %B to affine_map<(i, j) -> (j floordiv 8, i, j mod 8)>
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

// A new order that breaks a dependence.
//> %l:2 = transform_layout %A to affine_map<(i, j) -> (j, i)>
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

// One that keeps the order does not mind it.
//> %l:2 = transform_layout %A to affine_map<(i, j) -> ((i * 12 + j) floordiv 16, (i * 12 + j) mod 16)>
//? memref<9x16xi32>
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

// Arguments may overlap.
//> %l:3 = transform_layout %C to affine_map<(i, j) -> (j floordiv 8, i, j mod 8)> pad 0 : i32
//x the two buffers may overlap
func.func @f(%A: memref<10x16xi32> {tile.name = "A"},
             %B: memref<16x12xi32> {tile.name = "B"},
             %C: memref<10x12xi32> {tile.name = "C"}) {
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

// The test for that takes in the padding, which makes C reach into A here.
//> version %root
//> %l:3 = transform_layout %C to affine_map<(i, j) -> (j floordiv 8, i, j mod 8)> pad 0 : i32
//$
//$ --overlap=2:0:125
func.func @f(%A: memref<10x16xi32> {tile.name = "A"},
             %B: memref<16x12xi32> {tile.name = "B"},
             %C: memref<10x12xi32> {tile.name = "C"}) {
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

// Iterations that have no element of the buffer are not dropped.
//> %l:2 = transform_layout %B to affine_map<(i) -> (i floordiv 4, i mod 4)>
//x iterations that have no element
func.func @f(%B: memref<8xindex> {llvm.noalias, tile.name = "B"}, %C: memref<10xindex> {llvm.noalias}) {
  affine.for %i = 0 to 10 {
    affine.store %i, %C[%i] : memref<10xindex>
    affine.if affine_set<(i) : (7 - i >= 0)>(%i) {
      affine.store %i, %B[%i] : memref<8xindex>
    }
  }
  return
}

// -----

// Holes need a value.
//> %l:3 = transform_layout %C to affine_map<(i, j) -> (j floordiv 8, i, j mod 8)>
//x the map leaves holes in memref<2x10x8xi32>, so it needs a pad value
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

// A result is returned, and checked, in its physical shape.
//> %T = buffer "buffer0" in %root
//> %l:3 = transform_layout %T to affine_map<(i, j) -> (j floordiv 8, i, j mod 8)> pad 7 : i32
//? -> \(memref<2x3x8xi32>
func.func @f(%a: tensor<3x10xi32>) -> tensor<3x10xi32> {
  %square = arith.muli %a, %a : tensor<3x10xi32>
  return %square : tensor<3x10xi32>
}

// -----

// A reduction in vector lanes stays one behind a swizzle.
//> %jo, %ji = split %j factor 8
//> transform_layout %S to #layout.memory<8x8, swizzle(1,2,3)> keep_loops
//> vectorize %ji
func.func @f(%A: memref<8x8x20xi32> {llvm.noalias}, %S: memref<8x8xi32> {llvm.noalias, tile.name = "S"}) {
  affine.for %i = 0 to 8 {
    affine.for %k = 0 to 8 {
      affine.for %j = 0 to 20 {
        %a = affine.load %A[%i, %k, %j] : memref<8x8x20xi32>
        %s = affine.load %S[%i, %k] : memref<8x8xi32>
        %t = arith.addi %a, %s : i32
        affine.store %t, %S[%i, %k] : memref<8x8xi32>
      } {tile.name = "j"}
    }
  }
  return
}

// -----

// And behind a run-time stride.
//> %jo, %ji = split %j factor 8
//> transform_layout %S to affine_map<(i,k) -> (i floordiv 3, k, i mod 3)> pad 5 : i32 separators [] keep_loops
//> vectorize %ji
//$ --input=8x5x20 --input=45
func.func @f(%A: memref<8x?x20xi32> {llvm.noalias}, %S: memref<8x?xi32> {llvm.noalias, tile.name = "S"}) {
  %c1 = arith.constant 1 : index
  %n = memref.dim %S, %c1 : memref<8x?xi32>
  affine.for %i = 0 to 8 {
    affine.for %k = 0 to %n {
      affine.for %j = 0 to 20 {
        %a = affine.load %A[%i, %k, %j] : memref<8x?x20xi32>
        %s = affine.load %S[%i, %k] : memref<8x?xi32>
        %t = arith.addi %a, %s : i32
        affine.store %t, %S[%i, %k] : memref<8x?xi32>
      } {tile.name = "j"}
    }
  }
  return
}

// -----

// A callee that tests for overlap takes in the padding of what it is passed.
//> version %root
//> %l:3 = transform_layout %B to affine_map<(i,j) -> (j floordiv 8, i, j mod 8)> pad 5 : i32
//> %jo, %ji = split %j factor 4
//> vectorize %ji
//> reorder %ji, %jo
//$ --overlap=1:0:50
//$ --overlap=1:0:40
//$
func.func private @g(%A: memref<4x9xi32>, %B: memref<4x9xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 9 {
      %a = affine.load %A[%i, %j] : memref<4x9xi32>
      %t = arith.addi %a, %a : i32
      affine.store %t, %B[%i, %j] : memref<4x9xi32>
    } {tile.name = "j"}
  }
  return
}
func.func @f(%A: memref<4x9xi32>, %B: memref<4x9xi32> {tile.name = "B"}) {
  func.call @g(%A, %B) : (memref<4x9xi32>, memref<4x9xi32>) -> ()
  return
}

// -----

// Both versions return the physical array.
//> version %root
//> %l:2 = transform_layout %T to affine_map<(i) -> (i mod 4, i floordiv 4)> pad 5 : i32
//> %c, %cl:2 = cache_read %A for %l#0 along %l#0, %l#1 in 3
//$
//$ --overlap=1:0:3
func.func @f(%A: memref<10xi32> {tile.name = "A"}, %B: memref<10xi32>) -> memref<10xi32> {
  %T = memref.alloc() {tile.name = "T"} : memref<10xi32>
  affine.for %i = 0 to 10 {
    %a = affine.load %A[%i] : memref<10xi32>
    affine.store %a, %T[%i] : memref<10xi32>
  }
  affine.for %i = 0 to 10 {
    %a = affine.load %T[9 - %i] : memref<10xi32>
    affine.store %a, %B[%i] : memref<10xi32>
  }
  return %T : memref<10xi32>
}

// -----

// A buffer without elements.
//> %l:3 = transform_layout %B to affine_map<(i,j) -> (j floordiv 4, i, j mod 4)> pad 5 : i32
func.func @f(%B: memref<3x0xi32> {tile.name = "B"}, %x: i32) {
  linalg.fill ins(%x : i32) outs(%B : memref<3x0xi32>)
  return
}

// -----

// The loop over many flattened dimensions is independent. Narrow elements are
// packed behind a test for overlap.
//> version %root
//> %l = transform_layout %B to affine_map<(a,b,c,d,e) -> ((((e * 5 + d) * 7 + c) * 6 + b) * 5 + a)>
//> %o, %in = split %l factor 8
//> vectorize %in
//> parallel %o
//> transform_layout %N to #layout.memory<3x5, S[(3,5):(1,4)]> pad 1 : i4 keep_loops
func.func @f(%A: memref<5x6x7x5x9xi32>, %B: memref<5x6x7x5x9xi32> {tile.name = "B"}, %N: memref<3x5xi4> {tile.name = "N"}, %x: i4) {
  linalg.copy ins(%A : memref<5x6x7x5x9xi32>) outs(%B : memref<5x6x7x5x9xi32>)
  linalg.fill ins(%x : i4) outs(%N : memref<3x5xi4>)
  return
}
