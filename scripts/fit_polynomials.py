#!/usr/bin/env python3
"""Prints the constants in lib/Transforms/Math/Formats.cpp. Needs mpmath."""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp

_POINTS = 600


@dataclass
class Fit:
    """`weight` turns an error in `function` into a relative error of the result."""

    function: Callable[[mp.mpf], mp.mpf]
    weight: Callable[[mp.mpf], mp.mpf]
    start: mp.mpf
    stop: mp.mpf
    degree: int


def _extrema(errors: list[mp.mpf], count: int) -> list[int]:
    """Where `errors` peaks, with alternating signs."""
    peaks: list[int] = []
    for at, error in enumerate(errors):
        if not peaks or (error > 0) != (errors[peaks[-1]] > 0):
            peaks.append(at)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = at
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def minimax(fit: Fit) -> list[mp.mpf]:
    """Remez's exchange, on a grid that avoids the interval's ends and middle."""
    angles = (mp.pi * (i + 0.01) / (_POINTS - 0.98) for i in range(_POINTS))
    xs = [fit.start + (fit.stop - fit.start) * mp.sin(a / 2) ** 2 for a in angles]
    ys, weights = [*map(fit.function, xs)], [*map(fit.weight, xs)]
    count = fit.degree + 2
    peaks = [round((_POINTS - 1) * (i + 0.3) / (count - 0.4)) for i in range(count)]
    for _ in range(12):
        rows = [
            [xs[at] ** k for k in range(fit.degree + 1)] + [(-1) ** n / weights[at]]
            for n, at in enumerate(peaks)
        ]
        *coefficients, _ = mp.lu_solve(mp.matrix(rows), [ys[at] for at in peaks])
        values = (mp.polyval(coefficients[::-1], x) for x in xs)
        peaks = _extrema([(v - y) * w for v, y, w in zip(values, ys, weights)], count)
    return list(coefficients)


def _fits(degrees: list[int], erf_limit: int) -> dict[str, Fit]:
    ln2 = mp.log(2) * 1.001
    exp, expm1, log, erf_small, erf_large = degrees

    def erf_ratio(z: mp.mpf) -> mp.mpf:
        return mp.erf(mp.sqrt(z)) / mp.sqrt(z)

    return {
        "exp": Fit(
            lambda r: mp.expm1(r) / r, lambda r: abs(r) / mp.exp(r), -ln2, ln2, exp
        ),
        "expm1": Fit(
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 / abs(mp.expm1(r)),
            -ln2 / 2,
            ln2 / 2,
            expm1,
        ),
        "log": Fit(
            lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z,
            lambda z: z / 2,
            0,
            (3 - 2 * mp.sqrt(2)) ** 2 * 1.001,
            log,
        ),
        "erfSmall": Fit(
            lambda z: erf_ratio(z) - 1, lambda z: 1 / erf_ratio(z), 0, 1, erf_small
        ),
        "erfLarge": Fit(
            lambda t: mp.log(mp.erfc(t + 1)),
            lambda t: mp.erfc(t + 1) / mp.erf(t + 1),
            0,
            erf_limit - 1,
            erf_large,
        ),
    }


def _tail(function: Callable[[mp.mpf], mp.mpf], stop: mp.mpf, degree: int) -> Fit:
    """P, where the odd `function` is x + x^3 P(x^2) from 0 to `stop`."""

    def ratio(z: mp.mpf) -> mp.mpf:
        return function(mp.sqrt(z)) / mp.sqrt(z)

    return Fit(lambda z: (ratio(z) - 1) / z, lambda z: z / ratio(z), 0, stop**2, degree)


def _circular_fits(degrees: list[int]) -> dict[str, Fit]:
    sin, cos, asin, atan = degrees
    eighth = mp.pi / 4 * 1.001
    return {
        "sin": _tail(mp.sin, eighth, sin),
        "cos": Fit(
            lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
            lambda z: z**2 / mp.cos(mp.sqrt(z)),
            0,
            eighth**2,
            cos,
        ),
        "asin": _tail(mp.asin, mp.mpf(0.5), asin),
        "atan": _tail(mp.atan, mp.mpf(1), atan),
    }


def _erfc_fit(degree: int, limit: float) -> dict[str, Fit]:
    def scaled(q: mp.mpf) -> mp.mpf:
        x = 3 * (1 + q) / (1 - q)
        return (1 + 2 * x) * mp.exp(x**2) * mp.erfc(x)

    start, stop = ((mp.mpf(x) - 3) / (x + 3) for x in (0.5, limit))
    fit = Fit(lambda q: scaled(q) - 1, lambda q: 1 / scaled(q), start, stop, degree)
    return {"erfc": fit}


def _precise_log_fit() -> dict[str, Fit]:
    def rest(z: mp.mpf) -> mp.mpf:
        return ((2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z - mp.mpf(2) / 3) / z

    stop = (3 - 2 * mp.sqrt(2)) ** 2 * 1.001
    return {"preciseLog": Fit(rest, lambda z: z**2 / 2, 0, stop, 7)}


def _print_pi() -> None:
    with mp.workprec(1400):
        bits = int(2 / mp.pi * 2 ** (64 * 19))
        words = (f"{(bits >> 64 * n) % 2**64:#018x}" for n in reversed(range(20)))
        print(f"constexpr uint64_t kTwoOverPiBits[] = {{{', '.join(words)}}};")
        rest, parts = mp.pi / 2, []
        for precision in (33, 33, 33, 53):
            with mp.workprec(precision):
                parts.append(+rest)
            rest -= parts[-1]
        numbers = ", ".join(float(part).hex() for part in parts)
        print(f"constexpr double kHalfPiParts[] = {{{numbers}}};")


def main() -> None:
    mp.mp.dps = 60
    single = _fits([6, 4, 2, 5, 5], erf_limit=4)
    single |= _circular_fits([2, 2, 4, 7]) | _erfc_fit(8, 10.5)
    double = _fits([12, 9, 6, 11, 17], erf_limit=6)
    double |= _circular_fits([5, 5, 12, 19]) | _erfc_fit(20, 27.5) | _precise_log_fit()
    formats = [("Single", 9, single), ("Double", 17, double)]
    for suffix, digits, fits in formats:
        for name, fit in fits.items():
            numbers = ", ".join(mp.nstr(c, digits) for c in minimax(fit))
            print(
                f"constexpr double k{name[0].upper()}{name[1:]}{suffix}[] = {{{numbers}}};"
            )
    _print_pi()


if __name__ == "__main__":
    main()
