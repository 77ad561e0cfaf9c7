//===- ScratchFile.h - A file that goes with its owner ----------*- C++ -*-===//

#ifndef TILEIR_LIB_COMPILER_SCRATCHFILE_H
#define TILEIR_LIB_COMPILER_SCRATCHFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <atomic>

namespace mlir::tileir {

class ScratchFile {
public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile &) = delete;
  ~ScratchFile() {
    if (!path.empty())
      std::remove(path.c_str());
  }

  llvm::Error create(llvm::StringRef extension, llvm::StringRef bytes = "") {
    // No name comes twice: `dlopen` would return what it loaded the first time.
    static std::atomic<uint64_t> created = 0;
    if (std::error_code error = llvm::sys::fs::createTemporaryFile(
            "tileir-" + llvm::Twine(created++), extension, path))
      return llvm::createStringError("cannot create a temporary file: " +
                                     error.message());
    return llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
      stream << bytes;
      return llvm::Error::success();
    });
  }

  llvm::Expected<std::string> read() const {
    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> buffer =
        llvm::MemoryBuffer::getFile(path);
    if (!buffer)
      return llvm::createFileError(path, buffer.getError());
    return (*buffer)->getBuffer().str();
  }

  llvm::SmallString<128> path;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_COMPILER_SCRATCHFILE_H
