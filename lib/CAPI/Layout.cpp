//===- Layout.cpp - The layout algebra ------------------------------------===//

#include "tileir-c/Layout.h"

#include "Support.h"
#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Layout/Text.h"
#include "TileIR/Layout/Try.h"

#include "mlir/CAPI/IR.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::layout;
using llvm::Expected;

static const Layout *getPointer(TileirLayout layout) {
  return static_cast<const Layout *>(layout.ptr);
}

static Expected<const Layout *> require(TileirLayout layout) {
  if (tileirLayoutIsNull(layout))
    return fail("the layout is null");
  return getPointer(layout);
}

TileirLayout tileirLayoutCreate(MlirStringRef expression,
                                TileirErrorHandler errors) {
  auto create = [&]() -> Expected<Layout> {
    Object object = TILEIR_TRY(evaluate(unwrap(expression)));
    if (!object.getLayout())
      return fail("expected a layout, but got {0}", toText(object));
    return *object.getLayout();
  };
  return own<TileirLayout>(create(), errors);
}

void tileirLayoutDestroy(TileirLayout layout) { delete getPointer(layout); }

MlirLogicalResult tileirLayoutEvaluate(MlirStringRef expression,
                                       MlirStringCallback callback,
                                       void *userData,
                                       TileirErrorHandler errors) {
  Expected<Object> object = evaluate(unwrap(expression));
  if (object)
    deliver(toText(*object), callback, userData);
  return deliver(object.takeError(), errors);
}

void tileirLayoutPrint(TileirLayout layout, MlirStringCallback callback,
                       void *userData) {
  deliver(layout.ptr ? toText(*getPointer(layout)) : "none", callback,
          userData);
}

bool tileirLayoutEqual(TileirLayout lhs, TileirLayout rhs) {
  return lhs.ptr && rhs.ptr && *getPointer(lhs) == *getPointer(rhs);
}

int64_t tileirLayoutGetSize(TileirLayout layout) {
  return layout.ptr ? getPointer(layout)->getSize() : 0;
}

MlirLogicalResult tileirLayoutApply(TileirLayout layout, int64_t index,
                                    MlirStringRef axis, int64_t *coordinate,
                                    TileirErrorHandler errors) {
  auto find = [&]() -> llvm::Error {
    Place place = TILEIR_TRY(apply(*TILEIR_TRY(require(layout)), index));
    const Expr &value = place[TILEIR_TRY(AxisSet().lookup(unwrap(axis)))];
    if (!value.isConstant())
      return fail("the coordinate is {0}, not a constant", toText(value));
    if (coordinate)
      *coordinate = value.getConstant();
    return llvm::Error::success();
  };
  return deliver(find(), errors);
}

static MlirAttribute
getChecked(MlirContext handle, TileirLayout layout, TileirErrorHandler errors,
           function_ref<Attribute(function_ref<InFlightDiagnostic()>)> get) {
  MLIRContext *context = unwrap(handle);
  if (!context || tileirLayoutIsNull(layout)) {
    deliver(fail("the context or the layout is null"), errors);
    return {nullptr};
  }
  context->loadDialect<LayoutDialect>();
  // Other threads' diagnostics have other locations, and pass by.
  Location loc = OpaqueLoc::get(&errors, context);
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getLocation() != loc)
      return failure();
    deliver(diagnostic.str(), errors.callback, errors.userData);
    return success();
  });
  return wrap(get([&] { return emitError(loc); }));
}

MlirAttribute tileirLayoutMapAttrGet(MlirContext context, TileirLayout layout,
                                     TileirErrorHandler errors) {
  return getChecked(context, layout, errors, [&](auto complain) {
    return MapAttr::getChecked(complain, unwrap(context), *getPointer(layout));
  });
}

MlirAttribute tileirLayoutMemoryAttrGet(MlirContext context, intptr_t rank,
                                        const int64_t *shape,
                                        TileirLayout layout,
                                        TileirErrorHandler errors) {
  if (rank < 0 || (rank > 0 && !shape)) {
    deliver(fail("the shape is null, or its rank is negative"), errors);
    return {nullptr};
  }
  return getChecked(context, layout, errors, [&](auto complain) {
    return MemoryAttr::getChecked(complain, unwrap(context),
                                  ArrayRef(shape, rank), *getPointer(layout),
                                  Type());
  });
}

TileirLayout tileirLayoutCreateFromAttribute(MlirAttribute attribute) {
  if (auto map = dyn_cast_if_present<MapAttr>(unwrap(attribute)))
    return {new Layout(map.getLayout())};
  if (auto memory = dyn_cast_if_present<MemoryAttr>(unwrap(attribute)))
    return {new Layout(memory.getLayout())};
  return {nullptr};
}
