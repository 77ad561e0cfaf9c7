//===- Parser.h - The grammar of literals and expressions -------*- C++ -*-===//

#ifndef TILEIR_LIB_LAYOUT_PARSER_H
#define TILEIR_LIB_LAYOUT_PARSER_H

#include "Scanner.h"

#include "llvm/ADT/StringMap.h"

#include <functional>

namespace mlir::tileir::layout {

struct Argument {
  Object object;
  size_t position;
};

struct Function {
  size_t minArguments;
  size_t maxArguments;
  std::function<Expected<Object>(ArrayRef<Argument>, const AxisSet &)> call;
};
using Functions = llvm::StringMap<Function>;

/// Calls `function`, if it takes that many arguments.
Expected<Object> invoke(StringRef name, const Function &function,
                        ArrayRef<Argument> arguments, const AxisSet &axes);

/// Reads and evaluates an expression that may call `functions`.
Expected<Object> parseExpression(StringRef text, const Functions &functions,
                                 const AxisSet &axes);

} // namespace mlir::tileir::layout

#endif // TILEIR_LIB_LAYOUT_PARSER_H
