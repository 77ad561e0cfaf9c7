"""Runs copies between transformed buffers, and checks numbers, shapes and loops.

usage: transforms.py FOLDER {cpu | gpu | random FIRST_SEED STOP_SEED}

Each case is a function that copies A to B, and steps for that function. They
end up in in.mlir and steps.mlir.
"""

import itertools
import math
import random
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from index_map import IndexMap
from native import descriptor, entry_point, run_tool

PAD, JUNK = -1, -2


@dataclass
class Case:
    shape: list[int]
    source: IndexMap | None = None
    target: IndexMap | None = None
    # Between the loops' handles being made and the layouts, and after those.
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    # Of the nest that writes B. By default, B's transformed shape.
    extents: list[int] | None = None
    # The copy goes through a temporary with this layout.
    temporary: IndexMap | None = None
    # The layouts are attributes of the arguments, and there are no steps.
    is_recorded: bool = False
    is_divided: bool = False


def memref(shape: list[int]) -> str:
    return "memref<" + "".join(f"{size}x" for size in shape) + "i32>"


def attributes(layout: IndexMap | None) -> str:
    if not layout:
        return ""
    text = f", tile.layout_transform = affine_map<{layout.text}>"
    text += f", tile.pad_value = {PAD} : i32"
    if layout.separators is not None:
        numbers = ", ".join(map(str, layout.separators))
        text += f", tile.axis_separators = array<i64{': ' * bool(numbers)}{numbers}>"
    return text


def copy_nest(shape: list[int], source: str, target: str) -> str:
    at = ", ".join(f"%i{d}" for d in range(len(shape)))
    text = f"%x = affine.load {source}[{at}] : {memref(shape)}\n"
    text += f"affine.store %x, {target}[{at}] : {memref(shape)}\n"
    for d, size in reversed([*enumerate(shape)]):
        name = f'tile.name = "{target[1:]}{d}"'
        text = f"affine.for %i{d} = 0 to {size} {{\n{text}}} {{{name}}}\n"
    return text


def function(name: str, case: Case) -> str:
    type = memref(case.shape)
    source, target = (
        attributes(layout) * case.is_recorded for layout in (case.source, case.target)
    )
    body = copy_nest(case.shape, "%A", "%B")
    if case.temporary:
        recorded = attributes(case.temporary)[2:]
        body = f"%T = memref.alloca() {{{recorded}}} : {type}\n"
        body += copy_nest(case.shape, "%A", "%T") + copy_nest(case.shape, "%T", "%B")
    return (
        f"func.func @{name}(%A: {type} {{llvm.noalias{source}}}, "
        f"%B: {type} {{llvm.noalias{target}}}) {{\n{body}return\n}}\n"
    )


def sequence(name: str, case: Case) -> str:
    lines = [f'%f = transform.tile.function "{name}" in %root']
    lines += ['%A = transform.tile.buffer "arg0" in %f']
    lines += ['%B = transform.tile.buffer "arg1" in %f']
    lines += ['%first = transform.tile.loop "B0" in %f', *case.before]
    for buffer, layout in (("A", case.source), ("B", case.target)):
        if layout and not case.is_recorded:
            count = len(layout.transformed_shape(case.shape))
            step = f"%of{buffer}:{count} = transform.tile.transform_layout %{buffer}"
            step += f" to affine_map<{layout.text}> pad {PAD} : i32"
            if layout.separators is not None:
                step += f" separators {[*layout.separators]}"
            lines.append(step)
    # Each case's handles get names of their own.
    text = "\n".join([*lines, *case.after]) + "\n"
    return re.sub(r"%(?!root)(\w+)", rf"%{name}_\1", text)


def script(steps: str) -> str:
    return (
        "module attributes {transform.with_named_sequence} {\n"
        "transform.named_sequence @__transform_main(%root: !transform.any_op) {\n"
        f"{steps}transform.yield\n}}\n}}\n"
    )


def check_text(case: Case, text: str) -> None:
    """`text` is the function after scheduling, with the layouts applied."""
    for argument, layout in (("%arg0", case.source), ("%arg1", case.target)):
        shape = layout.physical_shape(case.shape) if layout else case.shape
        assert f"{argument}: {memref(shape)}" in text, "wrong physical shape"
    if case.temporary:
        shape = case.temporary.physical_shape(case.shape)
        assert f"memref.alloca() : {memref(shape)}" in text, "wrong temporary"
    if case.is_recorded or not case.target or case.before:
        return
    constants = dict(re.findall(r"(%\w+) = arith.constant (\d+) : index", text))
    loops = [int(constants[n]) for n in re.findall(r"tile.for %\w+ to (%\w+)", text)]
    expected = case.extents or case.target.transformed_shape(case.shape)
    assert loops == expected, f"the loops are {loops}, not {expected}"
    store = re.search(r"memref.store %\w+, %arg1\[(.*?)\]", text)
    for index in store[1].split(", ") if not case.is_divided else []:
        formula = re.search(rf"{index} = affine.apply (.*)", text)
        assert not formula or not re.search("floordiv|mod", formula[1]), formula[1]


def check_numbers(case: Case, library: Path, name: str) -> None:
    logical = np.arange(math.prod(case.shape), dtype=np.int32).reshape(case.shape)
    source = case.source.arrange(logical, JUNK) if case.source else logical
    expected = case.target.arrange(logical, PAD) if case.target else logical
    target, unchanged = np.full_like(expected, JUNK), source.copy()
    entry_point(library, name)(descriptor(source), descriptor(target))
    np.testing.assert_array_equal(target, expected)
    np.testing.assert_array_equal(source, unchanged)


def check(folder: Path, cases: list[Case], *options: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    named = {f"case{number}": case for number, case in enumerate(cases)}
    source, steps, library = (folder / n for n in ("in.mlir", "steps.mlir", "f.so"))
    source.write_text("".join(function(*entry) for entry in named.items()))
    steps.write_text(script("".join(sequence(*entry) for entry in named.items())))
    passes = [f"--tile-schedule=script={steps}", "--tile-apply-layout-transforms"]
    text = run_tool(
        "tile-opt", source, "--tile-import", *passes, "--mlir-print-local-scope"
    ).stdout
    run_tool("tile-compile", source, f"--schedule={steps}", *options, "-o", library)
    for (name, case), body in zip(named.items(), text.split("func.func")[1:]):
        try:
            check_text(case, body)
            check_numbers(case, library, name)
        except AssertionError as error:
            sys.exit(f"{name}, {case}: {error}")
    print(f"{folder.name}: {len(cases)} cases agree")


def reshapes() -> Iterator[Case]:
    """A vector that is stored as an array: at either end, or in between."""
    cube = IndexMap("(i) -> (i floordiv 12, (i floordiv 4) mod 3, i mod 4)")
    for source, target in itertools.product([None, cube], repeat=2):
        for is_recorded in (False, True):
            yield Case([24], source, target, is_recorded=is_recorded)
    yield Case([24], temporary=cube)
    # The other side spells the same reshape out, as a flat view of an array.
    flat = IndexMap("(i, j, k) -> (i * 12 + j * 4 + k)")
    yield Case([2, 3, 4], flat, None)
    yield Case([2, 3, 4], None, flat)


def separators() -> Iterator[Case]:
    """Physical buffers of rank 1, 2 and 3, and dimensions of size 1."""
    same, reverse = "(i, j, k) -> (i, j, k)", "(i, j, k) -> (k, j, i)"
    layouts = [IndexMap(same, []), IndexMap(same, [2]), IndexMap(reverse, [2])]
    for source, target in itertools.product(
        [*layouts, IndexMap(same, [1, 2])], repeat=2
    ):
        yield Case([2, 3, 4], source, target)
    yield Case([1, 8], None, IndexMap("(n, i) -> (i, n)"))
    yield Case([1, 1, 8], None, IndexMap("(i, j, k) -> (j, i, k)", [1]))
    yield Case([1, 1, 8], None, IndexMap(same, [1]))
    padded = IndexMap("(n, c, h, w) -> (n, c floordiv 4, h, w, c mod 4)")
    yield Case([1, 3, 8, 8], padded, None)
    yield Case([1, 3, 8, 8], None, padded)


def further_steps() -> Iterator[Case]:
    """The loops that transform_layout returns are reordered, split and fused."""
    shape = [4, 6, 40]
    layouts = [
        IndexMap("(i, j, k) -> (k, j, i)"),
        IndexMap("(i, j, k) -> (i * 240 + j * 40 + k)"),
        IndexMap("(i, j, k) -> (i, j, k floordiv 4, k mod 4)"),
    ]
    for source, target in itertools.product([None, *layouts], layouts):
        *others, last = extents = target.transformed_shape(shape)
        loops = [f"%ofB#{n}" for n in range(len(extents))]
        yield Case(shape, source, target)
        step = "transform.tile.reorder " + ", ".join(loops[::-1])
        yield Case(shape, source, target, after=[step], extents=extents[::-1])
        step = f"transform.tile.split {loops[-1]} parts 2"
        yield Case(shape, source, target, after=[step], extents=[*others, 2, last // 2])
        if others:
            step = f"transform.tile.fuse {loops[0]}, {loops[1]}"
            fused = [extents[0] * extents[1], *extents[2:]]
            yield Case(shape, source, target, [], [step], fused, is_divided=True)


def shared_caches() -> Iterator[Case]:
    """Either side may be transformed, and cached in a GPU's shared memory."""
    square = IndexMap("(i) -> (i floordiv 4, i mod 4)")
    for source, target, reads, writes in itertools.product(
        [None, square], [None, square], [False, True], [False, True]
    ):
        # One block, whose nests each run on another axis of its threads.
        before = ["%block, %i = transform.tile.split %first parts 1"]
        after, writer = [], "%i"
        if reads:
            before += [
                "%AA, %in = transform.tile.cache_read %A for %i along %i in shared"
            ]
            after += ["transform.tile.bind %in to thread_x"]
        if writes:
            before += [
                "%BB, %old, %out = transform.tile.cache_write %B for %i along %i in shared"
            ]
            after += ["transform.tile.bind %old to thread_x"]
            after += ["transform.tile.bind %i to thread_y"]
            # A block has room for 16 by 16 by 4 threads.
            after += ["%z, %rest = transform.tile.split %out parts 4"] * (not target)
            writer = "%z"
        before += ["transform.tile.bind %block to block_x"]
        after += [f"transform.tile.bind {'%ofB#0' if target else writer} to thread_z"]
        yield Case([16], source, target, before, after)


def random_map(rng: random.Random, shape: list[int]) -> IndexMap:
    """Injective by luck rather than by construction, so that odd maps turn up."""
    names = [f"d{n}" for n in range(len(shape))]

    def expression(depth: int) -> str:
        if depth == 0:
            return rng.choice(names)
        operand, number = expression(depth - 1), rng.randint(2, 6)
        return rng.choice(
            [
                f"({operand}) floordiv {number}",
                f"({operand}) mod {number}",
                f"({operand}) * {number - 1} + {expression(rng.randrange(depth))}",
                f"{operand} + {number}",
            ]
        )

    while True:
        results = [expression(rng.randrange(4)) for _ in range(rng.randint(1, 4))]
        # MLIR's simplification decides which results count as `e mod k`.
        results = [f"({r}) + 1" if "mod" in r else r for r in results]
        layout = IndexMap(f"({', '.join(names)}) -> ({', '.join(results)})")
        size = math.prod(layout.transformed_shape(shape))
        if size < 20000 and layout.is_injective(shape):
            return layout


def random_case(seed: int) -> Case:
    rng = random.Random(seed)
    shape = [rng.randint(1, 9) for _ in range(rng.randint(1, 3))]
    return Case(shape, random_map(rng, shape), random_map(rng, shape), is_recorded=True)


def main(folder: str, mode: str, *seeds: str) -> None:
    if mode == "random":
        check(Path(folder), [*map(random_case, range(*map(int, seeds)))])
    elif mode == "gpu":
        check(Path(folder), [*shared_caches()], "--target=sm_80", "--simulate")
    else:
        for scenario in (reshapes, separators, further_steps, shared_caches):
            check(Path(folder, scenario.__name__), [*scenario()])


if __name__ == "__main__":
    main(*sys.argv[1:])
