//===- LoopOps.td - Loops and guards -----------------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_LOOPOPS_TD
#define TILEIR_DIALECT_TILE_LOOPOPS_TD

include "TileIR/Dialect/Tile/TileDialect.td"
include "TileIR/Dialect/Tile/TileEnums.td"
include "TileIR/Interfaces/ConditionalInterface.td"
include "TileIR/Interfaces/IndexInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/LoopLikeInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tile_ForOp : Tile_Op<"for", [
    AutomaticAllocationScope, RecursiveMemoryEffects, RecursivelySpeculatable,
    SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<IterationDomainOpInterface>,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>,
    DeclareOpInterfaceMethods<RegionBranchOpInterface,
      ["getEntrySuccessorOperands"]>,
    DeclareOpInterfaceMethods<LoopLikeOpInterface,
      ["getLoopInductionVars", "getLoopLowerBounds", "getLoopUpperBounds",
       "getLoopSteps", "getLoopResults", "getRegionIterArgs",
       "getYieldedValuesMutable", "replaceWithAdditionalYields"]>]> {
  let summary = "A loop from 0 to an extent, in steps of 1";
  let description = [{
    Runs its body for each index from 0 up to, and without, `extent`: not at
    all if that is 0 or less. Like `scf.for`, it may carry values.

    The kind says how the iterations are to run. It does not change what the
    loop computes, and the pipelines refuse a kind that would.

    | Kind | Iterations run |
    |---|---|
    | none | one after another |
    | `unrolled` | one after another, each as its own copy of the body |
    | `interleaved` | in step, as copies of each statement that share the inner loops (unroll and jam) |
    | `vector` | in step, in the lanes of a vector |
    | `parallel` | on CPU threads, an equal range for each |
    | `balanced` | on CPU threads, each taking the next iteration when it is free |
    | `block_x` to `thread_z` | along that axis of a GPU grid |
    | `cluster` | on the blocks of one cluster |
    | `warp` | on the warps of a block, whose lanes are then `thread_x` |

    Unrolled, interleaved and vector loops have a constant extent. Only serial
    and unrolled loops carry values.

    Hints may follow the kind. They tune GPU code, and never change a result.

    | Hint | On | Meaning |
    |---|---|---|
    | `warps N` | a loop on blocks | N warps of each block share its tiles |
    | `persistent N` | the outermost loop on blocks | each multiprocessor runs one block, which takes the iterations in strips of N rows |
    | `stages N` | a serial loop | copies run up to N iterations ahead of their use |

    ```mlir
    tile.for %i to %n parallel {
      %sum = tile.for %j to %m iter_args(%s = %zero) -> (f32) {
        %x = memref.load %X[%i, %j] : memref<?x?xf32>
        %next = arith.addf %s, %x : f32
        tile.yield %next : f32
      }
      memref.store %sum, %Y[%i] : memref<?xf32>
    }
    ```
  }];
  let arguments = (ins Index:$extent, Variadic<AnyType>:$inits,
      DefaultValuedAttr<Tile_LoopKind, "LoopKind::Serial">:$kind);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);

  let skipDefaultBuilders = 1;
  let builders = [
    OpBuilder<(ins "Value":$extent, CArg<"LoopKind", "LoopKind::Serial">:$kind,
                   CArg<"ValueRange", "{}">:$inits)>
  ];
  let extraClassDeclaration = [{
    Value getInductionVar() { return getBody()->getArgument(0); }
    std::optional<int64_t> getConstantExtent();

    std::optional<int64_t> getHint(LoopHint hint);
    void setHint(LoopHint hint, int64_t value);
    /// Why this loop can't have the hint; empty if it can.
    std::string checkHint(LoopHint hint, int64_t value);

    /// The loop whose variable `value` is, or null.
    static ForOp getOwner(Value value);

    /// Whether the iterations advance together on one thread.
    bool isLockstep() {
      return getKind() == LoopKind::Interleaved || getKind() == LoopKind::Vector;
    }
    /// Whether the body is to be written out once for all iterations.
    bool isExpanded() { return isLockstep() || getKind() == LoopKind::Unrolled; }
    bool isOnCpuThreads() {
      return getKind() == LoopKind::Parallel || getKind() == LoopKind::Balanced;
    }
    bool isOnGpuAxis() { return getKind() >= LoopKind::BlockX; }
    bool isOnGpuThreads() {
      return getKind() >= LoopKind::ThreadX && getKind() <= LoopKind::Warp;
    }
    /// Whether the iterations run on the blocks of a grid or of a cluster.
    bool isOnGpuBlocks() { return isOnGpuAxis() && !isOnGpuThreads(); }
    /// Whether each iteration ends before the next starts.
    bool isOrdered() { return getKind() <= LoopKind::Unrolled; }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasCanonicalizeMethod = 1;
  let hasRegionVerifier = 1;
}

def Tile_GuardOp : Tile_Op<"guard", [
    RecursiveMemoryEffects, NoRegionArguments,
    SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<ConditionalOpInterface>,
    DeclareOpInterfaceMethods<IterationDomainOpInterface>,
    DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let summary = "Runs its body if one index is below another";
  let description = [{
    Cuts a rectangle of loops down to the iterations that exist: the tail of a
    split, or a triangle. The comparison is signed. Schedules move guards
    freely, and `tile-resolve-guards` turns them into loop bounds, masks, or a
    full and an edge version of a tile.

    ```mlir
    %i = affine.apply affine_map<(o, l) -> (o * 16 + l)>(%outer, %lane)
    tile.guard %i < %n {
      memref.store %zero, %Y[%i] : memref<?xf32>
    }
    ```
  }];
  let arguments = (ins Index:$index, Index:$bound);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$index ` ` `<` ` ` `` $bound $region attr-dict";

  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "Value":$index, "Value":$bound)>];
  let extraClassDeclaration = [{
    /// `bound - index - 1`, which is 0 or more where the body runs.
    IndexExpr getSlack();
  }];
  let hasCanonicalizeMethod = 1;
}

def Tile_YieldOp : Tile_Op<"yield", [
    Pure, ReturnLike, Terminator, ParentOneOf<["ForOp", "GuardOp", "MapOp"]>]> {
  let summary = "Ends the body of a loop, a guard or a map";
  let description = [{
    Hands a loop's carried values to the next iteration, or gives an element of
    a `tile.map`. It is left out of the text when it has no operands.
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let builders = [OpBuilder<(ins), [{ /* no values */ }]>];
}

def Tile_RestrictOp : Tile_Op<"restrict", [Pure, RestrictedBuffer]> {
  let summary = "Promises that a buffer is separate from others";
  let description = [{
    Gives the same memory as `source`, with a promise: different subscripts are
    different elements, and no element that is written is reached through the
    result of another `tile.restrict` in the same block as well. The result's
    type may state strides that the source's leaves open.
    `transform.tile.version` makes these ops, after a test at run time.

    ```mlir
    %b = tile.restrict %a : memref<?xf32, strided<[?]>> to memref<?xf32>
    ```
  }];
  let arguments = (ins AnyMemRef:$source);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

#endif // TILEIR_DIALECT_TILE_LOOPOPS_TD
