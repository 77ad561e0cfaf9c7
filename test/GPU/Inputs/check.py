"""Compares simulated kernels with the loops as written, for a file's functions.

usage: check.py FILE FOLDER [SCHEDULE]

Every run-time size of a call is the same, and takes awkward values in turn.
Arguments that may overlap are also given the same array.
"""

import ctypes
import itertools
import re
import sys
from pathlib import Path

import numpy as np
from native import descriptor, entry_point
from simulate import build_reference, build_simulated, grids

SIZES = [0, 1, 33, 67]
TYPES = {"f32": np.float32, "f64": np.float64, "i8": np.int8, "index": np.int64}


def call(
    library: Path, name: str, signature: str, size: int, overlaps: bool
) -> list[bytes]:
    """The result and all arguments after one call."""
    rng = np.random.default_rng(size)
    parameters, _, result = signature.partition("->")
    arrays: dict[str, np.ndarray] = {}
    arguments: list[object] = []
    for value, type in re.findall(r"(%\w+): (memref<\S*>(?: \{)?|\w+)", parameters):
        if not type.startswith("memref"):
            is_index = type == "index"
            arguments.append(ctypes.c_int64(size) if is_index else ctypes.c_float(0.3))
            continue
        *extents, element = re.findall(r"\?|\d+(?=x)|index|[fi]\d+", type[6:])
        shape = [size if extent == "?" else int(extent) for extent in extents]
        high = size if element == "index" else 4
        data = np.array(rng.uniform(0, high, shape), TYPES[element])
        key = type if overlaps and "{" not in type else value
        arguments.append(descriptor(arrays.setdefault(key, data)))
    function = entry_point(library, name)
    function.restype = ctypes.c_float if "f32" in result else None
    return [repr(function(*arguments)).encode()] + [
        array.tobytes() for array in arrays.values()
    ]


def main() -> int:
    source, folder = Path(sys.argv[1]), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    reference, ours = folder / "reference.so", folder / "ours.so"
    build_reference(source, reference)
    flags = ["--target=sm_90a", *(f"--schedule={path}" for path in sys.argv[3:])]
    build_simulated(source, ours, flags)

    functions = re.findall(
        r"func\.func @(\w+)\((.*?)\{\n", source.read_text(), re.DOTALL
    )
    assert functions
    failures = 0
    for grid in grids():
        for (name, signature), size, overlaps in itertools.product(
            functions, SIZES, [False, True]
        ):
            case = name, signature, size, overlaps
            if call(reference, *case) != call(ours, *case):
                print(f"{name} differs: {size=}, {overlaps=}, {grid}")
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
