// A memref whose layout is an affine map has its elements where the map says.
// RUN: tile-run %s | FileCheck %s
// RUN: tile-run %s --check

!Turned = memref<2x4xi32, affine_map<(i, j) -> (j, i)>>
!Tiled = memref<2x4xi32, affine_map<(i, j) -> (j floordiv 2, i, j mod 2)>>
!Digits = memref<8xi32, affine_map<(i) -> (i mod 2, (i mod 4) floordiv 2, i floordiv 4)>>

memref.global "private" constant @rows : memref<2x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7]]>

func.func private @read_memory(%address: index) -> vector<8xi32> {
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  %elements = llvm.load %pointer {alignment = 4} : !llvm.ptr -> vector<8xi32>
  return %elements : vector<8xi32>
}

func.func @all() -> (vector<8xi32>, vector<8xi32>, vector<8xi32>) {
  %rows = memref.get_global @rows : memref<2x4xi32>
  // CHECK: result 0 (8): 0 4 1 5 2 6 3 7
  %turned = memref.alloca() : !Turned
  linalg.copy ins(%rows : memref<2x4xi32>) outs(%turned : !Turned)
  %p = memref.extract_aligned_pointer_as_index %turned : !Turned -> index
  %a = call @read_memory(%p) : (index) -> vector<8xi32>

  // CHECK: result 1 (8): 0 1 4 5 2 3 6 7
  %tiled = memref.alloca() : !Tiled
  memref.copy %rows, %tiled : memref<2x4xi32> to !Tiled
  %q = memref.extract_aligned_pointer_as_index %tiled : !Tiled -> index
  %b = call @read_memory(%q) : (index) -> vector<8xi32>

  // CHECK: result 2 (8): 0 4 2 6 1 5 3 7
  %digits = memref.alloca() : !Digits
  affine.for %i = 0 to 8 {
    %number = arith.index_cast %i : index to i32
    affine.store %number, %digits[%i] : !Digits
  }
  %r = memref.extract_aligned_pointer_as_index %digits : !Digits -> index
  %c = call @read_memory(%r) : (index) -> vector<8xi32>
  return %a, %b, %c : vector<8xi32>, vector<8xi32>, vector<8xi32>
}
