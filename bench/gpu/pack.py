"""Compiles the manifest's kernels into a folder that runs on a GPU machine."""

import argparse
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template

import torch
from entry import Entry
from kernel import Kernel, compare, widen
from manifest import ENTRIES

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
MAX_BYTES = 40 << 20


def build(
    compiler: list[str], entry: Entry, shape: int, name: str, *flags: str | Path
) -> float:
    """Returns the seconds that it took."""
    configuration = entry.configurations[name]
    values = {**entry.get_shapes()[shape], **configuration.values}
    source = (ROOT / entry.source).read_text()
    for old, new in configuration.edits.items():
        if old not in source:
            sys.exit(f"error: {entry.source} has no '{old}'")
        source = source.replace(old, new)
    with tempfile.TemporaryDirectory() as folder:

        def fill(text: str, name: str) -> Path:
            Path(folder, name).write_text(Template(text).safe_substitute(values))
            return Path(folder, name)

        command: list[str | Path] = [*compiler, fill(source, f"{entry.name}.mlir")]
        if configuration.tweaks:
            script = subprocess.check_output([*command, "--emit=schedule"], text=True)
            for pattern, replacement in configuration.tweaks.items():
                script = re.sub(pattern, replacement, script)
            command.append(f"--schedule={fill(script, 'schedule.mlir')}")
        if configuration.schedule:
            script = (ROOT / configuration.schedule).read_text()
            command.append(f"--schedule={fill(script, 'schedule.mlir')}")
        start = time.perf_counter()
        if subprocess.run([*command, *flags, *configuration.flags]).returncode:
            sys.exit(f"error: cannot compile {entry.get_stem(shape, name)}")
        return time.perf_counter() - start


def simulate(entry: Entry, folder: Path) -> None:
    """Checks the small shape, and keeps its inputs and outputs."""
    kernels = {
        name: Kernel(folder, entry, 0, name, simulated=True)
        for name in entry.configurations
    }
    inputs, outputs = next(iter(kernels.values())).make_inputs(), {}
    wanted = entry.reference(*map(widen, inputs))
    for name, kernel in kernels.items():
        try:
            outputs[name] = kernel(inputs, kernel.make_output())
            compare(outputs[name], wanted, "PyTorch")
        except RuntimeError as error:
            sys.exit(f"error: in the simulator, {entry.get_stem(0, name)}: {error}")
    torch.save((inputs, outputs), folder / f"{entry.name}.pt")


def compare_compilation(compiler: list[str], entries: list[Entry]) -> str:
    """Times the first shape of the f16 product."""
    entry = ENTRIES[0]
    if not (
        entry in entries
        and importlib.util.find_spec("triton")
        and shutil.which("ptxas")
    ):
        return (
            f"Compile time was not measured: it needs {entry.name}, Triton and ptxas."
        )
    from with_triton import time_compilation

    name = next(iter(entry.configurations))
    ours = build(compiler, entry, 1, name, "--emit=cubin", "-o", os.devnull)
    theirs = time_compilation(*(int(entry.shapes[0][size]) for size in "MNK"))
    return (
        f"Source to cubin, cold, on the machine that packed this: {ours:.2f} s, which is"
        f" {ours / theirs:.2f} of Triton's {theirs:.2f} s (target 0.5)."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="must not exist")
    parser.add_argument("names", nargs="*", help="entries; by default all")
    parser.add_argument("--target", default="sm_90a")
    parser.add_argument("--compiler", default=str(ROOT / "build/bin/tile-compile"))
    options = parser.parse_args()
    if unknown := set(options.names) - {entry.name for entry in ENTRIES}:
        parser.error(f"not in the manifest: {', '.join(sorted(unknown))}")
    if options.folder.exists():
        parser.error(f"{options.folder} exists already")
    entries = [e for e in ENTRIES if not options.names or e.name in options.names]
    compiler = [options.compiler, f"--target={options.target}", "--fast-math"]

    options.folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.folder.parent) as scratch:
        folder = Path(scratch, "packed")
        folder.mkdir()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            builds = [
                pool.submit(build, compiler, entry, shape, name, flag, "-o", output)
                for entry in entries
                for shape in range(len(entry.get_shapes()))
                for name in entry.configurations
                for suffix, flag in [
                    (".so", "--emit=so"),
                    (".h", "--emit=header"),
                    *[(".simulated.so", "--simulate")] * (shape == 0),
                ]
                for output in [folder / (entry.get_stem(shape, name) + suffix)]
            ]
            for started in builds:
                started.result()
        subprocess.run(["strip", *folder.glob("*.so")], check=True)
        for entry in entries:
            simulate(entry, folder)

        for script in HERE.glob("*.py"):
            shutil.copy(script, folder)
        packed = {
            "entries": [entry.name for entry in entries],
            "compilation": compare_compilation(compiler, entries),
        }
        (folder / "packed.json").write_text(json.dumps(packed))
        size = sum(path.stat().st_size for path in folder.iterdir())
        if size >= MAX_BYTES:
            sys.exit(
                f"error: the folder would take {size >> 20} MiB; name fewer entries"
            )
        folder.rename(options.folder)
    print(f"{size / 2**20:.1f} MiB. On a GPU machine: python {options.folder}/run.py")


if __name__ == "__main__":
    main()
