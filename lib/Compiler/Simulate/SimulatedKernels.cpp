//===- SimulatedKernels.cpp - Kernels as host code ------------------------===//
//
// The simulator runs the very LLVM IR that would become PTX, so that it sees
// what the optimiser has done to it too.
//
//===----------------------------------------------------------------------===//

#include "SimulatorCalls.h"
#include "TileIR/Conversion/NVVM.h"

#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Scalar/DCE.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;
using mlir::tileir::SimulatorCalls;

/// Moves each op to a line of one imaginary file, which is all that a debug
/// location is sure to keep. Returns where the ops of each line really are.
static std::vector<std::string> numberLocations(mlir::ModuleOp module) {
  MapVector<mlir::Location, mlir::Location> lines;
  module.walk([&](mlir::Operation *op) {
    mlir::Location line = mlir::FileLineColLoc::get(op->getContext(), "kernels",
                                                    lines.size() + 1, 1);
    op->setLoc(lines.try_emplace(op->getLoc(), line).first->second);
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        for (mlir::BlockArgument argument : block.getArguments())
          argument.setLoc(op->getLoc());
  });
  std::vector<std::string> texts;
  for (mlir::Location loc : lines.keys()) {
    auto place = loc->findInstanceOf<mlir::FileLineColLoc>();
    texts.push_back(place ? formatv("{0}:{1}:{2}", place.getFilename().strref(),
                                    place.getLine(), place.getColumn())
                          : std::string("<unknown>"));
  }
  return texts;
}

/// With no target, every masked access becomes plain ones.
template <typename Pass>
static void runWithoutTarget(Function &function) {
  FunctionAnalysisManager analyses;
  PassBuilder().registerFunctionAnalyses(analyses);
  Pass().run(function, analyses);
}

/// Each declaration of shared memory names the block's one dynamic pool.
static void replaceSharedMemory(GlobalVariable &pool, SimulatorCalls &calls) {
  convertUsersOfConstantsToInstructions({&pool});
  IRBuilder<> &b = calls.b;
  DenseMap<Function *, Value *> bases;
  for (Use &use : make_early_inc_range(pool.uses())) {
    auto *user = cast<Instruction>(use.getUser());
    Value *&base = bases[user->getFunction()];
    if (!base) {
      b.SetInsertPointPastAllocas(user->getFunction());
      if (!pool.isDeclaration())
        calls.require(&*b.GetInsertPoint(), b.getFalse(),
                      "not modelled: static shared memory");
      base = b.CreateIntToPtr(
          calls.call("tileirSimGetSharedBase", b.getInt64Ty(), {}),
          pool.getType());
    }
    use.set(base);
  }
  pool.eraseFromParent();
}

/// `void (void **parameters)`, which calls `kernel`.
static Function *buildRunner(Function &kernel) {
  IRBuilder<> b(kernel.getContext());
  Function *runner =
      Function::Create(FunctionType::get(b.getVoidTy(), b.getPtrTy(), false),
                       GlobalValue::PrivateLinkage, "", kernel.getParent());
  b.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", runner));
  SmallVector<Value *> arguments;
  for (Argument &parameter : kernel.args()) {
    Value *address = b.CreateLoad(
        b.getPtrTy(), b.CreateConstGEP1_32(b.getPtrTy(), runner->getArg(0),
                                           parameter.getArgNo()));
    arguments.push_back(
        parameter.hasByValAttr()
            ? address
            : b.CreateAlignedLoad(parameter.getType(), address, Align(1)));
  }
  kernel.setCallingConv(CallingConv::C);
  kernel.setAttributes({});
  b.CreateCall(&kernel, arguments);
  b.CreateRetVoid();
  return runner;
}

/// Adds a `runtime::SimulatedKernel` to `words`.
static void describeKernel(Function &kernel, SimulatorCalls &calls,
                           SmallVectorImpl<Constant *> &words) {
  mlir::tileir::ConstantWriter &constants = calls.constants;
  AttributeSet attributes = kernel.getAttributes().getFnAttrs();
  words.append(
      {constants.string(kernel.getName()),
       constants.string(calls.locations[kernel.getSubprogram()->getLine() - 1]),
       buildRunner(kernel), constants.word(kernel.arg_size())});
  for (auto [name, count] :
       {std::pair("nvvm.reqntid", 3), std::pair("nvvm.cluster_dim", 3),
        std::pair("nvvm.maxnreg", 1), std::pair("nvvm.minctasm", 1)}) {
    StringRef rest = attributes.getAttribute(name).getValueAsString(), text;
    for (int i = 0; i < count; ++i) {
      std::tie(text, rest) = rest.split(',');
      int64_t number = attributes.hasAttribute(name);
      to_integer(text, number);
      words.push_back(constants.word(number));
    }
  }
}

static void convertModule(Module &module, ArrayRef<StringRef> kernelNames,
                          ArrayRef<std::string> locations,
                          int64_t architecture) {
  SimulatorCalls calls(module, locations);
  mlir::tileir::ConstantWriter &constants = calls.constants;
  SmallVector<Constant *> globals;
  for (GlobalVariable *global :
       to_vector(make_pointer_range(module.globals()))) {
    if (global->getAddressSpace() == 3)
      replaceSharedMemory(*global, calls);
    else
      globals.append(
          {global, constants.word(module.getDataLayout().getTypeAllocSize(
                       global->getValueType()))});
  }
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    runWithoutTarget<ScalarizeMaskedMemIntrinPass>(function);
    trackAccumulators(function, calls);
    convertToSimulatorCalls(function, calls);
    runWithoutTarget<DCEPass>(function);
  }

  SmallVector<Constant *> kernels;
  for (StringRef name : kernelNames)
    describeKernel(*module.getFunction(name), calls, kernels);
  for (GlobalObject &object : module.global_objects())
    if (!object.isDeclaration())
      object.setLinkage(GlobalValue::PrivateLinkage);
  constants.row({constants.word(architecture), constants.row(kernels),
                 constants.word(calls.numSites),
                 constants.word(globals.size() / 2), constants.row(globals)},
                "tileirSimulatedCode");
  StripDebugInfo(module);
}

mlir::FailureOr<std::string>
mlir::tileir::generateSimulatedKernels(ModuleOp module, const GpuTarget &target,
                                       const CpuTarget &host) {
  OwningOpRef<ModuleOp> numbered = module.clone();
  std::vector<std::string> locations = numberLocations(*numbered);
  PassManager pm(module.getContext());
  pm.addPass(LLVM::createDIScopeForLLVMFuncOpPass());
  if (failed(pm.run(*numbered)))
    return failure();

  LLVMContext context;
  std::unique_ptr<Module> kernels = optimizeGpuCode(*numbered, target, context);
  if (!kernels)
    return failure();
  int64_t architecture = 0;
  StringRef(target.chip).drop_until(isDigit).consumeInteger(10, architecture);
  convertModule(*kernels, getKernelNames(module), locations, architecture);
  return emitHostObject(*kernels, host, module.getLoc());
}
