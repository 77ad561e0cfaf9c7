"""Turns measurements into tables."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from .compilers import COMPILER_PEERS
from .libraries import LIBRARY_PEERS, MODEL_PEERS

Table = list[list[str]]


@dataclass
class Result:
    kernel: str
    contestant: str
    threads: int
    milliseconds: float | None
    compile_seconds: float | None
    problem: str | None


def _fastest(results: list[Result], among: Collection[str]) -> tuple[float, str] | None:
    return min(
        (
            (result.milliseconds, result.contestant)
            for result in results
            if result.contestant in among and result.milliseconds
        ),
        default=None,
    )


def _speed_table(results: list[Result]) -> Table:
    header = ["Kernel", "TileIR ms", "Best compiler", "ms", "Speed-up"]
    table = [[*header, "Best library", "ms", "Speed-up", "Over best"]]
    ratios: dict[int, list[float]] = defaultdict(list)  # by column
    for kernel in dict.fromkeys(result.kernel for result in results):
        entries = [result for result in results if result.kernel == kernel]
        ours = _fastest(entries, ["tileir"])
        row = [kernel, f"{ours[0]:.2f}" if ours else "-"]
        libraries = LIBRARY_PEERS + MODEL_PEERS
        groups = [[*COMPILER_PEERS], libraries, [*COMPILER_PEERS, *libraries]]
        for group in groups:
            best = _fastest(entries, group)
            if group is not groups[-1]:
                row += [best[1], f"{best[0]:.2f}"] if best else ["-", "-"]
            if ours and best:
                ratios[len(row)].append(best[0] / ours[0])
            row.append(f"{best[0] / ours[0]:.2f}" if ours and best else "-")
        table.append(row)
    means = ["Geometric mean"] + [""] * (len(table[0]) - 1)
    for column, values in ratios.items():
        means[column] = f"{statistics.geometric_mean(values):.2f}"
    return [*table, means]


def _compile_table(results: list[Result]) -> Table:
    seconds = defaultdict(list)
    for result in results:
        if result.compile_seconds is not None:
            seconds[result.contestant].append(result.compile_seconds)
    return [["Compiler", "Median s", "Longest s"]] + [
        [name, f"{statistics.median(times):.2f}", f"{max(times):.2f}"]
        for name, times in seconds.items()
    ]


def _problem_table(results: list[Result]) -> Table:
    kernels: dict[tuple[str, str], set[str]] = defaultdict(set)
    for result in results:
        if result.problem:
            kernels[result.contestant, result.problem].add(result.kernel)
    every = {result.kernel for result in results}
    return [["Contestant", "Reason", "Kernels"]] + [
        [*key, "all" if names == every else ", ".join(sorted(names))]
        for key, names in kernels.items()
    ]


def _sections(results: list[Result]) -> Iterator[tuple[str, Table]]:
    for threads in dict.fromkeys(result.threads for result in results):
        title = f"{threads} thread" + "s" * (threads > 1)
        yield title, _speed_table([r for r in results if r.threads == threads])
    yield "Compile times", _compile_table(results)
    yield "Not run", _problem_table(results)


def render(results: list[Result]) -> str:
    """Markdown, with columns padded so that it also reads well on a terminal."""
    lines = []
    for title, table in _sections(results):
        if len(table) == 1:
            continue
        widths = [max(map(len, column)) for column in zip(*table)]
        rows = [[cell.ljust(n) for cell, n in zip(row, widths)] for row in table]
        rows.insert(1, ["-" * width for width in widths])
        lines += [f"### {title}", "", *(f"| {' | '.join(row)} |" for row in rows), ""]
    return "\n".join(lines)
