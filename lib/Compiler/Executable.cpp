//===- Executable.cpp - From source to callables --------------------------===//

#include "TileIR/Compiler/Executable.h"

#include "Cache.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tileir;
using llvm::Expected;

/// A line of text that outlives the context: for each function, its name, and
/// if it can be called its entry point, arguments, results and device.
static std::string writeInterfaces(const Compiled &compiled) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  auto write = [&](const Signature &signature) {
    Builder b(signature.loc.getContext());
    SmallVector<Attribute> arguments;
    bool isCallable = llvm::all_of(signature.results, isArrayOfNumbers);
    for (const Argument &argument : signature.arguments) {
      isCallable &= isArrayOfNumbers(argument.type);
      arguments.push_back(b.getArrayAttr({TypeAttr::get(argument.type),
                                          b.getStringAttr(argument.name),
                                          b.getBoolAttr(argument.mayBeWritten),
                                          b.getBoolAttr(argument.isNoAlias)}));
    }
    SmallVector<Attribute> fields = {b.getStringAttr(signature.name)};
    if (isCallable)
      fields.append({b.getStringAttr(signature.getPackedEntryName()),
                     b.getArrayAttr(arguments),
                     b.getTypeArrayAttr(signature.results),
                     b.getBoolAttr(compiled.isOnGpu)});
    stream << b.getArrayAttr(fields);
  };
  llvm::interleaveComma(compiled.signatures, stream, write);
  return "[" + text + "]";
}

static Function readFunction(ArrayAttr fields, const Library &library) {
  Function function = {cast<StringAttr>(fields[0]).str()};
  function.entry =
      library.lookup<int32_t(void **, void *)>(cast<StringAttr>(fields[1]));
  for (auto argument : cast<ArrayAttr>(fields[2]).getAsRange<ArrayAttr>())
    function.arguments.emplace_back(
        Argument{cast<TypeAttr>(argument[0]).getValue(),
                 cast<StringAttr>(argument[1]).str(),
                 cast<BoolAttr>(argument[2]).getValue(),
                 cast<BoolAttr>(argument[3]).getValue()});
  for (Type type : cast<ArrayAttr>(fields[3]).getAsValueRange<TypeAttr>())
    function.results.emplace_back(Argument{type});
  function.isOnGpu = cast<BoolAttr>(fields[4]).getValue();
  return function;
}

Expected<Executable> Executable::load(StringRef interfaces, StringRef bytes) {
  Expected<Library> library = Library::load(bytes);
  if (!library)
    return library.takeError();
  MLIRContext context(MLIRContext::Threading::DISABLED);
  Executable executable(*library);
  for (auto fields : cast<ArrayAttr>(parseAttribute(interfaces, &context))
                         .getAsRange<ArrayAttr>()) {
    if (fields.size() == 1)
      executable.uncallable.push_back(cast<StringAttr>(fields[0]).str());
    else
      executable.functions.push_back(readFunction(fields, *library));
  }
  return executable;
}

Expected<Executable> Executable::load(const Compiled &compiled) {
  return load(writeInterfaces(compiled), compiled.bytes);
}

Expected<Executable> Executable::compile(Request request,
                                         StringRef cacheDirectory) {
  request.options.packedEntries = true;
  CacheEntry cached(cacheDirectory, request);
  std::optional<std::string> contents = cached.read();
  if (!contents) {
    if (llvm::Error error = compileInIsolation(
            request, Emit::SharedLibrary, [&](Compiled &compiled) {
              contents = writeInterfaces(compiled) + "\n" + compiled.bytes;
            }))
      return error;
    cached.write(*contents);
  }
  auto [interfaces, library] = StringRef(*contents).split('\n');
  return load(interfaces, library);
}

Expected<const Function *> Executable::lookup(StringRef name) const {
  for (const Function &function : functions)
    if (function.name == name)
      return &function;
  if (llvm::is_contained(uncallable, name))
    return llvm::createStringError(
        "only functions of numbers, and of ranked arrays of them, can be run");
  auto names = llvm::map_range(
      functions, [](const Function &function) { return function.name; });
  return llvm::createStringError(
      "there is no public function '" + name + "'" +
      (functions.empty() ? "" : ", only: " + llvm::join(names, ", ")));
}
