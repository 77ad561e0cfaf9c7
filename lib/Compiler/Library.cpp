//===- Library.cpp - Linking and loading shared libraries -----------------===//

#include "ScratchFile.h"
#include "TileIR/Compiler/CodeGen.h"
#include "TileIR/Compiler/Config.h"

#include "llvm/Support/Program.h"

#include <dlfcn.h>

using namespace llvm;
using namespace mlir::tileir;

Expected<std::string> mlir::tileir::linkSharedLibrary(StringRef object) {
  ErrorOr<std::string> linker = sys::findProgramByName("cc");
  if (!linker)
    return createStringError("linking needs a C compiler, as 'cc' on the PATH");
  ScratchFile input, output;
  if (Error error = joinErrors(input.create("o", object), output.create("so")))
    return error;

  // libgcc has the routines for f16, f128 and 128-bit division.
  StringRef arguments[] = {*linker,
                           "-shared",
                           "-nostartfiles",
                           "-static-libgcc",
                           "-o",
                           output.path,
                           input.path,
                           "-Wl,--as-needed",
                           ("-L" TILEIR_OPENMP_DIR),
                           ("-Wl,-rpath," TILEIR_OPENMP_DIR),
                           "-lomp",
                           "-lm"};
  if (sys::ExecuteAndWait(*linker, arguments) != 0)
    return createStringError("linking with " + *linker + " failed");
  return output.read();
}

Expected<Library> Library::load(StringRef bytes) {
  ScratchFile file;
  if (Error error = file.create("so", bytes))
    return error;
  void *handle = dlopen(file.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return createStringError("cannot load the compiled code: " +
                             Twine(dlerror()));
  return Library(handle);
}

void *Library::getAddress(StringRef name) const {
  return dlsym(handle, name.str().c_str());
}
