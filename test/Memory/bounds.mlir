// RUN: %python %S/Inputs/check_analyses.py %s

// All that is printed has to hold for every traced run. The `expect` lines add:
//   SCOPE BUFFER KIND [low:high] | ... [exact]   no more, and no larger, boxes
//   reads ..., writes ...                        the buffers
//   access ID offset E normal [size:stride]...   a normal form
//   deps KIND:FROM>TO@CARRIER ...                no other dependence
//   untraced                                     too large to run

func.func private @opaque(memref<8xi32>)

// ---- Bounds inference

// expect: @ arg0 read [0:99] exact; @ arg1 write [0:99] exact; @ arg0 write none; @ arg1 read none
func.func @inference_1(%A: memref<128xf32>, %B: memref<128xf32>) {
  %c0 = arith.constant 0 : index
  %c100 = arith.constant 100 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c100 step %c1 {
    %0 = memref.load %A[%i] : memref<128xf32>
    memref.store %0, %B[%i] : memref<128xf32>
  }
  return
}

// expect: @ arg0 read [0:arg2 - 1] exact; @ arg1 write [0:arg2 - 1] exact
func.func @inference_2(%A: memref<?xf32>, %B: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %0 = memref.load %A[%i] : memref<?xf32>
    memref.store %0, %B[%i] : memref<?xf32>
  }
  return
}

// expect: @ arg0 read [0:109] exact; @ arg1 write [0:99] exact
func.func @inference_3(%A: memref<128xf32>, %B: memref<128xf32>) {
  affine.for %i = 0 to 100 {
    %0 = affine.load %A[%i] : memref<128xf32>
    %1 = affine.load %A[%i + 10] : memref<128xf32>
    %2 = arith.mulf %0, %1 : f32
    affine.store %2, %B[%i] : memref<128xf32>
  }
  return
}

// expect: untraced; rows arg0 read [0:199][0:319] exact; rows arg1 read [0:199][0:319] exact; rows arg2 write [0:199][0:319] exact; columns arg0 read [iv0:iv0][0:319] exact; columns arg1 read [iv0:iv0][0:319] exact; columns arg2 write [iv0:iv0][0:319] exact; columns.body arg0 read [iv0:iv0][iv1:iv1] exact; columns.body arg1 read [iv0:iv0][iv1:iv1] exact; columns.body arg2 write [iv0:iv0][iv1:iv1] exact; rows arg1 write none
func.func @inference_4(%A: memref<201x321xi32>, %B: memref<201x321xi32>, %C: memref<201x321xi32>) {
  affine.for %y = 0 to 200 {
    affine.for %x = 0 to 320 {
      %0 = arith.muli %x, %y : index
      %1 = arith.index_cast %0 : index to i32
      affine.store %1, %B[%y, %x] : memref<201x321xi32>
    }
  }
  affine.for %y_1 = 0 to 200 {
    affine.for %x_1 = 0 to 320 {
      %2 = affine.load %A[%y_1, %x_1] : memref<201x321xi32>
      %3 = affine.load %B[%y_1, %x_1] : memref<201x321xi32>
      %4 = arith.muli %2, %3 : i32
      affine.store %4, %C[%y_1, %x_1] : memref<201x321xi32>
    } {tile.scope = "columns"}
  } {tile.scope = "rows"}
  return
}

// expect: outer arg0 read [0:95] exact; outer arg1 write [0:95] exact; tail arg0 read [96:99] exact; tail arg1 write [96:99] exact; @ arg0 read [0:99] exact
func.func @inference_5(%A: memref<128xf32>, %B: memref<128xf32>) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c4 = arith.constant 4 : index
  %c96 = arith.constant 96 : index
  scf.for %o = %c0 to %c6 step %c1 {
    scf.for %i = %c0 to %c16 step %c1 {
      %0 = arith.muli %o, %c16 : index
      %1 = arith.addi %0, %i : index
      %2 = memref.load %A[%1] : memref<128xf32>
      %3 = arith.muli %o, %c16 : index
      %4 = arith.addi %3, %i : index
      memref.store %2, %B[%4] : memref<128xf32>
    }
  } {tile.scope = "outer"}
  scf.for %t = %c0 to %c4 step %c1 {
    %5 = arith.addi %t, %c96 : index
    %6 = memref.load %A[%5] : memref<128xf32>
    %7 = arith.addi %t, %c96 : index
    memref.store %6, %B[%7] : memref<128xf32>
  } {tile.scope = "tail"}
  return
}

// expect: untraced; rows arg0 read [100:119][100:131] exact; rows arg1 read [0:38][0:155]; rows arg2 write [0:19][0:31] exact; columns arg0 read [iv0 + 100:iv0 + 100][100:131] exact; columns arg1 read [2 * iv0:2 * iv0][0:155]; columns arg2 write [iv0:iv0][0:31] exact; columns.body arg0 read [iv0 + 100:iv0 + 100][iv1 + 100:iv1 + 100] exact; columns.body arg1 read [2 * iv0:2 * iv0][5 * iv1:5 * iv1] exact; columns.body arg2 write [iv0:iv0][iv1:iv1] exact
func.func @inference_6(%A: memref<200x320xi32>, %B: memref<200x320xi32>, %C: memref<24x40xi32>) {
  affine.for %y = 0 to 200 {
    affine.for %x = 0 to 320 {
      %0 = arith.muli %x, %y : index
      %1 = arith.index_cast %0 : index to i32
      affine.store %1, %B[%y, %x] : memref<200x320xi32>
    }
  }
  affine.for %y_1 = 0 to 20 {
    affine.for %x_1 = 0 to 32 {
      %2 = affine.load %A[%y_1 + 100, %x_1 + 100] : memref<200x320xi32>
      %3 = affine.load %B[%y_1 * 2, %x_1 * 5] : memref<200x320xi32>
      %4 = arith.muli %2, %3 : i32
      affine.store %4, %C[%y_1, %x_1] : memref<24x40xi32>
    } {tile.scope = "columns"}
  } {tile.scope = "rows"}
  return
}

// expect: first arg0 read [0:2] exact; first arg1 write [0:2] exact; second arg0 read [4:6] exact; second arg2 write [0:2] exact; @ arg0 read [0:2] | [4:6] exact; @ arg1 write [0:2] exact; @ arg2 write [0:2] exact
func.func @inference_non_overlapping(%A: memref<10xf32>, %B: memref<10xf32>, %C: memref<10xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %x = %c0 to %c3 step %c1 {
    %0 = memref.load %A[%x] : memref<10xf32>
    memref.store %0, %B[%x] : memref<10xf32>
  } {tile.scope = "first"}
  scf.for %x_1 = %c0 to %c3 step %c1 {
    %1 = arith.addi %x_1, %c4 : index
    %2 = memref.load %A[%1] : memref<10xf32>
    memref.store %2, %C[%x_1] : memref<10xf32>
  } {tile.scope = "second"}
  return
}

// expect: first arg0 read [0:5] exact; first arg1 write [0:5] exact; second arg0 read [6:11] exact; second arg2 write [0:5] exact; @ arg0 read [0:11] exact; @ arg1 write [0:5] exact; @ arg2 write [0:5] exact
func.func @inference_adjacent(%A: memref<20xf32>, %B: memref<20xf32>, %C: memref<20xf32>) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %c1 = arith.constant 1 : index
  scf.for %x = %c0 to %c6 step %c1 {
    %0 = memref.load %A[%x] : memref<20xf32>
    memref.store %0, %B[%x] : memref<20xf32>
  } {tile.scope = "first"}
  scf.for %x_1 = %c0 to %c6 step %c1 {
    %1 = arith.addi %x_1, %c6 : index
    %2 = memref.load %A[%1] : memref<20xf32>
    memref.store %2, %C[%x_1] : memref<20xf32>
  } {tile.scope = "second"}
  return
}

// ---- Merging

// expect: @ arg0 read [1:3] | [5:7] | [9:9] exact
func.func @merge_disjoint(%A: memref<12xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c1 to %c4 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c5 to %c8 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  scf.for %i_2 = %c9 to %c10 step %c1 {
    %2 = memref.load %A[%i_2] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [1:7] exact
func.func @merge_first_encloses(%A: memref<12xi32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  scf.for %i = %c1 to %c8 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c3 to %c7 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [1:7] exact
func.func @merge_second_encloses(%A: memref<12xi32>) {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c3 to %c7 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c1 to %c8 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [3:7] exact
func.func @merge_low_overlap(%A: memref<12xi32>) {
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  scf.for %i = %c5 to %c8 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c3 to %c7 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [2:6] exact
func.func @merge_high_overlap(%A: memref<12xi32>) {
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  scf.for %i = %c2 to %c6 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c4 to %c7 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [4:6] exact
func.func @merge_equal(%A: memref<12xi32>) {
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c4 to %c7 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c4 to %c7 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [1:7] exact; @ arg0 write [3:9] exact
func.func @merge_kinds_stay_apart(%A: memref<12xi32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %c1_i32 = arith.constant 1 : i32
  scf.for %i = %c1 to %c8 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c3 to %c10 step %c1 {
    memref.store %c1_i32, %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [1:7] exact; @ arg0 write [3:8] exact
func.func @merge_kinds_interleaved(%A: memref<12xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c1_i32 = arith.constant 1 : i32
  %c6 = arith.constant 6 : index
  %c9 = arith.constant 9 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c4 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c3 to %c5 step %c1 {
    memref.store %c1_i32, %A[%i_1] : memref<12xi32>
  }
  scf.for %i_2 = %c3 to %c6 step %c1 {
    %1 = memref.load %A[%i_2] : memref<12xi32>
  }
  scf.for %i_3 = %c4 to %c9 step %c1 {
    memref.store %c1_i32, %A[%i_3] : memref<12xi32>
  }
  scf.for %i_4 = %c5 to %c8 step %c1 {
    %2 = memref.load %A[%i_4] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [1:3][1:3] | [5:9][5:9] exact
func.func @merge_2d_disjoint(%A: memref<12x12xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c1 to %c4 step %c1 {
    scf.for %j = %c1 to %c4 step %c1 {
      %0 = memref.load %A[%i, %j] : memref<12x12xi32>
    }
  }
  scf.for %i_1 = %c5 to %c10 step %c1 {
    scf.for %j_1 = %c5 to %c10 step %c1 {
      %1 = memref.load %A[%i_1, %j_1] : memref<12x12xi32>
    }
  }
  return
}

// expect: @ arg0 read [1:3][1:3] | [2:9][5:9] exact
func.func @merge_2d_rows_overlap(%A: memref<12x12xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %c1 to %c4 step %c1 {
    scf.for %j = %c1 to %c4 step %c1 {
      %0 = memref.load %A[%i, %j] : memref<12x12xi32>
    }
  }
  scf.for %i_1 = %c2 to %c10 step %c1 {
    scf.for %j_1 = %c5 to %c10 step %c1 {
      %1 = memref.load %A[%i_1, %j_1] : memref<12x12xi32>
    }
  }
  return
}

// expect: @ arg0 read [1:3][1:3] | [5:9][2:9] exact
func.func @merge_2d_columns_overlap(%A: memref<12x12xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c1 to %c4 step %c1 {
    scf.for %j = %c1 to %c4 step %c1 {
      %0 = memref.load %A[%i, %j] : memref<12x12xi32>
    }
  }
  scf.for %i_1 = %c5 to %c10 step %c1 {
    scf.for %j_1 = %c2 to %c10 step %c1 {
      %1 = memref.load %A[%i_1, %j_1] : memref<12x12xi32>
    }
  }
  return
}

// expect: @ arg0 read [1:6][1:3] | [4:9][2:7] exact
func.func @merge_2d_both_overlap(%A: memref<12x12xi32>) {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c7 step %c1 {
    scf.for %j = %c1 to %c4 step %c1 {
      %0 = memref.load %A[%i, %j] : memref<12x12xi32>
    }
  }
  scf.for %i_1 = %c4 to %c10 step %c1 {
    scf.for %j_1 = %c2 to %c8 step %c1 {
      %1 = memref.load %A[%i_1, %j_1] : memref<12x12xi32>
    }
  }
  return
}

// expect: @ arg0 read [1:9] exact
func.func @merge_adjacent(%A: memref<12xi32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c1 to %c5 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c5 to %c10 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [1:9] exact
func.func @merge_adjacent_reversed(%A: memref<12xi32>) {
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c5 to %c10 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c1 to %c5 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [1:4] | [6:9] exact
func.func @merge_gap_of_one(%A: memref<12xi32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c1 to %c5 step %c1 {
    %0 = memref.load %A[%i] : memref<12xi32>
  }
  scf.for %i_1 = %c6 to %c10 step %c1 {
    %1 = memref.load %A[%i_1] : memref<12xi32>
  }
  return
}

// expect: @ arg0 read [arg4:arg3] | [arg1:arg2] exact
func.func @merge_symbolic_unrelated(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %0 = arith.addi %Z, %c1 : index
  scf.for %i = %W to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %X to %2 step %c1 {
    %3 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1 - 5:arg2 + 10] exact
func.func @merge_symbolic_enclosing(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  %0 = arith.addi %Y, %c1 : index
  scf.for %i = %X to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.subi %X, %c5 : index
  %3 = arith.addi %Y, %c10 : index
  %4 = arith.addi %3, %c1 : index
  scf.for %i_1 = %2 to %4 step %c1 {
    %5 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1:arg2] | [arg1 + 5:arg2 + 10] exact
func.func @merge_symbolic_shifted(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index
  %0 = arith.addi %Y, %c1 : index
  scf.for %i = %X to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.addi %X, %c5 : index
  %3 = arith.addi %Y, %c10 : index
  %4 = arith.addi %3, %c1 : index
  scf.for %i_1 = %2 to %4 step %c1 {
    %5 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1:4] | [6:arg2] exact
func.func @merge_symbolic_gap(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c5 = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %i = %X to %c5 step %c1 {
    %0 = memref.load %A[%i] : memref<32xi32>
  }
  %1 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %c6 to %1 step %c1 {
    %2 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1:6] | [4:arg2] exact
func.func @merge_symbolic_crossing(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c7 = arith.constant 7 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %X to %c7 step %c1 {
    %0 = memref.load %A[%i] : memref<32xi32>
  }
  %1 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %c4 to %1 step %c1 {
    %2 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1:max(arg2, arg3)] exact
func.func @merge_symbolic_same_low(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %0 = arith.addi %Z, %c1 : index
  scf.for %i = %X to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %X to %2 step %c1 {
    %3 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [min(arg1, arg3):arg2] exact
func.func @merge_symbolic_same_high(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %0 = arith.addi %Y, %c1 : index
  scf.for %i = %X to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %Z to %2 step %c1 {
    %3 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1 + 1:arg3] | [arg1:arg2] exact
func.func @merge_symbolic_lows_one_apart(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %0 = arith.addi %X, %c1 : index
  %1 = arith.addi %Z, %c1 : index
  scf.for %i = %0 to %1 step %c1 {
    %2 = memref.load %A[%i] : memref<32xi32>
  }
  %3 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %X to %3 step %c1 {
    %4 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1:arg2] | [arg3:arg2 - 1] exact
func.func @merge_symbolic_highs_one_apart(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %0 = arith.addi %Y, %c1 : index
  scf.for %i = %X to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.subi %Y, %c1 : index
  %3 = arith.addi %2, %c1 : index
  scf.for %i_1 = %Z to %3 step %c1 {
    %4 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1 + 2:arg3] | [arg1:arg2 - 1] exact
func.func @merge_symbolic_lows_two_apart(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.addi %X, %c2 : index
  %1 = arith.addi %Z, %c1 : index
  scf.for %i = %0 to %1 step %c1 {
    %2 = memref.load %A[%i] : memref<32xi32>
  }
  %3 = arith.subi %Y, %c1 : index
  %4 = arith.addi %3, %c1 : index
  scf.for %i_1 = %X to %4 step %c1 {
    %5 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1:arg2] | [arg3:arg2 - 2] exact
func.func @merge_symbolic_highs_two_apart(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = arith.addi %Y, %c1 : index
  scf.for %i = %X to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.subi %Y, %c2 : index
  %3 = arith.addi %2, %c1 : index
  scf.for %i_1 = %Z to %3 step %c1 {
    %4 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [min(arg1, 6):max(arg2, 5)] exact
func.func @merge_symbolic_adjacent(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c6 = arith.constant 6 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %X to %c6 step %c1 {
    %0 = memref.load %A[%i] : memref<32xi32>
  }
  %1 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %c6 to %1 step %c1 {
    %2 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [min(arg1, 6):max(arg2, 5)] exact
func.func @merge_symbolic_adjacent_reversed(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c6 = arith.constant 6 : index
  %c1 = arith.constant 1 : index
  %0 = arith.addi %Y, %c1 : index
  scf.for %i = %c6 to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  scf.for %i_1 = %X to %c6 step %c1 {
    %2 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [5:arg2] | [arg1:6] exact
func.func @merge_symbolic_touching(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c5 = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %0 = arith.addi %Y, %c1 : index
  scf.for %i = %c5 to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  scf.for %i_1 = %X to %c7 step %c1 {
    %2 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [5:arg2] | [arg1:6] exact
func.func @merge_symbolic_touching_reversed(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c7 = arith.constant 7 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  scf.for %i = %X to %c7 step %c1 {
    %0 = memref.load %A[%i] : memref<32xi32>
  }
  %1 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %c5 to %1 step %c1 {
    %2 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [6:arg1] | [5:arg2] exact
func.func @merge_symbolic_constant_lows(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c6 = arith.constant 6 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %0 = arith.addi %X, %c1 : index
  scf.for %i = %c6 to %0 step %c1 {
    %1 = memref.load %A[%i] : memref<32xi32>
  }
  %2 = arith.addi %Y, %c1 : index
  scf.for %i_1 = %c5 to %2 step %c1 {
    %3 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// expect: @ arg0 read [arg1:6] | [arg2:5] exact
func.func @merge_symbolic_constant_highs(%A: memref<32xi32>, %X: index, %Y: index, %Z: index, %W: index) {
  %c7 = arith.constant 7 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %i = %X to %c7 step %c1 {
    %0 = memref.load %A[%i] : memref<32xi32>
  }
  scf.for %i_1 = %Y to %c6 step %c1 {
    %1 = memref.load %A[%i_1] : memref<32xi32>
  }
  return
}

// ---- Read sets (of a bucket search written as a loop), offsets and normal forms

// expect: reads arg0; writes arg1; @ arg0 read [0:32] exact
func.func @bucket_search_no_sorter(%B: memref<33xi32> {llvm.noalias}, %O: memref<8xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c33 = arith.constant 33 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %0 = scf.for %k = %c0 to %c33 step %c1 iter_args(%n = %c0_i32) -> (i32) {
      %1 = memref.load %B[%k] : memref<33xi32>
      %2 = arith.index_cast %i : index to i32
      %3 = arith.cmpi sle, %1, %2 : i32
      %4 = arith.extui %3 : i1 to i32
      %5 = arith.addi %n, %4 : i32
      scf.yield %5 : i32
    }
    memref.store %0, %O[%i] : memref<8xi32>
  }
  return
}

// expect: reads arg0 arg1; writes arg2; @ arg0 read [0:32]; @ arg1 read [0:32] exact
func.func @bucket_search_sorter(%B: memref<33xi32> {llvm.noalias}, %S: memref<33xindex> {llvm.noalias}, %O: memref<8xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  %c33 = arith.constant 33 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %0 = scf.for %k = %c0 to %c33 step %c1 iter_args(%n = %c0_i32) -> (i32) {
      %1 = memref.load %S[%k] : memref<33xindex>
      %2 = memref.load %B[%1] : memref<33xi32>
      %3 = arith.index_cast %i : index to i32
      %4 = arith.cmpi sle, %2, %3 : i32
      %5 = arith.extui %4 : i1 to i32
      %6 = arith.addi %n, %5 : i32
      scf.yield %6 : i32
    }
    memref.store %0, %O[%i] : memref<8xi32>
  }
  return
}

// expect: untraced; access 0 offset 0 normal [2097152:1]; access 1 offset 1024 normal [2097152:1]
func.func @get_offset(%A: memref<2098176xf32>) {
  %c0 = arith.constant 0 : index
  %c1024 = arith.constant 1024 : index
  %c1 = arith.constant 1 : index
  %c2048 = arith.constant 2048 : index
  scf.for %x = %c0 to %c1024 step %c1 {
    scf.for %y = %c0 to %c2048 step %c1 {
      %0 = arith.muli %x, %c2048 : index
      %1 = arith.addi %0, %y : index
      %2 = memref.load %A[%1] : memref<2098176xf32>
    }
  }
  scf.for %x_1 = %c0 to %c1024 step %c1 {
    scf.for %y_1 = %c0 to %c2048 step %c1 {
      %3 = arith.muli %x_1, %c2048 : index
      %4 = arith.addi %3, %y_1 : index
      %5 = arith.addi %4, %c1024 : index
      %6 = memref.load %A[%5] : memref<2098176xf32>
    }
  }
  return
}

// expect: untraced; access 0 offset 0 normal [2097152:1]; access 1 offset 0 normal [2097152:1]
func.func @stride_order_equal(%A: memref<2098176xf32>) {
  %c0 = arith.constant 0 : index
  %c1024 = arith.constant 1024 : index
  %c1 = arith.constant 1 : index
  %c2048 = arith.constant 2048 : index
  scf.for %x = %c0 to %c1024 step %c1 {
    scf.for %y = %c0 to %c2048 step %c1 {
      %0 = arith.muli %x, %c2048 : index
      %1 = arith.addi %0, %y : index
      %2 = memref.load %A[%1] : memref<2098176xf32>
    }
  }
  scf.for %y_1 = %c0 to %c2048 step %c1 {
    scf.for %x_1 = %c0 to %c1024 step %c1 {
      %3 = arith.muli %x_1, %c2048 : index
      %4 = arith.addi %3, %y_1 : index
      %5 = memref.load %A[%4] : memref<2098176xf32>
    }
  }
  return
}

// expect: untraced; access 0 offset 0 normal [2097152:1]; access 1 offset 5 normal [2097152:1]
func.func @stride_order_unequal(%A: memref<2098176xf32>) {
  %c0 = arith.constant 0 : index
  %c1024 = arith.constant 1024 : index
  %c1 = arith.constant 1 : index
  %c2048 = arith.constant 2048 : index
  %c5 = arith.constant 5 : index
  scf.for %x = %c0 to %c1024 step %c1 {
    scf.for %y = %c0 to %c2048 step %c1 {
      %0 = arith.muli %x, %c2048 : index
      %1 = arith.addi %0, %y : index
      %2 = memref.load %A[%1] : memref<2098176xf32>
    }
  }
  scf.for %y_1 = %c0 to %c2048 step %c1 {
    scf.for %x_1 = %c0 to %c1024 step %c1 {
      %3 = arith.muli %x_1, %c2048 : index
      %4 = arith.addi %3, %y_1 : index
      %5 = arith.addi %4, %c5 : index
      %6 = memref.load %A[%5] : memref<2098176xf32>
    }
  }
  return
}

// ---- Tiles, guards, views and unknowns

// expect: access 0 offset 18 normal [3:16][4:1]; @ arg0 read [1:3][2:5] exact
func.func @window_normal_form(%A: memref<8x16xf32>) {
  affine.for %x = 2 to 6 {
    affine.for %y = 1 to 4 {
      %0 = affine.load %A[%y, %x] : memref<8x16xf32>
    }
  }
  return
}

// expect: tile arg0 write [iv0:min(iv0 + 4, arg1) - 1] exact; @ arg0 write [0:arg1 - 1]
func.func @partial_tiles(%A: memref<?xf32>, %n: index) {
  %f0_0 = arith.constant 0.0 : f32
  affine.for %o = 0 to %n step 4 {
    affine.for %i = affine_map<(d0) -> (d0)>(%o) to min affine_map<(d0)[s0] -> (d0 + 4, s0)>(%o)[%n] {
      affine.store %f0_0, %A[%i] : memref<?xf32>
    } {tile.scope = "tile"}
  }
  return
}

// expect: @ arg0 write [0:99]
func.func @masked_tiles(%A: memref<128xf32>) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c100 = arith.constant 100 : index
  %f0_0 = arith.constant 0.0 : f32
  scf.for %o = %c0 to %c7 step %c1 {
    scf.for %i = %c0 to %c16 step %c1 {
      %0 = arith.muli %o, %c16 : index
      %1 = arith.addi %0, %i : index
      %2 = arith.cmpi slt, %1, %c100 : index
      scf.if %2 {
        memref.store %f0_0, %A[%1] : memref<128xf32>
      }
    }
  }
  return
}

// expect: loop arg0 write [3:3]; loop.body arg0 write [3:3] exact
func.func @fixed_element_maybe_zero_trips(%A: memref<8xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c1_i32 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 {
    memref.store %c1_i32, %A[%c3] : memref<8xi32>
  } {tile.scope = "loop"}
  return
}

// expect: @ arg0 write [arg1:arg1 + 2][4:7] exact; access 0 offset 16 * arg1 + 4 normal [3:16][4:1]
func.func @through_a_view(%A: memref<20x16xi32>, %r: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c1_i32 = arith.constant 1 : i32
  %0 = memref.subview %A[%r, 4][3, 4][1, 1] : memref<20x16xi32> to memref<3x4xi32, strided<[16, 1], offset: ?>>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      memref.store %c1_i32, %0[%i, %j] : memref<3x4xi32, strided<[16, 1], offset: ?>>
    }
  }
  return
}

// expect: @ arg0 read [0:5][2:2]; @ arg1 read [0:4] exact; deps
func.func @gather(%A: memref<6x9xf32> {llvm.noalias}, %K: memref<5xindex> {llvm.noalias}, %O: memref<5xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c5 step %c1 {
    %0 = memref.load %K[%i] : memref<5xindex>
    %1 = memref.load %A[%0, %c2] : memref<6x9xf32>
    memref.store %1, %O[%i] : memref<5xf32>
  }
  return
}

// expect: @ arg0 read [0:7]; @ arg0 write [0:7]; @ arg1 write [1:1] exact; reads arg0; writes arg0 arg1
func.func @opaque_call(%A: memref<8xi32> {llvm.noalias}, %B: memref<8xi32> {llvm.noalias}) {
  %c1 = arith.constant 1 : index
  %c0_i32 = arith.constant 0 : i32
  memref.store %c0_i32, %B[%c1] : memref<8xi32>
  func.call @opaque(%A) : (memref<8xi32>) -> ()
  return
}

// ---- Dependences

// expect: deps WAR:0>1@-
func.func @update_in_place(%A: memref<80xi32>) {
  %c1_i32 = arith.constant 1 : i32
  affine.for %x = 0 to 10 {
    %0 = affine.load %A[%x] : memref<80xi32>
    %1 = arith.addi %0, %c1_i32 : i32
    affine.store %1, %A[%x] : memref<80xi32>
  }
  return
}

// expect: deps RAW:1>0@0 WAR:0>1@- WAR:0>1@0 WAW:1>1@0
func.func @accumulate(%A: memref<80xi32>) {
  %c1_i32 = arith.constant 1 : i32
  affine.for %x = 0 to 10 {
    %0 = affine.load %A[0] : memref<80xi32>
    %1 = arith.addi %0, %c1_i32 : i32
    affine.store %1, %A[0] : memref<80xi32>
  }
  return
}

// expect: deps RAW:1>0@0
func.func @recurrence(%A: memref<80xi32>) {
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  scf.for %x = %c1 to %c10 step %c1 {
    %0 = arith.subi %x, %c1 : index
    %1 = memref.load %A[%0] : memref<80xi32>
    memref.store %1, %A[%x] : memref<80xi32>
  }
  return
}

// expect: deps WAR:0>1@0
func.func @shift_down(%A: memref<80xi32>) {
  affine.for %x = 0 to 10 {
    %0 = affine.load %A[%x + 1] : memref<80xi32>
    affine.store %0, %A[%x] : memref<80xi32>
  }
  return
}

// expect: deps
func.func @odd_and_even(%A: memref<80xi32>) {
  %c0 = arith.constant 0 : index
  %c10 = arith.constant 10 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %x = %c0 to %c10 step %c1 {
    %0 = arith.muli %x, %c2 : index
    %1 = arith.addi %0, %c1 : index
    %2 = memref.load %A[%1] : memref<80xi32>
    %3 = arith.muli %x, %c2 : index
    memref.store %2, %A[%3] : memref<80xi32>
  }
  return
}

// expect: deps RAW:3>0@2 WAR:0>3@- WAR:0>3@2 WAW:3>3@2; reads arg0 arg1 arg2; writes arg2; access 0 offset 0 normal [9:1][4:0]; access 1 offset 0 normal [12:1][3:0]
func.func @matmul(%A: memref<3x4xf32> {llvm.noalias}, %B: memref<4x3xf32> {llvm.noalias}, %C: memref<3x3xf32> {llvm.noalias}) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      affine.for %k = 0 to 4 {
        %0 = affine.load %C[%i, %j] : memref<3x3xf32>
        %1 = affine.load %A[%i, %k] : memref<3x4xf32>
        %2 = affine.load %B[%k, %j] : memref<4x3xf32>
        %3 = arith.mulf %1, %2 : f32
        %4 = arith.addf %0, %3 : f32
        affine.store %4, %C[%i, %j] : memref<3x3xf32>
      }
    }
  }
  return
}

// expect: deps RAW:1>0@0 WAR:0>1@- WAR:0>1@0
func.func @copy_may_alias(%A: memref<10xi32>, %B: memref<10xi32>) {
  affine.for %x = 0 to 10 {
    %0 = affine.load %A[%x] : memref<10xi32>
    affine.store %0, %B[%x] : memref<10xi32>
  }
  return
}

// expect: deps
func.func @copy_noalias(%A: memref<10xi32> {llvm.noalias}, %B: memref<10xi32> {llvm.noalias}) {
  affine.for %x = 0 to 10 {
    %0 = affine.load %A[%x] : memref<10xi32>
    affine.store %0, %B[%x] : memref<10xi32>
  }
  return
}

// ---- Nests that fill their box in less plain ways

// expect: @ arg0 read [0:2 * arg1 - 1] exact
func.func @interleaved(%A: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %0 = affine.load %A[%i * 2] : memref<?xi32>
    %1 = affine.load %A[%i * 2 + 1] : memref<?xi32>
  }
  return
}

// expect: @ arg0 read [0:3][0:7] exact; access 0 offset 0 normal [32:1]
func.func @flattened(%A: memref<4x8xi32>) {
  affine.for %i = 0 to 32 {
    %0 = affine.load %A[%i floordiv 8, %i mod 8] : memref<4x8xi32>
  }
  return
}

// expect: @ arg0 read [0:3 * arg1 - 1] exact; access 0 offset 0 normal [3 * arg1:1]
func.func @symbolic_row_length(%A: memref<?xi32>, %n: index) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to %n {
      %row = arith.muli %i, %n : index
      %at = arith.addi %row, %j : index
      %0 = memref.load %A[%at] : memref<?xi32>
    }
  }
  return
}

// expect: @ arg0 read [1:arg1 - 1][0:arg1 - 2]
func.func @triangle(%A: memref<?x?xi32>, %n: index) {
  tile.for %i to %n {
    tile.for %j to %i {
      %0 = memref.load %A[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// expect: @ arg0 read [0:8]; @ arg1 read [arg2 + 1:arg2 + 1] exact
func.func @unequal_guard_and_narrow_subscript(%A: memref<20xi32>, %B: memref<20xi32>, %k: i32) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 10 {
    %is_later = arith.cmpi ne, %i, %c0 : index
    scf.if %is_later {
      %0 = affine.load %A[%i - 1] : memref<20xi32>
    }
  }
  %next = arith.addi %k, %one : i32
  %at = arith.index_cast %next : i32 to index
  %1 = memref.load %B[%at] : memref<20xi32>
  return
}
