//===- GpuLibrary.cpp - Linking kernels, host code and a runtime ----------===//

#include "BackEnd.h"
#include "ScratchFile.h"
#include "TileIR/Compiler/Config.h"
#include "TileIR/Conversion/NVVM.h"

#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"
#include "llvm/Support/Program.h"

using namespace llvm;

// The runtimes are part of this library, so nothing has to be found on disk.
#define TILEIR_EMBED(name, path)                                               \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" path "\"\n" #name     \
      "End:\n.popsection");                                                    \
  extern "C" [[gnu::visibility("hidden")]] const char name##Begin[],           \
      name##End[];                                                             \
  static StringRef get##name() {                                               \
    return {name##Begin, size_t(name##End - name##Begin)};                     \
  }
TILEIR_EMBED(Launcher, TILEIR_LAUNCHER_ARCHIVE)
TILEIR_EMBED(Simulator, TILEIR_SIMULATOR_ARCHIVE)
TILEIR_EMBED(Fibers, TILEIR_FIBER_ARCHIVE)

mlir::FailureOr<std::string>
mlir::tileir::generateDeviceCode(ModuleOp module, const GpuTarget &target,
                                 const CpuTarget &host) {
  FailureOr<std::string> ptx = generateGpuCode(module, target, Emit::Ptx);
  if (failed(ptx))
    return failure();
  LLVMContext context;
  Module code("kernels", context);
  ConstantWriter constants(code);
  Constant *cubin = constants.word(0);
  if (sys::findProgramByName("ptxas")) {
    Expected<std::string> assembled = assemblePtx(*ptx, target);
    if (!assembled)
      return emitError(module.getLoc(), toString(assembled.takeError()));
    cubin = constants.string(*assembled);
  }
  auto names = map_to_vector(getKernelNames(module), [&](StringRef name) {
    return constants.string(name);
  });
  constants.row({cubin, constants.string(*ptx), constants.word(names.size()),
                 constants.row(names)},
                "tileirDeviceCode");
  return emitHostObject(code, host, module.getLoc());
}

/// Lets one program link many objects, each with a runtime of its own.
static Expected<std::string> localizeHiddenSymbols(StringRef object) {
  auto binary = object::createBinary(MemoryBufferRef(object, "object"));
  if (!binary)
    return binary.takeError();
  objcopy::ConfigManager config;
  config.ELF.LocalizeHidden = true;
  std::string result;
  raw_string_ostream stream(result);
  if (Error error = objcopy::executeObjcopyOnBinary(config, **binary, stream))
    return error;
  return result;
}

Expected<std::string> mlir::tileir::linkGpuCode(StringRef host,
                                                StringRef kernels,
                                                bool simulate, Emit emit) {
  SmallVector<StringRef> inputs = {host, kernels};
  if (simulate)
    inputs.append({getSimulator(), getFibers()});
  else
    inputs.push_back(getLauncher());

  if (emit == Emit::SharedLibrary)
    return link(inputs,
                {"-shared", "-static-libgcc",
                 "-Wl,--exclude-libs,ALL,--as-needed",
                 simulate ? "-l:libstdc++.so.6" : "-ldl", "-pthread", "-lm"});
  Expected<std::string> object =
      link(inputs, {"-r", "-nostdlib", "-Wl,--force-group-allocation"});
  return object ? localizeHiddenSymbols(*object) : object.takeError();
}
