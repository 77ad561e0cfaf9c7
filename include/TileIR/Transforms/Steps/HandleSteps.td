//===- HandleSteps.td - Finding loops and buffers ----------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_HANDLESTEPS_TD
#define TILEIR_TRANSFORMS_STEPS_HANDLESTEPS_TD

include "TileIR/Transforms/Steps/Step.td"

class Lookup<string mnemonic, Type result> : Step<mnemonic> {
  let arguments = (ins StrAttr:$label, Handle:$root);
  let results = (outs result:$found);
  let assemblyFormat = "$label `in` $root attr-dict";
}

def FunctionOp : Lookup<"function", Handle> {
  let summary = "Finds a function by name";
  let description = [{
    Names of loops and buffers are unique only within a function.

    ```mlir
    %f = transform.tile.function "gemm" in %root
    ```
  }];
}

def LoopOp : Lookup<"loop", Handle> {
  let summary = "Finds a loop by its `tile.name`";
  let description = [{
    Import calls a loop without a name `loopN`, counting all of a function's
    loops from 0 in the order in which they start. Loops that share the name
    `i` become `i.0`, `i.1` and so on.

    ```mlir
    %i = transform.tile.loop "i" in %root
    ```
  }];
}

def BufferOp : Lookup<"buffer", Buffer> {
  let summary = "Finds a memref by its `tile.name`";
  let description = [{
    Argument number N is also `argN`. Import calls any other memref without a
    name `bufferN`, counting in the order of the text; the scalars that loops
    carried are among them.

    ```mlir
    %B = transform.tile.buffer "arg1" in %root
    ```
  }];
}

#endif // TILEIR_TRANSFORMS_STEPS_HANDLESTEPS_TD
