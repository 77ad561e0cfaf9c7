// The mock driver knows these kernels by name, so their bodies don't matter.
module attributes {gpu.container_module} {
  func.func private @launch(%x: f32, %in: memref<?xf32>, %out: memref<?xf32>) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %size = memref.dim %in, %zero : memref<?xf32>
    gpu.launch_func @kernels::@scale blocks in (%size, %one, %one) threads in (%one, %one, %one)
        args(%x : f32, %in : memref<?xf32>, %out : memref<?xf32>)
    return
  }

  // Has a temporary and a result.
  func.func @twice(%x: f32, %in: memref<?xf32>) -> memref<?xf32> {
    %zero = arith.constant 0 : index
    %size = memref.dim %in, %zero : memref<?xf32>
    %out = gpu.alloc(%size) : memref<?xf32>
    %between = gpu.alloc(%size) : memref<?xf32>
    call @launch(%x, %in, %between) : (f32, memref<?xf32>, memref<?xf32>) -> ()
    call @launch(%x, %between, %out) : (f32, memref<?xf32>, memref<?xf32>) -> ()
    gpu.dealloc %between : memref<?xf32>
    return %out : memref<?xf32>
  }

  func.func @read(%cell: memref<f32>) -> f32 {
    %copy = memref.alloca() : memref<f32>
    gpu.memcpy %copy, %cell : memref<f32>, memref<f32>
    %x = memref.load %copy[] : memref<f32>
    return %x : f32
  }

  func.func @hopper(%a: memref<?x?xf16, strided<[?, 1], offset: 8>>, %tag: i8) {
    %one = arith.constant 1 : index
    %two = arith.constant 2 : index
    %threads = arith.constant 384 : index
    %bytes = arith.constant 200000 : i32
    %blocks = tile.multiprocessors : index
    %map = tile.tensor_map %a box [32, 64] swizzle 128
        : memref<?x?xf16, strided<[?, 1], offset: 8>> -> !tile.tensor_map
    gpu.launch_func @kernels::@tiles clusters in (%two, %one, %one) blocks in (%blocks, %one, %one)
        threads in (%threads, %one, %one) dynamic_shared_memory_size %bytes
        args(%map : !tile.tensor_map, %tag : i8)
    return
  }

  gpu.module @kernels {
    gpu.func @scale(%x: f32, %in: memref<?xf32>, %out: memref<?xf32>) kernel {
      gpu.return
    }
    gpu.func @tiles(%map: !tile.tensor_map, %tag: i8) kernel attributes {
        known_block_size = array<i32: 384, 1, 1>, known_cluster_size = array<i32: 2, 1, 1>,
        nvvm.minctasm = 1 : i32} {
      %address = builtin.unrealized_conversion_cast %map : !tile.tensor_map to !llvm.ptr
      nvvm.prefetch tensormap, %address : !llvm.ptr
      gpu.return
    }
  }
}
