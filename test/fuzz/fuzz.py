#!/usr/bin/env python3
"""Compares tile-compile with upstream's plain lowering, on random loop nests.

The tools (ours, mlir-opt, mlir-translate and clang) are taken from PATH.
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from generate import generate
from index_map import IndexMap
from memory import Memory
from native import build_plainly, entry_point, run_tool
from program import Program

_SECONDS_TO_RUN = 120

# Steps of random schedules, by name.
_tried: Counter[str] = Counter()
_accepted: Counter[str] = Counter()
# What the last schedule does to arguments, by function and position.
_layouts: dict[str, dict[int, IndexMap]] = {}


def _difference(program: Program, expected: Memory, actual: Memory) -> str | None:
    for name, want in expected.regions.items():
        got = actual.regions[name]
        same = (want == got) | ((want != want) & (got != got))
        if not program.ignores_zero_signs:
            same &= (np.signbit(want) == np.signbit(got)) | (want != want)
        if not same.all():
            first = int(same.argmin())
            return (
                f"{np.count_nonzero(~same)} elements differ in the pages of {name}; "
                f"element {first} is {got[first]!r}, not {want[first]!r}"
            )
    return None


def compare(program: Program, reference: Path, ours: Path) -> str | None:
    expected, actual = Memory(program), Memory(program)
    expected.call(entry_point(reference, program.name))
    layouts = _layouts.get(program.name, {})
    if complaint := actual.call(entry_point(ours, program.name), layouts):
        return complaint
    return _difference(program, expected, actual)


def _in_child(check: Callable[[], str | None]) -> str | None:
    """The complaint of `check`, which may also crash or hang."""
    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(check()))
    child.start()
    child.join(_SECONDS_TO_RUN)
    if child.exitcode is None:
        child.kill()
        return "the call did not return"
    if child.exitcode < 0:
        return f"the call died of {signal.Signals(-child.exitcode).name}"
    return receiver.recv() if child.exitcode == 0 else "the check itself failed"


def _schedule_randomly(source: Path, flags: list[str], seed: int) -> str:
    """Writes a script for `source`, and returns the flag that applies it."""
    script = source.with_name("schedule.mlir")
    fast_math = str(int("--fast-math" in flags))
    done = run_tool("random-schedule", source, str(seed), fast_math)
    script.write_text(done.stdout)
    _layouts.clear()
    for step, rest in (line.split(maxsplit=1) for line in done.stderr.splitlines()):
        if step == "layout":
            layout = json.loads(rest)
            separators = [layout["separator"]] if layout["separator"] else None
            arguments = _layouts.setdefault(layout["function"], {})
            arguments[layout["position"]] = IndexMap(layout["map"], separators)
        else:
            accepted, tried = map(int, rest.split())
            _accepted[step] += accepted
            _tried[step] += tried
    return f"--schedule={script}"


def find_failures(
    programs: list[Program], flags: list[str], should_run: bool, schedule: int | None
) -> Iterator[tuple[Program, str]]:
    """Compiles `programs` as one module, and yields each that fails, with why."""
    with tempfile.TemporaryDirectory() as folder:
        source, reference, ours = (
            Path(folder, name) for name in ("in.mlir", "reference.so", "ours.so")
        )
        source.write_text("\n".join(program.text for program in programs))
        try:
            extra = [] if should_run else ["--emit=obj"]
            if schedule is not None:
                extra.append(_schedule_randomly(source, flags, schedule))
            run_tool("tile-compile", source, *flags, *extra, "-o", ours)
        except subprocess.CalledProcessError as error:
            if len(programs) == 1:
                yield programs[0], "tile-compile failed:\n" + error.stderr[:2000]
                return
            for half in (programs[::2], programs[1::2]):
                yield from find_failures(half, flags, should_run, schedule)
            return
        if not should_run:
            return
        build_plainly(source, reference)
        for program in programs:
            if complaint := _in_child(lambda p=program: compare(p, reference, ours)):
                yield program, complaint


def _parse_seeds(text: str) -> range:
    first, _, stop = text.partition(":")
    return range(int(first), int(stop) if stop else int(first) + 1)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("seeds", type=_parse_seeds, help="one seed, or FIRST:STOP")
    add("--fast-math", action="store_true", help="on programs that cannot round")
    add("--cpu", help="passed to tile-compile")
    add("--schedule", type=int, metavar="SEED", help="random, not automatic, schedules")
    add("--no-run", action="store_true", help="for a processor that this is not")
    add("--print", action="store_true", help="print the programs and stop")
    add("--batch", type=int, default=25, help="functions to a module")
    add("--save", type=Path, default=Path(), help="folder for failing functions")
    return parser.parse_args()


def main() -> int:
    options = _parse_options()
    flags = ["--fast-math"] * options.fast_math
    flags += [f"--cpu={options.cpu}"] if options.cpu else []
    failures = 0
    for start in range(0, len(options.seeds), options.batch):
        seeds = options.seeds[start : start + options.batch]
        programs = [generate(seed, options.fast_math) for seed in seeds]
        if options.print:
            print(*(program.text for program in programs), sep="\n")
            continue
        found = find_failures(programs, flags, not options.no_run, options.schedule)
        for program, complaint in found:
            failures += 1
            replay = " ".join(["fuzz.py", str(program.seed), *flags])
            if options.schedule is not None:
                replay += f" --schedule={options.schedule}"
            notes = [replay, *complaint.splitlines(), *Memory(program).describe()]
            options.save.mkdir(parents=True, exist_ok=True)
            path = options.save / f"{program.name}{''.join(flags)}.mlir"
            path.write_text("".join(f"// {note}\n" for note in notes) + program.text)
            print(f"seed {program.seed}: {complaint} (saved as {path})", flush=True)
    for step, tried in sorted(_tried.items()):
        print(f"{step}: {_accepted[step]} of {tried} accepted")
    if _tried:
        print(f"all steps: {_accepted.total() / _tried.total():.0%} accepted")
    if not options.print:
        print(f"{len(options.seeds) - failures} agreed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: the reference did not build:\n{error.stderr}")
