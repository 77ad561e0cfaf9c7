//===- TileEnums.td - Enumerations of the tile dialect -----*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_TILEENUMS_TD
#define TILEIR_DIALECT_TILE_TILEENUMS_TD

include "mlir/IR/EnumAttr.td"

def Tile_LoopKind : I32EnumAttr<"LoopKind", "how a loop's iterations run", [
    I32EnumAttrCase<"Serial", 0, "serial">,
    I32EnumAttrCase<"Unrolled", 1, "unrolled">,
    I32EnumAttrCase<"Interleaved", 2, "interleaved">,
    I32EnumAttrCase<"Vector", 3, "vector">,
    I32EnumAttrCase<"Parallel", 4, "parallel">,
    I32EnumAttrCase<"Balanced", 5, "balanced">,
    I32EnumAttrCase<"BlockX", 6, "block_x">,
    I32EnumAttrCase<"BlockY", 7, "block_y">,
    I32EnumAttrCase<"BlockZ", 8, "block_z">,
    I32EnumAttrCase<"ThreadX", 9, "thread_x">,
    I32EnumAttrCase<"ThreadY", 10, "thread_y">,
    I32EnumAttrCase<"ThreadZ", 11, "thread_z">,
    I32EnumAttrCase<"Warp", 12, "warp">,
    I32EnumAttrCase<"Cluster", 13, "cluster">]> {
  let cppNamespace = "::mlir::tileir";
}

def Tile_LoopHint : I32EnumAttr<"LoopHint", "a number that tunes a loop", [
    I32EnumAttrCase<"Warps", 0, "warps">,
    I32EnumAttrCase<"Persistent", 1, "persistent">,
    I32EnumAttrCase<"Stages", 2, "stages">]> {
  let cppNamespace = "::mlir::tileir";
}

#endif // TILEIR_DIALECT_TILE_TILEENUMS_TD
