"""Lays out the operands of tools.mlir with NumPy, and checks their product."""

import subprocess
import sys

import numpy as np

source, prefix = sys.argv[1:]
rng = np.random.default_rng(0)
a, b = (rng.integers(-9, 9, shape).astype(np.float32) for shape in [(16, 32), (32, 32)])
index = np.arange(b.size)
np.save(f"{prefix}.a.npy", a.reshape(4, 4, 4, 8).transpose(0, 2, 1, 3).ravel())
np.save(f"{prefix}.b.npy", b.ravel()[index ^ (index // 32 % 8 * 4)])
inputs = [f"--input={prefix}.{name}.npy" for name in "ab"]
subprocess.run(["tile-run", source, *inputs, f"--output={prefix}.c.npy"], check=True)
rows, columns = np.indices((16, 32))
expected = np.zeros(543, np.float32)
expected[rows + 17 * columns] = a @ b
np.testing.assert_array_equal(np.load(f"{prefix}.c.npy"), expected)
