"""Turns one-line programs into MLIR functions.

    for i in (0, n, 4); if i < x; t = i + 1; min(t, x), t % 4

Each `for`, `if` and `unless` (an else branch) encloses what follows; the last
clause lists the results. A style says which ops the operators stand for. Any
arith op can be called by name, as in `minui(x, y)` or `addi_nsw(x, y)`.
`sext(e)` and `zext(e)` compute e at half the width, and `trunc(e)` at twice.
`p` and `q` are conditions, `dim` is a size, and `store(e)` uses a subscript.
"""

import ast
import random
import re

SIGNED = {"Add": "addi", "Sub": "subi", "Mult": "muli", "LShift": "shli", "RShift": "shrsi", "BitAnd": "andi", "BitOr": "ori", "BitXor": "xori", "Div": "divsi", "Mod": "remsi", "FloorDiv": "floordivsi", "ceil": "ceildivsi", "min": "minsi", "max": "maxsi"}  # fmt: skip
UNSIGNED = SIGNED | {"RShift": "shrui", "Div": "divui", "Mod": "remui", "FloorDiv": "divui", "ceil": "ceildivui", "min": "minui", "max": "maxui"}  # fmt: skip
NAN_WINS = {"Add": "addf", "Sub": "subf", "min": "minimumf", "max": "maximumf"}
NAN_LOSES = NAN_WINS | {"min": "minnumf", "max": "maxnumf"}
AFFINE = {"Add": "+", "Sub": "-", "Mult": "*", "Div": "floordiv", "FloorDiv": "floordiv", "Mod": "mod", "ceil": "ceildiv"}  # fmt: skip
# The ops of each style, and the flag that they get.
STYLES = {
    "wrap": (SIGNED, ""),
    "nsw": (SIGNED, "nsw"),
    "unsigned": (UNSIGNED, ""),
    "nuw": (UNSIGNED, "nuw"),
    "signed-nuw": (SIGNED, "nuw"),
    "tile": (SIGNED, ""),
    "affine": (SIGNED, ""),
    "maximumf": (NAN_WINS, ""),
    "maximumf-nnan": (NAN_WINS, "nnan"),
    "maxnumf": (NAN_LOSES, ""),
    "maxnumf-nnan": (NAN_LOSES, "nnan"),
}
COMPARISONS = {
    "Eq": "eq",
    "NotEq": "ne",
    "Lt": "lt",
    "LtE": "le",
    "Gt": "gt",
    "GtE": "ge",
}
FLOATS = {
    "INF": "0x7F800000",
    "NINF": "0xFF800000",
    "NAN": "0x7FC00000",
    "NZERO": "-0.0",
}
COMMUTATIVE = re.compile("add|mul|min|max|and|or|xor")


def kind_of(node: ast.AST) -> str:
    return type(node).__name__


def parse(text: str) -> ast.expr:
    return ast.parse(text.strip(), mode="eval").body


def split_operation(node: ast.expr) -> tuple[str, list[ast.expr]]:
    match node:
        case ast.BinOp(left, op, right):
            return kind_of(op), [left, right]
        case ast.Call(ast.Name(name), arguments):
            return name, arguments
        case ast.UnaryOp(ast.USub(), operand):
            return "Sub", [ast.Constant(0), operand]
    return "", []


class Function:
    """With a `shuffle`, commutative operands come in random order."""

    def __init__(
        self, style: str, type: str, shuffle: random.Random | None = None
    ) -> None:
        self.style, self.type, self.shuffle = style, type, shuffle
        self.ops, self.flag = STYLES[style]
        self.lines: list[str] = []
        self.arguments: dict[str, str] = {}
        self.names: dict[str, tuple[str, str]] = {}

    def emit(self, text: str, type: str) -> tuple[str, str]:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name, type

    def argument(self, name: str, type: str) -> tuple[str, str]:
        name = f"%{name}_" + re.sub(r"\W", "", type)
        self.arguments[name] = type
        return name, type

    def constant(self, value: int | str, type: str) -> tuple[str, str]:
        if type == "f32":
            value = FLOATS.get(str(value), f"{value}.0")
        elif value in ("MIN", "MAX"):
            half = 2 ** (width_of(type) - 1)
            value = -half if value == "MIN" else half - 1
        text = f"dense<{value}>" if "<" in type else value
        return self.emit(f"arith.constant {text} : {type}", type)

    def value(self, node: ast.expr, type: str) -> tuple[str, str]:
        match node:
            case ast.Constant(int(number)):
                return self.constant(number, type)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return self.constant(-number, type)
            case ast.Name(name) if name in self.names and self.names[name][1] in (
                type,
                resize(type, 1),
            ):
                return self.names[name]
            case ast.Name(name) if name.isupper():
                return self.constant(name, type)
            case ast.Name("dim"):
                memref, zero = (
                    self.argument("A", "memref<?xi8>"),
                    self.constant(0, "index"),
                )
                return self.emit(
                    f"memref.dim {memref[0]}, {zero[0]} : {memref[1]}", "index"
                )
            case ast.Name(name):
                return self.argument(name, resize(type, 1) if name in "pq" else type)
            case ast.Compare(left, [relation], [right]):
                (a, type), (b, _) = self.value(left, type), self.value(right, type)
                predicate = COMPARISONS[kind_of(relation)]
                if predicate[0] in "lg":
                    predicate = ("u" if self.ops is UNSIGNED else "s") + predicate
                return self.emit(
                    f"arith.cmpi {predicate}, {a}, {b} : {type}", resize(type, 1)
                )
            case ast.UnaryOp(ast.Not(), operand):
                a, type = self.value(operand, type)
                return self.emit(
                    f"arith.xori {a}, {self.constant(1, type)[0]} : {type}", type
                )
            case ast.IfExp(test, body, orelse):
                (c, boolean), (a, type), (b, _) = (
                    self.value(x, type) for x in (test, body, orelse)
                )
                types = f"{boolean}, {type}" if "<" in type else type
                return self.emit(f"arith.select {c}, {a}, {b} : {types}", type)
        name, operands = split_operation(node)
        if name in ("sext", "zext", "trunc"):
            return self.cast(name, operands[0], type)
        if self.style == "affine" and name in ("min", "max"):
            return self.emit(f"affine.{name} {self.map(operands)}", type)
        if self.style == "affine" and name in AFFINE:
            return self.emit(f"affine.apply {self.map([node])}", type)
        values = [self.value(operand, type) for operand in operands]
        op, _, flag = self.ops.get(name, name).partition("_")
        if name in self.ops and re.match("add|sub|mul|shl|m.*f$", op):
            flag = self.flag
        flag = flag and f"{'fastmath' if type == 'f32' else 'overflow'}<{flag}>"
        while len(values) > 1:
            if self.shuffle and COMMUTATIVE.match(op):
                self.shuffle.shuffle(values)
            (a, type), (b, _) = values[:2]
            values[:2] = [self.emit(f"arith.{op} {a}, {b} {flag} : {type}", type)]
        return values[0]

    def cast(self, name: str, operand: ast.expr, type: str) -> tuple[str, str]:
        width = width_of(type)
        source, other = self.value(
            operand, resize(type, width * 2 if name == "trunc" else width // 2)
        )
        op = {"sext": "extsi", "zext": "extui", "trunc": "trunci"}[name]
        if type == "index":
            op = "index_castui" if name == "zext" else "index_cast"
        return self.emit(f"arith.{op} {source} : {other} to {type}", type)

    def map(self, results: list[ast.expr], relations: list[str] | None = None) -> str:
        """An affine map or, with `relations`, a set, applied to its operands."""
        inputs: dict[str, list[str]] = {"d": [], "s": []}

        def visit(node: ast.expr) -> str:
            name, operands = split_operation(node)
            if isinstance(node, ast.Constant):
                return str(node.value)
            if name in AFFINE:
                return f"({visit(operands[0])} {AFFINE[name]} {visit(operands[1])})"
            value = self.value(node, "index")[0]
            kind = "s" if value in self.arguments else "d"
            if value not in inputs[kind]:
                inputs[kind].append(value)
            return f"{kind}{inputs[kind].index(value)}"

        texts = [visit(result) for result in results]
        dims, symbols = (
            ", ".join(f"{k}{i}" for i in range(len(inputs[k]))) for k in "ds"
        )
        if relations:
            body = f"set<({dims})[{symbols}] : ({', '.join(map(str.__add__, texts, relations))})>"
        else:
            body = f"map<({dims})[{symbols}] -> ({', '.join(texts)})>"
        return f"affine_{body}({', '.join(inputs['d'])})[{', '.join(inputs['s'])}]"

    def open_loop(self, name: str, bounds: list[ast.expr]) -> None:
        index = f"%{name}"
        if self.style == "affine":
            maps = []
            for bound, kind in zip(bounds, ("max", "min")):
                function, operands = split_operation(bound)
                maps.append(
                    f"{kind} {self.map(operands if function == kind else [bound])}"
                )
            self.lines.append(
                f"affine.for {index} = {maps[0]} to {maps[1]} step {ast.unparse(bounds[2])} {{"
            )
        else:
            first, end, step = (self.value(bound, self.type)[0] for bound in bounds)
            if self.style == "tile":
                assert [ast.unparse(bounds[0]), ast.unparse(bounds[2])] == ["0", "1"]
                self.lines.append(f"tile.for {index} to {end} {{")
            else:
                word = "unsigned" if self.ops is UNSIGNED else ""
                self.lines.append(
                    f"scf.for {word} {index} = {first} to {end} step {step} : {self.type} {{"
                )
        self.names[name] = (index, self.type)

    def open_branch(self, test: ast.expr, holds: bool) -> None:
        if self.style == "affine":
            constraints, relations = [], []
            for part in split_operation(test)[1] or [test]:
                assert isinstance(part, ast.Compare)
                a, b, relation = part.left, part.comparators[0], kind_of(part.ops[0])
                excess = (
                    ast.BinOp(b, ast.Sub(), a)
                    if relation[0] == "L"
                    else ast.BinOp(a, ast.Sub(), b)
                )
                constraints.append(
                    ast.BinOp(
                        excess, ast.Sub(), ast.Constant(int(relation in ("Lt", "Gt")))
                    )
                )
                relations.append(" == 0" if relation == "Eq" else " >= 0")
            self.lines.append(f"affine.if {self.map([*constraints], relations)} {{")
        elif self.style == "tile":
            assert (
                holds and isinstance(test, ast.Compare) and kind_of(test.ops[0]) == "Lt"
            )
            a_value, b_value = (
                self.value(x, "index")[0] for x in (test.left, test.comparators[0])
            )
            self.lines.append(f"tile.guard {a_value} < {b_value} {{")
        else:
            self.lines.append(f"scf.if {self.value(test, self.type)[0]} {{")
        if not holds:
            self.lines.append("} else {")

    def show(self, node: ast.expr) -> None:
        name, operands = split_operation(node)
        if name != "store":
            self.lines.append(
                "vector.print {} : {}".format(*self.value(node, self.type))
            )
            return
        memref, type = self.argument("A", "memref<?xi8>")
        stored, application = self.constant(0, "i8")[0], self.map(operands)
        map, _, inputs = application.rpartition(">")
        values = ", ".join([stored, memref, *re.findall(r"%\w+", inputs)])
        types = ", ".join(["i8", type, *["index"] * inputs.count("%")])
        self.lines.append(
            f'"affine.store"({values}) <{{map = {map}>}}> : ({types}) -> ()'
        )

    def compile(self, name: str, program: str) -> str:
        *clauses, results = (clause.strip() for clause in program.split(";"))
        depth = 0
        for clause in clauses:
            word, rest = clause.split(" ", 1)
            if word == "for":
                bounds = parse(rest.split(" in ")[1])
                assert isinstance(bounds, ast.Tuple)
                self.open_loop(rest.split()[0], bounds.elts)
            elif word in ("if", "unless"):
                self.open_branch(parse(rest), holds=word == "if")
            else:
                self.names[word] = self.value(parse(rest[1:]), self.type)
            depth += word in ("for", "if", "unless")
        shown = parse(f"[{results}]")
        assert isinstance(shown, ast.List)
        for node in shown.elts:
            self.show(node)
        signature = ", ".join(
            f"{name}: {type}" for name, type in self.arguments.items()
        )
        return "\n".join(
            [
                f"func.func @{name}({signature}) {{",
                *self.lines,
                *"}" * depth,
                "return",
                "}\n",
            ]
        )


def width_of(type: str) -> int:
    return 64 if type == "index" else int(re.findall(r"\d+", type)[-1])


def resize(type: str, width: int) -> str:
    return re.sub(r"index|[if]\d+", f"i{width}", type)
