"""The kernels: NAME.mlir and its twin NAME.c, each defining the function NAME."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

FOLDER = Path(__file__).resolve().parent.parent / "kernels"

_STATIC_MEMREF = re.compile(r"%\w+: memref<((?:\d+x)*)(bf|f|i)(\d+)>")
_ALIGNMENT = 64
# NumPy has no bf16, so such an array holds the bits.
_NUMPY_KINDS = {"bf": "u", "f": "f", "i": "i"}


@dataclass(frozen=True)
class Kernel:
    name: str

    @property
    def mlir(self) -> Path:
        return FOLDER / f"{self.name}.mlir"

    @property
    def c(self) -> Path:
        return FOLDER / f"{self.name}.c"

    def signature(self) -> list[tuple[list[int], np.dtype[Any]]]:
        found = re.search(
            rf"func\.func @{self.name}\((.*?)\)", self.mlir.read_text(), re.S
        )
        parameters = _STATIC_MEMREF.findall(found[1]) if found else []
        if not found or len(parameters) != found[1].count("%"):
            raise ValueError(
                f"{self.mlir} must define @{self.name}, on memrefs of static shape"
            )
        return [
            (
                [int(n) for n in shape.split("x")[:-1]],
                np.dtype(f"{_NUMPY_KINDS[kind]}{int(bits) // 8}"),
            )
            for shape, kind, bits in parameters
        ]

    def arguments(self) -> list[Array]:
        """Random arrays, the same in every process, aligned to cache lines."""
        rng = np.random.default_rng(0)
        arrays = []
        for shape, dtype in self.signature():
            size = math.prod(shape) * dtype.itemsize
            raw = np.empty(size + _ALIGNMENT, np.uint8)
            start = -raw.ctypes.data % _ALIGNMENT
            array = raw[start : start + size].view(dtype).reshape(shape)
            if dtype.kind == "f":
                array[...] = rng.uniform(-1, 1, shape)
            elif dtype.kind == "u":
                array[...] = rng.uniform(-1, 1, shape).astype("f4").view("u4") >> 16
            else:
                array[...] = rng.integers(-100, 100, shape)
            arrays.append(array)
        return arrays


def all_kernels() -> list[Kernel]:
    return [Kernel(path.stem) for path in sorted(FOLDER.glob("*.mlir"))]


@dataclass(frozen=True)
class Model:
    """models/NAME.py, or as NAME-dynamic the same with a batch of any size."""

    name: str

    @property
    def is_dynamic(self) -> bool:
        return self.name.endswith("-dynamic")

    @property
    def path(self) -> Path:
        return FOLDER.with_name("models") / f"{self.name.removesuffix('-dynamic')}.py"


def all_models() -> list[Model]:
    paths = sorted(FOLDER.with_name("models").glob("*.py"))
    return [Model(path.stem + kind) for path in paths for kind in ("", "-dynamic")]
