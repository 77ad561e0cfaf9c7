// RUN: tile-opt %s --tile-approximate-math | FileCheck %s \
// RUN:   --implicit-check-not=reassoc --implicit-check-not='fastmath<fast>' \
// RUN:   --implicit-check-not=math.fma

// CHECK-LABEL: @needs_afn
// CHECK-NEXT: math.exp
// CHECK-NEXT: math.tanh {{.*}} fastmath<contract>
func.func @needs_afn(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.tanh %0 fastmath<contract> : f32
  return %1 : f32
}

// CHECK-LABEL: @drops_other_flags
// CHECK-NOT: math.exp
// CHECK: return
func.func @drops_other_flags(%x: vector<2x4xf64>) -> vector<2x4xf64> {
  %0 = math.exp %x fastmath<fast> : vector<2x4xf64>
  return %0 : vector<2x4xf64>
}

// CHECK-LABEL: @widens_bf16
// CHECK-NEXT: arith.extf {{.*}} to vector<[4]xf32>
// CHECK-NOT: math.log
// CHECK: arith.truncf {{.*}} to vector<[4]xbf16>
func.func @widens_bf16(%x: vector<[4]xbf16>) -> vector<[4]xbf16> {
  %0 = math.log %x fastmath<afn> : vector<[4]xbf16>
  return %0 : vector<[4]xbf16>
}

// CHECK-LABEL: @leaves_the_rest
// CHECK-NEXT: math.exp
// CHECK-NEXT: math.exp
// CHECK-NEXT: arith.remf
// CHECK-NEXT: math.sin
func.func @leaves_the_rest(%x: f80, %y: tensor<4xf32>, %z: f32) {
  %0 = math.exp %x fastmath<afn> : f80
  %1 = math.exp %y fastmath<afn> : tensor<4xf32>
  %2 = arith.remf %z, %z fastmath<afn> : f32
  %3 = math.sin %z fastmath<afn> : f32
  return
}
