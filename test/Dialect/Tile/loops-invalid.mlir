// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @unknown_kind(%n: index) {
  // expected-error @+1 {{unknown loop kind 'fast'}}
  tile.for %i to %n fast {}
  return
}

// -----

func.func @lanes_at_run_time(%n: index) {
  // expected-error @+1 {{of kind 'vector' needs a constant extent}}
  tile.for %i to %n vector {}
  return
}

// -----

func.func @threads_carry(%n: index) {
  // expected-error @+1 {{of kind 'parallel' cannot carry values}}
  %r = tile.for %i to %n parallel iter_args(%a = %n) -> (index) {
    tile.yield %a : index
  }
  return
}

// -----

func.func @restrict_reshapes(%a: memref<4xf32>) {
  // expected-error @+1 {{cannot view}}
  %b = tile.restrict %a : memref<4xf32> to memref<5xf32>
  return
}
