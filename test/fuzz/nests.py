"""Regular nests: maps, reductions, stencils and changes of layout."""

import math

from builder import Builder
from program import Element, Index, Value


def elementwise(b: Builder) -> None:
    """A chain of maps, each of which may read what the earlier ones wrote."""
    shape = b.extents(b.rng.choice([1, 2, 2, 2, 3]))
    loops = "ijk"[: len(shape)]
    chain = []
    for _ in range(b.rng.randint(1, 3)):
        operands = [(buffer, loops) for buffer in chain if b.chance(0.8)]
        for _ in range(b.rng.randint(not operands, 2)):
            used = [loop for loop in loops if b.chance(0.85)]
            if b.chance(0.15):
                used.reverse()
            element = b.rng.choice(list(Element)) if b.chance(0.15) else None
            extents = [shape[loops.index(loop)] for loop in used]
            operands.append((b.input(extents, element), used))
        chain.append(result := b.output(shape))

        if b.chance(0.25):
            operands.append((result, loops))
            b.generic(loops, operands, lambda *v: b.expression(v[:-1], b.element))
            continue
        is_parallel = not b.overlaps and b.chance(0.12)
        nest = b.parallel_loops(shape) if is_parallel else b.loops(shape, b.chance(0.2))
        with nest as at:
            leaves = [
                b.load(buffer, [at[loops.index(loop)] for loop in used])
                for buffer, used in operands
            ]
            if b.chance(0.15):
                leaves.append(b.from_index(b.rng.choice(at), b.element))
            b.store(b.expression(leaves, b.element), result, at)


def reduction(b: Builder) -> None:
    """Rows, columns or everything, reduced in memory or in iter_args."""
    shape = b.extents(b.rng.choice([1, 2, 2, 2, 3]))
    dims = range(len(shape))
    reduced = b.rng.sample(dims, b.rng.choice([1, b.rng.randint(1, len(shape))]))
    kept = [dim for dim in dims if dim not in reduced]
    count = math.prod(shape[dim].low for dim in reduced)
    source, result = b.input(shape), b.inout([shape[dim] for dim in kept])
    verb = b.reducer(b.element)

    def step(value: Value, total: Value) -> Value:
        return b.accumulate(verb, total, b.expression([value], b.element), count)

    def carried(at: dict[int, Index], total: Value) -> Value:
        dim = next((dim for dim in reduced if dim not in at), None)
        if dim is None:
            return step(b.load(source, [at[dim] for dim in dims]), total)
        return b.carry(
            0, shape[dim], [total], lambda k, t: [carried(at | {dim: k}, t)]
        )[0]

    if b.chance(0.2):
        loops = "ijk"[: len(shape)]
        b.generic(loops, [(source, loops), (result, [loops[d] for d in kept])], step)
    elif b.chance(0.5):
        with b.loops(shape, shuffle=True) as at:
            place = [at[dim] for dim in kept]
            b.store(step(b.load(source, at), b.load(result, place)), result, place)
    else:
        with b.loops(result.shape) as at:
            start = b.load(result, at) if b.chance(0.3) else b.coefficient(b.element)
            b.store(carried(dict(zip(kept, at)), start), result, at)


def normalisation(b: Builder) -> None:
    """Passes over each row, each of which uses the totals of the one before."""
    rows, columns = shape = b.extents(2)
    source, result = b.input(shape), b.output(shape)
    with b.loop(0, rows) as i:
        totals = []
        for _ in range(b.rng.randint(1, 2)):

            def body(j: Index, *carried: Value, before=totals) -> list[Value]:
                term = b.expression([b.load(source, [i, j]), *before], b.element)
                if b.chance(0.4):
                    b.store(term, result, [i, j])
                return [
                    b.accumulate(b.reducer(b.element), total, term, columns.low)
                    for total in carried
                ]

            inits = [b.coefficient(b.element) for _ in range(b.rng.randint(1, 2))]
            totals = b.carry(0, columns, inits, body)
        with b.loop(0, columns) as j:
            value = b.expression([b.load(source, [i, j]), *totals], b.element)
            b.store(value, result, [i, j])


def stencil(b: Builder) -> None:
    """Sweeps from one grid to another, back again or in place, perhaps repeated."""
    inner = b.extents(b.rng.choice([1, 2, 2, 3]), 100_000)
    radius = b.rng.choice([1, 1, 2])
    shape = [extent + 2 * radius for extent in inner]
    first, second = b.inout(shape), b.inout(shape)
    sweeps = b.rng.choice(
        [[(first, second)], [(first, second), (second, first)], [(first, first)]]
    )
    with b.loops([b.extent(b.rng.randrange(5))] if b.chance(0.6) else []):
        for source, target in sweeps:
            with b.loops(inner, b.chance(0.15)) as at:
                centre = [index + radius for index in at]
                total = b.load(source, centre)
                for _ in range(b.rng.randint(1, 5)):
                    near = [i + b.rng.randint(-radius, radius) for i in centre]
                    total = b.combine("add", total, b.load(source, near))
                total = b.combine("mul", total, b.coefficient(b.element))
                b.feed_back(total, target, centre)


def window(b: Builder) -> None:
    """A map into a temporary, then a sum over a sliding window of it."""
    shape = b.extents(2, 50_000)
    size = b.rng.choice([2, 3])
    padded = [extent + size - 1 for extent in shape]
    source, middle, result = b.input(padded), b.scratch(padded), b.output(shape)
    with b.loops(padded) as at:
        b.store(b.expression([b.load(source, at)], b.element), middle, at)
    with b.loops(shape) as (y, x):

        def add_row(dy: Index, total: Value) -> list[Value]:
            def add(dx: Index, total: Value) -> list[Value]:
                term = b.load(middle, [y + dy, x + dx])
                return [b.accumulate("add", total, term, size * size)]

            return b.carry(0, size, [total], add)

        (total,) = b.carry(0, size, [b.constant(0, b.element)], add_row)
        b.store(total, result, [y, x])


def transposition(b: Builder) -> None:
    shape = b.extents(b.rng.choice([2, 2, 3, 4]))
    order = b.rng.sample(range(len(shape)), len(shape))
    source, result = b.input(shape), b.output([shape[dim] for dim in order])
    if b.chance(0.25):
        b.named("transpose", [source], result, f"permutation = {order}")
        result.bound = max(result.bound, source.bound)
        return
    with b.loops(shape, shuffle=True) as at:
        b.store(b.load(source, at), result, [at[dim] for dim in order])


def blocking(b: Builder) -> None:
    """Moves blocks of rows innermost, by multiplying or by dividing indices."""
    size = b.rng.choice([2, 3, 4, 8, 16])
    blocks, columns = b.extents(2, 20_000)
    source, result = (
        b.input([blocks * size, columns]),
        b.output([blocks, columns, size]),
    )
    if b.chance(0.5):
        with b.loops([blocks, size, columns], shuffle=True) as (block, row, j):
            b.store(b.load(source, [block * size + row, j]), result, [block, j, row])
        return
    with b.loops(source.shape, shuffle=True) as (i, j):
        block, row = b.divide(i, size)
        b.store(b.load(source, [i, j]), result, [block, j, row])


def scratch_row(b: Builder) -> None:
    """Multiplies each row by a matrix in place, through a buffer that all share."""
    rows, columns = b.extents(2, 20_000)
    weights, data = b.input([columns, columns]), b.inout([rows, columns])
    # Without its reset, the buffer carries values from each row to the next.
    is_reset = b.is_exact or b.chance(0.8)
    is_local = is_reset and b.chance(0.25)
    if not is_local:
        row = b.scratch([columns]) if is_reset and b.chance(0.8) else b.inout([columns])
    with b.loop(0, rows) as i:
        if is_local:
            row = b.allocate([columns])
        with b.loop(0, columns) as j:
            if is_reset:
                b.store(b.constant(0, b.element), row, [j])
            with b.loop(0, columns) as k:
                term = b.combine("mul", b.load(data, [i, k]), b.load(weights, [k, j]))
                total = b.accumulate("add", b.load(row, [j]), term, columns.low)
                b.store(total, row, [j])
        with b.loop(0, columns) as j:
            b.store(b.load(row, [j]), data, [i, j])
        if is_local:
            b.line(f"memref.dealloc {row.name} : {row.type}")
