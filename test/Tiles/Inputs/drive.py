"""Runs tile programs with tile-run, and compares them with NumPy.

Usage: drive.py FILE SCRATCH [FLAGS OF TILE-RUN]

Lines of `// -----` divide FILE into cases, and the part before the first goes in
front of each. A case has one public function, and comments:

    // NUMPY: Y[:] = X.T     statements that do to the arguments what it does
    // WITH: X=3x5 n=2       run-time shapes and numbers; each line is one run

Arrays start as small random integers, so that sums are exact in any order.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

_TYPES = {"i1": "bool", "index": "int64", "f16": "float16", "f32": "float32"}
_TYPES |= {"f64": "float64"} | {f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)}


def _make_arguments(signature: str, given: dict[str, str]) -> dict[str, Any]:
    random = np.random.default_rng(0)
    arguments: dict[str, Any] = {}
    pattern = r"%(\w+): (memref<)?((?:[\d?]+x)*)(\w+)"
    for name, is_array, shape, element in re.findall(pattern, signature):
        if not is_array:
            arguments[name] = int(given[name])
            continue
        sizes = [int(size) for size in re.findall(r"\d+", given.get(name, shape))]
        arguments[name] = random.integers(-4, 5, sizes).astype(_TYPES[element])
    return arguments


def _run(case: str, setting: str, scratch: Path, flags: list[str]) -> None:
    ((entry, signature),) = re.findall(r"func.func @(\w+)\((.*?)\) {", case, re.DOTALL)
    given = dict(re.findall(r"(\w+)=(\S+)", setting))
    arguments = _make_arguments(signature, given)
    (scratch / "case.mlir").write_text(case)
    command = ["tile-run", str(scratch / "case.mlir"), *flags]
    for name, value in arguments.items():
        if isinstance(value, np.ndarray):
            np.save(scratch / f"{name}.npy", value)
            value = scratch / f"{name}.npy"
        command.append(f"--input={value}")

    statements = re.findall(r"// NUMPY: (.*)", case)
    written = [n for n in arguments if any(s.startswith(n + "[") for s in statements)]
    assert written, f"{entry} expects nothing"
    command += [f"--output={scratch}/{name}.out.npy" for name in written]
    print(entry, setting, flush=True)
    subprocess.run(command, check=True)
    exec("\n".join(statements), {"np": np, **arguments})  # noqa: S102
    for name in written:
        actual = np.load(scratch / f"{name}.out.npy")
        np.testing.assert_array_equal(actual, arguments[name], f"{name} of {entry}")


def main() -> None:
    source, scratch, *flags = sys.argv[1:]
    Path(scratch).mkdir(parents=True, exist_ok=True)
    prelude, *cases = Path(source).read_text().split("// -----\n")
    for case in cases:
        for setting in re.findall(r"// WITH: (.*)", case) or [""]:
            _run(prelude + case, setting, Path(scratch), flags)


if __name__ == "__main__":
    main()
