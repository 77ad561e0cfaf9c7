//===- RunnerRoutines.cpp - Doing without MLIR's runner library -----------===//

#include "SupportCode.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

/// Copies between unranked memrefs. `%from` and `%to` point to {rank,
/// descriptor}, and `%sizes` and the strides to the entry for one dimension.
static constexpr StringLiteral kCopyCode = R"mlir(
llvm.func internal @tileir.copy_dimensions(
    %bytes: i64, %rank: i64, %sizes: !llvm.ptr, %from: !llvm.ptr,
    %fromStrides: !llvm.ptr, %to: !llvm.ptr, %toStrides: !llvm.ptr) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %isElement = llvm.icmp "eq" %rank, %zero : i64
  llvm.cond_br %isElement, ^element, ^test(%zero : i64)
^element:
  "llvm.intr.memmove"(%to, %from, %bytes) <{isVolatile = false}>
      : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.br ^done
^test(%i: i64):
  %size = llvm.load %sizes : !llvm.ptr -> i64
  %more = llvm.icmp "slt" %i, %size : i64
  llvm.cond_br %more, ^slice, ^done
^slice:
  %fromSlice = llvm.call @tileir.advance(%from, %fromStrides, %i, %bytes)
      : (!llvm.ptr, !llvm.ptr, i64, i64) -> !llvm.ptr
  %toSlice = llvm.call @tileir.advance(%to, %toStrides, %i, %bytes)
      : (!llvm.ptr, !llvm.ptr, i64, i64) -> !llvm.ptr
  %lower = llvm.sub %rank, %one : i64
  %sizesRest = llvm.getelementptr %sizes[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %fromRest = llvm.getelementptr %fromStrides[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %toRest = llvm.getelementptr %toStrides[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.call @tileir.copy_dimensions(
      %bytes, %lower, %sizesRest, %fromSlice, %fromRest, %toSlice, %toRest)
      : (i64, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  %next = llvm.add %i, %one : i64
  llvm.br ^test(%next : i64)
^done:
  llvm.return
}

// base + *field * count * bytes
llvm.func internal @tileir.advance(
    %base: !llvm.ptr, %field: !llvm.ptr, %count: i64, %bytes: i64) -> !llvm.ptr {
  %stride = llvm.load %field : !llvm.ptr -> i64
  %elements = llvm.mul %stride, %count : i64
  %distance = llvm.mul %elements, %bytes : i64
  %moved = llvm.getelementptr %base[%distance] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return %moved : !llvm.ptr
}

llvm.func internal @tileir.get_sizes(%memref: !llvm.ptr) -> !llvm.ptr {
  %field = llvm.getelementptr %memref[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %descriptor = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %sizes = llvm.getelementptr %descriptor[3] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.return %sizes : !llvm.ptr
}

llvm.func internal @tileir.get_first(%sizes: !llvm.ptr, %bytes: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %field = llvm.getelementptr %sizes[-2] : (!llvm.ptr) -> !llvm.ptr, i64
  %aligned = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %offset = llvm.getelementptr %sizes[-1] : (!llvm.ptr) -> !llvm.ptr, i64
  %first = llvm.call @tileir.advance(%aligned, %offset, %one, %bytes)
      : (!llvm.ptr, !llvm.ptr, i64, i64) -> !llvm.ptr
  llvm.return %first : !llvm.ptr
}

llvm.func internal @memrefCopy(%bytes: i64, %from: !llvm.ptr, %to: !llvm.ptr) {
  %rank = llvm.load %from : !llvm.ptr -> i64
  %fromSizes = llvm.call @tileir.get_sizes(%from) : (!llvm.ptr) -> !llvm.ptr
  %toSizes = llvm.call @tileir.get_sizes(%to) : (!llvm.ptr) -> !llvm.ptr
  %fromFirst = llvm.call @tileir.get_first(%fromSizes, %bytes)
      : (!llvm.ptr, i64) -> !llvm.ptr
  %toFirst = llvm.call @tileir.get_first(%toSizes, %bytes)
      : (!llvm.ptr, i64) -> !llvm.ptr
  %fromStrides = llvm.getelementptr %fromSizes[%rank]
      : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %toStrides = llvm.getelementptr %toSizes[%rank]
      : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.call @tileir.copy_dimensions(
      %bytes, %rank, %fromSizes, %fromFirst, %fromStrides, %toFirst, %toStrides)
      : (i64, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
)mlir";

namespace {
/// A routine for `vector.print`, as a call to `printf`.
struct Printer {
  StringRef name, format;
  /// The parameter's type, if there is one, and the type that `printf` takes.
  StringRef type, promotedType;
};
} // namespace

static constexpr Printer kPrinters[] = {
    {"printI64", "%ld", "i64", "i64"},
    {"printU64", "%lu", "i64", "i64"},
    {"printF32", "%g", "f32", "f64"},
    {"printF64", "%g", "f64", "f64"},
    {"printString", "%s", "!llvm.ptr", "!llvm.ptr"},
    {"printOpen", "( "},
    {"printClose", " )"},
    {"printComma", ", "},
    {"printNewline", "\\0A"}};

static std::string writePrinter(const Printer &printer) {
  std::string parameter, definition, promotedType = printer.promotedType.str();
  if (printer.type.empty()) {
    promotedType = "i32";
    definition = "%value = llvm.mlir.zero : i32";
  } else if (printer.type == printer.promotedType) {
    parameter = ("%value: " + printer.type).str();
  } else {
    parameter = ("%narrow: " + printer.type).str();
    definition = llvm::formatv("%value = llvm.fpext %narrow : {0} to {1}",
                               printer.type, promotedType);
  }
  return llvm::formatv(R"(
    llvm.func @printf(!llvm.ptr, ...) -> i32
    llvm.mlir.global private constant @tileir.{0}("{1}\00")
    llvm.func internal @{0}({2}) {{
      {3}
      %format = llvm.mlir.addressof @tileir.{0} : !llvm.ptr
      %length = llvm.call @printf(%format, %value)
          vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, {4}) -> i32
      llvm.return
    })",
                       printer.name, printer.format, parameter, definition,
                       promotedType);
}

LogicalResult tileir::defineRunnerRoutines(ModuleOp module,
                                           const llvm::StringSet<> &external) {
  auto isNeeded = [&](StringRef name) {
    return !external.contains(name) && module.lookupSymbol(name);
  };
  for (const Printer &printer : kPrinters)
    if (isNeeded(printer.name) &&
        failed(addSupportCode(module, writePrinter(printer))))
      return failure();
  return isNeeded("memrefCopy") ? addSupportCode(module, kCopyCode) : success();
}
