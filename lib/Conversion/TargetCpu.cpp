//===- TargetCpu.cpp - Tying code to a processor --------------------------===//

#include "SupportCode.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Target/CpuTarget.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_TARGETCPUPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// A word in which a processor tells its features, with those that LLVM may use
/// unasked, by bit.
struct FeatureWord {
  /// For `cpuid`, the leaf, the subleaf and the register, counted from eax. For
  /// `getauxval`, the key.
  uint32_t leaf, subleaf, position;
  std::vector<std::pair<StringRef, int>> bits;
};
} // namespace

static std::vector<FeatureWord> getX86Words() {
  return {
      {1,
       0,
       2,
       {{"sse3", 0},
        {"ssse3", 9},
        {"fma", 12},
        {"cx16", 13},
        {"sse4.1", 19},
        {"sse4.2", 20},
        {"movbe", 22},
        {"popcnt", 23},
        {"avx", 27},
        {"avx", 28},
        {"f16c", 29}}},
      {7,
       0,
       1,
       {{"bmi", 3},
        {"avx2", 5},
        {"bmi2", 8},
        {"avx512f", 16},
        {"avx512dq", 17},
        {"avx512ifma", 21},
        {"avx512cd", 28},
        {"avx512bw", 30},
        {"avx512vl", 31}}},
      {7,
       0,
       2,
       {{"avx512vbmi", 1},
        {"avx512vbmi2", 6},
        {"gfni", 8},
        {"avx512vnni", 11},
        {"avx512bitalg", 12},
        {"avx512vpopcntdq", 14}}},
      {7, 0, 3, {{"avx512fp16", 23}}},
      {7, 1, 0, {{"avxvnni", 4}, {"avx512bf16", 5}, {"avxifma", 23}}},
      {7,
       1,
       3,
       {{"avxvnniint8", 4},
        {"avxneconvert", 5},
        {"avxvnniint16", 10},
        {"avx10.2", 19},
        {"egpr", 21}}},
      {0x80000001,
       0,
       2,
       {{"lzcnt", 5}, {"sse4a", 6}, {"xop", 11}, {"fma4", 16}, {"tbm", 21}}}};
}

/// The registers that the system must save, as `xgetbv` tells them.
static FeatureWord getX86StateWord() {
  return {
      0,
      0,
      0,
      {{"avx", 1}, {"avx", 2}, {"avx512f", 5}, {"avx512f", 6}, {"avx512f", 7}}};
}

static std::vector<FeatureWord> getAArch64Words() {
  return {{16,
           0,
           0,
           {{"lse", 8},
            {"fullfp16", 9},
            {"rdm", 12},
            {"rcpc", 15},
            {"sha3", 17},
            {"dotprod", 20},
            {"sve", 22},
            {"fp16fml", 23}}},
          {26, 0, 0, {{"sve2", 1}, {"i8mm", 13}, {"bf16", 14}}}};
}

namespace {
/// Writes `@tileir.probe`, which tells whether the processor has the features.
class ProbeWriter {
public:
  explicit ProbeWriter(const CpuTarget &target) {
    StringRef(target.features).split(features, ',');
  }

  /// Adds a test of `word`, which `query` must define as `%word{0}`. The query
  /// may use the word's leaf, subleaf and position as {1}, {2} and {3}.
  void test(const FeatureWord &word, const char *query) {
    uint32_t mask = 0;
    for (auto [feature, bit] : word.bits)
      if (llvm::is_contained(features, ("+" + feature).str()))
        mask |= 1U << bit;
    if (mask == 0)
      return;
    body += llvm::formatv(false, query, ++tests, word.leaf, word.subleaf,
                          word.position);
    body += llvm::formatv(R"(
      %mask{0} = llvm.mlir.constant({1} : i32) : i32
      %present{0} = llvm.and %word{0}, %mask{0} : i32
      %passes{0} = llvm.icmp "eq" %present{0}, %mask{0} : i32
      llvm.cond_br %passes{0}, ^after{0}, ^done(%no : i8)
    ^after{0}:)",
                          tests, mask);
  }

  std::string finish() const {
    return R"(llvm.func internal @tileir.probe() -> i8 {
      %no = llvm.mlir.constant(0 : i8) : i8
      %yes = llvm.mlir.constant(1 : i8) : i8)" +
           body + R"(
      llvm.br ^done(%yes : i8)
    ^done(%answer: i8):
      llvm.return %answer : i8
    })";
  }

private:
  SmallVector<StringRef> features;
  std::string body;
  int tests = 0;
};
} // namespace

static std::string writeX86Probe(const CpuTarget &target) {
  ProbeWriter writer(target);
  for (const FeatureWord &word : getX86Words())
    writer.test(word, R"(
      %leaf{0} = llvm.mlir.constant({1} : i32) : i32
      %subleaf{0} = llvm.mlir.constant({2} : i32) : i32
      %words{0} = llvm.inline_asm has_side_effects "cpuid",
          "={{ax},={{bx},={{cx},={{dx},0,2" %leaf{0}, %subleaf{0}
          : (i32, i32) -> !llvm.struct<(i32, i32, i32, i32)>
      %word{0} = llvm.extractvalue %words{0}[{3}]
          : !llvm.struct<(i32, i32, i32, i32)>)");
  writer.test(getX86StateWord(), R"(
      %leaf{0} = llvm.mlir.constant(0 : i32) : i32
      %word{0} = llvm.inline_asm has_side_effects "xgetbv",
          "={{ax},{{cx},~{{dx}" %leaf{0} : (i32) -> i32)");
  return writer.finish();
}

static std::string writeAArch64Probe(const CpuTarget &target) {
  ProbeWriter writer(target);
  for (const FeatureWord &word : getAArch64Words())
    writer.test(word, R"(
      %key{0} = llvm.mlir.constant({1} : i64) : i64
      %value{0} = llvm.call @getauxval(%key{0}) : (i64) -> i64
      %word{0} = llvm.trunc %value{0} : i64 to i32)");
  return "llvm.func @getauxval(i64) -> i64\n" + writer.finish();
}

/// Probing takes microseconds in a virtual machine, so a yes is remembered.
static constexpr StringLiteral kIsSupportedCode = R"mlir(
llvm.mlir.global internal @tileir.known_supported(0 : i8) : i8

llvm.func internal @tileir.is_supported() -> i1 {
  %flag = llvm.mlir.addressof @tileir.known_supported : !llvm.ptr
  %known = llvm.load %flag atomic monotonic {alignment = 1} : !llvm.ptr -> i8
  %isKnown = llvm.trunc %known : i8 to i1
  llvm.cond_br %isKnown, ^done(%known : i8), ^probe
^probe:
  %found = llvm.call @tileir.probe() : () -> i8
  llvm.store %found, %flag atomic monotonic {alignment = 1} : i8, !llvm.ptr
  llvm.br ^done(%found : i8)
^done(%answer: i8):
  %isSupported = llvm.trunc %answer : i8 to i1
  llvm.return %isSupported : i1
}
)mlir";

/// LLVM calls this even to select or gather bf16, and libgcc 12 lacks it.
static constexpr StringLiteral kTruncateToBF16Code = R"mlir(
llvm.func weak hidden @__truncsfbf2(%value: f32) -> bf16 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %shift = llvm.mlir.constant(16 : i32) : i32
  %belowHalf = llvm.mlir.constant(0x7fff : i32) : i32
  %nan = llvm.mlir.constant(0x7fc0 : i32) : i32
  %bits = llvm.bitcast %value : f32 to i32
  %high = llvm.lshr %bits, %shift : i32
  %isOdd = llvm.and %high, %one : i32
  %bias = llvm.add %belowHalf, %isOdd : i32
  %biased = llvm.add %bits, %bias : i32
  %rounded = llvm.lshr %biased, %shift : i32
  %isNaN = llvm.fcmp "uno" %value, %value : f32
  %code = llvm.select %isNaN, %nan, %rounded : i1, i32
  %low = llvm.trunc %code : i32 to i16
  %result = llvm.bitcast %low : i16 to bf16
  llvm.return %result : bf16
}
)mlir";

static bool usesBF16(ModuleOp module) {
  AttrTypeWalker walker;
  walker.addWalk([](BFloat16Type) { return WalkResult::interrupt(); });
  WalkResult walk = module.walk([&](Operation *op) {
    for (Type type : op->getOperandTypes())
      if (walker.walk(type).wasInterrupted())
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  return walk.wasInterrupted();
}

static void setProcessor(LLVM::LLVMFuncOp function, const CpuTarget &target) {
  function.setTargetCpu(target.name);
  function.setTargetFeaturesAttr(
      LLVM::TargetFeaturesAttr::get(function.getContext(), target.features));
  function.setPreferVectorWidth(std::to_string(target.vectorBits));
  function.setNoUnwind(true);
}

/// Leaves in `entry` only the test, which any processor can run, and a call.
static void guardEntry(OpBuilder &builder, LLVM::LLVMFuncOp entry,
                       const CpuTarget &target) {
  LLVM::LLVMFuncOp inner = moveBodyToNewFunction(builder, entry, ".supported");
  setProcessor(inner, target);
  inner.setNoInline(true);

  ImplicitLocOpBuilder b(entry.getLoc(), builder);
  Value isSupported = LLVM::CallOp::create(b, b.getI1Type(),
                                           "tileir.is_supported", ValueRange())
                          .getResult();
  Block *run = &entry.getBody().emplaceBlock();
  Block *refuse = &entry.getBody().emplaceBlock();
  LLVM::CondBrOp::create(b, isSupported, run, refuse);
  b.setInsertionPointToStart(run);
  LLVM::ReturnOp::create(
      b, LLVM::CallOp::create(b, inner, entry.getArguments()).getResult());
  b.setInsertionPointToStart(refuse);
  LLVM::ReturnOp::create(
      b,
      LLVM::ConstantOp::create(
          b, b.getI32Type(), static_cast<int32_t>(Status::UnsupportedProcessor))
          .getResult());
}

LogicalResult tileir::targetCpu(RewriterBase &rewriter, ModuleOp module,
                                const CpuTarget &target) {
  llvm::Triple triple(target.triple);
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  rewriter.getStringAttr(target.triple));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  rewriter.getStringAttr(triple.computeDataLayout()));

  for (auto function : llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>())) {
    if (function->removeAttr(kReturnsStatusAttr))
      guardEntry(rewriter, function, target);
    else if (!function.isExternal())
      setProcessor(function, target);
  }
  std::string probe =
      triple.isX86() ? writeX86Probe(target) : writeAArch64Probe(target);
  if (usesBF16(module) && failed(addSupportCode(module, kTruncateToBF16Code)))
    return failure();
  return addSupportCode(module, probe + kIsSupportedCode.str());
}

namespace {
struct TargetCpuPass : tileir::impl::TargetCpuPassBase<TargetCpuPass> {
  using Base::Base;
  void runOnOperation() override {
    llvm::Expected<CpuTarget> target = CpuTarget::get(cpu);
    if (!target) {
      emitError(getOperation().getLoc(), llvm::toString(target.takeError()));
      return signalPassFailure();
    }
    IRRewriter rewriter(&getContext());
    if (failed(targetCpu(rewriter, getOperation(), *target)))
      signalPassFailure();
  }
};
} // namespace
