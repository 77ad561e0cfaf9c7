//===- LayoutDialect.td - The layout dialect ---------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_LAYOUT_LAYOUTDIALECT_TD
#define TILEIR_DIALECT_LAYOUT_LAYOUTDIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Layout_Dialect : Dialect {
  let name = "layout";
  let cppNamespace = "::mlir::tileir::layout";
  let summary = "Where each element of a tile lives";
  let description = [{
    The `layout` dialect puts the layout algebra into IR. It needs no other
    part of TileIR. Its attributes hold the same text as the calculator
    `tile-layout` reads and prints.

    A compiler that embeds the dialect can add axes before it parses any IR:

    ```c++
    auto *dialect = context.getOrLoadDialect<layout::LayoutDialect>();
    llvm::Expected<layout::Axis> core = dialect->getAxes().declare(
        "core", layout::ScopeRange{layout::Scope::Cta, layout::Scope::Grid});
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
  let extraClassDeclaration = [{
    /// The axes that attributes may name. Like loading a dialect, declaring an
    /// axis must not happen while other threads use the context.
    AxisSet &getAxes() { return axisSet; }

    Attribute parseAttribute(DialectAsmParser &parser, Type type) const override;
    void printAttribute(Attribute attribute,
                        DialectAsmPrinter &printer) const override;

  private:
    AxisSet axisSet;
  }];
}

def Layout_LayoutParameter
    : AttrParameter<"::mlir::tileir::layout::Layout", "a layout literal",
                    "const ::mlir::tileir::layout::Layout &">;

def Layout_MapAttr : AttrDef<Layout_Dialect, "Map"> {
  let attrName = "layout.map";
  let summary = "a layout on any axes";
  let description = [{
    Any layout without run-time values. It has no shape of its own.

    ```mlir
    #acc = #layout.map<S[(2,8,4,2):(2,4@laneid,1@laneid,1)]>
    ```
  }];
  let parameters = (ins Layout_LayoutParameter:$layout);
  let genVerifyDecl = 1;
}

def Layout_MemoryAttr : AttrDef<Layout_Dialect, "Memory", [
    DeclareAttrInterfaceMethods<MemRefLayoutAttrInterface,
      ["isIdentity", "verifyLayout", "getStridesAndOffset"]>]> {
  let attrName = "layout.memory";
  let summary = "the layout of a memref";
  let description = [{
    The memref's shape, which is static, and the address of each element. The
    layout has only the axis `m` and no replica. It is injective, and reaches
    no negative address. Elements narrower than a byte are packed in it, low
    bits first.

    ```mlir
    memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
    ```

    The types of views can say two more things. An offset `g*?offset + c`, with
    0 <= c < g, stands for one that is known only at run time. It stays inside
    the swizzle. And `storage` names the element type of the underlying array,
    if the view has reinterpreted it.

    ```mlir
    #layout.memory<8x64, compose(swizzle(3,3,3), S[512:1] + 64*?offset)>
    #layout.memory<8x4, S[32:1], storage = f16>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
                        Layout_LayoutParameter:$layout,
                        "::mlir::Type":$storage);
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The name of the run-time value in an offset.
    static constexpr ::llvm::StringLiteral kOffsetName = "offset";

    /// The attribute on `type`; null unless that is a memref with one.
    static MemoryAttr of(Type type);

    /// The layout, with a bare swizzle stretched to the shape.
    Layout getShapedLayout() const;
    const Expr &getOffset() const { return getLayout().getOffset()[axes::m]; }

    /// The element type of the array that holds elements of `elementType`.
    Type getWordType(Type elementType) const;
  }];
}

def Layout_ApplyOp : Op<Layout_Dialect, "apply", [Pure]> {
  let summary = "One coordinate of an element's place";
  let description = [{
    Gives the coordinate on `axis`, by default `m`, of the element at `indices`
    in `shape`. A replica adds nothing. An index outside the shape makes the
    result unspecified.

    The op folds if its indices are constants, or if it gives a constant or one
    of its indices anyway. It lowers to `affine.apply`, with no division or
    modulus that the shape makes needless, and an XOR for a swizzle.

    ```mlir
    %lane = layout.apply #acc[%i, %j] in [16, 8] on "laneid"
    %register = layout.apply #acc[%i, %j] in [16, 8]
    ```
  }];
  let arguments = (ins Layout_MapAttr:$map, Variadic<Index>:$indices,
      DenseI64ArrayAttr:$shape, DefaultValuedStrAttr<StrAttr, "m">:$axis);
  let results = (outs Index:$result);
  let assemblyFormat =
      "$map `` `[` $indices `]` `in` $shape (`on` $axis^)? attr-dict";
  let extraClassDeclaration = [{
    /// The result, for these values of the indices.
    ::llvm::Expected<Expr> evaluate(::llvm::ArrayRef<Expr> coordinates);
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

#endif // TILEIR_DIALECT_LAYOUT_LAYOUTDIALECT_TD
