"""Exact integer arithmetic in SMT-LIB, as bit-vectors that grow or as integers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    """An expression whose value fits in `width` bits, signed."""

    text: str
    width: int


def conjoin(*terms: str) -> str:
    return f"(and true {' '.join(terms)})"


def disjoin(*terms: str) -> str:
    return f"(or false {' '.join(terms)})"


def negate(term: str) -> str:
    return f"(not {term})"


class Script:
    """Names each expression once, so that equal ones are seen to be equal."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: dict[str, str] = {}

    def define(self, sort: str, text: str) -> str:
        if text not in self.names:
            self.names[text] = f"v{len(self.names)}"
            self.lines.append(f"(define-fun {self.names[text]} () {sort} {text})")
        return self.names[text]

    def declare(self, sort: str, key: str) -> str:
        if key not in self.names:
            self.names[key] = f"v{len(self.names)}"
            self.lines.append(f"(declare-const {self.names[key]} {sort}) ; {key}")
        return self.names[key]


class BitVectors(Script):
    def make(self, text: str, width: int) -> Number:
        return Number(self.define(f"(_ BitVec {width})", text), width)

    def extend(self, number: Number, width: int) -> str:
        return f"((_ sign_extend {width - number.width}) {number.text})"

    def constant(self, value: int) -> Number:
        width = value.bit_length() + 1
        return Number(f"(_ bv{value % 2**width} {width})", width)

    def variable(self, key: str, width: int) -> Number:
        return Number(self.declare(f"(_ BitVec {width})", key), width)

    def apply(self, operator: str, a: Number, b: Number, width: int) -> Number:
        operator = {"+": "bvadd", "-": "bvsub", "*": "bvmul", "%": "bvsmod"}.get(
            operator, operator
        )
        return self.make(
            f"({operator} {self.extend(a, width)} {self.extend(b, width)})", width
        )

    def floor_divide(self, a: Number, b: Number) -> Number:
        width = max(a.width, b.width) + 2
        return self.apply(
            "bvsdiv", self.apply("-", a, self.apply("%", a, b, width), width), b, width
        )

    def compare(self, operator: str, a: Number, b: Number) -> str:
        width = max(a.width, b.width)
        operator = {"<": "bvslt", "<=": "bvsle", "=": "="}[operator]
        return f"({operator} {self.extend(a, width)} {self.extend(b, width)})"

    def choose(self, condition: str, a: Number, b: Number) -> Number:
        width = max(a.width, b.width)
        return self.make(
            f"(ite {condition} {self.extend(a, width)} {self.extend(b, width)})", width
        )

    def wrap(self, number: Number, width: int) -> Number:
        wide = self.extend(number, max(width, number.width))
        return self.make(f"((_ extract {width - 1} 0) {wide})", width)


class Integers(Script):
    """Far quicker than bit-vectors at dividing wide numbers by constants."""

    def make(self, text: str, width: int) -> Number:
        return Number(self.define("Int", text), width)

    def constant(self, value: int) -> Number:
        return Number(
            f"(- {-value})" if value < 0 else str(value), value.bit_length() + 1
        )

    def variable(self, key: str, width: int) -> Number:
        name = self.declare("Int", key)
        self.lines.append(
            f"(assert (<= (- {2 ** (width - 1)}) {name} {2 ** (width - 1) - 1}))"
        )
        return Number(name, width)

    def apply(self, operator: str, a: Number, b: Number, width: int) -> Number:
        return self.make(f"({operator} {a.text} {b.text})", width)

    def floor_divide(self, a: Number, b: Number) -> Number:
        text = f"(ite (< {b.text} 0) (div (- {a.text}) (- {b.text})) (div {a.text} {b.text}))"
        return self.make(text, a.width + 1)

    def compare(self, operator: str, a: Number, b: Number) -> str:
        return f"({operator} {a.text} {b.text})"

    def choose(self, condition: str, a: Number, b: Number) -> Number:
        return self.make(f"(ite {condition} {a.text} {b.text})", max(a.width, b.width))

    def wrap(self, number: Number, width: int) -> Number:
        if number.width <= width:
            return Number(number.text, width)
        half = 2 ** (width - 1)
        return self.make(f"(- (mod (+ {number.text} {half}) {2 * half}) {half})", width)


class Arithmetic:
    """Operations that never overflow, over either theory."""

    def __init__(self, theory: BitVectors | Integers) -> None:
        self.theory = theory
        self.constant = theory.constant
        self.compare = theory.compare
        self.choose = theory.choose
        self.wrap = theory.wrap
        self.floor_divide = theory.floor_divide
        self.zero = theory.constant(0)

    def add(self, a: Number, b: Number) -> Number:
        return self.theory.apply("+", a, b, max(a.width, b.width) + 1)

    def subtract(self, a: Number, b: Number) -> Number:
        return self.theory.apply("-", a, b, max(a.width, b.width) + 1)

    def multiply(self, a: Number, b: Number) -> Number:
        return self.theory.apply("*", a, b, a.width + b.width)

    def ceil_divide(self, a: Number, b: Number) -> Number:
        return self.subtract(
            self.zero, self.floor_divide(self.subtract(self.zero, a), b)
        )

    def trunc_divide(self, a: Number, b: Number) -> Number:
        same_sign = f"(= {self.is_negative(a)} {self.is_negative(b)})"
        return self.choose(same_sign, self.floor_divide(a, b), self.ceil_divide(a, b))

    def modulo(self, a: Number, b: Number) -> Number:
        return self.subtract(a, self.multiply(self.floor_divide(a, b), b))

    def trunc_remainder(self, a: Number, b: Number) -> Number:
        return self.subtract(a, self.multiply(self.trunc_divide(a, b), b))

    def minimum(self, a: Number, b: Number) -> Number:
        return self.choose(self.compare("<", a, b), a, b)

    def maximum(self, a: Number, b: Number) -> Number:
        return self.choose(self.compare("<", a, b), b, a)

    def is_negative(self, a: Number) -> str:
        return self.compare("<", a, self.zero)

    def is_zero(self, a: Number) -> str:
        return self.compare("=", a, self.zero)

    def read(self, a: Number, signed: bool) -> Number:
        """The `a.width` bits of `a` as a signed or an unsigned number."""
        if signed:
            return a
        raised = self.add(a, self.constant(2**a.width))
        return self.choose(self.is_negative(a), raised, a)

    def overflows(self, a: Number, width: int, signed: bool = True) -> str:
        low = -(2 ** (width - 1)) if signed else 0
        return disjoin(
            self.compare("<", a, self.constant(low)),
            self.compare("<=", self.constant(low + 2**width), a),
        )
