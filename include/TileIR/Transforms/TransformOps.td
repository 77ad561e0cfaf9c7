//===- TransformOps.td - The schedule language -------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_TRANSFORMOPS_TD
#define TILEIR_TRANSFORMS_TRANSFORMOPS_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/IR/TransformTypes.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "TileIR/Dialect/Tile/TileEnums.td"

// Each handle stands for one op or one buffer. A step only reads its handles:
// those of loops that it replaces become empty, and all others stay valid.
class Step<string mnemonic, list<Trait> traits = []>
    : Op<Transform_Dialect, "tile." # mnemonic,
         traits # [TransformOpInterface, MemoryEffectsOpInterface]> {
  let cppNamespace = "::mlir::tileir::script";
  let extraClassDeclaration = [{
    /// Does the step to the payload of its operands.
    ::llvm::Expected<Payloads> take(RewriterBase &rewriter, Operands operands);

    DiagnosedSilenceableFailure apply(transform::TransformRewriter &rewriter,
                                      transform::TransformResults &results,
                                      transform::TransformState &state) {
      return applyStep(*this, results, state, [&](Operands operands) {
        return take(rewriter, operands);
      });
    }
    void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
      getStepEffects(*this, effects);
    }
  }];
}

defvar Handle = Transform_AnyOpType;
defvar Buffer = Transform_AnyValue;

//===----------------------------------------------------------------------===//
// Handles
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

def SplitOp : Step<"split"> {
  let summary = "Replaces a loop by an outer one and an inner one";
  let description = [{
    The inner loop has `factor` iterations. Any extent will do: a guard skips
    the excess.

    ```mlir
    %outer, %inner = transform.tile.split %j factor 16
    ```
  }];
  let arguments = (ins Handle:$loop, I64Attr:$factor);
  let results = (outs Handle:$outer, Handle:$inner);
  let assemblyFormat = "$loop `factor` $factor attr-dict";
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

//===----------------------------------------------------------------------===//
// Marks
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Temporaries
//===----------------------------------------------------------------------===//

class BufferMove<string mnemonic, string preposition> : Step<mnemonic> {
  let arguments = (ins Buffer:$buffer, Handle:$loop);
  let results = (outs Buffer:$replacement);
  let assemblyFormat = "$buffer `" # preposition # "` $loop attr-dict";
}

def PrivatizeOp : BufferMove<"privatize", "in"> {
  let summary = "Gives each iteration of a loop a temporary of its own";
  let description = [{
    Dimensions that are fixed within an iteration are dropped. Refused if an
    iteration may read what another wrote.

    ```mlir
    %row = transform.tile.privatize %scratch in %i
    ```
  }];
}

def ExpandOp : BufferMove<"expand", "along"> {
  let summary = "Moves a temporary out of a loop, with a row for each iteration";
  let description = [{
    The loop can then be distributed between statements that share it.

    ```mlir
    %rows = transform.tile.expand %row along %i
    ```
  }];
}

def ComputeAtOp : BufferMove<"compute_at", "in"> {
  let summary = "Computes a temporary in the loop that reads it";
  let description = [{
    Each iteration computes the box that it reads, and the temporary shrinks to
    that. One nest must fill it, with a loop for each dimension.

    ```mlir
    %strip = transform.tile.compute_at %blurred in %yo
    ```
  }];
}

def InlineOp : Step<"inline"> {
  let summary = "Replaces the loads of a temporary by what computes it";
  let description = [{
    One store must fill the temporary, in a nest with a loop for each dimension.
  }];
  let arguments = (ins Buffer:$buffer);
  let assemblyFormat = "$buffer attr-dict";
}

//===----------------------------------------------------------------------===//
// Staging
//===----------------------------------------------------------------------===//

// `nests` is the number of nests that the step builds.
class Staging<string mnemonic, int nests, dag options = (ins),
              string optionFormat = "">
    : Step<mnemonic, [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = !con((ins Buffer:$buffer, Handle:$loop,
                            Variadic<Handle>:$along), options);
  let results = (outs Buffer:$stage, Variadic<Handle>:$loops);
  let assemblyFormat =
      "$buffer " # optionFormat # "`for` $loop (`along` $along^)? attr-dict";
  let extraClassDefinition = [{
    LogicalResult $cppClass::inferReturnTypes(
        MLIRContext *context, std::optional<Location>, ValueRange operands,
        DictionaryAttr, OpaqueProperties, RegionRange,
        SmallVectorImpl<Type> &types) {
      if (operands.size() < 2)
        return failure();
      types.push_back(transform::AnyValueType::get(context));
      types.append(}] # nests # [{ * (operands.size() - 2),
                   transform::AnyOpType::get(context));
      return success();
    }
  }];
}

def CacheReadOp : Staging<"cache_read", 1,
    (ins DefaultValuedAttr<I64Attr, "0">:$ordinal), "(`load` $ordinal^)? "> {
  let summary = "Packs what one load reads during each run of a loop";
  let description = [{
    The copy is made just before the loop. It has a dimension for each loop
    listed, in that order; they must include all that move the load. Ops that
    use only the loaded value and invariants, such as a scale or a widening, are
    done in the copy. `load N` picks among several loads of the buffer.

    The results are the new buffer and the loops of the copy.

    ```mlir
    %packed, %copy:3 = transform.tile.cache_read %B for %i along %jo, %k, %ji
    ```
  }];
}

def PackConstantOp : Staging<"pack_constant", 0> {
  let summary = "Packs what a loop reads of a constant, at compile time";
  let description = [{
    Like `cache_read`, for a constant global that the loop loads in one place.
    The copy is a new global, so the loops listed may also lie outside the loop.
    Their extents must be constant, and the subscripts sums of their multiples.
    The copy may be at most four times as large as the constant.

    ```mlir
    %packed = transform.tile.pack_constant %W for %i along %jo, %k, %ji
    ```
  }];
}

def CacheWriteOp : Staging<"cache_write", 2> {
  let summary = "Keeps what a loop stores in a buffer until the loop ends";
  let description = [{
    Like `cache_read`, for the first store to the buffer and the accesses beside
    it with the same subscripts. With no loop listed, the cache is one scalar.
    The results are the new buffer, the loops that fill it, and those that write
    it back.

    ```mlir
    %accumulator = transform.tile.cache_write %C for %k
    ```
  }];
}

def RFactorOp : Staging<"rfactor", 2> {
  let summary = "Splits a reduction into partial results";
  let description = [{
    The first reduction into the buffer gets a partial result for each iteration
    of the loops listed, which makes those independent. Floats need `reassoc`.
    The results are the new buffer, the loops that clear it, and those that
    combine it.

    ```mlir
    %parts, %clear, %combine = transform.tile.rfactor %sum for %jo along %ji
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

def VersionOp : Step<"version"> {
  let summary = "Schedules a function for arguments that don't overlap";
  let description = [{
    The function tests at entry that the arguments it writes overlap neither
    others nor themselves, and that run-time strides end in 1. If so it runs the
    loops that the schedule goes on with, and otherwise a copy of them as they
    are now. Given a module, this is done to each of its functions.
  }];
  let arguments = (ins Handle:$root);
  let assemblyFormat = "$root attr-dict";
}

include "TileIR/Transforms/Steps/TileSteps.td"

#endif // TILEIR_TRANSFORMS_TRANSFORMOPS_TD
