"""Writes scalar arithmetic that has no undefined case.

In an exact program every float is an integer small enough that no order of its
sums and products rounds, so fast-math has no room to change the result.
"""

import random
from collections.abc import Sequence

from emitter import Emitter
from program import Element, Index, Value

# Integers are exact in an f32 up to 2**24, so two of these may still be added.
EXACT_LIMIT = 2**22

_INTEGER_VERBS = {"add": "addi", "sub": "subi", "mul": "muli", "xor": "xori"}
_INTEGER_VERBS |= {"max": "maxsi", "min": "minsi", "or": "ori", "and": "andi"}


class Arithmetic(Emitter):
    def __init__(self, rng: random.Random, is_exact: bool) -> None:
        super().__init__(rng)
        self.is_exact = is_exact
        # Which zero maxnumf returns, given both, is left open.
        self.uses_maxnum = self.chance(0.5)

    def constant(self, number: float, element: Element) -> Value:
        text = f"{number:e}" if element.is_float else str(int(number))
        return Value(self.literal(text, element), element, abs(int(number)))

    def coefficient(self, element: Element) -> Value:
        """A random constant that neither vanishes nor explodes a recurrence."""
        if element.is_float and not self.is_exact:
            return self.constant(self.rng.choice([0.2, 0.3, -0.45, 0.75, 1.1]), element)
        return self.constant(self.rng.choice([-3, -2, -1, 2, 3]), element)

    def _apply(self, op: str, operands: Sequence[Value], bound: int = 0) -> Value:
        element = operands[0].element
        names = ", ".join(value.name for value in operands)
        return Value(self.op(f"{op} {names} : {element}"), element, bound)

    def limit(self, value: Value, bound: int) -> Value:
        """`value`, changed if need be so that an exact float is within `bound`."""
        if not (self.is_exact and value.element.is_float) or value.bound <= bound:
            return value
        if self.chance(0.3):
            return self._clamp(value, bound, "arith.maximumf", "arith.minimumf")
        whole = self.op(f"arith.fptosi {value.name} : {value.element} to i32")
        modulus = self.constant(bound + 1, Element.i32).name
        rest = self.op(f"arith.remsi {whole}, {modulus} : i32")
        name = self.op(f"arith.sitofp {rest} : i32 to {value.element}")
        return Value(name, value.element, bound)

    def _clamp(self, value: Value, bound: int, greater: str, lesser: str) -> Value:
        value = self._apply(greater, [value, self.constant(-bound, value.element)])
        return self._apply(lesser, [value, self.constant(bound, value.element)], bound)

    def combine(self, verb: str, left: Value, right: Value) -> Value:
        """`verb` is add, sub, mul, max or min; for integers also and, or, xor."""
        if not left.element.is_float:
            return self._apply("arith." + _INTEGER_VERBS[verb], [left, right])
        if verb in ("max", "min"):
            op = f"arith.{verb}{'numf' if self.uses_maxnum else 'imumf'}"
            return self._apply(op, [left, right], max(left.bound, right.bound))
        if verb == "mul" and left.bound * right.bound > EXACT_LIMIT:
            left, right = self.limit(left, 1000), self.limit(right, 1000)
        bound = left.bound * right.bound if verb == "mul" else left.bound + right.bound
        return self.limit(
            self._apply(f"arith.{verb}f", [left, right], bound), EXACT_LIMIT
        )

    def reducer(self, element: Element) -> str:
        others = [] if element.is_float else ["xor", "or", "mul"]
        return self.rng.choice(["add"] * 5 + ["max", "min", "sub", *others])

    def accumulate(self, verb: str, total: Value, term: Value, count: int) -> Value:
        """One of `count` steps of a reduction that started within `total.bound`."""
        if verb in ("add", "sub") and self.is_exact and total.element.is_float:
            term = self.limit(term, EXACT_LIMIT // max(count, 1))
            bound = total.bound + count * term.bound
            assert bound <= 4 * EXACT_LIMIT, "the sum could round"
            return self._apply(f"arith.{verb}f", [total, term], bound)
        if verb != "sub" and self.chance(0.3):
            total, term = term, total
        return self.combine(verb, total, term)

    def convert(self, value: Value, element: Element) -> Value:
        source, bound = value.element, value.bound
        if source == element:
            return value
        is_wider = element.bits > source.bits
        if source.is_float and element.is_float:
            verb = "extf" if is_wider else "truncf"
        elif source.is_float:
            # maxnumf also disposes of NaN, which has no integer.
            value = self._clamp(value, 100, "arith.maxnumf", "arith.minnumf")
            verb = "fptosi"
        elif element.is_float:
            value = self.convert(value, Element.i8) if self.is_exact else value
            verb, bound = "sitofp", 128
        else:
            verb = self.rng.choice(["extsi", "extui"]) if is_wider else "trunci"
        name = self.op(f"arith.{verb} {value.name} : {value.element} to {element}")
        return Value(name, element, bound)

    def from_index(self, index: Index, element: Element) -> Value:
        name = self.op(f"arith.index_cast {self.index(index)} : index to i32")
        return self.convert(Value(name, Element.i32), element)

    def compare(self, left: Value, right: Value) -> str:
        if left.element.is_float:
            test = "cmpf " + self.rng.choice(["olt", "oge", "ugt", "ule"])
        else:
            test = "cmpi " + self.rng.choice(["slt", "sge", "ugt", "ne"])
        return self.op(f"arith.{test}, {left.name}, {right.name} : {left.element}")

    def select(self, condition: str, left: Value, right: Value) -> Value:
        text = f"arith.select {condition}, {left.name}, {right.name} : {left.element}"
        return Value(self.op(text), left.element, max(left.bound, right.bound))

    def positive(self, value: Value) -> Value:
        """Something made from `value` that is at least one, or NaN."""
        element = value.element
        if element.is_float:
            value = self._apply("math.absf", [value], value.bound)
        else:
            value = self.combine("and", value, self.constant(15, element))
        return self.combine("add", value, self.constant(1, element))

    def quotient(self, left: Value, right: Value) -> Value:
        """A division or remainder by `right`, which is positive."""
        verbs = ["divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi"]
        verb = "divf" if left.element.is_float else self.rng.choice(verbs)
        return self._apply("arith." + verb, [left, right])

    def _unary(self, value: Value) -> Value:
        element = value.element
        if not element.is_float:
            shift = self.constant(self.rng.randrange(element.bits), element)
            verb = self.rng.choice(["shli", "shrsi", "shrui"])
            return self._apply("arith." + verb, [value, shift])
        if self.is_exact or self.chance(0.3):
            op = self.rng.choice(["arith.negf", "math.absf", "math.floor"])
            return self._apply(op, [value], value.bound)
        verb = self.rng.choice(["exp", "tanh", "sin", "erf", "log", "sqrt"])
        operand = self.positive(value) if verb in ("log", "sqrt") else value
        return self._apply("math." + verb, [operand])

    def expression(self, leaves: Sequence[Value], element: Element) -> Value:
        """A random expression that uses each of `leaves`."""
        if len(leaves) == 1:
            value = self.convert(leaves[0], element)
            if self.chance(0.25):
                return self._binary(value, self.coefficient(element))
        else:
            cut = self.rng.randrange(1, len(leaves))
            left = self.expression(leaves[:cut], element)
            value = self._binary(left, self.expression(leaves[cut:], element))
        return self._unary(value) if self.chance(0.15) else value

    def _binary(self, left: Value, right: Value) -> Value:
        is_float = left.element.is_float
        if self.chance(0.1) and not (is_float and self.is_exact):
            return self.quotient(left, self.positive(right))
        if self.chance(0.1):
            condition = self.compare(left, self.coefficient(left.element))
            return self.select(condition, left, right)
        verbs = ["add", "add", "add", "sub", "sub", "mul", "mul", "max", "min"]
        verb = self.rng.choice(verbs if is_float else [*verbs, "xor"])
        return self.combine(verb, left, right)
