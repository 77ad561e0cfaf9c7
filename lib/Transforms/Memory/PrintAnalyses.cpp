//===- PrintAnalyses.cpp - Bounds and dependences as JSON -----------------===//

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Bounds.h"
#include "TileIR/Analysis/Dependence.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/JSON.h"

#include <mutex>

namespace mlir::tileir {
#define GEN_PASS_DEF_PRINTBOUNDSPASS
#define GEN_PASS_DEF_PRINTDEPENDENCESPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;
namespace json = llvm::json;

static constexpr llvm::StringLiteral kScopeAttr = "tile.scope";

static std::string toText(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

namespace {
/// Prints the records of one function.
class Printer {
public:
  explicit Printer(FunctionOpInterface function);

  void printBounds();
  void printDependences();

private:
  void printRecord(StringRef kind,
                   function_ref<void(json::OStream &)> addFields);
  void printScope(const Twine &name, PointerUnion<Operation *, Block *> scope);
  void printScopesIn(Operation *op);
  void addAccesses(json::OStream &out, unsigned id, Operation *op);

  bool hasName(const Atom &atom) const {
    return names.contains(atom.getValue());
  }
  std::string spell(const IndexExpr &expr) const;
  std::string getBufferName(Value buffer) const;

  FunctionOpInterface function;
  BoundsAnalysis analysis;
  /// The arguments, and the variables of the loops around the current scope.
  DenseMap<Value, std::string> names;
  unsigned depth = 0;
  DenseMap<Value, unsigned> allocations;
};
} // namespace

Printer::Printer(FunctionOpInterface function) : function(function) {
  for (BlockArgument argument : function.getArguments())
    names[argument] = "arg" + std::to_string(argument.getArgNumber());
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getNumResults() && isAllocation(op->getResult(0)))
      allocations.try_emplace(op->getResult(0), allocations.size());
  });
}

std::string Printer::spell(const IndexExpr &expr) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  expr.print(os, [&](const Atom &atom) {
    std::string name = names.lookup(atom.getValue());
    return atom.getKind() == Atom::Kind::Size
               ? "dim(" + name + ", " + std::to_string(atom.getNumber()) + ")"
               : name;
  });
  return text;
}

std::string Printer::getBufferName(Value buffer) const {
  if (auto global = buffer.getDefiningOp<memref::GetGlobalOp>())
    return "@" + toText(global.getName());
  return isAllocation(buffer)
             ? "alloc" + std::to_string(allocations.lookup(buffer))
             : names.lookup(buffer);
}

void Printer::printRecord(StringRef kind,
                          function_ref<void(json::OStream &)> addFields) {
  // Under a pass manager for functions, several threads print.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  json::OStream out(llvm::outs());
  out.object([&] {
    out.attribute("record", kind);
    out.attribute("func", toText(function.getName()));
    addFields(out);
  });
  (llvm::outs() << '\n').flush();
}

static StringRef getKindName(bool isWrite) {
  return isWrite ? "write" : "read";
}

void Printer::printScope(const Twine &name,
                         PointerUnion<Operation *, Block *> scope) {
  auto isNamed = [&](const Atom &atom) { return hasName(atom); };
  SmallVector<BufferBounds, 0> all =
      isa<Block *>(scope)
          ? analysis.getBounds(cast<Block *>(scope), isNamed)
          : analysis.getBounds(cast<Operation *>(scope), isNamed);
  json::Array accesses;
  for (const BufferBounds &bounds : all) {
    json::Array boxes;
    for (const Box &box : bounds.boxes) {
      json::Array ranges;
      for (const Box::Range &range : box.ranges)
        ranges.push_back(json::Array{spell(range.low), spell(range.high)});
      boxes.push_back(std::move(ranges));
    }
    accesses.push_back(json::Object{{"buffer", getBufferName(bounds.buffer)},
                                    {"kind", getKindName(bounds.isWrite)},
                                    {"boxes", std::move(boxes)},
                                    {"exact", bounds.isExact()}});
  }
  printRecord("bounds", [&](json::OStream &out) {
    out.attribute("scope", toText(name.str()));
    out.attribute("accesses", std::move(accesses));
  });
}

void Printer::printScopesIn(Operation *op) {
  auto name = op->getAttrOfType<StringAttr>(kScopeAttr);
  if (name)
    printScope(name.getValue(), op);
  SmallVector<Value> levels = getLoopLevels(op);
  for (Value variable : levels) {
    if (variable)
      names[variable] = "iv" + std::to_string(depth);
    ++depth;
  }
  // An iteration of a loop with several regions runs all of them.
  if (name && !levels.empty() && op->getNumRegions() == 1)
    printScope(name.getValue() + ".body", &op->getRegion(0).front());
  else if (name && !levels.empty())
    printScope(name.getValue() + ".body", op);
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      printScopesIn(&nested);
  depth -= levels.size();
  for (Value variable : levels)
    names.erase(variable);
}

void Printer::printBounds() {
  printScope("@" + function.getName(), function.getOperation());
  printScopesIn(function);
}

void Printer::addAccesses(json::OStream &out, unsigned id, Operation *op) {
  SmallVector<std::pair<Value, bool>> printed;
  for (const Access &access : getNamedAccesses(op)) {
    std::optional<StridedForm> form;
    if (Block *entry = &function.front(); entry->findAncestorOpInBlock(*op))
      form = getNormalForm(
          access, entry, [&](const Atom &atom) { return hasName(atom); },
          analysis.reader);
    json::Value offset = nullptr, normal = nullptr;
    if (form) {
      offset = spell(form->offset);
      normal = json::Array(llvm::map_range(form->loops, [&](const auto &loop) {
        return json::Value{spell(loop.size), spell(loop.stride)};
      }));
    }
    for (Value buffer : analysis.getBuffers(access.memref)) {
      if (llvm::is_contained(printed, std::pair(buffer, access.isWrite)))
        continue;
      printed.emplace_back(buffer, access.isWrite);
      out.value(json::Object{{"id", id},
                             {"buffer", getBufferName(buffer)},
                             {"kind", getKindName(access.isWrite)},
                             {"offset", offset},
                             {"normal", normal}});
    }
  }
}

void Printer::printDependences() {
  std::array<SetVector<Value>, 2> touched;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (const Access &access : getNamedAccesses(op))
      touched[access.isWrite].insert_range(analysis.getBuffers(access.memref));
  });
  std::vector<Dependence> dependences = findDependences(function);
  printRecord("dependences", [&](json::OStream &out) {
    for (bool isWrite : {false, true})
      out.attributeArray(isWrite ? "writes" : "reads", [&] {
        for (Value buffer : touched[isWrite])
          out.value(getBufferName(buffer));
      });
    out.attributeArray("accesses", [&] {
      for (auto [id, op] : llvm::enumerate(getMemoryOps(function)))
        addAccesses(out, id, op);
    });
    out.attributeArray("dependences", [&] {
      constexpr std::array kinds = {"RAW", "WAR", "WAW"};
      for (const Dependence &dependence : dependences)
        out.object([&] {
          out.attribute("kind", kinds[dependence.kind]);
          out.attribute("from", dependence.from);
          out.attribute("to", dependence.to);
          out.attribute("carried_by", dependence.carrier);
        });
    });
  });
}

static void printEachFunction(Operation *root, void (Printer::*print)()) {
  root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!function.isExternal())
      (Printer(function).*print)();
  });
}

namespace {
struct PrintBoundsPass : tileir::impl::PrintBoundsPassBase<PrintBoundsPass> {
  void runOnOperation() override {
    printEachFunction(getOperation(), &Printer::printBounds);
    markAllAnalysesPreserved();
  }
};

struct PrintDependencesPass
    : tileir::impl::PrintDependencesPassBase<PrintDependencesPass> {
  void runOnOperation() override {
    printEachFunction(getOperation(), &Printer::printDependences);
    markAllAnalysesPreserved();
  }
};
} // namespace
