// RUN: tile-opt %s --split-input-file --tile-import --transform-interpreter --verify-diagnostics | FileCheck %s

// A public constant stays, and what is out of bounds becomes zero.
// CHECK: memref.global constant @w
// CHECK: @w.packed : memref<8xi8>
// CHECK: packed: "0x400000000104020503060000"
module attributes {transform.with_named_sequence} {
  memref.global constant @w : memref<2x3xi8> = dense<[[1, 2, 3], [4, 5, 6]]>
  func.func @transposed(%y: memref<2x3xi8>) {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %w = memref.get_global @w : memref<2x3xi8> {tile.name = "w"}
    tile.for %i to %c2 {
      tile.for %j to %c3 {
        %v = memref.load %w[%i, %j] : memref<2x3xi8>
        memref.store %v, %y[%i, %j] : memref<2x3xi8>
      } {tile.name = "j"}
    } {tile.name = "i"}
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %w = transform.tile.buffer "w" in %root
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    %jo, %ji = transform.tile.split %j factor 2
    %packed = transform.tile.pack_constant %w for %i along %jo, %ji, %i
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  memref.global @w : memref<2xi8> = dense<[1, 2]>
  func.func @variable(%y: memref<2xi8>) {
    %c2 = arith.constant 2 : index
    %w = memref.get_global @w : memref<2xi8> {tile.name = "w"}
    // expected-note @below {{}}
    tile.for %i to %c2 {
      %v = memref.load %w[%i] : memref<2xi8>
      memref.store %v, %y[%i] : memref<2xi8>
    } {tile.name = "i"}
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %w = transform.tile.buffer "w" in %root
    %i = transform.tile.loop "i" in %root
    // expected-error @below {{not a constant global}}
    %packed = transform.tile.pack_constant %w for %i along %i
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  memref.global constant @w : memref<2x2xi8> = dense<[[1, 2], [3, 4]]>
  func.func @shifted(%y: memref<2xi8>, %row: index) {
    %c2 = arith.constant 2 : index
    %w = memref.get_global @w : memref<2x2xi8> {tile.name = "w"}
    tile.for %i to %c2 {
      // expected-note @below {{}}
      %v = memref.load %w[%row, %i] : memref<2x2xi8>
      memref.store %v, %y[%i] : memref<2xi8>
    } {tile.name = "i"}
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %w = transform.tile.buffer "w" in %root
    %i = transform.tile.loop "i" in %root
    // expected-error @below {{not a sum of multiples of the loops listed}}
    %packed = transform.tile.pack_constant %w for %i along %i
    transform.yield
  }
}
