"""Runs cases.mlir, compiled, against NumPy, and accounts for every allocation.

usage: check.py LIBRARY
"""

import ctypes
import sys
from pathlib import Path

import numpy as np
from native import descriptor, entry_point

CASES = []


def case(*shapes):
    """Calls the function of the same name on arrays of `shapes`."""

    def register(twin):
        CASES.append((twin, shapes))
        return twin

    return register


@case((3, 5), (3, 5))
@case((0, 5), (0, 5))
def elementwise(a, b):
    return np.where(abs(a * b + a) < b, a * b, abs(a * b + a))


@case((5, 7), (7, 7), (7,))
def layers(x, w, bias):
    return np.maximum(x @ w + bias, 0) @ w.T


@case((6, 6), (6, 6))
def accumulate_into_argument(a, c):
    return c + a @ a


@case((4,), (4, 4))
def diagonal(v, m):
    return np.where(np.eye(4), v, m)


@case((4, 3), (4,))
@case((4, 0), (4,))
def last_column(m, v):
    return m[:, -1] if m.size else v


@case((3, 11))
def softmax(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


@case((5, 7))
def sum_of_squares(x):
    return (x * x).sum(1)


@case((5, 7))
def pack(x):
    padded = np.pad(x, (0, 1), constant_values=9)
    return padded.reshape(3, 2, 2, 4).transpose(2, 0, 1, 3), x


@case((5, 7), (2, 3, 2, 4))
def pack_dynamic(x, like):
    return pack(x)


@case((3, 7), (2, 10))
@case((0, 7), (2, 10))
def pad_and_concat(a, b):
    return np.concatenate([np.pad(a, [(1, 0), (2, 1)], constant_values=9), -b, b])


@case((6, 8))
def slices(x):
    updated = x.copy()
    updated[2:5, :4] = x[1::2, 1::2]
    return updated, x[1::2, 1::2].reshape(2, 6)


@case((3, 5))
def reshape(x):
    return -x.reshape(x.shape[::-1])


@case((4,))
def bitcast(x):
    return x.view(np.int32).astype(np.float32)


@case((9,))
def generate(x):
    return x - x[::-1]


@case((5, 7))
def gather_and_scatter(x):
    updated = x.copy()
    updated[:, [1, 4, 3]] = x[:, [6, 0, 2]]
    return x[:, [6, 0, 2]].T, updated


@case((4,))
def results_are_fresh(x):
    return x, -x, -x, -x.reshape(2, 2), -x[:2], np.arange(1, 5), np.array(3)


@case((4,), (4,), (0,))
@case((4,), (4,), (1,))
@case((4,), (4,), (6,))
def fibonacci(a, b, steps):
    for _ in steps:
        a, b = b, a + b
    return a, b


@case((6,))
def running_sum(x):
    return x.cumsum()


@case((5, 7))
def rows_in_parallel(x):
    return x * x


@case((2,))
@case((9,))
def grow(x):
    return x if len(x) >= 9 else grow(np.concatenate([x, x]))


@case((4,))
@case((9,))
def calls(x):
    return x[1::2] * (1 if len(x) < 6 else 3)


@case((4,))
def user_memrefs(x):
    return x * x + x


def check(library, twin, shapes):
    heap, rng = ctypes.CDLL(str(library)), np.random.default_rng(0)
    live = ctypes.c_long.in_dll(heap, "liveAllocations")
    inputs = [rng.integers(-9, 10, shape).astype(np.float32) for shape in shapes]
    originals = [array.copy() for array in inputs]
    expected = twin(*inputs)
    expected = expected if isinstance(expected, tuple) else (expected,)

    results = (ctypes.c_int64 * sum(3 + 2 * want.ndim for want in expected))()
    entry_point(library, twin.__name__)(results, *map(descriptor, inputs))
    assert all(map(np.array_equal, inputs, originals)), "an argument was written"
    assert live.value == len(expected), f"{live.value} allocations are live"

    fields, allocations = iter(results), set()
    for want in expected:
        allocated, aligned, offset = next(fields), next(fields), next(fields)
        shape = tuple(next(fields) for _ in want.shape)
        strides = tuple(4 * next(fields) for _ in want.shape)
        got = np.ctypeslib.as_array((ctypes.c_float * want.size).from_address(aligned))
        got = got.reshape(want.shape)
        assert (offset, shape) == (0, want.shape)
        assert strides == got.strides or not want.size, "a result is not dense"
        tolerance = 1e-5 if twin is softmax else 0
        np.testing.assert_allclose(got, want, rtol=tolerance)
        assert allocated not in allocations, "two results share a buffer"
        allocations.add(allocated)
        heap.__wrap_free(ctypes.c_void_p(allocated))


for twin, shapes in CASES:
    print(twin.__name__, *shapes, flush=True)
    check(Path(sys.argv[1]), twin, shapes)
