"""Prints what it costs to call a compiled function that has no work, from Python."""

import timeit

import numpy as np
import tileir


def report(title: str, source: str, count: int) -> None:
    function = tileir.compile(source, cache=False).f
    arrays = [np.zeros((2, 2), np.float32) for _ in range(count)]
    timer = timeit.Timer("f(*arrays)", globals={"f": function, "arrays": arrays})
    print(f"{title}: {min(timer.repeat(20, 10000)) * 1e5:.0f} ns")


for count in 0, 1, 2, 4, 8:
    parameters = ", ".join(f"%a{k}: memref<?x?xf32>" for k in range(count))
    report(f"{count} arrays", f"func.func @f({parameters}) {{ return }}", count)
report(
    "1 array, and a new one for the result",
    "!t = tensor<?x?xf32> func.func @f(%x: !t) -> !t { return %x : !t }",
    1,
)
