//===- Parser.cpp - The grammar of literals and expressions ---------------===//
//
//   expr   := name '(' expr, ... ')' | '[' expr, ... ']' | name | string | sum
//   sum    := term ('+' term)*
//   term   := 'S[' iters ']' | 'R[' iters ']' | '(' sum ')'
//           | (int | [int '*'] '?' name) ['@' axis]
//   iters  := int, ... | '(' int, ... ')' | int ':' stride
//           | '(' int, ... ')' ':' '(' stride, ... ')'
//   stride := int ['@' axis] | '"' axis '"' | '(' int ',' '"' axis '"' ')'
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

namespace {
class Parser : Scanner {
public:
  Parser(StringRef text, const Functions &functions, const AxisSet &axisSet)
      : Scanner(text), functions(functions), axisSet(axisSet) {}

  Expected<Object> parseAll() {
    Object object = TILEIR_TRY(parseExpr());
    TILEIR_CHECK(expectEnd());
    return object;
  }

private:
  Expected<Object> parseExpr();
  Expected<Object> parseCall(StringRef name, size_t position);
  Expected<Object> parseLayoutOrPlace();
  Error parseSum(Parts &parts);
  Error parseTerm(Parts &parts);
  Error parseIters(llvm::SmallVectorImpl<Iter> &iters);
  Error parseStride(Iters &iters);
  Expected<Axis> parseAxisSuffix();
  Expected<Axis> parseQuotedAxis();

  const Functions &functions;
  const AxisSet &axisSet;
};
} // namespace

Expected<Axis> Parser::parseAxisSuffix() {
  if (!accept("@"))
    return axes::m;
  if (isAtSpace() || !isAtName())
    return failHere("expected an axis right after '@'");
  size_t position = getPosition();
  return locateAt(position, axisSet.lookup(TILEIR_TRY(readName())));
}

Expected<Axis> Parser::parseQuotedAxis() {
  size_t position = getPosition();
  return locateAt(position, axisSet.lookup(TILEIR_TRY(readString())));
}

/// Appends an iter that still lacks its extent.
Error Parser::parseStride(Iters &iters) {
  Iter &iter = iters.emplace_back(Iter{1, 1});
  if (peek() == '"') {
    iter.axis = TILEIR_TRY(parseQuotedAxis());
    return Error::success();
  }
  bool isPair = accept("(");
  iter.stride = TILEIR_TRY(readInteger());
  if (!isPair) {
    iter.axis = TILEIR_TRY(parseAxisSuffix());
    return Error::success();
  }
  TILEIR_CHECK(expect(","));
  iter.axis = TILEIR_TRY(parseQuotedAxis());
  accept(",");
  return expect(")");
}

/// Parses up to and with the closing bracket.
Error Parser::parseIters(llvm::SmallVectorImpl<Iter> &iters) {
  size_t start = getPosition();
  Integers extents;
  auto parseExtent = [&]() -> Error {
    size_t position = getPosition();
    extents.push_back(TILEIR_TRY(readInteger()));
    if (extents.back() < 1)
      return failAt(position, "an extent must be positive");
    return Error::success();
  };

  bool isTuple = accept("(");
  TILEIR_CHECK(isTuple ? readList(")", parseExtent) : parseExtent());
  if (!accept(":")) {
    TILEIR_CHECK(!isTuple && accept(",") ? readList("]", parseExtent)
                                         : expect("]"));
    Layout dense = TILEIR_TRY(locateAt(start, Layout::getDense(extents)));
    llvm::append_range(iters, dense.getShard());
    return Error::success();
  }

  size_t position = getPosition();
  Iters parsed;
  if (isTuple)
    TILEIR_CHECK(expect("("));
  TILEIR_CHECK(isTuple ? readList(")", [&] { return parseStride(parsed); })
                       : parseStride(parsed));
  if (extents.empty())
    return failAt(start, "expected at least one extent");
  if (parsed.size() != extents.size())
    return failAt(position, llvm::formatv("expected {0} strides, but got {1}",
                                          extents.size(), parsed.size()));
  for (auto [iter, extent] : llvm::zip(parsed, extents))
    iters.push_back({extent, iter.stride, iter.axis});
  return expect("]");
}

Error Parser::parseTerm(Parts &parts) {
  size_t position = getPosition();
  if (accept("S[")) {
    if (!parts.shard.empty())
      return failAt(position, "a layout has only one S");
    return parseIters(parts.shard);
  }
  if (accept("R["))
    return parseIters(parts.replica);
  if (accept("(")) {
    TILEIR_CHECK(nest([&] { return parseSum(parts); }));
    return expect(")");
  }

  if (peek() != '?' && peek() != '-' && !llvm::isDigit(peek()))
    return failHere("expected a layout, a number or '?'");
  bool isVariable = peek() == '?';
  int64_t factor = isVariable ? 1 : TILEIR_TRY(readInteger());
  Expr unit = 1;
  if (isVariable || accept("*")) {
    TILEIR_CHECK(expect("?"));
    unit = Expr::variable(TILEIR_TRY(readName()));
  }
  parts.offset.add(TILEIR_TRY(parseAxisSuffix()), unit, factor);
  if (Error error = parts.offset.check())
    return locateAt(position, std::move(error));
  return Error::success();
}

Error Parser::parseSum(Parts &parts) {
  do
    TILEIR_CHECK(parseTerm(parts));
  while (accept("+"));
  return Error::success();
}

Expected<Object> Parser::parseLayoutOrPlace() {
  size_t position = getPosition();
  Parts parts;
  TILEIR_CHECK(parseSum(parts));
  if (parts.shard.empty() && parts.replica.empty())
    return Object{std::move(parts.offset)};
  return Object{std::make_shared<const Layout>(
      TILEIR_TRY(locateAt(position, Layout::get(std::move(parts)))))};
}

Expected<Object> layout::invoke(StringRef name, const Function &function,
                                ArrayRef<Argument> arguments,
                                const AxisSet &axes) {
  const auto &[min, max, call] = function;
  if (arguments.size() >= min && arguments.size() <= max)
    return call(arguments, axes);
  std::string wanted = std::to_string(min);
  if (max > min)
    wanted += " or " + std::to_string(max);
  return fail("{0} takes {1} argument{2}, but got {3}", name, wanted,
              max == 1 ? "" : "s", arguments.size());
}

Expected<Object> Parser::parseCall(StringRef name, size_t position) {
  auto found = functions.find(name);
  if (found == functions.end())
    return failAt(position, "unknown function '" + name + "'");
  std::vector<Argument> arguments;
  TILEIR_CHECK(readList(")", [&]() -> Error {
    size_t start = getPosition();
    Object object = TILEIR_TRY(parseExpr());
    arguments.push_back({std::move(object), start});
    return Error::success();
  }));

  return locateAt(position, invoke(name, found->second, arguments, axisSet));
}

Expected<Object> Parser::parseExpr() {
  size_t position = getPosition();
  if (peek() == '"')
    return Object{Object::String{TILEIR_TRY(readString()).str()}};
  if (accept("[")) {
    Object::List list;
    TILEIR_CHECK(readList("]", [&]() -> Error {
      list.push_back(TILEIR_TRY(parseExpr()));
      return Error::success();
    }));
    return Object{std::move(list)};
  }
  Scanner ahead = *this;
  if (!isAtName() || ahead.accept("S[") || ahead.accept("R["))
    return parseLayoutOrPlace();
  StringRef name = TILEIR_TRY(readName());
  if (accept("("))
    return parseCall(name, position);
  return Object{Object::Name{name.str()}};
}

Expected<Object> layout::parseExpression(StringRef text,
                                         const Functions &functions,
                                         const AxisSet &axes) {
  return Parser(text, functions, axes).parseAll();
}
