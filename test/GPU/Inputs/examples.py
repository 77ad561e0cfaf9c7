"""Runs an example of examples/gpu against NumPy, on aligned and ragged shapes.

Usage: examples.py FOLDER SCRATCH NAME [FLAGS OF TILE-RUN]

In the simulator, the first shapes must also be free of bank conflicts.
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

_RANDOM = np.random.default_rng(0)


def _draw(*shape, dtype=np.float16):
    return _RANDOM.standard_normal(shape).astype(dtype)


def _softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


# Each of these yields the arguments, with the expected result in its place.


def matmul():
    for m, n, k in [(136, 648, 328), (129, 7, 67), (5, 8, 0)]:
        a, b = _draw(m, k), _draw(k, n)
        yield [a, b, (a.astype(float) @ b).astype(np.float16)], 2


def transpose():
    for shape in [(132, 68), (67, 1)]:
        x = _draw(*shape, dtype=np.float32)
        yield [x, x.T.copy()], 1


def softmax():
    for shape in [(3, 3000), (2, 37)]:
        x = _draw(*shape, dtype=np.float32) * 10
        yield [x, _softmax(x.astype(float)).astype(np.float32)], 1


def attention():
    for heads, queries, keys, is_causal in [(1, 300, 210, 1), (2, 5, 131, 0)]:
        q, k, v = (_draw(heads, length, 128) for length in (queries, keys, keys))
        scores = q.astype(float) @ k.transpose(0, 2, 1) / np.sqrt(128)
        if is_causal:
            scores[:, np.triu(np.ones((queries, keys), bool), 1)] = -np.inf
        yield [q, k, v, (_softmax(scores) @ v).astype(np.float16), is_causal], 3


def int4():
    for m, n, groups in [(16, 136, 12), (3, 67, 2)]:
        x, scales = _draw(m, 128 * groups), _draw(groups, n)
        weights = _RANDOM.integers(-8, 8, (n, 128 * groups))
        shifts = np.array([0, 16, 4, 20, 8, 24, 12, 28])
        words = ((weights + 8).reshape(n, -1, 8) << shifts).sum(-1).astype(np.uint32)
        y = x @ (weights * scales.T.astype(float).repeat(128, 1)).T
        yield [x, words.view(np.int32), scales, y.astype(np.float16)], 3


def main():
    folder, scratch, name, *flags = sys.argv[1:]
    Path(scratch).mkdir(parents=True, exist_ok=True)
    for number, (arguments, result) in enumerate(globals()[name]()):
        expected = arguments[result]
        arguments[result] = np.zeros_like(expected)
        output = f"{scratch}/output.npy"
        command = ["tile-run", f"{folder}/{name}.mlir", f"--output={output}", *flags]
        for position, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                np.save(path := f"{scratch}/{position}.npy", argument)
                argument = path
            command.append(f"--input={argument}")
        is_profiled = number == 0 and "--simulate" in flags
        command += ["--profile"] * is_profiled
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        log = run.stdout + run.stderr
        assert run.returncode == 0, log
        if is_profiled:
            assert "no conflicts" in log and not re.search("[1-9]\\d* bank", log), log
        tolerance = 16 * np.finfo(expected.dtype).eps
        np.testing.assert_allclose(
            np.load(output), expected, tolerance, tolerance * np.abs(expected).mean()
        )


if __name__ == "__main__":
    main()
