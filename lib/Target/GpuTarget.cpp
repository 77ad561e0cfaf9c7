//===- GpuTarget.cpp - What a schedule needs to know of a GPU -------------===//

#include "TileIR/Target/GpuTarget.h"

using namespace llvm;
using mlir::tileir::GpuTarget;

Expected<GpuTarget> GpuTarget::get(StringRef chip) {
  // The oldest PTX that knows the chip, so that old drivers can load it.
  if (chip == "sm_80")
    return GpuTarget{.chip = chip.str(), .features = "+ptx70"};
  if (chip == "sm_90a")
    return GpuTarget{.chip = chip.str(),
                     .features = "+ptx80",
                     .isHopper = true,
                     .multiprocessors = 132,
                     .sharedBytesPerBlock = 227 << 10};
  return createStringError("the chip must be sm_80 or sm_90a, not '" + chip +
                           "'");
}
