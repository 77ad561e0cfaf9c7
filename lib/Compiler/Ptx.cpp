//===- Ptx.cpp - Describing and assembling PTX ----------------------------===//

#include "ScratchFile.h"
#include "TileIR/Compiler/CodeGen.h"
#include "TileIR/Conversion/NVVM.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Program.h"

using namespace mlir;
using namespace mlir::tileir;

static std::string describe(KernelParameter parameter) {
  std::string dimension = std::to_string(parameter.dimension);
  switch (parameter.kind) {
  case KernelParameter::Number:
    return "";
  case KernelParameter::Address:
    return "address of ";
  case KernelParameter::Offset:
    return "offset of ";
  case KernelParameter::Size:
    return "size " + dimension + " of ";
  case KernelParameter::Stride:
    return "stride " + dimension + " of ";
  }
  llvm_unreachable("every kind has a case");
}

static void printLaunch(raw_ostream &os, gpu::LaunchFuncOp launch,
                        AsmState &names) {
  auto printSize = [&](Value size) {
    if (auto number = getConstantIntValue(size))
      os << *number;
    else
      size.printAsOperand(os, names);
  };
  auto printSizes = [&](gpu::KernelDim3 sizes) {
    llvm::interleaveComma(ArrayRef{sizes.x, sizes.y, sizes.z}, os, printSize);
  };
  os << "\nkernel " << launch.getKernelName().getValue() << ": grid (";
  printSizes(launch.getGridSizeOperandValues());
  os << "), block (";
  printSizes(launch.getBlockSizeOperandValues());
  os << ")";
  if (launch.hasClusterSize()) {
    os << ", cluster (";
    printSizes(launch.getClusterSizeOperandValues());
    os << ")";
  }
  if (Value bytes = launch.getDynamicSharedMemorySize()) {
    os << ", ";
    printSize(bytes);
    os << " bytes of dynamic shared memory";
  }
  unsigned position = 0;
  for (Value operand : launch.getKernelOperands()) {
    for (KernelParameter parameter : getKernelParameters(operand.getType())) {
      os << "\n  parameter " << position++ << ": " << describe(parameter);
      operand.printAsOperand(os, names);
      if (parameter.kind <= KernelParameter::Address)
        os << " : " << operand.getType();
    }
  }
}

std::string tileir::describeLaunches(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "Each function is host code that launches its kernels in order, on one "
        "stream.\nThe sizes of blocks, clusters and shared memory are fixed. A "
        "smaller "
        "grid, of\nwhole clusters, gives the same results.\n";
  for (auto function : module.getOps<func::FuncOp>()) {
    AsmState names(function,
                   OpPrintingFlags().useLocalScope().assumeVerified());
    os << "\n";
    function->print(os, names);
    function.walk([&](gpu::LaunchFuncOp op) { printLaunch(os, op, names); });
    os << "\n";
  }

  std::string comments;
  for (StringRef line : llvm::split(text, '\n'))
    comments += (line.empty() ? "//" : "// ") + line.str() + "\n";
  return comments;
}

llvm::Expected<std::string> tileir::assemblePtx(StringRef ptx,
                                                const GpuTarget &target) {
  llvm::ErrorOr<std::string> assembler = llvm::sys::findProgramByName("ptxas");
  if (!assembler)
    return llvm::createStringError(
        "a cubin needs CUDA's 'ptxas' on the PATH; --emit=ptx does not");
  ScratchFile input, output;
  if (llvm::Error error =
          llvm::joinErrors(input.create("ptx", ptx), output.create("cubin")))
    return error;
  StringRef arguments[] = {*assembler, "--gpu-name", target.chip,
                           input.path, "-o",         output.path};
  if (llvm::sys::ExecuteAndWait(*assembler, arguments) != 0)
    return llvm::createStringError("assembling with " + *assembler + " failed");
  return output.read();
}
