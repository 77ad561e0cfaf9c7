# Finds LLVM and MLIR, and chooses which of their libraries to link.

# Debian keeps both out of CMake's sight.
set(debian_prefix /usr/lib/llvm-22)
if(TILEIR_BUILD_PASSES)
  find_package(MLIR 22.1 REQUIRED CONFIG PATHS ${debian_prefix})
else()
  find_package(LLVM 22.1 REQUIRED CONFIG PATHS ${debian_prefix})
endif()

option(TILEIR_ASSERTIONS "Keep assertions, in every build type"
  ${LLVM_ENABLE_ASSERTIONS})

if(LLVM_LINK_LLVM_DYLIB)
  set(TILEIR_LLVM_SUPPORT LLVM)
  set(TILEIR_LLVM_BACK_ENDS LLVM)
else()
  set(TILEIR_LLVM_SUPPORT LLVMSupport)
  llvm_map_components_to_libnames(TILEIR_LLVM_BACK_ENDS
    ${LLVM_TARGETS_TO_BUILD} IRReader Linker ObjCopy Passes)
endif()

set(has_dylib OFF)
if(LLVM_LINK_LLVM_DYLIB AND TARGET MLIR)
  set(has_dylib ON)
endif()
option(TILEIR_LINK_MLIR_DYLIB "Link libMLIR.so, not its components"
  ${has_dylib})
if(TILEIR_LINK_MLIR_DYLIB)
  set(TILEIR_MLIR_DIALECTS MLIR)
  set(TILEIR_MLIR_REST MLIR)
  # The dylib lacks the C API, whose target would bring a second copy of MLIR.
  set(TILEIR_MLIR_CAPI $<TARGET_FILE:MLIRCAPIIR>)
else()
  get_property(dialects GLOBAL PROPERTY MLIR_DIALECT_LIBS)
  get_property(conversions GLOBAL PROPERTY MLIR_CONVERSION_LIBS)
  get_property(translations GLOBAL PROPERTY MLIR_TRANSLATION_LIBS)
  # Upstream's tests are listed too, and they link the dylib.
  list(FILTER dialects EXCLUDE REGEX Test)
  list(FILTER translations EXCLUDE REGEX Test)
  set(TILEIR_MLIR_DIALECTS ${dialects} ${conversions} MLIRParser MLIRTransforms)
  set(TILEIR_MLIR_REST ${translations} MLIRLspServerLib MLIROptLib
    MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses)
  set(TILEIR_MLIR_CAPI MLIRCAPIIR)
endif()
