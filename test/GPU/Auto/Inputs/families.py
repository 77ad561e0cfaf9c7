"""Checks the automatic GPU schedule of each family of nests.

Usage: families.py SCRATCH CHIP [--on-cpu] [PATTERN OF NAMES]

Each case must get the schedule that it expects, and then agree with the loops as
written: in the simulator, or with that schedule replayed on the CPU.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from subprocess import CalledProcessError

import programs as p
from native import run_tool


@dataclass
class Case:
    program: p.Program
    #: Words that the scheduled code must have, or after a `!` must not.
    expected: str
    flags: tuple[str, ...] = ("--fast-math",)
    #: The value of every run-time size, for one run each.
    sizes: tuple[int, ...] = (0,)


def _product(types: str, order: str = "i,k k,j", **sizes: int | str) -> p.Program:
    (narrow, wide), (lhs, rhs) = types.split(), order.split()
    return p.product(
        f"C[i,j]:{wide}", f"A[{lhs}]:{narrow}", f"B[{rhs}]:{narrow}", **sizes
    )


DOT = "block_x tile.dot !tile.reduce"
SUM = "block_x tile.reduce !tile.gather"
MAP = "block_x tile.map"
ANY = {"i": "?", "j": "?", "k": "?"}
CASES = {
    "product": Case(_product("f16 f32", i=128, j=64, k=256), DOT + " stages !tile.map"),
    "product_primes": Case(_product("bf16 f32", "k,i j,k", i=67, j=131, k=71), DOT),
    "product_narrow": Case(_product("f16 f16", "i,k j,k", i=72, j=40, k=136), DOT),
    "product_bytes": Case(_product("i8 i32", "i,k j,k", i=70, j=48, k=272), DOT, ()),
    "product_fp8": Case(_product("f8E4M3FN f32", "i,k j,k", i=70, j=48, k=272), DOT),
    "product_singles": Case(_product("f32 f32", i=65, j=33, k=50), DOT + " !tf32"),
    "product_any": Case(_product("f16 f32", **ANY), DOT, sizes=(0, 1, 72)),
    "product_thin": Case(_product("f16 f32", i=3, j=24, k=2100), "tile.dot alloc"),
    "product_large": Case(_product("f16 f16", i=1500, j=1290, k=72), DOT),
    "product_exact": Case(
        _product("f32 f32", i=65, j=33, k=19), MAP + " !tile.dot", ()
    ),
    "product_batches": Case(
        p.product(
            "C[n,j,i]:f32", "A[n,i,k]:f16", "B[n,k,j]:f16", n=3, i=20, j=17, k=40
        ),
        DOT,
    ),
    "product_prologue": Case(p.with_prologue(i=33, j=24, k=77), DOT + " select"),
    "product_paths": Case(p.shortest_paths(i=33, j=24, k=21), MAP + " !tile.dot", ()),
    "product_epilogue": Case(p.dense_layer(i=70, j=40, k=96), DOT + " !alloc"),
    "product_gated": Case(p.gated_layer(i=70, j=40, k=96), DOT + " !alloc"),
    "product_convolution": Case(
        p.product(
            "Y[n,y,x,f]:f32",
            "X[n,y+r,x+s,c]:f16",
            "W[r,s,c,f]:f16",
            **{"n": 2, "y": 3, "x": 11, "f": 24, "r": 3, "s": 3, "c": 24},
        ),
        DOT + " stages",
    ),
    "rows_softmax": Case(p.softmax("i", i=37, j=301), SUM + " !alloc"),
    "rows_long": Case(p.softmax("i", i=2, j=17000), SUM),
    "rows_exact": Case(p.softmax("i", i=37, j=301), "thread_x", ()),
    "rows_any": Case(p.total("Y[i]", "X[i,j]", **ANY), SUM, sizes=(0, 1, 37)),
    "rows_planes": Case(p.total("Y[i]", "X[i,j,k]", i=200, j=7, k=9), SUM),
    "rows_matrix_vector": Case(_product("f16 f32", i=150, j=1, k=333), SUM),
    "columns": Case(p.total("Y[j]", "X[i,j]", i=1201, j=67), SUM + " alloc"),
    "columns_softmax": Case(p.softmax("j", i=19, j=301), SUM),
    "columns_any": Case(p.total("Y[j]", "X[i,j]", **ANY), SUM, sizes=(0, 1, 301)),
    "whole": Case(p.total("Y[]", "X[i,j]", i=301, j=257), SUM + " alloc"),
    "whole_any": Case(p.total("Y[]", "X[i]", **ANY), SUM, sizes=(0, 1, 70001)),
    "stream": Case(
        p.elementwise("Y[i,j]:f16", "X[i,j]:f16", "B[j]:f16", i=37, j=301), MAP, ()
    ),
    "stream_any": Case(
        p.elementwise("Y[i,j]:f32", "X[i,j]:f32", "B[j,i]:f32", **ANY),
        MAP,
        (),
        (0, 1, 67),
    ),
    "stream_layout": Case(
        p.elementwise("Y[n,i,c]:f32", "X[n*16+c,i]:f32", "B[c]:f32", n=3, i=77, c=16),
        MAP + " !tile.gather",
        (),
    ),
    "stream_strided": Case(
        p.elementwise("Y[i,j]:f32", "X[i,j*2]:f32", "B[i+j]:f32", i=37, j=101),
        "tile.gather",
        (),
    ),
    "stream_tiny": Case(
        p.elementwise("Y[i]:f32", "X[i]:f32", "B[i]:f32", i=100), "thread_x", ()
    ),
}


def _check(case: Case, scratch: Path, chip: str, on_cpu: bool) -> None:
    source, script = scratch / "case.mlir", scratch / "schedule.mlir"
    source.write_text(str(case.program))
    code = run_tool(
        "tile-opt",
        source,
        "--tile-import-stage" + "=fast-math" * bool(case.flags),
        f"--tile-schedule=chip={chip} print-to={script}",
    ).stdout
    # What follows is the version for arguments that overlap.
    code = code.split("\n    } else {")[0]
    for word in case.expected.split():
        assert (word.lstrip("!") in code) != word.startswith("!"), f"{word}:\n{code}"
    how = [f"--schedule={script}"] if on_cpu else [f"--target={chip}", "--simulate"]
    for size in case.sizes:
        run_tool("tile-run", source, "--check", f"--size={size}", *case.flags, *how)


def main() -> int:
    on_cpu = "--on-cpu" in sys.argv
    scratch, chip, *pattern = [word for word in sys.argv[1:] if word != "--on-cpu"]
    failures = 0
    for name, case in CASES.items():
        if not re.search("".join(pattern), name):
            continue
        Path(scratch, name).mkdir(parents=True, exist_ok=True)
        try:
            _check(case, Path(scratch, name), chip, on_cpu)
        except (AssertionError, CalledProcessError) as error:
            print(f"{name}: {getattr(error, 'stderr', error)}", flush=True)
            failures += 1
    return failures


if __name__ == "__main__":
    sys.exit(main())
