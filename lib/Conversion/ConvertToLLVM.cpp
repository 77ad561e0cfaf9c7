//===- ConvertToLLVM.cpp - Unstructured code to the llvm dialect ----------===//

#include "SupportCode.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_CONVERTTOLLVMPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// Upstream marks no vector address as in bounds, and every scalar one as free
/// of unsigned overflow, which is wrong under a negative stride.
static LLVM::GEPNoWrapFlags getAddressFlags(MemRefType type) {
  bool ascends = type.getLayout().isIdentity() ||
                 llvm::all_of(type.getStridesAndOffset().first,
                              [](int64_t stride) { return stride >= 0; });
  return LLVM::GEPNoWrapFlags::inbounds |
         (ascends ? LLVM::GEPNoWrapFlags::nuw : LLVM::GEPNoWrapFlags::none);
}

namespace {
/// Converts a load or store of the memref or vector dialect.
template <typename Op>
struct AccessLowering : ConvertOpToLLVMPattern<Op> {
  using ConvertOpToLLVMPattern<Op>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    constexpr bool isLoad =
        llvm::is_one_of<Op, memref::LoadOp, vector::LoadOp>::value;
    MemRefType type = op.getMemRefType();
    Type element = type.getElementType();
    if (!type.isStrided() || !this->typeConverter->convertType(type))
      return rewriter.notifyMatchFailure(op, "has no address");

    // A store's value comes before its memref.
    ValueRange operands = adaptor.getOperands();
    Value address = this->getStridedElementPtr(
        rewriter, op.getLoc(), type, operands[isLoad ? 0 : 1],
        adaptor.getIndices(), getAddressFlags(type));
    // The heap and callers align vectors only as they do their lanes.
    unsigned alignment = op.getAlignment().value_or(
        std::min<int64_t>(getStorageBytes(getElementTypeOrSelf(element)), 8));
    if constexpr (isLoad)
      rewriter.replaceOpWithNewOp<LLVM::LoadOp>(
          op, this->typeConverter->convertType(op.getType()), address,
          alignment,
          /*isVolatile=*/false, op.getNontemporal());
    else
      rewriter.replaceOpWithNewOp<LLVM::StoreOp>(
          op, operands[0], address, alignment, /*isVolatile=*/false,
          op.getNontemporal());
    return success();
  }
};

struct AssertLowering : ConvertOpToLLVMPattern<cf::AssertOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(cf::AssertOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    FailureOr<LLVM::LLVMFuncOp> function = LLVM::lookupOrCreateFn(
        rewriter, op->getParentOfType<ModuleOp>(), kRequireFunction,
        {rewriter.getI1Type(), rewriter.getI32Type()}, getVoidType());
    if (failed(function))
      return failure();
    auto given = op->getAttrOfType<IntegerAttr>(kStatusAttr);
    Value status = LLVM::ConstantOp::create(
        rewriter, op.getLoc(), rewriter.getI32Type(),
        given ? given.getInt() : static_cast<int32_t>(Status::FailedAssertion));
    rewriter.replaceOpWithNewOp<LLVM::CallOp>(
        op, *function, ValueRange{adaptor.getArg(), status});
    return success();
  }
};
} // namespace

/// Upstream's expansion is off by 2^64 for integers wider than that.
static LogicalResult expandFloorDivision(arith::FloorDivSIOp op,
                                         PatternRewriter &rewriter) {
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(op.getType()));
  Value one = arith::ConstantOp::create(b, b.getOneAttr(op.getType()));
  Value quotient = arith::DivSIOp::create(b, op.getLhs(), op.getRhs());
  Value remainder = arith::RemSIOp::create(b, op.getLhs(), op.getRhs());
  Value isInexact =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ne, remainder, zero);
  Value isNegative = arith::CmpIOp::create(
      b, arith::CmpIPredicate::slt,
      arith::XOrIOp::create(b, op.getLhs(), op.getRhs()), zero);
  Value lower = arith::SubIOp::create(b, quotient, one);
  rewriter.replaceOpWithNewOp<arith::SelectOp>(
      op, arith::AndIOp::create(b, isInexact, isNegative), lower, quotient);
  return success();
}

/// Where the pointers of `llvm.noalias` memrefs will be among the arguments.
/// Upstream drops the attribute when it spreads out a descriptor.
static SmallVector<unsigned> findNoAliasPointers(func::FuncOp function) {
  SmallVector<unsigned> pointers;
  unsigned position = 0;
  for (BlockArgument argument : function.getArguments()) {
    // Freeing goes through the descriptor's other pointer.
    if (isa<MemRefType>(argument.getType()) &&
        function.getArgAttr(argument.getArgNumber(),
                            LLVM::LLVMDialect::getNoAliasAttrName()) &&
        llvm::none_of(argument.getUsers(), llvm::IsaPred<memref::DeallocOp>))
      pointers.push_back(position + 1);
    position += isa<BaseMemRefType>(argument.getType())
                    ? getStorageBytes(argument.getType()) / sizeof(int64_t)
                    : 1;
  }
  return pointers;
}

/// Upstream compares and exchanges any number, where LLVM takes only integers
/// that fill their storage.
static void exchangeBits(RewriterBase &rewriter, LLVM::AtomicCmpXchgOp op) {
  Type type = op.getVal().getType();
  if (!type.isIntOrFloat())
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  unsigned width = type.getIntOrFloatBitWidth();
  IntegerType bits = b.getIntegerType(width);
  IntegerType word = b.getIntegerType(8 * getStorageBytes(type));
  if (type == word)
    return;
  Value expected = LLVM::BitcastOp::create(b, bits, op.getCmp());
  Value next = LLVM::BitcastOp::create(b, bits, op.getVal());
  if (bits != word) {
    // The padding may hold anything, and must not fail the comparison.
    Value stored =
        LLVM::FreezeOp::create(b, LLVM::LoadOp::create(b, word, op.getPtr()));
    Value mask = LLVM::ConstantOp::create(
        b, word, APInt::getBitsSetFrom(word.getWidth(), width));
    Value padding = LLVM::AndOp::create(b, stored, mask);
    expected =
        LLVM::OrOp::create(b, LLVM::ZExtOp::create(b, word, expected), padding);
    next = LLVM::ZExtOp::create(b, word, next);
  }
  Value exchange = LLVM::AtomicCmpXchgOp::create(b, op.getPtr(), expected, next,
                                                 op.getSuccessOrdering(),
                                                 op.getFailureOrdering());
  Value found = LLVM::ExtractValueOp::create(b, exchange, 0);
  if (bits != word)
    found = LLVM::TruncOp::create(b, bits, found);
  found = LLVM::BitcastOp::create(b, type, found);
  Value succeeded = LLVM::ExtractValueOp::create(b, exchange, 1);
  Value result = LLVM::PoisonOp::create(b, op.getType());
  result = LLVM::InsertValueOp::create(b, result, found, ArrayRef<int64_t>{0});
  rewriter.replaceOp(op, LLVM::InsertValueOp::create(b, result, succeeded,
                                                     ArrayRef<int64_t>{1}));
}

/// Upstream takes only a result that is computed in the atomic op's own region.
static void computeInside(RewriterBase &rewriter, memref::AtomicYieldOp yield) {
  Value result = yield.getResult();
  if (result.getParentRegion() == yield->getParentRegion())
    return;
  rewriter.setInsertionPoint(yield);
  Value copy = arith::BitcastOp::create(rewriter, yield.getLoc(),
                                        result.getType(), result);
  rewriter.modifyOpInPlace(yield, [&] { yield->setOperand(0, copy); });
}

static void populatePatterns(const LLVMTypeConverter &converter,
                             RewritePatternSet &patterns,
                             SymbolTableCollection &symbols) {
  patterns.add<AccessLowering<memref::LoadOp>, AccessLowering<memref::StoreOp>,
               AccessLowering<vector::LoadOp>, AccessLowering<vector::StoreOp>,
               AssertLowering>(converter, /*benefit=*/2);
  patterns.add(expandFloorDivision, /*benefit=*/2);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns, &symbols);
  populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
}

LogicalResult tileir::convertToLLVM(ModuleOp module, bool keepSpaces) {
  MLIRContext *context = module.getContext();
  DenseMap<StringAttr, SmallVector<unsigned>> noAliasPointers;
  llvm::StringSet<> internal, external;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal()) {
      external.insert(function.getName());
      continue;
    }
    noAliasPointers[function.getNameAttr()] = findNoAliasPointers(function);
    if (!function.isPublic())
      internal.insert(function.getName());
  }

  IRRewriter rewriter(context);
  module.walk([&](memref::AtomicYieldOp op) { computeInside(rewriter, op); });
  LLVMTypeConverter converter(context);
  // A CPU has one memory, whatever the spaces are called.
  if (!keepSpaces)
    converter.addTypeAttributeConversion([](BaseMemRefType type, Attribute) {
      return Builder(type.getContext()).getI64IntegerAttr(0);
    });
  RewritePatternSet patterns(context);
  SymbolTableCollection symbols;
  populatePatterns(converter, patterns, symbols);
  if (failed(applyPartialConversion(module, LLVMConversionTarget(*context),
                                    std::move(patterns))))
    return failure();

  module.walk([&](LLVM::AtomicCmpXchgOp op) { exchangeBits(rewriter, op); });
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    for (unsigned position : noAliasPointers.lookup(function.getNameAttr()))
      function.setArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName(),
                          rewriter.getUnitAttr());
    if (internal.contains(function.getName()))
      function.setLinkage(LLVM::Linkage::Internal);
  }
  return defineRunnerRoutines(module, external);
}

namespace {
struct ConvertToLLVMPass
    : tileir::impl::ConvertToLLVMPassBase<ConvertToLLVMPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(convertToLLVM(getOperation(), keepSpaces)))
      signalPassFailure();
  }
};
} // namespace
