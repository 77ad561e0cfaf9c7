//===- Layouts.cpp - The calculator's objects, for tileir.layout ----------===//

#include "Bindings.h"
#include "TileIR/Layout/Hardware.h"
#include "TileIR/Layout/Picture.h"
#include "TileIR/Layout/Text.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

using namespace mlir::tileir;
using namespace mlir::tileir::layout;
using namespace mlir::tileir::python;

/// An extent, a stride and an axis.
using Triples = std::vector<std::tuple<int64_t, int64_t, std::string>>;

/// Guarded by Python's global lock.
static AxisSet axisSet;

template <typename T>
static T take(llvm::Expected<T> result) {
  return valueOrRaise("LayoutError", std::move(result));
}

static Object toObject(llvm::Expected<Layout> layout) {
  return {std::make_shared<const Layout>(take(std::move(layout)))};
}

static const Layout &getLayout(const Object &object) {
  return *std::get<std::shared_ptr<const Layout>>(object.value);
}

static Triples toTriples(llvm::ArrayRef<Iter> iters) {
  Triples triples;
  for (const Iter &iter : iters)
    triples.emplace_back(iter.extent, iter.stride, iter.axis.getName());
  return triples;
}

static Iters toIters(const Triples &triples) {
  Iters iters;
  for (const auto &[extent, stride, axis] : triples)
    iters.push_back({extent, stride, take(axisSet.lookup(axis))});
  return iters;
}

/// Python's own value for `object`, where there is one.
static nb::object unpack(const Object &object) {
  if (const auto *name = std::get_if<Object::Name>(&object.value))
    return nb::cast(name->text);
  if (const auto *string = std::get_if<Object::String>(&object.value))
    return nb::cast(string->text);
  if (const auto *list = std::get_if<Object::List>(&object.value))
    return nb::cast(*list, nb::rv_policy::copy);
  const auto *place = std::get_if<Place>(&object.value);
  if (place && *place == Place((*place)[axes::m].getConstant()))
    return nb::cast((*place)[axes::m].getConstant());
  return nb::none();
}

static void bindPlaces(nb::module_ &module) {
  module.def("integer", [](int64_t value) { return Object{Place(value)}; });
  module.def("add", [](const Object &lhs, const Object &rhs, int64_t factor) {
    Place sum = std::get<Place>(lhs.value);
    sum.add(std::get<Place>(rhs.value), factor);
    if (llvm::Error error = sum.check())
      raise("LayoutError", std::move(error));
    return Object{std::move(sum)};
  });
  module.def("move", [](const Object &place, const std::string &from,
                        const std::string &to) {
    return Object{
        Place(std::get<Place>(place.value)[take(axisSet.lookup(from))],
              take(axisSet.lookup(to)))};
  });
  module.def(
      "declare",
      [](const std::string &name,
         std::optional<std::pair<Scope, Scope>> scopes) {
        std::optional<ScopeRange> range;
        if (scopes)
          range = {scopes->first, scopes->second};
        take(axisSet.declare(name, range));
      },
      nb::arg(), nb::arg().none());
  nb::enum_<Scope> scope(module, "Scope");
  for (int level = 0; level <= static_cast<int>(Scope::Grid); ++level)
    scope.value(getName(Scope(level)).str().c_str(), Scope(level));
}

static std::string draw(const Object &layout, const std::vector<int64_t> &shape,
                        const std::optional<std::string> &banks, bool asSvg) {
  std::optional<int64_t> bits;
  if (banks)
    bits = take(getElementBits(*banks));
  std::string text;
  llvm::raw_string_ostream stream(text);
  (asSvg ? printSvg : printGrid)(take(describe(getLayout(layout), shape, bits)),
                                 stream);
  return text;
}

void python::bindLayouts(nb::module_ &module) {
  nb::class_<Object>(module, "Object")
      .def("__str__", toText<Object>)
      .def("unpack", unpack)
      .def("is_layout", [](const Object &self) { return !!self.getLayout(); })
      .def("shard",
           [](const Object &self) {
             return toTriples(getLayout(self).getShard());
           })
      .def("replica",
           [](const Object &self) {
             return toTriples(getLayout(self).getReplica());
           })
      .def("is_swizzled",
           [](const Object &self) {
             return getLayout(self).getSwizzle().has_value();
           })
      .def("draw", draw, nb::arg(), nb::arg().none(), nb::arg());
  bindPlaces(module);

  module.def("name", [](std::string text) {
    return Object{Object::Name{std::move(text)}};
  });
  module.def("string", [](std::string text) {
    return Object{Object::String{std::move(text)}};
  });
  module.def("sequence",
             [](Object::List items) { return Object{std::move(items)}; });
  module.def("dense", [](const std::vector<int64_t> &shape) {
    return toObject(Layout::getDense(shape));
  });
  module.def("layout", [](const Triples &shard, const Triples &replica,
                          const Object &offset) {
    return toObject(Layout::get(
        {toIters(shard), toIters(replica), std::get<Place>(offset.value)}));
  });
  module.def("evaluate", [](const std::string &text) {
    return take(evaluate(text, axisSet));
  });
  module.def("call",
             [](const std::string &name, const Object::List &arguments) {
               return take(evaluate(name, arguments, axisSet));
             });
}
