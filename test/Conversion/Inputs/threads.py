"""Runs the functions of threads.mlir against NumPy."""

import sys
from pathlib import Path

import numpy as np
from library import Library, assert_same

library = Library(Path(sys.argv[1]).read_text(), *sys.argv[2:])

for shape in [
    (1, 1, 2),
    (2, 5, 9),
    (7, 4, 2),
    (3, 0, 5),
    (3, 4, 0),
    (1, 2, 50),
    (31, 47, 90),
    (1, 3, 50000),
]:
    for start in (0, 1, 6):
        actual, expected = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        library.call("strides", actual, *shape, start)
        expected[:, start::2, 1::3] = 1
        assert_same(f"strides {shape} {start}", actual, expected)

for rows, columns in [(1, 1), (0, 3), (5, 0), (31, 7), (131, 97)]:
    values = np.arange(rows * columns)
    library.call("scratch", values, rows, columns)
    assert_same("scratch", values, 2 * np.arange(rows * columns))

terms = np.random.default_rng(1).standard_normal(10000, np.float32)
total = np.zeros(1, np.float32)
library.call("ordered_sum", terms, len(terms), total)
assert_same("ordered_sum", total, np.cumsum(terms)[-1:])

count, sign, half = np.zeros(1, np.int64), np.ones(1, np.float32), np.zeros(1)
library.call("atomics", count, sign, half)
assert (count[0], sign[0], half[0]) == (999 * 11, -1, 999 * 11 / 2)
