// O = softmax(Q K^T / sqrt(d)) V, for each head, causal or not, at any length.
//
// A block takes 128 queries, and goes through the keys 128 at a time. It keeps
// each row's greatest score so far, and rescales its sums when that rises, so the
// scores never reach memory. On sm_80, 64 keys at a time spare some spills.

// The head size, d, is the last extent of each of these.
!heads = memref<?x?x128xf16>
!queries = memref<128x128xf16>
!keys = memref<128x128xf16>
!sums = !tile.frag<128x128xf32>
!output = !tile.frag<128x128xf16>

// The number of keys at a time is the last of these, and the first of !keys.
#keys = affine_map<() -> (128)>
!scores = !tile.frag<128x128xf32>
!weights = !tile.frag<128x128xf16>
!columns = !tile.frag<1x128xi32>

!column = !tile.frag<128x1xf32>
!rows = !tile.frag<128x1xi32>

// Gives minus infinity where column > min(row + `diagonal`, `last`).
func.func private @hide(%scores: !scores, %diagonal: index, %last: index) -> !scores {
  %lowest = arith.constant 0xFF800000 : f32
  %offset = arith.index_cast %diagonal : index to i32
  %limit = arith.index_cast %last : index to i32
  %rows = tile.iota 0 : !rows
  %columns = tile.iota 1 : !columns
  %visible = tile.map (%score = %scores : !scores, %i = %rows : !rows,
                       %j = %columns : !columns) -> !scores {
    %own = arith.addi %i, %offset : i32
    %end = arith.minsi %own, %limit : i32
    %isHidden = arith.cmpi sgt, %j, %end : i32
    %kept = arith.select %isHidden, %lowest, %score : f32
    tile.yield %kept : f32
  }
  return %visible : !scores
}

func.func @attention(%Q: !heads {llvm.noalias}, %K: !heads {llvm.noalias},
                     %V: !heads {llvm.noalias}, %O: !heads {llvm.noalias},
                     %isCausal: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c128 = arith.constant 128 : index
  %atOnce = affine.apply #keys()
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %heads = memref.dim %Q, %c0 : !heads
  %queryCount = memref.dim %Q, %c1 : !heads
  %keyCount = memref.dim %K, %c1 : !heads
  %blocks = arith.ceildivsi %queryCount, %c128 : index

  // exp(x / sqrt(d)) is exp2(x * scale).
  %log2e = arith.constant 1.44269504 : f32
  %size = memref.dim %Q, %c2 : !heads
  %integer = arith.index_cast %size : index to i32
  %d = arith.sitofp %integer : i32 to f32
  %root = math.sqrt %d : f32
  %scale = arith.divf %log2e, %root : f32

  tile.for %head to %heads block_y warps 8 {
    tile.for %block to %blocks block_x {
      // Under a causal mask the last queries take longest, so they start first.
      %first = affine.apply affine_map<(b)[n] -> ((n - 1 - b) * 128)>(%block)[%blocks]
      %diagonal = arith.select %isCausal, %first, %keyCount : index
      %seen = affine.min affine_map<(d)[n] -> (d + 128, n)>(%diagonal)[%keyCount]
      %steps = arith.ceildivsi %seen, %atOnce : index
      %queries = memref.alloca() : !queries
      tile.copy %Q[%head, %first, %c0] into %queries : !heads, !queries

      %noScores = tile.splat %zero : !scores
      %noSums = tile.splat %zero : !sums
      %noTotal = tile.splat %zero : !column
      %noTop = tile.splat %lowest : !column
      %all:3 = tile.for %step to %steps stages 2
          iter_args(%sums = %noSums, %total = %noTotal, %top = %noTop) -> (!sums, !column, !column) {
        %key = arith.muli %step, %atOnce : index
        %keys = memref.alloca() : !keys
        %values = memref.alloca() : !keys
        tile.copy %K[%head, %key, %c0] into %keys : !heads, !keys
        tile.copy %V[%head, %key, %c0] into %values : !heads, !keys
        %raw = tile.dot %queries, %keys transposed, %noScores : !queries, !keys, !scores

        // Only the last steps pass the diagonal, or the end of the keys.
        %next = arith.addi %key, %atOnce : index
        %clear = arith.minsi %diagonal, %keyCount : index
        %passes = arith.cmpi sgt, %next, %clear : index
        %scores = scf.if %passes -> !scores {
          %offset = arith.subi %diagonal, %key : index
          %last = affine.apply affine_map<(k)[n] -> (n - 1 - k)>(%key)[%keyCount]
          %visible = func.call @hide(%raw, %offset, %last) : (!scores, index, index) -> !scores
          scf.yield %visible : !scores
        } else {
          scf.yield %raw : !scores
        }

        %best = tile.reduce <maxnumf> %scores : !scores to !column
        %newTop = tile.map (%old = %top : !column, %x = %best : !column) -> !column {
          %scaled = arith.mulf %x, %scale : f32
          %most = arith.maxnumf %old, %scaled : f32
          tile.yield %most : f32
        }
        %decay = tile.map (%old = %top : !column, %new = %newTop : !column) -> !column {
          %drop = arith.subf %old, %new : f32
          %factor = math.exp2 %drop fastmath<afn> : f32
          tile.yield %factor : f32
        }
        %exact = tile.map (%x = %scores : !scores, %most = %newTop : !column) -> !scores {
          %shift = arith.negf %most : f32
          %below = math.fma %x, %scale, %shift : f32
          %weight = math.exp2 %below fastmath<afn> : f32
          tile.yield %weight : f32
        }
        %part = tile.reduce <add> %exact : !scores to !column
        %newTotal = tile.map (%old = %total : !column, %factor = %decay : !column,
                              %more = %part : !column) -> !column {
          %sum = math.fma %old, %factor, %more : f32
          tile.yield %sum : f32
        }
        %weights = tile.map (%weight = %exact : !scores) -> !weights {
          %half = arith.truncf %weight : f32 to f16
          tile.yield %half : f16
        }
        %kept = tile.map (%old = %sums : !sums, %factor = %decay : !column) -> !sums {
          %sum = arith.mulf %old, %factor : f32
          tile.yield %sum : f32
        }
        %newSums = tile.dot %weights, %values, %kept : !weights, !keys, !sums
        tile.yield %newSums, %newTotal, %newTop : !sums, !column, !column
      }

      %output = tile.map (%sum = %all#0 : !sums, %total = %all#1 : !column) -> !output {
        %mean = arith.divf %sum, %total fastmath<arcp, afn> : f32
        %half = arith.truncf %mean : f32 to f16
        tile.yield %half : f16
      }
      tile.store %output, %O[%head, %first, %c0] : !heads, !output
    }
  }
  return
}
