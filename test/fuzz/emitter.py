"""Writes loops, conditions and accesses as MLIR text, in scf or affine form."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from program import Buffer, Element, Index, Value, Variable, strided

Subscripts = Sequence[Index | int]


class Emitter:
    """One function's body. Every access is checked to be in bounds."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.uses_affine = False
        self.entry: list[str] = []
        self.lines: list[str] = []
        self._depth = 1
        self._is_dead = False
        self._numbers = itertools.count()
        self._constants: dict[str, str] = {}

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fresh(self, stem: str) -> str:
        return f"%{stem}_{next(self._numbers)}"

    def line(self, text: str) -> None:
        self.lines.append("  " * self._depth + text)

    def op(self, text: str, stem: str = "v") -> str:
        name = self.fresh(stem)
        self.line(f"{name} = {text}")
        return name

    @contextmanager
    def region(self, opening: str, is_dead: bool = False) -> Iterator[None]:
        self.line(opening + " {")
        was_dead = self._is_dead
        self._is_dead |= is_dead
        self._depth += 1
        yield
        self._depth -= 1
        self._is_dead = was_dead
        self.line("}")

    @contextmanager
    def at_entry(self) -> Iterator[None]:
        """Moves the insertion point to before all loops."""
        saved = self.lines, self._depth
        self.lines, self._depth = self.entry, 1
        yield
        self.lines, self._depth = saved

    def literal(self, text: str, type: Element | str) -> str:
        key = f"{text} : {type}"
        if key not in self._constants:
            with self.at_entry():
                self._constants[key] = self.op(f"arith.constant {key}", "c")
        return self._constants[key]

    # Indices

    @staticmethod
    def affine(indices: Subscripts, keyword: str = "affine_map") -> str:
        """`indices` as a map, or as a set on which they are not negative."""
        indices = [Index.of(index) for index in indices]
        variables = dict.fromkeys(v for index in indices for v, _ in index.terms)
        dims = [v for v in variables if not v.is_symbol]
        symbols = [v for v in variables if v.is_symbol]
        names = {v: f"d{n}" for n, v in enumerate(dims)}
        names |= {v: f"s{n}" for n, v in enumerate(symbols)}
        arrow, suffix = ("->", "") if keyword == "affine_map" else (":", " >= 0")
        results = ", ".join(affine_sum(index, names.get) + suffix for index in indices)

        def lists(name: Callable[[Variable], str | None]) -> str:
            return f"({', '.join(map(name, dims))})[{', '.join(map(name, symbols))}]"

        operands = lists(lambda v: v.name)
        return f"{keyword}<{lists(names.get)} {arrow} ({results})>{operands}"

    def index(self, index: Index | int) -> str:
        """The SSA value of `index`."""
        index = Index.of(index)
        if not index.terms:
            return self.literal(str(index.constant), "index")
        if index == Index.of(index.terms[0][0]):
            return index.terms[0][0].name
        if self.uses_affine and is_affine([index]):
            return self.op(f"affine.apply {self.affine([index])}")
        total = self.index(index.constant) if index.constant else None
        for variable, factor in index.terms:
            term, verb = variable.name, "addi"
            if total and factor < 0:
                factor, verb = -factor, "subi"
            if factor != 1:
                term = self.op(f"arith.muli {term}, {self.index(factor)} : index")
            total = self.op(f"arith.{verb} {total}, {term} : index") if total else term
        return total

    def divide(self, index: Index, divisor: int) -> tuple[Index, Index]:
        """The quotient and remainder of an index that is not negative."""
        name = self.index(index)
        if self.uses_affine:
            texts = [
                f"affine.apply affine_map<(d0) -> (d0 {verb} {divisor})>({name})"
                for verb in ("floordiv", "mod")
            ]
        else:
            sign = self.rng.choice("su")
            texts = [
                f"arith.{verb}{sign}i {name}, {self.index(divisor)} : index"
                for verb in ("div", "rem")
            ]
        quotient = Variable(self.op(texts[0]), 0, index.high // divisor)
        remainder = Variable(self.op(texts[1]), 0, min(divisor - 1, index.high))
        return Index.of(quotient), Index.of(remainder)

    # Control flow

    def _loop_header(
        self, start: Index | int, stops: Subscripts, step: int
    ) -> tuple[str, Variable]:
        high = min(Index.of(stop).high for stop in stops) - 1
        iv = Variable(self.fresh("i"), Index.of(start).low, high)
        if self.uses_affine:
            bounds = f"{self.affine([start])} to min {self.affine(stops)}"
            return f"affine.for {iv.name} = {bounds} step {step}", iv
        stop, *others = map(self.index, stops)
        for other in others:
            stop = self.op(f"arith.minsi {stop}, {other} : index")
        bounds = f"{self.index(start)} to {stop}"
        return f"scf.for {iv.name} = {bounds} step {self.index(step)}", iv

    @contextmanager
    def loop(
        self, start: Index | int, *stops: Index | int, step: int = 1
    ) -> Iterator[Index]:
        """A loop from `start` to the least of `stops`."""
        header, iv = self._loop_header(start, stops, step)
        with self.region(header, iv.high < iv.low):
            yield Index.of(iv)

    @contextmanager
    def loops(self, shape: Subscripts, shuffle: bool = False) -> Iterator[list[Index]]:
        """A perfect nest over `shape`. The indices keep the order of `shape`."""
        order = list(range(len(shape)))
        if shuffle:
            self.rng.shuffle(order)
        with ExitStack() as nest:
            ivs = {d: nest.enter_context(self.loop(0, shape[d])) for d in order}
            yield [ivs[d] for d in sorted(ivs)]

    @contextmanager
    def parallel_loops(self, shape: Subscripts) -> Iterator[list[Index]]:
        """A nest that promises that its iterations are independent."""
        ivs = [Variable(self.fresh("i"), 0, Index.of(n).high - 1) for n in shape]
        names = ", ".join(iv.name for iv in ivs)
        stops = ", ".join(map(self.index, shape))
        zeros, ones = (", ".join([self.index(n)] * len(ivs)) for n in (0, 1))
        header = self.rng.choice(
            [
                f"scf.parallel ({names}) = ({zeros}) to ({stops}) step ({ones})",
                f"scf.forall ({names}) in ({stops})",
            ]
        )
        was_affine, self.uses_affine = self.uses_affine, False
        with self.region(header, any(iv.high < 0 for iv in ivs)):
            yield [Index.of(iv) for iv in ivs]
        self.uses_affine = was_affine

    def carry(
        self,
        start: Index | int,
        stop: Index | int,
        inits: Sequence[Value],
        body: Callable[..., Sequence[Value]],
    ) -> list[Value]:
        """A loop with iter_args. `body(index, *carried)` gives the next ones."""
        header, iv = self._loop_header(start, [stop], 1)
        carried = [Value(self.fresh("acc"), v.element, v.bound) for v in inits]
        results = [self.fresh("r") for _ in inits]
        pairs = ", ".join(f"{c.name} = {v.name}" for c, v in zip(carried, inits))
        types = ", ".join(str(v.element) for v in inits)
        opening = f"{', '.join(results)} = {header} iter_args({pairs}) -> ({types})"
        with self.region(opening, iv.high < iv.low):
            nexts = body(Index.of(iv), *carried)
            dialect = header.partition(".")[0]
            self.line(f"{dialect}.yield {', '.join(v.name for v in nexts)} : {types}")
        return [
            Value(name, init.element, max(init.bound, last.bound))
            for name, init, last in zip(results, inits, nexts)
        ]

    @contextmanager
    def when_at_most(self, left: Index, right: Index | int) -> Iterator[None]:
        if self.uses_affine:
            header = "affine.if " + self.affine([Index.of(right) - left], "affine_set")
        else:
            if self.chance(0.5):
                test = f"sle, {self.index(left)}, {self.index(right)}"
            else:
                test = f"sgt, {self.index(Index.of(right) + 1)}, {self.index(left)}"
            header = "scf.if " + self.op(f"arith.cmpi {test} : index")
        with self.region(header):
            yield

    # Memory

    def _access(self, buffer: Buffer, subscripts: Subscripts) -> tuple[str, str]:
        indices = [Index.of(index) for index in subscripts]
        for index, size in zip(indices, buffer.sizes, strict=True):
            assert self._is_dead or 0 <= index.low <= index.high < size, "out of bounds"
        if self.uses_affine and is_affine(indices):
            dialect = "affine"
            texts = [
                affine_sum(i, lambda v: f"symbol({v.name})" if v.is_symbol else v.name)
                for i in indices
            ]
        else:
            dialect, texts = "memref", map(self.index, indices)
        return dialect, f"{buffer.name}[{', '.join(texts)}] : {buffer.type}"

    def load(self, buffer: Buffer, subscripts: Subscripts) -> Value:
        dialect, place = self._access(buffer, subscripts)
        buffer.is_read = True
        return Value(self.op(f"{dialect}.load {place}"), buffer.element, buffer.bound)

    def store(self, value: Value, buffer: Buffer, subscripts: Subscripts) -> None:
        dialect, place = self._access(buffer, subscripts)
        buffer.mark_written()
        buffer.bound = max(buffer.bound, value.bound)
        self.line(f"{dialect}.store {value.name}, {place}")

    def subview(
        self, parent: Buffer, offsets: Subscripts, shape: Subscripts, steps: list[int]
    ) -> Buffer:
        """A view of `parent`, which is dense and has no extent of zero."""
        offsets, shape = ([Index.of(i) for i in some] for some in (offsets, shape))
        strides, stride, start = [], 1, 0
        for extent, offset, step in reversed(list(zip(parent.shape, offsets, steps))):
            strides.insert(0, stride and stride * step)
            if offset.static != 0:
                is_known = None not in (start, stride, offset.static)
                start = start + stride * offset.static if is_known else None
            stride = stride and extent.static and stride * extent.static

        def mixed(indices: list[Index]) -> str:
            texts = (self.index(i) if i.terms else str(i.constant) for i in indices)
            return f"[{', '.join(texts)}]"

        layout = strided(strides, start)
        view = Buffer("", shape, parent.element, parent.bound, layout, parent)
        slices = f"{mixed(offsets)} {mixed(shape)} {steps}"
        text = f"memref.subview {parent.name}{slices} : {parent.type} to {view.type}"
        view.name = self.op(text, "view")
        return view

    # Linalg

    def _operands(self, inputs: Sequence[Buffer], output: Buffer) -> str:
        for buffer in inputs:
            buffer.is_read = True
        output.mark_written()
        names = ", ".join(buffer.name for buffer in inputs)
        types = ", ".join(buffer.type for buffer in inputs)
        return f"ins({names} : {types}) outs({output.name} : {output.type})"

    def named(
        self, name: str, inputs: Sequence[Buffer], output: Buffer, suffix: str = ""
    ) -> None:
        """A named linalg op. The caller updates the bound of `output`."""
        self.line(f"linalg.{name} {self._operands(inputs, output)} {suffix}".rstrip())

    def fill(self, value: Value, buffer: Buffer) -> None:
        buffer.mark_written()
        buffer.bound = value.bound
        source = f"{value.name} : {value.element}"
        self.line(f"linalg.fill ins({source}) outs({buffer.name} : {buffer.type})")

    def generic(
        self,
        loops: str,
        operands: Sequence[tuple[Buffer, Sequence[str]]],
        body: Callable[..., Value],
    ) -> None:
        """A linalg.generic, its loops named by letters and its output last."""
        *inputs, output = (buffer for buffer, _ in operands)
        maps = ", ".join(
            f"affine_map<({', '.join(loops)}) -> ({', '.join(subscripts)})>"
            for _, subscripts in operands
        )
        kinds = ", ".join(
            '"parallel"' if loop in list(operands[-1][1]) else '"reduction"'
            for loop in loops
        )
        values = [Value(self.fresh("e"), b.element, b.bound) for b, _ in operands]
        traits = f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        with self.region(f"linalg.generic {traits} {self._operands(inputs, output)}"):
            self.line(f"^bb0({', '.join(f'{v.name}: {v.element}' for v in values)}):")
            result = body(*values)
            self.line(f"linalg.yield {result.name} : {result.element}")
        output.bound = max(output.bound, result.bound)


def is_affine(indices: Sequence[Index]) -> bool:
    return all(v.is_affine for index in indices for v, _ in index.terms)


def affine_sum(index: Index, name: Callable[[Variable], str | None]) -> str:
    terms = [name(v) if f == 1 else f"{name(v)} * {f}" for v, f in index.terms]
    if index.constant or not terms:
        terms.append(str(index.constant))
    return " + ".join(terms)
