//===- Binding.cpp - C++ functions as calculator functions ----------------===//

#include "Binding.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static Error mismatch(StringRef wanted, const Object &object) {
  constexpr size_t longest = 40;
  std::string text = toText(object);
  if (text.size() > longest)
    text = text.substr(0, longest) + "...";
  return fail("expected {0}, but got {1}", wanted, text);
}

template <typename T>
static Expected<T> readAlternative(const Object &object, StringRef wanted) {
  if (const T *value = std::get_if<T>(&object.value))
    return *value;
  return mismatch(wanted, object);
}

Expected<Layout> Reader::read(const Object &object, As<Layout>) {
  if (const Layout *layout = object.getLayout())
    return *layout;
  return mismatch("a layout", object);
}

Expected<Place> Reader::read(const Object &object, As<Place>) {
  return readAlternative<Place>(object, "a place");
}

Expected<Expr> Reader::read(const Object &object, As<Expr>) {
  Place place = TILEIR_TRY(readAlternative<Place>(object, "an integer"));
  if (place != Place(place[axes::m]))
    return mismatch("an integer", object);
  return place[axes::m];
}

Expected<int64_t> Reader::read(const Object &object, As<int64_t>) {
  Expr value = TILEIR_TRY(read(object, As<Expr>()));
  if (!value.isConstant())
    return mismatch("a constant", object);
  return value.getConstant();
}

Expected<Object::Name> Reader::read(const Object &object, As<Object::Name>) {
  return readAlternative<Object::Name>(object, "a name");
}

Expected<Object::String> Reader::read(const Object &object,
                                      As<Object::String>) {
  return readAlternative<Object::String>(object, "a quoted string");
}

Expected<Axis> Reader::read(const Object &object, As<Axis>) {
  return axisSet.lookup(
      TILEIR_TRY(readAlternative<Object::Name>(object, "an axis")).text);
}

Expected<ElementType> Reader::read(const Object &object, As<ElementType>) {
  auto name = TILEIR_TRY(readAlternative<Object::Name>(object, "a type"));
  return ElementType{TILEIR_TRY(getElementBits(name.text))};
}

Expected<SwizzleMode> Reader::read(const Object &object, As<SwizzleMode>) {
  static constexpr StringRef names[] = {"none", "sw32", "sw64", "sw128",
                                        "auto"};
  const StringRef *found = llvm::find(names, toText(object));
  if (found == std::end(names))
    return mismatch("none, sw32, sw64, sw128 or auto", object);
  return static_cast<SwizzleMode>(found - names);
}

Expected<Fusion> Reader::read(const Object &object, As<Fusion>) {
  if (toText(object) != "cuda")
    return mismatch("cuda", object);
  return Fusion::Cuda;
}

Expected<ArrayRef<Object>> Reader::readList(const Object &object) {
  if (const auto *list = std::get_if<Object::List>(&object.value))
    return ArrayRef(*list);
  return mismatch("a list", object);
}

template <typename First, typename Second>
static Expected<std::pair<First, Second>>
readPair(Reader &reader, const Object &object, StringRef wanted) {
  const auto *list = std::get_if<Object::List>(&object.value);
  if (!list || list->size() != 2)
    return mismatch(wanted, object);
  First first = TILEIR_TRY(reader.read(list->front(), As<First>()));
  Second second = TILEIR_TRY(reader.read(list->back(), As<Second>()));
  return std::pair(std::move(first), std::move(second));
}

Expected<Interval> Reader::read(const Object &object, As<Interval>) {
  auto ends = TILEIR_TRY(readPair<Expr, Expr>(*this, object, "[begin,end]"));
  return Interval{ends.first, ends.second};
}

Expected<Access> Reader::read(const Object &object, As<Access>) {
  auto [registers, width] =
      TILEIR_TRY(readPair<Layout, int64_t>(*this, object, "[access,width]"));
  return Access{registers, width};
}

Expected<PoolBuffer> Reader::read(const Object &object, As<PoolBuffer>) {
  auto [shape, type] = TILEIR_TRY(readPair<std::vector<int64_t>, ElementType>(
      *this, object, "[shape,type]"));
  return PoolBuffer{Integers(Shape(shape)), type.bits};
}

static Object toName(StringRef name) { return {Object::Name{name.str()}}; }

Object layout::toObject(bool value) { return toName(value ? "true" : "false"); }
Object layout::toObject(int64_t value) { return {Place(value)}; }
Object layout::toObject(const Expr &value) { return {Place(value)}; }
Object layout::toObject(Place place) { return {std::move(place)}; }
Object layout::toObject(Axis axis) { return toName(axis.getName()); }
Object layout::toObject(Scope scope) { return toName(getName(scope)); }

Object layout::toObject(Layout layout) {
  return {std::make_shared<const Layout>(std::move(layout))};
}

Object layout::toObject(ScopeRange scopes) {
  return {Object::List{toObject(scopes.lower), toObject(scopes.higher)}};
}

Object layout::toObject(std::string text) {
  return {Object::String{std::move(text)}};
}

Object layout::toObject(const LinearBases &bases) {
  return {Object::List{toObject(bases.axis), toObject(bases.bases)}};
}
