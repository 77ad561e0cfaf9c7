"""Layouts: `S[(8, 4, 2) : (4 @ laneid, 1 @ laneid, 1)] + R[4 : 1 @ warpid]`.

Each operation is the function of that name in the calculator, `tile-layout`.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, cast

from . import _core
from ._core import Scope
from .errors import LayoutError

Shape = Sequence[int]
SwizzleMode = Literal["none", "sw32", "sw64", "sw128", "auto"]

_CONSTANTS = {"true": True, "false": False, "none": None}


def _integer(value: int) -> int:
    value = operator.index(value)
    if not -(2**63) <= value < 2**63:
        raise LayoutError(f"{value} does not fit in 64 bits")
    return value


def _pack(value: Any) -> _core.Object:
    match value:
        case _core.Object():
            return value
        case _Value():
            return value._object
        case str() | Axis():
            return _core.name(str(value))
        case Sequence():
            return _core.sequence([_pack(item) for item in value])
    return _core.integer(_integer(value))


def _unpack(value: _core.Object) -> Any:
    match unpacked := value.unpack():
        case None:
            return Layout(value) if value.is_layout() else Place(value)
        case str():
            return _CONSTANTS.get(unpacked, unpacked)
        case list():
            return [_unpack(item) for item in unpacked]
    return unpacked


def _call(function: str, *arguments: Any) -> Any:
    """Arguments that are None are left out."""
    packed = [_pack(argument) for argument in arguments if argument is not None]
    return _unpack(_core.call(function, packed))


def _fusion(cuda: bool) -> str | None:
    return "cuda" if cuda else None


def evaluate(expression: str) -> Any:
    """The value of an expression in the calculator's own notation."""
    return _unpack(_core.evaluate(expression))


@dataclass(frozen=True)
class Axis:
    """A built-in axis, or one that was declared. `4 @ axis` is a step along it."""

    name: str

    def __post_init__(self) -> None:
        _call("axis", self.name)

    @staticmethod
    def declare(name: str, scopes: tuple[Scope, Scope] | None = None) -> Axis:
        """A memory axis, or one that numbers the first scope within the second."""
        _core.declare(name, scopes)
        return Axis(name)

    def is_thread(self) -> bool:
        return cast(bool, _call("is_thread", self))

    def is_memory(self) -> bool:
        return cast(bool, _call("is_memory", self))

    def scope(self) -> str | None:
        return cast(str | None, _call("axis_scope", self))

    def subscope(self) -> str | None:
        return cast(str | None, _call("axis_subscope", self))

    def __rmatmul__(self, steps: int | Place) -> Step:
        return Step(steps, self)

    def __repr__(self) -> str:
        return self.name


class _Value:
    def __init__(self, value: _core.Object) -> None:
        self._object = value

    def __repr__(self) -> str:
        return str(self._object)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Value | int) and str(self) == str(other)

    def __hash__(self) -> int:
        number = self._object.unpack()
        return hash(number if isinstance(number, int) else str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return evaluate, (str(self),)


class Place(_Value):
    """A coordinate on each axis. It equals an integer if it is one on `m`."""

    def __getitem__(self, axis: Axis) -> int | Place:
        return cast(int | Place, _unpack(_core.move(self._object, axis.name, "m")))

    def __add__(self, other: int | Place) -> Place:
        if isinstance(other, Layout | Replica):
            return NotImplemented
        return Place(_core.add(self._object, _place(other)._object, 1))

    __radd__ = __add__

    def __sub__(self, other: int | Place) -> Place:
        return self + other * -1

    def __mul__(self, factor: int) -> Place:
        return Place(_core.add(_pack(0), self._object, _integer(factor)))

    __rmul__ = __mul__

    def bind(self, name: str, value: int) -> Place:
        return _place(_call("bind", self, name, value))


def _place(value: int | Place) -> Place:
    return value if isinstance(value, Place) else Place(_pack(_integer(value)))


class Step(Place):
    """`steps @ axis`: a stride or an offset."""

    def __init__(self, steps: int | Place, axis: Axis) -> None:
        if _place(steps)[m] != steps:
            raise LayoutError(f"{steps} is on an axis already")
        super().__init__(_core.move(_place(steps)._object, "m", axis.name))
        self.steps, self.axis = steps, axis


def variable(name: str) -> Place:
    """`?name`: an integer, not negative, that is known only at run time."""
    if not name.isidentifier():
        raise LayoutError(f"{name!r} is not a name")
    return Place(_core.evaluate(f"?{name}"))


class Iter(NamedTuple):
    extent: int
    stride: int
    axis: Axis


@dataclass(frozen=True)
class Replica:
    """`R[...]`, to add to a layout."""

    iters: tuple[Iter, ...]


@dataclass(frozen=True)
class Picture:
    """A notebook shows it as an image, and `print` as text."""

    svg: str
    text: str

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return self.text


def _iters(triples: list[tuple[int, int, str]]) -> tuple[Iter, ...]:
    return tuple(Iter(extent, stride, Axis(axis)) for extent, stride, axis in triples)


def _build(shard: Sequence[Iter], replica: Sequence[Iter], offset: Place) -> Layout:
    first, second = (
        [
            (_integer(extent), _integer(stride), axis.name)
            for extent, stride, axis in iters
        ]
        for iters in (shard, replica)
    )
    return Layout(_core.layout(first, second, offset._object))


class Layout(_Value):
    """Where each element of a tile lives. `==` compares the iters as written."""

    @property
    def shard(self) -> tuple[Iter, ...]:
        return _iters(self._object.shard())

    @property
    def replica(self) -> tuple[Iter, ...]:
        return _iters(self._object.replica())

    @property
    def offset(self) -> Place:
        return _place(_call("offset", self))

    def __add__(self, other: Replica | Place | int) -> Layout:
        if self._object.is_swizzled():
            raise LayoutError("add to a layout before composing it with a swizzle")
        if isinstance(other, Replica):
            return _build(self.shard, self.replica + other.iters, self.offset)
        return _build(self.shard, self.replica, self.offset + _place(other))

    __radd__ = __add__

    def draw(self, shape: Shape = (), banks: str | None = None) -> Picture:
        """Each element's place or, given an element type, its shared-memory bank."""
        svg, text = (self._object.draw(shape, banks, flag) for flag in (True, False))
        return Picture(svg, text)

    def _repr_svg_(self) -> str | None:
        try:
            return self.draw().svg
        except LayoutError:  # It is too large, or has a run-time offset.
            return None

    def size(self, axis: Axis | None = None) -> int:
        return cast(int, _call("size", self, axis))

    def span(self, axis: Axis | None = None) -> int:
        return cast(int, _call("span", self, axis))

    def apply(
        self, where: int | Place | Sequence[int | Place], shape: Shape | None = None
    ) -> Place:
        """The base place of an index, of coordinates in `shape`, or of digits."""
        return _place(_call("apply", self, where, shape))

    def apply_to_shape(
        self, coordinates: Sequence[int | Place], shape: Shape
    ) -> list[int | Place]:
        return cast(
            list[int | Place], _call("apply_to_shape", self, coordinates, shape)
        )

    def places(self, index: int) -> list[Place]:
        return [_place(place) for place in _call("places", self, index)]

    def table(self) -> list[Place]:
        return [_place(place) for place in _call("table", self)]

    def locate(self, place: int | Place, shape: Shape | None = None) -> list[Any]:
        """The indices of the elements at `place`, or their coordinates in `shape`."""
        return cast(list[Any], _call("locate", self, place, shape))

    def bind(self, name: str, value: int) -> Layout:
        return _layout("bind", self, name, value)

    def canonicalize(self, *, cuda: bool = False) -> Layout:
        return _layout("canonicalize", self, _fusion(cuda))

    def equivalent(self, other: Layout, *, cuda: bool = False) -> bool:
        return cast(bool, _call("equivalent", self, other, _fusion(cuda)))

    def well_formed(self) -> bool:
        return cast(bool, _call("well_formed", self))

    def scope(self) -> list[str] | None:
        return cast(list[str] | None, _call("scope", self))

    def group(self, shape: Shape) -> tuple[Layout, list[int]]:
        """The iters split so that each dimension owns a run, and the runs' ends."""
        return _layout("group", self, shape), _call("group_seps", self, shape)

    def permute_dims(self, permutation: Sequence[int]) -> Layout:
        return _layout("permute_dims", self, permutation)

    def permute_by_groups(
        self, seps: Sequence[int], permutation: Sequence[int]
    ) -> Layout:
        return _layout("permute_by_groups", self, seps, permutation)

    def storage(self) -> Layout:
        return _layout("storage", self)

    def tile(self, outer: Layout, outer_shape: Shape, inner_shape: Shape) -> Layout:
        return _layout("tile", self, outer, outer_shape, inner_shape)

    def tile_to(self, to_shape: Shape, shape: Shape) -> Layout:
        return _layout("tile_to", self, to_shape, shape)

    def direct_sum(self, left: Layout, left_shape: Shape, right_shape: Shape) -> Layout:
        return _layout("direct_sum", self, left, left_shape, right_shape)

    def is_tile_inner(
        self, tiled: Layout, tiled_shape: Shape, shape: Shape, *, cuda: bool = False
    ) -> Layout | None:
        return _maybe("is_tile_inner", self, tiled, tiled_shape, shape, _fusion(cuda))

    def is_tile_outer(
        self, tiled: Layout, tiled_shape: Shape, shape: Shape, *, cuda: bool = False
    ) -> Layout | None:
        return _maybe("is_tile_outer", self, tiled, tiled_shape, shape, _fusion(cuda))

    def is_direct_sum_right(
        self, total: Layout, interleaved: Shape, shape: Shape
    ) -> Layout | None:
        return _maybe("is_direct_sum_right", self, total, interleaved, shape)

    def is_direct_sum_left(
        self, total: Layout, interleaved: Shape, shape: Shape
    ) -> Layout | None:
        return _maybe("is_direct_sum_left", self, total, interleaved, shape)

    def slice(
        self, shape: Shape, box: Sequence[tuple[int | Place, int | Place]]
    ) -> Layout | None:
        return _maybe("slice", self, shape, box)

    def unpack(self, count: int) -> Layout:
        return _layout("unpack", self, count)

    def pack(self, count: int) -> Layout:
        return _layout("pack", self, count)

    def inverse(self, axes: Sequence[Axis] | None = None) -> Layout | None:
        return _maybe("inverse", self, axes)

    def composition(self, inner: Layout) -> Layout | None:
        return _maybe("composition", self, inner)

    def complement(self, total: int) -> Layout | None:
        return _maybe("complement", self, total)

    def to_cute(self, shape: Shape) -> str:
        return cast(str, _call("to_cute", self, shape))

    def to_linear(self, shape: Shape) -> dict[Axis, list[list[int]]] | None:
        found = _call("to_linear", self, shape)
        return None if found is None else {Axis(axis): bases for axis, bases in found}

    def to_psum(self) -> Layout:
        return _layout("to_psum", self)

    def bank_conflicts(self, access: Layout, element: str, width: int) -> int:
        return cast(int, _call("bank_conflicts", self, access, element, width))

    def best_swizzle(
        self, accesses: Sequence[tuple[Layout, int]], element: str
    ) -> Layout:
        return _layout("best_swizzle", self, accesses, element)

    def vector_width(self, other: Layout, element: str) -> int:
        return cast(int, _call("vector_width", self, other, element))


def _layout(function: str, *arguments: Any) -> Layout:
    return cast(Layout, _call(function, *arguments))


def _maybe(function: str, *arguments: Any) -> Layout | None:
    return cast(Layout | None, _call(function, *arguments))


def _read_iters(key: int | tuple[int, ...] | slice) -> tuple[Iter, ...]:
    def listed(items: Any) -> Sequence[Any]:
        return items if isinstance(items, tuple | list) else [items]

    def read(extent: int, stride: Any) -> Iter:
        if isinstance(stride, Axis | str):
            return Iter(extent, 1, Axis(str(stride)))
        step = stride if isinstance(stride, Step) else stride @ m
        if isinstance(step.steps, Place):
            raise LayoutError(f"a stride must be a constant, and {stride} is not")
        return Iter(extent, step.steps, step.axis)

    if not isinstance(key, slice):
        return Layout(_core.dense([_integer(size) for size in listed(key)])).shard
    extents, strides = listed(key.start), listed(key.stop)
    if len(extents) != len(strides) or key.step is not None:
        raise LayoutError("expected extents, a colon, and as many strides")
    return tuple(map(read, extents, strides))


class _Shards:
    def __getitem__(self, key: int | tuple[int, ...] | slice) -> Layout:
        return _build(_read_iters(key), (), _place(0))


class _Replicas:
    def __getitem__(self, key: int | tuple[int, ...] | slice) -> Replica:
        return Replica(_read_iters(key))


S = _Shards()
"""`S[extents : strides]`, or `S[shape]` for a dense layout."""
R = _Replicas()
"""`R[extents : strides]`."""

m = Axis("m")
bx, by, bz, cbx, cby, cbz = map(Axis, ["bx", "by", "bz", "cbx", "cby", "cbz"])
tx, warpid, wgid, laneid = map(Axis, ["tx", "warpid", "wgid", "laneid"])
tid_in_wg, wid_in_wg = map(Axis, ["tid_in_wg", "wid_in_wg"])
Bank, P, F, TLane, TCol = map(Axis, ["Bank", "P", "F", "TLane", "TCol"])


def swizzle(base: int, bits: int, shift: int, *, outer: bool = False) -> Layout:
    return _layout("swizzle", base, bits, shift, "outer" if outer else None)


def compose(swizzle: Layout, layout: Layout) -> Layout:
    return _layout("compose", swizzle, layout)


def from_cute(text: str, *, flat: bool = False) -> Layout:
    return _layout("from_cute_flat" if flat else "from_cute", _core.string(text))


def mma_shared_layout(element: str, mode: SwizzleMode, shape: Shape) -> Layout:
    return _layout("mma_shared_layout", element, mode, shape)


tma_shared_layout = mma_shared_layout


def alloc_mma(shape: Shape, element: str, mode: SwizzleMode = "auto") -> Layout:
    return _layout("alloc_mma", shape, element, mode)


def pool_offsets(buffers: Sequence[tuple[Shape, str]]) -> list[int]:
    return cast(list[int], _call("pool_offsets", buffers))


def fragment(name: str, count: int | None = None) -> Layout:
    return _layout("fragment", name, count)


def wg_local_layout(columns: int, rows: int | None = None) -> Layout:
    return _layout("wg_local_layout", columns, rows)


def trainium(letters: str, shape: Shape) -> Layout:
    return _layout("trainium", _core.string(letters), shape)
