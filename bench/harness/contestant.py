"""Checks and times one contestant on one kernel, in a process of its own.

Reads a Job on stdin and prints an Outcome, both as JSON.
"""

import ctypes
import json
import statistics
import sys
import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from . import libraries
from .compilers import NotRun
from .kernels import Array, Kernel, Model

# Of the largest expected magnitude, by the size of a float in bytes.
_TOLERANCE = {2: 1e-2, 4: 1e-4, 8: 1e-11}
_FEWEST_RUNS = 5


@dataclass
class Job:
    kernel: str
    contestant: str
    library: str | None  # None for a Python library
    expected: str  # an .npz file, which the contestant "reference" writes
    fast_math: bool
    seconds: float
    model_cache: str | None = None  # a folder, if `kernel` names a model


@dataclass
class Outcome:
    milliseconds: float | None = None
    compile_seconds: float | None = None
    problem: str | None = None


def _bind(job: Job, arguments: list[Array]) -> Callable[[], Any]:
    if job.library is None:
        return libraries.bind(job.contestant, job.kernel, arguments)
    is_ours = job.contestant == "tileir"
    function = ctypes.CDLL(job.library)[("tileir_" if is_ours else "") + job.kernel]
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in arguments]

    def call() -> None:
        status = function(*pointers)
        if is_ours and status:
            raise NotRun(f"returned status {status}")

    return call


def _record(job: Job) -> None:
    """Saves the arguments that the kernel writes, and whether it also reads them."""
    kernel = Kernel(job.kernel)
    arguments = kernel.arguments()
    call = _bind(job, arguments)
    call()
    written = {
        str(position): after.copy()
        for position, (before, after) in enumerate(zip(kernel.arguments(), arguments))
        if not np.array_equal(before, after)
    }
    call()
    updated = [p for p in written if not np.array_equal(written[p], arguments[int(p)])]
    np.savez(
        job.expected, allow_pickle=False, updated=np.array(updated, int), **written
    )


def _verify(
    actual: Sequence[Array], expected: Sequence[Array], fast_math: bool
) -> None:
    for got, want in zip(actual, expected, strict=True):
        if fast_math and want.dtype.kind == "f":
            slack = _TOLERANCE[want.itemsize] * np.abs(want).max()
            is_right = got.shape == want.shape and np.abs(got - want).max() <= slack
        else:
            is_right = got.tobytes() == want.tobytes()
        if not is_right:
            raise NotRun("wrong result")


def _median_seconds(time_call: Callable[[], float], job: Job) -> float:
    times: list[float] = []
    while len(times) < _FEWEST_RUNS or sum(times) < job.seconds:
        times.append(time_call())
    return statistics.median(times)


def _measure_model(job: Job, cache: Path) -> Outcome:
    try:
        from .with_models import bind

        call, expected, compile_seconds = bind(job.contestant, Model(job.kernel), cache)
    except ModuleNotFoundError as error:
        raise NotRun(f"{error.name} is not installed") from error
    _verify([np.asarray(call())], [expected], job.fast_math)
    median = _median_seconds(lambda: timeit.timeit(call, number=1), job)
    return Outcome(1000 * median, compile_seconds)


def _measure(job: Job) -> Outcome:
    arguments = Kernel(job.kernel).arguments()
    expected = dict(np.load(job.expected))
    # Repeated updates would drift towards infinities or subnormals.
    originals = [(arguments[p], arguments[p].copy()) for p in expected.pop("updated")]
    call = _bind(job, arguments)

    def timed_call() -> tuple[float, Any]:
        for array, original in originals:
            array[...] = original
        start = time.perf_counter()
        result = call()
        return time.perf_counter() - start, result

    first_seconds, result = timed_call()
    if result is None:
        result = tuple(arguments[int(position)] for position in expected)
    results = result if isinstance(result, tuple) else (result,)
    _verify([np.asarray(r) for r in results], [*expected.values()], job.fast_math)

    median = _median_seconds(lambda: timed_call()[0], job)
    is_jit = job.contestant == "torch.compile"
    return Outcome(1000 * median, first_seconds - median if is_jit else None)


def main() -> None:
    job, outcome = Job(**json.load(sys.stdin)), Outcome()
    try:
        if job.contestant == "reference":
            _record(job)
        elif job.model_cache:
            outcome = _measure_model(job, Path(job.model_cache))
        else:
            outcome = _measure(job)
    except NotRun as error:
        outcome.problem = str(error)
    print(json.dumps(asdict(outcome)))


if __name__ == "__main__":
    main()
