"""Compares simulated kernels with the loops as written, on random loop nests.

usage: random_nests.py FOLDER FIRST STOP [--fast-math]
"""

import sys
from pathlib import Path

from fuzz import compare
from generate import generate
from simulate import build_reference, build_simulated, grids

BATCH = 20


def check_batch(folder: Path, seeds: range, fast_math: bool) -> int:
    programs = [generate(seed, fast_math) for seed in seeds]
    source, reference, ours = (
        folder / f"{name}{seeds[0]}.{kind}"
        for name, kind in [("in", "mlir"), ("reference", "so"), ("ours", "so")]
    )
    # A GPU has no sine.
    text = "\n".join(program.text for program in programs)
    source.write_text(text.replace("math.sin", "math.tanh"))
    build_reference(source, reference)
    build_simulated(source, ours, ["--target=sm_80", f"--fast-math={fast_math}"])
    failures = 0
    for grid in grids():
        for program in programs:
            if complaint := compare(program, reference, ours):
                print(f"seed {program.seed}, {grid}: {complaint}")
                failures += 1
    return failures


def main() -> int:
    folder, seeds = Path(sys.argv[1]), range(int(sys.argv[2]), int(sys.argv[3]))
    folder.mkdir(parents=True, exist_ok=True)
    failures = sum(
        check_batch(folder, seeds[start : start + BATCH], "--fast-math" in sys.argv)
        for start in range(0, len(seeds), BATCH)
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
