//===- LayoutBenchmark.cpp - The time of each operation on layouts --------===//
//
// Each benchmark's label is its result, which compare.py checks against TVM's.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Exchange.h"
#include "TileIR/Layout/Hardware.h"
#include "TileIR/Layout/Text.h"

#include <benchmark/benchmark.h>

using namespace mlir::tileir::layout;
using llvm::cantFail;

static Layout read(const std::string &text) {
  return cantFail(parseLayout(text));
}

template <typename T>
static std::string describe(const T &result) {
  if constexpr (requires { result.value(); })
    return result ? describe(*result) : "none";
  else if constexpr (std::is_same_v<T, Grouped>)
    return toText(result.layout);
  else if constexpr (std::is_integral_v<T> || std::is_same_v<T, Layout> ||
                     std::is_same_v<T, Place>)
    return toText(result);
  else
    return "";
}

template <typename T>
static std::string describe(llvm::Expected<T> result) {
  return describe(cantFail(std::move(result)));
}

/// Times `operation(operands...)`, and the destruction of its result.
template <typename... Operands>
static void add(const std::string &name, auto operation, Operands... operands) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State &state) {
    for (auto _ : state) {
      (benchmark::DoNotOptimize(&operands), ...);
      auto result = operation(operands...);
      benchmark::DoNotOptimize(result);
      if constexpr (requires { result.takeError(); })
        cantFail(result.takeError());
    }
    state.SetLabel(describe(operation(operands...)));
  });
}

/// Picks among overloads and fills in default arguments.
#define CALL(function)                                                         \
  [](const auto &...operands) { return function(operands...); }

/// The operations whose time should not depend on `n`.
static void addStructural(int64_t n) {
  auto name = [&](const char *operation) {
    return operation + ("/" + std::to_string(n));
  };
  Layout atom = read("S[(2,8,4,2):(2,4@laneid,1@laneid,1)]");
  Layout grid = cantFail(Layout::getDense({n, n}));
  Layout tiled = cantFail(tile(atom, grid, {n, n}, {16, 8}));
  Layout memory = cantFail(tile(read("S[16,8]"), grid, {n, n}, {16, 8}));
  Layout warps = read("S[(2,2,8,4," + std::to_string(n) +
                      "):(2@warpid,1@warpid,4@laneid,1@laneid,1)]");
  Layout wide = cantFail(Layout::get({{{n, 4 * n}, {n, 4}}}));
  Layout sum = cantFail(directSum(atom, wide, {n, n}, {16, 8}));
  Integers atomShape = {16, 8}, gridShape = {n, n}, shape = {16 * n, 8 * n};
  Integers interleaved = {n, 16, n, 8};
  Expr row = Expr::variable("i");

  add(name("size"), [](const Layout &l) { return l.getSize(); }, tiled);
  add(name("span"), CALL(span), memory);
  add(name("well_formed"), isWellFormed, warps);
  add(name("scope"), getScopes, warps);
  add(name("canonicalize"), CALL(canonicalize), warps);
  add(name("apply"), CALL(apply), tiled, Expr(1234));
  add(name("apply_shape"), CALL(apply), tiled, std::vector<Expr>{37, 21},
      shape);
  add(name("apply_run_time"), CALL(apply), tiled,
      std::vector{row, Expr::variable("j")}, shape);
  add(name("group"), group, tiled, shape);
  add(name("tile"), tile, atom, grid, gridShape, atomShape);
  add(name("direct_sum"), directSum, atom, wide, gridShape, atomShape);
  add(name("is_tile_inner"), CALL(findOuter), atom, tiled, shape, atomShape);
  add(name("is_tile_outer"), CALL(findInner), grid, tiled, shape, gridShape);
  add(name("is_direct_sum_right"), findLeft, atom, sum, interleaved, atomShape);
  add(name("is_direct_sum_left"), findRight, wide, sum, interleaved, gridShape);
  add(name("slice"), slice, memory, shape,
      std::vector<Interval>{{16, 48}, {8, 24}});
  add(name("slice_run_time"), slice, memory, shape,
      std::vector<Interval>{{row * 16, row * 16 + 16}, {8, 24}});
  add(name("tile_to"), tileTo, atom, shape, atomShape);
  add(name("permute_dims"), permuteIters, warps, Integers{4, 2, 3, 0, 1});
  add(name("permute_by_groups"), permuteGroups, warps, Integers{0, 2, 5},
      Integers{1, 0});
  add(name("apply_to_shape"), getDigits, tiled, std::vector<Expr>{37, 21},
      shape);
  add(name("storage"), storage, warps);
  add(name("unpack"), unpack, memory, 2);
  add(name("pack"), pack, memory, 2);
  add(name("mma_shared_layout"), mmaSharedLayout, 16, SwizzleMode::Bytes128,
      Integers{16 * n, 64 * n});
  add(name("trainium"), trainiumLayout, "FPF", Integers{n, 512, 64});
  add(name("to_psum"), toPsum, cantFail(trainiumLayout("FP", {512 * n, 8})));
  add(name("fuse"), CALL(canonicalize), warps, Fusion::Cuda);
  add(name("equivalent"), CALL(equivalent), tiled,
      cantFail(group(tiled, interleaved)).layout);
  add(name("complement"), complement, wide, 8 * n * n);
  add(name("plan_copy"), planCopy, memory, cantFail(Layout::getDense(shape)),
      16);
  add(name("to_cute"), toCute, memory, shape);
  add(name("from_cute"), CALL(fromCute), cantFail(toCute(memory, shape)));
  add(name("print"), toText<Layout>, tiled);
  add(name("parse"), CALL(parseLayout), toText(tiled));
}

/// The operations that visit elements, here 4096, and those of a fixed size.
static void addOthers() {
  Layout rows = read("S[64,64]"), columns = read("S[(64,64):(1,64)]");
  Layout swizzled = read("compose(swizzle(3,3,3), S[64,64])");
  Access access = {read("S[(2,32,64):(1@warpid,1@laneid,1)]"), 8};
  add("table", table, swizzled);
  add("places", places, read("S[8:1] + R[512:1@tx]"), 3);
  add("locate", locate, swizzled, Place(1000));
  add("inverse", CALL(inverse), columns);
  add("composition", composition, swizzled, columns);
  add("to_linear", toLinear, swizzled, Integers{64, 64});
  add("bank_conflicts", bankConflicts, swizzled, access, 16);
  add("best_swizzle", bestSwizzle, rows, access, 16);
  add("vector_width", vectorWidth, rows, swizzled, 16);
  add("fragment", fragment, "wgmma_acc", 128);
  add("wg_local_layout", warpgroupLocalLayout, 16, 128);
  add("pool_offsets", poolOffsets, std::vector<PoolBuffer>(4, {{64, 64}, 16}));
}

int main(int argc, char **argv) {
  benchmark::Initialize(&argc, argv);
  addStructural(8);
  addStructural(1 << 20);
  addOthers();
  benchmark::RunSpecifiedBenchmarks();
}
