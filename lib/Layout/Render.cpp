//===- Render.cpp - Pictures as text and as SVG ---------------------------===//

#include "TileIR/Layout/Picture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::tileir;
using namespace mlir::tileir::layout;

namespace {
/// A light background, for SVG and as one of a terminal's 256 colours.
struct Colour {
  const char *rgb;
  int terminal;
};
} // namespace

static Colour getColour(const Picture::Cell &cell) {
  static constexpr Colour palette[] = {
      {"#a9cdf5", 153}, {"#fbc99a", 223}, {"#b3e2ab", 157}, {"#f6b0b0", 217},
      {"#d2bdf0", 183}, {"#f5ea9a", 229}, {"#a4e4df", 159}, {"#d9d4cc", 252}};
  return palette[cell.colour % std::size(palette)];
}

static size_t countDigits(int64_t count) {
  return std::to_string(count - 1).size();
}

void layout::printGrid(const Picture &picture, raw_ostream &os) {
  auto getText = [](const Picture::Cell &cell) {
    return cell.detail.empty() ? cell.label : cell.label + ":" + cell.detail;
  };
  size_t margin = countDigits(picture.rows);
  size_t width = countDigits(picture.columns);
  for (const Picture::Cell &cell : picture.cells)
    width = std::max(width, getText(cell).size());

  os << picture.legend << '\n';
  os.indent(margin + 2);
  for (int64_t column = 0; column < picture.columns; ++column)
    os << format_decimal(column, width + 1);
  os << '\n';
  for (int64_t row = 0; row < picture.rows; ++row) {
    os << format_decimal(row, margin) << " |";
    for (const Picture::Cell &cell :
         ArrayRef(picture.cells)
             .slice(row * picture.columns, picture.columns)) {
      if (os.has_colors())
        os << "\x1b[38;5;16;48;5;" << getColour(cell).terminal << 'm';
      os << right_justify(getText(cell), width + 1);
    }
    os << (os.has_colors() ? "\x1b[0m\n" : "\n");
  }
}

void layout::printSvg(const Picture &picture, raw_ostream &os) {
  // In pixels, for a monospaced font of 12.
  constexpr int64_t letter = 8, line = 14, pad = 12, top = 64;
  size_t longest = countDigits(picture.columns);
  bool hasDetails = false;
  for (const Picture::Cell &cell : picture.cells) {
    longest = std::max({longest, cell.label.size(), cell.detail.size()});
    hasDetails |= !cell.detail.empty();
  }
  int64_t cellHeight = (hasDetails ? 2 : 1) * line + 6;
  int64_t cellWidth = std::max<int64_t>(longest * letter + 6, cellHeight);
  int64_t left = pad + countDigits(picture.rows) * letter + 6;
  int64_t caption = std::max(picture.title.size(), picture.legend.size());
  int64_t width =
      std::max(left + picture.columns * cellWidth, pad + caption * letter) +
      pad;
  int64_t height = top + picture.rows * cellHeight + pad;

  auto printText = [&](int64_t x, int64_t y, StringRef text,
                       StringRef style = "") {
    os << formatv("<text x=\"{0}\" y=\"{1}\"{2}>", x, y, style);
    printHTMLEscaped(text, os);
    os << "</text>";
  };
  os << formatv("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" "
                "height=\"{1}\" viewBox=\"0 0 {0} {1}\" font-size=\"12\" "
                "font-family=\"monospace\">\n"
                "<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n",
                width, height);
  printText(pad, pad + 8, picture.title, " font-weight=\"bold\"");
  printText(pad, pad + 24, picture.legend, " fill=\"#555\"");

  os << "\n<g fill=\"#777\" font-size=\"10\" text-anchor=\"middle\">\n";
  for (int64_t column = 0; column < picture.columns; ++column)
    printText(left + column * cellWidth + cellWidth / 2, top - 5,
              std::to_string(column));
  for (int64_t row = 0; row < picture.rows; ++row)
    printText((pad + left) / 2 - 2, top + row * cellHeight + cellHeight / 2 + 4,
              std::to_string(row));

  os << "\n</g>\n<g text-anchor=\"middle\">\n";
  for (auto [index, cell] : enumerate(picture.cells)) {
    int64_t x = left + index % picture.columns * cellWidth;
    int64_t y = top + index / picture.columns * cellHeight;
    os << formatv(
        "<rect x=\"{0}\" y=\"{1}\" width=\"{2}\" height=\"{3}\" fill=\"{4}\"/>",
        x, y, cellWidth - 1, cellHeight - 1, getColour(cell).rgb);
    printText(x + cellWidth / 2, y + line, cell.label);
    if (hasDetails)
      printText(x + cellWidth / 2, y + 2 * line - 1, cell.detail,
                " font-size=\"10\" fill=\"#555\"");
    os << '\n';
  }
  os << "</g>\n</svg>\n";
}
