#!/usr/bin/env python3
"""Prints the CPU time of the memory passes for 1,000 and 10,000 accesses.

tile-opt is taken from PATH. Times include parsing and printing.
"""

import resource
import subprocess
from collections.abc import Callable

PASSES = ["tile-promote-scalars", "tile-print-bounds", "tile-print-dependences"]
TYPE = "memref<20000x8xi32>"


def update(k: int, address: str) -> str:
    return (
        f"%l{k} = affine.load %A[{address}] : {TYPE}\n"
        f"%s{k} = arith.addi %l{k}, %l{k} : i32\n"
        f"affine.store %s{k}, %A[{address}] : {TYPE}\n"
    )


def accumulators(n: int) -> str:
    body = "".join(update(k, f"{k}, 0") for k in range(n // 2))
    return f"affine.for %i = 0 to %n {{\n{body}}}"


def loops(n: int) -> str:
    nests = (
        f"affine.for %i = 0 to 8 {{{update(k, f'{k}, %i')}}}\n" for k in range(n // 2)
    )
    return "".join(nests)


def chain(n: int) -> str:
    return (
        "%c1 = arith.constant 1 : index\n%x0 = arith.addi %n, %c1 : index\n"
        + "".join(
            f"%x{k + 1} = arith.addi %x{k}, %c1 : index\n"
            f"memref.store %v, %A[%x{k}, %c1] : {TYPE}\n"
            for k in range(n)
        )
    )


def seconds(name: str, body: Callable[[int], str], n: int) -> float:
    source = f"func.func @f(%A: {TYPE}, %n: index, %v: i32) {{\n{body(n)}\nreturn\n}}"
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.check_output(["tile-opt", f"--{name}"], input=source, text=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def main() -> None:
    for name in PASSES:
        for body in (accumulators, loops, chain):
            small, large = (seconds(name, body, n) for n in (1_000, 10_000))
            row = f"{small:.2f} s | {large:.2f} s | {large / small:.1f}"
            print(f"| `{name}` | {body.__name__} | {row} |", flush=True)


if __name__ == "__main__":
    main()
