// Ops that upstream lowers wrongly, or not at all.
// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: tile-run switch.mlir --input=4294967303 | FileCheck switch.mlir
// RUN: tile-run parallel.mlir | FileCheck parallel.mlir
// RUN: tile-run parallel.mlir --check --fast-math
// RUN: tile-run memory.mlir | FileCheck memory.mlir
// RUN: tile-run integers.mlir --input=3 | FileCheck integers.mlir
// RUN: tile-run extrema.mlir --input=0 --input=2 | FileCheck extrema.mlir
// RUN: tile-run softmax.mlir | FileCheck softmax.mlir
// RUN: tile-run softmax.mlir --check --fast-math

//--- switch.mlir
func.func @f(%i: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK: result 0 (scalar): 0
  %narrow = scf.index_switch %i -> index
  case 7 { scf.yield %c1 : index }
  default { scf.yield %c0 : index }
  // CHECK: result 1 (scalar): 4294967303
  %wide = scf.index_switch %i -> index
  case 7 { scf.yield %c1 : index }
  case 4294967303 { scf.yield %i : index }
  default { scf.yield %c0 : index }
  return %narrow, %wide : index, index
}

//--- parallel.mlir
memref.global "private" constant @table : memref<2x3xf32> = dense<[[1., 2., 3.], [4., 5., 6.]]>

func.func @f(%random: memref<9x7xf32>) -> (memref<2xf32>, f32, f32, f32, f32) {
  %table = memref.get_global @table : memref<2x3xf32>
  %one = arith.constant 1.0 : f32
  // CHECK: result 0 (2): 1 1
  %once = memref.alloc() : memref<2xf32>
  scf.forall () in () { affine.store %one, %once[0] : memref<2xf32> }
  affine.parallel () = () to () { affine.store %one, %once[1] : memref<2xf32> }
  // CHECK: result 1 (scalar): 5
  %only = affine.parallel (%i) = (1) to (2) reduce ("assign") -> f32 {
    %x = affine.load %table[%i, %i] : memref<2x3xf32>
    affine.yield %x : f32
  }
  // CHECK: result 2 (scalar): 14
  // CHECK: result 3 (scalar): 6
  %sum, %max = affine.parallel (%i, %j) = (0, 0) to (2, 3) step (1, 2) reduce ("addf", "maximumf") -> (f32, f32) {
    %x = affine.load %table[%i, %j] : memref<2x3xf32>
    affine.yield %x, %x : f32, f32
  }
  %loose = affine.parallel (%i, %j) = (0, 0) to (9, 7) reduce ("addf") -> f32 {
    %x = affine.load %random[%i, %j] : memref<9x7xf32>
    affine.yield %x : f32
  }
  return %once, %only, %sum, %max, %loose : memref<2xf32>, f32, f32, f32, f32
}

//--- memory.mlir
memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
// The high bits of these are not an i4's.
memref.global "private" @dirty : memref<1xi8> = dense<0x73>

func.func @f() -> (memref<4xi32>, i4, i4, i1) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  // CHECK: result 0 (4): 2 3 4 5
  %table = memref.get_global @table : memref<2x3xi32>
  %near = memref.alloc() : memref<4xi32, 3>
  %tag = memref.alloca() : memref<1xi32>
  affine.dma_start %table[0, 1], %near[0], %tag[0], %c4 : memref<2x3xi32>, memref<4xi32, 3>, memref<1xi32>
  affine.dma_wait %tag[0], %c4 : memref<1xi32>
  %far = memref.alloc() : memref<4xi32>
  memref.copy %near, %far : memref<4xi32, 3> to memref<4xi32>
  memref.dealloc %near : memref<4xi32, 3>

  // CHECK: result 1 (scalar): 3
  // CHECK: result 2 (scalar): -7
  %bytes = memref.get_global @dirty : memref<1xi8>
  %nibble = memref.view %bytes[%c0][] : memref<1xi8> to memref<i4>
  %six = arith.constant 6 : i4
  %before = memref.atomic_rmw addi %six, %nibble[] : (i4, memref<i4>) -> i4
  %after = memref.atomic_rmw assign %six, %nibble[] : (i4, memref<i4>) -> i4
  // CHECK: result 3 (scalar): 1
  %flag = memref.alloca() : memref<i1>
  %false = arith.constant false
  %true = arith.constant true
  memref.store %false, %flag[] : memref<i1>
  memref.atomic_rmw ori %true, %flag[] : (i1, memref<i1>) -> i1
  %isSet = memref.load %flag[] : memref<i1>
  return %far, %before, %after, %isSet : memref<4xi32>, i4, i4, i1
}

//--- integers.mlir
!Bytes = vector<2x1xi8>
func.func @f(%three: index) -> (index, !Bytes, vector<2x1xi1>, !Bytes, !Bytes, !Bytes) {
  // CHECK: result 0 (scalar): 27
  %power = math.ipowi %three, %three : index
  %byte = arith.index_cast %three : index to i8
  %x = vector.broadcast %byte : i8 to !Bytes
  %y = arith.constant dense<[[-1], [100]]> : !Bytes
  // CHECK: result 1 (2x1): 2 103
  // CHECK: result 2 (2x1): 1 0
  %sum, %carry = arith.addui_extended %x, %y : !Bytes, vector<2x1xi1>
  // CHECK: result 3 (2x1): -3 44
  // CHECK: result 4 (2x1): -1 1
  // CHECK: result 5 (2x1): 2 1
  %signed:2 = arith.mulsi_extended %x, %y : !Bytes
  %unsigned:2 = arith.mului_extended %x, %y : !Bytes
  return %power, %sum, %carry, %signed#0, %signed#1, %unsigned#1
      : index, !Bytes, vector<2x1xi1>, !Bytes, !Bytes, !Bytes
}

//--- extrema.mlir
func.func @f(%zero: f32, %two: f32) -> (vector<5xf128>, vector<5xf128>, f32) {
  %minus = arith.negf %zero : f32
  %nan = arith.divf %zero, %zero : f32
  %a = vector.from_elements %zero, %minus, %two, %nan, %two : vector<5xf32>
  %b = vector.from_elements %minus, %zero, %zero, %two, %nan : vector<5xf32>
  %x = arith.extf %a : vector<5xf32> to vector<5xf128>
  %y = arith.extf %b : vector<5xf32> to vector<5xf128>
  // CHECK: result 0 (5): 0 0 2 NaN NaN
  %max = arith.maximumf %x, %y : vector<5xf128>
  // CHECK: result 1 (5): -0 -0 0 NaN NaN
  %min = arith.minimumf %x, %y : vector<5xf128>
  // CHECK: result 2 (scalar): 2
  %c = vector.from_elements %zero, %two, %minus : vector<3xf32>
  %z = arith.extf %c : vector<3xf32> to vector<3xf128>
  %all = vector.reduction <maximumf>, %z : vector<3xf128> into f128
  %narrow = arith.truncf %all : f128 to f32
  return %max, %min, %narrow : vector<5xf128>, vector<5xf128>, f32
}

//--- softmax.mlir
func.func @f(%random: memref<?x?xf32>) -> memref<2x2xf32> {
  linalg.softmax dimension(0) ins(%random : memref<?x?xf32>) outs(%random : memref<?x?xf32>)
  // CHECK: result 0 (2x2): 0.5 0.5 0 1
  %numbers = arith.constant dense<[[3.0, 3.0], [-500.0, 1.0]]> : vector<2x2xf32>
  %c0 = arith.constant 0 : index
  %a = memref.alloca() : memref<2x2xf32>
  vector.transfer_write %numbers, %a[%c0, %c0] : vector<2x2xf32>, memref<2x2xf32>
  %b = memref.alloc() : memref<2x2xf32>
  linalg.softmax dimension(1) ins(%a : memref<2x2xf32>) outs(%b : memref<2x2xf32>)
  return %b : memref<2x2xf32>
}
