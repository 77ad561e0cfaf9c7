//===- Driver.cpp - From a module to running code -------------------------===//

#include "TileIR/Compiler/Driver.h"

#include "ScratchFile.h"
#include "TileIR/Compiler/CodeGen.h"
#include "TileIR/Compiler/Registration.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::tileir;

void tileir::registerCompilerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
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

static FailureOr<std::string>
buildSharedLibrary(ModuleOp module, const CpuTarget &target, bool asWritten) {
  llvm::Triple triple(target.triple);
  if (triple.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch())
    return emitError(UnknownLoc::get(module.getContext()),
                     "this machine cannot link or run code for ")
           << triple.getArchName() << "; use --emit=obj";
  FailureOr<std::string> object =
      generateCpuCode(module, target, Emit::Object, asWritten);
  if (failed(object))
    return failure();
  return diagnose(module.getContext(), linkSharedLibrary(*object));
}

/// Lowering settles the types, but only `input` has the user's names.
static SmallVector<Signature> getSignatures(ModuleOp lowered, ModuleOp input) {
  SymbolTable originals(input);
  SmallVector<Signature> signatures;
  for (func::FuncOp function : getPublicFunctions(lowered)) {
    Signature &signature = signatures.emplace_back(function);
    auto original = originals.lookup<func::FuncOp>(signature.name);
    for (auto [position, argument] : llvm::enumerate(signature.arguments))
      if (auto name =
              original.getArgAttrOfType<StringAttr>(position, "tile.name"))
        argument.name = name.str();
  }
  return signatures;
}

/// Takes `module` to nvvm, and returns its signatures.
static FailureOr<SmallVector<Signature>>
lowerForGpu(ModuleOp module, ModuleOp input, const CompileOptions &options) {
  auto devices = module.getOps<gpu::GPUModuleOp>();
  if (llvm::range_size(devices) > 1)
    return emitError((*++devices.begin()).getLoc(),
                     "all kernels must be in one 'gpu.module'");
  bool hasKernels = !devices.empty();
  if (!hasKernels && failed(runPasses(module, [&](OpPassManager &pm) {
        buildImportStage(pm, options);
      })))
    return failure();
  SmallVector<Signature> imported = getSignatures(module, input);
  if (failed(runPasses(module, [&](OpPassManager &pm) {
        if (!hasKernels)
          return buildGpuStages(pm, options);
        pm.addPass(createLowerAffinePass());
        pm.addPass(createConvertToNVVMPass({.chip = options.chip}));
        pm.addPass(createCheckConvertedPass({.gpu = true}));
      })))
    return failure();
  // A launch hides which arguments it writes.
  SmallVector<Signature> signatures = getSignatures(module, input);
  for (auto [now, before] : llvm::zip_equal(signatures, imported))
    for (auto [argument, original] : llvm::zip(now.arguments, before.arguments))
      argument.mayBeWritten = original.mayBeWritten;
  return signatures;
}

/// Compiles the kernels, and then the host code, whose speed hardly matters. So
/// that it runs wherever the GPU is, it is by default for the oldest processor.
static FailureOr<std::string> buildGpuLibrary(ModuleOp module,
                                              const GpuTarget &target,
                                              CompileOptions options,
                                              ArrayRef<Signature> signatures,
                                              Emit emit) {
  MLIRContext *context = module.getContext();
  llvm::Triple process(llvm::sys::getProcessTriple());
  if (options.cpu.empty())
    options.cpu = process.isX86() ? "x86-64" : "generic";
  options.reference = true;
  FailureOr<CpuTarget> host = diagnose(context, CpuTarget::get(options.cpu));
  if (failed(host))
    return failure();
  if (llvm::Triple(host->triple).getArch() != process.getArch())
    return emitError(UnknownLoc::get(context),
                     "the host code for a GPU must be for this machine's "
                     "architecture");

  FailureOr<std::string> kernels = std::string();
  if (emit != Emit::Header)
    kernels = options.simulate ? generateSimulatedKernels(module, target, *host)
                               : generateDeviceCode(module, target, *host);
  if (failed(kernels) || failed(runPasses(module, [&](OpPassManager &pm) {
        pm.addPass(createLowerLaunchesPass());
        pm.addPass(createAddEntryPointsPass(
            {.packed = options.packedEntries, .gpu = true}));
        pm.addPass(createBindToStreamPass({.simulate = options.simulate}));
        buildLLVMLoweringStage(pm, options);
      })))
    return failure();
  if (emit == Emit::Header)
    return writeHeader(signatures, /*gpu=*/true);
  FailureOr<std::string> object =
      generateCpuCode(module, *host, Emit::Object, /*asWritten=*/true);
  if (failed(object))
    return failure();
  return diagnose(context,
                  linkGpuCode(*object, *kernels, options.simulate, emit));
}

static FailureOr<std::string> emitForGpu(ModuleOp module,
                                         const GpuTarget &target, Emit emit) {
  FailureOr<std::string> code = generateGpuCode(module, target, emit);
  if (failed(code) || emit == Emit::LLVMIR)
    return code;
  if (emit == Emit::Cubin)
    return diagnose(module.getContext(), assemblePtx(*code, target));
  return describeLaunches(module) + *code;
}

static FailureOr<Compiled> compileForGpu(ModuleOp module, ModuleOp input,
                                         const CompileOptions &options,
                                         Emit emit, const ScratchFile &script) {
  MLIRContext *context = module.getContext();
  FailureOr<GpuTarget> target = diagnose(context, GpuTarget::get(options.chip));
  if (failed(target))
    return failure();
  FailureOr<SmallVector<Signature>> signatures =
      lowerForGpu(module, input, options);
  if (failed(signatures))
    return failure();

  FailureOr<std::string> bytes;
  if (emit == Emit::Schedule)
    bytes = diagnose(context, script.read());
  else if (llvm::is_contained({Emit::SharedLibrary, Emit::Object, Emit::Header},
                              emit))
    bytes = buildGpuLibrary(module, *target, options, *signatures, emit);
  else
    bytes = emitForGpu(module, *target, emit);
  if (failed(bytes))
    return failure();
  return Compiled{std::move(*bytes), std::move(*signatures), !options.simulate};
}

FailureOr<Compiled> tileir::compile(ModuleOp input, CompileOptions options,
                                    Emit emit) {
  MLIRContext *context = input.getContext();
  ScratchFile script;
  if (emit == Emit::Schedule) {
    if (llvm::Error error = script.create("mlir"))
      return diagnose<Compiled>(context, std::move(error));
    options.printScheduleTo = script.path.str();
  }

  OwningOpRef<ModuleOp> module = input.clone();
  if (!options.chip.empty())
    return compileForGpu(*module, input, options, emit, script);

  if (options.simulate)
    return emitError(UnknownLoc::get(context),
                     "--simulate needs --target=sm_80 or sm_90a");
  if (emit == Emit::Ptx || emit == Emit::Cubin)
    return emitError(UnknownLoc::get(context),
                     "PTX and cubins need --target=sm_80 or sm_90a");
  FailureOr<CpuTarget> target = diagnose(context, CpuTarget::get(options.cpu));
  if (failed(target))
    return failure();
  if (options.reference)
    dropFastMathFlags(*module);
  if (failed(runPasses(*module, [&](OpPassManager &pm) {
        buildCpuFrontStages(pm, options);
      })))
    return failure();
  SmallVector<Signature> signatures = getSignatures(*module, input);

  // Even a header or a schedule is written only for code that can be lowered.
  if (failed(runPasses(*module, [&](OpPassManager &pm) {
        pm.addPass(createAddEntryPointsPass({.packed = options.packedEntries}));
        buildLLVMLoweringStage(pm, options);
      })))
    return failure();

  FailureOr<std::string> bytes;
  if (emit == Emit::Header)
    bytes = writeHeader(signatures);
  else if (emit == Emit::Schedule)
    bytes = diagnose(context, script.read());
  else if (emit == Emit::SharedLibrary)
    bytes = buildSharedLibrary(*module, *target, options.reference);
  else
    bytes = generateCpuCode(*module, *target, emit, options.reference);
  if (failed(bytes))
    return failure();
  return Compiled{std::move(*bytes), std::move(signatures)};
}
