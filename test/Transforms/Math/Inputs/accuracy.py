"""Measures tile-approximate-math against libm in long double.

usage: accuracy.py FOLDER CPU {libm|no-libm} [SAMPLES [FUNCTION...]]

With no-libm it takes the forms that a GPU gets, by default of the functions that differ.
"""

import ctypes
import itertools
import sys
from pathlib import Path

import numpy as np
from native import build_plainly, descriptor, entry_point, run_tool

# The errors in ulps that docs/math.md promises.
LIMITS = {"exp": 2.5, "exp2": 1.5, "expm1": 2.5, "log": 1.5, "log2": 2, "log10": 2.5}
LIMITS |= {"log1p": 2, "sinh": 3, "cosh": 2.5, "tanh": 3, "atanh": 3, "erf": 2.5}
LIMITS |= {"asinh": 2.5, "acosh": 3, "erfc": 5, "cbrt": 1, "powf": 2, "remf": 0}
LIMITS |= {
    "sin": 2,
    "cos": 2,
    "tan": 4,
    "asin": 2.5,
    "acos": 2,
    "atan": 2.5,
    "atan2": 2.5,
}
DIFFER_WITHOUT_LIBM = ["sin", "cos", "tan", "remf"]
BINARY = {"atan2": np.arctan2, "powf": np.power, "remf": np.fmod}
TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
LANES = 8


def function(name, element, lanes):
    memref = f"memref<?x{element}>"
    if lanes == 1:
        dialect, type, types = "memref", element, memref
    else:
        dialect, type = "vector", f"vector<{lanes}x{element}>"
        types = f"{memref}, {type}"
    op = "arith.remf" if name == "remf" else f"math.{name}"
    return f"""
func.func @{name}_{element}_{lanes}(%data: {memref}, %second: {memref}) {{
  %zero = arith.constant 0 : index
  %step = arith.constant {lanes} : index
  %size = memref.dim %data, %zero : {memref}
  scf.for %i = %zero to %size step %step {{
    %x = {dialect}.load %data[%i] : {types}
    %y = {dialect}.load %second[%i] : {types}
    %z = {op} {"%x, %y" if name in BINARY else "%x"} fastmath<afn,reassoc> : {type}
    {dialect}.store %z, %data[%i] : {types}
  }}
  return
}}"""


class LongDouble(ctypes.c_longdouble):
    """ctypes would round its base class to a Python float."""


def exact(name, first, second):
    if name in BINARY:
        return BINARY[name](first.astype(np.longdouble), second.astype(np.longdouble))
    if not name.startswith("erf"):
        spelling = "arc" + name[1:] if name[0] == "a" else name
        return getattr(np, spelling)(first.astype(np.longdouble))
    erf = ctypes.CDLL("libm.so.6")[name + "l"]
    erf.argtypes, erf.restype = [ctypes.c_longdouble], LongDouble
    return np.frombuffer(b"".join(bytes(erf(x)) for x in first.tolist()), np.longdouble)


def make_edges(dtype):
    info = np.finfo(dtype)
    largest = float(np.log(info.max))
    edges = [0, 0.5, 1, 2, 3, np.inf, info.max, info.tiny, info.smallest_subnormal]
    edges += [largest, largest + np.log(2), np.log(info.smallest_subnormal)]
    edges += [info.maxexp, 2.0**info.nmant, 2.0 ** (info.nmant + 1), 2**20, np.nan]
    edges = np.array(edges).astype(dtype)
    edges = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)])
    return np.concatenate([edges, -edges])


def make_inputs(dtype, count, rng):
    if dtype == np.float16:
        return np.arange(2**16, dtype=np.uint16).view(dtype)
    info = np.finfo(dtype)
    bits = np.frombuffer(rng.bytes(count * info.bits // 8), dtype)
    # NumPy's functions and libm's disagree on what a signalling NaN gives.
    parts = [make_edges(dtype), np.where(np.isnan(bits), np.nan, bits)]
    ranges = (0.5, 1, 2, 7, 25, 1.6 * float(np.log(info.max)))
    parts += [rng.uniform(-n, n, count) for n in ranges]
    # Next to multiples of pi / 2. Of all floats and doubles, these come closest.
    quarter = np.arccos(np.longdouble(0))
    parts += [rng.integers(1, 2**21, count) * quarter, np.arange(1, 400) * quarter]
    parts += [np.array([16367173 * 2.0**72, 6381956970095103 * 2.0**797])]
    inputs = np.concatenate([part.astype(dtype) for part in parts])
    return inputs[: len(inputs) // LANES * LANES]


def make_operands(name, dtype, count):
    rng = np.random.default_rng(0)
    first = make_inputs(dtype, count, rng)
    if name not in BINARY:
        return first, first
    pairs = [(first, rng.permutation(first))]
    pairs += [[grid.ravel() for grid in np.meshgrid(*[make_edges(dtype)] * 2)]]
    if name == "powf":
        # Integers, and the exponents that use up the whole range.
        base, reach = np.abs(first), 1.2 * float(np.log(np.finfo(dtype).max))
        pairs += [(first, rng.integers(-20, 20, first.size))]
        pairs += [(base, rng.uniform(-reach, reach, first.size) / np.log(base))]
    columns = (np.concatenate(column).astype(dtype) for column in zip(*pairs))
    quiet = [np.where(np.isnan(column), np.nan, column) for column in columns]
    return [np.resize(column, column.size + -column.size % LANES) for column in quiet]


def worst_error(actual, expected):
    """In ulps, and where. A wrong NaN, infinity or sign is infinitely wrong."""
    info, rounded = np.finfo(actual.dtype), expected.astype(actual.dtype)
    exponent = np.frexp(np.maximum(np.abs(expected), info.tiny))[1]
    ulp = np.ldexp(np.longdouble(1), exponent - 1 - info.nmant)
    errors = np.nan_to_num(np.abs(actual - expected) / ulp, nan=np.inf, posinf=np.inf)
    errors[~np.isfinite(rounded)] = np.inf
    errors[np.isinf(rounded) & (actual == rounded)] = 0
    errors[np.signbit(actual) != np.signbit(rounded)] = np.inf
    errors[np.isnan(rounded) & np.isnan(actual)] = 0
    return float(errors.max()), errors.argmax()


def main(folder, cpu, mode, count="3000", *names):
    has_libm = mode == "libm"
    names = names or (
        sorted(LIMITS.keys() - {"remf"}) if has_libm else DIFFER_WITHOUT_LIBM
    )
    Path(folder).mkdir(exist_ok=True)
    source, inlined, library = (
        Path(folder, n) for n in ("in.mlir", "out.mlir", "f.so")
    )
    variants = [(f, t, n) for f in names for t in TYPES for n in (1, LANES)]
    source.write_text("".join(itertools.starmap(function, variants)))
    option = f"--tile-approximate-math=no-libm={int(not has_libm)}"
    run_tool("tile-opt", source, option, "-o", inlined)
    assert has_libm or "afn" not in inlined.read_text()
    build_plainly(inlined, library, ["-O1", f"-march={cpu}"])

    failures = 0
    for (element, dtype), name in itertools.product(TYPES.items(), sorted(names)):
        first, second = make_operands(name, dtype, int(count))
        expected, worst = exact(name, first, second), (0.0, 0)
        for lanes in (1, LANES):
            actual = first.copy()
            run = entry_point(library, f"{name}_{element}_{lanes}")
            run(descriptor(actual), descriptor(second))
            worst = max(worst, worst_error(actual, expected))
        error, at = worst
        is_right = error <= min(LIMITS[name], 0.51 if element == "f16" else np.inf)
        failures += not is_right
        where = f"{first[at]!s}, {second[at]!s}" if name in BINARY else str(first[at])
        print(f"{name} {element}: {error:.2f} at {where}", "" if is_right else "WRONG")
    return failures


with np.errstate(all="ignore"):
    sys.exit(main(*sys.argv[1:]))
