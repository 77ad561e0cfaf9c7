//===- Module.cpp - The extension module tileir._core ---------------------===//

#include "Bindings.h"

using namespace mlir::tileir;
using namespace mlir::tileir::python;

void python::raise(const char *exception, llvm::Error error) {
  // A diagnostic quotes its source, which may be any bytes.
  std::string message = llvm::toString(std::move(error));
  nb::object text = nb::bytes(message.data(), message.size())
                        .attr("decode")("utf-8", "replace");
  nb::object type = nb::module_::import_("tileir.errors").attr(exception);
  PyErr_SetObject(type.ptr(), text.ptr());
  throw nb::python_error();
}

NB_MODULE(_core, module) {
  // Daemon threads and notebooks keep objects alive at exit.
  nb::set_leak_warnings(false);
  bindLayouts(module);
  bindCompiler(module);
}
