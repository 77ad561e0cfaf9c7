//===- Intrinsics.cpp - The PTX that an intrinsic stands for --------------===//

#include "SimulatorCalls.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

/// A name after "llvm.nvvm.", and its PTX. With no operands given, they are the
/// call's in order. `@` is the state space of its pointer, if that is shared.
/// The simulator looks up any other name as it is.
static constexpr std::pair<StringLiteral, StringLiteral> kSpellings[] = {
    {R"(read\.ptx\.sreg\.cluster\.(.*))", R"(mov.u32 $0, %cluster_\1)"},
    {R"(read\.ptx\.sreg\.(.*))", R"(mov.u32 $0, %\1)"},
    {R"((barrier\.cta\..*)\.(all|count))", R"(\1)"},
    {R"((shfl\.sync\..*)\.[if]32)", R"(\1.b32 $0, $2, $3, $4, $1)"},
    {R"((shfl\.sync\..*)\.[if]32p)", R"(\1.b32 $0, $1, $3, $4, $5, $2)"},
    {R"((.*\.approx(\.ftz)?)(\.f)?)", R"(\1.f32)"},
    {"prmt", "prmt.b32"},
    {R"(f2tf32\.rna)", "cvt.rna.tf32.f32"},
    {R"(ff2(b?f16x2)(\..*))", R"(cvt\2.\1.f32)"},
    {R"(ff\.to\.(e.m.x2)\.rn)", R"(cvt.rn.satfinite.\1.f32)"},
    {R"(f16x2\.to\.(e.m.x2)\.rn)", R"(cvt.rn.satfinite.\1.f16x2)"},
    {R"((e.m.x2)\.to\.f16x2\.rn)", R"(cvt.rn.f16x2.\1)"},
    {R"((cp\.async\.c.\.shared\.global)\.([0-9]+))", R"(\1 $0, $1, \2)"},
    {R"((cp\.async\.c.\.shared\.global)\.([0-9]+)\.s)", R"(\1 $0, $1, \2, $2)"},
    {R"((cp\.async.*\.(commit|wait))\.(.*))", R"(\1_\3)"},
    {R"((ld|st)matrix.*)", R"(\0@)"},
    {R"(mma\.(m.*col)\.f32\.f32)", R"(mma.sync.aligned.\1.f32.f16.f16.f32)"},
    {R"(mma\.(m.*col)\.(bf16|tf32))", R"(mma.sync.aligned.\1.f32.\2.\2.f32)"},
    {R"(mma\.(m.*)\.([su]8\.[su]8))", R"(mma.sync.aligned.\1.s32.\2.s32)"},
    {R"(mma\.(m.*)\.([su]8))", R"(mma.sync.aligned.\1.s32.\2.\2.s32)"},
    {R"((mbarrier\.(init|inval|arrive))(\.shared)?)", R"(\1.b64@)"},
    {R"(mbarrier\.arrive\.scope\.([a-z]*)\.space\.cta)",
     R"(mbarrier.arrive.\1.shared.b64)"},
    {R"(mbarrier\.arrive\.scope\.([a-z]*)\.space\.cluster)",
     R"(mbarrier.arrive.\1.shared::cluster.b64 _, $0, $1)"},
    {R"(mbarrier\.arrive\.expect\.tx\.scope\.([a-z]*)\.space\.cluster)",
     R"(mbarrier.arrive.expect_tx.\1.shared::cluster.b64 _, $0, $1)"},
    {R"((mbarrier.*\.expect)\.tx\.scope\.([a-z]*)\.space\.([a-z]*))",
     R"(\1_tx.\2.shared::\3.b64)"},
    {R"(mbarrier\.try\.wait\.parity(\.tl)?\.scope\.([a-z]*)\.space\.cta)",
     R"(mbarrier.try_wait.parity.\2.shared.b64)"},
    {"mapa", "mapa.u64"},
    {R"(mapa\.shared\.cluster)", "mapa.shared::cluster.u64"},
    {R"((fence\.proxy\.async\.shared)_(.*))", R"(\1::\2)"},
};

/// The last arguments say which of those before them count.
static std::optional<std::string> spellTensorCopy(const CallInst &call,
                                                  StringRef name) {
  static const Regex pattern(
      R"(^cp\.async\.bulk\.tensor\.(g2s|g2s\.cta|s2g)\.tile\.([1-5])d$)");
  SmallVector<StringRef> groups;
  if (!pattern.match(name, &groups))
    return std::nullopt;
  unsigned rank = groups[2][0] - '0', map = groups[1] == "s2g" ? 1 : 2;
  std::string box;
  for (unsigned slot : seq_inclusive(map, map + rank))
    box += formatv("${0}, ", slot);
  std::string opcode = formatv("cp.async.bulk.tensor.{0}d", rank);
  if (groups[1] == "s2g")
    return opcode + ".global.shared::cta.bulk_group " + box + "$0";

  bool isLocal = groups[1] != "g2s";
  unsigned mask = map + rank + 1;
  bool isMulticast =
      !isLocal && cast<ConstantInt>(call.getArgOperand(mask + 2))->isOne();
  return formatv("{0}.shared::{1}.global.mbarrier::complete_tx::bytes{2} $0, "
                 "{3}$1{4}",
                 opcode, isLocal ? "cta" : "cluster",
                 isMulticast ? ".multicast::cluster" : "", box,
                 isMulticast ? ", $" + std::to_string(mask) : "");
}

static std::string respell(StringRef name) {
  static const auto patterns = map_to_vector(kSpellings, [](const auto &row) {
    return Regex(("^" + row.first + "$").str());
  });
  for (auto [pattern, row] : zip(patterns, kSpellings))
    if (pattern.match(name))
      return pattern.sub(row.second, name);
  return name.str();
}

std::optional<std::string> mlir::tileir::getPtx(const CallInst &call) {
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return assembly->getAsmString().str();
  Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::trap)
    return "trap";
  StringRef name = id ? Intrinsic::getBaseName(id) : "";
  if (!name.consume_front("llvm.nvvm."))
    return std::nullopt;
  if (std::optional<std::string> copy = spellTensorCopy(call, name))
    return copy;

  std::string text = respell(name);
  if (text.ends_with('@')) {
    text.pop_back();
    if (call.getArgOperand(0)->getType()->getPointerAddressSpace() == 3)
      text += ".shared";
  }
  if (StringRef(text).contains(' '))
    return text;
  llvm::Type *type = call.getType();
  unsigned numResults =
      type->isStructTy() ? type->getStructNumElements() : !type->isVoidTy();
  for (unsigned slot : seq(numResults + call.arg_size()))
    text += formatv("{0} ${1}", slot ? "," : "", slot);
  return text;
}

llvm::SmallVector<int> mlir::tileir::getTiedArguments(const CallInst &call) {
  SmallVector<int> arguments;
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    for (const InlineAsm::ConstraintInfo &info : assembly->ParseConstraints())
      if (info.Type == InlineAsm::isOutput)
        arguments.push_back(info.MatchingInput);
  for (int &argument : arguments)
    argument -= argument < 0 ? 0 : arguments.size();
  return arguments;
}
