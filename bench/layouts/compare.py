"""Sets the time of each layout operation beside TVM's, as a Markdown table.

usage: compare.py BUILD_FOLDER

The folder is a Release build of `layout-benchmark` and `tile-layout`.
"""

import importlib
import json
import math
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

# TVM has no type stubs, and is installed only to run this.
tvm = importlib.import_module("tvm")
ffi = importlib.import_module("tvm_ffi")
tirx = importlib.import_module("tvm.tirx.layout")
tma = importlib.import_module("tvm.tirx.cuda.operator.tile_primitive.tma_utils")

SMALL, LARGE = 8, 1 << 20
REPEATS, SECONDS = 5, 0.02
Call = tuple[Callable[..., Any], tuple[Any, ...]]


def make_layout(extents: list[int], strides: list[Any]) -> Any:
    return tirx.TileLayout(tirx.S[tuple(extents) : tuple(strides)])


def convert(*values: Any) -> Any:
    """Converts ahead of time what each call would otherwise convert."""
    return ffi.Array(
        [tvm.tirx.IntImm("int32", v) if isinstance(v, int) else v for v in values]
    )


def get_tvm_calls(n: int) -> tuple[dict[str, Call], dict[str, Call]]:
    """The calls of LayoutBenchmark.cpp: those that TVM has in C++, and in Python."""
    lane, warp, api = tirx.laneid, tirx.warpid, tirx._ffi_api
    atom = make_layout([2, 8, 4, 2], [2, 4 @ lane, 1 @ lane, 1])
    grid, wide = make_layout([n, n], [n, 1]), make_layout([n, n], [4 * n, 4])
    warps = make_layout([2, 2, 8, 4, n], [2 @ warp, 1 @ warp, 4 @ lane, 1 @ lane, 1])
    atom_shape, grid_shape, shape = (
        convert(16, 8),
        convert(n, n),
        convert(16 * n, 8 * n),
    )
    interleaved = convert(n, 16, n, 8)
    tiled = atom.tile(grid, grid_shape, atom_shape).canonicalize()
    memory = (
        make_layout([16, 8], [8, 1]).tile(grid, grid_shape, atom_shape).canonicalize()
    )
    total = atom.direct_sum(wide, grid_shape, atom_shape).canonicalize()
    i, j, box = tvm.tirx.Var("i", "int32"), tvm.tirx.Var("j", "int32"), tvm.ir.Range
    moving = convert(box.from_min_extent(i * 16, 16), box(8, 24))
    native: dict[str, Call] = {
        "size": (api.LayoutGetSize, (tiled, None)),
        "span": (api.LayoutGetSpan, (memory, None)),
        "well_formed": (api.LayoutVerifyWellFormed, (warps,)),
        "scope": (api.TileLayoutGetScope, (warps,)),
        "canonicalize": (api.LayoutCanonicalize, (warps,)),
        "apply": (api.LayoutApplyLinear, (tiled, convert(1234)[0])),
        "apply_shape": (api.LayoutApplyWithShape, (tiled, convert(37, 21), shape)),
        "apply_run_time": (api.LayoutApplyWithShape, (tiled, convert(i, j), shape)),
        "group": (api.TileLayoutGroup, (tiled, shape)),
        "tile": (api.LayoutTile, (atom, grid, grid_shape, atom_shape)),
        "direct_sum": (api.LayoutDirectSum, (atom, wide, grid_shape, atom_shape)),
        "is_tile_inner": (api.LayoutIsTileInner, (atom, tiled, shape, atom_shape)),
        "is_tile_outer": (api.LayoutIsTileOuter, (grid, tiled, shape, grid_shape)),
        "is_direct_sum_right": (
            api.LayoutIsDirectSumRight,
            (atom, total, interleaved, atom_shape),
        ),
        "is_direct_sum_left": (
            api.LayoutIsDirectSumLeft,
            (wide, total, interleaved, grid_shape),
        ),
        "slice": (api.LayoutSlice, (memory, shape, convert(box(16, 48), box(8, 24)))),
        "slice_run_time": (api.LayoutSlice, (memory, shape, moving)),
    }
    mode = tma.SwizzleMode.SWIZZLE_128B_ATOM
    python: dict[str, Call] = {
        "tile_to": (atom.tile_to, ([16 * n, 8 * n], [16, 8])),
        "permute_dims": (warps.permute_dims, ([4, 2, 3, 0, 1],)),
        "permute_by_groups": (warps.permute_by_groups, ([0, 2, 5], [1, 0])),
        "apply_to_shape": (tiled.apply_to_shape, ([37, 21], [16 * n, 8 * n])),
        "storage": (warps.storage, ()),
        "unpack": (memory.unpack, (2,)),
        "pack": (memory.pack, (2,)),
        "mma_shared_layout": (
            tma.mma_shared_layout,
            ("float16", mode, (16 * n, 64 * n)),
        ),
        "trainium": (tirx.TileLayout.trainium, ("FPF", (n, 512, 64))),
        "to_psum": (tirx.TileLayout.trainium("FP", (512 * n, 8)).to_psum, ()),
    }
    return native, python


def measure(function: Callable[..., Any], arguments: tuple[Any, ...]) -> float:
    """CPU nanoseconds for one call, in the best of several batches."""
    names = {"f": function, "a": arguments}
    timer = timeit.Timer("f(*a)", timer=time.process_time, globals=names)
    count = math.ceil(SECONDS / max(timer.timeit(20) / 20, 1e-7))
    return min(timer.repeat(REPEATS, count)) / count * 1e9


def measure_overhead(arguments: tuple[Any, ...], result: Any) -> float:
    """Passing these arguments to C++, plus wrapping this result for Python."""
    nop, echo = map(ffi.get_global_func, ["testing.nop", "testing.echo"])
    return measure(nop, arguments) + max(
        0, measure(echo, (result,)) - measure(nop, (result,))
    )


def to_text(result: Any) -> str:
    """A result of TVM's, in the calculator's syntax."""
    if isinstance(result, tirx.ComposeLayout):
        s = result.swizzle
        swizzle = f"swizzle({s.per_element},{s.swizzle_len},{s.atom_len})"
        return f"compose({swizzle}, {to_text(result.tile_layout)})"
    if isinstance(result, tirx.TileLayout):
        extents = ",".join(str(it.extent) for it in result.shard)
        strides = ",".join(f"{it.stride}@{it.axis.name}" for it in result.shard)
        offsets = "".join(
            f" + {value}@{axis.name}" for axis, value in result.offset.items()
        )
        return f"S[({extents}):({strides})]{offsets}"
    if isinstance(result, ffi.Map):
        return " + ".join(f"{value}@{axis}" for axis, value in result.items())
    if isinstance(result, ffi.Array | tuple):
        return to_text(result[0])
    return "none" if result is None else str(int(result))


def check(build: Path, name: str, ours: str, result: Any) -> None:
    """Stops unless both sides gave the same constant answer."""
    if not ours or "?" in ours:
        return
    question = f"{'equivalent' if 'S[' in ours else 'same'}({ours}, {to_text(result)})"
    if (
        subprocess.check_output([build / "bin/tile-layout", question], text=True)
        != "true\n"
    ):
        sys.exit(f"{name} differs from TVM: not {question}")


def main() -> None:
    build = Path(sys.argv[1])
    flags = [f"--benchmark_repetitions={REPEATS}", f"--benchmark_min_time={SECONDS}"]
    report = subprocess.check_output(
        [build / "bin/layout-benchmark", "--benchmark_format=json", *flags]
    )
    ours: dict[str, float] = {}
    labels: dict[str, str] = {}
    for run in json.loads(report)["benchmarks"]:
        if run["run_type"] == "iteration":
            ours[run["name"]] = min(run["cpu_time"], ours.get(run["name"], math.inf))
            labels[run["name"]] = run.get("label", "")

    native, python = get_tvm_calls(SMALL)
    print("| Operation | TileIR (ns) | At n = 2^20 | TVM | Its overhead | Speed-up |")
    print("|---|--:|--:|--:|--:|--:|")
    for key, own in ours.items():
        name, _, size = key.partition("/")
        if size == str(LARGE):
            continue
        cells = [
            f"`{name}`",
            f"{own:,.0f}",
            f"{ours[f'{name}/{LARGE}']:,.0f}" if size else "",
        ]
        if call := (native | python).get(name):
            result = call[0](*call[1])
            check(build, name, labels[key], result)
            theirs = measure(*call)
            overhead = measure_overhead(call[1], result) if name in native else 0
            cells += [
                f"{theirs:,.0f}",
                f"{overhead:.0f}" if name in native else "in Python",
            ]
            cells.append(f"{(theirs - overhead) / own:.0f}x")
        print("| " + " | ".join(cells + [""] * (6 - len(cells))) + " |")


if __name__ == "__main__":
    main()
