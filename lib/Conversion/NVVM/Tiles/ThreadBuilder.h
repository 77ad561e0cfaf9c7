//===- ThreadBuilder.h - Code for one thread --------------------*- C++ -*-===//

#ifndef TILEIR_LIB_CONVERSION_NVVM_TILES_THREADBUILDER_H
#define TILEIR_LIB_CONVERSION_NVVM_TILES_THREADBUILDER_H

#include "TileIR/Target/GpuTarget.h"
#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/Kernel.h"

namespace mlir::tileir {

/// The elements of a tile that one thread holds.
struct Registers {
  /// The register with the element whose index has the register bits of
  /// `index`.
  Value at(int64_t index) const { return values[extractBits(index, bits)]; }
  Value &at(int64_t index) { return values[extractBits(index, bits)]; }

  SmallVector<Value> read(ArrayRef<int64_t> indices) const;
  void write(ArrayRef<int64_t> indices, ValueRange elements);

  /// What each register adds to the index, in order.
  SmallVector<int64_t> getIndices() const;

  /// With null values.
  explicit Registers(const Distribution &distribution)
      : distribution(distribution), bits(distribution.getRegisterBits()),
        values(1 << bits.size()) {}

  Distribution distribution;
  Bits bits;
  SmallVector<Value, 0> values;
};

/// Builds what each worker of a kernel does.
class ThreadBuilder : public ImplicitLocOpBuilder {
public:
  explicit ThreadBuilder(gpu::LaunchOp kernel);

  int64_t getNumThreads() const { return threads; }
  Value getInt(int64_t number) { return tileir::getInt(*this, number); }
  Value getInt(int64_t number, Type type);

  /// The sum of `weights[k]` over the bits k that are set in the thread's
  /// number.
  Value weigh(ArrayRef<int64_t> weights, Type type);
  /// Likewise for a weight on each index bit, which `threadBits` give.
  Value weigh(ArrayRef<int> threadBits, ArrayRef<int64_t> ofBit, Type type);
  /// What the thread adds to the coordinate that the index bits `bits` make.
  Value getCoordinate(const Distribution &distribution, ArrayRef<int> bits);
  /// Whether bit `position` of the thread's number is set.
  Value hasBit(int position);
  /// Whether no lower thread has the same elements; null if that always holds.
  Value isFirstHolder(const Distribution &distribution);

  /// A vector of `elements`, as a type that LLVM has registers for.
  Value pack(ValueRange elements);
  /// Likewise, as the bits of `type`.
  Value pack(ValueRange elements, Type type);
  /// The elements of type `element` that the bits of `packed` are.
  SmallVector<Value> unpack(Value packed, Type element);
  VectorType getPackedType(Type element, int64_t count);

  /// The value that the lane has whose number differs by the bits `laneMask`.
  Value exchange(Value value, int64_t laneMask);

  /// The struct in which an instruction gives several results, and its members.
  Type getAggregateType(ValueRange members);
  SmallVector<Value> getMembers(Value aggregate);

  /// Builds `text`, which updates `tied` and reads `inputs`, and returns the
  /// former. Its operands are numbered `tied`, `tied` again, and `inputs`.
  SmallVector<Value> buildAssembly(StringRef text, ValueRange tied,
                                   ValueRange inputs = {});
  /// Keeps LLVM from moving what computes or uses `values` across this point.
  SmallVector<Value> pin(ValueRange values) {
    return buildAssembly("", values);
  }

  /// What `compute` builds if `condition` holds or is null; else `otherwise`.
  Value choose(Value condition, function_ref<Value()> compute,
               function_ref<Value()> otherwise);
  /// Either may be null, for true.
  Value both(Value lhs, Value rhs);

private:
  Value toBits(Value number);
  Value fromBits(Value bits, Type type);

  int64_t threads;
  Value warp, thread;
};

//===----------------------------------------------------------------------===//
// The ops
//===----------------------------------------------------------------------===//

/// The registers of a tile.
using RegisterFile = function_ref<const Registers &(Value)>;

void lowerLoad(ThreadBuilder &b, LoadOp op, RegisterFile get,
               Registers &result);
void lowerGather(ThreadBuilder &b, GatherOp op, RegisterFile get,
                 Registers &result);
void lowerStore(ThreadBuilder &b, StoreOp op, RegisterFile get,
                const GpuTarget &target);
void lowerAtomicAdd(ThreadBuilder &b, AtomicAddOp op, RegisterFile get);
void lowerCopy(ThreadBuilder &b, CopyOp op);
void lowerDot(ThreadBuilder &b, DotOp op, RegisterFile get, Registers &result);

/// `source` in a layout for which `convertsInWarps` holds.
Registers convertInWarps(ThreadBuilder &b, Registers source,
                         const Distribution &target);

/// Replaces the loops on blocks and threads by what each thread does of them.
void lowerBoundLoops(RewriterBase &rewriter, gpu::LaunchOp kernel);

} // namespace mlir::tileir

#endif // TILEIR_LIB_CONVERSION_NVVM_TILES_THREADBUILDER_H
