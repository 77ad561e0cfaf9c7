//===- Cache.cpp - Compiled code kept on disk -----------------------------===//

#include "Cache.h"

#include "TileIR/Target/CpuTarget.h"

#include "mlir/InitAllDialects.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <link.h>
#include <random>

using namespace mlir;
using namespace mlir::tileir;
namespace fs = llvm::sys::fs;

static std::string hash(ArrayRef<StringRef> fields) {
  llvm::BLAKE3 hasher;
  for (StringRef field : fields) {
    hasher.update(std::to_string(field.size()) + ":");
    hasher.update(field);
  }
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

/// Changes whenever the file does.
static std::string identifyFile(StringRef path) {
  fs::file_status status;
  if (fs::status(path, status))
    return "unknown " + std::to_string(std::random_device()());
  return llvm::formatv(
      "{0} {1} {2};", path, status.getSize(),
      status.getLastModificationTime().time_since_epoch().count());
}

template <typename Type>
static std::string identifyFileOf(Type *function) {
  Dl_info info;
  link_map *object = nullptr;
  dladdr1(reinterpret_cast<void *>(function), &info,
          reinterpret_cast<void **>(&object), RTLD_DL_LINKMAP);
  return identifyFile(object && *object->l_name ? object->l_name
                                                : "/proc/self/exe");
}

/// Taken on loading, as the files may be replaced while the process lives.
static const std::string compilerIdentity =
    identifyFileOf(compileInIsolation) +
    identifyFileOf<void(DialectRegistry &)>(registerAllDialects) +
    identifyFileOf(llvm::parseCachePruningPolicy);

/// The host's processor, caches and cores shape code as much as options do.
static std::string describeProcessor(StringRef cpu) {
  llvm::Expected<CpuTarget> target = CpuTarget::get(cpu);
  if (!target)
    return llvm::toString(target.takeError());
  return llvm::formatv("{0} {1} {2} {3} {4} {5} {6}", target->triple,
                       target->name, target->features, target->cores,
                       target->l1Bytes, target->l2Bytes, target->l3Bytes);
}

CacheEntry::CacheEntry(StringRef directory, const Request &request)
    : directory(directory) {
  const CompileOptions &options = request.options;
  // A script in a file could change between its being hashed and used.
  if (directory.empty() || !options.schedule.empty())
    return;
  std::string assembler;
  if (!options.chip.empty())
    if (llvm::ErrorOr<std::string> found =
            llvm::sys::findProgramByName("ptxas"))
      assembler = identifyFile(*found);
  // LLVM prunes only the files that have this prefix.
  path = (directory + "/llvmcache-").str() +
         hash({compilerIdentity, request.source, request.schedule,
               describeProcessor(options.cpu), options.chip, assembler,
               llvm::toStringRef(options.fastMath),
               llvm::toStringRef(options.simulate),
               llvm::toStringRef(options.reference)});
}

std::optional<std::string> CacheEntry::read() const {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return std::nullopt;
  auto [checksum, contents] = (*file)->getBuffer().split('\n');
  if (checksum != hash(contents))
    return std::nullopt;
  return contents.str();
}

void CacheEntry::write(StringRef contents) const {
  if (path.empty() ||
      fs::create_directories(directory, /*IgnoreExisting=*/true, fs::owner_all))
    return;
  llvm::consumeError(llvm::writeToOutput(path, [&](raw_ostream &stream) {
    stream << hash(contents) << '\n' << contents;
    return llvm::Error::success();
  }));
  llvm::CachePruningPolicy policy;
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = uint64_t(4) << 30;
  llvm::pruneCache(directory, policy);
}
