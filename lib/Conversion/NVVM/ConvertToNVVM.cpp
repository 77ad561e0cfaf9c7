//===- ConvertToNVVM.cpp - GPU modules to the nvvm dialect ----------------===//
//
// Device code is lowered as a module of plain functions, by the passes that
// serve a CPU, and then moves back into its `gpu.module`. Upstream's conversion
// would call libdevice.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Conversion/Expansion.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/NVVM.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Runtime/Interface.h"
#include "TileIR/Target/GpuTarget.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_CONVERTTONVVMPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

//===----------------------------------------------------------------------===//
// Before lowering
//===----------------------------------------------------------------------===//

/// PTX takes fewer names than MLIR does, and gives some a meaning.
static void useIdentifiers(gpu::GPUModuleOp device) {
  llvm::StringSet<> taken;
  for (auto symbol : device.getOps<SymbolOpInterface>())
    taken.insert(symbol.getName());
  for (auto symbol : device.getOps<SymbolOpInterface>()) {
    std::string name = toIdentifier(symbol.getName());
    bool isKernel = isa<gpu::GPUFuncOp>(symbol);
    if (!isKernel || llvm::isDigit(name.front()))
      name = "tile_" + name;
    if (name == symbol.getName())
      continue;
    while (!taken.insert(name).second)
      name += '_';
    auto attribute = StringAttr::get(device.getContext(), name);
    (void)SymbolTable::replaceAllSymbolUses(
        symbol, attribute, isKernel ? device->getParentOp() : device);
    symbol.setName(attribute);
  }
}

template <typename Op, typename X, typename Y, typename Z>
static void readRegisters(RewriterBase &rewriter, Operation *root) {
  root->walk([&](Op op) {
    rewriter.setInsertionPoint(op);
    Type type = rewriter.getI32Type();
    Value number;
    if (op.getDimension() == gpu::Dimension::x)
      number = X::create(rewriter, op.getLoc(), type);
    else if (op.getDimension() == gpu::Dimension::y)
      number = Y::create(rewriter, op.getLoc(), type);
    else
      number = Z::create(rewriter, op.getLoc(), type);
    rewriter.replaceOpWithNewOp<arith::IndexCastUIOp>(op, op.getType(), number);
  });
}

static void readAllRegisters(RewriterBase &rewriter, Operation *root) {
  using namespace NVVM;
  readRegisters<gpu::ThreadIdOp, ThreadIdXOp, ThreadIdYOp, ThreadIdZOp>(
      rewriter, root);
  readRegisters<gpu::BlockIdOp, BlockIdXOp, BlockIdYOp, BlockIdZOp>(rewriter,
                                                                    root);
  readRegisters<gpu::GridDimOp, GridDimXOp, GridDimYOp, GridDimZOp>(rewriter,
                                                                    root);
}

constexpr unsigned kSharedSpace = 3;

/// All kernels declare one array, whose size each launch gives. It is aligned
/// for the widest swizzle.
static void useSharedPool(RewriterBase &rewriter, gpu::GPUModuleOp device) {
  AttrTypeReplacer spaces;
  spaces.addReplacement([&](gpu::AddressSpaceAttr space) -> Attribute {
    if (space.getValue() == gpu::AddressSpace::Workgroup)
      return rewriter.getI64IntegerAttr(kSharedSpace);
    return space;
  });
  SmallVector<Operation *> uses;
  device.walk([&](gpu::DynamicSharedMemoryOp op) { uses.push_back(op); });
  if (uses.empty())
    return;
  spaces.recursivelyReplaceElementsIn(device, /*replaceAttrs=*/true,
                                      /*replaceLocs=*/false,
                                      /*replaceTypes=*/true);
  rewriter.clearInsertionPoint();
  auto pool = LLVM::GlobalOp::create(
      rewriter, device.getLoc(),
      LLVM::LLVMArrayType::get(rewriter.getI8Type(), 0), /*isConstant=*/false,
      LLVM::Linkage::External, "shared_pool", Attribute(), /*alignment=*/1024,
      kSharedSpace);
  SymbolTable(device).insert(pool, device.getBody()->begin());

  LLVMTypeConverter converter(device.getContext());
  for (Operation *op : uses) {
    rewriter.setInsertionPoint(op);
    Location loc = op->getLoc();
    auto type = cast<MemRefType>(op->getResult(0).getType());
    Value descriptor = MemRefDescriptor::fromStaticShape(
        rewriter, loc, converter, MemRefType::Builder(type).setShape({0}),
        LLVM::AddressOfOp::create(rewriter, loc, pool).getResult());
    rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(op, type,
                                                            descriptor);
  }
}

/// The kernel sees the address of a map that it was given by value.
static void passTensorMaps(RewriterBase &rewriter, func::FuncOp function) {
  for (BlockArgument map : function.getArguments()) {
    if (!isa<TensorMapType>(map.getType()))
      continue;
    map.setType(rewriter.getType<LLVM::LLVMPointerType>());
    Type bytes = LLVM::LLVMArrayType::get(rewriter.getI8Type(),
                                          runtime::kTensorMapBytes);
    function.setArgAttrs(map.getArgNumber(),
                         {NamedAttribute(LLVM::LLVMDialect::getByValAttrName(),
                                         TypeAttr::get(bytes)),
                          NamedAttribute(LLVM::LLVMDialect::getAlignAttrName(),
                                         rewriter.getI64IntegerAttr(
                                             runtime::kTensorMapAlignment))});
  }
  function.setType(
      rewriter.getFunctionType(function.front().getArgumentTypes(), {}));
}

namespace {
/// What a kernel's function forgets while it is lowered.
struct Kernel {
  StringAttr name;
  FunctionType type;
  NamedAttrList attributes;
};
} // namespace

static Kernel convertToFunction(RewriterBase &rewriter, gpu::GPUFuncOp op) {
  Kernel kernel = {op.getNameAttr(), op.getFunctionType()};
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (attribute.getName().strref().starts_with("nvvm."))
      kernel.attributes.push_back(attribute);
  if (DenseI32ArrayAttr size = op.getKnownBlockSizeAttr())
    kernel.attributes.set(NVVM::NVVMDialect::getReqntidAttrName(), size);
  if (DenseI32ArrayAttr size = op.getKnownClusterSizeAttr())
    kernel.attributes.set(NVVM::NVVMDialect::getClusterDimAttrName(), size);
  rewriter.setInsertionPoint(op);
  auto function =
      func::FuncOp::create(rewriter, op.getLoc(), kernel.name, kernel.type);
  function.setArgAttrsAttr(op.getArgAttrsAttr());
  rewriter.inlineRegionBefore(op.getBody(), function.getBody(), function.end());
  rewriter.eraseOp(op);
  function.walk([&](gpu::ReturnOp exit) {
    rewriter.setInsertionPoint(exit);
    rewriter.replaceOpWithNewOp<func::ReturnOp>(exit);
  });
  passTensorMaps(rewriter, function);
  return kernel;
}

/// Refuses what a kernel can't have. Buffers are placed by now.
static LogicalResult checkOnDevice(Operation *op) {
  if (isa<vector::PrintOp>(op))
    return emitError(op->getLoc(), "a GPU kernel cannot print");
  if (isa<memref::AllocOp>(op) ||
      (isa<memref::AllocaOp>(op) && op->getNumOperands() > 0))
    return emitError(op->getLoc(),
                     "this buffer is too large for a GPU thread's stack, or "
                     "has a run-time size; expand it out of the bound loops");
  // The host has no shared memory to give a kernel.
  auto function = dyn_cast<func::FuncOp>(op);
  bool isKernel = function && function.isPublic();
  for (Type type : isKernel ? TypeRange(function.getArgumentTypes())
                            : TypeRange(op->getOperands())) {
    auto memref = dyn_cast<BaseMemRefType>(type);
    if (!memref || !memref.getMemorySpace())
      continue;
    auto space = dyn_cast<IntegerAttr>(memref.getMemorySpace());
    if (isKernel || !space || space.getValue() != kSharedSpace)
      return emitError(op->getLoc(), "a GPU kernel can use only the default "
                                     "memory space, not that of ")
             << type;
  }
  return success();
}

//===----------------------------------------------------------------------===//
// After lowering
//===----------------------------------------------------------------------===//

/// A kernel has no status to return, so a failed assertion ends the launch.
static void defineRequire(RewriterBase &rewriter, LLVM::LLVMFuncOp function) {
  Location loc = function.getLoc();
  function.setLinkage(LLVM::Linkage::Internal);
  Block *entry = function.addEntryBlock(rewriter);
  Block *holds = rewriter.createBlock(&function.getBody(), function.end());
  LLVM::ReturnOp::create(rewriter, loc, ValueRange());
  Block *fails = rewriter.createBlock(&function.getBody(), function.end());
  LLVM::Trap::create(rewriter, loc);
  LLVM::UnreachableOp::create(rewriter, loc);
  rewriter.setInsertionPointToStart(entry);
  LLVM::CondBrOp::create(rewriter, loc, entry->getArgument(0), holds, fails);
}

static LogicalResult checkSelfContained(ModuleOp module) {
  SymbolTable symbols(module);
  auto isDefined = [&](StringRef name) {
    return !symbols.lookup<LLVM::LLVMFuncOp>(name).isExternal();
  };
  WalkResult walk = module.walk([&](LLVM::CallOp call) -> WalkResult {
    if (!call.getCallee() || isDefined(*call.getCallee()))
      return success();
    return emitError(call.getLoc(), "a GPU cannot run this: it would call '")
           << *call.getCallee() << "'";
  });
  return failure(walk.wasInterrupted());
}

static LogicalResult finishKernel(RewriterBase &rewriter,
                                  LLVM::LLVMFuncOp function,
                                  const Kernel &kernel,
                                  const GpuTarget &target) {
  trimKernelParameters(rewriter, function, kernel.type.getInputs());
  DataLayout layout = DataLayout::closest(function);
  uint64_t bytes = 0;
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes())) {
    uint64_t size = layout.getTypeSize(type);
    if (function.getArgAttr(position, LLVM::LLVMDialect::getByValAttrName())) {
      size = runtime::kTensorMapBytes;
      function.setArgAttr(position,
                          NVVM::NVVMDialect::getGridConstantAttrName(),
                          rewriter.getUnitAttr());
    }
    bytes = llvm::alignTo(bytes, llvm::PowerOf2Ceil(size)) + size;
  }
  if (bytes > uint64_t(target.maxParameterBytes))
    return emitError(function.getLoc(), "this kernel would take ")
           << bytes << " bytes of parameters, and a GPU allows "
           << target.maxParameterBytes;

  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    rewriter.getUnitAttr());
  function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                    rewriter.getUnitAttr());
  for (NamedAttribute attribute : kernel.attributes)
    function->setAttr(attribute.getName(), attribute.getValue());
  return success();
}

static void attachTarget(gpu::GPUModuleOp device, const GpuTarget &target) {
  Builder builder(device);
  device.setTargetsAttr(builder.getArrayAttr(
      NVVM::NVVMTargetAttr::get(device.getContext(), /*optLevel=*/3,
                                target.triple, target.chip, target.features)));
  device->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(target.triple));
  device->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      builder.getStringAttr(llvm::Triple(target.triple).computeDataLayout()));
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

namespace {
struct ConvertToNVVMPass
    : tileir::impl::ConvertToNVVMPassBase<ConvertToNVVMPass> {
  using Base::Base;

  static OpPassManager buildExpansion() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createLowerVectorsPass());
    pm.addPass(createPlaceBuffersPass());
    addExpansionPasses(pm);
    return pm;
  }

  static OpPassManager buildConversion() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createConvertToBranchesPass());
    pm.addPass(createConvertToLLVMPass({.keepSpaces = true}));
    pm.addPass(createConvertNVVMToLLVMPass());
    pm.addPass(createReconcileUnrealizedCastsPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<func::FuncDialect, NVVM::NVVMDialect>();
    buildExpansion().getDependentDialects(registry);
    buildConversion().getDependentDialects(registry);
  }

  LogicalResult lower(RewriterBase &rewriter, ModuleOp module) {
    OpPassManager expansion = buildExpansion(), conversion = buildConversion();
    if (failed(runPipeline(expansion, module)) ||
        module
            .walk([](Operation *op) -> WalkResult { return checkOnDevice(op); })
            .wasInterrupted() ||
        failed(expandDeviceMath(rewriter, module)) ||
        failed(runPipeline(conversion, module)))
      return failure();
    if (auto require = module.lookupSymbol<LLVM::LLVMFuncOp>(kRequireFunction))
      defineRequire(rewriter, require);
    return checkSelfContained(module);
  }

  LogicalResult convert(gpu::GPUModuleOp device, const GpuTarget &target) {
    IRRewriter rewriter(device);
    useIdentifiers(device);
    readAllRegisters(rewriter, device);
    useSharedPool(rewriter, device);
    SmallVector<Kernel> kernels;
    for (auto op : llvm::to_vector(device.getOps<gpu::GPUFuncOp>()))
      kernels.push_back(convertToFunction(rewriter, op));

    rewriter.setInsertionPoint(device);
    auto plain = ModuleOp::create(rewriter, device.getLoc());
    rewriter.mergeBlocks(device.getBody(), plain.getBody());
    if (failed(lower(rewriter, plain)))
      return failure();
    rewriter.inlineRegionBefore(plain.getBodyRegion(), device.getBodyRegion(),
                                device.getBodyRegion().end());
    rewriter.eraseOp(plain);

    SymbolTable symbols(device);
    for (const Kernel &kernel : kernels)
      if (failed(finishKernel(rewriter,
                              symbols.lookup<LLVM::LLVMFuncOp>(kernel.name),
                              kernel, target)))
        return failure();
    attachTarget(device, target);
    return success();
  }

  void runOnOperation() override {
    llvm::Expected<GpuTarget> target = GpuTarget::get(chip);
    if (!target) {
      emitError(getOperation().getLoc(), llvm::toString(target.takeError()));
      return signalPassFailure();
    }
    for (auto device : getOperation().getOps<gpu::GPUModuleOp>())
      if (failed(convert(device, *target)))
        return signalPassFailure();
  }
};
} // namespace
