module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %D = transform.tile.buffer "D" in %root
    %p, %l = transform.tile.cache_read %D for %i along %i
    transform.yield
  }
}
