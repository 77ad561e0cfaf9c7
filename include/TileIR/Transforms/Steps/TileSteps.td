//===- TileSteps.td - Steps towards tiles ------------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_TILESTEPS_TD
#define TILEIR_TRANSFORMS_STEPS_TILESTEPS_TD

include "TileIR/Transforms/Steps/Step.td"

def LiftOp : Step<"lift"> {
  let summary = "Turns loops into the dimensions of tiles";
  let description = [{
    The first loop holds the others. Each has a constant extent, and is
    independent but for reductions whose order is open. Other loops inside stay,
    and carry tiles; guards become masks. The handles of all loops in the nest
    become empty, so give the inner ones their hints first.

    With `tf32`, products of `f32` matrices round their factors so that tensor
    cores can take them. That changes results.

    ```mlir
    transform.tile.lift %row, %column, %depth
    ```
  }];
  let arguments = (ins Handle:$outermost, Variadic<Handle>:$others,
                       UnitAttr:$tf32);
  let assemblyFormat = "$outermost (`,` $others^)? (`tf32` $tf32^)? attr-dict";
}

class HintStep<string mnemonic, string keyword = ""> : Step<mnemonic> {
  let arguments = (ins Handle:$loop, I64Attr:$count);
  let assemblyFormat = "$loop " # keyword # " $count attr-dict";
}

def PipelineOp : HintStep<"pipeline", "`stages`"> {
  let summary = "Hints that a serial loop's copies should run ahead";
  let description = [{
    Each stage takes shared memory for the factors of the loop's products.

    ```mlir
    transform.tile.pipeline %k stages 3
    ```
  }];
}

def WarpsOp : HintStep<"warps"> {
  let summary = "Hints how many warps share the tiles of each block of a loop";
  let description = [{
    ```mlir
    transform.tile.warps %block 8
    ```
  }];
}

def PersistOp : HintStep<"persist"> {
  let summary = "Hints that each multiprocessor should run one lasting block";
  let description = [{
    For the outermost loop on blocks. The blocks take the iterations in strips
    of that many rows, which share their operands in the cache.

    ```mlir
    transform.tile.persist %rows 8
    ```
  }];
}

#endif // TILEIR_TRANSFORMS_STEPS_TILESTEPS_TD
