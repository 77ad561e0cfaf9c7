//===- Printer.cpp - Layouts as text --------------------------------------===//

#include "Internal.h"
#include "TileIR/Layout/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;
using llvm::raw_ostream;

static void printAxis(raw_ostream &os, Axis axis) {
  if (axis != axes::m)
    os << '@' << axis.getName();
}

static void printIters(raw_ostream &os, ArrayRef<Iter> iters) {
  bool isTuple = iters.size() > 1;
  auto printStride = [&](const Iter &iter) {
    printAxis(os << iter.stride, iter.axis);
  };
  os << (isTuple ? "[(" : "[");
  llvm::interleave(getExtents(iters), os, ",");
  os << (isTuple ? "):(" : ":");
  llvm::interleave(iters, os, printStride, ",");
  os << (isTuple ? ")]" : "]");
}

raw_ostream &layout::operator<<(raw_ostream &os, const Swizzle &swizzle) {
  return os << "swizzle(" << swizzle.base << ',' << swizzle.bits << ','
            << swizzle.shift << (swizzle.outer ? ",outer)" : ")");
}

raw_ostream &layout::operator<<(raw_ostream &os, const Expr &expr) {
  return os << Place(expr);
}

raw_ostream &layout::operator<<(raw_ostream &os, const Place &place) {
  if (place.isZero())
    return os << '0';
  llvm::ListSeparator plus(" + ");
  for (const auto &[axis, value] : place) {
    for (const auto &[coefficient, atom] : value.getTerms()) {
      os << plus;
      if (coefficient != 1)
        os << coefficient << '*';
      printAxis(os << atom->text, axis);
    }
    if (value.getConstant() != 0)
      printAxis(os << plus << value.getConstant(), axis);
  }
  return os;
}

raw_ostream &layout::operator<<(raw_ostream &os, const Layout &layout) {
  if (layout.isBare())
    return os << *layout.getSwizzle();
  if (layout.getSwizzle())
    return os << "compose(" << *layout.getSwizzle() << ", "
              << layout.withoutSwizzle() << ')';
  printIters(os << 'S', layout.getShard());
  if (!layout.getReplica().empty())
    printIters(os << " + R", layout.getReplica());
  if (!layout.getOffset().isZero())
    os << " + " << layout.getOffset();
  return os;
}

const Layout *Object::getLayout() const {
  const auto *layout = std::get_if<std::shared_ptr<const Layout>>(&value);
  return layout ? layout->get() : nullptr;
}

raw_ostream &layout::operator<<(raw_ostream &os, const Object &object) {
  if (const Layout *layout = object.getLayout())
    return os << *layout;
  if (const auto *place = std::get_if<Place>(&object.value))
    return os << *place;
  if (const auto *name = std::get_if<Object::Name>(&object.value))
    return os << name->text;
  if (const auto *string = std::get_if<Object::String>(&object.value))
    return os << '"' << string->text << '"';
  llvm::interleave(std::get<Object::List>(object.value), os << '[', ",");
  return os << ']';
}
