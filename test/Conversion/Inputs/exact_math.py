"""Checks the math ops against libm itself, and the exact ones against NumPy."""

import ctypes
from collections.abc import Callable

import numpy as np
from library import Array, Library, apply, assert_same, elementwise

UNARY = """acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log
log10 log1p log2 round roundeven sin sinh sqrt tan tanh trunc"""
LIBM = [(f"math.{name}", name, 1) for name in UNARY.split()] + [
    ("math.absf", "fabs", 1),
    ("math.atan2", "atan2", 2),
    ("math.copysign", "copysign", 2),
    ("math.powf", "pow", 2),
    ("arith.remf", "fmod", 2),
    ("math.fma", "fma", 3),
]
TYPES = [("f64", np.float64, ()), ("vector<2xf32>", np.float32, (2,))]
V = "vector<2xf32>"
OTHERS: dict[str, tuple[str, str, Callable[[Array], Array]]] = {
    "rsqrt": (V, f"%y = math.rsqrt %x0 : {V}", lambda x: 1 / np.sqrt(x)),
    "clampf": (
        V,
        f"""%low = arith.constant dense<-1.0> : {V}
        %high = arith.constant dense<2.0> : {V}
        %y = math.clampf %x0 to [%low, %high] : {V}""",
        lambda x: np.clip(x, -1, 2),
    ),
    "fpowi": (
        V,
        f"""%power = arith.constant dense<-2> : vector<2xi64>
        %y = math.fpowi %x0, %power : {V}, vector<2xi64>""",
        lambda x: 1 / (x * x),
    ),
    "sincos": (V, f"%y, %cos = math.sincos %x0 : {V}", lambda x: call_libm("sin", x)),
}
CLASSES: dict[str, Callable[[Array], Array]] = {
    "isinf": np.isinf,
    "isnan": np.isnan,
    "isfinite": np.isfinite,
    "isnormal": lambda x: np.isfinite(x) & (abs(x) >= np.finfo(x.dtype).tiny),
}


def call_libm(name: str, *operands: Array) -> Array:
    is_single = operands[0].dtype == np.float32
    function = ctypes.CDLL("libm.so.6")[name + "f" * is_single]
    number = ctypes.c_float if is_single else ctypes.c_double
    function.restype, function.argtypes = number, [number] * len(operands)
    result: Array = np.vectorize(function, [operands[0].dtype])(*operands)
    return result


def make_operand(dtype: type, lanes: tuple[int, ...]) -> Array:
    special = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-40, 0.5, 2.5, -1.5, 1e30]
    numbers = np.concatenate(
        [special, random.uniform(-1, 1, 100), random.normal(0, 9, 100)]
    )
    return random.permutation(numbers).astype(dtype).reshape(-1, *lanes)


np.seterr(all="ignore")
random = np.random.default_rng(1)
source = elementwise("half", ["f16"], "f16", "%y = math.exp %x0 : f16")
for op, name, arity in LIBM:
    for t, _dtype, lanes in TYPES:
        body = f"%y = {op} {', '.join(f'%x{i}' for i in range(arity))} : {t}"
        source += elementwise(f"{name}{len(lanes)}", [t] * arity, t, body)
for name, (t, body, _oracle) in OTHERS.items():
    source += elementwise(name, [t], t, body)
for name in CLASSES:
    source += elementwise(name, ["f32"], "i1", f"%y = math.{name} %x0 : f32")
library = Library(source)

for _, name, arity in LIBM:
    for _, dtype, lanes in TYPES:
        operands = [make_operand(dtype, lanes) for _ in range(arity)]
        actual = apply(library, f"{name}{len(lanes)}", dtype, *operands)
        assert_same(name, actual, call_libm(name, *operands))
for name, (_, _, oracle) in OTHERS.items():
    x = make_operand(np.float32, (2,))
    assert_same(name, apply(library, name, np.float32, x), oracle(x))
for name, oracle in CLASSES.items():
    x = make_operand(np.float32, ())
    assert_same(name, apply(library, name, np.bool_, x), oracle(x))
x = make_operand(np.float16, ())
expected = call_libm("exp", x.astype(np.float32)).astype(np.float16)
assert_same("half", apply(library, "half", np.float16, x), expected)
