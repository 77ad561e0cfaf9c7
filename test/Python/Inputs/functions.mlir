!row = memref<?xf32>
!view = memref<?x?xf32, strided<[?, ?], offset: ?>>

func.func @scale(%a: f32 {tile.name = "a"}, %x: !row {tile.name = "x"},
                 %y: !row {tile.name = "y", llvm.noalias}) {
  linalg.map ins(%x : !row) outs(%y : !row) (%v: f32, %old: f32) {
    %w = arith.mulf %a, %v : f32
    linalg.yield %w : f32
  }
  return
}

func.func @copy(%x: !view, %y: memref<?x3xf32>) {
  linalg.copy ins(%x : !view) outs(%y : memref<?x3xf32>)
  return
}

func.func @twice(%x: tensor<?xbf16>) -> tensor<?xbf16> {
  %y = arith.addf %x, %x : tensor<?xbf16>
  return %y : tensor<?xbf16>
}

func.func @square(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %y = arith.muli %x, %x : tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

func.func @scalars(%a: i1, %b: i8, %c: index, %d: f16, %e: vector<3xf64>)
    -> (i1, i8, index, f16, vector<3xf64>) {
  return %a, %b, %c, %d, %e : i1, i8, index, f16, vector<3xf64>
}

func.func @second(%x: memref<4xf32, strided<[2], offset: 5>>) -> f32 {
  %one = arith.constant 1 : index
  %v = memref.load %x[%one] : memref<4xf32, strided<[2], offset: 5>>
  return %v : f32
}

memref.global "private" constant @table : memref<2xi64> = dense<[7, 8]>

func.func @aliases(%x: !row) -> (!row, memref<2xi64>, memref<2xi64>, memref<2xi64>) {
  %table = memref.get_global @table : memref<2xi64>
  %new = memref.alloc() : memref<2xi64>
  memref.copy %table, %new : memref<2xi64> to memref<2xi64>
  return %x, %table, %new, %new : !row, memref<2xi64>, memref<2xi64>, memref<2xi64>
}

func.func @"must.hold"(%condition: i1) {
  cf.assert %condition, "it does not"
  return
}

// Says that it has started, then waits to be told to stop.
func.func @wait(%flags: memref<2xi32>) {
  %started = arith.constant 0 : index
  %stop = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %old = memref.atomic_rmw assign %one, %flags[%started] : (i32, memref<2xi32>) -> i32
  scf.while : () -> () {
    %flag = memref.atomic_rmw addi %zero, %flags[%stop] : (i32, memref<2xi32>) -> i32
    %waits = arith.cmpi eq, %flag, %zero : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}

func.func @unranked(%x: memref<*xf32>) {
  return
}
