// A schedule of matmul.mlir for a GPU. It needs --fast-math.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    %k = transform.tile.loop "k" in %root
    %down, %row = transform.tile.split %i factor 128
    %across, %column = transform.tile.split %j factor 128
    %step, %depth = transform.tile.split %k factor 16
    transform.tile.reorder %down, %across, %row, %column
    transform.tile.pipeline %step stages 3
    transform.tile.lift %row, %column, %depth
    transform.tile.bind %down to block_y
    transform.tile.bind %across to block_x
    transform.tile.warps %down 8
    transform.yield
  }
}
