//===- tile-opt.cpp - mlir-opt with TileIR built in -----------------------===//

#include "TileIR/Compiler/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  mlir::tileir::registerTileIRDialects(registry);
  mlir::tileir::registerTileIRPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "TileIR optimizer\n", registry));
}
