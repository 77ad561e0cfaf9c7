// A schedule for matmul.mlir, on a processor with sixteen 256-bit registers.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    %k = transform.tile.loop "k" in %root
    %B = transform.tile.buffer "B" in %root
    %C = transform.tile.buffer "C" in %root

    // Blocks of 64 columns, cut into tiles of 6 rows by 2 vectors.
    %block, %j64 = transform.tile.split %j factor 64
    %across, %j16 = transform.tile.split %j64 factor 16
    %vector, %lane = transform.tile.split %j16 factor 8
    %down, %row = transform.tile.split %i factor 6
    transform.tile.reorder %block, %down, %across, %row, %vector, %lane

    // Each element's sum stays in a register while k runs.
    %sum = transform.tile.cache_write %C for %k

    // All rows share one packed block of B, laid out as the tiles read it.
    %packed, %copy:4 = transform.tile.cache_read %B for %down along %across, %k, %vector, %lane
    transform.tile.vectorize %copy#3

    transform.tile.vectorize %lane
    transform.tile.interleave %vector
    transform.tile.interleave %row
    transform.tile.parallel %block balanced
    transform.yield
  }
}
