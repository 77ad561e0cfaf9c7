"""Random programs in the notation of notation.py.

Few variables, related constants and repeated parts make rules fire often.
"""

import random

CONSTANTS = [
    "0",
    "1",
    "1",
    "2",
    "2",
    "3",
    "4",
    "4",
    "6",
    "7",
    "-1",
    "-2",
    "-4",
    "MIN",
    "MAX",
]
DIVISORS = ["2", "2", "3", "4", "4", "6", "8", "12"]
RELATIONS = ["<", "<=", ">", ">=", "=="]
FOREIGN_OPS = ["addi", "addi_nsw", "addi_nuw", "subi_nsw", "subi_nuw", "muli_nsw", "muli_nuw", "minui", "maxsi", "remui", "divsi", "ceildivui", "floordivsi", "andi", "ori", "xori"]  # fmt: skip
FLOAT_LEAVES = ["x", "x", "y", "y", "z", "0", "NZERO", "1", "3", "INF", "NINF", "NAN"]
FLOAT_OPS = ["minimumf", "maximumf", "minnumf", "maxnumf", "minimumf_nnan", "maxnumf_nnan", "minnumf_nnan"]  # fmt: skip


class Generator:
    def __init__(self, rng: random.Random, style: str) -> None:
        self.rng, self.style = rng, style
        self.variables = ["x", "y", "x", "z"][: rng.randint(1, 4)]
        self.parts: list[str] = []
        self.divisors = rng.sample(DIVISORS, 2)
        # Bit-vector proofs are too slow for the exotic ops on an index.
        self.is_narrow = style not in ("affine", "tile")
        self.constants = CONSTANTS if self.is_narrow else CONSTANTS[:-2]

    def condition(self, depth: int) -> str:
        pick, chance = self.rng.choice, self.rng.random()
        if chance < 0.1 and self.style != "tile":
            return f"({self.comparison(depth)} & {self.comparison(depth)})"
        if chance < 0.3 and self.is_narrow:
            a, b = self.comparison(depth), self.comparison(depth)
            return pick(["p", f"(not {a})", f"({a} | {b})", a.replace("==", "!=")])
        return self.comparison(depth)

    def comparison(self, depth: int) -> str:
        relation = "<" if self.style == "tile" else self.rng.choice(RELATIONS)
        if self.style == "affine":
            return f"({self.sum(depth)} {relation} {self.sum(depth)})"
        return f"({self.number(depth)} {relation} {self.number(depth)})"

    def sum(self, depth: int) -> str:
        """A number that an affine bound or set can hold."""
        saved, self.parts = self.parts, []
        while "m" in (number := self.number(depth)):
            self.parts = []
        self.parts = saved
        return number

    def number(self, depth: int) -> str:
        pick, chance = self.rng.choice, self.rng.random()
        if self.parts and chance < 0.2:
            return pick(self.parts)
        if depth == 0 or chance < 0.3:
            return pick(self.variables if self.rng.random() < 0.8 else self.constants)
        a, b = self.number(depth - 1), self.number(depth - 1)
        k, c = pick(self.constants), pick(self.divisors)
        forms = [
            f"({a} + {b})", f"({a} - {b})", f"({a} + {k})", f"({a} + {k})", f"({a} * {c})", f"({a} * {k})",
            f"({a} * {c} + {b})", f"({a} / {c})", f"({a} % {c})", f"({a} // {c})", f"ceil({a}, {c})",
            f"({a} / {c} * {c})", f"min({a}, {b})", f"max({a}, {b})", f"min({a}, {k})", f"max({a}, {k})",
        ]  # fmt: skip
        if self.is_narrow and self.rng.random() < 0.35:
            forms = [
                f"({a} * {b})", f"({a} / {b})", f"({a} % {b})", f"({a} / y * y)", f"({a} % y)", f"({a} / {k})",
                f"({a} // {k})", f"ceil({a}, {k})", f"({a} % {k})", f"({a} << 2)", f"({a} >> 1)", f"({a} << {k})",
                f"({a} & 3)", f"({a} & -4)", f"({a} if {a} {pick(RELATIONS)} {b} else {b})",
                f"({a} if {self.condition(depth - 1)} else {b})", f"({a} if p else {b})",
                f"{pick(FOREIGN_OPS)}({a}, {b})", f"{pick(FOREIGN_OPS)}({a}, {k})",
                pick(["sext", "zext"]) + pick(["(x)", "(x + 1)", "(min(x, y))", "(trunc(x) + y)"]),
                f"trunc({pick(['sext', 'zext'])}(x) {pick('+-*/')} {pick(['3', 'sext(y)', 'zext(y)', 'z'])})",
            ]  # fmt: skip
        self.parts.append(pick(forms))
        return self.parts[-1]

    def floating(self, depth: int) -> str:
        pick, chance = self.rng.choice, self.rng.random()
        if depth == 0 or chance < 0.15:
            return pick(FLOAT_LEAVES + self.parts)
        a, b = self.floating(depth - 1), self.floating(depth - 1)
        if chance < 0.25:
            return f"({a} if p else {b})"
        return f"{pick(FLOAT_OPS if chance < 0.35 else ['min', 'max'])}({a}, {b})"

    def loop(self, index: str) -> str:
        pick = self.rng.choice
        if self.style == "tile":
            return f"for {index} in (0, {pick(['4', '6', *self.variables])}, 1)"
        first = pick(["0", "0", "1", "-4", self.variables[-1]])
        end = pick(
            ["4", "6", "12", self.variables[0], f"min({self.variables[-1]} + 4, y)"]
        )
        return f"for {index} in ({first}, {end}, {pick(['1', '1', *self.divisors])})"

    def program(self) -> str:
        if self.style.startswith("max"):
            self.parts = ["t"]
            return f"t = {self.floating(1).replace('t', 'x')}; {self.floating(3)}"
        clauses = []
        for name in "ijk"[: self.rng.choice([0, 0, 1, 2, 3])]:
            kind = self.rng.choice(
                ["for", "if", "if" if self.style == "tile" else "unless", "="]
            )
            if kind == "for":
                clauses.append(self.loop(name))
                self.variables += [name, name]
            elif kind != "=":
                clauses.append(f"{kind} {self.condition(1)}")
            elif self.style != "affine":
                clauses.append(f"{name} = {self.number(2)}")
                self.variables += [name, name]
        results = []
        for _ in range(self.rng.choice([1, 1, 2])):
            if self.rng.random() > 0.25:
                results.append(
                    self.number(self.rng.choice([2, 3, 3] if self.is_narrow else [2]))
                )
            else:
                results.append(
                    f"store({self.sum(2)})"
                    if self.style == "affine"
                    else self.condition(2)
                )
        return "; ".join([*clauses, ", ".join(results)])
