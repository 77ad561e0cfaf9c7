"""Chooses a program's extents and buffers, and assembles its function."""

import math
import random

from arithmetic import EXACT_LIMIT, Arithmetic
from emitter import Subscripts
from program import Argument, Buffer, Element, Index, Program, Value, Variable, strided

# The magnitude of the floats that an exact program is called with.
INPUT_BOUND = 4

_SMALL_EXTENTS = [2, 3, 4, 5, 7, 8, 9, 13, 15, 16, 17, 23, 31, 32, 33, 37, 48, 64, 67]
_LARGE_EXTENTS = [64, 96, 97, 127, 128, 131, 160, 193, 256, 257, 300, 389, 521]


class Builder(Arithmetic):
    """Nests ask it for extents and buffers, and often get those of earlier nests."""

    def __init__(self, seed: int, is_exact: bool) -> None:
        super().__init__(random.Random(seed), is_exact)
        self.seed = seed
        self.name = f"random{seed}"
        self.helpers: list[str] = []
        weights = {"f32": 8, "f64": 4, "i8": 1, "i32": 3, "i64": 1}
        self.element = Element[self.rng.choices([*weights], [*weights.values()])[0]]
        self._noalias_chance = self.rng.choice([1, 1, 1, 0.5, 0, 0])
        # Overlap would void the bounds that keep floats exact.
        self.overlaps = (
            self._noalias_chance < 1
            and not (is_exact and self.element.is_float)
            and self.chance(0.6)
        )
        self._dynamic_chance = self.rng.choice([0, 0, 0.5, 1])
        self._strided_chance = self.rng.choice([0, 0, 0.4])
        self._symbols: list[Variable] = []
        self._arguments: list[Argument] = []
        self._temporaries: list[Buffer] = []
        self._deallocations: list[str] = []
        self._earlier: list[Buffer] = []  # initialised, and free for this nest
        self._current: list[Buffer] = []
        choices = _LARGE_EXTENTS if self.chance(0.15) else _SMALL_EXTENTS
        self._extents = [
            self.extent(self.rng.choice([0, 1, 1] if self.chance(0.07) else choices))
            for _ in range(3)
        ]

    def start_nest(self) -> None:
        self._earlier += [b for b in self._current if b not in self._earlier]
        self._current = []
        self.uses_affine = self.chance(0.35)

    # Extents

    def extent(self, size: int) -> Index:
        """`size`, which the compiler may or may not be told."""
        if not self.chance(self._dynamic_chance):
            return Index(size)
        self._symbols.append(Variable(self.fresh("n"), size, size, is_symbol=True))
        return Index.of(self._symbols[-1])

    def extents(self, count: int, work: int = 300_000) -> list[Index]:
        """Extents whose product is at most `work`."""
        shape = [self._extents[n % 3] for n in range(count)]
        if self.chance(0.4):
            shape = self.rng.choices(self._extents, k=count)
        while math.prod(max(extent.low, 1) for extent in shape) > work:
            at = self.rng.randrange(count)
            shape[at] = self.extent((shape[at].low + 1) // 2)
        return shape

    # Buffers

    def _strides(self, sizes: list[int], is_dense: bool) -> list[int]:
        order = list(reversed(range(len(sizes))))
        if not is_dense and self.chance(0.3):
            self.rng.shuffle(order)
        strides = [0] * len(sizes)
        stride = 1 if is_dense else self.rng.choice([1, 1, 1, 2])
        for dim in order:
            strides[dim] = stride
            stride *= max(sizes[dim], 1) + (0 if is_dense else self.rng.randrange(3))
        return strides

    def _declare(self, shape: list[Index], element: Element, dense: bool) -> Argument:
        buffer = Buffer(self.fresh("arg"), shape, element, INPUT_BOUND)
        strides = self._strides(buffer.sizes, dense)
        argument = Argument(buffer, strides, self.chance(self._noalias_chance))
        if not dense:
            known = [s if self.chance(0.4) else None for s in strides]
            buffer.layout = strided(known, None)
            for dim in (dim for dim, stride in enumerate(known) if stride is None):
                if self.chance(0.1):
                    strides[dim] *= -1
                elif self._may_overlap(argument) and self.chance(0.3):
                    strides[dim] = self.rng.randrange(3)
        self._arguments.append(argument)
        return argument

    def _may_overlap(self, argument: Argument) -> bool:
        return (
            self.overlaps
            and not argument.is_noalias
            and argument.buffer.element == self.element
            and argument.subscripts_below is None
        )

    def dense_argument(self, shape: Subscripts) -> Buffer:
        return self._declare([*map(Index.of, shape)], self.element, True).buffer

    def argument(self, shape: Subscripts, element: Element | None = None) -> Buffer:
        """A new argument: dense, strided, or a view of a larger one."""
        shape, element = [*map(Index.of, shape)], element or self.element
        is_dense = not (shape and self.chance(self._strided_chance))
        if is_dense or self.chance(0.5):
            buffer = self._declare(shape, element, is_dense).buffer
        else:
            offsets = [self.rng.randrange(3) for _ in shape]
            steps = [self.rng.choice([1, 1, 1, 2]) for _ in shape]
            padded = [n * step + at + 1 for n, step, at in zip(shape, steps, offsets)]
            parent = self._declare(padded, element, True).buffer
            with self.at_entry():
                buffer = self.subview(parent, offsets, shape, steps)
        self._current.append(buffer)
        return buffer

    def table(self, length: Index, limit: Index) -> Buffer:
        """An argument that holds subscripts below `limit`."""
        argument = self._declare([length], Element.i32, True)
        argument.subscripts_below = limit.low
        return argument.buffer

    def look_up(self, table: Buffer, at: Index, limit: Index) -> Index:
        name = self.op(f"arith.index_cast {self.load(table, [at]).name} : i32 to index")
        return Index.of(Variable(name, 0, limit.low - 1, is_affine=False))

    def allocate(self, shape: Subscripts, on_stack: bool = False) -> Buffer:
        """An uninitialised buffer, allocated here."""
        buffer = Buffer("", [*map(Index.of, shape)], self.element)
        sizes = ", ".join(self.index(n) for n in buffer.shape if n.terms)
        verb = "alloca" if on_stack else "alloc"
        buffer.name = self.op(f"memref.{verb}({sizes}) : {buffer.type}", "tmp")
        return buffer

    def scratch(self, shape: Subscripts) -> Buffer:
        """An uninitialised buffer that lives to the end of the function."""
        is_small = math.prod(Index.of(n).low for n in shape) < 1000
        on_stack = is_small and self.chance(0.3)
        with self.at_entry():
            buffer = self.allocate(shape, on_stack)
        if not on_stack:
            self._deallocations.append(f"memref.dealloc {buffer.name} : {buffer.type}")
        return buffer

    def _reuse(self, shape: Subscripts, element: Element) -> Buffer | None:
        wanted = ([*map(Index.of, shape)], element)
        fits = [
            buffer
            for buffer in self._earlier
            if (buffer.shape, buffer.element) == wanted and buffer.bound <= EXACT_LIMIT
        ]
        if not fits or self.chance(0.25):
            return None
        buffer = self.rng.choice([b for b in fits if b.is_written] or fits)
        self._current.append(buffer)
        return buffer

    def input(self, shape: Subscripts, element: Element | None = None) -> Buffer:
        """A buffer that this nest only reads."""
        element = element or self.element
        return self._reuse(shape, element) or self.argument(shape, element)

    def inout(self, shape: Subscripts) -> Buffer:
        """An initialised buffer that this nest reaches by no other name."""
        taken = list(self._current)
        buffer = self._reuse(shape, self.element)
        if not buffer or buffer in taken:
            return self.argument(shape)
        self._earlier.remove(buffer)
        return buffer

    def output(self, shape: Subscripts) -> Buffer:
        """A buffer that this nest must write in full before it reads it."""
        if self.chance(0.65):
            return self.inout(shape)
        self._temporaries.append(self.scratch(shape))
        self._current.append(self._temporaries[-1])
        return self._temporaries[-1]

    def feed_back(self, value: Value, buffer: Buffer, subscripts: Subscripts) -> None:
        """A store that loads written before it may see, in a later iteration."""
        self.store(self.limit(value, buffer.bound), buffer, subscripts)

    # The function

    def _publish(self, temporary: Buffer) -> None:
        """Copies `temporary` to an argument, where the caller can see it."""
        target = self.dense_argument(temporary.shape)
        if self.chance(0.3):
            target.mark_written()
            types = f"{temporary.type} to {target.type}"
            self.line(f"memref.copy {temporary.name}, {target.name} : {types}")
            return
        with self.loops(temporary.shape) as at:
            self.store(self.load(temporary, at), target, at)

    def _measure(self, symbol: Variable) -> list[str]:
        """Lines that read `symbol` off an argument's shape, if one has it."""
        for buffer in (argument.buffer for argument in self._arguments):
            if Index.of(symbol) in buffer.shape:
                dim, position = self.fresh("dim"), buffer.shape.index(Index.of(symbol))
                return [
                    f"  {dim} = arith.constant {position} : index",
                    f"  {symbol.name} = memref.dim {buffer.name}, {dim} : {buffer.type}",
                ]
        return []

    def finish(self) -> Program:
        for temporary in self._temporaries:
            if not temporary.is_read:
                self._publish(temporary)
        for line in [*self._deallocations, "return"]:
            self.line(line)

        parameters = [
            f"{a.buffer.name}: {a.buffer.type}" + " {llvm.noalias}" * a.is_noalias
            for a in self._arguments
        ]
        measurements, sizes = [], []
        for symbol in self._symbols:
            if self.chance(0.7) and (lines := self._measure(symbol)):
                measurements += lines
            else:
                parameters.append(f"{symbol.name}: index")
                sizes.append(symbol.low)
        header = f"func.func @{self.name}(\n    " + ",\n    ".join(parameters) + ") {"
        lines = [*self.helpers, header, *measurements, *self.entry, *self.lines, "}\n"]
        return Program(
            self.seed,
            self.name,
            "\n".join(lines),
            self._arguments,
            sizes,
            self.is_exact,
            ignores_zero_signs=self.is_exact or self.uses_maxnum,
            overlapping=[
                a for a in self._arguments if self._may_overlap(a) and self.chance(0.8)
            ],
        )
