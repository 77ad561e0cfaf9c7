"""Nests that look easier than they are: a careless rewrite changes their result."""

from contextlib import AbstractContextManager

from arithmetic import Arithmetic
from builder import Builder
from program import Buffer, Index, Value


def recurrence(b: Builder) -> None:
    """Statements that read, at small distances, what they and their peers write."""
    inner = b.extents(b.rng.choice([1, 2, 2, 3]), 100_000)
    reach = b.rng.choice([1, 2, 4, 9]) if len(inner) < 3 else 1
    shape = [extent + 2 * reach for extent in inner]
    buffers = [b.inout(shape) for _ in range(b.rng.randint(1, 2))]
    with b.loops(inner, shuffle=True) as at:
        at = [n - 1 - i if b.chance(0.15) else i for n, i in zip(inner, at)]

        def near() -> tuple[Buffer, list[Index]]:
            shifts = [b.rng.choice([0, 0, -1, 1, -reach, reach]) for _ in at]
            return b.rng.choice(buffers), [i + reach + d for i, d in zip(at, shifts)]

        for _ in range(b.rng.randint(1, 3)):
            leaves = [b.load(*near()) for _ in range(b.rng.randint(1, 3))]
            b.feed_back(b.expression(leaves, b.element), *near())


def scan(b: Builder) -> None:
    """Carried values that are no reduction, as the loop looks at each step."""
    rows, columns = shape = b.extents(2)
    source, result, last = b.input(shape), b.output(shape), b.output([rows])
    with b.loop(0, rows) as i:

        def body(j: Index, total: Value, previous: Value) -> list[Value]:
            value = b.load(source, [i, j])
            running = b.accumulate(b.reducer(b.element), total, value, columns.low)
            previous = Value(previous.name, b.element, max(3, value.bound))
            b.store(b.expression([running, previous], b.element), result, [i, j])
            return [running, value]

        inits = [b.coefficient(b.element), b.coefficient(b.element)]
        b.store(b.rng.choice(b.carry(0, columns, inits, body)), last, [i])


def guarded_division(b: Builder) -> None:
    """Work under a condition on data, which traps if it is done regardless."""
    shape = b.extents(b.rng.choice([1, 2]))
    source, result = b.input(shape), b.inout(shape)
    with b.loops(shape) as at:
        value, zero = b.load(source, at), b.constant(0, b.element)
        if not b.element.is_float:
            value = b.combine("and", value, b.constant(3, b.element))
        test = "cmpf ogt" if b.element.is_float else "cmpi ne"
        condition = b.op(f"arith.{test}, {value.name}, {zero.name} : {b.element}")
        with b.region(f"scf.if {condition}"):
            if not (b.is_exact and b.element.is_float):
                value = b.quotient(b.load(result, at), value)
            b.store(value, result, at)


def padded_read(b: Builder) -> None:
    """A load that is in bounds only under its condition on an index."""
    rows, columns = shape = b.extents(2)
    source, result = b.input(shape), b.output(shape)
    shift = b.rng.choice([-3, -1, 1, 2])
    with b.loops(shape, b.chance(0.2)) as (i, j):
        row, column = b.index(i), b.index(j + shift)
        inside = b.op(f"arith.cmpi ult, {column}, {b.index(columns)} : index")
        value = Value(b.fresh("v"), b.element, max(3, source.bound))
        with b.region(f"{value.name} = scf.if {inside} -> {b.element}"):
            name = b.op(f"memref.load {source.name}[{row}, {column}] : {source.type}")
            b.line(f"scf.yield {name} : {b.element}")
        with b.region("else"):
            b.line(f"scf.yield {b.coefficient(b.element).name} : {b.element}")
        b.store(
            b.expression([value, b.load(source, [i, j])], b.element), result, [i, j]
        )


def indirect(b: Builder) -> None:
    """A gather, a scatter or a histogram, of elements or of rows."""
    length, places, width = b.extents(3)
    places += 1
    row = [width] if b.chance(0.5) else []
    table = b.table(length, places)
    verb = b.rng.choice(["gather", "scatter", "histogram"])
    source = b.input([places if verb == "gather" else length, *row])
    result = b.inout([length if verb == "gather" else places, *row])
    with b.loops([length, *row], shuffle=True) as (i, *j):
        place = [b.look_up(table, i, places), *j]
        if verb == "gather":
            b.store(b.load(source, place), result, [i, *j])
            return
        value = b.load(source, [i, *j])
        if verb == "histogram":
            value = b.accumulate("add", b.load(result, place), value, length.low)
        b.store(value, result, place)


def row_views(b: Builder) -> None:
    """Two views of one buffer, taken inside the loop, which may share elements."""
    rows, columns = b.extents(2)
    data = b.dense_argument([rows + 1, columns + 3])
    with b.loop(0, rows) as i:
        source, target = (
            b.subview(
                data, [i + b.rng.randrange(2), b.rng.randrange(4)], [1, columns], [1, 1]
            )
            for _ in range(2)
        )
        with b.loop(0, columns) as j:
            leaves = [b.load(source, [0, j]), b.load(target, [0, j])]
            b.feed_back(b.expression(leaves, b.element), target, [0, j])


def call(b: Builder) -> None:
    """A map through a function, which may keep state from one call to the next."""
    shape = b.extents(b.rng.choice([1, 2]))
    source, result, state = b.input(shape), b.output(shape), b.argument([])
    callee = Arithmetic(b.rng, b.is_exact)
    callee.uses_maxnum = b.uses_maxnum
    memory = Buffer("%state", [], b.element, state.bound)
    leaves = [Value("%x", b.element, source.bound), callee.load(memory, [])]
    value = callee.expression(leaves, b.element)
    if b.chance(0.5):
        callee.store(callee.limit(value, state.bound), memory, [])
        state.mark_written()
    name = f"@{b.name}_callee{len(b.helpers)}"
    parameters = f"%x: {b.element}, %state: {state.type}"
    header = f"func.func private {name}({parameters}) -> {b.element} {{"
    ending = f"  return {value.name} : {b.element}\n}}"
    b.helpers.append("\n".join([header, *callee.entry, *callee.lines, ending]))

    with b.loops(shape) as at:
        operands = f"{b.load(source, at).name}, {state.name}"
        type = f"({b.element}, {state.type}) -> {b.element}"
        called = b.op(f"func.call {name}({operands}) : {type}")
        b.store(Value(called, b.element, value.bound), result, at)


class _Tree:
    """Random loops, conditions and statements on buffers of one extent."""

    _MARGIN = 3

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.depth = b.rng.choice([2, 2, 3])
        (self.extent,) = b.extents(1, 300 if self.depth == 2 else 48)
        self.size = self.extent * b.rng.choice([1, 1, 2]) + self._MARGIN
        ranks = [b.rng.choice([1, 2]), *b.rng.choices([0, 1, 2, 2], k=2)]
        self.buffers = [b.inout([self.size] * rank) for rank in ranks]

    def _subscript(self, ivs: list[Index], usual: Index) -> Index:
        rng = self.b.rng
        i, j = rng.choice(ivs), rng.choice(ivs)
        unusual = [i, i, self.extent - i, i * 2, i + j, self.extent + i - j, Index()]
        index = rng.choice([usual] * 10 + unusual) + rng.choice([0, 0, 0, 1, 2])
        return index if 0 <= index.low <= index.high < self.size.low else usual

    def _place(self, ivs: list[Index]) -> tuple[Buffer, list[Index]]:
        buffer = self.b.rng.choice(self.buffers)
        usual = (ivs * 2)[len(ivs) * 2 - len(buffer.shape) :]
        return buffer, [self._subscript(ivs, index) for index in usual]

    def _statement(self, ivs: list[Index]) -> None:
        b, target = self.b, self._place(ivs)
        leaves = [b.load(*self._place(ivs)) for _ in range(b.rng.randint(1, 2))]
        value = b.expression(leaves, b.element)
        if b.chance(0.4):
            value = b.combine(b.reducer(b.element), b.load(*target), value)
        b.feed_back(value, *target)

    def _condition(self, ivs: list[Index]) -> AbstractContextManager[None]:
        b = self.b
        if b.chance(0.35):
            test = b.compare(b.load(*self._place(ivs)), b.coefficient(b.element))
            return b.region(f"scf.if {test}")
        i, j = b.rng.choice(ivs), b.rng.choice(ivs)
        if b.chance(0.2):
            return b.when_at_most(b.divide(i + j, b.rng.choice([2, 3]))[1], 0)
        limits = [(i + 1, j), (i + j, self.extent), (Index(2), i), (i, self.extent - 3)]
        return b.when_at_most(*b.rng.choice(limits))

    def loop(self, ivs: list[Index]) -> None:
        rng = self.b.rng
        start = rng.choice([0, 0, 0, 0, 1, 2, *ivs])
        stop = rng.choice([self.extent] * 4 + [self.extent - 1] + [i + 1 for i in ivs])
        with self.b.loop(start, stop, step=rng.choice([1] * 6 + [2, 3])) as index:
            for _ in range(rng.choice([1, 1, 2, 3])):
                self._child([*ivs, index])

    def _child(self, ivs: list[Index]) -> None:
        if self.b.chance(0.15):
            with self._condition(ivs):
                self._child(ivs)
        elif len(ivs) < self.depth and self.b.chance(0.7):
            self.loop(ivs)
        else:
            self._statement(ivs)


def tree(b: Builder) -> None:
    """An imperfect nest with no plan at all."""
    _Tree(b).loop([])
