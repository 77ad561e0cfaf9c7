//===- SearchOps.td - Searching sorted memory --------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_SEARCHOPS_TD
#define TILEIR_DIALECT_TILE_SEARCHOPS_TD

include "TileIR/Dialect/Tile/TileDialect.td"
include "mlir/Interfaces/InferIntRangeInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tile_BucketizeOp : Tile_Op<"bucketize", [
    TypesMatchWith<"the value has the boundaries' element type", "boundaries",
                   "value", "::mlir::getElementTypeOrSelf($_self)">,
    DeclareOpInterfaceMethods<InferIntRangeInterface,
      ["inferResultRangesFromOptional"]>]> {
  let summary = "Finds where a value belongs among sorted boundaries";
  let description = [{
    Let `b(k)` be `boundaries[sorter[k]]`, or `boundaries[k]` without a sorter.
    The result is the first `k` with `b(k) >= value`, or with `b(k) > value` if
    `right` is set. If there is none, as for a NaN, it is the number `n` of
    boundaries. Integers compare as signed. For `[1, 3, 3, 7]` and the value 3
    it is 1, or 3 with `right`.

    If `b` does not ascend or holds a NaN, the result is some number from 0 to
    `n`. The sorter has `n` entries, and one outside `[0, n)` is undefined
    behaviour. An `i32` result must be able to hold `n`.

    ```mlir
    %k = tile.bucketize %x in %edges : memref<?xf32> -> index
    %j = tile.bucketize %x in %row sorter(%order : memref<8xi64>) right
        : memref<8xf32, strided<[2]>> -> i32
    ```
  }];
  let arguments = (ins
      AnyTypeOf<[AnySignlessInteger, Index, AnyFloat]>:$value,
      Arg<MemRefRankOf<[AnySignlessInteger, Index, AnyFloat], [1]>,
          "the boundaries", [MemRead]>:$boundaries,
      Arg<Optional<MemRefRankOf<[AnySignlessInteger, Index], [1]>>,
          "the positions of the boundaries in rising order", [MemRead]>:$sorter,
      UnitAttr:$right);
  let results = (outs AnyTypeOf<[I32, I64, Index]>:$result);
  let assemblyFormat = [{
    $value `in` $boundaries (`sorter` `(` $sorter^ `:` type($sorter) `)`)?
    (`right` $right^)? attr-dict `:` type($boundaries) `->` type($result)
  }];
  let hasVerifier = 1;
}

#endif // TILEIR_DIALECT_TILE_SEARCHOPS_TD
