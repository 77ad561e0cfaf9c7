"""What a generated program is made of: indices, values and buffers."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum


class Element(Enum):
    """An element type. Its name is MLIR's and its value NumPy's."""

    f32 = "float32"
    f64 = "float64"
    i8 = "int8"
    i32 = "int32"
    i64 = "int64"

    def __str__(self) -> str:
        return self.name

    @property
    def is_float(self) -> bool:
        return self.name[0] == "f"

    @property
    def bits(self) -> int:
        return int(self.name[1:])


@dataclass(frozen=True)
class Variable:
    """An SSA index, with the closed range that it has in the one call we make."""

    name: str
    low: int
    high: int
    is_symbol: bool = False
    is_affine: bool = True


@dataclass(frozen=True)
class Index:
    """A constant plus multiples of variables."""

    constant: int = 0
    terms: tuple[tuple[Variable, int], ...] = ()

    @staticmethod
    def of(value: Index | Variable | int) -> Index:
        if isinstance(value, Variable):
            return Index(0, ((value, 1),))
        return value if isinstance(value, Index) else Index(value)

    def __add__(self, other: Index | int) -> Index:
        other = Index.of(other)
        factors = dict(self.terms)
        for variable, factor in other.terms:
            factors[variable] = factors.get(variable, 0) + factor
        terms = tuple((v, factor) for v, factor in factors.items() if factor)
        return Index(self.constant + other.constant, terms)

    def __mul__(self, scale: int) -> Index:
        terms = tuple((v, factor * scale) for v, factor in self.terms if scale)
        return Index(self.constant * scale, terms)

    def __sub__(self, other: Index | int) -> Index:
        return self + other * -1

    @property
    def low(self) -> int:
        ends = (f * (v.low if f > 0 else v.high) for v, f in self.terms)
        return self.constant + sum(ends)

    @property
    def high(self) -> int:
        return -(self * -1).low

    @property
    def static(self) -> int | None:
        return None if self.terms else self.constant


@dataclass(frozen=True)
class Value:
    """An SSA scalar. In an exact program, `bound` limits a float's magnitude."""

    name: str
    element: Element
    bound: int = 0


def spell(number: int | None) -> str:
    return "?" if number is None else str(number)


def strided(strides: list[int | None], offset: int | None) -> str:
    return f", strided<[{', '.join(map(spell, strides))}], offset: {spell(offset)}>"


@dataclass(eq=False)
class Buffer:
    """A memref. `bound` limits what it holds so far, as a Value's does."""

    name: str
    shape: list[Index]
    element: Element
    bound: int = 0
    layout: str = ""
    parent: Buffer | None = None
    is_read: bool = False
    is_written: bool = False

    @property
    def type(self) -> str:
        shape = "".join(f"{spell(extent.static)}x" for extent in self.shape)
        return f"memref<{shape}{self.element}{self.layout}>"

    @property
    def sizes(self) -> list[int]:
        return [extent.low for extent in self.shape]

    def mark_written(self) -> None:
        self.is_written = True
        if self.parent:
            self.parent.mark_written()


@dataclass(eq=False)
class Argument:
    """A memref argument, and how its caller lays it out and fills it."""

    buffer: Buffer
    strides: list[int]
    is_noalias: bool
    subscripts_below: int | None = None  # for a table of subscripts


@dataclass
class Program:
    """One function, its helpers, and what to call it with."""

    seed: int
    name: str
    text: str
    arguments: list[Argument]
    sizes: list[int]  # index arguments, which follow the memrefs
    is_exact: bool
    ignores_zero_signs: bool
    overlapping: list[Argument] = field(default_factory=list)
