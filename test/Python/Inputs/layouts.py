"""Each operation in Python gives what its text gives in the calculator."""

import pickle
import re
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from tileir import LayoutError
from tileir import layout as lay
from tileir.layout import Axis, R, S, Scope, evaluate, laneid, variable, warpid

TILED = S[(2, 4, 2, 4) : (32, 4, 16, 1)]
LANES = S[(8, 32) : (1 @ laneid, 1)]
i = variable("i")
T, L = "S[(2,4,2,4):(32,4,16,1)]", "S[(8,32):(1@laneid,1)]"

CASES = {
    "S[(8,4,2):(4@laneid,1@laneid,1)] + R[2:1@warpid] + 2@warpid + 3": (
        3 + S[(8, 4, 2) : (4 @ laneid, laneid, 1)] + R[2 : 1 @ warpid] + 2 @ warpid
    ),
    "S[(2,3):(0@laneid,-1)] + 4*?i": 4 * i + S[(2, np.int64(3)) : (0 @ laneid, -1)],
    "S[2,3,4]": S[2, 3, 4],
    f"size({L}, laneid)": LANES.size(laneid),
    "offset(S[4] + 2@warpid)": (S[4] + 2 @ warpid).offset,
    f"span({L})": LANES.span(),
    f"apply({L}, [3,?i], [8,32])": LANES.apply([3, i], [8, 32]),
    f"apply_to_shape({T}, [5,6], [8,8])": TILED.apply_to_shape([5, 6], [8, 8]),
    "places(S[2] + R[2:4], 1)": (S[2] + R[2:4]).places(1),
    "table(S[(2,2):(1,2)])": S[(2, 2):(1, 2)].table(),
    f"locate({T}, 54, [8,8])": TILED.locate(54, [8, 8]),
    "bind(S[4] + ?i, i, 3)": (S[4] + i).bind("i", 3),
    f"canonicalize({L}, cuda)": LANES.canonicalize(cuda=True),
    "same(S[2,2], S[4])": S[2, 2] == S[4],
    "equivalent(S[2,2], S[4])": S[2, 2].equivalent(S[4]),
    f"well_formed({L})": LANES.well_formed(),
    f"scope({L})": LANES.scope(),
    "axis(laneid)": laneid.name,
    "[is_thread(laneid), is_memory(laneid)]": [laneid.is_thread(), laneid.is_memory()],
    "[axis_scope(laneid), axis_subscope(laneid)]": [laneid.scope(), laneid.subscope()],
    "[group(S[8], [2,4]), group_seps(S[8], [2,4])]": [*S[8].group([2, 4])],
    "permute_dims(S[2,3], [1,0])": S[2, 3].permute_dims([1, 0]),
    f"permute_by_groups({T}, [0,2,4], [1,0])": TILED.permute_by_groups([0, 2, 4], [1, 0]),
    f"storage({L})": LANES.storage(),
    "tile(S[4,2], S[2,3], [2,3], [4,2])": S[4, 2].tile(S[2, 3], [2, 3], [4, 2]),
    "tile_to(S[4,4], [8,8], [4,4])": S[4, 4].tile_to([8, 8], [4, 4]),
    "direct_sum(S[2], S[3:8], [3], [2])": S[2].direct_sum(S[3:8], [3], [2]),
    f"is_tile_inner(S[4,4], {T}, [8,8], [4,4])": S[4, 4].is_tile_inner(TILED, [8, 8], [4, 4]),
    f"is_tile_outer(S[2,2], {T}, [8,8], [2,2])": S[2, 2].is_tile_outer(TILED, [8, 8], [2, 2]),
    "is_direct_sum_right(S[2], S[6], [3,2], [2])": S[2].is_direct_sum_right(S[6], [3, 2], [2]),
    "is_direct_sum_left(S[3:2], S[6], [3,2], [3])": S[3:2].is_direct_sum_left(S[6], [3, 2], [3]),
    f"slice({T}, [8,8], [[4*?i,4*?i + 4],[4,8]])": TILED.slice([8, 8], [(4 * i, 4 * i + 4), (4, 8)]),
    "[unpack(S[4], 2), pack(S[4], 2)]": [S[4].unpack(2), S[4].pack(2)],
    f"[inverse({L}, [m,laneid]), inverse(S[2:2])]": [LANES.inverse([lay.m, laneid]), None],
    f"composition({T}, S[4:2])": TILED.composition(S[4:2]),
    "complement(S[2:2], 8)": S[2:2].complement(8),
    'from_cute("(2,3):(1,2)")': lay.from_cute("(2,3):(1,2)"),
    'from_cute_flat("(2,3):(1,2)")': lay.from_cute("(2,3):(1,2)", flat=True),
    f"to_cute({T}, [8,8])": TILED.to_cute([8, 8]),
    f"to_linear({L}, [8,32])": [[a.name, b] for a, b in LANES.to_linear([8, 32]).items()],
    f"bank_conflicts(S[8,32], {L}, f32, 4)": S[8, 32].bank_conflicts(LANES, "f32", 4),
    f"best_swizzle(S[8,32], [[{L},4]], f32)": S[8, 32].best_swizzle([(LANES, 4)], "f32"),
    f"vector_width({T}, S[64], f16)": TILED.vector_width(S[64], "f16"),
    "compose(swizzle(1,1,1,outer), S[16])": lay.compose(lay.swizzle(1, 1, 1, outer=True), S[16]),
    "mma_shared_layout(f16, none, [8,64])": lay.mma_shared_layout("f16", "none", [8, 64]),
    "tma_shared_layout(f16, sw64, [8,64])": lay.tma_shared_layout("f16", "sw64", [8, 64]),
    "alloc_mma([8,64], f16)": lay.alloc_mma([8, 64], "f16"),
    "pool_offsets([[[8,64],f16]])": lay.pool_offsets([([8, 64], "f16")]),
    "fragment(wgmma_acc, 16)": lay.fragment("wgmma_acc", 16),
    "wg_local_layout(8)": lay.wg_local_layout(8),
    'to_psum(trainium("PF", [128,1024]))': lay.trainium("PF", [128, 1024]).to_psum(),
}  # fmt: skip


class Layouts(unittest.TestCase):
    def test_operations(self):
        for text, value in CASES.items():
            self.assertEqual(value, evaluate(text), text)

    def test_every_function_has_a_case(self):
        defined = re.findall(r'define\(all, "(\w+)"', Path(sys.argv[1]).read_text())
        self.assertGreater(len(defined), 40)
        for name in defined:
            self.assertRegex(" ".join(CASES), rf"\b{name}\(")

    def test_values(self):
        self.assertEqual(TILED.apply([5, 6], [8, 8]), 54)
        self.assertNotEqual(TILED.apply([5, 6], [8, 8]), 55)
        place = LANES.apply(100)
        self.assertEqual((place[laneid], place[lay.m], place[warpid]), (3, 4, 0))
        self.assertEqual(LANES.shard, ((8, 1, laneid), (32, 1, lay.m)))
        self.assertEqual({pickle.loads(pickle.dumps(LANES)), LANES}, {LANES})

    def test_own_axis(self):
        core = Axis.declare("core", (Scope.cta, Scope.grid))
        self.assertEqual(S[4 : 2 @ core].apply(3), 6 @ core)
        self.assertEqual(core.scope(), "grid")

    def test_errors(self):
        for make in (
            lambda: S[0],
            lambda: S[(2, 2) : 1],
            lambda: S[2**64],
            lambda: S[2**40, 2**40],
            lambda: S[2:i],
            lambda: S[4].apply(4),
            lambda: Axis("nowhere"),
            lambda: (2 @ laneid) @ warpid,
            lambda: lay.swizzle(1, 1, 1) + 1,
            lambda: lay.fragment("mma_m16n8k16_a), S[1"),
            lambda: lay.from_cute('1:1") '),
            lambda: variable("i + 1"),
        ):
            self.assertRaises(LayoutError, make)

    def test_pictures(self):
        picture = ElementTree.fromstring(TILED._repr_svg_())
        self.assertEqual(len(picture.findall(".//{*}g/{*}rect")), 64)
        self.assertIn("bank of each 32-bit", str(S[8, 32].draw(banks="f32")))
        self.assertIsNone(S[1024, 1024]._repr_svg_())


unittest.main(argv=sys.argv[:1])
