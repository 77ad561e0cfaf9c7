//===- Compiler.cpp - Compiling and calling -------------------------------===//

#include "tileir-c/Compiler.h"

#include "Support.h"
#include "TileIR/Compiler/Executable.h"
#include "TileIR/Layout/Try.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/CAPI/IR.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::tileir;
using llvm::Expected;

/// The request may refer to `storage`.
static Expected<Request> getRequest(TileirSource source, TileirOptions given,
                                    std::string &storage) {
  Request request = {unwrap(source.bytes), {}, unwrap(given.schedule)};
  if (!mlirModuleIsNull(source.module)) {
    llvm::raw_string_ostream stream(storage);
    if (failed(verify(unwrap(source.module))) ||
        failed(writeBytecodeToFile(unwrap(source.module), stream)))
      return llvm::createStringError("the module is not valid");
    request.source = storage;
  }
  if (StringRef target = unwrap(given.target); target != "cpu")
    request.options.chip = target;
  request.options.cpu = unwrap(given.cpu);
  request.options.fastMath = given.fastMath;
  request.options.simulate = given.simulate;
  return request;
}

MlirLogicalResult tileirCompile(TileirSource source, TileirOptions options,
                                MlirStringRef emit, MlirStringCallback callback,
                                void *userData, TileirErrorHandler errors) {
  auto run = [&]() -> llvm::Error {
    std::string storage, bytes;
    Request request = TILEIR_TRY(getRequest(source, options, storage));
    TILEIR_CHECK(compileInIsolation(
        request, TILEIR_TRY(parseEmit(unwrap(emit))),
        [&](Compiled &compiled) { bytes = std::move(compiled.bytes); }));
    deliver(bytes, callback, userData);
    return llvm::Error::success();
  };
  return deliver(run(), errors);
}

TileirExecutable tileirExecutableCreate(TileirSource source,
                                        TileirOptions options,
                                        MlirStringRef cacheDirectory,
                                        TileirErrorHandler errors) {
  auto create = [&]() -> Expected<Executable> {
    std::string storage;
    return Executable::compile(TILEIR_TRY(getRequest(source, options, storage)),
                               unwrap(cacheDirectory));
  };
  return own<TileirExecutable>(create(), errors);
}

void tileirExecutableDestroy(TileirExecutable executable) {
  delete static_cast<const Executable *>(executable.ptr);
}

TileirEntryPoint tileirExecutableLookup(TileirExecutable executable,
                                        MlirStringRef symbol) {
  if (tileirExecutableIsNull(executable))
    return nullptr;
  return static_cast<const Executable *>(executable.ptr)
      ->getLibrary()
      .lookup<void()>(unwrap(symbol));
}
