"""Measures the CPU time that tile-simplify adds to tile-opt, on long chains.

usage: simplify_scaling.py TILE_OPT LENGTH...
"""

import resource
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "test" / "Simplify" / "Inputs"))
from chains import KINDS, write_chain

RUNS = 3


def measure(command: list[str], source: str) -> float:
    """The least CPU time of a few runs, in milliseconds."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(RUNS):
        start = spent()
        subprocess.run(
            command, input=source, text=True, stdout=subprocess.DEVNULL, check=True
        )
        times.append(1000 * (spent() - start))
    return min(times)


def main() -> None:
    command, lengths = [sys.argv[1], "--mlir-disable-threading"], sys.argv[2:]
    print(f"| Chain | {' | '.join(lengths)} |\n|---{'|---' * len(lengths)}|")
    for kind in KINDS:
        sources = [write_chain(kind, int(length)) for length in lengths]
        times = [
            measure([*command, "--tile-simplify"], s) - measure(command, s)
            for s in sources
        ]
        print(f"| {kind} | {' | '.join(f'{time:.0f}' for time in times)} |", flush=True)


if __name__ == "__main__":
    main()
