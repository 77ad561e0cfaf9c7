//===- Header.cpp - C declarations of the entry points --------------------===//

#include "TileIR/Compiler/Driver.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;
using namespace mlir::tileir;
using llvm::formatv;

/// The C type for numbers of `type`; if C has none, the type for their bits.
static std::string getCType(Type type) {
  if (type.isF32())
    return "float";
  if (type.isF64())
    return "double";
  if (type.isInteger(1))
    return "bool";
  int64_t bits = 8 * getStorageBytes(type);
  if (!type.isIntOrIndexOrFloat() || bits > 64)
    return "void";
  bool isSigned =
      type.isIndex() || (type.isInteger(bits) && !type.isUnsignedInteger());
  return formatv("{0}int{1}_t", isSigned ? "" : "u", bits);
}

/// `text` as it can stand in a line comment.
static std::string escape(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printEscapedString(text, stream);
  return escaped;
}

namespace {
class HeaderWriter {
public:
  explicit HeaderWriter(bool gpu) : gpu(gpu) {}
  void declare(const Signature &signature);
  std::string finish() const;

private:
  void describe(const Signature &signature);
  void declarePlainEntry(const Signature &signature);
  void declareMlirEntry(const Signature &signature);
  std::optional<std::string> getMlirType(Type type);

  bool gpu;
  /// Guarded each by itself, so that several headers can meet in one file.
  std::set<std::string> descriptors;
  std::string declarations;
  llvm::raw_string_ostream out{declarations};
};
} // namespace

/// The position keeps a name apart from the others, and from keywords.
static std::string getName(const Signature &signature, size_t position) {
  StringRef given = signature.arguments[position].name;
  return formatv("arg{0}{1}{2}", position, given.empty() ? "" : "_",
                 toIdentifier(given));
}

static void addArray(SmallVector<std::string> &parameters, MemRefType type,
                     StringRef name, bool isConst) {
  parameters.push_back(
      formatv("{0}{1} *{2}", isConst ? "const " : "",
              getCType(getElementTypeOrSelf(type.getElementType())), name));
  auto addDynamic = [&](StringRef what, ArrayRef<int64_t> values) {
    for (auto [dimension, value] : llvm::enumerate(values))
      if (ShapedType::isDynamic(value))
        parameters.push_back(
            formatv("int64_t {0}_{1}{2}", name, what, dimension));
  };
  addDynamic("size", type.getShape());
  if (!type.getLayout().isIdentity())
    addDynamic("stride", type.getStridesAndOffset().first);
}

static std::string joinParameters(ArrayRef<std::string> parameters) {
  return parameters.empty() ? "void"
                            : "\n    " + llvm::join(parameters, ",\n    ");
}

void HeaderWriter::describe(const Signature &signature) {
  out << "\n// \"" << escape(signature.name) << "\"\n";
  const std::string *laidOut = signature.laidOutTypes.begin();
  auto describeNext = [&](Type type) {
    std::string text = formatv("{0}", type);
    if (!laidOut++->empty())
      text += " that holds " + laidOut[-1];
    return escape(text);
  };
  for (auto [position, argument] : llvm::enumerate(signature.arguments))
    out << "//   " << getName(signature, position) << ": "
        << describeNext(argument.type)
        << (argument.isNoAlias ? ", which must overlap no other argument\n"
                               : "\n");
  for (auto [position, type] : llvm::enumerate(signature.results))
    out << "//   result" << position << ": " << describeNext(type) << "\n";
}

void HeaderWriter::declarePlainEntry(const Signature &signature) {
  SmallVector<std::string> parameters;
  for (auto [position, argument] : llvm::enumerate(signature.arguments)) {
    std::string name = getName(signature, position);
    if (isPassedByValue(argument.type))
      parameters.push_back(getCType(argument.type) + " " + name);
    else
      addArray(parameters, getArgumentArrayType(argument.type), name,
               !argument.mayBeWritten);
  }
  for (auto [position, type] : llvm::enumerate(signature.results))
    addArray(parameters, getResultArrayType(type),
             formatv("result{0}", position).str(),
             /*isConst=*/false);
  if (gpu)
    parameters.push_back("void *stream");
  out << "int " << signature.getPlainEntryName() << "("
      << joinParameters(parameters) << ");\n";
}

/// How `_mlir_ciface_NAME` passes a value of `type`, if standard C can.
std::optional<std::string> HeaderWriter::getMlirType(Type type) {
  if (isa<UnrankedMemRefType>(type))
    return "TileIRUnrankedMemRef";
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref) {
    // These travel in float registers.
    if (!isPassedByValue(type) || type.isF16() || type.isBF16())
      return std::nullopt;
    return getCType(type);
  }

  std::string element = getCType(getElementTypeOrSelf(memref.getElementType()));
  StringRef shortElement = element;
  shortElement.consume_back("_t");
  std::string name =
      formatv("TileIRMemRef{0}D_{1}", memref.getRank(), shortElement);
  std::string extents =
      memref.getRank()
          ? formatv(", sizes[{0}], strides[{0}]", memref.getRank()).str()
          : "";
  descriptors.insert(formatv("#ifndef {0}_DEFINED\n#define {0}_DEFINED\n"
                             "typedef struct {{\n  {1} *allocated, *aligned;\n"
                             "  int64_t offset{2};\n} {0};\n#endif\n",
                             name, element, extents));
  return name;
}

void HeaderWriter::declareMlirEntry(const Signature &signature) {
  bool isExpressible = true;
  auto getType = [&](Type type) {
    std::optional<std::string> name = getMlirType(type);
    isExpressible &= name.has_value();
    return name.value_or("");
  };

  std::string definition, returnType = "void";
  SmallVector<std::string> parameters;
  ArrayRef<Type> results = signature.results;
  if (results.size() > 1) {
    std::string name = "TileIRResults_" + toIdentifier(signature.name);
    definition = "typedef struct {\n";
    for (auto [position, type] : llvm::enumerate(results))
      definition += formatv("  {0} result{1};\n", getType(type), position);
    definition += "} " + name + ";\n";
    parameters.push_back(name + " *results");
  } else if (!results.empty() && isa<BaseMemRefType>(results.front())) {
    parameters.push_back(getType(results.front()) + " *result0");
  } else if (!results.empty()) {
    returnType = getType(results.front());
  }
  for (auto [position, argument] : llvm::enumerate(signature.arguments))
    parameters.push_back(formatv(
        isa<BaseMemRefType>(argument.type) ? "const {0} *{1}" : "{0} {1}",
        getType(argument.type), getName(signature, position)));

  if (isExpressible)
    out << definition << returnType << " " << signature.getMlirEntryName()
        << "(" << joinParameters(parameters) << ");\n";
  else
    out << "// Standard C lacks a type that " << signature.getMlirEntryName()
        << " needs.\n";
}

void HeaderWriter::declare(const Signature &signature) {
  describe(signature);
  if (signature.isPlain())
    declarePlainEntry(signature);
  else
    out << "// There is no " << signature.getPlainEntryName()
        << ": it takes only numbers and ranked arrays of them.\n";
  declareMlirEntry(signature);
}

std::string HeaderWriter::finish() const {
  std::string statuses;
  for (int32_t status = 0;
       status <= static_cast<int32_t>(Status::FailedAssertion); ++status)
    statuses += formatv(
        "  TILEIR_{0} = {1},\n",
        toIdentifier(tileir::describe(static_cast<Status>(status)).upper()),
        status);

  return formatv(R"(// Generated by tile-compile.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef TILEIR_TYPES_DEFINED
#define TILEIR_TYPES_DEFINED
// What each tileir_NAME returns.
enum TileIRStatus {{
{0}};

typedef struct {{
  int64_t rank;
  void *descriptor;
} TileIRUnrankedMemRef;
#endif

{1}
#ifdef __cplusplus
extern "C" {{
#endif
{2}
#ifdef __cplusplus
}
#endif
)",
                 statuses, llvm::join(descriptors, "\n"), declarations);
}

std::string tileir::writeHeader(ArrayRef<Signature> signatures, bool gpu) {
  HeaderWriter writer(gpu);
  for (const Signature &signature : signatures)
    writer.declare(signature);
  return writer.finish();
}
