//===- Scanner.h - Reading tokens from a line of text -----------*- C++ -*-===//

#ifndef TILEIR_LIB_LAYOUT_SCANNER_H
#define TILEIR_LIB_LAYOUT_SCANNER_H

#include "Internal.h"
#include "TileIR/Layout/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace mlir::tileir::layout {

/// Skips spaces before each token, and reports faults at their column.
class Scanner {
public:
  explicit Scanner(StringRef text) : text(text), rest(text) {}

  /// Where the next token starts.
  size_t getPosition() {
    rest = rest.ltrim();
    return text.size() - rest.size();
  }
  /// The first character of the next token; 0 at the end.
  char peek() { return getPosition() == text.size() ? 0 : rest.front(); }
  bool isAtName() { return llvm::isAlpha(peek()) || peek() == '_'; }
  bool isAtSpace() const { return !rest.empty() && llvm::isSpace(rest[0]); }

  bool accept(StringRef token) {
    getPosition();
    return rest.consume_front(token);
  }
  Error expect(StringRef token);
  Error expectEnd();

  Expected<int64_t> readInteger();
  Expected<StringRef> readName();
  /// The text between double quotes.
  Expected<StringRef> readString();

  /// Reads items, separated by commas, up to and with `closer`. The last item
  /// may have a comma too.
  Error readList(StringRef closer, llvm::function_ref<Error()> readItem);
  /// Calls `read` one level deeper, unless brackets nest too deep.
  Error nest(llvm::function_ref<Error()> read);

  Error failAt(size_t position, const llvm::Twine &reason) const {
    return llvm::make_error<TextError>(position, reason.str());
  }
  Error failHere(const llvm::Twine &reason) {
    return failAt(getPosition(), reason);
  }

private:
  StringRef text;
  StringRef rest;
  int depth = 0;
};

/// Gives a failure `position`, unless it has one.
Error locateAt(size_t position, Error error);

template <typename T>
Expected<T> locateAt(size_t position, Expected<T> result) {
  if (!result)
    return locateAt(position, result.takeError());
  return result;
}

} // namespace mlir::tileir::layout

#endif // TILEIR_LIB_LAYOUT_SCANNER_H
