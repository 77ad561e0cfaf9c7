// RUN: rm -rf %t && mkdir %t && cd %t
// Import would put the parallel loop in order, so it gets its threads first.
// RUN: tile-opt %s --scf-forall-to-parallel --tile-parallel-to-openmp | tile-compile --emit=obj -o entries.o
// RUN: tile-compile %s --emit=header -o entries.h
// RUN: c++ -fsyntax-only -Wall -Werror -include entries.h -x c++ /dev/null
// RUN: cc -Wall -Werror -I. %S/Inputs/entry-points.c entries.o -Wl,--wrap=malloc,--wrap=free \
// RUN:   -L%llvm_lib -Wl,-rpath,%llvm_lib -lomp -lm
// RUN: env OMP_NUM_THREADS=3 ./a.out

func.func @scalars(%flag: i1, %small: i4, %half: f16, %brain: bf16, %wide: i128, %pair: vector<2xi32>)
    -> (f64, i128, vector<2xi32>) {
  %0 = arith.uitofp %flag : i1 to f64
  %1 = arith.sitofp %small : i4 to f64
  %2 = arith.extf %half : f16 to f64
  %3 = arith.extf %brain : bf16 to f64
  %4 = arith.addf %0, %1 : f64
  %5 = arith.addf %2, %3 : f64
  %sum = arith.mulf %4, %5 : f64
  %square = arith.muli %wide, %wide : i128
  %swapped = vector.shuffle %pair, %pair [1, 0] : vector<2xi32>, vector<2xi32>
  return %sum, %square, %swapped : f64, i128, vector<2xi32>
}

func.func @compact(%from: memref<?x2xi32, strided<[?, ?], offset: ?>>) -> memref<?x2xi32> {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %from, %c0 : memref<?x2xi32, strided<[?, ?], offset: ?>>
  %to = memref.alloc(%rows) : memref<?x2xi32>
  memref.copy %from, %to : memref<?x2xi32, strided<[?, ?], offset: ?>> to memref<?x2xi32>
  return %to : memref<?x2xi32>
}

// The size of the first result is data, and the second is not fresh.
func.func @repeat(%count: memref<i32>) -> (memref<?xi32>, memref<i32>) {
  %value = memref.load %count[] : memref<i32>
  %size = arith.index_cast %value : i32 to index
  %result = memref.alloc(%size) : memref<?xi32>
  linalg.fill ins(%value : i32) outs(%result : memref<?xi32>)
  return %result, %count : memref<?xi32>, memref<i32>
}

func.func private @through_memory(%value: index, %limit: index) -> index attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %size = arith.addi %value, %c1 : index
  %buffer = memref.alloc(%size) : memref<?xindex>
  %isSmall = arith.cmpi slt, %value, %limit : index
  cf.assert %isSmall, "the value is too large"
  memref.store %value, %buffer[%value] : memref<?xindex>
  %loaded = memref.load %buffer[%value] : memref<?xindex>
  memref.dealloc %buffer : memref<?xindex>
  return %loaded : index
}

// Allocates before a parallel loop, in it, and in a function that it calls.
func.func @iota(%out: memref<8xindex>, %limit: index) {
  %outer = memref.alloc(%limit) : memref<?xindex>
  %c0 = arith.constant 0 : index
  memref.store %limit, %outer[%c0] : memref<?xindex>
  scf.forall (%i) in (8) {
    %inner = memref.alloc() : memref<100000xindex>
    %bound = memref.load %outer[%c0] : memref<?xindex>
    %value = func.call @through_memory(%i, %bound) : (index, index) -> index
    memref.store %value, %inner[%i] : memref<100000xindex>
    %loaded = memref.load %inner[%value] : memref<100000xindex>
    memref.store %loaded, %out[%i] : memref<8xindex>
    memref.dealloc %inner : memref<100000xindex>
  }
  memref.dealloc %outer : memref<?xindex>
  return
}

func.func @"odd \0A#error name\\"(%x: i32 {tile.name = "int); */ \0A#error"}) -> i32 {
  return %x : i32
}

func.func @product(%a: tensor<?x?xi32>, %x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %result = linalg.matvec ins(%a, %x : tensor<?x?xi32>, tensor<?xi32>) outs(%y : tensor<?xi32>) -> tensor<?xi32>
  return %result : tensor<?xi32>
}

func.func @rank(%any: memref<*xf32>) -> index {
  %rank = memref.rank %any : memref<*xf32>
  return %rank : index
}
