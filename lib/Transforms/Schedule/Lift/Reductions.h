//===- Reductions.h - Reductions over tiles ---------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_REDUCTIONS_H
#define TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_REDUCTIONS_H

#include "TileBuilder.h"

namespace mlir::tileir::lifting {

/// What `update` leaves in its target after all iterations of the lifted loops
/// that it reduces over and for which `mask` holds. It may be of a wider type.
Tile buildUpdate(ImplicitLocOpBuilder &b, TileBuilder &tiles,
                 const LiftPlan &plan, const Update &update,
                 const Conditions &mask, bool tf32);

} // namespace mlir::tileir::lifting

#endif // TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_REDUCTIONS_H
