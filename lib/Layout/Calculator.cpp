//===- Calculator.cpp - The functions that expressions can call -----------===//

#include "Binding.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

using Name = Object::Name;
using String = Object::String;
using Ints = std::vector<int64_t>;
using Exprs = std::vector<Expr>;
using std::optional;

static void define(Functions &functions, StringRef name, auto function) {
  functions.insert({name, wrap(+function)});
}

static Expected<Layout> makeSwizzle(int64_t base, int64_t bits, int64_t shift,
                                    const optional<Name> &direction) {
  if (direction && direction->text != "outer")
    return fail("expected outer, but got {0}", direction->text);
  return Layout::getBare({base, bits, shift, direction.has_value()});
}

static Expected<Layout> compose(const Layout &swizzle, const Layout &layout) {
  if (!swizzle.isBare() || layout.getSwizzle())
    return fail("compose takes a swizzle, then a layout without one");
  Parts parts = layout.getParts();
  parts.swizzle = swizzle.getSwizzle();
  return Layout::get(std::move(parts));
}

/// The two functions that a literal may call.
static const Functions &getLiteralFunctions() {
  static const Functions functions = {{"swizzle", wrap(makeSwizzle)},
                                      {"compose", wrap(compose)}};
  return functions;
}

static Expected<Object> bindAll(const Object &object, const Name &name,
                                int64_t value) {
  if (const Layout *layout = object.getLayout())
    return toObject(substitute(*layout, name.text, value));
  if (const auto *place = std::get_if<Place>(&object.value))
    return toObject(substitute(*place, name.text, value));
  const auto *list = std::get_if<Object::List>(&object.value);
  if (!list)
    return fail("expected a layout, a place or a list, but got {0}",
                toText(object));
  Object::List bound;
  for (const Object &item : *list)
    bound.push_back(TILEIR_TRY(bindAll(item, name, value)));
  return Object{std::move(bound)};
}

static Expected<Place> applyToAny(const Layout &layout, const Object &where,
                                  const optional<Ints> &shape) {
  AxisSet unused;
  Reader reader = {unused};
  if (!shape && !std::holds_alternative<Object::List>(where.value))
    return apply(layout, TILEIR_TRY(reader.read(where, As<Expr>())));
  Exprs list = TILEIR_TRY(reader.read(where, As<Exprs>()));
  return shape ? layout::apply(layout, list, *shape)
               : applyToDigits(layout, list);
}

static Expected<Object> locateInShape(const Layout &layout, const Place &place,
                                      const optional<Ints> &shape) {
  if (!shape)
    return toObject(locate(layout, place));
  Layout shaped = TILEIR_TRY(withShape(layout, *shape));
  Object::List found;
  for (int64_t index : TILEIR_TRY(locate(shaped, place)))
    found.push_back(toObject(delinearize(index, *shape)));
  return Object{std::move(found)};
}

static void defineAxisQueries(Functions &all) {
  define(all, "axis", [](Axis axis) { return axis; });
  define(all, "is_thread", [](Axis axis) { return axis.isThread(); });
  define(all, "is_memory", [](Axis axis) { return axis.isMemory(); });
  define(all, "axis_subscope", [](Axis axis) {
    return axis.isThread() ? optional(axis.getScopes()->lower) : std::nullopt;
  });
  define(all, "axis_scope", [](Axis axis) -> optional<Scope> {
    // TVM has no name for the grid, and answers this.
    if (llvm::is_contained({axes::bx, axes::by, axes::bz}, axis))
      return Scope::Thread;
    return axis.isThread() ? optional(axis.getScopes()->higher) : std::nullopt;
  });
}

static void defineQueries(Functions &all) {
  define(all, "size", [](const Layout &layout, optional<Axis> axis) {
    return axis ? layout.getSize(*axis) : layout.getSize();
  });
  define(all, "offset",
         [](const Layout &layout) { return layout.getOffset(); });
  define(all, "span", [](const Layout &layout, optional<Axis> axis) {
    return span(layout, axis.value_or(axes::m));
  });
  define(all, "apply", applyToAny);
  define(all, "bind", bindAll);
  define(all, "places", places);
  define(all, "table", table);
  define(all, "locate", locateInShape);
  define(all, "well_formed", isWellFormed);
  define(all, "scope", getScopes);
  define(all, "same", [](const Object &lhs, const Object &rhs) {
    return toText(lhs) == toText(rhs);
  });
  define(all, "equivalent",
         [](const Layout &lhs, const Layout &rhs, optional<Fusion> fusion) {
           return equivalent(lhs, rhs, fusion.value_or(Fusion::None));
         });
  define(all, "canonicalize",
         [](const Layout &layout, optional<Fusion> fusion) {
           return canonicalize(layout, fusion.value_or(Fusion::None));
         });
}

template <auto Operation>
static auto withTwoShapes(const Layout &first, const Layout &second,
                          const Ints &firstShape, const Ints &secondShape) {
  return Operation(first, second, firstShape, secondShape);
}

template <auto Recognize>
static MaybeLayout withFusion(const Layout &known, const Layout &tiled,
                              const Ints &tiledShape, const Ints &knownShape,
                              optional<Fusion> fusion) {
  return Recognize(known, tiled, tiledShape, knownShape,
                   fusion.value_or(Fusion::None));
}

static void defineAlgebra(Functions &all) {
  define(all, "group",
         [](const Layout &layout, const Ints &shape) -> Expected<Layout> {
           return TILEIR_TRY(group(layout, shape)).layout;
         });
  define(all, "group_seps",
         [](const Layout &layout, const Ints &shape) -> Expected<Integers> {
           return TILEIR_TRY(group(layout, shape)).seps;
         });
  define(all, "permute_dims", [](const Layout &layout, const Ints &order) {
    return permuteIters(layout, order);
  });
  define(all, "permute_by_groups",
         [](const Layout &layout, const Ints &seps, const Ints &order) {
           return permuteGroups(layout, seps, order);
         });
  define(all, "apply_to_shape",
         [](const Layout &layout, const Exprs &coordinates, const Ints &shape) {
           return getDigits(layout, coordinates, shape);
         });
  define(all, "direct_sum", &withTwoShapes<directSum>);
  define(all, "tile", &withTwoShapes<layout::tile>);
  define(all, "tile_to",
         [](const Layout &layout, const Ints &toShape, const Ints &shape) {
           return tileTo(layout, toShape, shape);
         });
  define(all, "is_tile_inner", &withFusion<findOuter>);
  define(all, "is_tile_outer", &withFusion<findInner>);
  define(all, "is_direct_sum_right", &withTwoShapes<findLeft>);
  define(all, "is_direct_sum_left", &withTwoShapes<findRight>);
  define(all, "slice",
         [](const Layout &layout, const Ints &shape,
            const std::vector<Interval> &box) {
           return slice(layout, shape, box);
         });
  define(all, "storage", storage);
  define(all, "unpack", unpack);
  define(all, "pack", pack);
  define(all, "inverse",
         [](const Layout &layout, const optional<std::vector<Axis>> &order) {
           return order ? inverse(layout, *order) : inverse(layout);
         });
  define(all, "composition", composition);
  define(all, "complement", complement);
}

static void defineExchange(Functions &all) {
  define(all, "from_cute",
         [](const String &string) { return fromCute(string.text); });
  define(all, "from_cute_flat", [](const String &string) {
    return fromCute(string.text, CuteIndexing::Flat);
  });
  define(all, "to_cute", [](const Layout &layout, const Ints &shape) {
    return toCute(layout, shape);
  });
  define(all, "to_linear", [](const Layout &layout, const Ints &shape) {
    return toLinear(layout, shape);
  });
}

static void defineHardware(Functions &all) {
  for (StringRef name : {"mma_shared_layout", "tma_shared_layout"})
    define(all, name,
           [](ElementType type, SwizzleMode mode, const Ints &shape) {
             return mmaSharedLayout(type.bits, mode, shape);
           });
  define(all, "alloc_mma",
         [](const Ints &shape, ElementType type, optional<SwizzleMode> mode) {
           return mmaSharedLayout(type.bits, mode.value_or(SwizzleMode::Auto),
                                  shape);
         });
  define(all, "pool_offsets", [](const std::vector<PoolBuffer> &buffers) {
    return poolOffsets(buffers);
  });
  define(all, "wg_local_layout", [](int64_t columns, optional<int64_t> rows) {
    return rows ? warpgroupLocalLayout(columns, *rows)
                : warpgroupLocalLayout(columns);
  });
  define(all, "trainium", [](const String &letters, const Ints &shape) {
    return trainiumLayout(letters.text, shape);
  });
  define(all, "to_psum", toPsum);
  define(all, "fragment", [](const Name &name, optional<int64_t> count) {
    return fragment(name.text, count);
  });
  define(all, "bank_conflicts",
         [](const Layout &memory, const Layout &registers, ElementType type,
            int64_t width) {
           return bankConflicts(memory, {registers, width}, type.bits);
         });
  define(all, "best_swizzle",
         [](const Layout &memory, const std::vector<Access> &accesses,
            ElementType type) {
           return bestSwizzle(memory, accesses, type.bits);
         });
  define(all, "vector_width",
         [](const Layout &lhs, const Layout &rhs, ElementType type) {
           return vectorWidth(lhs, rhs, type.bits);
         });
}

Expected<Layout> layout::parseLayout(StringRef text, const AxisSet &axes) {
  Object object =
      TILEIR_TRY(parseExpression(text, getLiteralFunctions(), axes));
  return locateAt(0, Reader{axes}.read(object, As<Layout>()));
}

static const Functions &getAllFunctions() {
  static const Functions functions = [] {
    Functions all = getLiteralFunctions();
    defineAxisQueries(all);
    defineQueries(all);
    defineAlgebra(all);
    defineExchange(all);
    defineHardware(all);
    return all;
  }();
  return functions;
}

Expected<Object> layout::evaluate(StringRef text, const AxisSet &axes) {
  return parseExpression(text, getAllFunctions(), axes);
}

Expected<Object> layout::evaluate(StringRef name, ArrayRef<Object> objects,
                                  const AxisSet &axes) {
  auto found = getAllFunctions().find(name);
  if (found == getAllFunctions().end())
    return fail("unknown function '{0}'", name);
  std::vector<Argument> arguments;
  for (const Object &object : objects)
    arguments.push_back({object, 0});
  // There is no text for a position to be in.
  return llvm::handleExpected(
      invoke(name, found->second, arguments, axes),
      []() -> Expected<Object> { llvm_unreachable("no error is dropped"); },
      [](const TextError &error) { return fail("{0}", error.reason); });
}
