// RUN: tile-run %s | FileCheck %s

#dot = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
#turned = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (j, i)>]
#batch = [affine_map<(b, k) -> (b, k)>, affine_map<(b, k) -> (k, b)>, affine_map<(b, k) -> (b)>]

// (1 + 2^-12)^2 - 1 is 2^-11 once the product is rounded.
memref.global "private" @near_one : memref<1xf32> = dense<1.000244140625>

func.func @all() -> (i32, i32, i32, vector<3x2xi32>, vector<3x2xi32>, vector<2xi32>, vector<2x3xi32>,
                     vector<1x1xf32>, vector<1xf32>) {
  %one = arith.constant 1 : i32
  %bytes = arith.constant dense<[100, -100, 3]> : vector<3xi8>
  // CHECK: result 0 (scalar): 20010
  %wide = vector.contract {indexing_maps = #dot, iterator_types = ["reduction"]}
      %bytes, %bytes, %one : vector<3xi8>, vector<3xi8> into i32
  // CHECK: result 1 (scalar): 10000
  %largest = vector.contract {indexing_maps = #dot, iterator_types = ["reduction"], kind = #vector.kind<maxsi>}
      %bytes, %bytes, %one : vector<3xi8>, vector<3xi8> into i32
  // CHECK: result 2 (scalar): 10010
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %some = vector.mask %ends {
    vector.contract {indexing_maps = #dot, iterator_types = ["reduction"]}
        %bytes, %bytes, %one : vector<3xi8>, vector<3xi8> into i32
  } : vector<3xi1> -> i32

  %a = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %b = arith.constant dense<[[1, 0, 2], [10, 20, 30]]> : vector<2x3xi32>
  %c = arith.constant dense<100> : vector<3x2xi32>
  // CHECK: result 3 (3x2): 121 143 140 180 162 226
  %product = vector.contract {indexing_maps = #turned, iterator_types = ["parallel", "parallel", "reduction"]}
      %a, %b, %c : vector<2x2xi32>, vector<2x3xi32> into vector<3x2xi32>
  // CHECK: result 4 (3x2): 101 100 100 100 102 100
  %corner = vector.constant_mask [1, 3, 1] : vector<2x3x2xi1>
  %part = vector.mask %corner {
    vector.contract {indexing_maps = #turned, iterator_types = ["parallel", "parallel", "reduction"]}
        %a, %b, %c : vector<2x2xi32>, vector<2x3xi32> into vector<3x2xi32>
  } : vector<2x3x2xi1> -> vector<3x2xi32>
  // CHECK: result 5 (2): 7 16
  %start = arith.constant dense<[7, 8]> : vector<2xi32>
  %maxima = vector.contract {indexing_maps = #batch, iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxsi>}
      %a, %a, %start : vector<2x2xi32>, vector<2x2xi32> into vector<2xi32>
  // CHECK: result 6 (2x3): 7 0 14 8 0 16
  %row = vector.extract %b[0] : vector<3xi32> from vector<2x3xi32>
  %outer = vector.outerproduct %start, %row : vector<2xi32>, vector<3xi32>

  %c0 = arith.constant 0 : index
  %memory = memref.get_global @near_one : memref<1xf32>
  %x = memref.load %memory[%c0] : memref<1xf32>
  %lane = vector.broadcast %x : f32 to vector<1xf32>
  %square = vector.broadcast %x : f32 to vector<1x1xf32>
  %minus = arith.constant dense<-1.0> : vector<1xf32>
  %minus2 = arith.constant dense<-1.0> : vector<1x1xf32>
  // CHECK: result 7 (1x1): 4.8828125E-4
  %rounded = vector.contract {indexing_maps = #turned, iterator_types = ["parallel", "parallel", "reduction"]}
      %square, %square, %minus2 : vector<1x1xf32>, vector<1x1xf32> into vector<1x1xf32>
  // CHECK: result 8 (1): 4.8828125E-4
  %scaled = vector.outerproduct %lane, %x, %minus : vector<1xf32>, f32
  return %wide, %largest, %some, %product, %part, %maxima, %outer, %rounded, %scaled
      : i32, i32, i32, vector<3x2xi32>, vector<3x2xi32>, vector<2xi32>, vector<2x3xi32>,
        vector<1x1xf32>, vector<1xf32>
}
