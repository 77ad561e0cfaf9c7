// An address with this many quotients is past what Presburger can be asked
// about, and compiles as written.

// RUN: tile-run %s --check

!a = memref<576x2xf64, #layout.memory<576x2, S[(4,3,2,3,2,8):(25,8,108,-448,224,1)] + 912>>

func.func @exchange(%a: !a, %b: memref<576x2xf64>) {
  affine.for %i = 0 to 576 {
    affine.for %j = 0 to 2 {
      %x = affine.load %a[%i, %j] : !a
      %y = affine.load %b[%i, %j] : memref<576x2xf64>
      affine.store %x, %b[%i, %j] : memref<576x2xf64>
      affine.store %y, %a[%i, %j] : !a
    }
  }
  return
}
