// y = a x + y, for any length.
func.func @axpy(%a: f32 {tile.name = "a"},
                %x: memref<?xf32> {tile.name = "x"},
                %y: memref<?xf32> {tile.name = "y"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %xi = memref.load %x[%i] : memref<?xf32>
    %yi = memref.load %y[%i] : memref<?xf32>
    %scaled = arith.mulf %a, %xi : f32
    %sum = arith.addf %scaled, %yi : f32
    memref.store %sum, %y[%i] : memref<?xf32>
  }
  return
}

// The sum of each row of a tensor.
func.func @row_sums(%matrix: tensor<?x3xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %matrix, %c0 : tensor<?x3xf32>
  %empty = tensor.empty(%rows) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %sums = linalg.reduce { arith.addf } ins(%matrix : tensor<?x3xf32>)
      outs(%zeros : tensor<?xf32>) dimensions = [1]
  return %sums : tensor<?xf32>
}
