// Four cores take turns, in runs of two samples.
#turns = #layout.map<S[(2,4,2):(2,1@core,1)]>

func.func @filter(%taps: memref<4xf32>, %x: memref<32xf32>,
                  %y: memref<16xf32> {llvm.noalias}) {
  dsp.spread #turns {
  ^bb0(%i: index):
    dsp.repeat 4 {
    ^bb0(%k: index):
      %j = arith.addi %i, %k : index
      %tap = dsp.read %taps[%k] : memref<4xf32>
      %sample = dsp.read %x[%j] : memref<32xf32>
      %sum = dsp.read %y[%i] : memref<16xf32>
      %product = arith.mulf %tap, %sample : f32
      %next = arith.addf %sum, %product : f32
      dsp.write %next, %y[%i] : memref<16xf32>
    }
  }
  return
}

// What dspc prints. Bounds analysis finds the part of %x that is needed:
// CHECK-DAG: reads argument 1 from 0 to 18
// CHECK-DAG: writes argument 2 from 0 to 15
// Promotion keeps the sum in a register:
// CHECK:     dsp.repeat 4 carrying
// CHECK-NOT:   dsp.write
// CHECK:       dsp.next
// On ramps, y[i] = i + sum(k * (i + k)) = 7 i + 14:
// CHECK: output: 14, 21, 28, 35, 42, 49, 56, 63, 70, 77, 84, 91, 98, 105, 112, 119
