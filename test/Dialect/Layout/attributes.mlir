// RUN: tile-opt %s --verify-roundtrip --mlir-print-local-scope | FileCheck %s
// RUN: tile-opt %s --canonicalize | FileCheck %s --check-prefix=FOLD

// CHECK-LABEL: func private @attributes
// CHECK-SAME: a = #layout.map<S[(8,4):(1@laneid,1)] + R[4:8@laneid] + 2@warpid + -1>
// CHECK-SAME: b = #layout.map<swizzle(3,3,3,outer)>
// CHECK-SAME: c = #layout.map<compose(swizzle(3,2,3), S[(8,32):(32,1)])>
func.func private @attributes() attributes {
  a = #layout.map<-1 + R[4:8@laneid] + S[(8, 4):("laneid", 1)] + 2@warpid>,
  b = #layout.map<swizzle(3, 3, 3, outer)>,
  c = #layout.map<compose(swizzle(3,2,3), S[8,32])>}

// CHECK-LABEL: func private @memrefs
// CHECK-SAME: #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>
// CHECK-SAME: #layout.memory<64x64, swizzle(3,3,3)>, 3>
// CHECK-SAME: #layout.memory<4, S[4:-1] + 8*?offset + 3, storage = f16>
// CHECK-SAME: #layout.memory<3x2, S[(3,2):(2,3)]>
func.func private @memrefs(
  memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>,
  memref<64x64xf16, #layout.memory<64x64, swizzle(3,3,3)>, 3>,
  memref<4xi32, #layout.memory<4, S[4:-1] + 3 + 8*?offset, storage = f16>>,
  memref<3x2xi8, #layout.memory<3x2, S[(3,2):(2,3)]>>)

#acc = #layout.map<S[(2,8,4,2):(2,4@laneid,1@laneid,1)]>

// CHECK-LABEL: func @apply
// CHECK: layout.apply #layout.map<{{.*}}>[%{{.*}}, %{{.*}}] in [16, 8] on "laneid"
// FOLD-LABEL: func @apply
// FOLD-SAME: (%[[I:.*]]: index)
// FOLD-DAG: %[[LANE:.*]] = arith.constant 5 :
// FOLD-DAG: %[[REGISTER:.*]] = arith.constant 3 :
// FOLD-DAG: %[[ZERO:.*]] = arith.constant 0 :
// FOLD: %[[OUTSIDE:.*]] = layout.apply
// FOLD: return %[[LANE]], %[[REGISTER]], %[[ZERO]], %[[I]], %[[OUTSIDE]]
func.func @apply(%i: index) -> (index, index, index, index, index) {
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %lane = layout.apply #acc[%c9, %c3] in [16, 8] on "laneid"
  %register = layout.apply #acc[%c9, %c3] in [16, 8]
  %warp = layout.apply #acc[%i, %i] in [16, 8] on "warpid"
  %same = layout.apply #layout.map<S[4,2,8]>[%i] in [64]
  %outside = layout.apply #acc[%c9, %c9] in [16, 8]
  return %lane, %register, %warp, %same, %outside : index, index, index, index, index
}
