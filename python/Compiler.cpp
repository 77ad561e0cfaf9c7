//===- Compiler.cpp - Compiling, and calling on DLPack's arrays -----------===//

#include "Bindings.h"
#include "TileIR/Compiler/Executable.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::python;

/// Runs `work` without Python's global lock.
static auto unlocked(auto work) {
  nb::gil_scoped_release release;
  return work();
}

static void check(llvm::Error error) {
  if (error)
    raise("ArgumentError", std::move(error));
}

static void addScalar(Call &call, const Parameter &parameter,
                      nb::handle object) {
  double real;
  int64_t integer;
  uint64_t large;
  if (parameter.semantics && nb::try_cast(object, real))
    return check(call.add(real));
  // Conversion would cut off a fraction.
  nb::object index = nb::steal(PyNumber_Index(object.ptr()));
  if (!index.is_valid()) {
    PyErr_Clear();
    check(call.refuse(Twine("must be ") +
                      (parameter.semantics ? "a number" : "an integer") +
                      ", not " + nb::inst_name(object).c_str()));
  }
  if (nb::try_cast(index, integer))
    return check(call.add(integer));
  if (nb::try_cast(index, large))
    return check(call.add(large));
  check(call.refuse("is out of range"));
}

static bool isTensor(nb::handle object) {
  nb::object torch = nb::steal(PyImport_GetModule(nb::str("torch").ptr()));
  return torch.is_valid() && nb::isinstance(object, torch.attr("Tensor"));
}

/// The result keeps the array's memory alive.
static nb::ndarray<nb::ro> addArray(Call &call, nb::handle object) {
  // DLPack would give its memory, which has the opposite signs.
  if (isTensor(object) && nb::cast<bool>(object.attr("is_neg")()))
    check(call.refuse("is negated lazily; pass its resolve_neg()"));
  nb::ndarray<> writable;
  nb::ndarray<nb::ro> array;
  if (nb::try_cast(object, writable, /*convert=*/false))
    array = nb::ndarray<nb::ro>(writable);
  else
    nb::try_cast(object, array, /*convert=*/false);
  if (!array.is_valid() || array.dtype().lanes != 1)
    check(
        call.refuse(Twine("must be an array that DLPack can share, and this ") +
                    nb::inst_name(object).c_str() + " is not"));
  bool isOnGpu = array.device_type() == nb::device::cuda::value ||
                 array.device_type() == nb::device::cuda_managed::value;
  if (!isOnGpu && array.device_type() != nb::device::cpu::value &&
      array.device_type() != nb::device::cuda_host::value)
    check(
        call.refuse("is on a device that is neither the host nor a CUDA GPU"));

  ArrayView view = {const_cast<void *>(array.data()),
                    {NumberType::Code(array.dtype().code), array.dtype().bits}};
  view.shape.assign(array.shape_ptr(), array.shape_ptr() + array.ndim());
  view.strides.assign(array.stride_ptr(), array.stride_ptr() + array.ndim());
  view.isWritable = writable.is_valid();
  if (isOnGpu)
    view.device = array.device_id();
  check(call.add(view));
  return array;
}

static bool holdsTensor(const nb::args &arguments) {
  return llvm::any_of(arguments, isTensor);
}

/// PyTorch's current stream on `device`.
static cuda::Handle getTorchStream(int device) {
  constexpr uintptr_t legacyDefaultStream = 1;
  auto stream = nb::cast<uintptr_t>(nb::module_::import_("torch")
                                        .attr("cuda")
                                        .attr("current_stream")(device)
                                        .attr("cuda_stream"));
  return llvm::bit_cast<cuda::Handle>(stream ? stream : legacyDefaultStream);
}

template <typename... Traits>
static nb::object share(const ArrayView &view, NumberType type,
                        nb::handle owner) {
  SmallVector<size_t> shape(view.shape.begin(), view.shape.end());
  return nb::ndarray<Traits...>(
             view.first, shape.size(), shape.data(), owner, view.strides.data(),
             {type.code, static_cast<uint8_t>(type.bits), 1},
             view.device ? nb::device::cuda::value : nb::device::cpu::value,
             view.device.value_or(0))
      .cast(nb::rv_policy::reference);
}

static nb::object takeArray(Call &call, size_t position,
                            const nb::args &arguments) {
  using Owner = std::shared_ptr<void>;
  nb::object owner = arguments;
  if (Owner buffer = call.getOwner(position))
    owner = nb::capsule(new Owner(std::move(buffer)), [](void *self) noexcept {
      delete static_cast<Owner *>(self);
    });
  ArrayView view = call.getArray(position);
  if (!view.isWritable)
    return view.device
               ? share<nb::array_api, nb::ro>(view, view.type, owner)
               : share<nb::numpy, nb::ro>(view, view.type.getPortable(), owner);
  if (holdsTensor(arguments))
    return share<nb::pytorch>(view, view.type, owner);
  return view.device ? share<nb::array_api>(view, view.type, owner)
                     : share<nb::numpy>(view, view.type.getPortable(), owner);
}

static nb::object takeResults(Call &call, const Function &function,
                              const nb::args &arguments) {
  nb::list results;
  for (auto [position, result] : llvm::enumerate(function.results)) {
    if (result.isScalar()) {
      nb::object number = std::visit([](auto value) { return nb::cast(value); },
                                     call.getScalar(position));
      results.append(result.number.code == NumberType::Bool ? nb::bool_(number)
                                                            : number);
    } else {
      results.append(takeArray(call, position, arguments));
    }
  }
  if (results.size() == 1)
    return results[0];
  return nb::tuple(results);
}

static nb::object callFunction(const Function &function,
                               const nb::args &arguments) {
  Call call(function);
  check(call.checkCount(arguments.size()));
  for (const Parameter &result : function.results)
    if (result.width > 64)
      check(llvm::createStringError(
          function.describe() + ": no array holds numbers of over 64 bits"));
  SmallVector<nb::ndarray<nb::ro>, 8> arrays;
  for (auto [position, parameter] : llvm::enumerate(function.arguments)) {
    if (parameter.isScalar())
      addScalar(call, parameter, arguments[position]);
    else
      arrays.push_back(addArray(call, arguments[position]));
  }

  cuda::Handle stream = function.isOnGpu && holdsTensor(arguments)
                            ? getTorchStream(call.getDevice())
                            : nullptr;
  Status status = unlocked([&] { return call.run(stream); });
  if (status != Status::Success)
    raise(
        status == Status::BadSize ? "ArgumentError" : "KernelError",
        llvm::createStringError(function.describe() + ": " + describe(status)));
  return function.results.empty() ? nb::none()
                                  : takeResults(call, function, arguments);
}

static StringRef toStringRef(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

void python::bindCompiler(nb::module_ &module) {
  nb::class_<Function>(module, "Function")
      .def("__call__", callFunction)
      .def("__repr__", [](const Function &self) {
        return "<tileir.Function " + self.describe() + ">";
      });

  nb::class_<Executable>(module, "Executable")
      .def("names",
           [](const Executable &self) {
             std::vector<std::string> names;
             for (const Function &function : self.getFunctions())
               names.push_back(function.name);
             return names;
           })
      .def("lookup", [](const Executable &self, const std::string &name) {
        return *valueOrRaise("MissingFunctionError", self.lookup(name));
      });

  nb::class_<CompileOptions>(module, "Options")
      .def(nb::init<>())
      .def_rw("chip", &CompileOptions::chip)
      .def_rw("cpu", &CompileOptions::cpu)
      .def_rw("fast_math", &CompileOptions::fastMath)
      .def_rw("simulate", &CompileOptions::simulate);

  module.def("compile", [](const nb::bytes &source,
                           const CompileOptions &options,
                           const nb::bytes &schedule, const nb::bytes &cache) {
    Request request = {toStringRef(source), options, toStringRef(schedule)};
    StringRef directory = toStringRef(cache);
    return valueOrRaise("CompileError", unlocked([&] {
                          return Executable::compile(request, directory);
                        }));
  });
  module.def("emit", [](const nb::bytes &source, const CompileOptions &options,
                        const nb::bytes &schedule, const std::string &output) {
    Request request = {toStringRef(source), options, toStringRef(schedule)};
    Emit emit = valueOrRaise("CompileError", parseEmit(output));
    std::string bytes;
    if (llvm::Error error = unlocked([&] {
          return compileInIsolation(request, emit, [&](Compiled &compiled) {
            bytes = std::move(compiled.bytes);
          });
        }))
      raise("CompileError", std::move(error));
    return nb::bytes(bytes.data(), bytes.size());
  });
}
