"""Runs tile-opt and reads its output, in the generic form."""

import ast
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field

OP = re.compile(r'(?:(%\w+)(?::\d+)? = )?"([\w.]+)"\(([^)]*)\)(.*)')
SIGNATURE = re.compile(r": \((.*?)\) -> (.*?) loc\((.*)\)$")
AFFINE = re.compile(
    r"(\w+) = affine_(?:map|set)<\((.*?)\)(?:\[(.*?)\])? (?:->|:) \((.*?)\)>"
)
AFFINE_VALUES = ("affine.apply", "affine.min", "affine.max")


@dataclass
class Block:
    arguments: list[tuple[str, str]] = field(default_factory=list)
    ops: list["Op"] = field(default_factory=list)


@dataclass
class AffineMap:
    """A map or a set, as Python expressions in which `@` is ceildiv."""

    inputs: list[str]
    results: list[ast.expr]

    def count_operators(self) -> int:
        def is_number(node: ast.AST) -> bool:
            return isinstance(node, ast.Constant)

        count = 0
        for node in (node for result in self.results for node in ast.walk(result)):
            count += isinstance(node, ast.BinOp)
            count += isinstance(node, ast.UnaryOp) and not is_number(node.operand)
        return count


@dataclass
class Op:
    name: str
    result: str
    operands: list[str]
    attributes: str
    regions: list[Block] = field(default_factory=list)
    type: str = ""
    location: str = ""

    def find(self, pattern: str) -> str:
        match = re.search(pattern, self.attributes)
        return match[1] if match else ""

    def maps(self) -> dict[str, AffineMap]:
        maps = {}
        for name, dims, symbols, results in AFFINE.findall(self.attributes):
            for word, sign in (("floordiv", "//"), ("ceildiv", "@"), ("mod", "%")):
                results = results.replace(word, sign)
            listed = ast.parse(f"[{results}]", mode="eval").body
            assert isinstance(listed, ast.List)
            maps[name] = AffineMap(re.findall(r"\w+", f"{dims} {symbols}"), listed.elts)
        return maps

    def walk(self) -> Iterator["Op"]:
        for block in self.regions:
            for op in block.ops:
                yield op
                yield from op.walk()

    def cost(self) -> int:
        """The cost of the ops inside, in which `a - b` is one operator."""
        total = 0
        for op in self.walk():
            total += sum(m.count_operators() for m in op.maps().values())
            if op.name in AFFINE_VALUES:
                total += len(op.maps()["map"].results) - 1
            else:
                total += not op.name.endswith((".constant", ".yield", ".return"))
        return total


def run(source: str, *flags: str) -> str:
    command = ["tile-opt", "--mlir-disable-threading", *flags]
    return subprocess.run(
        command, input=source, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


GENERIC = (
    "--mlir-print-op-generic",
    "--mlir-print-local-scope",
    "--mlir-print-debuginfo",
)


def parse_functions(text: str) -> dict[str, Op]:
    """Reads what tile-opt printed with the flags `GENERIC`."""
    stack = [Op("", "", [], "", [Block()])]
    # Values are numbered anew in each function, so that two of them compare.
    numbers: dict[str, int] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith('"func.func"'):
            numbers.clear()
        line = re.sub(
            r"%\w+", lambda m: f"%{numbers.setdefault(m[0], len(numbers))}", line
        )
        if line.startswith("^"):
            stack[-1].regions[-1].arguments = re.findall(r"(%\w+): (\S+) loc", line)
            continue
        if line == "}, {":
            stack[-1].regions.append(Block())
            continue
        if match := OP.fullmatch(line):
            op = Op(match[2], match[1], re.findall(r"%[\w#]+", match[3]), match[4])
            stack[-1].regions[-1].ops.append(op)
            if line.endswith("({"):
                op.regions.append(Block())
                stack.append(op)
                continue
        else:
            op = stack.pop()
        signature = SIGNATURE.search(line)
        assert signature, line
        op.type, op.location = signature[2], signature[3]
    functions = stack[0].regions[0].ops[0].regions[0].ops
    return {op.find(r'sym_name = "(.*?)"'): op for op in functions}
