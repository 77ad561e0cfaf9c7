"""Runs MLIR in its generic form, and traces every access to memory."""

from __future__ import annotations

import itertools
import operator
import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any


@dataclass(eq=False)
class Op:
    name: str
    results: list[str]
    operands: list[str]
    text: str  # attributes and types
    regions: list[Block] = field(default_factory=list)

    def find(self, pattern: str) -> str:
        match = re.search(pattern, self.text)
        return match[1] if match else ""

    def numbers(self, name: str) -> list[int]:
        listed = self.find(name + r" = array<i\d+([^>]*)>")
        return [int(n) for n in re.findall(r"-?\d+", listed)]

    def walk(self) -> Iterator[Op]:
        yield self
        for block in self.regions:
            for op in block.ops:
                yield from op.walk()


@dataclass(eq=False)
class Block:
    arguments: list[str] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)


def tile_opt(source: str, *flags: str) -> str:
    command = ["tile-opt", "--mlir-print-op-generic", "--mlir-print-local-scope"]
    return subprocess.check_output([*command, *flags], input=source, text=True)


def parse(text: str) -> dict[str, Op]:
    """The functions that have a body, by name."""
    stack = [Op("", [], [], "", [Block()])]
    for line in map(str.strip, text.splitlines()):
        top = stack[-1]
        if match := re.match(r'(?:(%\w+)(?::(\d+))? = )?"([\w.]+)"\((.*?)\)(.*)', line):
            name, count = match[1], int(match[2] or 0)
            results = [f"{name}#{i}" for i in range(count)] or [name] * bool(name)
            op = Op(match[3], results, re.findall(r"%[\w#]+", match[4]), match[5])
            top.regions[-1].ops.append(op)
            if line.endswith("({"):
                op.regions.append(Block())
                stack.append(op)
        elif line.startswith("^"):
            top.regions[-1].arguments = re.findall(r"%\w+", line)
        elif line == "}, {":
            top.regions.append(Block())
        elif line.startswith("})"):
            stack.pop().text += line
    return {
        op.find(r'sym_name = "(\w+)"'): op
        for op in stack[0].walk()
        if op.name == "func.func" and op.regions[0].ops
    }


@cache
def formula(text: str) -> Any:
    """Compiles the syntax of affine maps. Python's precedence is the same."""
    text = text.replace("floordiv", "//").replace(" mod ", " % ")
    return compile(text, "formula", "eval")


def apply_map(op: Op, name: str, operands: list[int]) -> list[int]:
    parts = re.search(name + r" = affine_map<(.*?) -> (\(.*?\))>", op.text)
    assert parts
    names = dict(zip(re.findall(r"\w+", parts[1]), operands))
    return list(eval(formula(f"[{parts[2][1:-1]}]"), names))


def shape_of(memref_type: str) -> list[int | None]:
    sizes = re.findall(r"(\d+|\?)x", memref_type.split(",")[0])
    return [None if size == "?" else int(size) for size in sizes]


class OutOfBounds(Exception):
    pass


@dataclass
class View:
    """`locate` gives the subscripts in the buffer; `cell` then the address."""

    buffer: str
    shape: list[int]
    cell: Callable[[tuple[int, ...]], tuple[object, int]]
    locate: Callable[[list[int]], tuple[int, ...]] = tuple


def dense(buffer: str, shape: list[int], memory: object, start: int = 0) -> View:
    def cell(element: tuple[int, ...]) -> tuple[object, int]:
        position = 0
        for index, size in zip(element, shape):
            position = position * size + index
        return memory, start + position

    return View(buffer, shape, cell)


@dataclass
class Event:
    op: Op
    kind: str
    buffer: str
    element: tuple[int, ...]
    cell: tuple[object, int]
    loops: tuple[tuple[Op, int], ...]


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_BINARY: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "addf": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "mulf": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "minsi": min,
    "maxsi": max,
    "floordivsi": operator.floordiv,
    "divsi": _truncated,
    "remsi": lambda a, b: a - b * _truncated(a, b),
}
_ORDERS = [operator.lt, operator.le, operator.gt, operator.ge]
_COMPARISONS = [operator.eq, operator.ne, *_ORDERS, *_ORDERS]
_DYNAMIC = -(2**63)


class Run:
    """One call. Floats are modelled by integers, and true is -1."""

    def __init__(self, function: Op, arguments: list[Any]) -> None:
        self.memory: dict[tuple[object, int], int] = {}
        self.events: list[Event] = []
        # The name of each scope that ran, its loop variables, and its events.
        self.scopes: list[tuple[str, list[int], list[Event]]] = []
        self._values: dict[str, Any] = {}
        self._loops: list[tuple[Op, int]] = []
        self._escaped: list[View] = []
        self._allocations = [op for op in function.walk() if ".alloc" in op.name]
        self.results = self._block(function.regions[0], arguments)

    def _block(self, block: Block, arguments: list[Any]) -> list[Any]:
        self._values.update(zip(block.arguments, arguments))
        results: list[Any] = []
        for op in block.ops:
            start = len(self.events)
            results = self._op(op, [self._values[name] for name in op.operands])
            self._values.update(zip(op.results, results))
            self._end_scope(op, "", start)
        return results

    def _end_scope(self, op: Op, suffix: str, start: int) -> None:
        if "tile.scope" in op.text:
            name = op.find(r'tile.scope = "(\w+)"') + suffix
            self.scopes.append((name, [i for _, i in self._loops], self.events[start:]))

    def peek(self, cell: tuple[object, int]) -> int:
        return self.memory.get(cell, (cell[1] * 7 + len(str(cell[0]))) % 5)

    def _touch(self, op: Op, view: View, at: list[int], value: int | None) -> int:
        if not all(0 <= index < size for index, size in zip(at, view.shape)):
            raise OutOfBounds(f"{op.name} at {at} of {view.buffer}")
        element = view.locate(at)
        cell, kind = view.cell(element), "read" if value is None else "write"
        self.events.append(Event(op, kind, view.buffer, element, cell, (*self._loops,)))
        if value is not None:
            self.memory[cell] = value
        return self.peek(cell)

    def _loop(self, op: Op, indices: range, carried: list[Any]) -> list[Any]:
        for index in indices:
            start = len(self.events)
            self._loops.append((op, index))
            carried = self._block(op.regions[0], [index, *carried])
            self._end_scope(op, ".body", start)
            self._loops.pop()
        return carried

    def _arith(self, op: Op, name: str, args: list[Any]) -> Any:
        if name == "constant":
            text = op.find(r"value = (?:dense<)?([-\w.+]+)")
            value = int(float({"true": "-1", "false": "0"}.get(text, text)))
            lanes = op.find(r"-> vector<(\d+)x")
            return [value] * int(lanes) if lanes else value
        if name == "cmpi":
            predicate = int(op.find(r"predicate = (\d+)"))
            sides = [x % 2**64 if predicate > 5 else x for x in args]
            return -_COMPARISONS[predicate](*sides)
        if name == "select":
            return args[1] if args[0] else args[2]
        if name in ("index_cast", "extui"):
            return args[0] if name == "index_cast" else args[0] & 1
        if isinstance(args[0], list):
            return [self._arith(op, name, list(pair)) for pair in zip(*args)]
        return (_BINARY[name](*args) + 2**31) % 2**32 - 2**31

    def _subview(self, op: Op, source: View, dynamic: Iterator[int]) -> View:
        offsets, sizes, strides = (
            [
                next(dynamic) if n == _DYNAMIC else n
                for n in op.numbers(f"static_{part}")
            ]
            for part in ("offsets", "sizes", "strides")
        )

        for offset, size, stride, limit in zip(offsets, sizes, strides, source.shape):
            if offset < 0 or offset + (size - 1) * stride >= limit:
                raise OutOfBounds(f"a view of {source.buffer}")

        def locate(at: list[int]) -> tuple[int, ...]:
            return source.locate([o + i * s for o, i, s in zip(offsets, at, strides)])

        return View(source.buffer, sizes, source.cell, locate)

    def _access(self, op: Op, args: list[Any]) -> list[Any]:
        value = args.pop(0) if op.name.endswith("store") else None
        view, at = args[0], args[1:]
        if op.name.startswith("affine"):
            at = apply_map(op, "map", at)
        if not op.name.startswith("vector"):
            return [self._touch(op, view, at, value)]
        lanes = value or [None] * int(op.find(r"vector<(\d+)x"))
        return [
            [
                self._touch(op, view, [*at[:-1], at[-1] + i], x)
                for i, x in enumerate(lanes)
            ]
        ]

    def _op(self, op: Op, args: list[Any]) -> list[Any]:
        dialect, name = op.name.split(".")
        if dialect == "arith":
            return [self._arith(op, name, args)]
        if name in ("load", "store"):
            return self._access(op, args)
        match op.name:
            case "scf.for" | "scf.parallel":
                return self._loop(op, range(*args[:3]), args[3:])
            case "tile.for":
                return self._loop(op, range(args[0]), args[1:])
            case "affine.for":
                lows, highs, _ = op.numbers("operandSegmentSizes")
                low = max(apply_map(op, "lowerBoundMap", args))
                high = min(apply_map(op, "upperBoundMap", args[lows:]))
                step = int(op.find(r"step = (\d+)"))
                return self._loop(op, range(low, high, step), args[lows + highs :])
            case "scf.while":
                for count in itertools.count():
                    self._loops.append((op, count))
                    goes_on, *args = self._block(op.regions[0], args)
                    args = self._block(op.regions[1], args) if goes_on else args
                    self._loops.pop()
                    if not goes_on:
                        break
                return args
            case "scf.if":
                return self._block(op.regions[0 if args[0] else 1], [])
            case "tile.guard":
                return self._block(op.regions[0], []) if args[0] < args[1] else []
            case "affine.apply":
                return apply_map(op, "map", args)
            case "memref.dim":
                return [args[0].shape[args[1]]]
            case "memref.alloc" | "memref.alloca":
                sizes = shape_of(op.find(r"-> memref<(.*)"))
                shape = [args.pop(0) if size is None else size for size in sizes]
                buffer = f"alloc{self._allocations.index(op)}"
                return [dense(buffer, shape, (buffer, *self._loops))]
            case "memref.subview":
                return [self._subview(op, args[0], iter(args[1:]))]
            case "memref.atomic_rmw":
                old = self._touch(op, args[1], args[2:], None)
                self._touch(op, args[1], args[2:], old + args[0])
                return [old]
            case "memref.copy":
                for at in map(list, itertools.product(*map(range, args[0].shape))):
                    self._touch(op, args[1], at, self._touch(op, args[0], at, None))
                return []
            case "func.call":
                # Scrambles what it is given, and what it was given before.
                self._escaped += [v for v in args if v not in self._escaped]
                for view in self._escaped:
                    for at in map(list, itertools.product(*map(range, view.shape))):
                        self._touch(
                            op, view, at, self._touch(op, view, at, None) * 3 % 7
                        )
                return []
        assert name in _PASSING, op.name
        return args


_PASSING = {"yield", "reduce", "return", "condition"}
_PASSING |= {"dealloc", "barrier", "distinct_objects"}


def make_arguments(function: Op, numbers: list[int], shift: int | None) -> list[Any]:
    """With a `shift`, the memrefs that may overlap lie that far apart."""
    signature = function.find(r"function_type = \((.*?)\) ->")
    attributes = re.findall(r"\{[^{}]*\}", function.find(r"arg_attrs = \[(.*?)\]"))
    arguments: list[Any] = []
    for i, text in enumerate(re.findall(r"memref<[^>]*>|\w+", signature)):
        if not text.startswith("memref"):
            arguments.append(numbers[i])
            continue
        shape = [40 if size is None else size for size in shape_of(text)]
        if shift is None or (attributes and "noalias" in attributes[i]):
            arguments.append(dense(f"arg{i}", shape, f"arg{i}"))
        else:
            arguments.append(dense(f"arg{i}", shape, "shared", shift * i))
    return arguments


def expectations(source: str) -> dict[str, str]:
    """What the `// expect:` line above each function says."""
    found = re.findall(r"// expect: (.*)\nfunc.func @(\w+)", source)
    return {name: text for text, name in found}
