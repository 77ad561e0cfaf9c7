// RUN: tile-opt %s --split-input-file --tile-cpu-pipeline --verify-diagnostics

func.func @transformed() {
  // expected-error @below {{only the arguments, results and allocations of a func.func can have a layout transform}}
  %a = tensor.empty() {tile.layout_transform = affine_map<(i) -> (i floordiv 4, i mod 4)>} : tensor<8xi32>
  return
}

// -----

func.func @beside() { return }
// expected-error @below {{cannot compile a nested module}}
module @inner {}

// -----

func.func @scalable(%a: memref<?xf32>, %i: index) {
  // expected-error @below {{cannot compile scalable vectors}}
  %v = vector.load %a[%i] : memref<?xf32>, vector<[4]xf32>
  return
}

// -----

func.func @complex(%a: memref<4xcomplex<f32>>) {
  // expected-error @below {{cannot compile 'complex.add'}}
  linalg.add ins(%a, %a : memref<4xcomplex<f32>>, memref<4xcomplex<f32>>) outs(%a : memref<4xcomplex<f32>>)
  return
}

// -----

// expected-error @below {{a map without strides must permute a static shape, or cut it into whole tiles}}
func.func @partial_tile(%a: memref<7x2xf32, affine_map<(i, j) -> (i floordiv 4, j, i mod 4)>>) {
  return
}

// -----

// expected-error @below {{a map without strides must permute}}
func.func @folded(%a: memref<8xf32, affine_map<(i) -> (i mod 4)>>) {
  return
}
