"""Builds a module for the simulator, and an oracle with upstream's tools."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from native import build_plainly, run_tool


def build_simulated(source: Path, library: Path, flags: list[str]) -> None:
    run_tool("tile-compile", source, "--simulate", *flags, "-o", library)


def build_reference(source: Path, library: Path) -> None:
    """The loops as written, but with the math functions that a GPU has."""
    flagged = library.with_suffix(".afn.mlir")
    flagged.write_text(
        re.sub(
            r"(math\.(exp|tanh|erf|log) %\w+)", r"\1 fastmath<afn>", source.read_text()
        )
    )
    inlined = library.with_suffix(".inlined.mlir")
    run_tool("tile-opt", flagged, "--tile-approximate-math", "-o", inlined)
    build_plainly(inlined, library)


def grids() -> Iterator[str]:
    """Makes the simulator launch each of two grids, and names it."""
    yield "on the whole grid"
    os.environ["TILEIR_SIMULATOR_MAX_CLUSTERS"] = "2"
    yield "on a grid of two blocks a side"
    del os.environ["TILEIR_SIMULATOR_MAX_CLUSTERS"]
