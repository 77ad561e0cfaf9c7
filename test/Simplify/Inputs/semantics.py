"""The meaning of a function in SMT-LIB, with poison and undefined behaviour.

A loop is followed through one arbitrary iteration. Loops, loads and effects are
known by their locations, which a rewrite keeps.
"""

import ast
import struct
from dataclasses import dataclass
from functools import reduce

from ir import AFFINE_VALUES, AffineMap, Block, Op
from smt import Arithmetic, BitVectors, Integers, Number, conjoin, disjoin, negate

PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
# A float is its rank, from -INFINITY - 1 through -1 for -0.0 and 0 for +0.0.
INFINITY = 0x7F800000
NAN = INFINITY + 1


@dataclass
class Value:
    number: Number
    poison: str = "false"


def width_of(type: str) -> int:
    return 64 if type == "index" else int(type[1:]) if type[0] == "i" else 0


class Execution:
    def __init__(self, theory: BitVectors | Integers, function: Op) -> None:
        self.theory = theory
        self.math = Arithmetic(theory)
        self.values: dict[str, Value] = {}
        self.undefined: list[str] = []
        # For each location: when it is reached, and the values that it shows.
        self.effects: dict[str, tuple[str, list[Value]]] = {}
        self.path = "true"
        for name, type in function.regions[0].arguments:
            self.values[name] = self.unknown(name, type)
        self.run(function.regions[0], "true")

    def unknown(self, key: str, type: str) -> Value:
        poison = self.theory.declare("Bool", f"{key} is poison")
        if width := width_of(type):
            return Value(self.theory.variable(key, width), poison)
        math = self.math
        rank = math.minimum(self.theory.variable(key, 32), math.constant(NAN))
        return Value(math.maximum(rank, math.constant(-INFINITY - 1)), poison)

    def forbid(self, *conditions: str) -> None:
        self.undefined.append(conjoin(self.path, disjoin(*conditions)))

    def run(self, block: Block, condition: str) -> list[Value]:
        outer = self.path
        self.path = self.theory.define("Bool", conjoin(outer, condition))
        yielded = []
        for op in block.ops:
            operands = [self.values[name] for name in op.operands]
            if op.name.endswith(".yield"):
                yielded = operands
            elif result := self.execute(op, operands):
                self.values[op.result] = Value(
                    result.number, self.theory.define("Bool", result.poison)
                )
        self.path = outer
        return yielded

    def execute(self, op: Op, operands: list[Value]) -> Value | None:
        if op.name.endswith(".for"):
            self.loop(op, operands)
        elif op.regions:
            return self.branch(op, operands)
        elif op.name == "arith.constant":
            return Value(self.constant(op))
        elif op.name == "arith.select":
            condition, a, b = operands
            return self.select(
                negate(self.math.is_zero(condition.number)), a, b, condition.poison
            )
        elif op.name.startswith("arith."):
            compute = self.integer if width_of(op.type) else self.floating
            result = compute(op, operands)
            return Value(
                result.number, disjoin(result.poison, *(x.poison for x in operands))
            )
        elif op.name in AFFINE_VALUES:
            return self.extremum(op.name == "affine.max", op.maps()["map"], operands)
        elif op.name == "memref.dim":
            size = self.theory.variable(f"size of {op.operands[0]}", 64)
            return Value(self.math.wrap(self.math.maximum(size, self.math.zero), 64))
        else:
            assert op.name in ("func.return", "vector.print") or op.name.endswith(
                ".store"
            ), op
            if op.name == "affine.store":
                operands = [operands[0], *self.evaluate(op.maps()["map"], operands[2:])]
            elif op.name == "memref.store":
                del operands[1]
            self.effects[op.location] = (self.path, operands)
        return None

    def constant(self, op: Op) -> Number:
        text = op.find(r"value = ([^ }]+)")
        if width := width_of(op.type):
            value = {"true": -1, "false": 0}.get(text) if width == 1 else int(text)
            return self.math.wrap(self.math.constant(value or 0), width)
        bits = (
            text[2:] if text.startswith("0x") else struct.pack(">f", float(text)).hex()
        )
        is_negative, magnitude = divmod(int(bits, 16), 2**31)
        rank = -magnitude - 1 if is_negative else magnitude
        return self.math.constant(NAN if magnitude > INFINITY else rank)

    def select(
        self, condition: str, a: Value, b: Value, poison: str = "false"
    ) -> Value:
        poison = disjoin(poison, f"(ite {condition} {a.poison} {b.poison})")
        return Value(self.math.choose(condition, a.number, b.number), poison)

    def floating(self, op: Op, operands: list[Value]) -> Value:
        math = self.math
        a, b = (operand.number for operand in operands)
        if op.name in ("arith.addf", "arith.subf"):
            return Value(self.unknown(f"{op.name} {a.text} {b.text}", op.type).number)
        is_nan = [math.compare("=", x, math.constant(NAN)) for x in (a, b)]
        result = math.minimum(a, b) if "min" in op.name else math.maximum(a, b)
        if_a, if_b = (b, a) if op.name.endswith("numf") else (a, b)
        result = math.choose(is_nan[0], if_a, math.choose(is_nan[1], if_b, result))
        return Value(result, disjoin(*is_nan) if "nnan" in op.attributes else "false")

    def holds(self, predicate: str, a: Number, b: Number) -> str:
        if predicate in ("eq", "ne"):
            equal = self.math.compare("=", a, b)
            return equal if predicate == "eq" else negate(equal)
        a, b = (self.math.read(side, predicate[0] == "s") for side in (a, b))
        if predicate[1] == "g":
            a, b = b, a
        return self.math.compare("<" if predicate[2] == "t" else "<=", a, b)

    def integer(self, op: Op, operands: list[Value]) -> Value:
        math, name, width = self.math, op.name.removeprefix("arith."), width_of(op.type)
        numbers = [operand.number for operand in operands]
        if name == "cmpi":
            holds = self.holds(PREDICATES[int(op.find(r"predicate = (\d+)"))], *numbers)
            return Value(math.wrap(math.choose(holds, math.constant(-1), math.zero), 1))
        if name in ("andi", "ori", "xori"):
            if isinstance(self.theory, BitVectors):
                return Value(
                    self.theory.apply("bv" + name[:-1], numbers[0], numbers[1], width)
                )
            assert width == 1
            holds = f"({name[:-1]} {' '.join(map(math.is_negative, numbers))})"
            return Value(math.wrap(math.choose(holds, math.constant(-1), math.zero), 1))

        poison = []
        power = math.constant(1)
        if name.startswith("sh"):
            amount = math.read(numbers[1], signed=False)
            poison.append(math.compare("<=", math.constant(width), amount))
            for k in range(1, width):
                power = math.choose(
                    math.compare("=", amount, math.constant(k)),
                    math.constant(2**k),
                    power,
                )
        operations = {
            "add": math.add,
            "sub": math.subtract,
            "mul": math.multiply,
            "shl": lambda a, _: math.multiply(a, power),
            "shr": lambda a, _: math.floor_divide(a, power),
            "div": math.trunc_divide,
            "rem": math.trunc_remainder,
            "flo": math.floor_divide,
            "cei": math.ceil_divide,
            "min": math.minimum,
            "max": math.maximum,
        }

        def compute(signed: bool) -> Number:
            views = [math.read(number, signed) for number in numbers]
            return operations[name[:3]](*views) if len(views) == 2 else views[0]

        signed = not name.endswith("ui")
        for flag in ("nsw", "nuw"):
            if flag in op.attributes:
                poison.append(
                    math.overflows(compute(flag == "nsw"), width, flag == "nsw")
                )
        if "div" in name or "rem" in name:
            self.forbid(operands[1].poison, math.is_zero(numbers[1]))
            if signed and "div" in name:
                by_minus_one = math.compare("=", numbers[1], math.constant(-1))
                is_least = math.compare(
                    "=", numbers[0], math.constant(-(2 ** (width - 1)))
                )
                self.forbid(
                    conjoin(by_minus_one, disjoin(is_least, operands[0].poison))
                )
        return Value(math.wrap(compute(signed), width), disjoin(*poison))

    def evaluate(self, map: AffineMap, operands: list[Value]) -> list[Value]:
        """A result is poison where 64-bit code would get it wrong."""
        math, inputs = self.math, dict(zip(map.inputs, operands))
        poison: list[str] = []
        operations = {
            ast.Add: math.add,
            ast.Sub: math.subtract,
            ast.Mult: math.multiply,
            ast.FloorDiv: math.floor_divide,
            ast.MatMult: math.ceil_divide,
            ast.Mod: math.modulo,
        }

        def visit(node: ast.expr) -> Number:
            match node:
                case ast.Constant(int(value)):
                    return math.constant(value)
                case ast.Name(name):
                    poison.append(inputs[name].poison)
                    return inputs[name].number
                case ast.UnaryOp(operand=operand):
                    return math.subtract(math.zero, visit(operand))
                case ast.Compare(left=left):
                    return visit(left)
            assert isinstance(node, ast.BinOp)
            a, b = visit(node.left), visit(node.right)
            if isinstance(node.op, ast.FloorDiv | ast.MatMult | ast.Mod):
                poison.append(math.compare("<=", b, math.zero))
                match node:
                    case ast.BinOp(op=ast.Mod(), right=ast.Constant(int(n))) if (
                        n.bit_count() == 1
                    ):
                        pass
                    case _:
                        poison.append(math.overflows(a, 64))
            return operations[type(node.op)](a, b)

        results = [visit(result) for result in map.results]
        poison += [math.overflows(result, 64) for result in results]
        return [Value(Number(r.text, r.width), disjoin(*poison)) for r in results]

    def extremum(self, greatest: bool, map: AffineMap, operands: list[Value]) -> Value:
        results = self.evaluate(map, operands)
        number = reduce(
            self.math.maximum if greatest else self.math.minimum,
            (r.number for r in results),
        )
        return Value(self.math.wrap(number, 64), results[0].poison)

    def branch(self, op: Op, operands: list[Value]) -> Value | None:
        if op.name == "scf.if":
            condition = negate(self.math.is_zero(operands[0].number))
        elif op.name == "tile.guard":
            condition = self.holds("slt", operands[0].number, operands[1].number)
        else:
            constraints = op.maps()["condition"]
            operands = self.evaluate(constraints, operands)
            condition = conjoin(
                *(
                    self.math.compare(
                        "=" if "==" in ast.unparse(node) else "<=",
                        self.math.zero,
                        value.number,
                    )
                    for node, value in zip(constraints.results, operands)
                )
            )
        self.forbid(*(operand.poison for operand in operands))
        taken = [
            self.run(block, c)
            for block, c in zip(op.regions, (condition, negate(condition)))
        ]
        return self.select(condition, taken[0][0], taken[1][0]) if op.result else None

    def loop(self, op: Op, operands: list[Value]) -> None:
        math = self.math
        if op.name == "tile.for":
            operands = [Value(math.zero), operands[0], Value(math.constant(1))]
        elif op.name == "affine.for":
            lower, upper = op.maps()["lowerBoundMap"], op.maps()["upperBoundMap"]
            operands = [
                self.extremum(True, lower, operands),
                self.extremum(False, upper, operands[len(lower.inputs) :]),
                Value(math.constant(int(op.find(r"step = (\d+)")))),
            ]
        signed = "unsignedCmp" not in op.attributes
        first, end, step = (math.read(operand.number, signed) for operand in operands)
        self.forbid(math.compare("<=", step, math.zero), *(x.poison for x in operands))
        ((name, type),) = op.regions[0].arguments
        self.values[name] = Value(self.theory.variable(op.location, width_of(type)))
        index = math.read(self.values[name].number, signed)
        on_step = math.is_zero(math.modulo(math.subtract(index, first), step))
        self.run(
            op.regions[0],
            conjoin(
                math.compare("<=", first, index), math.compare("<", index, end), on_step
            ),
        )


def state_refinement(theory: BitVectors | Integers, before: Op, after: Op) -> str:
    """A script that is unsatisfiable if `after` may stand in for `before`."""
    old, new = Execution(theory, before), Execution(theory, after)
    assert new.effects.keys() <= old.effects.keys()
    faults = list(new.undefined)
    for location, (path, values) in old.effects.items():
        new_path, new_values = new.effects.get(location, ("false", []))
        faults.append(f"(xor {path} {new_path})")
        for a, b in zip(values, new_values):
            same = theory.compare("=", a.number, b.number)
            faults.append(
                conjoin(path, negate(a.poison), disjoin(b.poison, negate(same)))
            )
    claim = conjoin(negate(disjoin(*old.undefined)), disjoin(*faults))
    return "\n".join([*theory.lines, f"(assert {claim})"])
