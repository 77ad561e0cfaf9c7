"""Nests that combine two operands and reduce over the loops that they share."""

import math
from collections.abc import Callable

from builder import Builder
from program import Buffer, Element, Index, Value

# Subscripts of the two operands and of the result, a letter to a loop.
_PRODUCTS = ["i,k k,j i,j", "i,k j,k i,j", "k,i k,j i,j", "k,i j,k i,j", "i,k k,j j,i"]
_OTHERS = [
    "b,i,k b,k,j b,i,j",
    "b,i,k b,j,k b,i,j",
    "b,i,k k,j b,i,j",
    "i,b,k b,k,j b,j,i",
    "i,k,l l,k,j i,j",
    "i,k k i",
    "k,j k j",
    "k k ",
    "i+k k i",
    "i+k,j+l k,l i,j",
    "c,i+k,j+l c,k,l c,i,j",
    "c,i+k,j+l f,c,k,l f,i,j",
    "i+k,j+l,c k,l,c,f i,j,f",
    "c,i*2+k f,c,k f,i",
]
_NAMED_OPS = {
    "i,k k,j i,j": "matmul",
    "b,i,k b,k,j b,i,j": "batch_matmul",
    "i,k k i": "matvec",
    "k k ": "dot",
    "i+k k i": "conv_1d",
    "i+k,j+l k,l i,j": "conv_2d",
}


def _evaluate(subscript: str, indices: dict[str, Index]) -> Index:
    terms = (term.partition("*") for term in subscript.split("+"))
    return sum((indices[loop] * int(scale or 1) for loop, _, scale in terms), Index())


class Contraction:
    def __init__(self, b: Builder) -> None:
        self.b = b
        self.form = b.rng.choice(_PRODUCTS * 2 + _PRODUCTS[:1] * 4 + _OTHERS)
        self.left_at, self.right_at, self.result_at = (
            part.split(",") if part else [] for part in self.form.split(" ")
        )
        loops = [loop for loop in "ijkbcfl" if loop in self.form]
        self.kept = [loop for loop in loops if loop in self.result_at]
        self.reduced = [loop for loop in loops if loop not in self.result_at]
        self.extents = self._choose_extents(loops)
        self.count = math.prod(self.extents[loop].low for loop in self.reduced)
        self.verbs = b.rng.choice(
            [("add", "mul")] * 8 + [("min", "add"), ("max", "mul"), ("sub", "mul")]
        )

        narrower = {Element.i32: Element.i8, Element.f64: Element.f32}.get(b.element)
        element = narrower if b.chance(0.3) else None
        self.left = b.input(self._shape(self.left_at), element)
        self.right = b.input(self._shape(self.right_at), element)
        if self.left.shape == self.right.shape and b.chance(0.2):
            self.right = self.left
        self.scale = b.coefficient(b.element) if b.chance(0.2) else None

    def _choose_extents(self, loops: list[str]) -> dict[str, Index]:
        b = self.b
        window = [loop for loop in "kl" if "+" + loop in self.form]
        rest = [loop for loop in loops if loop not in window]
        work = 4_000_000 // 9 ** len(window) if len(rest) > 2 else 300_000
        extents = dict(zip(rest, b.extents(len(rest), work)))
        for loop in window:
            extents[loop] = b.extent(b.rng.choice([2, 3, 3, 5]))
        return extents

    def _shape(self, subscripts: list[str]) -> list[Index]:
        lasts = {loop: extent - 1 for loop, extent in self.extents.items()}
        return [_evaluate(subscript, lasts) + 1 for subscript in subscripts]

    def _step(self, left: Value, right: Value, total: Value) -> Value:
        b, (reducer, combiner) = self.b, self.verbs
        left, right = b.convert(left, b.element), b.convert(right, b.element)
        if self.scale:
            left = b.combine("mul", self.scale, left)
        return b.accumulate(
            reducer, total, b.combine(combiner, left, right), self.count
        )

    def _step_at(self, at: dict[str, Index], total: Value) -> Value:
        left = self.b.load(self.left, [_evaluate(s, at) for s in self.left_at])
        right = self.b.load(self.right, [_evaluate(s, at) for s in self.right_at])
        return self._step(left, right, total)

    def as_linalg(self) -> None:
        b, shape = self.b, self._shape(self.result_at)
        if b.chance(0.6):
            result = b.output(shape)
            b.fill(b.constant(0, b.element), result)
        else:
            result = b.inout(shape)
        bound = result.bound + self.count * self.left.bound * self.right.bound
        if self.form in _NAMED_OPS and not (b.is_exact and bound > 2**23):
            b.named(_NAMED_OPS[self.form], [self.left, self.right], result)
            result.bound = bound
            return
        loops = "".join(b.rng.sample([*self.extents], len(self.extents)))
        operands = [(self.left, self.left_at), (self.right, self.right_at)]
        b.generic(loops, [*operands, (result, self.result_at)], self._step)

    def as_loops(self) -> None:
        b, shape = self.b, self._shape(self.result_at)
        self.triangle = None
        if "+" not in self.form and len(self.extents) > 2 and b.chance(0.25):
            self.triangle = (b.rng.choice("jjk"), b.chance(0.5), b.rng.randrange(2))
        self.start = b.rng.choice(["zero", "zero", "scaled", "kept"])
        is_overwritten = self.start == "zero" and not self.triangle
        self.result = b.output(shape) if is_overwritten else b.inout(shape)
        self.bias = b.input(shape[-1:]) if b.chance(0.35) else None

        kept = b.rng.sample(self.kept, len(self.kept)) if b.chance(0.5) else self.kept
        if b.chance(0.3):
            self._nest(kept, {}, self._reduce_in_registers)
            return
        # The loops that stay outside the prologue, the reduction and the epilogue.
        cut = b.rng.choice([len(kept), b.rng.randint(0, len(kept))])
        outer, inner = kept[:cut], kept[cut:]
        mixed = b.rng.sample(inner + self.reduced, len(inner + self.reduced))

        def body(at: dict[str, Index]) -> None:
            if self.start != "kept":
                self._nest(inner, at, self._storing(self._prologue))
            self._nest(mixed, at, self._storing(self._step_in_memory))
            if self.bias:
                self._nest(inner, at, self._storing(self._epilogue_in_memory))

        self._nest(outer, {}, body)

    def _bounds(self, loop: str, at: dict[str, Index]) -> list[Index]:
        """The start and stops of `loop`; in a triangle, one depends on `i`."""
        extent = self.extents[loop]
        if not self.triangle or self.triangle[0] != loop or "i" not in at:
            return [Index(), extent]
        _, is_lower, shift = self.triangle
        if not is_lower:
            return [at["i"] + shift, extent]
        stops = [] if extent == self.extents["i"] else [extent]
        return [Index(), at["i"] + shift, *stops]

    def _nest(self, loops: list[str], at: dict[str, Index], body: Callable) -> None:
        if not loops:
            body(at)
            return
        with self.b.loop(*self._bounds(loops[0], at)) as index:
            self._nest(loops[1:], at | {loops[0]: index}, body)

    def _element(self, at: dict[str, Index]) -> tuple[Buffer, list[Index]]:
        return self.result, [at[loop] for loop in self.result_at]

    def _storing(self, compute: Callable[[dict[str, Index]], Value]) -> Callable:
        return lambda at: self.b.store(compute(at), *self._element(at))

    def _prologue(self, at: dict[str, Index]) -> Value:
        b = self.b
        if self.start == "zero":
            return b.constant(0, b.element)
        value = b.load(*self._element(at))
        if self.start == "scaled":
            return b.combine("mul", value, b.coefficient(b.element))
        return value

    def _epilogue(self, at: dict[str, Index], total: Value) -> Value:
        bias = self.b.load(self.bias, self._element(at)[1][-1:])
        return self.b.expression([total, bias], self.b.element)

    def _step_in_memory(self, at: dict[str, Index]) -> Value:
        return self._step_at(at, self.b.load(*self._element(at)))

    def _epilogue_in_memory(self, at: dict[str, Index]) -> Value:
        return self._epilogue(at, self.b.load(*self._element(at)))

    def _reduce_in_registers(self, at: dict[str, Index]) -> None:
        def reduce(loops: list[str], at: dict[str, Index], total: Value) -> Value:
            if not loops:
                return self._step_at(at, total)
            start, *_, stop = self._bounds(loops[0], at)
            return self.b.carry(
                start,
                stop,
                [total],
                lambda k, so_far: [reduce(loops[1:], at | {loops[0]: k}, so_far)],
            )[0]

        total = reduce(self.reduced, at, self._prologue(at))
        total = self._epilogue(at, total) if self.bias else total
        self.b.store(total, *self._element(at))


def contraction(b: Builder) -> None:
    nest = Contraction(b)
    if b.chance(0.25):
        nest.as_linalg()
    else:
        nest.as_loops()
