//===- CpuTarget.cpp - What a schedule needs to know of a CPU -------------===//

#include "TileIR/Target/CpuTarget.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Threading.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;
using mlir::tileir::CpuTarget;

static SmallVector<std::string> spell(const StringMap<bool> &features) {
  SmallVector<std::string> spelled;
  for (const auto &[feature, isPresent] : features)
    spelled.push_back(((isPresent ? "+" : "-") + feature).str());
  return spelled;
}

/// `features` are sorted so that equal processors give equal code.
static CpuTarget describe(Triple::ArchType arch, StringRef name,
                          SmallVector<std::string> features) {
  sort(features);
  CpuTarget target;
  target.triple = (Triple::getArchTypeName(arch) + "-unknown-linux-gnu").str();
  target.name = name.str();
  target.features = join(features, ",");

  if (arch == Triple::aarch64) {
    target.vectorRegisters = 32;
    target.hasFma = true;
    target.l1Bytes = 64 << 10;
    target.l2Bytes = 1 << 20;
    return target;
  }
  target.hasFma = is_contained(features, "+fma");
  if (is_contained(features, "+avx512f")) {
    target.vectorBits = 512;
    target.vectorRegisters = 32;
    target.hasMaskRegisters = true;
    target.l2Bytes = 1 << 20;
  } else if (is_contained(features, "+avx")) {
    target.vectorBits = 256;
  }
  return target;
}

static Expected<CpuTarget> describeHost() {
  Triple triple(sys::getProcessTriple());
  if (!is_contained({Triple::x86_64, Triple::aarch64}, triple.getArch()))
    return createStringError("the host is neither x86-64 nor AArch64");

  CpuTarget target = describe(triple.getArch(), sys::getHostCPUName(),
                              spell(sys::getHostCPUFeatures()));
  target.cores = hardware_concurrency().compute_thread_count();

  // Not from sysconf, which adds up the third caches of a whole AMD socket.
  for (auto [index, bytes] :
       {std::pair(0, &target.l1Bytes), std::pair(2, &target.l2Bytes),
        std::pair(3, &target.l3Bytes)}) {
    auto file = MemoryBuffer::getFileAsStream(
        "/sys/devices/system/cpu/cpu0/cache/index" + Twine(index) + "/size");
    int64_t kibibytes;
    if (file && to_integer((*file)->getBuffer().rtrim("K\n"), kibibytes) &&
        kibibytes > 0)
      *bytes = kibibytes << 10;
  }
  return target;
}

static Expected<CpuTarget> describeNamed(StringRef cpuName) {
  if (cpuName.empty() || cpuName == "native")
    return describeHost();

  if (X86::parseArchX86(cpuName, /*Only64Bit=*/true) != X86::CK_None) {
    SmallVector<StringRef> listed;
    X86::getFeaturesForCPU(cpuName, listed);
    StringMap<bool> features;
    for (StringRef feature : listed) {
      features[feature] = true;
      X86::updateImpliedFeatures(feature, /*Enabled=*/true, features);
    }
    return describe(Triple::x86_64, cpuName, spell(features));
  }
  if (std::optional<AArch64::CpuInfo> cpu = AArch64::parseCpu(cpuName)) {
    std::vector<StringRef> features;
    AArch64::getExtensionFeatures(cpu->getImpliedExtensions(), features);
    return describe(Triple::aarch64, cpu->Name,
                    SmallVector<std::string>(features.begin(), features.end()));
  }

  return createStringError("unknown processor '" + cpuName +
                           "': give 'native', or LLVM's name for an x86-64 or "
                           "AArch64 one, such as x86-64-v3 or neoverse-n1");
}

Expected<CpuTarget> CpuTarget::get(StringRef description) {
  SmallVector<StringRef> parts;
  description.split(parts, ':');
  Expected<CpuTarget> target = describeNamed(parts.front());
  if (!target)
    return target;
  for (StringRef amendment : drop_begin(parts)) {
    auto [key, text] = amendment.split('=');
    int64_t *cache = StringSwitch<int64_t *>(key)
                         .Case("l1", &target->l1Bytes)
                         .Case("l2", &target->l2Bytes)
                         .Case("l3", &target->l3Bytes)
                         .Default(nullptr);
    int64_t number;
    if ((!cache && key != "cores") || text.getAsInteger(10, number) ||
        number < 1 || number > (cache ? 1 << 24 : 1 << 12))
      return createStringError("cannot amend a processor by '" + amendment +
                               "': give cores=N, or l1, l2 or l3=KIB");
    if (cache)
      *cache = number << 10;
    else
      target->cores = number;
  }
  return target;
}
