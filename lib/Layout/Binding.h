//===- Binding.h - C++ functions as calculator functions --------*- C++ -*-===//
//
// A function's parameter types say which arguments it takes. Trailing
// `std::optional` parameters may be left out.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_LAYOUT_BINDING_H
#define TILEIR_LIB_LAYOUT_BINDING_H

#include "Parser.h"
#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Exchange.h"
#include "TileIR/Layout/Hardware.h"

namespace mlir::tileir::layout {

/// An argument that names an element type.
struct ElementType {
  int64_t bits;
};

template <typename T>
using As = std::type_identity<T>;

/// Converts objects to parameters.
struct Reader {
  const AxisSet &axisSet;

  Expected<Object> read(const Object &object, As<Object>) { return object; }
  Expected<Layout> read(const Object &object, As<Layout>);
  Expected<Place> read(const Object &object, As<Place>);
  Expected<Expr> read(const Object &object, As<Expr>);
  Expected<int64_t> read(const Object &object, As<int64_t>);
  Expected<Object::Name> read(const Object &object, As<Object::Name>);
  Expected<Object::String> read(const Object &object, As<Object::String>);
  Expected<Axis> read(const Object &object, As<Axis>);
  Expected<ElementType> read(const Object &object, As<ElementType>);
  Expected<SwizzleMode> read(const Object &object, As<SwizzleMode>);
  Expected<Fusion> read(const Object &object, As<Fusion>);
  Expected<Interval> read(const Object &object, As<Interval>);
  Expected<Access> read(const Object &object, As<Access>);
  Expected<PoolBuffer> read(const Object &object, As<PoolBuffer>);

  template <typename T>
  Expected<std::vector<T>> read(const Object &object, As<std::vector<T>>) {
    std::vector<T> items;
    for (const Object &item : TILEIR_TRY(readList(object)))
      items.push_back(TILEIR_TRY(read(item, As<T>())));
    return items;
  }
  template <typename T>
  Expected<std::optional<T>> read(const Object &object, As<std::optional<T>>) {
    return read(object, As<T>());
  }

  Expected<ArrayRef<Object>> readList(const Object &object);
};

Object toObject(bool value);
Object toObject(int64_t value);
Object toObject(const Expr &value);
Object toObject(Place place);
Object toObject(Layout layout);
Object toObject(Axis axis);
Object toObject(Scope scope);
Object toObject(ScopeRange scopes);
Object toObject(std::string text);
Object toObject(const LinearBases &bases);
inline Object toObject(Object object) { return object; }

template <typename List>
  requires requires(List list) { list.reserve(0); }
Object toObject(const List &items) {
  Object::List list;
  list.reserve(items.size());
  for (const auto &item : items)
    list.push_back(toObject(item));
  return {std::move(list)};
}

template <typename T>
Object toObject(std::optional<T> value) {
  return value ? toObject(std::move(*value)) : Object{Object::Name{"none"}};
}

template <typename T>
Expected<Object> toObject(Expected<T> result) {
  return toObject(TILEIR_TRY(std::move(result)));
}

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

/// Reads argument `index` into `slot`, unless an earlier one has failed.
template <typename T>
void readArgument(ArrayRef<Argument> arguments, size_t index,
                  const AxisSet &axes, std::optional<T> &slot, Error &error) {
  if (error)
    return;
  if constexpr (kIsOptional<T>)
    if (index >= arguments.size())
      return (void)slot.emplace();
  const Argument &argument = arguments[index];
  error =
      locateAt(argument.position, Reader{axes}.read(argument.object, As<T>()))
          .moveInto(slot);
}

template <typename Result, typename... Parameters>
Function wrap(Result (*function)(Parameters...)) {
  auto call = [function](ArrayRef<Argument> arguments,
                         const AxisSet &axes) -> Expected<Object> {
    return [&](std::optional<std::decay_t<Parameters>>... slots)
               -> Expected<Object> {
      size_t index = 0;
      Error error = Error::success();
      (readArgument(arguments, index++, axes, slots, error), ...);
      if (error)
        return error;
      return toObject(function(std::move(*slots)...));
    }(std::optional<std::decay_t<Parameters>>()...);
  };
  return {(size_t(!kIsOptional<std::decay_t<Parameters>>) + ...),
          sizeof...(Parameters), call};
}

} // namespace mlir::tileir::layout

#endif // TILEIR_LIB_LAYOUT_BINDING_H
