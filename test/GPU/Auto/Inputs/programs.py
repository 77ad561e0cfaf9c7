"""Small linalg programs of each family, in any shape."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class Program:
    """Operands are written `A[i,k]:f16`; those in lower case are temporaries."""

    sizes: Mapping[str, int | str]
    _types: dict[str, str] = field(default_factory=dict)
    _lines: list[str] = field(default_factory=list)

    def _declare(self, operand: str) -> tuple[str, list[str], str]:
        name, inside, element = re.findall(r"(\w+)\[(.*)\]:(\w+)", operand)[0]
        subscripts = inside.split(",") if inside else []
        if name not in self._types:
            shape = [
                self.sizes[s] if s in self.sizes else self._reach(s) for s in subscripts
            ]
            self._types[name] = f"memref<{''.join(f'{n}x' for n in shape)}{element}>"
            if name.islower():
                self._lines.append(f"%{name} = memref.alloc() : {self._types[name]}")
        return name, subscripts, element

    def _reach(self, subscript: str) -> int:
        """The size that a sum of multiples of loops needs."""
        terms = re.findall(r"([a-z])(?:\*(\d+))?", subscript)
        return 1 + sum((int(self.sizes[v]) - 1) * int(n or 1) for v, n in terms)

    def step(self, result: str, inputs: str, body: str) -> "Program":
        """`body` gives %r from the inputs %a, %b, ... and the old result %r0."""
        operands = [self._declare(text) for text in [*inputs.split(), result]]
        loops = list(
            dict.fromkeys(
                re.findall("[a-z]", " ".join(" ".join(o[1]) for o in operands[::-1]))
            )
        )
        kept = " ".join(operands[-1][1])
        kinds = ['"parallel"' if v in kept else '"reduction"' for v in loops]
        maps = [
            f"affine_map<({', '.join(loops)}) -> ({', '.join(o[1])})>" for o in operands
        ]
        names = [*"abcd"[: len(operands) - 1], "r0"]
        arguments = [f"%{n}: {o[2]}" for n, o in zip(names, operands, strict=True)]

        def clause(word: str, part: list[tuple[str, list[str], str]]) -> str:
            values = ", ".join(f"%{o[0]}" for o in part)
            types = ", ".join(self._types[o[0]] for o in part)
            return f"{word}({values} : {types})" if part else ""

        self._lines += [
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}],",
            f"iterator_types = [{', '.join(kinds)}]}}",
            f"{clause('ins', operands[:-1])} {clause('outs', operands[-1:])} {{",
            f"^bb0({', '.join(arguments)}):",
            *body.split(";"),
            f"linalg.yield %r : {operands[-1][2]}\n}}",
        ]
        return self

    def fill(self, result: str, value: str = "0") -> "Program":
        element = result.split(":")[1]
        number = value + ".0" * (value.isdigit() and not element.startswith("i"))
        return self.step(result, "", f"%r = arith.constant {number} : {element}")

    def add_products(self, result: str, lhs: str, rhs: str) -> "Program":
        narrow, wide = lhs.split(":")[1], result.split(":")[1]
        kind, extend = ("i", "extsi") if wide.startswith("i") else ("f", "extf")
        extend = "bitcast" if narrow == wide else extend
        return self.step(
            result,
            f"{lhs} {rhs}",
            f"%x = arith.{extend} %a : {narrow} to {wide};"
            f"%y = arith.{extend} %b : {narrow} to {wide};"
            f"%p = arith.mul{kind} %x, %y : {wide};"
            f"%r = arith.add{kind} %r0, %p : {wide}",
        )

    def __str__(self) -> str:
        arguments, frees = [], []
        for name, type_ in self._types.items():
            if name.islower():
                frees.append(f"memref.dealloc %{name} : {type_}")
            else:
                arguments.append(f"%{name}: {type_}")
        header = f"func.func @main({', '.join(arguments)}) {{"
        return "\n".join([header, *self._lines, *frees, "return", "}\n"])


def product(result: str, lhs: str, rhs: str, **sizes: int | str) -> Program:
    return Program(sizes).fill(result).add_products(result, lhs, rhs)


def dense_layer(**sizes: int) -> Program:
    return product("t[i,j]:f32", "X[i,k]:f16", "W[j,k]:f16", **sizes).step(
        "Y[i,j]:f16",
        "t[i,j]:f32 B[j]:f32",
        "%s = arith.addf %a, %b : f32; %e = math.erf %s : f32;"
        "%g = math.fma %s, %e, %s : f32; %r = arith.truncf %g : f32 to f16",
    )


def gated_layer(**sizes: int) -> Program:
    return (
        product("g[i,j]:f32", "X[i,k]:f16", "G[k,j]:f16", **sizes)
        .fill("u[i,j]:f32")
        .add_products("u[i,j]:f32", "X[i,k]:f16", "U[k,j]:f16")
        .step(
            "Y[i,j]:f16",
            "g[i,j]:f32 u[i,j]:f32",
            "%s = math.tanh %a : f32; %p = arith.mulf %s, %b : f32;"
            "%r = arith.truncf %p : f32 to f16",
        )
    )


def with_prologue(**sizes: int) -> Program:
    """The prologue makes something of a zero, so padding must come after it."""
    return Program(sizes).step(
        "C[i,j]:f32",
        "A[i,k]:f16 B[k,j]:i8",
        "%one = arith.constant 1.0 : f16; %n = arith.sitofp %b : i8 to f16;"
        "%u = arith.addf %a, %one : f16; %v = arith.addf %n, %one : f16;"
        "%x = arith.extf %u : f16 to f32; %y = arith.extf %v : f16 to f32;"
        "%p = arith.mulf %x, %y : f32; %r = arith.subf %r0, %p : f32",
    )


def shortest_paths(**sizes: int) -> Program:
    return Program(sizes).step(
        "C[i,j]:i32",
        "A[i,k]:i32 B[k,j]:i32",
        "%s = arith.addi %a, %b : i32; %r = arith.minsi %r0, %s : i32",
    )


def total(result: str, source: str, **sizes: int | str) -> Program:
    body = "%r = arith.addf %r0, %a : f32"
    return (
        Program(sizes)
        .fill(result + ":f32")
        .step(result + ":f32", source + ":f32", body)
    )


def softmax(along: str, **sizes: int) -> Program:
    top, sum_ = f"top[{along}]:f32", f"sum[{along}]:f32"
    return (
        Program(sizes)
        .fill(top, "0xFF800000")
        .step(top, "X[i,j]:f32", "%r = arith.maximumf %r0, %a : f32")
        .step(
            "e[i,j]:f32",
            f"X[i,j]:f32 {top}",
            "%d = arith.subf %a, %b : f32; %r = math.exp %d : f32",
        )
        .fill(sum_)
        .step(sum_, "e[i,j]:f32", "%r = arith.addf %r0, %a : f32")
        .step("Y[i,j]:f32", f"e[i,j]:f32 {sum_}", "%r = arith.divf %a, %b : f32")
    )


def elementwise(result: str, lhs: str, rhs: str, **sizes: int | str) -> Program:
    body = f"%r = arith.subf %a, %b : {result.split(':')[1]}"
    return Program(sizes).step(result, f"{lhs} {rhs}", body)
