"""Writes a function that is one long chain. usage: chains.py KIND LENGTH"""

import sys
from collections.abc import Callable

NUM_ARGUMENTS = 4


def cycle(k: int) -> str:
    return f"%x{k % NUM_ARGUMENTS}"


def load(k: int, type: str) -> str:
    return f"%l{k} = memref.load %A[%i] : memref<?x{type}>\n"


def constant(k: int, value: int) -> str:
    return f"%c{k} = arith.constant {value} : i32\n"


def link(k: int, op: str, operand: str, type: str = "i32") -> str:
    return f"%v{k + 1} = arith.{op} %v{k}, {operand} : {type}"


# For each kind, its type and what makes `%v{k + 1}` from `%v{k}`.
KINDS: dict[str, tuple[str, Callable[[int], str]]] = {
    "sum": ("i32", lambda k: link(k, "addi", cycle(k))),
    "sum-of-loads": ("i32", lambda k: load(k, "i32") + link(k, "addi", f"%l{k}")),
    "printed-sums": (
        "i32",
        lambda k: (
            constant(k, 1)
            + link(k, "addi", f"%c{k} overflow<nsw>")
            + f"\nvector.print %v{k + 1} : i32"
        ),
    ),
    "hash": (
        "i32",
        lambda k: (
            constant(k, 31)
            + link(k, *(("muli", f"%c{k}") if k % 2 else ("xori", cycle(k))))
        ),
    ),
    "product": (
        "i32",
        lambda k: link(k, "addi" if k % 2 else "muli", cycle(k + k // 5)),
    ),
    "max": (
        "i32",
        lambda k: constant(k, k) + link(k, "maxsi", f"%c{k}" if k % 3 else cycle(k)),
    ),
    "max-of-loads": ("i32", lambda k: load(k, "i32") + link(k, "maxsi", f"%l{k}")),
    "float-max": ("f32", lambda k: link(k, "maximumf", cycle(k), "f32")),
    "clamps": (
        "i32",
        lambda k: load(k, "i32") + link(k, "maxsi" if k % 2 else "minsi", f"%l{k}"),
    ),
    "divisions": (
        "i32",
        lambda k: (
            constant(k, 3 + k % 5)
            + link(k, *(("divsi", f"%c{k}") if k % 2 else ("addi", cycle(k // 2))))
        ),
    ),
    "affine": (
        "index",
        lambda k: (
            f"%v{k + 1} = affine.apply affine_map<(a, b) -> (a + b + 1)>(%v{k}, {cycle(k)})"
        ),
    ),
}


def write_chain(kind: str, length: int) -> str:
    type, make_link = KINDS[kind]
    arguments = "".join(f", {cycle(k)}: {type}" for k in range(NUM_ARGUMENTS))
    return "\n".join(
        [
            f"func.func @chain(%A: memref<?x{type}>, %i: index, %v0: {type}{arguments}) -> {type} {{",
            *map(make_link, range(length)),
            f"return %v{length} : {type}\n}}",
        ]
    )


if __name__ == "__main__":
    print(write_chain(sys.argv[1], int(sys.argv[2])))
