//===- BufferSteps.td - Temporaries and caches -------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_BUFFERSTEPS_TD
#define TILEIR_TRANSFORMS_STEPS_BUFFERSTEPS_TD

include "TileIR/Transforms/Steps/Step.td"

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

// `nests` is the number of nests that the step builds.
class Staging<string mnemonic, int nests, dag options = (ins),
              string optionFormat = "", string placeFormat = "">
    : Step<mnemonic, [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = !con((ins Buffer:$buffer, Handle:$loop,
                            Variadic<Handle>:$along), options);
  let results = (outs Buffer:$stage, Variadic<Handle>:$loops);
  let assemblyFormat = "$buffer " # optionFormat #
      "`for` $loop (`along` $along^)? " # placeFormat # "attr-dict";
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

class Cache<string mnemonic, int nests, dag options = (ins),
            string optionFormat = "">
    : Staging<mnemonic, nests,
              !con(options, (ins OptionalAttr<AnyAttr>:$space,
                                 OptionalAttr<AnyAttr>:$layout)),
              optionFormat,
              "(`in` custom<MemorySpace>($space)^)? (`layout` $layout^)? ">;

def CacheReadOp : Cache<"cache_read", 1,
    (ins DefaultValuedAttr<I64Attr, "0">:$ordinal), "(`load` $ordinal^)? "> {
  let summary = "Packs what one load reads during each run of a loop";
  let description = [{
    The copy is made just before the loop. It has a dimension for each loop
    listed, in that order; they must include all that move the load. Ops that
    use only the loaded value and invariants, such as a scale or a widening, are
    done in the copy. `load N` picks among several loads of the buffer.

    `in` gives the buffer a memory space: `shared`, `registers`, or any
    attribute. `layout` gives it a layout transform, whose holes need no pad
    value. The results are the new buffer and the loops of the copy.

    ```mlir
    %packed, %copy:3 = transform.tile.cache_read %B for %i along %jo, %k, %ji
    %tile, %fill:2 = transform.tile.cache_read %A for %x along %y, %k
        in shared layout #layout.memory<64x64, swizzle(3,3,3)>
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

def CacheWriteOp : Cache<"cache_write", 2> {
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

#endif // TILEIR_TRANSFORMS_STEPS_BUFFERSTEPS_TD
