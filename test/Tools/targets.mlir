// DEFINE: %{asm} = tile-compile %s --emit=asm --schedule=%S/../Conversion/Inputs/no-schedule.mlir
// RUN: %{asm} --cpu=haswell | FileCheck %s --check-prefix=AVX2
// RUN: %{asm} --cpu=sapphirerapids | FileCheck %s --check-prefix=AVX512
// RUN: %{asm} --cpu=neoverse-n1 | FileCheck %s --check-prefix=NEON
// RUN: tile-compile %s --cpu=neoverse-n1 --emit=obj -o - | llvm-readelf -h - | FileCheck %s --check-prefix=ELF
// ELF: Machine: AArch64

// No processor has the features of both of these, so one must refuse to run.
// RUN: %if x86_64 %{ tile-run %s --entry=tile --cpu=x86-64 --check %}
// RUN: %if x86_64 %{ bash -c "! (tile-run %s --entry=tile --cpu=bdver2 && tile-run %s --entry=tile --cpu=haswell)" 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED %}
// REFUSED: error: 'tile' returned the status: unsupported processor

// The entry point tests the processor before using any of its extensions.
// AVX512-LABEL: tileir_tile:
// AVX512-NOT:     {{[yz]mm}}
// AVX512:         cpuid
// NEON-LABEL:   tileir_tile:
// NEON:           getauxval

// The tile stays in registers, the loop is not unrolled again, and only the ops
// that allow it are fused.
// AVX2-LABEL:   tile.tile:
// AVX2-NOT:       rsp
// AVX2-COUNT-2:   vfmadd{{.*}}ymm
// AVX2-NOT:       {{vfmadd|rsp}}
// AVX2:           .Lfunc_end
// AVX512-LABEL: tile.tile:
// AVX512-NOT:     rsp
// AVX512:         vfmadd{{.*}}zmm
// AVX512-NOT:     {{vfmadd|rsp}}
// AVX512:         .Lfunc_end
// NEON-LABEL:   tile.tile:
// NEON-COUNT-4:   fmla v{{.*}}.4s
// NEON-NOT:       fmla
// NEON:           .Lfunc_end
func.func @tile(%a: memref<4x256xf32>, %b: memref<4x16xf32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c256 = arith.constant 256 : index
  %zero = arith.constant dense<0.0> : vector<16xf32>
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %tile = memref.alloca() : memref<1xvector<16xf32>>
    memref.store %zero, %tile[%c0] : memref<1xvector<16xf32>>
    scf.for %j = %c0 to %c256 step %c16 {
      %x = vector.load %a[%i, %j] : memref<4x256xf32>, vector<16xf32>
      %old = memref.load %tile[%c0] : memref<1xvector<16xf32>>
      %square = arith.mulf %x, %x fastmath<contract> : vector<16xf32>
      %new = arith.addf %square, %old fastmath<contract> : vector<16xf32>
      memref.store %new, %tile[%c0] : memref<1xvector<16xf32>>
    }
    %sum = memref.load %tile[%c0] : memref<1xvector<16xf32>>
    %square = arith.mulf %sum, %sum : vector<16xf32>
    %result = arith.addf %square, %sum : vector<16xf32>
    vector.store %result, %b[%i, %c0] : memref<4x16xf32>, vector<16xf32>
  }
  return
}

// A loop that no schedule touches is still vectorised, at the full width.
// AVX2-LABEL:   tile.plain:
// AVX2:           vpmulld{{.*}}ymm
// AVX512-LABEL: tile.plain:
// AVX512:         vpmulld{{.*}}zmm
// NEON-LABEL:   tile.plain:
// NEON:           mul v{{.*}}.4s
func.func @plain(%a: memref<1024xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1024 : index
  cf.br ^body(%c0 : index)
^body(%i: index):
  %x = memref.load %a[%i] : memref<1024xi32>
  %square = arith.muli %x, %x : i32
  memref.store %square, %a[%i] : memref<1024xi32>
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi slt, %next, %n : index
  cf.cond_br %more, ^body(%next : index), ^done
^done:
  return
}
