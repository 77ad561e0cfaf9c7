//===- IndexInterfaces.cpp - Accesses and domains -------------------------===//

#include "TileIR/Interfaces/IndexInterfaces.h"

#include "TileIR/Interfaces/IndexInterfaces.cpp.inc"
