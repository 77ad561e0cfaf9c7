"""Runs each function of a file with its schedule, against the loops as written.

usage: cases.py FILE FOLDER

`// -----` separates the cases. In each, comments that start with
  //>  are the schedule. Every `tile.name` is a handle there, as is `%root`.
  //$  are options for one run of tile-run; by default there is one with none.
  //?  are patterns that the scheduled code must have; after //! it must not.
  //x  give the words with which the schedule must be refused instead.
"""

import re
import subprocess
import sys
from pathlib import Path


def directives(case: str, mark: str) -> list[str]:
    return re.findall(rf"^//{re.escape(mark)} ?(.*)", case, re.MULTILINE)


def script(case: str) -> str:
    loops = re.findall(r'\} \{tile.name = "(\w+)"', case)
    lines = [
        f'%{name} = transform.tile.{"loop" if name in loops else "buffer"} "{name}" in %root'
        for name in re.findall(r'tile.name = "(\w+)"', case)
    ]
    for step in directives(case, ">"):
        lines.append(re.sub(r"^(%[^=]*= )?(?=[a-z])", r"\g<0>transform.tile.", step))
    return (
        "module attributes {transform.with_named_sequence} {\n"
        "transform.named_sequence @__transform_main(%root: !transform.any_op) {\n"
        + "\n".join(lines)
        + "\ntransform.yield\n}\n}\n"
    )


def complaint(case: str, folder: Path) -> str | None:
    source, steps = folder / "in.mlir", folder / "steps.mlir"
    source.write_text(case)
    steps.write_text(script(case))

    def run(tool: str, *options: str) -> subprocess.CompletedProcess[str]:
        command = [tool, str(source), *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    stage = f"--tile-optimization-stage=schedule={steps} cpu=x86-64-v3"
    done = run("tile-opt", "--tile-import-stage", stage, "--mlir-print-local-scope")
    if refusal := directives(case, "x"):
        is_refused = done.returncode == 1 and all(w in done.stderr for w in refusal)
        return None if is_refused else f"not refused for that reason:\n{done.stderr}"
    if done.returncode:
        return done.stderr
    for mark in "?!":
        for pattern in directives(case, mark):
            if bool(re.search(pattern, done.stdout)) != (mark == "?"):
                return f"//{mark} {pattern} does not hold for\n{done.stdout}"
    for options in directives(case, "$") or [""]:
        done = run("tile-run", f"--schedule={steps}", "--check", *options.split())
        if done.returncode:
            return f"with '{options}': {done.stderr}"
    return None


def main(path: str, folder: str) -> int:
    Path(folder).mkdir(parents=True, exist_ok=True)
    failures = 0
    for case in Path(path).read_text().split("// -----\n")[1:]:
        if text := complaint(case, Path(folder)):
            print(case.strip().splitlines()[0], text, sep="\n")
            failures += 1
    return failures


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
