//===- CodeGen.cpp - From the llvm dialect to machine code ----------------===//

#include "BackEnd.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <mutex>

using namespace llvm;
using mlir::tileir::Emit;

static Expected<std::unique_ptr<TargetMachine>>
createMachine(const Triple &triple, StringRef processor, StringRef features,
              CodeGenOptLevel level = CodeGenOptLevel::Default) {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  });

  std::string error;
  const Target *backEnd = TargetRegistry::lookupTarget(triple, error);
  if (!backEnd)
    return createStringError(error);
  return std::unique_ptr<TargetMachine>(
      backEnd->createTargetMachine(triple, processor, features, TargetOptions(),
                                   Reloc::PIC_, std::nullopt, level));
}

static bool holdsVectors(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    return any_of(instruction.operand_values(), [](const Value *operand) {
      return operand->getType()->isVectorTy();
    });
  });
}

/// Keeps LLVM from unrolling or vectorising what a schedule has shaped already.
static void pinScheduledLoops(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  LLVMContext &context = function.getContext();
  for (Loop *loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), holdsVectors))
      continue;
    SmallVector<MDNode *> hints;
    for (StringRef hint :
         {"llvm.loop.disable_nonforced", "llvm.loop.unroll.disable"})
      hints.push_back(MDNode::get(context, MDString::get(context, hint)));
    loop->setLoopID(
        makePostTransformationMetadata(context, loop->getLoopID(), {}, hints));
  }
}

/// LLVM takes all loops to be equally long, so a short edge loop that is nested
/// deeply would win the registers that a long kernel needs.
static void weighLoops(Function &function, FunctionAnalysisManager &analyses) {
  constexpr unsigned maxWeight = 1024;
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop *loop :
       analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (unsigned trips = evolution.getSmallConstantMaxTripCount(loop);
        trips > 0 &&
        (trips <= maxWeight || evolution.getSmallConstantTripCount(loop)))
      setLoopEstimatedTripCount(loop, std::min(trips, maxWeight), 1);
}

static void optimize(Module &module, TargetMachine &machine, bool asWritten) {
  for (Function &function : module)
    if (!function.isDeclaration())
      pinScheduledLoops(function);

  PipelineTuningOptions tuning;
  tuning.SLPVectorization = tuning.LoopVectorization = tuning.LoopUnrolling =
      !asWritten;
  PassBuilder builder(&machine, tuning);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder
      .buildPerModuleDefaultPipeline(asWritten ? OptimizationLevel::O1
                                               : OptimizationLevel::O3)
      .run(module, modules);
  for (Function &function : module)
    if (!function.isDeclaration())
      weighLoops(function, functions);
}

static std::string print(Module &module, TargetMachine &machine, Emit emit) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  if (emit == Emit::LLVMIR) {
    stream << module;
  } else {
    legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, stream, nullptr,
                                emit == Emit::Object
                                    ? CodeGenFileType::ObjectFile
                                    : CodeGenFileType::AssemblyFile);
    passes.run(module);
  }
  return std::string(bytes);
}

/// Without a handler, LLVM ends the process at an error.
static void collectError(const DiagnosticInfo *diagnostic, void *stream) {
  if (diagnostic->getSeverity() != DS_Error)
    return;
  DiagnosticPrinterRawOStream printer(*static_cast<raw_ostream *>(stream));
  diagnostic->print(printer);
}

static mlir::FailureOr<std::string> printOrFail(Module &module,
                                                TargetMachine &machine,
                                                Emit emit, mlir::Location loc) {
  std::string errors;
  raw_string_ostream errorStream(errors);
  module.getContext().setDiagnosticHandlerCallBack(collectError, &errorStream);
  std::string bytes = print(module, machine, emit);
  module.getContext().setDiagnosticHandlerCallBack(nullptr);
  if (!errors.empty())
    return emitError(loc, "LLVM cannot compile this: ") << errors;
  return bytes;
}

/// Null after an error.
static std::unique_ptr<Module> translate(mlir::Operation *module,
                                         TargetMachine &machine, bool asWritten,
                                         LLVMContext &context) {
  std::unique_ptr<Module> translated = translateModuleToLLVMIR(module, context);
  if (!translated)
    return nullptr;
  translated->setPICLevel(PICLevel::BigPIC);
  // Threads may have to run any PTX together, which MLIR has no way to say.
  if (machine.getTargetTriple().isNVPTX())
    for (Function &function : *translated)
      for (Instruction &instruction : instructions(function))
        if (auto *call = dyn_cast<CallInst>(&instruction);
            call && call->isInlineAsm() && call->mayHaveSideEffects())
          call->setConvergent();
  optimize(*translated, machine, asWritten);
  return translated;
}

static mlir::FailureOr<std::string>
generateCode(mlir::Operation *module,
             Expected<std::unique_ptr<TargetMachine>> machine, Emit emit,
             bool asWritten) {
  if (!machine)
    return emitError(module->getLoc(), toString(machine.takeError()));
  LLVMContext context;
  std::unique_ptr<Module> code =
      translate(module, **machine, asWritten, context);
  if (!code)
    return failure();
  return printOrFail(*code, **machine, emit, module->getLoc());
}

mlir::FailureOr<std::string>
mlir::tileir::generateCpuCode(ModuleOp module, const CpuTarget &target,
                              Emit emit, bool asWritten) {
  // The machine is the architecture's baseline: each function names its own
  // processor, so that an entry point can test for it first.
  Triple triple(target.triple);
  return generateCode(
      module, createMachine(triple, triple.isX86() ? "x86-64" : "generic", ""),
      emit, asWritten);
}

/// LLVM's default options fuse no multiply that lacks `contract`, and mark the
/// others `.rn` so that ptxas won't either.
static Expected<std::unique_ptr<TargetMachine>>
createMachine(const mlir::tileir::GpuTarget &target) {
  return createMachine(Triple(target.triple), target.chip, target.features);
}

mlir::FailureOr<std::string>
mlir::tileir::generateGpuCode(ModuleOp module, const GpuTarget &target,
                              Emit emit) {
  return generateCode(getSingleElement(module.getOps<gpu::GPUModuleOp>()),
                      createMachine(target), emit, /*asWritten=*/false);
}

std::unique_ptr<Module> mlir::tileir::optimizeGpuCode(ModuleOp module,
                                                      const GpuTarget &target,
                                                      LLVMContext &context) {
  auto machine = createMachine(target);
  if (!machine) {
    emitError(module.getLoc(), toString(machine.takeError()));
    return nullptr;
  }
  return translate(getSingleElement(module.getOps<gpu::GPUModuleOp>()),
                   **machine, /*asWritten=*/false, context);
}

mlir::FailureOr<std::string>
mlir::tileir::emitHostObject(Module &module, const CpuTarget &target,
                             Location loc) {
  auto machine = createMachine(Triple(target.triple), target.name,
                               target.features, CodeGenOptLevel::None);
  if (!machine)
    return emitError(loc, toString(machine.takeError()));
  if (module.getPICLevel() == PICLevel::NotPIC)
    module.setPICLevel(PICLevel::BigPIC);
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());
  return printOrFail(module, **machine, Emit::Object, loc);
}
