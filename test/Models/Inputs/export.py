"""Writes small versions of bench/models here, with what PyTorch makes of an input.

Run it with PyTorch and torch-mlir installed; the tests need neither.
"""

import runpy
import sys
from pathlib import Path

import numpy as np
import torch

HERE = Path(__file__).resolve().parent
BENCH = HERE.parents[2] / "bench"
sys.path.insert(0, str(BENCH))

from harness.with_models import export  # noqa: E402

SMALL = {
    "mlp": ((7,), (5, 7)),
    "convolution": ((5,), (3, 5, 9, 11)),
    "transformer": ((12, 2), (3, 10, 12)),
}

for name, (sizes, shape) in SMALL.items():
    torch.manual_seed(0)
    build = runpy.run_path(str(BENCH / "models" / f"{name}.py"))["build"]
    module, x = build(*sizes).eval().requires_grad_(False), torch.randn(shape)
    (HERE / f"{name}.mlir").write_text(export(module, x, is_dynamic=True))
    np.savez(HERE / f"{name}.npz", x=x.numpy(), y=module(x).numpy())
