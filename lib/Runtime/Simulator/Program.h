//===- Program.h - Decoded PTX ----------------------------------*- C++ -*-===//

#ifndef TILEIR_LIB_RUNTIME_SIMULATOR_PROGRAM_H
#define TILEIR_LIB_RUNTIME_SIMULATOR_PROGRAM_H

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mlir::tileir::simulator {

struct Thread;

enum class Type { B32, F32, TF32, F16, BF16, E4M3, E5M2, S32, S8, U8 };

/// A register or a number.
struct Operand {
  static constexpr int kNone = -1;
  int slot = kNone;
  uint64_t constant = 0;
  /// Reads a special register, whose axis is `constant`.
  uint32_t (*special)(const Thread &, unsigned axis) = nullptr;
};

/// An operand, and in an address what is added to it.
struct Sum {
  Operand base, offset;
};

/// A row of the table of what is modelled.
struct Instruction {
  /// Such as "op.a|b.c?.m*". The first word is the opcode's. Each other is a
  /// choice of modifiers, optional after `?`; `*` ends a prefix.
  std::string_view pattern;
  /// Registers in braces or brackets count one by one.
  unsigned minOperands, maxOperands;
  void (*run)(Thread &);
  int architecture = 80;
};

struct Statement {
  bool has(std::string_view modifier) const;

  /// Null for a branch.
  const Instruction *instruction = nullptr;
  std::string opcode;
  std::vector<std::string> modifiers;
  std::vector<Sum> operands;

  /// Those of the modifiers that are types, in order; `f16x2` counts as `f16`.
  std::vector<Type> types;
  unsigned m = 0, n = 0, k = 0;
  /// The first state space that is named, if it is shared.
  bool isShared = false, isSharedCluster = false;

  /// The statement runs if this is true, or false with `isNegated`.
  Operand guard = {.constant = 1};
  bool isNegated = false;
  size_t branchTarget = 0;
};

using Program = std::vector<Statement>;

/// Faults at anything that is not modelled.
Program decode(std::string_view text, int numSlots, int architecture);

/// `name` is such as "tid.x".
Operand getSpecialRegister(std::string_view name);

std::span<const Instruction> getScalarInstructions();
std::span<const Instruction> getBarrierInstructions();
std::span<const Instruction> getMBarrierInstructions();
std::span<const Instruction> getCopyInstructions();
std::span<const Instruction> getMatrixInstructions();

} // namespace mlir::tileir::simulator

#endif // TILEIR_LIB_RUNTIME_SIMULATOR_PROGRAM_H
