//===- EntryPoints.cpp - The functions that C calls -----------------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_ADDENTRYPOINTSPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// Builds the entry points of one function. They cross between LLVM's types and
/// MLIR's by casts, which cancel once everything is converted.
class EntryBuilder {
public:
  EntryBuilder(func::FuncOp function, const Signature &signature,
               const LLVMTypeConverter &converter)
      : b(function.getLoc(), function), function(function),
        signature(signature), converter(converter),
        pointerType(b.getType<LLVM::LLVMPointerType>()) {}

  void buildMlirEntry();
  /// `isSplit` says that `splitOffResultAllocations` succeeded.
  void buildPlainEntry(bool isSplit, bool gpu);
  void buildPackedEntry();

private:
  void beginEntry(StringRef name);
  void endEntry(ValueRange results);
  void endEntryWithStatus();
  Value addParameter(Type type);
  Value addScalarParameter(Type type);
  Value addArrayParameter(MemRefType type);

  Value index(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  Value castTo(Type type, Value value);
  Value toLLVM(Value value);
  Value loadDescriptor(Type type, Value pointer);
  Value viewAsArray(Type type, Value pointer);
  Value read(Type type, Value array);
  void write(Value value, Value array);
  void requireSize(Value array, int64_t dimension, Value size);
  ValueRange call(ValueRange arguments);
  SmallVector<Value> callIntoOutputs(ValueRange arguments, ValueRange outputs);
  void produce(ValueRange arguments, ValueRange outputs, bool inPlace);
  Value areAlignedForKernels(ValueRange outputs);

  ImplicitLocOpBuilder b;
  func::FuncOp function, entry;
  const Signature &signature;
  const LLVMTypeConverter &converter;
  Type pointerType;
};
} // namespace

void EntryBuilder::beginEntry(StringRef name) {
  b.setInsertionPoint(function);
  entry = func::FuncOp::create(b, name, b.getFunctionType({}, {}));
  b.setInsertionPointToStart(entry.addEntryBlock());
}

void EntryBuilder::endEntry(ValueRange results) {
  func::ReturnOp::create(b, results);
  entry.setType(
      b.getFunctionType(entry.front().getArgumentTypes(), results.getTypes()));
  // A copy of the kernel in each entry point would only cost compile time.
  entry.walk([](func::CallOp call) { call.setNoInline(true); });
}

void EntryBuilder::endEntryWithStatus() {
  entry->setAttr(kReturnsStatusAttr, b.getUnitAttr());
  endEntry({arith::ConstantIntOp::create(
      b, static_cast<int32_t>(Status::Success), 32)});
}

Value EntryBuilder::addParameter(Type type) {
  return entry.front().addArgument(type, b.getLoc());
}

Value EntryBuilder::castTo(Type type, Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

Value EntryBuilder::toLLVM(Value value) {
  return castTo(converter.convertType(value.getType()), value);
}

/// A type that C lacks comes as the low bits of an integer.
Value EntryBuilder::addScalarParameter(Type type) {
  if (type.isF32() || type.isF64() || type.isIndex())
    return addParameter(type);
  Value bits = addParameter(b.getIntegerType(8 * getStorageBytes(type)));
  if (Type exact = b.getIntegerType(type.getIntOrFloatBitWidth());
      exact != bits.getType())
    bits = LLVM::TruncOp::create(b, exact, bits);
  return castTo(
      type, b.createOrFold<LLVM::BitcastOp>(converter.convertType(type), bits));
}

/// Adds a pointer, then the dynamic sizes, then the layout's dynamic strides.
Value EntryBuilder::addArrayParameter(MemRefType type) {
  Location loc = b.getLoc();
  Value pointer = addParameter(pointerType);
  SmallVector<Value> sizes, dynamicSizes;
  for (int64_t size : type.getShape())
    sizes.push_back(
        ShapedType::isStatic(size)
            ? index(size)
            : dynamicSizes.emplace_back(addParameter(b.getIndexType())));
  requireValidSizes(b, loc, type, dynamicSizes);

  auto [staticStrides, offset] = type.getStridesAndOffset();
  SmallVector<Value> strides(type.getRank());
  if (type.getLayout().isIdentity()) {
    Value product = index(1);
    for (auto [stride, size] : llvm::reverse(llvm::zip(strides, sizes))) {
      stride = product;
      product = b.createOrFold<arith::MulIOp>(product, size);
    }
  } else {
    for (auto [stride, known] : llvm::zip(strides, staticStrides))
      stride = ShapedType::isStatic(known) ? index(known)
                                           : addParameter(b.getIndexType());
  }

  SmallVector<Value> fields = {
      pointer, pointer, index(ShapedType::isStatic(offset) ? offset : 0)};
  llvm::append_range(fields, llvm::concat<Value>(sizes, strides));
  for (Value &field : fields)
    field = toLLVM(field);
  return castTo(type, MemRefDescriptor::pack(b, loc, converter, type, fields));
}

Value EntryBuilder::loadDescriptor(Type type, Value pointer) {
  return castTo(type,
                LLVM::LoadOp::create(b, converter.convertType(type), pointer));
}

/// The array at `pointer` that holds one scalar or vector of `type`.
Value EntryBuilder::viewAsArray(Type type, Value pointer) {
  MemRefType array = getResultArrayType(type);
  return castTo(array, MemRefDescriptor::fromStaticShape(
                           b, b.getLoc(), converter, array, pointer));
}

Value EntryBuilder::read(Type type, Value array) {
  if (isa<MemRefType>(type))
    return array;
  if (auto vector = dyn_cast<VectorType>(type))
    return vector::LoadOp::create(
        b, vector, array, SmallVector<Value>(vector.getRank(), index(0)));
  return memref::LoadOp::create(b, array, ValueRange());
}

void EntryBuilder::requireSize(Value array, int64_t dimension, Value size) {
  Value actual = memref::DimOp::create(b, array, dimension);
  require(b, b.getLoc(),
          arith::CmpIOp::create(b, arith::CmpIPredicate::eq, actual, size),
          Status::BadSize);
}

void EntryBuilder::write(Value value, Value array) {
  if (auto type = dyn_cast<MemRefType>(value.getType())) {
    for (int64_t dimension : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dimension))
        requireSize(array, dimension,
                    memref::DimOp::create(b, value, dimension));
    memref::CopyOp::create(b, value, array);
  } else if (auto vector = dyn_cast<VectorType>(value.getType())) {
    vector::StoreOp::create(b, value, array,
                            SmallVector<Value>(vector.getRank(), index(0)));
  } else {
    memref::StoreOp::create(b, value, array, ValueRange());
  }
}

ValueRange EntryBuilder::call(ValueRange arguments) {
  return func::CallOp::create(b, function, arguments).getResults();
}

/// Repeats the body of a split function, with outputs for its allocations.
SmallVector<Value> EntryBuilder::callIntoOutputs(ValueRange arguments,
                                                 ValueRange outputs) {
  IRMapping mapping;
  mapping.map(function.getArguments(), arguments);
  OperandRange results = function.front().getTerminator()->getOperands();
  for (Operation &op : function.front().without_terminator()) {
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (!alloc) {
      b.clone(op, mapping);
      continue;
    }
    Value output =
        outputs[llvm::find(results, alloc.getResult()) - results.begin()];
    mapping.map(alloc.getResult(), output);
    for (auto [dimension, size] : llvm::enumerate(alloc.getMixedSizes()))
      if (auto dynamicSize = dyn_cast<Value>(size))
        requireSize(output, dimension, mapping.lookup(dynamicSize));
  }
  return llvm::map_to_vector(
      results, [&](Value result) { return mapping.lookup(result); });
}

void EntryBuilder::buildMlirEntry() {
  beginEntry(signature.getMlirEntryName());
  Type packedType = signature.results.empty()
                        ? nullptr
                        : converter.packFunctionResults(signature.results);
  Value packedResults = isa_and_present<LLVM::LLVMStructType>(packedType)
                            ? addParameter(pointerType)
                            : nullptr;
  SmallVector<Value> arguments;
  for (Type type : function.getArgumentTypes())
    arguments.push_back(isa<BaseMemRefType>(type)
                            ? loadDescriptor(type, addParameter(pointerType))
                            : addParameter(type));
  ValueRange results = call(arguments);
  if (!packedResults)
    return endEntry(results);

  for (auto [position, result] : llvm::enumerate(results)) {
    Value field = packedResults;
    if (results.size() > 1)
      field = LLVM::GEPOp::create(
          b, pointerType, packedType, packedResults,
          ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(position)});
    LLVM::StoreOp::create(b, toLLVM(result), field);
  }
  endEntry({});
}

void EntryBuilder::produce(ValueRange arguments, ValueRange outputs,
                           bool inPlace) {
  SmallVector<Value> results = inPlace ? callIntoOutputs(arguments, outputs)
                                       : SmallVector<Value>(call(arguments));
  for (auto [result, output] : llvm::zip(results, outputs))
    if (result != output)
      write(result, output);
  // Here `propagateFailures` frees only what the call itself allocated.
  for (Value result : results)
    if (isa<MemRefType>(result.getType()) &&
        !llvm::is_contained(outputs, result))
      memref::DeallocOp::create(b, result);
}

/// A kernel takes an allocation to suit its widest access, of 16 bytes.
Value EntryBuilder::areAlignedForKernels(ValueRange outputs) {
  Value bits = index(0);
  for (auto [output, type] : llvm::zip(outputs, signature.results))
    if (isa<MemRefType>(type))
      bits = arith::OrIOp::create(
          b, bits, memref::ExtractAlignedPointerAsIndexOp::create(b, output));
  Value excess = arith::AndIOp::create(b, bits, index(15));
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, excess, index(0));
}

void EntryBuilder::buildPlainEntry(bool isSplit, bool gpu) {
  beginEntry(signature.getPlainEntryName());
  SmallVector<Value> arguments, outputs;
  for (Type type : function.getArgumentTypes())
    arguments.push_back(
        isPassedByValue(type)
            ? addScalarParameter(type)
            : read(type, addArrayParameter(getArgumentArrayType(type))));
  for (Type type : signature.results)
    outputs.push_back(addArrayParameter(getResultArrayType(type)));

  if (isSplit && gpu) {
    auto choice = scf::IfOp::create(b, areAlignedForKernels(outputs),
                                    /*withElseRegion=*/true);
    for (bool inPlace : {true, false}) {
      b.setInsertionPoint(inPlace ? choice.thenYield() : choice.elseYield());
      produce(arguments, outputs, inPlace);
    }
    b.setInsertionPointAfter(choice);
  } else {
    produce(arguments, outputs, isSplit);
  }
  endEntryWithStatus();
}

void EntryBuilder::buildPackedEntry() {
  beginEntry(signature.getPackedEntryName());
  Value slots = addParameter(pointerType);
  addParameter(pointerType); // The stream.
  int32_t position = 0;
  auto takePointer = [&]() -> Value {
    Value slot = LLVM::GEPOp::create(b, pointerType, pointerType, slots,
                                     ArrayRef<LLVM::GEPArg>{position++});
    return LLVM::LoadOp::create(b, pointerType, slot);
  };

  SmallVector<Value> arguments;
  for (Type type : function.getArgumentTypes())
    arguments.push_back(isa<MemRefType>(type)
                            ? loadDescriptor(type, takePointer())
                            : read(type, viewAsArray(type, takePointer())));
  for (Value result : call(arguments)) {
    Value pointer = takePointer();
    if (isa<MemRefType>(result.getType()))
      LLVM::StoreOp::create(b, toLLVM(result), pointer);
    else
      write(result, viewAsArray(result.getType(), pointer));
  }
  endEntryWithStatus();
}

static void hideDefinitions(ModuleOp module) {
  DenseMap<Attribute, Attribute> renamed;
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    auto function = dyn_cast<func::FuncOp>(*symbol);
    auto global = dyn_cast<memref::GlobalOp>(*symbol);
    // Upstream would give a private declaration of a global private linkage.
    if (global && global.isExternal())
      global.setPublic();
    if (function ? function.isExternal() : !global || global.isExternal())
      continue;
    auto name =
        StringAttr::get(module.getContext(), "tile." + symbol.getName());
    renamed[FlatSymbolRefAttr::get(symbol)] = FlatSymbolRefAttr::get(name);
    symbol.setName(name);
    symbol.setPrivate();
    symbol->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  }
  // All at once, as one symbol's new name may be another's old one.
  module.walk([&](SymbolUserOpInterface user) {
    for (NamedAttribute attribute : user->getAttrDictionary())
      if (Attribute reference = renamed.lookup(attribute.getValue()))
        user->setAttr(attribute.getName(), reference);
  });
}

static LogicalResult checkInterface(func::FuncOp function,
                                    const LLVMTypeConverter &converter) {
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (!converter.convertType(type))
      return emitError(function.getLoc(), "cannot compile a function that "
                                          "takes or returns ")
             << type;
  return success();
}

LogicalResult tileir::addEntryPoints(RewriterBase &rewriter, ModuleOp module,
                                     bool packed, bool gpu) {
  SmallVector<func::FuncOp> functions = getPublicFunctions(module);
  SmallVector<Signature> signatures(functions.begin(), functions.end());
  hideDefinitions(module);

  LLVMTypeConverter converter(module.getContext());
  SymbolTable symbols(module);
  llvm::StringSet<> taken;
  for (auto [function, signature] : llvm::zip(functions, signatures)) {
    if (failed(checkInterface(function, converter)))
      return failure();
    for (const std::string &name :
         {signature.getMlirEntryName(), signature.getPlainEntryName()})
      if (!taken.insert(name).second || symbols.lookup(name))
        return emitError(function.getLoc(), "the entry point '")
               << name << "' would have the name of another function";

    EntryBuilder builder(function, signature, converter);
    builder.buildMlirEntry();
    if (!signature.isPlain())
      continue;
    builder.buildPlainEntry(
        succeeded(splitOffResultAllocations(rewriter, function, symbols)), gpu);
    if (packed)
      builder.buildPackedEntry();
  }
  return success();
}

namespace {
struct AddEntryPointsPass
    : tileir::impl::AddEntryPointsPassBase<AddEntryPointsPass> {
  using Base::Base;
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(addEntryPoints(rewriter, getOperation(), packed, gpu)))
      signalPassFailure();
  }
};
} // namespace
