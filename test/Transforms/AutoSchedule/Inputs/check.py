"""Checks the automatic schedule of each function in a file, by running it.

Usage: check.py FILE CPU [tile-run's options]. Each function must agree with its
loops as written, and the printed schedule must replay to the same code.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

source, cpu, *options = sys.argv[1:]
flags = [f"--cpu={cpu}", *(option for option in options if option == "--fast-math")]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


with tempfile.TemporaryDirectory() as folder:
    for text in Path(source).read_text().split("// -----"):
        single, script = Path(folder, "one.mlir"), Path(folder, "script.mlir")
        single.write_text(text)
        run("tile-compile", single, *flags, "--emit=schedule", "-o", script)
        print(re.search(r"func.func (@\w+)", text)[1], script.read_text())

        stage = f"--tile-optimization-stage=cpu={cpu}"
        start = [
            "tile-opt",
            single,
            "--tile-import-stage" + "=fast-math" * (len(flags) > 1),
        ]
        assert run(*start, stage) == run(*start, f"{stage} schedule={script}")
        print(run("tile-run", single, flags[0], *options, "--check"))
