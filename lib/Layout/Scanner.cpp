//===- Scanner.cpp - Reading tokens from a line of text -------------------===//

#include "Scanner.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static constexpr int kMaxDepth = 100;

char TextError::ID;

void TextError::log(llvm::raw_ostream &os) const {
  os << "column " << position + 1 << ": " << reason;
}

std::error_code TextError::convertToErrorCode() const {
  return llvm::inconvertibleErrorCode();
}

Error layout::locateAt(size_t position, Error error) {
  if (error.isA<TextError>())
    return error;
  return llvm::make_error<TextError>(position, toString(std::move(error)));
}

Error Scanner::expect(StringRef token) {
  return accept(token) ? Error::success()
                       : failHere("expected '" + token + "'");
}

Error Scanner::expectEnd() {
  return getPosition() == text.size() ? Error::success()
                                      : failHere("expected the end");
}

Expected<int64_t> Scanner::readInteger() {
  getPosition();
  size_t sign = rest.starts_with("-");
  size_t digits = rest.drop_front(sign).take_while(llvm::isDigit).size();
  if (digits == 0)
    return failHere("expected an integer");
  int64_t value;
  if (rest.take_front(sign + digits).getAsInteger(10, value))
    return failHere(kOverflow);
  rest = rest.drop_front(sign + digits);
  return value;
}

Expected<StringRef> Scanner::readName() {
  if (!isAtName())
    return failHere("expected a name");
  StringRef name =
      rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  rest = rest.drop_front(name.size());
  return name;
}

Expected<StringRef> Scanner::readString() {
  size_t start = getPosition();
  TILEIR_CHECK(expect("\""));
  StringRef contents = rest.take_until(
      [](char c) { return c == '"' || c == '\n' || c == '\r'; });
  rest = rest.drop_front(contents.size());
  if (!rest.consume_front("\""))
    return failAt(start, "this string does not end");
  return contents;
}

Error Scanner::readList(StringRef closer,
                        llvm::function_ref<Error()> readItem) {
  while (!accept(closer)) {
    TILEIR_CHECK(nest(readItem));
    if (accept(closer))
      break;
    if (!accept(","))
      return failHere("expected ',' or '" + closer + "'");
  }
  return Error::success();
}

Error Scanner::nest(llvm::function_ref<Error()> read) {
  if (depth == kMaxDepth)
    return failHere("brackets nest more than " + llvm::Twine(kMaxDepth) +
                    " deep");
  ++depth;
  Error error = read();
  --depth;
  return error;
}
