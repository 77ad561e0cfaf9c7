// What the driver would refuse, the simulator does too.

// DEFINE: %{run} = tile-run %s --target=sm_90a --simulate
// RUN: %{run} --input=2x8 --input=4 --input=2 --input=64 --input=232448
// RUN: not %{run} --input=2x8 --input=4 --input=2 --input=64 --input=232449 2>&1 | grep "so much shared memory"
// RUN: not %{run} --input=2x8 --input=4 --input=2 --input=32 --input=0 2>&1 | grep "blocks of another size"
// RUN: not %{run} --input=2x8 --input=3 --input=2 --input=64 --input=0 2>&1 | grep "not made of whole clusters"
// RUN: not %{run} --input=2x9 --input=4 --input=2 --input=64 --input=0 2>&1 | grep "multiples of 16 bytes"
// RUN: not %{run} --input=0x8 --input=4 --input=2 --input=64 --input=0 2>&1 | grep "cannot have a size of 0"

module attributes {gpu.container_module} {
  func.func @launch(%a: memref<?x?xf16>, %blocks: index, %cluster: index, %threads: index, %bytes: i32) {
    %one = arith.constant 1 : index
    %map = tile.tensor_map %a box [8, 8] swizzle 0 : memref<?x?xf16> -> !tile.tensor_map
    gpu.launch_func @kernels::@empty clusters in (%cluster, %one, %one) blocks in (%blocks, %one, %one)
        threads in (%threads, %one, %one) dynamic_shared_memory_size %bytes args(%map : !tile.tensor_map)
    return
  }

  gpu.module @kernels {
    gpu.func @empty(%map: !tile.tensor_map) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      gpu.return
    }
  }
}
