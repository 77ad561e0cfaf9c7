"""Checks that the kernels of faults.cpp are right, and that each fault shows.

usage: faults.py FOLDER
"""

import re
import sys
from pathlib import Path

import numpy as np
from harness import Kernel, Library, Map
from numpy.testing import assert_array_equal


def main() -> int:
    source, words = Path(__file__).with_suffix(".cpp"), "?xi32"
    maps = [Map(0, (64, 64), 128), Map(1, (16, 64), 128), Map(2, (64, 32))]
    kernels = [
        Kernel("reverse", [words] * 3, threads=64, shared=256, blocks=2),
        Kernel("copy", [words] * 2, shared=1024),
        Kernel(
            "pipeline",
            ["?x?xf16", "?x?xf16", "?x?xf32"],
            threads=384,
            shared=32800,
            blocks=2,
            cluster=2,
            maps=maps,
        ),
        Kernel("signals", [words], threads=96, shared=16),
    ]
    library = Library(source, kernels, Path(sys.argv[1]))

    rng = np.random.default_rng(1)
    numbers, copy = np.arange(256, dtype="i"), np.zeros(256, "i")
    a, b = (rng.integers(-4, 5, (rows, 296)).astype("e") for rows in (101, 29))
    c, backwards, total = np.zeros((101, 28), "f"), np.zeros(128, "i"), np.zeros(1, "i")
    arguments = {
        "reverse": [numbers[:128], backwards, total],
        "copy": [numbers, copy],
        "pipeline": [a, b, c],
        "signals": [total],
    }
    for name, arrays in arguments.items():
        library.run(name, 0, *arrays)
    assert_array_equal(backwards, numbers[:128] ^ 63)
    assert total == numbers[:128].sum()
    assert_array_equal(copy, numbers)
    assert_array_equal(c, a.astype("f") @ b[:28].T.astype("f"))

    name, planted, missed = "", 0, 0
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if kernel := re.match(r"KERNEL\((\w+)|INLINE", line):
            name = kernel[1] or "pipeline"
        if not (fault := re.search(r"FAULT.*// (.*)", line)):
            continue
        planted += 1
        status, report = library.call(name, number, *arguments[name])
        if not (status and re.search(f"error: ({fault[1]})", report, re.DOTALL)):
            print(f"line {number} should give '{fault[1]}', and gave:\n{report}")
            missed += 1
    assert planted > 0
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
