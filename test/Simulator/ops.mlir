// Upstream's nvvm ops reach the instructions that they stand for, and reports
// name their lines.

// DEFINE: %{run} = tile-run %s --target=sm_90a --simulate --input=%t.npy --input=random
// RUN: %python -c "import numpy; numpy.save('%t.npy', numpy.arange(128, dtype='e').reshape(16, 8) % 7)"
// RUN: %{run} --input=0 --profile --output=%t.a.npy --output=%t.c.npy | FileCheck %s
// RUN: %python -c "import numpy; a = numpy.load('%t.npy'); assert (numpy.load('%t.c.npy') == a @ a[:8].T).all()"
// RUN: not %{run} --input=1 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: %if ptxas %{ tile-compile %s --target=sm_90a --emit=cubin -o %t.cubin %}

!pool = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<64xi32, #gpu.address_space<workgroup>>
!pair = !llvm.struct<(i32, i32)>
!sums = !llvm.struct<(f32, f32, f32, f32)>

module attributes {gpu.container_module} {
  func.func @product(%a: memref<16x8xf16>, %c: memref<16x8xf16>, %skips: i1) {
    %one = arith.constant 1 : index
    %threads = arith.constant 32 : index
    %bytes = arith.constant 2048 : i32
    %from = tile.tensor_map %a box [16, 8] swizzle 0 : memref<16x8xf16> -> !tile.tensor_map
    %to = tile.tensor_map %c box [16, 8] swizzle 0 : memref<16x8xf16> -> !tile.tensor_map
    gpu.launch_func @kernels::@product blocks in (%one, %one, %one) threads in (%threads, %one, %one)
        dynamic_shared_memory_size %bytes
        args(%from : !tile.tensor_map, %to : !tile.tensor_map, %a : memref<16x8xf16>, %skips : i1)
    return
  }

  gpu.module @kernels {
    gpu.func @product(%from: !tile.tensor_map, %to: !tile.tensor_map, %a: memref<16x8xf16>, %skips: i1) kernel {
      %0 = arith.constant 0 : i32
      %1 = arith.constant 1 : i32
      %31 = arith.constant 31 : i32
      %256 = arith.constant 256 : i32
      %all = arith.constant -1 : i32
      %zero = arith.constant 0.0 : f32
      %fromAddress = builtin.unrealized_conversion_cast %from : !tile.tensor_map to !llvm.ptr
      %toAddress = builtin.unrealized_conversion_cast %to : !tile.tensor_map to !llvm.ptr
      %pool = gpu.dynamic_shared_memory : !pool
      %poolIndex = memref.extract_aligned_pointer_as_index %pool : !pool -> index
      %poolBits = arith.index_cast %poolIndex : index to i64
      %boxed = llvm.inttoptr %poolBits : i64 to !llvm.ptr<3>
      %copied = llvm.getelementptr %boxed[256] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i8
      %result = llvm.getelementptr %boxed[512] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i8
      %barrier = llvm.getelementptr %boxed[768] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i8
      %lane = nvvm.read.ptx.sreg.laneid : i32
      %rank = nvvm.read.ptx.sreg.cluster.ctarank : i32

      %isLeader = nvvm.elect.sync -> i1
      scf.if %isLeader {
        nvvm.mbarrier.init %barrier, %1 : !llvm.ptr<3>, i32
        nvvm.fence.mbarrier.init
        %target = llvm.addrspacecast %boxed : !llvm.ptr<3> to !llvm.ptr<7>
        nvvm.cp.async.bulk.tensor.shared.cluster.global %target, %fromAddress, %barrier, box[%0, %0] : !llvm.ptr<7>, !llvm.ptr
        nvvm.mbarrier.arrive.expect_tx %barrier, %256 : !llvm.ptr<3>, i32
      }
      %aIndex = memref.extract_aligned_pointer_as_index %a : memref<16x8xf16> -> index
      %aBits = arith.index_cast %aIndex : index to i64
      %global = llvm.inttoptr %aBits : i64 to !llvm.ptr<1>
      %source = llvm.getelementptr %global[%lane] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i64
      %piece = llvm.getelementptr %copied[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i64
      // CHECK: ops.mlir:[[#@LINE+2]]:7: global cp.async of 8 bytes: 1 requests, 8 sectors (8 at best)
      // CHECK: ops.mlir:[[#@LINE+1]]:7: shared cp.async of 8 bytes: 1 requests, no conflicts
      nvvm.cp.async.shared.global %piece, %source, 8, cache = ca : !llvm.ptr<3>, !llvm.ptr<1>
      nvvm.cp.async.commit.group
      nvvm.cp.async.wait.group 0
      nvvm.cluster.arrive {aligned}
      nvvm.cluster.wait {aligned}
      nvvm.mbarrier.try_wait.parity %barrier, %0, %256 : !llvm.ptr<3>, i32, i32

      %rowOfA = llvm.getelementptr %boxed[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i128
      %rowOfB = llvm.getelementptr %copied[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i128
      // CHECK: ops.mlir:[[#@LINE+1]]:15: shared ldmatrix of 16 bytes: 1 requests, no conflicts
      %left = nvvm.ldmatrix %rowOfA {num = 2 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> !pair
      %right = nvvm.ldmatrix %rowOfB {num = 1 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> i32
      %upper = llvm.extractvalue %left[0] : !pair
      %lower = llvm.extractvalue %left[1] : !pair
      %a0 = llvm.bitcast %upper : i32 to vector<2xf16>
      %a1 = llvm.bitcast %lower : i32 to vector<2xf16>
      %b0 = llvm.bitcast %right : i32 to vector<2xf16>
      %d = nvvm.mma.sync A[%a0, %a1] B[%b0] C[%zero, %zero, %zero, %zero]
          {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>}
          : (vector<2xf16>, vector<2xf16>, f32) -> !sums
      %d0 = llvm.extractvalue %d[0] : !sums
      %d1 = llvm.extractvalue %d[1] : !sums
      %d2 = llvm.extractvalue %d[2] : !sums
      %d3 = llvm.extractvalue %d[3] : !sums
      %sums = vector.from_elements %d0, %d1, %d2, %d3 : vector<4xf32>
      %halves = arith.truncf %sums : vector<4xf32> to vector<4xf16>
      %packed = vector.bitcast %halves : vector<4xf16> to vector<2xi32>
      %top = vector.extract %packed[0] : i32 from vector<2xi32>
      %bottom = vector.extract %packed[1] : i32 from vector<2xi32>

      // Hands `top` to the next lane through every other word, and back by a shuffle.
      %offset = arith.constant 1024 : index
      %two = arith.constant 2 : index
      %words = memref.view %pool[%offset][] : !pool to !words
      %thread = gpu.thread_id x
      %own = arith.muli %thread, %two : index
      %other = arith.xori %own, %two : index
      // CHECK: ops.mlir:[[#@LINE+1]]:7: shared store of 4 bytes: 1 requests, 1 bank conflicts
      memref.store %top, %words[%own] : !words
      scf.if %skips {
      } else {
        nvvm.barrier0
      }
      // RACE: ops.mlir:[[#@LINE+3]]:16: error: {{uninitialised|race}}{{.*}} shared memory at offset 1{{[0-9]+$}}
      // RACE: note: in thread ({{[0-9]+}}, 0, 0) of block (0, 0, 0) of product
      // RACE: error: 'product' returned the status: driver error
      %given = memref.load %words[%other] : !words
      %back = nvvm.shfl.sync bfly %all, %given, %1, %31 : i32 -> i32

      %rowOfC = llvm.getelementptr %result[%lane] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i128
      nvvm.stmatrix %rowOfC, %back, %bottom {layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : !llvm.ptr<3>, i32, i32
      nvvm.bar.warp.sync %all : i32
      scf.if %isLeader {
        nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
        nvvm.cp.async.bulk.tensor.global.shared.cta %toAddress, %result, box[%0, %0] : !llvm.ptr, !llvm.ptr<3>
        nvvm.cp.async.bulk.commit.group
        nvvm.cp.async.bulk.wait_group 0 {read}
        %remote = nvvm.mapa %barrier, %rank : !llvm.ptr<3> -> !llvm.ptr<7>
        nvvm.mbarrier.arrive %remote : !llvm.ptr<7>
        %isOver = nvvm.mbarrier.try_wait %barrier, %1 : !llvm.ptr<3>, i32 -> i1
        cf.assert %isOver, "the arrival ends the phase"
        nvvm.mbarrier.inval %barrier : !llvm.ptr<3>
      }
      // CHECK: kernel product: 2 bank conflicts, 8 sectors (8 at best)
      gpu.return
    }
  }
}
