"""Checks narrow floats against tables made from the formats' definitions."""

from dataclasses import dataclass

import numpy as np
from library import Array, Library, apply, assert_same, elementwise


@dataclass
class Format:
    name: str
    exponent_bits: int
    mantissa_bits: int
    bias: int
    # The NaNs: "ieee" (with infinities), "top" (all ones), "zero" (for -0), or "none".
    nans: str

    def values(self) -> Array:
        """The number that each code stands for."""
        steps, exponents = 1 << self.mantissa_bits, 1 << self.exponent_bits
        exponent, mantissa = np.divmod(np.arange(exponents * steps), steps)
        scale = 2.0 ** (np.maximum(exponent, 1) - self.bias)
        positive = ((exponent > 0) + mantissa / steps) * scale
        if self.nans == "ieee":
            positive[-steps:] = [np.inf] + [np.nan] * (steps - 1)
        elif self.nans == "top":
            positive[-1] = np.nan
        values = np.concatenate([positive, -positive])
        if self.nans == "zero":
            values[len(positive)] = np.nan
        return values

    def finite(self) -> Array:
        values = self.values()
        positive = values[: len(values) // 2]
        return positive[np.isfinite(positive)]

    def round(self, x: Array) -> Array:
        finite = self.finite()
        ladder = np.append(finite, 2 * finite[-1] - finite[-2])
        above = np.clip(np.searchsorted(ladder, abs(x)), 1, len(finite))
        middle = (ladder[above - 1] + ladder[above]) / 2
        is_down = (abs(x) < middle) | ((abs(x) == middle) & (above % 2 == 1))
        overflow = {"ieee": np.inf, "none": finite[-1]}.get(self.nans, np.nan)
        rounded = np.copysign(np.append(finite, overflow)[above - is_down], x)
        return np.where(
            np.isnan(x), x, rounded + 0.0 if self.nans == "zero" else rounded
        )


FORMATS = [
    Format("bf16", 8, 7, 127, "ieee"),
    Format("f16", 5, 10, 15, "ieee"),
    Format("f8E5M2", 5, 2, 15, "ieee"),
    Format("f8E3M4", 3, 4, 3, "ieee"),
    Format("f8E4M3FN", 4, 3, 7, "top"),
    Format("f8E4M3FNUZ", 4, 3, 8, "zero"),
    Format("f8E5M2FNUZ", 5, 2, 16, "zero"),
    Format("f6E3M2FN", 3, 2, 3, "none"),
    Format("f4E2M1FN", 2, 1, 1, "none"),
]
MODES = ["upward", "downward", "toward_zero", "to_nearest_away"]


def write_source(t: str) -> str:
    return "".join(
        [
            elementwise(f"extend_{t}", [t], "f64", f"%y = arith.extf %x0 : {t} to f64"),
            elementwise(
                f"from_f32_{t}", ["f32"], t, f"%y = arith.truncf %x0 : f32 to {t}"
            ),
            elementwise(
                f"from_f64_{t}", ["f64"], t, f"%y = arith.truncf %x0 : f64 to {t}"
            ),
            elementwise(
                f"from_i64_{t}", ["i64"], t, f"%y = arith.sitofp %x0 : i64 to {t}"
            ),
            elementwise(
                f"square_plus_{t}",
                [t, t],
                t,
                f"%p = arith.mulf %x0, %x0 : {t}\n%y = arith.addf %p, %x1 : {t}",
            ),
        ]
    )


def check_format(library: Library, form: Format) -> None:
    t, values, finite = form.name, form.values(), form.finite()
    bits = np.uint16 if len(values) > 256 else np.uint8
    codes = np.arange(len(values)).astype(bits)
    assert_same(t, apply(library, f"extend_{t}", np.float64, codes), values)

    def run(name: str, *operands: Array) -> Array:
        result: Array = values[
            apply(library, f"{name}_{t}", bits, *operands) % np.int64(len(values))
        ]
        return result

    # Every number, every tie, and their neighbours.
    ladder = np.append(finite, 2 * finite[-1] - finite[-2])
    edges = np.concatenate([ladder, (ladder[1:] + ladder[:-1]) / 2, [1e38, np.inf]])
    for name, wide in (("from_f32", np.float32), ("from_f64", np.float64)):
        x: Array = edges.astype(wide)
        x = np.concatenate([x, np.nextafter(x, wide(0)), np.nextafter(x, wide(np.inf))])
        x = np.concatenate([x, -x, np.array([np.nan] * (form.nans != "none"), wide)])
        assert_same(f"{t} {name}", run(name, x), form.round(x.astype(np.float64)))

    whole = np.arange(-600, 600)
    assert_same(
        f"{t} from i64", run("from_i64", whole), form.round(whole.astype(np.float64))
    )
    if t == "bf16":
        just_over_a_tie = np.array([2**60 + 2**52 + 1])
        assert run("from_i64", just_over_a_tie)[0] == 2.0**60 + 2.0**53

    others = np.random.default_rng(1).permutation(codes)
    expected = form.round(form.round(values * values) + values[others])
    assert_same(f"{t} arithmetic", run("square_plus", codes, others), expected)


def check_rounding_modes(library: Library) -> None:
    x = np.array([1 + 2**-30, -1 - 2**-30, 1 - 2**-30, 1 + 2**-24, 1e300, -1e-300, 2.0])
    up, down, largest, tiny = 1 + 2**-23, 1 - 2**-24, 2.0**128 - 2.0**104, 2.0**-149
    expected = [
        [up, -1, 1, up, np.inf, -0.0, 2],
        [1, -up, down, 1, largest, -tiny, 2],
        [1, -1, down, 1, largest, -0.0, 2],
        [1, -1, 1, up, np.inf, -0.0, 2],
    ]
    for mode, wanted in zip(MODES, expected, strict=True):
        assert_same(
            mode, apply(library, mode, np.float32, x), np.array(wanted, np.float32)
        )


np.seterr(all="ignore")
source = "".join(write_source(form.name) for form in FORMATS) + "".join(
    elementwise(mode, ["f64"], "f32", f"%y = arith.truncf %x0 {mode} : f64 to f32")
    for mode in MODES
)
compiled = Library(source)
for each in FORMATS:
    check_format(compiled, each)
check_rounding_modes(compiled)
