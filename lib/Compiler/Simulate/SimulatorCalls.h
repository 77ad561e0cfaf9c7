//===- SimulatorCalls.h - Calls from kernels to the simulator ---*- C++ -*-===//

#ifndef TILEIR_LIB_COMPILER_SIMULATE_SIMULATORCALLS_H
#define TILEIR_LIB_COMPILER_SIMULATE_SIMULATORCALLS_H

#include "../BackEnd.h"
#include "TileIR/Runtime/Interface.h"

#include "llvm/IR/IRBuilder.h"

namespace mlir::tileir {

/// Builds the calls of `TileIR/Runtime/Interface.h`, each before an
/// instruction.
class SimulatorCalls {
public:
  /// The line of a debug location is one more than a position in `locations`.
  SimulatorCalls(llvm::Module &module, ArrayRef<std::string> locations)
      : b(module.getContext()), constants(module), module(module),
        locations(locations) {}

  /// `fields` has no index, location or text yet.
  llvm::Constant *addSite(llvm::Instruction *at, StringRef text,
                          runtime::Site fields = {});
  llvm::Value *call(StringRef name, llvm::Type *result,
                    ArrayRef<llvm::Value *> operands);
  void require(llvm::Instruction *at, llvm::Value *condition,
               StringRef message);
  StringRef locate(llvm::Instruction *at) const;

  llvm::IRBuilder<> b;
  ConstantWriter constants;
  llvm::Module &module;
  ArrayRef<std::string> locations;
  int64_t numSites = 0;
};

/// What `call` does, as PTX in which `$N` is the Nth of its results and then
/// its operands; or nothing if the host can do it.
std::optional<std::string> getPtx(const llvm::CallInst &call);

/// For each result of inline assembly, the argument that is tied to it, or -1.
SmallVector<int> getTiedArguments(const llvm::CallInst &call);

/// Tells the simulator where the results of each `wgmma.mma_async` go.
void trackAccumulators(llvm::Function &function, SimulatorCalls &calls);

/// Leaves no instruction in `function` that needs a GPU, and no access to
/// memory that goes unchecked.
void convertToSimulatorCalls(llvm::Function &function, SimulatorCalls &calls);

} // namespace mlir::tileir

#endif // TILEIR_LIB_COMPILER_SIMULATE_SIMULATORCALLS_H
