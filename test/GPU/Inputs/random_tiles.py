"""Runs random tile programs in the simulator, against the loops that define them.

Usage: random_tiles.py SCRATCH FIRST_SEED COUNT

Even seeds are for sm_80 and odd ones for sm_90a. Tiles have random shapes, types
and layouts, and their windows hang over every edge of arrays of awkward sizes.
"""

import math
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_TYPES = ["i8", "i16", "i32", "i64", "f16", "f32", "f64", "bf16", "i1"]
_PRODUCTS = [("f16", "f32"), ("bf16", "f32"), ("i8", "i32"), ("f32", "f32")]
_PRODUCTS += [("f8E4M3FN", "f32"), ("f16", "f16"), ("i16", "i64")]
_BLOCKS = 6


def _dimensions(shape):
    return "".join(f"{extent}x" for extent in shape)


@dataclass
class Tile:
    name: str
    shape: list[int]
    element: str
    layout: str = ""

    @property
    def type(self):
        return f"!tile.frag<{_dimensions(self.shape)}{self.element}{self.layout}>"

    @property
    def typed(self):
        return f"{self.name} : {self.type}"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        # Only large, aligned products reach TMA, multicast and wgmma.
        self.is_large = self.random.random() < 0.4
        self.is_neat = self.is_large or self.random.random() < 0.4
        self.warps = self.random.choice([1, 2] * (not self.is_large) + [4, 4, 8])
        self.cluster = self.random.choice([1, 2])
        self.is_dynamic = self.random.random() < 0.2
        self.arguments = []
        self.inputs = []
        self.lines = []

    def is_odd(self, chance):
        """Whether to do something that keeps a load off the fastest path."""
        return self.random.random() < chance / (4 if self.is_large else 1)

    def emit(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def index(self, number):
        return self.emit(f"arith.constant {number} : index")

    def make(self, shape, element, text, layout=""):
        tile = Tile("", list(shape), element, layout)
        tile.name = self.emit(text.replace("RESULT", tile.type))
        return tile

    def shape(self, rank, bits):
        shape = [1] * rank
        for _ in range(bits):
            shape[self.random.randrange(rank)] *= 2
        return shape

    def window(self, shape, element, is_written, step=None):
        """A new array, and the text of a window of it. `step` is a loop variable
        and the dimension that it moves along."""
        choose = self.random.choice
        is_neat = self.is_neat and not self.is_odd(0.1)
        along = list(range(1, len(shape) + 1))
        if self.is_odd(0.3):
            self.random.shuffle(along)
        sizes = [_BLOCKS] + [0] * len(shape)
        starts = ["%block" if is_written else choose(["%block", "%group"])] * len(sizes)
        for position, (dimension, extent) in enumerate(zip(along, shape)):
            first = choose([0, 0, extent, -16] if is_neat else [0, 1, -3, 2])
            is_stepped = step and step[1] == position
            slack = choose([0, 0, 16, -16] if is_neat else [0, -1, 3, -2])
            sizes[dimension] = max(first + extent * (3 if is_stepped else 1) + slack, 1)
            if is_neat and sizes[dimension] == 1:
                sizes[dimension] = extent
            starts[dimension] = self.index(first)
            if is_stepped:
                moved = f"affine_map<(i) -> (i * {extent} + {first})>({step[0]})"
                starts[dimension] = self.emit(f"affine.apply {moved}")
        name = f"%{'out' if is_written else 'in'}{len(self.arguments)}"
        stated = "?" * len(sizes) if self.is_dynamic else sizes
        array = f"memref<{_dimensions(stated)}{element}>"
        self.inputs.append(f"--input={_dimensions(sizes)[:-1]}")
        self.arguments.append(f"{name}: {array} {{llvm.noalias}}")
        text = f"{name}[{', '.join(starts)}] along {along}"
        if self.random.random() < 0.2:
            ends = [
                self.index(sizes[d] - choose([0, 16] if is_neat else [1, 8]))
                for d in along
            ]
            text += f" until [{', '.join(ends)}]"
        return text, array

    def mask(self, shape):
        if not self.is_odd(0.1):
            return ""
        return f" mask({self.load(shape, 'i1').typed})"

    def load(self, shape, element, step=None):
        window, array = self.window(shape, element, False, step)
        window += self.mask(shape)
        if self.is_odd(0.1):
            one = "1.0" if "f" in element else "1"
            window += " fill " + self.emit(f"arith.constant {one} : {element}")
        return self.make(shape, element, f"tile.load {window} : {array}, RESULT")

    def store(self, tile):
        window, array = self.window(tile.shape, tile.element, True)
        adds = tile.element == "i32" and self.random.random() < 0.2
        op = "tile.atomic_add" if adds else "tile.store"
        window += self.mask(tile.shape)
        self.lines.append(f"{op} {tile.name}, {window} : {array}, {tile.type}")

    def rearrange(self, op, tile, shape, layout=""):
        text = f"{op.replace('X', tile.name)} : {tile.type} to RESULT"
        return self.make(shape, tile.element, text, layout)

    def combine(self, lhs, rhs):
        op = "arith.subf" if "f" in lhs.element else "arith.subi"
        body = f"%z = {op} %x, %y : {lhs.element}\ntile.yield %z : {lhs.element}"
        text = f"tile.map (%x = {lhs.typed}, %y = {rhs.typed}) -> RESULT {{\n{body}\n}}"
        return self.make(lhs.shape, lhs.element, text)

    # Each step makes one tile of another.

    def step_map(self, tile):
        shape = [self.random.choice([extent, extent, 1]) for extent in tile.shape]
        if tile.element.startswith("i") and self.random.random() < 0.3:
            iota = f"tile.iota {self.random.randrange(len(shape))} : RESULT"
            return self.combine(tile, self.make(shape, tile.element, iota))
        return self.combine(tile, self.load(shape, tile.element))

    def step_transpose(self, tile):
        order = self.random.sample(range(len(tile.shape)), len(tile.shape))
        shape = [tile.shape[dimension] for dimension in order]
        return self.rearrange(f"tile.transpose X {order}", tile, shape)

    def step_reshape(self, tile):
        bits = math.prod(tile.shape).bit_length() - 1
        shape = self.shape(self.random.randint(1, 3), bits)
        return self.rearrange("tile.shape_cast X", tile, shape)

    def step_extract(self, tile):
        shape = [max(n >> self.random.randint(0, 1), 1) for n in tile.shape]
        offsets = [self.random.randrange(0, n, m) for n, m in zip(tile.shape, shape)]
        return self.rearrange(f"tile.extract X{offsets}", tile, shape)

    def step_reduce(self, tile):
        kind = "maximumf" if "f" in tile.element else "add"
        shape = [self.random.choice([extent, 1]) for extent in tile.shape]
        reduced = self.rearrange(f"tile.reduce <{kind}> X", tile, shape)
        return self.combine(tile, reduced)

    def step_convert(self, tile):
        bits = math.prod(tile.shape).bit_length() - 1
        places = [f"{1 << k}@tx" for k in range(4 + self.warps.bit_length())]
        if self.random.random() < 0.5:
            places = self.random.sample(places, len(places) - 2)
        places += [str(1 << k) for k in range(bits - len(places))]
        strides = ",".join(self.random.sample(places, bits))
        layout = f", #layout.map<S[({','.join('2' * bits)}):({strides})]>"
        return self.rearrange("tile.convert X", tile, tile.shape, layout * (bits > 0))

    def step_shared(self, tile):
        buffer = f"memref<{_dimensions(tile.shape)}{tile.element}>"
        name = self.emit(f"memref.alloca() : {buffer}")
        zeros = ", ".join([self.index(0)] * len(tile.shape))
        self.lines.append(
            f"tile.store {tile.name}, {name}[{zeros}] : {buffer}, {tile.type}"
        )
        starts = ", ".join(self.index(self.random.randint(-1, 1)) for _ in tile.shape)
        text = f"tile.load {name}[{starts}] : {buffer}, RESULT"
        return self.make(tile.shape, tile.element, text)

    def loop(self, first, body):
        """Takes `first` through a few turns of `body(tile, variable)`."""
        number, turns = len(self.lines), self.index(self.random.randint(0, 4))
        self.lines.append(
            f"%loop{number} = tile.for %i{number} to {turns} "
            f"stages {self.random.randint(1 + self.is_large, 4)} "
            f"iter_args(%carried{number} = {first.name}) -> ({first.type}) {{"
        )
        carried = Tile(f"%carried{number}", first.shape, first.element, first.layout)
        last = body(carried, f"%i{number}")
        last = self.rearrange("tile.convert X", last, last.shape, first.layout)
        self.lines.append(f"tile.yield {last.typed}\n}}")
        return Tile(f"%loop{number}", first.shape, first.element, first.layout)

    def step_loop(self, tile):
        def body(carried, variable):
            term = self.load(tile.shape, tile.element, (variable, 0))
            return self.combine(self.step_reduce(carried), term)

        return self.loop(tile, body)

    def factor(self, shape, element, variable, depth_dimension):
        is_transposed = self.random.random() < 0.5
        shape = shape[::-1] if is_transposed else shape
        tile = self.load(shape, element, (variable, depth_dimension ^ is_transposed))
        if self.is_odd(0.4):
            tile = self.step_map(tile)
        return tile.name + " transposed" * is_transposed, tile.type

    def product(self):
        choose = self.random.choice
        element, total = choose(_PRODUCTS)
        rows = choose([4, 16, 64, 64, 128] if self.warps > 1 else [4, 16, 32])
        columns, depth = choose([2, 8, 16, 32, 64]), choose([4, 16, 32, 64])
        if self.is_large:
            element, total = choose([*_PRODUCTS[:3], _PRODUCTS[0], _PRODUCTS[4]])
            rows, columns, depth = (
                choose([64, 128]),
                choose([16, 32, 64]),
                max(depth, 32),
            )
        if self.warps == 8 and self.random.random() < 0.2:
            rows, columns = choose([(256, 64), (64, 512)])
            depth = min(depth, 32)
        precision = "tf32" * (element == "f32" and self.random.random() < 0.5)

        def body(sums, variable):
            lhs, lhs_type = self.factor([rows, depth], element, variable, 1)
            rhs, rhs_type = self.factor([depth, columns], element, variable, 0)
            operands = f"{lhs}, {rhs}, {sums.name} : {lhs_type}, {rhs_type}, RESULT"
            return self.make(sums.shape, total, f"tile.dot {precision} {operands}")

        return self.loop(self.load([rows, columns], total), body)

    def build(self):
        if self.is_large or self.random.random() < 0.3:
            tile = self.product()
        else:
            bits = self.random.randint(0, 7 + self.warps.bit_length())
            shape = self.shape(self.random.randint(1, 3), bits)
            tile = self.load(shape, self.random.choice(_TYPES))
        steps = [name for name in dir(self) if name.startswith("step_")]
        for _ in range(self.random.randint(0, 4)):
            tile = getattr(self, self.random.choice(steps))(tile)
        if tile.element == "f32" and self.random.random() < 0.5:
            body = "%z = arith.truncf %x : f32 to f16\ntile.yield %z : f16"
            text = f"tile.map (%x = {tile.typed}) -> RESULT {{\n{body}\n}}"
            tile = self.make(tile.shape, "f16", text)
        self.store(tile)
        body = "\n".join(self.lines)
        hints = f"warps {self.warps}" + self.random.choice(["", " persistent 2"])
        return f"""func.func @tiles({", ".join(self.arguments)}) {{
%groups = arith.constant {_BLOCKS // self.cluster} : index
%ranks = arith.constant {self.cluster} : index
tile.for %group to %groups block_x {hints} {{
tile.for %rank to %ranks cluster {{
%block = affine.apply affine_map<(g, r) -> (g * {self.cluster} + r)>(%group, %rank)
{body}
}}
}}
return
}}
"""


def main():
    scratch, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    scratch.mkdir(parents=True, exist_ok=True)
    failures, too_large = [], 0
    for seed in range(first, first + count):
        source = scratch / f"{seed}.mlir"
        program = Program(seed)
        source.write_text(program.build())
        target = f"--target={'sm_90a' if seed % 2 else 'sm_80'}"
        command = ["tile-run", str(source), target, "--simulate", "--check"]
        command += program.inputs * program.is_dynamic
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if "bytes of shared memory" in result.stderr:
            too_large += 1
        elif result.returncode != 0:
            print(*command, result.stderr[:600], flush=True)
            failures.append(seed)
    assert not failures, f"these seeds failed: {failures}"
    assert too_large <= 1 + count / 10, f"{too_large} programs did not fit"


if __name__ == "__main__":
    main()
