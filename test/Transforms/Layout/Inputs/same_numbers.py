"""Compares a library with upstream's lowering, which ignores layout transforms.

usage: same_numbers.py SOURCE FOLDER

Each public function takes two vectors of 60 integers, with no transform. The
pass alone is checked as well: what it leaves is for upstream's tools.
"""

import re
import sys
from pathlib import Path

import numpy as np
from native import build_plainly, descriptor, entry_point, run_tool

VECTORS = ["--convert-vector-to-scf=full-unroll", "--convert-vector-to-llvm"]

source, folder = map(Path, sys.argv[1:])
folder.mkdir(parents=True, exist_ok=True)
plain, applied, ours = (folder / name for name in ("plain.so", "applied.so", "ours.so"))
for library, passes in ((plain, []), (applied, ["--tile-apply-layout-transforms"])):
    text = library.with_suffix(".mlir")
    run_tool("tile-opt", source, *passes, *VECTORS, "-o", text)
    # Upstream's tools do not know the attribute.
    text.write_text(re.sub(r"#layout.memory<.*?\]\)?>", "0", text.read_text()))
    build_plainly(text, library)
run_tool("tile-compile", source, "-o", ours)

for name in re.findall(r"func.func @(\w+)", source.read_text()):
    outputs = []
    for library in (plain, applied, ours):
        arrays = np.random.default_rng(0).integers(-99, 99, (2, 60), np.int32)
        entry_point(library, name)(*map(descriptor, arrays))
        outputs.append(arrays)
    for output in outputs[1:]:
        np.testing.assert_array_equal(output, outputs[0], name)
