//===- VersionSteps.td - Tests at run time -----------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_VERSIONSTEPS_TD
#define TILEIR_TRANSFORMS_STEPS_VERSIONSTEPS_TD

include "TileIR/Transforms/Steps/Step.td"

def VersionOp : Step<"version"> {
  let summary = "Schedules code for the case that a test at run time passes";
  let description = [{
    Given a function, it tests at entry that the arguments it writes overlap
    neither others nor themselves, and that run-time strides end in 1. If so it
    runs the loops that the schedule goes on with, and otherwise a copy of them
    as they are now. Given a module, this is done to each of its functions.

    Given a loop and some clauses, it tests the loop's extent, or the address of
    a buffer's first element in bytes. The test goes as far outside as its
    outcome is known. Names in the copy end in `.else`, so that it can have a
    schedule of its own.

    ```mlir
    transform.tile.version %root
    transform.tile.version %i at_least 4096
    transform.tile.version %j multiple_of 8 with %A aligned 32
    transform.tile.version %k exactly 3
    ```
  }];
  let arguments = (ins Handle:$root, Optional<Buffer>:$buffer,
      OptionalAttr<I64Attr>:$at_least, OptionalAttr<I64Attr>:$exactly,
      OptionalAttr<I64Attr>:$multiple_of, OptionalAttr<I64Attr>:$alignment);
  let builders = [OpBuilder<(ins "Value":$root), [{
    $_state.addOperands(root);
  }]>];
  let assemblyFormat = [{
    $root oilist(`at_least` $at_least | `exactly` $exactly
                 | `multiple_of` $multiple_of)
    (`with` $buffer^ `aligned` $alignment)? attr-dict
  }];
}

#endif // TILEIR_TRANSFORMS_STEPS_VERSIONSTEPS_TD
