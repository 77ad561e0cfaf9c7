"""Random functions over a few small buffers, so that accesses often meet."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

from interpreter import Op, OutOfBounds, Run, make_arguments

_LINE, _GRID = "memref<24xi32>", "memref<12x12xi32>"
_VIEW = "memref<11xi32, strided<[2], offset: 2>>"


class _Writer:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.indices = ["%n", "%m"]
        self.values = ["%one"]
        self.addresses: list[tuple[str, str]] = []

    def emit(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def index(self, depth: int = 2) -> str:
        rng = self.rng
        if depth == 0 or rng.random() < 0.5:
            constant = f"%c{rng.randrange(5)}"
            return rng.choice([constant, self.indices[-1], rng.choice(self.indices)])
        lhs = self.index(depth - 1)
        name = rng.choice(
            ["addi"] * 6
            + ["muli"] * 3
            + ["subi", "minsi", "maxsi"]
            + ["divsi", "remsi"]
        )
        is_scaled = name in ("divsi", "remsi") or (
            name == "muli" and rng.random() < 0.8
        )
        rhs = f"%c{rng.randint(2, 3)}" if is_scaled else self.index(depth - 1)
        return self.emit(f"arith.{name} {lhs}, {rhs} : index")

    def address(self) -> tuple[str, str]:
        if not self.addresses or self.rng.random() < 0.3:
            buffer = self.rng.choice(["%A", "%A", "%B", "%T", "%G", "%V"])
            subscripts = ", ".join(self.index() for _ in range(1 + (buffer == "%G")))
            kind = {"%G": _GRID, "%V": _VIEW}.get(buffer, _LINE)
            self.addresses.append((f"{buffer}[{subscripts}]", kind))
            return self.addresses[-1]
        return self.rng.choice(self.addresses)

    def access(self) -> None:
        address, kind = self.address()
        choice = self.rng.random()
        if choice < 0.12 and kind != _VIEW:
            types = f"{kind}, vector<2xi32>"
            lanes = self.emit(f"vector.load {address} : {types}")
            twice = self.emit(f"arith.addi {lanes}, {lanes} : vector<2xi32>")
            self.lines.append(f"vector.store {twice}, {address} : {types}")
            return
        if choice < 0.75:
            loaded = self.emit(f"memref.load {address} : {kind}")
            self.values.append(
                self.emit(f"arith.addi {loaded}, {self.values[-1]} : i32")
            )
        if choice > 0.35:
            self.lines.append(f"memref.store {self.values[-1]}, {address} : {kind}")

    @contextmanager
    def region(self, header: str, footer: str, *variables: str) -> Iterator[None]:
        saved = [*self.indices], [*self.values], [*self.addresses]
        self.lines.append(header + " {")
        self.indices += variables
        yield
        self.indices, self.values, self.addresses = saved
        self.lines.append(footer)

    def nest(self, depth: int) -> None:
        rng = self.rng
        low, high = self.index(0) if rng.random() < 0.3 else "%c0", self.index(1)
        step, iv = f"%c{rng.choice([1, 1, 1, 2, 3])}", f"%i{len(self.lines)}"
        end = f'}} {{tile.scope = "s{len(self.lines)}"}}'
        kind = rng.choice(
            ["for"] * 4 + ["if"] * 3 + ["tile", "guard", "parallel", "while"]
        )
        if kind == "if":
            predicate = rng.choice(["slt", "sge", "eq", "ne", "ult"])
            test = self.emit(
                f"arith.cmpi {predicate}, {self.index(1)}, {high} : index"
                if rng.random() < 0.7
                else f"arith.cmpi sgt, {self.values[-1]}, %one : i32"
            )
            with self.region(f"scf.if {test}", "}"):
                self.block(depth)
            if rng.random() < 0.5:
                with self.region("else", "}"):
                    self.block(depth)
        elif kind == "guard":
            with self.region(f"tile.guard {self.index(1)} < {high}", end):
                self.block(depth)
        elif kind == "while":
            with self.region(f"scf.while ({iv} = %c0) : (index) -> index", "}"):
                self.access()
                test = self.emit(f"arith.cmpi slt, {iv}, {high} : index")
                self.lines.append(f"scf.condition({test}) {iv} : index")
            with self.region("do", "}", iv):
                self.lines.append(f"^bb0({iv}: index):")
                self.block(depth)
                following = self.emit(f"arith.addi {iv}, %c1 : index")
                self.lines.append(f"scf.yield {following} : index")
        else:
            header = {
                "for": f"scf.for {iv} = {low} to {high} step {step}",
                "parallel": f"scf.parallel ({iv}) = ({low}) to ({high}) step ({step})",
                "tile": f"tile.for {iv} to {high}",
            }
            with self.region(header[kind], end, iv):
                self.block(depth)

    def block(self, depth: int) -> None:
        for _ in range(self.rng.randint(1, 3) + (depth == 3)):
            if depth and self.rng.random() < 0.5:
                self.nest(depth - 1)
            elif self.rng.random() < 0.03:
                self.lines.append(f"func.call @opaque(%A) : ({_LINE}) -> ()")
            else:
                self.access()


def _function(seed: int) -> str:
    writer = _Writer(seed)
    writer.block(3)
    marks = ["", " {llvm.noalias}"]
    a, b, g = (writer.rng.choice(marks) for _ in range(3))
    return "\n".join(
        [
            f"func.func @f{seed}(%A: {_LINE}{a}, %B: {_LINE}{b}, %G: {_GRID}{g},"
            " %n: index, %m: index) -> i32 {",
            *(f"%c{i} = arith.constant {i} : index" for i in range(5)),
            "%one = arith.constant 1 : i32",
            f"%T = memref.alloca() : {_LINE}",
            f"memref.copy %B, %T : {_LINE} to {_LINE}",
            f"%V = memref.subview %A[2][11][2] : {_LINE} to {_VIEW}",
            *writer.lines,
            f"return {writer.values[-1]} : i32\n}}\n",
        ]
    )


def generate(count: int) -> str:
    declaration = f"func.func private @opaque({_LINE})\n"
    return declaration + "".join(map(_function, range(count)))


def calls(function: Op, count: int) -> Iterator[tuple[list[int], int | None, Run]]:
    """Runs on edge values and overlapping buffers, but none that leaves its bounds."""
    rng = random.Random(function.text)
    promises = any(op.name == "memref.distinct_objects" for op in function.walk())
    for _ in range(count):
        numbers = rng.choices([-1, 0, 0, 1, 1, 2, 2, 3, 4, 5, 7, 9, 25], k=8)
        shift = None if promises else rng.choice([None, 0, 1, -2])
        try:
            yield (
                numbers,
                shift,
                Run(function, make_arguments(function, numbers, shift)),
            )
        except OutOfBounds:
            continue


def _affine_block(rng: random.Random, variables: list[str], is_linear: bool) -> str:
    def subscript(most: int) -> str:
        terms = [f"{v} * {rng.randint(-1, most)}" for v in variables]
        return " + ".join([*terms, str(rng.randint(0, 3))])

    lines = []
    for _ in range(1 if is_linear else rng.randint(1, 2)):
        if len(variables) < 3 and rng.random() < 0.75:
            names, iv = ", ".join(variables), f"%i{len(variables)}"
            outer = f"d{len(variables) - 1}" if variables and rng.random() < 0.3 else 0
            dims = ", ".join(f"d{i}" for i in range(len(variables)))
            low = f"affine_map<({dims}) -> ({outer})>({names})"
            step = 1 if is_linear and variables else rng.randint(1, 2)
            body = _affine_block(rng, [*variables, iv], is_linear)
            lines.append(f"affine.for {iv} = {low} to 4 step {step} {{\n{body}\n}}")
            continue
        for kind in ("load", "store %x,"):
            wraps = [""] if is_linear else ["", "", " floordiv 2", " mod 3"]
            row, column = (f"({subscript(n)}){rng.choice(wraps)} + 12" for n in (1, 2))
            lines.append(f"affine.{kind} %A[{row}, {column}] : memref<40x40xi32>")
    return "\n".join(lines)


def generate_affine(count: int) -> str:
    """Nests that do the same in every run, so that a trace is the whole truth."""
    return "".join(
        f"func.func @{'linear' if seed % 2 else 'affine'}{seed}"
        "(%A: memref<40x40xi32>, %x: i32) {\n"
        f"{_affine_block(random.Random(seed), [], bool(seed % 2))}\nreturn\n}}\n"
        for seed in range(count)
    )
