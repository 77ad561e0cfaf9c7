"""Compiles MLIR with tile-compile, and calls its plain entry points."""

import ctypes
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


class Library:
    def __init__(self, source: str, *options: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "library.so")
            command = ["tile-compile", *options, "-o", str(path)]
            subprocess.run(command, input=source, text=True, check=True)
            self.library = ctypes.CDLL(str(path))

    def call(self, name: str, *arguments: Array | int) -> None:
        """Passes each array by its address, and each number as 64 bits."""
        status = self.library["tileir_" + name](
            *(
                ctypes.c_int64(a)
                if isinstance(a, int)
                else a.ctypes.data_as(ctypes.c_void_p)
                for a in arguments
            )
        )
        assert status == 0, f"{name} returned {status}"


def assert_same(name: str, actual: Array, expected: Array) -> None:
    """Bit for bit, but for the payloads of NaNs."""
    np.testing.assert_array_equal(actual, expected, err_msg=name)
    if actual.dtype.kind == "f":
        signs = np.signbit(actual) == np.signbit(expected)
        assert (signs | np.isnan(actual)).all(), f"{name}: a zero has the wrong sign"


def elementwise(name: str, operands: list[str], result: str, body: str) -> str:
    """A function over arrays of one length; `body` makes %y of %x0, %x1..."""
    types = [f"memref<?x{element}>" for element in operands]
    parameters = "".join(f"%a{i}: {t}, " for i, t in enumerate(types))
    loads = "".join(
        f"%x{i} = memref.load %a{i}[%i] : {t}\n" for i, t in enumerate(types)
    )
    return f"""
func.func @{name}({parameters}%out: memref<?x{result}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?x{result}>
  scf.execute_region {{
    cf.br ^test(%c0 : index)
  ^test(%i: index):
    %more = arith.cmpi slt, %i, %n : index
    cf.cond_br %more, ^body, ^done
  ^body:
    {loads}
    {body}
    memref.store %y, %out[%i] : memref<?x{result}>
    %next = arith.addi %i, %c1 : index
    cf.br ^test(%next : index)
  ^done:
    scf.yield
  }}
  return
}}"""


def apply(
    library: Library, name: str, result: npt.DTypeLike, *operands: Array
) -> Array:
    """Calls a function from `elementwise`."""
    out = np.zeros(operands[0].shape, result)
    library.call(name, *(x for array in (*operands, out) for x in (array, len(array))))
    return out
