// RUN: tile-opt %s --tile-apply-layout-transforms --split-input-file --verify-diagnostics

// expected-error @below {{the map is not injective: [0, 1] and [1, 0] both go to [1]}}
func.func @f(%a: memref<2x2xf32> {tile.layout_transform = affine_map<(i, j) -> (i + j)>}) { return }

// -----

// expected-error @below {{the map is not injective}}
func.func @f(%a: memref<4096x4096xf32> {tile.layout_transform = affine_map<(i, j) -> (i mod 4095, j)>}) { return }

// -----

// expected-error @below {{the map leaves holes in memref<1x1x8x8x4xf32>, so it needs a pad value}}
func.func @f(%a: memref<1x3x8x8xf32> {tile.layout_transform = affine_map<(n, c, h, w) -> (n, c floordiv 4, h, w, c mod 4)>}) { return }

// -----

// expected-error @below {{the map leaves holes in memref<19xf32>}}
func.func @f(%a: memref<4x4xf32> {tile.layout_transform = #layout.memory<4x4, S[(4,4):(5,1)]>}) { return }

// -----

// expected-error @below {{the pad value must be a constant of type f32}}
func.func @f(%a: memref<4xf32> {tile.layout_transform = affine_map<(i) -> (i * 2)>, tile.pad_value = 0 : i32}) { return }

// -----

// expected-error @below {{result 0 of the map goes negative, to -1}}
func.func @f(%a: memref<4xf32> {tile.layout_transform = affine_map<(i) -> (2 - i)>}) { return }

// -----

// expected-error @below {{dimension 0 is dynamic}}
func.func @f(%a: memref<?xf32> {tile.layout_transform = affine_map<(i) -> (i floordiv 4, i mod 4)>}) { return }

// -----

// expected-error @below {{would not tell the dynamic sizes}}
func.func @f(%a: memref<?x?xf32> {tile.layout_transform = affine_map<(i, j) -> (j, i)>, tile.axis_separators = array<i64>}) { return }

// -----

// expected-error @below {{axis separators must rise}}
func.func @f(%a: memref<4x4xf32> {tile.layout_transform = affine_map<(i, j) -> (j, i)>, tile.axis_separators = array<i64: 2>}) { return }

// -----

// expected-error @below {{the map must have 2 dimensions and no symbols}}
func.func @f(%a: memref<4x4xf32> {tile.layout_transform = affine_map<(i) -> (i)>}) { return }

// -----

// expected-error @below {{divide only by positive ones}}
func.func @f(%a: memref<4xf32> {tile.layout_transform = affine_map<(i) -> (i, i floordiv 0)>}) { return }

// -----

// expected-error @below {{the transformed buffer is too large}}
func.func @f(%a: memref<99x99xf32> {tile.layout_transform = affine_map<(i, j) -> (i * 999999999, j * 999999999)>, tile.pad_value = 0.0 : f32}) { return }

// -----

// expected-error @below {{'tile.layout_transform' must be an affine map or a #layout.memory}}
func.func @f(%a: memref<4xf32> {tile.pad_value = 0.0 : f32}) { return }

// -----

// expected-error @below {{only a ranked memref without a layout can be transformed}}
func.func @f(%a: memref<4xf32, strided<[2]>> {tile.layout_transform = affine_map<(i) -> (i)>}) { return }

// -----

func.func private @external(memref<?xf32>)
func.func @f(%a: memref<4xf32> {tile.layout_transform = affine_map<(i) -> (3 - i)>}) {
  %any = memref.cast %a : memref<4xf32> to memref<?xf32>
  // expected-error @below {{passes a buffer with a layout transform to an external function}}
  func.call @external(%any) : (memref<?xf32>) -> ()
  return
}

// -----

func.func @f(%a: memref<4xf32> {tile.layout_transform = affine_map<(i) -> (3 - i)>}, %b: memref<4xf32>, %c: i1) {
  // expected-error @below {{meet in one value}}
  %either = arith.select %c, %a, %b : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32> {tile.layout_transform = affine_map<(i) -> (3 - i)>}) -> memref<2xf32, strided<[1]>> {
  %half = memref.subview %a[0] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1]>>
  // expected-error @below {{cannot work on a buffer with a layout transform, or on a view of one}}
  return %half : memref<2xf32, strided<[1]>>
}

// -----

func.func private @g(%a: memref<4xf32> {tile.layout_transform = affine_map<(i) -> (3 - i)>}) { return }
func.func @f() {
  // expected-error @below {{can only be called}}
  %g = func.constant @g : (memref<4xf32>) -> ()
  return
}
