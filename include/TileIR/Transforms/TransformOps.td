//===- TransformOps.td - The schedule language -------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_TRANSFORMOPS_TD
#define TILEIR_TRANSFORMS_TRANSFORMOPS_TD

include "TileIR/Transforms/Steps/BufferSteps.td"
include "TileIR/Transforms/Steps/HandleSteps.td"
include "TileIR/Transforms/Steps/LayoutSteps.td"
include "TileIR/Transforms/Steps/LoopSteps.td"
include "TileIR/Transforms/Steps/MarkSteps.td"
include "TileIR/Transforms/Steps/TileSteps.td"
include "TileIR/Transforms/Steps/VersionSteps.td"

#endif // TILEIR_TRANSFORMS_TRANSFORMOPS_TD
