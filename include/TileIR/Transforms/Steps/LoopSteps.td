//===- LoopSteps.td - Steps that rearrange loops -----------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_LOOPSTEPS_TD
#define TILEIR_TRANSFORMS_STEPS_LOOPSTEPS_TD

include "TileIR/Transforms/Steps/Step.td"

def SplitOp : Step<"split"> {
  let summary = "Replaces a loop by an outer one and an inner one";
  let description = [{
    The inner loop has `factor` iterations, or the outer one has `parts`. Any
    extent will do: a guard skips the excess.

    ```mlir
    %outer, %inner = transform.tile.split %j factor 16
    %half, %rest = transform.tile.split %i parts 2
    ```
  }];
  let arguments = (ins Handle:$loop, OptionalAttr<I64Attr>:$factor,
                       OptionalAttr<I64Attr>:$parts);
  let results = (outs Handle:$outer, Handle:$inner);
  let assemblyFormat =
      "$loop (`factor` $factor^)? (`parts` $parts^)? attr-dict";
  let hasVerifier = 1;
}

def TileOp : Step<"tile", [InferTypeOpAdaptor]> {
  let summary = "Cuts a perfect nest into tiles";
  let description = [{
    Splits each loop by its size. The results are the loops over the tiles and
    then those within a tile, nested in that order. Refused if two accesses
    would change order, as `reorder` is.

    ```mlir
    %io, %jo, %ii, %ji = transform.tile.tile %i, %j sizes [32, 8]
    ```
  }];
  let arguments = (ins Variadic<Handle>:$loops, DenseI64ArrayAttr:$sizes);
  let results = (outs Variadic<Handle>:$tiled);
  let assemblyFormat = "$loops `sizes` $sizes attr-dict";
  let hasVerifier = 1;
}

def FuseOp : Step<"fuse"> {
  let summary = "Replaces two perfectly nested loops by one";
  let description = [{
    ```mlir
    %ij = transform.tile.fuse %i, %j
    ```
  }];
  let arguments = (ins Handle:$outer, Handle:$inner);
  let results = (outs Handle:$fused);
  let assemblyFormat = "$outer `,` $inner attr-dict";
}

def ShiftOp : Step<"shift"> {
  let summary = "Starts a loop with idle iterations";
  let description = [{
    A loop that reads ahead of an earlier one can be merged into it once it
    trails by enough.

    ```mlir
    transform.tile.shift %second by 1
    ```
  }];
  let arguments = (ins Handle:$loop, I64Attr:$distance);
  let assemblyFormat = "$loop `by` $distance attr-dict";
}

def SkewOp : Step<"skew"> {
  let summary = "Shifts a loop further in each iteration of an outer one";
  let description = [{
    With a large enough factor no dependence points backwards in the inner loop,
    so the two can be reordered or tiled.

    ```mlir
    transform.tile.skew %i by 2 per %t
    ```
  }];
  let arguments = (ins Handle:$inner, Handle:$outer, I64Attr:$factor);
  let assemblyFormat = "$inner `by` $factor `per` $outer attr-dict";
}

def ReorderOp : Step<"reorder"> {
  let summary = "Permutes loops of a perfect nest";
  let description = [{
    The loops take one another's places, so that they come in the order given,
    outermost first. Values and guards between them move inside. Refused if two
    accesses to one element would change order, unless both belong to a
    reduction on integers or with `reassoc`.

    ```mlir
    transform.tile.reorder %jo, %i, %ji
    ```
  }];
  let arguments = (ins Variadic<Handle>:$loops);
  let assemblyFormat = "$loops attr-dict";
}

def DistributeOp : Step<"distribute"> {
  let summary = "Cuts a loop's body in two";
  let description = [{
    The statements (stores, calls, inner loops and conditions) from number
    `position` on, counting from 0, move to a new loop behind the old one.
    Values that both need are computed twice.

    ```mlir
    %rest = transform.tile.distribute %i at 1
    ```
  }];
  let arguments = (ins Handle:$loop, I64Attr:$position);
  let results = (outs Handle:$rest);
  let assemblyFormat = "$loop `at` $position attr-dict";
}

def MergeOp : Step<"merge"> {
  let summary = "Appends a loop's body to that of an earlier sibling";
  let description = [{
    The extents must be equal or a constant apart. Ops between the loops move
    before or behind them.

    ```mlir
    transform.tile.merge %second into %first
    ```
  }];
  let arguments = (ins Handle:$second, Handle:$first);
  let assemblyFormat = "$second `into` $first attr-dict";
}

#endif // TILEIR_TRANSFORMS_STEPS_LOOPSTEPS_TD
