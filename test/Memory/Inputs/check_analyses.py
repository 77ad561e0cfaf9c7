"""Checks printed bounds and dependences against traces, and against expectations.

The functions are those of a file, or N random ones of each kind.
"""

import itertools
import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from interpreter import Event, Op, Run, expectations, formula, parse, shape_of, tile_opt
from programs import calls, generate, generate_affine

Record = dict[str, Any]
Element = tuple[int, ...]
Dependence = tuple[str, int, int, int | None]
_MEMORY_OPS = ("load", "store", "atomic_rmw", "copy", "call")


class Scope:
    """One run of a scope: the values of its symbols, and what it touched."""

    def __init__(
        self, function: Op, numbers: list[int], ivs: list[int], events: list[Event]
    ) -> None:
        types = re.findall(r"memref<[^>]*>|\w+", function.find(r"type = \((.*?)\) ->"))
        self.shapes = {
            f"arg{i}": [40 if size is None else size for size in shape_of(text)]
            for i, text in enumerate(types)
        }
        self.names = {f"arg{i}": n for i, n in enumerate(numbers)}
        self.names |= {f"iv{i}": n for i, n in enumerate(ivs)}
        self.touched: dict[tuple[str, str], set[Element]] = defaultdict(set)
        for event in events:
            self.touched[event.buffer, event.kind].add(event.element)

    def value(self, text: str) -> int:
        return int(eval(formula(re.sub(r"dim\(.*?\)", "40", text)), self.names.copy()))

    def elements(self, buffer: str, boxes: list[Any]) -> set[Element]:
        covered: set[Element] = set()
        for box in boxes:
            sizes = self.shapes.get(buffer, [40] * len(box))
            ranges = [
                range(max(self.value(low), 0), min(self.value(high) + 1, size))
                for (low, high), size in zip(box, sizes)
            ]
            covered.update(itertools.product(*ranges))
        return covered


def check_bounds(record: Record, scope: Scope) -> None:
    entries = {(a["buffer"], a["kind"]): a for a in record["accesses"]}
    for key in {*entries, *scope.touched}:
        entry, touched = entries[key], scope.touched[key]
        covered = scope.elements(key[0], entry["boxes"])
        assert touched <= covered, f"{entry} misses {touched - covered}"
        assert covered == touched or not entry["exact"], f"{entry} is not exact"


def check_boxes(record: Record, scope: Scope, clauses: list[str]) -> None:
    entries = {(a["buffer"], a["kind"]): a for a in record["accesses"]}
    name = "@" if record["scope"].startswith("@") else record["scope"]
    for clause in clauses:
        if match := re.fullmatch(re.escape(name) + r" (\w+) (read|write) (.*)", clause):
            key = match[1], match[2]
            entry = entries.get(key, {"boxes": [], "exact": True})
            found = [re.findall(r"\[(.*?):(.*?)\]", b) for b in match[3].split("|")]
            wanted = [] if match[3] == "none" else found
            context = f"{entry} against {clause}"
            assert len(entry["boxes"]) <= len(wanted), context
            assert entry["exact"] or not clause.endswith("exact"), context
            if scope.touched[key] or "untraced" in clauses:
                covered = scope.elements(key[0], entry["boxes"])
                assert covered <= scope.elements(key[0], wanted), context


def traced_dependences(run: Run, ids: dict[Op, int]) -> set[Dependence]:
    by_cell: dict[object, set[Any]] = defaultdict(set)
    found: set[Dependence] = set()
    for late in run.events:
        for op, kind, loops in by_cell[late.cell]:
            if kind == late.kind == "read" or (op, loops) == (late.op, late.loops):
                continue
            common = itertools.takewhile(
                lambda p: p[0][0] is p[1][0], zip(loops, late.loops)
            )
            carrier = next((d for d, (a, b) in enumerate(common) if a != b), None)
            name = f"{late.kind[0]}a{kind[0]}".upper()
            found.add((name, ids[op], ids[late.op], carrier))
        by_cell[late.cell].add((late.op, late.kind, late.loops))
    return found


def check_normal_forms(record: Record, scope: Scope, run: Run, ops: list[Op]) -> None:
    for access in record["accesses"]:
        if access["normal"] is None or access["buffer"] not in scope.shapes:
            continue
        positions = [scope.value(access["offset"])]
        for size, stride in access["normal"]:
            steps = [t * scope.value(stride) for t in range(scope.value(size))]
            positions = [p + step for p in positions for step in steps]
        key = ops[access["id"]], access["kind"]
        visited = [e.cell[1] for e in run.events if (e.op, e.kind) == key]
        assert sorted(positions) == sorted(visited), f"{access} against {visited}"


def check_clauses(record: Record, listed: set[Dependence], clauses: list[str]) -> None:
    for clause in clauses:
        word, _, rest = clause.partition(" ")
        if word in ("reads", "writes"):
            assert sorted(record[word]) == rest.split(), f"{record[word]}: {clause}"
        elif word == "deps":
            spelled = {
                f"{k}:{a}>{b}@{'-' if c is None else c}" for k, a, b, c in listed
            }
            assert spelled <= {*rest.split()}, f"{spelled} against {clause}"
        elif word == "access":
            access = next(
                a for a in record["accesses"] if a["id"] == int(rest.split()[0])
            )
            normal = "".join(f"[{size}:{stride}]" for size, stride in access["normal"])
            spelled_form = f"{access['id']} offset {access['offset']} normal {normal}"
            assert spelled_form == rest, f"{spelled_form} against {clause}"


def check_tightness(record: Record, scope: Scope) -> None:
    """For one linear access, the box is the hull of what it touches."""
    for access in record["accesses"]:
        axes = zip(*scope.touched[access["buffer"], access["kind"]])
        hull = [[str(min(axis)), str(max(axis))] for axis in axes]
        assert access["boxes"] == [hull], f"{access} against {hull}"


def check_function(
    name: str, function: Op, records: dict[str, Record], expectation: str
) -> int:
    clauses, summary = expectation.split("; "), records["dependences"]
    listed = {
        (d["kind"], d["from"], d["to"], d["carried_by"]) for d in summary["dependences"]
    }
    check_clauses(summary, listed, clauses)
    ops = [op for op in function.walk() if op.name.endswith(_MEMORY_OPS)]
    is_fixed = bool(re.fullmatch(r"(affine|linear)\d+", name))
    # One run is enough where no argument can change what is accessed.
    count = 1 if is_fixed else 12 if "index" in function.find(r"type = (.*?) ->") else 2
    runs = (
        []
        if "untraced" in clauses
        else [*calls(function, count if expectation else min(count, 5))]
    )
    if "untraced" in clauses:
        for record in records.values():
            if record is not summary:
                check_boxes(record, Scope(function, [], [3, 5], []), clauses)
    for numbers, shift, run in runs:
        whole = Scope(function, numbers, [], run.events)
        scopes = [(f"@{name}", whole)]
        for label, ivs, events in run.scopes[:: 1 + len(run.scopes) // 100]:
            scopes.append((label, Scope(function, numbers, ivs, events)))
        for label, scope in scopes:
            check_bounds(records[label], scope)
            check_boxes(records[label], scope, clauses)
        traced = traced_dependences(run, {op: i for i, op in enumerate(ops)})
        assert traced <= listed, f"{traced - listed} missed for {numbers}"
        assert traced == listed or not is_fixed, f"{listed - traced} are spurious"
        if shift is None:
            check_normal_forms(summary, whole, run, ops)
        if is_fixed and name.startswith("linear"):
            check_tightness(records[f"@{name}"], whole)
    return len(runs)


def main(what: str) -> None:
    source = (
        generate(int(what)) + generate_affine(int(what))
        if what.isdigit()
        else Path(what).read_text()
    )
    lines = tile_opt(
        source, "--tile-print-bounds", "--tile-print-dependences"
    ).splitlines()
    records: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in (json.loads(line) for line in lines if line.startswith('{"')):
        records[record["func"]][record.get("scope", "dependences")] = record
    functions = parse("\n".join(line for line in lines if not line.startswith('{"')))
    expected, runs, failures = expectations(source), 0, []
    for name, function in functions.items():
        try:
            runs += check_function(
                name, function, records[name], expected.get(name, "")
            )
        except AssertionError as error:
            failures.append(f"@{name}: {error}")
    assert not failures, "\n".join(failures)
    assert runs > len(functions), "too few runs stayed in bounds"


if __name__ == "__main__":
    main(sys.argv[1])
