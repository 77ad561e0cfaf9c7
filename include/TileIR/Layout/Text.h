//===- Text.h - Parsing, printing and evaluating layouts --------*- C++ -*-===//

#ifndef TILEIR_LAYOUT_TEXT_H
#define TILEIR_LAYOUT_TEXT_H

#include "TileIR/Layout/Layout.h"

#include "llvm/Support/raw_ostream.h"

#include <variant>

namespace mlir::tileir::layout {

/// A fault at a position in some text.
class TextError : public llvm::ErrorInfo<TextError> {
public:
  static char ID; // NOLINT: LLVM's name

  TextError(size_t position, std::string reason)
      : position(position), reason(std::move(reason)) {}
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override;

  /// Counted from 0; messages count columns from 1.
  size_t position;
  std::string reason;
};

/// What a calculator expression evaluates to. An integer is a place on `m`,
/// and `true`, `false` and `none` are names.
struct Object {
  struct Name {
    std::string text;
  };
  struct String {
    std::string text;
  };
  using List = std::vector<Object>;

  /// Null unless this is a layout.
  const Layout *getLayout() const;

  std::variant<Place, std::shared_ptr<const Layout>, Name, String, List> value;
};

/// Reads a layout literal. Every failure is a `TextError`.
llvm::Expected<Layout> parseLayout(llvm::StringRef text,
                                   const AxisSet &axes = AxisSet());

/// Evaluates a calculator expression. Every failure is a `TextError`.
llvm::Expected<Object> evaluate(llvm::StringRef text,
                                const AxisSet &axes = AxisSet());

/// Calls one of the calculator's functions.
llvm::Expected<Object> evaluate(llvm::StringRef function,
                                llvm::ArrayRef<Object> arguments,
                                const AxisSet &axes);

llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Swizzle &swizzle);
llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Expr &expr);
llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Place &place);
llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Layout &layout);
llvm::raw_ostream &operator<<(llvm::raw_ostream &os, const Object &object);

/// The text of any of the above.
template <typename T>
std::string toText(const T &value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text;
}

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_TEXT_H
