"""An exported model matches PyTorch at any batch size, and frees what it allocates."""

import ctypes
import sys
from pathlib import Path

import numpy as np
import tileir


class Statistics(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]


def bytes_in_use():
    """Of glibc's heap, and of the blocks that it maps."""
    read = ctypes.CDLL(None).mallinfo2
    read.restype = Statistics
    fields = read().fields
    return fields[7] + fields[4]


source = Path(sys.argv[1])
data = np.load(source.with_suffix(".npz"))
for fast_math in False, True:
    forward = tileir.compile(source, fast_math=fast_math).forward
    for batch in 0, 1, 2, 37:
        rows = np.arange(batch) % len(data["x"])
        x = data["x"][rows]
        np.testing.assert_allclose(forward(x), data["y"][rows], rtol=1e-4, atol=1e-5)
    before = bytes_in_use()
    for _ in range(100):
        forward(x)
    assert bytes_in_use() - before < 10 * x.nbytes
