//===- LayoutSteps.td - Layout transforms ------------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_LAYOUTSTEPS_TD
#define TILEIR_TRANSFORMS_STEPS_LAYOUTSTEPS_TD

include "TileIR/Transforms/Steps/Step.td"

def TransformLayoutOp : Step<"transform_layout", [InferTypeOpAdaptor]> {
  let summary = "Stores a buffer in another order, and makes its producer follow";
  let description = [{
    Records a layout transform on an argument or an allocation: an injective
    affine map, or a `#layout.memory`. One that leaves holes needs a `pad`
    value. `separators` flatten the runs of results between them.

    The loops that move the last store to the buffer are replaced by one for
    each result of the map, or for each digit of the layout by falling stride.
    These are the step's results. Loops that lay between them move inside. It is
    refused if two accesses would change order, as `reorder` is.

    ```mlir
    %l:3 = transform.tile.transform_layout %B
        to affine_map<(i, j) -> (j floordiv 4, i, j mod 4)> pad 0.0 : f32
    ```

    If no loop stores to the buffer, the handles are empty. `in %loop` looks
    only there, and takes a load if it finds no store. `keep_loops` only records
    the transform, and has no results.
  }];
  let arguments = (ins Buffer:$buffer, Optional<Handle>:$loop, AnyAttr:$map,
      OptionalAttr<AnyAttr>:$pad, OptionalAttr<DenseI64ArrayAttr>:$separators,
      UnitAttr:$keep_loops);
  let results = (outs Variadic<Handle>:$loops);
  let assemblyFormat = [{
    $buffer `to` $map
    oilist(`pad` $pad | `separators` custom<Separators>($separators)
           | `in` $loop | `keep_loops` $keep_loops) attr-dict
  }];
}

def ApplyLayoutsOp : Step<"apply_layouts"> {
  let summary = "Applies the recorded layout transforms of a module now";
  let description = [{
    Loops are split where a layout divides their variables, and buffers get
    their physical shapes, which otherwise happens after the last step. Loops and
    buffers without a name get one. The automatic schedule starts with this.
  }];
  let arguments = (ins Handle:$root);
  let assemblyFormat = "$root attr-dict";
}

#endif // TILEIR_TRANSFORMS_STEPS_LAYOUTSTEPS_TD
