// RUN: %python %S/Inputs/drive.py %s %t --check

// -----

// NUMPY: Y[:] = np.maximum(X * R, 2) + np.arange(32) + 3
func.func @map(%X: memref<16x32xf16>, %R: memref<16x1xf32>, %Y: memref<16x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0] : memref<16x32xf16>, !tile.frag<16x32xf16>
    %r = tile.load %R[%c0, %c0] : memref<16x1xf32>, !tile.frag<16x1xf32>
    %two = arith.constant 2.0 : f32
    %three = arith.constant 3.0 : f32
    %twos = tile.splat %two : !tile.frag<1x1xf32>
    %columns = tile.iota 1 : !tile.frag<1x32xi32>
    %y = tile.map (%a = %x : !tile.frag<16x32xf16>, %b = %r : !tile.frag<16x1xf32>, %low = %twos : !tile.frag<1x1xf32>, %j = %columns : !tile.frag<1x32xi32>) -> !tile.frag<16x32xf32> {
      %wide = arith.extf %a : f16 to f32
      %product = arith.mulf %wide, %b : f32
      %top = arith.maximumf %product, %low : f32
      %position = arith.sitofp %j : i32 to f32
      %sum = arith.addf %top, %position : f32
      %more = arith.addf %sum, %three : f32
      tile.yield %more : f32
    }
    tile.store %y, %Y[%c0, %c0] : memref<16x32xf32>, !tile.frag<16x32xf32>
  }
  return
}

// -----

// NUMPY: Y[:] = X**4
func.func @loop_in_map(%X: memref<64xi32>, %Y: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0] : memref<64xi32>, !tile.frag<64xi32>
    %y = tile.map (%a = %x : !tile.frag<64xi32>) -> !tile.frag<64xi32> {
      %power = scf.for %k = %c0 to %c3 step %c1 iter_args(%p = %a) -> (i32) {
        %next = arith.muli %p, %a : i32
        scf.yield %next : i32
      }
      tile.yield %power : i32
    }
    tile.store %y, %Y[%c0] : memref<64xi32>, !tile.frag<64xi32>
  }
  return
}

// -----

// NUMPY: Y[:] = np.arange(256)
func.func @iota_wraps(%Y: memref<2x256xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %y = tile.iota 1 : !tile.frag<2x256xi8>
    tile.store %y, %Y[%c0, %c0] : memref<2x256xi8>, !tile.frag<2x256xi8>
  }
  return
}

// -----

// NUMPY: Y[:] = X
func.func @broadcast(%X: memref<4x1x8xf32>, %Y: memref<4x16x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0, %c0] : memref<4x1x8xf32>, !tile.frag<4x1x8xf32>
    %y = tile.broadcast %x : !tile.frag<4x1x8xf32> to !tile.frag<4x16x8xf32>
    tile.store %y, %Y[%c0, %c0, %c0] : memref<4x16x8xf32>, !tile.frag<4x16x8xf32>
  }
  return
}

// -----

// NUMPY: Y[:] = X.transpose(2, 0, 1)
func.func @transpose(%X: memref<4x8x16xi16>, %Y: memref<16x4x8xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0, %c0] : memref<4x8x16xi16>, !tile.frag<4x8x16xi16>
    %y = tile.transpose %x [2, 0, 1] : !tile.frag<4x8x16xi16> to !tile.frag<16x4x8xi16>
    tile.store %y, %Y[%c0, %c0, %c0] : memref<16x4x8xi16>, !tile.frag<16x4x8xi16>
  }
  return
}

// -----

// NUMPY: Y[:] = X.reshape(Y.shape)
func.func @shape_cast(%X: memref<4x8x16xf32>, %Y: memref<64x1x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0, %c0] : memref<4x8x16xf32>, !tile.frag<4x8x16xf32>
    %y = tile.shape_cast %x : !tile.frag<4x8x16xf32> to !tile.frag<64x1x8xf32>
    tile.store %y, %Y[%c0, %c0, %c0] : memref<64x1x8xf32>, !tile.frag<64x1x8xf32>
  }
  return
}

// -----

// NUMPY: Y[:] = X[16:24, 32:]
func.func @extract(%X: memref<32x64xf32>, %Y: memref<8x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0] : memref<32x64xf32>, !tile.frag<32x64xf32>
    %y = tile.extract %x[16, 32] : !tile.frag<32x64xf32> to !tile.frag<8x32xf32>
    tile.store %y, %Y[%c0, %c0] : memref<8x32xf32>, !tile.frag<8x32xf32>
  }
  return
}

// -----

// NUMPY: Y[:] = X
func.func @convert(%X: memref<16x8xf32>, %Y: memref<16x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0] : memref<16x8xf32>, !tile.frag<16x8xf32>
    %y = tile.convert %x : !tile.frag<16x8xf32> to !tile.frag<16x8xf32>
    tile.store %y, %Y[%c0, %c0] : memref<16x8xf32>, !tile.frag<16x8xf32>
  }
  return
}

// -----

// NUMPY: Y[:] = X.sum((0, 2), keepdims=True)
func.func @reduce_outer_and_inner(%X: memref<8x4x64xf32>, %Y: memref<1x4x1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0, %c0] : memref<8x4x64xf32>, !tile.frag<8x4x64xf32>
    %y = tile.reduce <add> %x : !tile.frag<8x4x64xf32> to !tile.frag<1x4x1xf32>
    tile.store %y, %Y[%c0, %c0, %c0] : memref<1x4x1xf32>, !tile.frag<1x4x1xf32>
  }
  return
}

// -----

// NUMPY: Y[0] = X.sum(1)[:, None]
// NUMPY: Y[1] = X.prod(1)[:, None]
// NUMPY: Y[2] = X.min(1)[:, None]
// NUMPY: Y[3] = X.max(1)[:, None]
// NUMPY: Y[4] = X.min(1)[:, None]
// NUMPY: Y[5] = X.max(1)[:, None]
func.func @reduce_floats(%X: memref<16x4xf32>, %Y: memref<6x16x1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0] : memref<16x4xf32>, !tile.frag<16x4xf32>
    %add = tile.reduce <add> %x : !tile.frag<16x4xf32> to !tile.frag<16x1xf32>
    tile.store %add, %Y[%c0, %c0, %c0] : memref<6x16x1xf32>, !tile.frag<16x1xf32>
    %mul = tile.reduce <mul> %x : !tile.frag<16x4xf32> to !tile.frag<16x1xf32>
    tile.store %mul, %Y[%c1, %c0, %c0] : memref<6x16x1xf32>, !tile.frag<16x1xf32>
    %minnumf = tile.reduce <minnumf> %x : !tile.frag<16x4xf32> to !tile.frag<16x1xf32>
    tile.store %minnumf, %Y[%c2, %c0, %c0] : memref<6x16x1xf32>, !tile.frag<16x1xf32>
    %maxnumf = tile.reduce <maxnumf> %x : !tile.frag<16x4xf32> to !tile.frag<16x1xf32>
    tile.store %maxnumf, %Y[%c3, %c0, %c0] : memref<6x16x1xf32>, !tile.frag<16x1xf32>
    %minimumf = tile.reduce <minimumf> %x : !tile.frag<16x4xf32> to !tile.frag<16x1xf32>
    tile.store %minimumf, %Y[%c4, %c0, %c0] : memref<6x16x1xf32>, !tile.frag<16x1xf32>
    %maximumf = tile.reduce <maximumf> %x : !tile.frag<16x4xf32> to !tile.frag<16x1xf32>
    tile.store %maximumf, %Y[%c5, %c0, %c0] : memref<6x16x1xf32>, !tile.frag<16x1xf32>
  }
  return
}

// -----

// NUMPY: Y[0] = X.sum(1)[:, None]
// NUMPY: Y[1] = X.prod(1)[:, None]
// NUMPY: Y[2] = X.min(1)[:, None]
// NUMPY: Y[3] = X.max(1)[:, None]
// NUMPY: Y[4] = X.view("u4").min(1)[:, None]
// NUMPY: Y[5] = X.view("u4").max(1)[:, None]
// NUMPY: Y[6] = np.bitwise_and.reduce(X, 1)[:, None]
// NUMPY: Y[7] = np.bitwise_or.reduce(X, 1)[:, None]
// NUMPY: Y[8] = np.bitwise_xor.reduce(X, 1)[:, None]
func.func @reduce_integers(%X: memref<16x4xi32>, %Y: memref<9x16x1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0, %c0] : memref<16x4xi32>, !tile.frag<16x4xi32>
    %add = tile.reduce <add> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %add, %Y[%c0, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %mul = tile.reduce <mul> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %mul, %Y[%c1, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %minsi = tile.reduce <minsi> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %minsi, %Y[%c2, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %maxsi = tile.reduce <maxsi> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %maxsi, %Y[%c3, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %minui = tile.reduce <minui> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %minui, %Y[%c4, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %maxui = tile.reduce <maxui> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %maxui, %Y[%c5, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %and = tile.reduce <and> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %and, %Y[%c6, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %or = tile.reduce <or> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %or, %Y[%c7, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
    %xor = tile.reduce <xor> %x : !tile.frag<16x4xi32> to !tile.frag<16x1xi32>
    tile.store %xor, %Y[%c8, %c0, %c0] : memref<9x16x1xi32>, !tile.frag<16x1xi32>
  }
  return
}
