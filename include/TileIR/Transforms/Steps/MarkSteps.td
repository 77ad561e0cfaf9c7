//===- MarkSteps.td - Marks and hints ----------------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_MARKSTEPS_TD
#define TILEIR_TRANSFORMS_STEPS_MARKSTEPS_TD

include "TileIR/Transforms/Steps/Step.td"

class Mark<string mnemonic> : Step<mnemonic> {
  let arguments = (ins Handle:$loop);
  let assemblyFormat = "$loop attr-dict";
}

def UnrollOp : Mark<"unroll"> {
  let summary = "Marks a loop of constant extent to be unrolled";
}

def InterleaveOp : Mark<"interleave"> {
  let summary = "Marks a loop of constant extent to be unrolled and jammed";
  let description = [{
    Its iterations, which must be independent, advance together and share the
    loops inside it. Each gets its own copy of the buffers that the body
    allocates, so this makes a tile of accumulators in registers.
  }];
}

def VectorizeOp : Mark<"vectorize"> {
  let summary = "Marks a loop of constant extent to run in a vector's lanes";
  let description = [{
    The loop may hold other loops, conditions and indirect subscripts. Its
    iterations must be independent, but for reductions on integers or with
    `reassoc`.
  }];
}

def ParallelOp : Step<"parallel"> {
  let summary = "Marks a loop to run on CPU threads";
  let description = [{
    Its iterations must be independent. Threads share out a perfect nest of
    such loops as one range: in equal parts or, if `balanced`, an iteration at a
    time.
  }];
  let arguments = (ins Handle:$loop, UnitAttr:$balanced);
  let assemblyFormat = "$loop (`balanced` $balanced^)? attr-dict";
}

def BindOp : Step<"bind"> {
  let summary = "Marks a loop to run along an axis of a GPU grid";
  let description = [{
    Its iterations must be independent. The axes are `block_x` to `thread_z`.

    ```mlir
    transform.tile.bind %i to block_x
    ```
  }];
  let arguments = (ins Handle:$loop, Tile_LoopKind:$axis);
  let assemblyFormat = "$loop `to` $axis attr-dict";
}

def StreamOp : Step<"stream"> {
  let summary = "Hints that a loop's stores to a buffer should pass the caches";
  let description = [{
    That saves reading the old contents of an output too large for the caches.
    It applies to whole vectors whose address turns out a multiple of 16.

    ```mlir
    transform.tile.stream %Y in %i
    ```
  }];
  let arguments = (ins Buffer:$buffer, Handle:$loop);
  let assemblyFormat = "$buffer `in` $loop attr-dict";
}

def PrefetchOp : Step<"prefetch"> {
  let summary = "Hints that a loop's loads of a buffer should be fetched early";
  let description = [{
    Each load that the loop moves, by a fixed step, also asks the caches for
    what it will read that many iterations later. This may lie past the
    buffer's end. A GPU ignores the hint, and so does a load that is gathered
    lane by lane or that a later step points at another buffer.

    ```mlir
    transform.tile.prefetch %A in %k ahead 16
    ```
  }];
  let arguments = (ins Buffer:$buffer, Handle:$loop, I64Attr:$distance);
  let assemblyFormat = "$buffer `in` $loop `ahead` $distance attr-dict";
}

#endif // TILEIR_TRANSFORMS_STEPS_MARKSTEPS_TD
