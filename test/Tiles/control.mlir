// RUN: %python %S/Inputs/drive.py %s %t --check

!ints = !tile.frag<4x32xi32>

func.func private @add(%x: !ints, %y: !ints) -> !ints {
  %z = tile.map (%a = %x : !ints, %b = %y : !ints) -> !ints {
    %sum = arith.addi %a, %b : i32
    tile.yield %sum : i32
  }
  return %z : !ints
}

func.func private @twice(%x: !ints) -> !ints {
  %z = call @add(%x, %x) : (!ints, !ints) -> !ints
  return %z : !ints
}

// -----

// NUMPY: x, y = X, Y
// NUMPY: for _ in range(n): x, y = y, x + y
// NUMPY: Y[:] = x + n
// WITH: n=0
// WITH: n=5
func.func @fibonacci(%X: memref<4x32xi32>, %Y: memref<4x32xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0] : memref<4x32xi32>, !tile.frag<4x32xi32>
    %y = tile.load %Y[%c0, %c0] : memref<4x32xi32>, !tile.frag<4x32xi32>
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %r:3 = tile.for %k to %n iter_args(%b = %y, %count = %zero, %a = %x) -> (!ints, i32, !ints) {
      %sum = func.call @add(%a, %b) : (!ints, !ints) -> !ints
      %more = arith.addi %count, %one : i32
      tile.yield %sum, %more, %b : !ints, i32, !ints
    }
    %counts = tile.splat %r#1 : !ints
    %z = func.call @add(%r#2, %counts) : (!ints, !ints) -> !ints
    tile.store %z, %Y[%c0, %c0] : memref<4x32xi32>, !tile.frag<4x32xi32>
  }
  return
}

// -----

// NUMPY: Y[:] = X
func.func @swap(%X: memref<4x32xi32>, %Y: memref<4x32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0] : memref<4x32xi32>, !tile.frag<4x32xi32>
    %y = tile.load %Y[%c0, %c0] : memref<4x32xi32>, !tile.frag<4x32xi32>
    %r:2 = scf.for %k = %c0 to %c3 step %c1 iter_args(%a = %x, %b = %y) -> (!ints, !ints) {
      scf.yield %b, %a : !ints, !ints
    }
    tile.store %r#1, %Y[%c0, %c0] : memref<4x32xi32>, !tile.frag<4x32xi32>
  }
  return
}

// -----

// NUMPY: Y[:] = [X, 4 * X, 4 * X]
func.func @branch(%X: memref<4x32xi32> {llvm.noalias}, %Y: memref<3x4x32xi32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  tile.for %block to %c3 block_x {
    %x = tile.load %X[%c0, %c0] : memref<4x32xi32>, !tile.frag<4x32xi32>
    %first = arith.cmpi eq, %block, %c0 : index
    %y = scf.if %first -> !ints {
      scf.yield %x : !ints
    } else {
      %r = tile.for %k to %c2 iter_args(%a = %x) -> (!ints) {
        %next = func.call @twice(%a) : (!ints) -> !ints
        tile.yield %next : !ints
      }
      scf.yield %r : !ints
    }
    tile.store %y, %Y[%block, %c0, %c0] : memref<3x4x32xi32>, !ints
  }
  return
}
