"""Runs the lowering of tile.bucketize on seeded rows, against NumPy's search."""

import itertools
import random
import subprocess

import numpy as np


def function(
    name: str, row: list[int], value: float, kind: str, flags: tuple[bool, bool]
) -> str:
    """Gives 0 if the op agrees with NumPy."""
    has_sorter, is_right = flags
    order = np.argsort(row, kind="stable")
    ascending = np.array(row)[order]
    wanted = np.searchsorted(ascending, value, "right" if is_right else "left")
    edges, sorter = f"memref<{len(row)}x{kind}>", f"memref<{len(row)}xi32>"

    def constant(number: float) -> str:
        text = "0x7FC00000" if np.isnan(number) else f"{number}{'.0' * (kind == 'f32')}"
        return f"arith.constant {text} : {kind}"

    stores = "".join(
        f"%i{i} = arith.constant {i} : index\n%e{i} = {constant(edge)}\n"
        f"%o{i} = arith.constant {order[i]} : i32\n"
        f"memref.store %e{i}, %edges[%i{i}] : {edges}\n"
        f"memref.store %o{i}, %order[%i{i}] : {sorter}\n"
        for i, edge in enumerate(row if has_sorter else ascending)
    )
    options = f"sorter(%order : {sorter})" * has_sorter + " right" * is_right
    return f"""func.func @{name}() -> i32 {{
        %edges = memref.alloca() : {edges}
        %order = memref.alloca() : {sorter}
        {stores} %x = {constant(value)}
        %k = tile.bucketize %x in %edges {options} : {edges} -> i32
        %wanted = arith.constant {wanted} : i32
        %difference = arith.xori %k, %wanted : i32
        return %difference : i32
    }}\n"""


def main() -> None:
    rng = random.Random(0)
    source, body, last = "", "%s0 = arith.constant 0 : i32\n", 0
    for size, kind, flags in itertools.product(
        [0, 1, 2, 5, 8], ["f32", "i8"], itertools.product([False, True], repeat=2)
    ):
        row = rng.choices(range(-3, 4), k=size)
        for value in [rng.randint(-4, 4), *row[:1], *[np.nan] * (kind == "f32")]:
            source += function(f"f{last}", row, value, kind, (flags[0], flags[1]))
            body += f"%r{last} = func.call @f{last}() : () -> i32\n"
            body += f"%s{last + 1} = arith.ori %s{last}, %r{last} : i32\n"
            last += 1
    source += f"func.func @main() -> i32 {{\n{body}return %s{last} : i32\n}}"
    for command in (
        "tile-opt --tile-lower-bucketize",
        "mlir-opt --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts",
        "mlir-runner --entry-point-result=i32",
    ):
        source = subprocess.check_output(command.split(), input=source, text=True)
    assert source.strip() == "0"


if __name__ == "__main__":
    main()
