//===- Dsp.td - A dialect for a chip of signal cores -------*- tablegen -*-===//

#ifndef DSP_TD
#define DSP_TD

include "TileIR/Dialect/Layout/LayoutDialect.td"
include "TileIR/Interfaces/IndexInterfaces.td"
include "mlir/Interfaces/LoopLikeInterface.td"

def Dsp_Dialect : Dialect {
  let name = "dsp";
  let cppNamespace = "::dsp";
  let dependentDialects = ["::mlir::tileir::layout::LayoutDialect"];
}

class Dsp_Op<string mnemonic, list<Trait> traits>
    : Op<Dsp_Dialect, mnemonic, traits>;

def Dsp_SpreadOp : Dsp_Op<"spread", [
    RecursiveMemoryEffects, SingleBlockImplicitTerminator<"NextOp">,
    DeclareOpInterfaceMethods<IterationDomainOpInterface>]> {
  let summary = "Runs its body for each element of a layout, on that one's core";
  let arguments = (ins Layout_MapAttr:$map);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "qualified($map) $region attr-dict";
  let hasVerifier = 1;
}

def Dsp_RepeatOp : Dsp_Op<"repeat", [
    RecursiveMemoryEffects, SingleBlockImplicitTerminator<"NextOp">,
    AllTypesMatch<["inits", "results"]>,
    DeclareOpInterfaceMethods<IterationDomainOpInterface>,
    DeclareOpInterfaceMethods<LoopLikeOpInterface,
      ["getInitsMutable", "getLoopResults", "getRegionIterArgs",
       "getYieldedValuesMutable", "replaceWithAdditionalYields"]>]> {
  let summary = "A hardware loop, which may carry values";
  let arguments = (ins I64Attr:$count, Variadic<AnyType>:$inits);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat =
      "$count (`carrying` $inits^ `:` type($inits))? $region attr-dict";
  let hasVerifier = 1;
}

def Dsp_NextOp : Dsp_Op<"next", [Pure, Terminator]> {
  let summary = "Ends an iteration";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), "build($_builder, $_state, ::mlir::ValueRange());">];
  let assemblyFormat = "($values^ `:` type($values))? attr-dict";
}

class Dsp_AccessOp<string mnemonic>
    : Dsp_Op<mnemonic, [SubscriptedAccessOpInterface]> {
  // All that TileIR's analyses need to know of an access, beside its effects.
  let extraClassDeclaration = [{
    ::mlir::Value getAccessedMemRef() { return getSignal(); }
    ::llvm::SmallVector<::mlir::tileir::IndexExpr> getSubscripts() {
      return {::mlir::tileir::IndexExpr::of(getPosition())};
    }
    ::llvm::SmallVector<int64_t> getAccessShape() { return {}; }
    ::mlir::Value getTransferredValue() { return getSample(); }
  }];
}

def Dsp_Signal : MemRefRankOf<[F32], [1]>;

def Dsp_ReadOp : Dsp_AccessOp<"read"> {
  let summary = "Reads a sample";
  let arguments = (ins Arg<Dsp_Signal, "", [MemRead]>:$signal, Index:$position);
  let results = (outs F32:$sample);
  let assemblyFormat = "$signal `[` $position `]` attr-dict `:` type($signal)";
}

def Dsp_WriteOp : Dsp_AccessOp<"write"> {
  let summary = "Writes a sample";
  let arguments = (ins F32:$sample, Arg<Dsp_Signal, "", [MemWrite]>:$signal,
      Index:$position);
  let assemblyFormat =
      "$sample `,` $signal `[` $position `]` attr-dict `:` type($signal)";
}

#endif // DSP_TD
