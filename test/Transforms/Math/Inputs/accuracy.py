"""Measures tile-approximate-math against libm in long double.

usage: accuracy.py FOLDER CPU [SAMPLES]
"""

import ctypes
import sys
from pathlib import Path

import numpy as np
from native import build_plainly, descriptor, entry_point, run_tool

# The errors in ulps that docs/math.md promises.
LIMITS = {"exp": 2.5, "exp2": 1.5, "expm1": 2.5, "log": 1.5, "log2": 2, "log10": 2.5}
LIMITS |= {"log1p": 2, "sinh": 3, "cosh": 2.5, "tanh": 3, "atanh": 3, "erf": 2.5}
TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
LANES = 8


def function(name, element, lanes):
    memref = f"memref<?x{element}>"
    if lanes == 1:
        dialect, type, types = "memref", element, memref
    else:
        dialect, type = "vector", f"vector<{lanes}x{element}>"
        types = f"{memref}, {type}"
    return f"""
func.func @{name}_{element}_{lanes}(%data: {memref}) {{
  %zero = arith.constant 0 : index
  %step = arith.constant {lanes} : index
  %size = memref.dim %data, %zero : {memref}
  scf.for %i = %zero to %size step %step {{
    %x = {dialect}.load %data[%i] : {types}
    %y = math.{name} %x fastmath<fast> : {type}
    {dialect}.store %y, %data[%i] : {types}
  }}
  return
}}"""


class LongDouble(ctypes.c_longdouble):
    """ctypes would round its base class to a Python float."""


def exact(name, inputs):
    if name != "erf":
        return getattr(np, name.replace("atanh", "arctanh"))(
            inputs.astype(np.longdouble)
        )
    erf = ctypes.CDLL("libm.so.6").erfl
    erf.argtypes, erf.restype = [ctypes.c_longdouble], LongDouble
    return np.frombuffer(
        b"".join(bytes(erf(x)) for x in inputs.tolist()), np.longdouble
    )


def make_inputs(dtype, count):
    if dtype == np.float16:
        return np.arange(2**16, dtype=np.uint16).view(dtype)
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    largest = float(np.log(info.max))
    edges = [0, 1, 2, np.inf, np.nan, info.max, info.tiny, info.smallest_subnormal]
    edges += [
        largest,
        largest + np.log(2),
        info.maxexp,
        np.log(info.smallest_subnormal),
    ]
    edges = np.array(edges, dtype)
    edges = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)])
    parts = [edges, -edges, np.frombuffer(rng.bytes(count * info.bits // 8), dtype)]
    parts += [rng.uniform(-n, n, count) for n in (0.5, 1, 2, 7, 25, 1.6 * largest)]
    inputs = np.concatenate([part.astype(dtype) for part in parts])
    return inputs[: len(inputs) // LANES * LANES]


def worst_error(inputs, actual, expected):
    """In ulps. A wrong NaN, infinity or sign is infinitely wrong."""
    info, rounded = np.finfo(actual.dtype), expected.astype(actual.dtype)
    exponent = np.frexp(np.maximum(np.abs(expected), info.tiny))[1]
    ulp = np.ldexp(np.longdouble(1), exponent - 1 - info.nmant)
    errors = np.nan_to_num(np.abs(actual - expected) / ulp, nan=np.inf, posinf=np.inf)
    errors[~np.isfinite(rounded)] = np.inf
    errors[np.isinf(rounded) & (actual == rounded)] = 0
    errors[np.signbit(actual) != np.signbit(rounded)] = np.inf
    errors[np.isnan(rounded) & np.isnan(actual)] = 0
    return float(errors.max()), inputs[errors.argmax()]


def main(folder, cpu, count="10000"):
    Path(folder).mkdir(exist_ok=True)
    source, inlined, library = (
        Path(folder, n) for n in ("in.mlir", "out.mlir", "f.so")
    )
    source.write_text(
        "".join(function(f, t, n) for f in LIMITS for t in TYPES for n in (1, LANES))
    )
    run_tool("tile-opt", source, "--tile-approximate-math", "-o", inlined)
    assert not any(f"math.{name} " in inlined.read_text() for name in LIMITS)
    build_plainly(inlined, library, ["-O1", f"-march={cpu}"])

    failures = 0
    for element, dtype in TYPES.items():
        inputs = make_inputs(dtype, int(count))
        for name, limit in LIMITS.items():
            scalars, vectors = inputs.copy(), inputs.copy()
            entry_point(library, f"{name}_{element}_1")(descriptor(scalars))
            entry_point(library, f"{name}_{element}_{LANES}")(descriptor(vectors))
            error, at = worst_error(inputs, vectors, exact(name, inputs))
            is_right = error <= (0.51 if element == "f16" else limit)
            is_right &= np.array_equal(scalars, vectors, equal_nan=True)
            failures += not is_right
            print(
                f"{name} {element}: {error:.2f} at {at!s}", "" if is_right else "WRONG"
            )
    return failures


with np.errstate(all="ignore"):
    sys.exit(main(*sys.argv[1:]))
