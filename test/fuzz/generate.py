"""From a seed to a program. To add a kind of nest, write it and list it here."""

import contractions
import hazards
import nests
from builder import Builder
from program import Program

_WEIGHTS = {
    contractions.contraction: 14,
    nests.elementwise: 5,
    nests.reduction: 4,
    nests.normalisation: 3,
    nests.stencil: 3,
    nests.window: 1,
    nests.transposition: 2,
    nests.blocking: 1,
    nests.scratch_row: 2,
    hazards.recurrence: 4,
    hazards.scan: 1,
    hazards.guarded_division: 1,
    hazards.padded_read: 1,
    hazards.indirect: 2,
    hazards.row_views: 1,
    hazards.call: 1,
    hazards.tree: 7,
}


def generate(seed: int, is_exact: bool) -> Program:
    b = Builder(seed, is_exact)
    count = b.rng.choice([1, 1, 2, 2, 3])
    for nest in b.rng.choices([*_WEIGHTS], [*_WEIGHTS.values()], k=count):
        b.start_nest()
        b.line(f"// {nest.__name__}")
        nest(b)
    return b.finish()
