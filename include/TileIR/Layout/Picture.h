//===- Picture.h - Drawing a layout as a grid of elements -------*- C++ -*-===//

#ifndef TILEIR_LAYOUT_PICTURE_H
#define TILEIR_LAYOUT_PICTURE_H

#include "TileIR/Layout/Layout.h"

#include "llvm/Support/raw_ostream.h"

namespace mlir::tileir::layout {

struct Picture {
  struct Cell {
    std::string label;
    /// A second, smaller line; may be empty.
    std::string detail;
    /// Cells that share a thread or a bank have the same number here.
    int64_t colour;
  };

  std::string title;
  std::string legend;
  int64_t rows;
  int64_t columns;
  std::vector<Cell> cells;
};

/// Says where each element lives or, given `elementBits`, in which bank. The
/// last dimension of `shape` runs across; an empty shape is guessed.
llvm::Expected<Picture> describe(const Layout &layout, Shape shape,
                                 std::optional<int64_t> elementBits);

/// Uses colour if the stream has it.
void printGrid(const Picture &picture, llvm::raw_ostream &os);

void printSvg(const Picture &picture, llvm::raw_ostream &os);

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_PICTURE_H
