//===- Compiler.h - Compiling and calling -------------------------*- C -*-===//
//
// Each compilation has an MLIR context of its own, so any number of threads may
// compile, and may call one function, at once.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_C_COMPILER_H
#define TILEIR_C_COMPILER_H

#include "mlir-c/IR.h"
#include "tileir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A module in memory, which is only read, or if that is null its text or
/// bytecode.
typedef struct {
  MlirModule module;
  MlirStringRef bytes;
} TileirSource;

/// The options of `tile-compile`. All zeros are the defaults.
typedef struct {
  /// "cpu", "sm_80" or "sm_90a".
  MlirStringRef target;
  MlirStringRef cpu;
  /// The text of a script.
  MlirStringRef schedule;
  bool fastMath;
  bool simulate;
} TileirOptions;

/// Passes `callback` what `tile-compile` would write. `emit` is a value of its
/// option of that name, such as "obj" or "header".
MLIR_CAPI_EXPORTED MlirLogicalResult tileirCompile(
    TileirSource source, TileirOptions options, MlirStringRef emit,
    MlirStringCallback callback, void *userData, TileirErrorHandler errors);

typedef struct {
  const void *ptr;
} TileirExecutable;

static inline bool tileirExecutableIsNull(TileirExecutable executable) {
  return !executable.ptr;
}

/// Compiles and loads a module, or returns null. The code is cached in
/// `cacheDirectory` unless that is empty.
MLIR_CAPI_EXPORTED TileirExecutable
tileirExecutableCreate(TileirSource source, TileirOptions options,
                       MlirStringRef cacheDirectory, TileirErrorHandler errors);

/// The code stays loaded, so what was looked up can still be called.
MLIR_CAPI_EXPORTED void tileirExecutableDestroy(TileirExecutable executable);

typedef void (*TileirEntryPoint)(void);

/// An entry point such as "tileir_scale", to cast to the type that the header
/// declares; or null.
MLIR_CAPI_EXPORTED TileirEntryPoint
tileirExecutableLookup(TileirExecutable executable, MlirStringRef symbol);

#ifdef __cplusplus
}
#endif

#endif // TILEIR_C_COMPILER_H
