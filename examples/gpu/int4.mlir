// Y = X * W^T, for up to 16 rows of X and weights of 4 bits, which are unpacked in
// registers. The weights are the first factor of the product, since tensor cores
// can take that one from registers, and 16 is then the narrow side.
//
// A word of W holds 8 weights of a row, each plus 8: weight 2j is in bits 4j to
// 4j + 3, and weight 2j + 1 sixteen bits higher. One shift and one mask then give
// a pair. Weights 128g to 128g + 127 of row n are multiplied by Scales[g, n].

!halves = memref<?x?xf16>
!words = memref<?x?xi32>
!packed = !tile.frag<64x16x1x1xi32>
!pairs = !tile.frag<1x1x4x1xi32>
!sides = !tile.frag<1x1x1x2xi32>
!unpacked = !tile.frag<64x16x4x2xf16>
!weights = !tile.frag<64x128xf16>
!inputs = !tile.frag<16x128xf16>
!sums = !tile.frag<64x16xf32>

func.func private @unpack(%words: !tile.frag<64x16xi32>) -> !weights {
  %c4 = arith.constant 4 : i32
  %c16 = arith.constant 16 : i32
  %nibbles = arith.constant 0x000F000F : i32
  // In the low bits of the f16 1024, a nibble is added to it.
  %exponents = arith.constant 0x64006400 : i32
  %bias = arith.constant 1032.0 : f16
  %packed = tile.shape_cast %words : !tile.frag<64x16xi32> to !packed
  %pairs = tile.iota 2 : !pairs
  %sides = tile.iota 3 : !sides
  %unpacked = tile.map (%word = %packed : !packed, %pair = %pairs : !pairs,
                        %side = %sides : !sides) -> !unpacked {
    %toPair = arith.muli %pair, %c4 : i32
    %shifted = arith.shrui %word, %toPair : i32
    %masked = arith.andi %shifted, %nibbles : i32
    %both = arith.ori %masked, %exponents : i32
    %toSide = arith.muli %side, %c16 : i32
    %own = arith.shrui %both, %toSide : i32
    %bits = arith.trunci %own : i32 to i16
    %biased = arith.bitcast %bits : i16 to f16
    %weight = arith.subf %biased, %bias : f16
    tile.yield %weight : f16
  }
  %weights = tile.shape_cast %unpacked : !unpacked to !weights
  return %weights : !weights
}

func.func @int4(%X: !halves {llvm.noalias}, %W: !words {llvm.noalias},
                %Scales: !halves {llvm.noalias}, %Y: !halves {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %X, %c0 : !halves
  %n = memref.dim %W, %c0 : !words
  %groups = memref.dim %Scales, %c0 : !halves
  %fits = arith.cmpi sle, %m, %c16 : index
  cf.assert %fits, "X has at most 16 rows"
  %blocks = arith.ceildivsi %n, %c64 : index

  tile.for %block to %blocks block_x warps 4 {
    %row = arith.muli %block, %c64 : index
    %zeros = tile.splat %zero : !sums
    %sums = tile.for %group to %groups stages 10 iter_args(%sofar = %zeros) -> (!sums) {
      %word = arith.muli %group, %c16 : index
      %depth = arith.muli %group, %c128 : index
      %words = tile.load %W[%row, %word] : !words, !tile.frag<64x16xi32>
      %x = tile.load %X[%c0, %depth] : !halves, !inputs
      %scales = tile.load %Scales[%group, %row] along [1, 0] : !halves, !tile.frag<64x1xf16>
      %weights = func.call @unpack(%words) : (!tile.frag<64x16xi32>) -> !weights
      %parts = tile.dot %weights, %x transposed, %zeros : !weights, !inputs, !sums
      // Scaling a group's sums is less work than scaling its weights.
      %next = tile.map (%old = %sofar : !sums, %part = %parts : !sums,
                        %scale = %scales : !tile.frag<64x1xf16>) -> !sums {
        %wide = arith.extf %scale : f16 to f32
        %sum = math.fma %part, %wide, %old : f32
        tile.yield %sum : f32
      }
      tile.yield %next : !sums
    }
    %y = tile.map (%sum = %sums : !sums) -> !tile.frag<64x16xf16> {
      %half = arith.truncf %sum : f32 to f16
      tile.yield %half : f16
    }
    tile.store %y, %Y[%c0, %row] along [1, 0] : !halves, !tile.frag<64x16xf16>
  }
  return
}
