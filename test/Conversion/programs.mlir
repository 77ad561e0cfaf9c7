// RUN: tile-run %s --entry=all | FileCheck %s
// The same from bytecode, and with the loops as written.
// RUN: tile-opt %s --emit-bytecode | tile-run --entry=all --check

// Names that the C library has too.
func.func private @malloc(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %isLast = arith.cmpi sle, %n, %one : i64
  cf.cond_br %isLast, ^last, ^more
^last:
  return %one : i64
^more:
  %cell = memref.alloc() : memref<i64>
  memref.store %n, %cell[] : memref<i64>
  %less = arith.subi %n, %one : i64
  %rest = call @malloc(%less) : (i64) -> i64
  %kept = memref.load %cell[] : memref<i64>
  memref.dealloc %cell : memref<i64>
  %product = arith.muli %kept, %rest : i64
  return %product : i64
}
memref.global "private" constant @free : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" constant @blob : memref<2xf32> = dense_resource<two_floats>
memref.global "private" constant @tiny : memref<2xf8E4M3FN> = dense<[1.5, -448.0]>
memref.global @counter : memref<i32> = uninitialized
func.func private @labs(i64) -> i64

func.func private @control(%n: index) -> index {
  %c1 = index.constant 1
  %c2 = index.constant 2
  %c3 = index.constant 3
  %c0 = index.constant 0
  %end:2 = scf.while (%x = %n, %steps = %c0) : (index, index) -> (index, index) {
    %more = index.cmp ne(%x, %c1)
    scf.condition(%more) %x, %steps : index, index
  } do {
  ^bb0(%x: index, %steps: index):
    %parity = index.remu %x, %c2
    %next = scf.index_switch %parity -> index
    case 0 {
      %half = index.ceildivs %x, %c2
      scf.yield %half : index
    }
    default {
      %triple = index.mul %x, %c3
      %odd = index.add %triple, %c1
      scf.yield %odd : index
    }
    %counted = index.add %steps, %c1
    scf.yield %next, %counted : index, index
  }
  return %end#1 : index
}

// On the stack, these buffers would take gigabytes.
func.func private @deep_stack(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.muli %n, %n : index
  %huge = memref.alloca() : memref<4000000xindex>
  %total = scf.for %i = %c0 to %size step %c1 iter_args(%sum = %c0) -> index {
    %got = memref.alloca_scope -> index {
      %varying = memref.alloca(%size) : memref<?xindex>
      %fixed = memref.alloca() : memref<40000xindex>
      memref.store %i, %varying[%i] : memref<?xindex>
      memref.store %i, %fixed[%i] : memref<40000xindex>
      memref.store %i, %huge[%i] : memref<4000000xindex>
      %isFirst = arith.cmpi eq, %i, %c0 : index
      %x = scf.if %isFirst -> index {
        %0 = memref.load %fixed[%c0] : memref<40000xindex>
        scf.yield %0 : index
      } else {
        %0 = memref.load %huge[%c1] : memref<4000000xindex>
        scf.yield %0 : index
      }
      memref.alloca_scope.return %x : index
    }
    %next = arith.addi %sum, %got : index
    scf.yield %next : index
  }
  return %total : index
}

func.func private @views() -> (memref<3x2xi32>, memref<3xi32>, memref<?xi32>, memref<2x3xi32>) {
  %table = memref.get_global @free : memref<2x3xi32>
  %turned = memref.transpose %table (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %a = memref.alloc() : memref<3x2xi32>
  memref.copy %turned, %a : memref<3x2xi32, strided<[1, 3]>> to memref<3x2xi32>

  %backwards = memref.reinterpret_cast %table to offset: [5], sizes: [3], strides: [-2]
      : memref<2x3xi32> to memref<3xi32, strided<[-2], offset: 5>>
  %b = memref.alloc() : memref<3xi32>
  memref.copy %backwards, %b : memref<3xi32, strided<[-2], offset: 5>> to memref<3xi32>

  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %spread = memref.alloc(%c3) : memref<?xi32, strided<[1000], offset: 2>>
  memref.copy %b, %spread : memref<3xi32> to memref<?xi32, strided<[1000], offset: 2>>
  %short = memref.alloc() : memref<3xi32>
  memref.copy %spread, %short : memref<?xi32, strided<[1000], offset: 2>> to memref<3xi32>
  memref.dealloc %spread : memref<?xi32, strided<[1000], offset: 2>>
  %c = memref.realloc %short(%c4) : memref<3xi32> to memref<?xi32>
  %nine = arith.constant 9 : i32
  memref.store %nine, %c[%c3] : memref<?xi32>

  %d = memref.alloc() : memref<2x3xi32>
  %from = memref.cast %table : memref<2x3xi32> to memref<*xi32>
  %to = memref.cast %d : memref<2x3xi32> to memref<*xi32>
  func.call @copy_unranked(%from, %to) : (memref<*xi32>, memref<*xi32>) -> ()
  return %a, %b, %c, %d : memref<3x2xi32>, memref<3xi32>, memref<?xi32>, memref<2x3xi32>
}

func.func private @copy_unranked(%from: memref<*xi32>, %to: memref<*xi32>) {
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  return
}

func.func @all()
    -> (i64, i64, index, index, memref<3x2xi32>, memref<3xi32>, memref<?xi32>, memref<2x3xi32>,
        memref<2xf32>, memref<2xf8E4M3FN>, i128, i5, f128) {
  // CHECK: result 0 (scalar): 120
  %five = arith.constant 5 : i64
  %function = func.constant @malloc : (i64) -> i64
  %factorial = func.call_indirect %function(%five) : (i64) -> i64
  // CHECK: result 1 (scalar): 115
  %negative = arith.subi %five, %factorial : i64
  %absolute = call @labs(%negative) : (i64) -> i64
  // CHECK: result 2 (scalar): 111
  %c27 = arith.constant 27 : index
  %steps = call @control(%c27) : (index) -> index
  // CHECK: result 3 (scalar): 39999
  %c200 = arith.constant 200 : index
  %total = call @deep_stack(%c200) : (index) -> index
  // CHECK: result 4 (3x2): 1 4 2 5 3 6
  // CHECK: result 5 (3): 6 4 2
  // CHECK: result 6 (4): 6 4 2 9
  // CHECK: result 7 (2x3): 1 2 3 4 5 6
  %views:4 = call @views() : () -> (memref<3x2xi32>, memref<3xi32>, memref<?xi32>, memref<2x3xi32>)
  // CHECK: result 8 (2): 1 -2
  %blob = memref.get_global @blob : memref<2xf32>
  // CHECK: result 9 (2): 1.5 -448
  %tiny = memref.get_global @tiny : memref<2xf8E4M3FN>
  // CHECK: result 10 (scalar): -869565217391304347826086957
  %large = arith.constant -100000000000000000000000000000 : i128
  %divisor = arith.extsi %absolute : i64 to i128
  %quotient = arith.floordivsi %large, %divisor : i128
  // CHECK: result 11 (scalar): -13
  %odd = arith.trunci %absolute : i64 to i5
  // CHECK: result 12 (scalar): 10.7238052947636083048141596721542
  %quad = arith.sitofp %absolute : i64 to f128
  %root = math.sqrt %quad : f128
  return %factorial, %absolute, %steps, %total, %views#0, %views#1, %views#2, %views#3, %blob, %tiny,
         %quotient, %odd, %root
      : i64, i64, index, index, memref<3x2xi32>, memref<3xi32>, memref<?xi32>, memref<2x3xi32>,
        memref<2xf32>, memref<2xf8E4M3FN>, i128, i5, f128
}

{-#
  dialect_resources: { builtin: { two_floats: "0x040000000000803F000000C0" } }
#-}
