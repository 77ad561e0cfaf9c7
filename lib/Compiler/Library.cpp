//===- Library.cpp - Linking and loading shared libraries -----------------===//

#include "ScratchFile.h"
#include "TileIR/Compiler/CodeGen.h"
#include "TileIR/Compiler/Config.h"

#include "llvm/Support/Program.h"

#include <dlfcn.h>

using namespace llvm;
using namespace mlir::tileir;

Expected<std::string> mlir::tileir::link(ArrayRef<StringRef> inputs,
                                         ArrayRef<StringRef> flags) {
  ErrorOr<std::string> linker = sys::findProgramByName("cc");
  if (!linker)
    return createStringError("linking needs a C compiler, as 'cc' on the PATH");
  ScratchFile output;
  if (Error error = output.create("out"))
    return error;
  SmallVector<StringRef> arguments = {*linker, "-o", output.path};
  std::vector<ScratchFile> files(inputs.size());
  for (auto [file, bytes] : zip(files, inputs)) {
    if (Error error = file.create("o", bytes))
      return error;
    arguments.push_back(file.path);
  }
  append_range(arguments, flags);
  if (sys::ExecuteAndWait(*linker, arguments) != 0)
    return createStringError("linking with " + *linker + " failed");
  return output.read();
}

Expected<std::string> mlir::tileir::linkSharedLibrary(StringRef object) {
  // libgcc has the routines for f16, f128 and 128-bit division.
  return link(object, {"-shared", "-nostartfiles", "-static-libgcc",
                       "-Wl,--as-needed", ("-L" TILEIR_OPENMP_DIR),
                       ("-Wl,-rpath," TILEIR_OPENMP_DIR), "-lomp", "-lm"});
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
