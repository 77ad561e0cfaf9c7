//===- Driver.cpp - From a module to running code -------------------------===//

#include "TileIR/Compiler/Driver.h"

#include "TileIR/Compiler/CodeGen.h"
#include "TileIR/Compiler/Registration.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::tileir;

void tileir::registerCompilerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerOpenMPDialectTranslation(registry);
  registerTileIRDialects(registry);
}

static LogicalResult runPasses(ModuleOp module,
                               function_ref<void(OpPassManager &)> build) {
  PassManager pm(module.getContext());
  // Fails only where a tool has not registered the pass manager's options.
  (void)applyPassManagerCLOptions(pm);
  build(pm);
  return pm.run(module);
}

static void dropFastMathFlags(ModuleOp module) {
  auto none = arith::FastMathFlagsAttr::get(module.getContext(),
                                            arith::FastMathFlags::none);
  module.walk([&](arith::ArithFastMathInterface op) {
    if (op.getFastMathFlagsAttr())
      op->setAttr(op.getFastMathAttrName(), none);
  });
}

template <typename T>
static FailureOr<T> diagnose(MLIRContext *context, llvm::Expected<T> result) {
  if (!result)
    return emitError(UnknownLoc::get(context),
                     llvm::toString(result.takeError()));
  return std::move(*result);
}

static FailureOr<std::string> compileForCpu(ModuleOp module,
                                            const CompileOptions &options,
                                            const CpuTarget &target,
                                            Emit emit) {
  if (failed(runPasses(module, [&](OpPassManager &pm) {
        pm.addPass(createAddEntryPointsPass({.packed = options.packedEntries}));
        buildLLVMLoweringStage(pm, options);
      })))
    return failure();
  if (emit == Emit::Header)
    return std::string();
  if (emit != Emit::SharedLibrary)
    return generateCpuCode(module, target, emit, options.reference);

  llvm::Triple triple(target.triple);
  if (triple.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return emitError(UnknownLoc::get(module.getContext()),
                     "this machine cannot link or run code for ")
           << triple.getArchName() << "; use --emit=obj";
  FailureOr<std::string> object =
      generateCpuCode(module, target, Emit::Object, options.reference);
  if (failed(object))
    return failure();
  return diagnose(module.getContext(), linkSharedLibrary(*object));
}

FailureOr<Compiled> tileir::compile(ModuleOp input,
                                    const CompileOptions &options, Emit emit) {
  FailureOr<CpuTarget> target =
      diagnose(input.getContext(), CpuTarget::get(options.cpu));
  if (failed(target))
    return failure();

  OwningOpRef<ModuleOp> module = input.clone();
  if (options.reference)
    dropFastMathFlags(*module);
  if (failed(runPasses(*module, [&](OpPassManager &pm) {
        buildCpuFrontStages(pm, options);
      })))
    return failure();

  Compiled compiled;
  for (func::FuncOp function : getPublicFunctions(*module))
    compiled.signatures.emplace_back(function);
  // A header too is written only for code that can be lowered.
  FailureOr<std::string> code = compileForCpu(*module, options, *target, emit);
  if (failed(code))
    return failure();
  compiled.bytes = emit == Emit::Header ? writeHeader(compiled.signatures)
                                        : std::move(*code);
  return compiled;
}
