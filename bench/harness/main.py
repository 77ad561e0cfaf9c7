"""Times the kernels against other compilers and libraries, checking each result."""

import argparse
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from .compilers import COMPILER_PEERS, NotRun, Settings, as_written, build, tileir
from .contestant import Job, Outcome
from .kernels import Kernel, all_kernels, all_models
from .libraries import LIBRARY_PEERS, MODEL_PEERS
from .report import Result, render

_BENCH = Path(__file__).resolve().parent.parent
_PEER_GROUPS = {
    "all": [*COMPILER_PEERS, *LIBRARY_PEERS, *MODEL_PEERS],
    "compilers": [*COMPILER_PEERS],
    "libraries": LIBRARY_PEERS + MODEL_PEERS,
    "none": [],
}
_SECONDS_TO_FINISH = 900


def _environment(contestant: str, settings: Settings) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("OPENBLAS_", "MKL_"))
    }
    if contestant != "numpy":
        # NumPy only holds the arrays, and its idle threads would spin.
        environment["OPENBLAS_NUM_THREADS"] = "1"
    if contestant == "tileir":
        environment["PYTHONPATH"] = str(settings.build_folder / "python")
    if contestant.startswith("torch."):
        environment["TORCHINDUCTOR_CACHE_DIR"] = str(settings.cache / "inductor")
    return environment | {"OMP_NUM_THREADS": str(settings.threads)}


def _in_own_process(job: Job, settings: Settings) -> Outcome:
    try:
        done = subprocess.run(
            [sys.executable, "-m", "harness.contestant"],
            input=json.dumps(asdict(job)),
            cwd=_BENCH,
            env=_environment(job.contestant, settings),
            capture_output=True,
            text=True,
            timeout=_SECONDS_TO_FINISH + job.seconds,
        )
    except subprocess.TimeoutExpired:
        return Outcome(problem="did not finish")
    if done.returncode < 0:
        return Outcome(problem=f"died of {signal.Signals(-done.returncode).name}")
    if done.returncode:
        return Outcome(problem=done.stderr.strip().rpartition("\n")[2])
    return Outcome(**json.loads(done.stdout.splitlines()[-1]))


def _expected_results(kernel: Kernel, settings: Settings) -> Path:
    """What the C twin computes as written, kept from one run to the next."""
    settings = replace(settings, fast_math=False, threads=1)
    library = build("reference", as_written, kernel, settings).library
    path = library.with_suffix(".npz")
    if not path.exists() or path.stat().st_mtime < library.stat().st_mtime:
        partial = path.with_suffix(".partial.npz")
        job = Job(kernel.name, "reference", str(library), str(partial), False, 0)
        if problem := _in_own_process(job, settings).problem:
            raise NotRun(f"the reference for {kernel.name} failed: {problem}")
        partial.replace(path)
    return path


def _contest(job: Job, settings: Settings) -> Outcome:
    name = job.contestant
    if name in LIBRARY_PEERS or job.model_cache:
        if not settings.fast_math:
            return Outcome(problem="always reorders floats")
        return _in_own_process(job, settings)
    try:
        built = build(
            name, COMPILER_PEERS.get(name, tileir), Kernel(job.kernel), settings
        )
    except NotRun as error:
        return Outcome(problem=str(error))
    outcome = _in_own_process(replace(job, library=str(built.library)), settings)
    return replace(outcome, compile_seconds=built.seconds)


def _jobs(options: argparse.Namespace, settings: Settings) -> Iterator[Job]:
    def contestants(able: list[str]) -> list[str]:
        peers = (
            name for peer in options.peers for name in _PEER_GROUPS.get(peer, [peer])
        )
        return ["tileir", *(name for name in dict.fromkeys(peers) if name in able)]

    for model in options.models or []:
        cache = str(settings.cache / "models")
        for name in contestants(MODEL_PEERS):
            yield Job(model, name, None, "", options.fast_math, options.seconds, cache)
    for kernel in options.kernels:
        expected = str(_expected_results(Kernel(kernel), settings))
        for name in contestants([*COMPILER_PEERS, *LIBRARY_PEERS]):
            yield Job(kernel, name, None, expected, options.fast_math, options.seconds)


def _measure(options: argparse.Namespace) -> Iterator[Result]:
    for threads in options.threads:
        settings = Settings(options.build.resolve(), options.fast_math, threads)
        for job in _jobs(options, settings):
            outcome = _contest(job, settings)
            summary = outcome.problem or f"{outcome.milliseconds:.2f} ms"
            print(
                f"{job.kernel} x{threads} {job.contestant}: {summary}", file=sys.stderr
            )
            yield Result(job.kernel, job.contestant, threads, **asdict(outcome))


def _parse_options() -> argparse.Namespace:
    kernels = [kernel.name for kernel in all_kernels()]
    models = [model.name for model in all_models()]
    peers = [*_PEER_GROUPS, *dict.fromkeys(_PEER_GROUPS["all"])]
    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--kernels", nargs="+", choices=kernels, metavar="KERNEL")
    add("--models", nargs="*", metavar="MODEL", help=f"of {models}; by default all")
    add("--peers", nargs="+", choices=peers, default=["all"])
    add("--threads", nargs="+", type=int, default=[cores], metavar="COUNT")
    add("--fast-math", action=argparse.BooleanOptionalAction, default=True)
    add("--seconds", type=float, default=0.5, help="to spend timing each contestant")
    add("--json", type=Path, metavar="FILE", help="write every measurement here")
    add("--markdown", type=Path, metavar="FILE", help="write the tables here too")
    add("--build", type=Path, default=_BENCH.parent / "build", metavar="FOLDER")
    options = parser.parse_args()
    options.kernels = options.kernels or (kernels if options.models is None else [])
    if options.models == []:
        options.models = models
    for unknown in set(options.models or []) - set(models):
        parser.error(f"there is no model {unknown}")
    if min(options.threads) < 1:
        parser.error("a count of threads must be at least 1")
    if not (options.build / "CMakeCache.txt").exists():
        parser.error(f"TileIR is not built in {options.build}")
    return options


def main() -> int:
    options = _parse_options()
    try:
        results = list(_measure(options))
        tables = render(results)
        print(tables)
        if options.markdown:
            options.markdown.write_text(tables)
        if options.json:
            record = {
                "fast_math": options.fast_math,
                "results": [*map(asdict, results)],
            }
            options.json.write_text(json.dumps(record, indent=1) + "\n")
    except (NotRun, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return int(any(r.problem for r in results if r.contestant == "tileir"))
