"""Runs functions before and after promotion: those of a file, or N random ones."""

import re
import sys
from collections import Counter
from pathlib import Path

from interpreter import Op, Run, expectations, make_arguments, parse, tile_opt
from programs import calls, generate


def compare(before: Run, after: Run) -> None:
    assert before.results == after.results, "the results differ"
    for cell in before.memory:
        is_local = isinstance(cell[0], tuple)
        assert is_local or before.peek(cell) == after.peek(cell), f"{cell} differs"
    old, new = (
        Counter(
            e.cell for e in run.events if e.kind == "write" and "alloc" not in e.buffer
        )
        for run in (before, after)
    )
    assert new <= old, f"stores were added: {new - old}"


def check_counts(function: Op, expectation: str) -> None:
    numbers = [0] * 8
    for position, value in re.findall(r"arg(\d)=(\d+)", expectation):
        numbers[int(position)] = int(value)
    events = Run(function, make_arguments(function, numbers, None)).events
    for name, limit in re.findall(r"(load|store)s<=(\d+)", expectation):
        count = sum(event.op.name.endswith(name) for event in events)
        assert count <= int(limit), f"{count} {name}s, against {expectation}"


def main(what: str) -> None:
    source = generate(int(what)) if what.isdigit() else Path(what).read_text()
    promoted = tile_opt(source, "--tile-promote-scalars")
    assert tile_opt(promoted, "--tile-promote-scalars") == promoted
    originals, expected, runs = parse(tile_opt(source)), expectations(source), 0
    for name, function in parse(promoted).items():
        try:
            check_counts(function, expected[name]) if name in expected else None
            for numbers, shift, before in calls(originals[name], 8):
                compare(before, Run(function, make_arguments(function, numbers, shift)))
                runs += 1
        except Exception as error:
            error.add_note(f"in @{name}")
            raise
    assert runs > 2 * len(originals), "too few runs stayed in bounds"


if __name__ == "__main__":
    main(sys.argv[1])
