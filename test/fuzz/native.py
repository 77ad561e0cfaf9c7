"""Builds MLIR with upstream's tools alone, and calls compiled code on arrays."""

import ctypes
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

# Not --arith-expand, whose maximumf takes -0 and +0 to be equal.
_PLAIN_LOWERING = [
    "--llvm-request-c-wrappers",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


def run_tool(*command: str | Path) -> subprocess.CompletedProcess[str]:
    """Raises CalledProcessError, which holds the output, if the tool fails."""
    return subprocess.run(command, check=True, capture_output=True, text=True)


def build_plainly(
    source: Path, library: Path, tuning: Sequence[str] = ("-O0", "-ffp-contract=off")
) -> None:
    """Compiles `source` as written, with none of TileIR's code."""
    lowered, llvm = library.with_suffix(".llvm.mlir"), library.with_suffix(".ll")
    run_tool("mlir-opt", source, *_PLAIN_LOWERING, "-o", lowered)
    run_tool("mlir-translate", "--mlir-to-llvmir", lowered, "-o", llvm)
    flags = [*tuning, "-shared", "-fPIC", "-w", "-Wl,-Bsymbolic"]
    run_tool("clang", *flags, llvm, "-lm", "-o", library)


def descriptor(array: np.ndarray, offset: int = 0) -> ctypes.Array:
    """MLIR's memref descriptor of `array`, its pointer `offset` elements early."""
    pointer = array.ctypes.data - offset * array.itemsize
    strides = [stride // array.itemsize for stride in array.strides]
    fields = [pointer, pointer, offset, *array.shape, *strides]
    return (ctypes.c_int64 * len(fields))(*fields)


def entry_point(library: Path, name: str):
    function = ctypes.CDLL(str(library.resolve()))["_mlir_ciface_" + name]
    function.restype = None
    return function
