"""Runs random accesses to laid-out memrefs, and checks them against NumPy.

usage: run_layouts.py FOLDER COUNT COMMAND

COMMAND is a shell command that compiles "$1" to the shared library "$2".

The oracle is an array that holds, for each bit of each logical element, where
that bit is in the buffer. NumPy's own slicing, transposing and reshaping then
say what the views mean.
"""

import ctypes
import math
import random
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]
Bytes = NDArray[np.uint8]

WIDTHS = {
    "i1": 1,
    "i2": 2,
    "i4": 4,
    "f4E2M1FN": 4,
    "i8": 8,
    "i16": 16,
    "i32": 32,
    "i64": 64,
}
WIDTHS |= {"f32": 32, "f64": 64}
USES = ["loops", "affine", "parallel", "call", "carried", "branch", "copy", "relayout"]
rng = random.Random(7)


@dataclass
class View:
    element: str
    layout: str
    bits: Array
    """Has the view's shape, and then a dimension for the bits of an element."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.bits.shape[:-1]

    @property
    def sizes(self) -> str:
        return "x".join(map(str, self.shape))

    @property
    def plain_type(self) -> str:
        return f"memref<{self.sizes}x{self.element}>"

    @property
    def type(self) -> str:
        return f"{self.plain_type[:-1]}, #layout.memory<{self.sizes}, {self.layout}>>"


def draw_buffer(element: str, extents: list[int], shape: tuple[int, ...]) -> View:
    """Strides in a random order, with padding, reversal and perhaps a swizzle."""
    order = rng.sample(range(len(extents)), len(extents))
    if rng.random() < 0.7:
        order.sort(key=lambda k: k != len(extents) - 1)
    strides, offset, reach = [0] * len(extents), rng.choice([0, 0, 0, 3, 16]), 1
    for k in order:
        strides[k] = reach
        if rng.random() < 0.1:
            strides[k], offset = -reach, offset + reach * (extents[k] - 1)
        reach = reach * extents[k] + rng.choice([0, 0, 0, 0, 1, 8])
    address = offset + np.tensordot(strides, np.indices(extents), 1).reshape(shape)
    layout = f"S[{tuple(extents)}:{tuple(strides)}] + {offset}"
    if rng.random() < 0.5:
        base, count = rng.randint(0, 3), rng.randint(1, 2)
        shift, outer = count + rng.randint(0, 1), rng.random() < 0.2
        source, target = (base, base + shift) if outer else (base + shift, base)
        address ^= (address >> source) % 2**count << target
        layout = f"compose(swizzle({base},{count},{shift}{',outer' * outer}), {layout})"
    width = WIDTHS[element]
    return View(element, layout, address[..., None] * width + np.arange(width))


@dataclass
class Case:
    use: str
    extents: list[int]
    views: list[View]
    steps: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    other: View | None = None


def draw_case(use: str) -> Case:
    rank = rng.randint(1, 3)
    extents = [rng.choice([1, 2, 2, 3, 4]) for _ in range(2 * rank - 1)] + [
        rng.choice([4, 8])
    ]
    shape = tuple(a * b for a, b in zip(extents[::2], extents[1::2], strict=True))
    # Threads can share a word only if it is an integer.
    elements = [
        name for name in WIDTHS if use != "parallel" or name not in ("f32", "f64")
    ]
    return Case(use, extents, [draw_buffer(rng.choice(elements), extents, shape)])


def draw_step(case: Case) -> tuple[str, View, list[int]]:
    """An op, its result but for the layout, and its run-time starts."""
    view, name = case.views[-1], f"%v{len(case.steps)}"
    bits, element = view.bits, view.element
    starts: list[int] = []
    kind = rng.choice(["slice", "slice", "permute", "reshape", "reinterpret"])
    op = f"tile.{kind} {name}"
    if kind == "slice":
        texts, box = [], []
        for size in view.shape:
            length = rng.choice([k for k in range(1, size + 1) if size % k == 0])
            step = rng.randrange(size // length)
            box.append(slice(step * length, (step + 1) * length))
            texts.append(str(step * length))
            if rng.random() < 0.6:
                texts[-1] = f"{length} * %s{len(case.starts) + len(starts)}"
                starts.append(step)
        op, bits = f"{op}[{', '.join(texts)}]", bits[tuple(box)]
    elif kind == "permute":
        order = rng.sample(range(len(view.shape)), len(view.shape))
        op, bits = f"{op} {order}", bits.transpose([*order, len(order)])
    elif kind == "reshape":
        size = math.prod(view.shape)
        rows = rng.choice([k for k in range(1, size + 1) if size % k == 0])
        bits = bits.reshape(rows, size // rows, -1)
    else:
        row = view.shape[-1] * WIDTHS[element]
        near = [
            name
            for name, width in WIDTHS.items()
            if 1 / 8 <= width / WIDTHS[element] <= 4
        ]
        element = rng.choice([name for name in near if row % WIDTHS[name] == 0])
        bits = bits.reshape(*view.shape[:-1], -1, WIDTHS[element])
    return op, View(element, f"S[{bits[..., 0].size}:1] + 999983", bits), starts


def extend(cases: list[Case]) -> None:
    """Adds a view to each case that allows it. The verifier tells its layout."""
    drawn = [draw_step(case) for case in cases]
    chunks = []
    for case, (op, view, starts) in zip(cases, drawn, strict=True):
        source = case.views[-1].type
        indices = "".join(
            f", %s{k}: index" for k in range(len(case.starts) + len(starts))
        )
        chunks.append(
            f"func.func @f(%v{len(case.steps)}: {source}{indices}) {{"
            f" %r = {op} : {source} to {view.type} return }}"
        )
    command = ["tile-opt", "--split-input-file"]
    text = "\n// -----\n".join(chunks)
    log = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False
    ).stderr
    errors = re.findall(r"error: (.*)", log)
    for case, (op, view, starts), error in zip(cases, drawn, errors, strict=True):
        if found := re.search(r"with the layout #layout.memory<\w+, (.*)>", error):
            view.layout = found[1]
            source = case.views[-1].type
            case.steps.append(
                f"%v{len(case.steps) + 1} = {op} : {source} to {view.type}"
            )
            case.views.append(view)
            case.starts += starts
        else:
            assert "is invalid" in error, error


def exchange(view: View, use: str) -> str:
    """Code that moves %x to %out, and %in to %x."""
    if use == "copy":
        return f"""memref.copy %x, %out : {view.type} to {view.plain_type}
            memref.copy %in, %x : {view.plain_type} to {view.type}"""
    dialect = "affine" if use == "affine" else "memref"
    at = "[" + ", ".join(f"%i{k}" for k in range(len(view.shape))) + "]"
    code = f"""%old = {dialect}.load %x{at} : {view.type}
        {dialect}.store %old, %out{at} : {view.plain_type}
        %new = {dialect}.load %in{at} : {view.plain_type}
        {dialect}.store %new, %x{at} : {view.type}"""
    for k, size in reversed(list(enumerate(view.shape))):
        header = f"""%k{k} = arith.constant {k} : index
            %n{k} = memref.dim %x, %k{k} : {view.type}
            scf.for %i{k} = %zero to %n{k} step %one"""
        if use == "affine":
            header = f"affine.for %i{k} = 0 to {size}"
        elif use == "parallel" and k == 0:
            header = f"scf.forall (%i{k}) in ({size})"
        code = f"{header} {{\n{code}\n}}"
    return code


def write_function(name: str, case: Case) -> str:
    view, last = case.views[-1], f"%v{len(case.steps)}"
    outside = case.other.type if case.other else view.plain_type
    constants = "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index"
    helper, body = "", exchange(view, case.use)
    if case.use == "call":
        types = f"{view.type}, {outside}, {outside}"
        helper = f"""func.func private @{name}_pass(%x: {view.type}) -> {view.type} {{
                return %x : {view.type} }}
            func.func private @{name}_work(%x: {view.type}, %out: {outside}, %in: {outside}) {{
                {constants}\n{body}\nreturn }}"""
        body = f"""%x = call @{name}_pass({last}) : ({view.type}) -> {view.type}
            call @{name}_work(%x, %out, %in) : ({types}) -> ()"""
    elif case.use == "carried":
        body = f"""%none = ub.poison : {view.type}
            %x, %y = scf.for %t = %zero to %trips step %one
                iter_args(%p = %none, %q = {last}) -> ({view.type}, {view.type}) {{
              scf.yield %q, %p : {view.type}, {view.type}
            }}\n{body}"""
    elif case.use == "branch":
        body = f"cf.br ^next({last} : {view.type})\n^next(%x: {view.type}):\n{body}"
    elif case.use == "relayout":
        body = f"""memref.copy {last}, %out : {view.type} to {outside}
            memref.copy %in, {last} : {outside} to {view.type}"""
    else:
        body = body.replace("%x", last)
    indices = "".join(f", %s{k}: index" for k in range(len(case.starts)))
    steps = "\n".join(case.steps)
    return f"""{helper}
        func.func @{name}(%v0: {case.views[0].type}, %out: {outside}, %in: {outside},
            %trips: index{indices}) attributes {{llvm.emit_c_interface}} {{
          {constants}\n{steps}\n{body}\nreturn }}"""


def describe(array: Bytes, shape: tuple[int, ...]) -> ctypes.Array[ctypes.c_int64]:
    strides = [math.prod(shape[k + 1 :]) for k in range(len(shape))]
    fields = [array.ctypes.data, array.ctypes.data, 0, *shape, *strides]
    return (ctypes.c_int64 * len(fields))(*fields)


def check(library: ctypes.CDLL, name: str, case: Case, sizes: list[int]) -> bool:
    view = case.views[-1]
    shape: tuple[int, ...]
    if case.other:
        outside, shape = case.other.bits, (sizes[1],)
    else:
        width = WIDTHS[view.element]
        index = np.arange(view.bits[..., 0].size).reshape(view.shape)
        outside, shape = index[..., None] * max(width, 8) + np.arange(width), view.shape

    # The arrays have room to spare, which must come back unchanged.
    random_bits = np.random.default_rng(0).integers
    before = [
        random_bits(0, 2, int(bits.max()) // 8 * 8 + 4096, np.uint8)
        for bits in (case.views[0].bits, outside, outside)
    ]
    padding = np.zeros(len(before[1]), bool)
    if not case.other:
        padding[: outside.max() // 8 * 8 + 8] = True
        padding[outside] = False
    before[2][padding] = 0
    arrays = [np.packbits(bits, bitorder="little") for bits in before]
    getattr(library, f"_mlir_ciface_{name}")(
        *map(describe, arrays, [(sizes[0],), shape, shape]),
        *map(ctypes.c_int64, [3, *case.starts]),
    )
    before[1][outside] = before[0][view.bits]
    before[0][view.bits] = before[2][outside]
    buffer, out, _ = (np.unpackbits(array, bitorder="little") for array in arrays)
    return bool((buffer == before[0]).all() and (out == before[1])[~padding].all())


def main() -> None:
    folder, count, command = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    cases = [draw_case(USES[k % len(USES)]) for k in range(count)]
    for _ in range(3):
        extend(rng.sample(cases, count * 2 // 3))
    for case in cases:
        if case.use == "relayout":
            view = case.views[-1]
            extents = list(view.shape) + [1] if case.steps else case.extents
            case.other = draw_buffer(view.element, extents, view.shape)

    folder.mkdir(exist_ok=True)
    source, output = folder / "cases.mlir", folder / "cases.so"
    source.write_text(
        "\n".join(write_function(f"case{k}", c) for k, c in enumerate(cases))
    )
    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command, "", source, output], check=True
    )
    flat = subprocess.check_output(
        ["tile-opt", "--tile-lower-layouts", source], text=True
    )
    library = ctypes.CDLL(str(output.resolve()))
    wrong = []
    for k, case in enumerate(cases):
        signature = flat.split(f"func.func @case{k}(")[1].split("\n")[0]
        sizes = [int(size) for size in re.findall(r"memref<(\d+)x", signature)]
        if not check(library, f"case{k}", case, sizes):
            wrong.append(f"case{k}")
    print(
        f"{count} cases, {sum(len(case.steps) for case in cases)} views, wrong: {wrong}"
    )
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
