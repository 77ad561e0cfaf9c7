//===- Decode.cpp - Reading PTX -------------------------------------------===//
//
// The text is that of one inline assembly: mostly one instruction, at times
// with a predicate or a loop around it.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include <charconv>
#include <cstdio>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;
using std::string_view;

bool Statement::has(string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

void Thread::set(unsigned operand, uint64_t value) {
  int slot = statement->operands[operand].base.slot;
  if (slot == Operand::kNone)
    fault(*this, "'" + statement->opcode + "' needs a register for a result");
  slots[slot] = value;
}

static std::vector<string_view> split(string_view text,
                                      string_view separators) {
  std::vector<string_view> parts;
  for (size_t begin = text.find_first_not_of(separators); begin != text.npos;) {
    size_t end = text.find_first_of(separators, begin);
    parts.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return parts;
}

static bool matches(string_view pattern, const Statement &statement) {
  std::vector<string_view> choices = split(pattern, ".");
  if (choices.front() != split(statement.opcode, ".").front())
    return false;
  choices.erase(choices.begin());
  for (string_view modifier : statement.modifiers) {
    auto choice = std::ranges::find_if(choices, [&](string_view choice) {
      return std::ranges::any_of(split(choice, "|?"), [&](string_view word) {
        return word.ends_with('*')
                   ? modifier.starts_with(word.substr(0, word.size() - 1))
                   : modifier == word;
      });
    });
    if (choice == choices.end())
      return false;
    choices.erase(choice);
  }
  return std::ranges::all_of(
      choices, [](string_view choice) { return choice.ends_with('?'); });
}

static const Instruction &findInstruction(const Statement &statement,
                                          int architecture) {
  const char *opcode = statement.opcode.c_str();
  for (auto table : {getScalarInstructions(), getBarrierInstructions(),
                     getMBarrierInstructions(), getCopyInstructions(),
                     getMatrixInstructions()}) {
    for (const Instruction &instruction : table) {
      if (!matches(instruction.pattern, statement))
        continue;
      size_t count = statement.operands.size();
      if (count < instruction.minOperands || count > instruction.maxOperands)
        fault(format("not modelled: '%s' with %zu operands", opcode, count));
      if (instruction.architecture > architecture)
        fault(format("'%s' needs sm_90a", opcode));
      return instruction;
    }
  }
  fault(format("not modelled: the instruction '%s'", opcode));
}

static void readModifiers(Statement &statement) {
  static constexpr std::pair<string_view, Type> types[] = {
      {"b32", Type::B32},   {"f32", Type::F32},   {"tf32", Type::TF32},
      {"f16", Type::F16},   {"bf16", Type::BF16}, {"e4m3", Type::E4M3},
      {"e5m2", Type::E5M2}, {"s32", Type::S32},   {"s8", Type::S8},
      {"u8", Type::U8}};
  std::vector<string_view> words = split(statement.opcode, ".");
  statement.modifiers.assign(words.begin() + 1, words.end());
  for (const std::string &modifier : statement.modifiers) {
    for (auto [name, type] : types)
      if (modifier == name || modifier == std::string(name) + "x2")
        statement.types.push_back(type);
    // Most modifiers are no shape, and the instruction checks the one that is.
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    std::sscanf(modifier.c_str(), "m%un%uk%u", &statement.m, &statement.n,
                &statement.k);
    if (modifier.starts_with("shared") && !statement.isShared) {
      statement.isShared = true;
      statement.isSharedCluster = modifier == "shared::cluster";
    }
  }
}

static uint64_t readNumber(string_view text) {
  bool isNegative = text.starts_with('-');
  string_view digits = text.substr(isNegative);
  bool isHex = digits.starts_with("0x") || digits.starts_with("0f") ||
               digits.starts_with("0F");
  digits.remove_prefix(isHex ? 2 : 0);
  uint64_t number = 0;
  auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), number, isHex ? 16 : 10);
  if (error != std::errc() || end != digits.end())
    fault("not modelled: the operand '" + std::string(text) + "'");
  return isNegative ? -number : number;
}

namespace {
class Decoder {
public:
  Decoder(int numSlots, int architecture)
      : numSlots(numSlots), architecture(architecture) {}

  void readStatement(std::span<const string_view> words);
  Program finish();

private:
  Operand readOperand(string_view text);

  int numSlots, architecture;
  Program program;
  std::vector<string_view> registers = {"_"};
  std::map<string_view, size_t> labels;
  std::map<size_t, string_view> branches;
};
} // namespace

Operand Decoder::readOperand(string_view text) {
  if (auto name = std::ranges::find(registers, text); name != registers.end())
    return {.slot = numSlots + int(name - registers.begin())};
  if (text.starts_with('%'))
    return getSpecialRegister(text.substr(1));
  if (!text.starts_with('$'))
    return {.constant = readNumber(text)};
  uint64_t slot = readNumber(text.substr(1));
  if (slot >= uint64_t(numSlots))
    fault("there is no operand " + std::string(text));
  return {.slot = int(slot)};
}

void Decoder::readStatement(std::span<const string_view> words) {
  for (; !words.empty() && words[0].ends_with(':'); words = words.subspan(1))
    labels[words[0].substr(0, words[0].size() - 1)] = program.size();
  if (words.empty())
    return;
  if (words[0] == ".reg") {
    std::ranges::copy_if(words, std::back_inserter(registers),
                         [](string_view word) { return word[0] != '.'; });
    if (std::ssize(registers) > runtime::kScratchSlots)
      fault("not modelled: assembly that declares so many registers");
    return;
  }

  Statement &statement = program.emplace_back();
  if (words.size() > 1 && words[0].starts_with('@')) {
    statement.isNegated = words[0].starts_with("@!");
    statement.guard = readOperand(words[0].substr(1 + statement.isNegated));
    words = words.subspan(1);
  }
  statement.opcode = words[0];
  // The short form is the aligned one.
  if (words[0].starts_with("bar.") && words[0] != "bar.warp.sync")
    statement.opcode = "barrier" + statement.opcode.substr(3) + ".aligned";
  if ((words[0] == "bra" || words[0] == "bra.uni") && words.size() == 2) {
    branches[program.size() - 1] = words[1];
    return;
  }
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "+" && i > 1 && i + 1 < words.size())
      statement.operands.back().offset = readOperand(words[++i]);
    else
      statement.operands.push_back({readOperand(words[i])});
  }
  readModifiers(statement);
  statement.instruction = &findInstruction(statement, architecture);
}

Program Decoder::finish() {
  for (auto [position, label] : branches) {
    if (!labels.contains(label))
      fault("there is no label '" + std::string(label) + "'");
    program[position].branchTarget = labels[label];
  }
  return std::move(program);
}

Program simulator::decode(string_view text, int numSlots, int architecture) {
  std::string spaced;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("${:uid}"))
      i += string_view("${:uid}").size() - 1;
    else if (text[i] == '+')
      spaced += " + ";
    else
      spaced += text[i];
  }
  Decoder decoder(numSlots, architecture);
  for (string_view statement : split(spaced, ";"))
    decoder.readStatement(split(statement, " \t\n,|{}[]"));
  return decoder.finish();
}
