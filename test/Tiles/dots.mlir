// RUN: %python %S/Inputs/drive.py %s %t --check

// -----

// NUMPY: C[:] += A.astype(C.dtype) @ B
func.func @halves(%A: memref<64x32xf16>, %B: memref<32x16xf16>, %C: memref<64x16xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %a = tile.load %A[%c0, %c0] : memref<64x32xf16>, !tile.frag<64x32xf16>
    %b = tile.load %B[%c0, %c0] : memref<32x16xf16>, !tile.frag<32x16xf16>
    %c = tile.load %C[%c0, %c0] : memref<64x16xf32>, !tile.frag<64x16xf32>
    %d = tile.dot %a, %b, %c : !tile.frag<64x32xf16>, !tile.frag<32x16xf16>, !tile.frag<64x16xf32>
    tile.store %d, %C[%c0, %c0] : memref<64x16xf32>, !tile.frag<64x16xf32>
  }
  return
}

// -----

// NUMPY: C[:] += A.T.astype(C.dtype) @ B.T
func.func @both_transposed(%A: memref<32x64xf16>, %B: memref<16x32xf16>, %C: memref<64x16xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %a = tile.load %A[%c0, %c0] : memref<32x64xf16>, !tile.frag<32x64xf16>
    %b = tile.load %B[%c0, %c0] : memref<16x32xf16>, !tile.frag<16x32xf16>
    %c = tile.load %C[%c0, %c0] : memref<64x16xf32>, !tile.frag<64x16xf32>
    %d = tile.dot %a transposed, %b transposed, %c : !tile.frag<32x64xf16>, !tile.frag<16x32xf16>, !tile.frag<64x16xf32>
    tile.store %d, %C[%c0, %c0] : memref<64x16xf32>, !tile.frag<64x16xf32>
  }
  return
}

// -----

// NUMPY: C[:] += A.astype(C.dtype) @ B.T
func.func @bytes(%A: memref<64x32xi8>, %B: memref<16x32xi8>, %C: memref<64x16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %a = tile.load %A[%c0, %c0] : memref<64x32xi8>, !tile.frag<64x32xi8>
    %b = tile.load %B[%c0, %c0] : memref<16x32xi8>, !tile.frag<16x32xi8>
    %c = tile.load %C[%c0, %c0] : memref<64x16xi32>, !tile.frag<64x16xi32>
    %d = tile.dot %a, %b transposed, %c : !tile.frag<64x32xi8>, !tile.frag<16x32xi8>, !tile.frag<64x16xi32>
    tile.store %d, %C[%c0, %c0] : memref<64x16xi32>, !tile.frag<64x16xi32>
  }
  return
}

// -----

// NUMPY: C[:] += A.T.astype(C.dtype) @ B
func.func @singles(%A: memref<32x64xf32>, %B: memref<32x16xf32>, %C: memref<64x16xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %a = tile.load %A[%c0, %c0] : memref<32x64xf32>, !tile.frag<32x64xf32>
    %b = tile.load %B[%c0, %c0] : memref<32x16xf32>, !tile.frag<32x16xf32>
    %c = tile.load %C[%c0, %c0] : memref<64x16xf32>, !tile.frag<64x16xf32>
    %d = tile.dot %a transposed, %b, %c : !tile.frag<32x64xf32>, !tile.frag<32x16xf32>, !tile.frag<64x16xf32>
    tile.store %d, %C[%c0, %c0] : memref<64x16xf32>, !tile.frag<64x16xf32>
  }
  return
}

// -----

// Above 2048, odd numbers are ties.
// NUMPY: C[:] += (A + 2048 + (A > 0) * (A % 2)) @ B
func.func @tf32(%A: memref<16x8xf32>, %B: memref<8x8xf32>, %C: memref<16x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %a = tile.load %A[%c0, %c0] : memref<16x8xf32>, !tile.frag<16x8xf32>
    %b = tile.load %B[%c0, %c0] : memref<8x8xf32>, !tile.frag<8x8xf32>
    %c = tile.load %C[%c0, %c0] : memref<16x8xf32>, !tile.frag<16x8xf32>
    %far = tile.map (%x = %a : !tile.frag<16x8xf32>) -> !tile.frag<16x8xf32> {
      %offset = arith.constant 2048.0 : f32
      %sum = arith.addf %x, %offset : f32
      tile.yield %sum : f32
    }
    %d = tile.dot tf32 %far, %b, %c : !tile.frag<16x8xf32>, !tile.frag<8x8xf32>, !tile.frag<16x8xf32>
    tile.store %d, %C[%c0, %c0] : memref<16x8xf32>, !tile.frag<16x8xf32>
  }
  return
}

// -----

// NUMPY: C[:] = A.astype("f4") @ B
// WITH: A=101x53 B=53x31 C=101x31
// WITH: A=3x0 B=0x2 C=3x2
func.func @product(%A: memref<?x?xf16> {llvm.noalias}, %B: memref<?x?xf16> {llvm.noalias}, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %depth = memref.dim %A, %c1 : memref<?x?xf16>
  tile.for %block to %c2 block_x {
    %row = arith.muli %block, %c64 : index
    %zero = arith.constant 0.0 : f32
    %zeros = tile.splat %zero : !tile.frag<64x32xf32>
    %buffer = memref.alloc() : memref<16x32xf16>
    %c = scf.for %k = %c0 to %depth step %c16 iter_args(%sum = %zeros) -> (!tile.frag<64x32xf32>) {
      %a = tile.load %A[%row, %k] : memref<?x?xf16>, !tile.frag<64x16xf16>
      tile.copy %B[%k, %c0] into %buffer : memref<?x?xf16>, memref<16x32xf16>
      %next = tile.dot %a, %buffer, %sum : !tile.frag<64x16xf16>, memref<16x32xf16>, !tile.frag<64x32xf32>
      scf.yield %next : !tile.frag<64x32xf32>
    }
    memref.dealloc %buffer : memref<16x32xf16>
    tile.store %c, %C[%row, %c0] : memref<?x?xf32>, !tile.frag<64x32xf32>
  }
  return
}
