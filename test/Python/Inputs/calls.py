"""Calls of compiled functions, with good arguments and bad."""

import gc
import importlib.util
import threading
import unittest
import weakref
from pathlib import Path

import numpy as np
import tileir

module = tileir.compile(Path(__file__).with_name("functions.mlir"), cache=False)


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def frozen(array):
    array.flags.writeable = False
    return array


class Calls(unittest.TestCase):
    def refuses(self, message, function, *arguments):
        with self.assertRaisesRegex(tileir.ArgumentError, message):
            function(*arguments)

    def test_writes_in_place(self):
        for size in 0, 1, 37:
            for factor in 2.5, 3, np.float32(4):
                x, y = frozen(floats(size)), floats(size + 2)
                self.assertIsNone(module.scale(factor, x, y[1:-1]))
                np.testing.assert_equal(y, [0, *(factor * x), size + 1])

    def test_strides(self):
        x = floats(6, 6)
        for view in (
            x[:, ::2],
            x[:3].T,
            x[::-1, 4:1:-1],
            np.broadcast_to(x[0, :3], (6, 3)),
        ):
            y = np.empty((6, 3), np.float32)
            module.copy(view, y)
            np.testing.assert_equal(y, view)
        self.assertEqual(module.second(floats(9)[1::2]), 3)

    def test_stride_that_is_never_taken(self):
        y = floats(4, 6)
        module.copy(floats(1, 3), y[2:3, :3])
        np.testing.assert_equal(y[2], [0, 1, 2, 15, 16, 17])

    def test_refusals(self):
        x, y, scale = floats(4), floats(4), module.scale
        self.refuses("takes 3 arguments, but got 2", scale, 1, x)
        self.refuses(r"argument 0 \(a: f32\) must be a number", scale, "1", x, y)
        self.refuses("argument 1 .* this list is not", scale, 1, [1.0], y)
        self.refuses("float32, but has float64", scale, 1, x.astype(float), y)
        self.refuses("argument 1", scale, 1, x.astype(">f4"), y)
        self.refuses(r"shape \?, but has 2x2", scale, 1, floats(2, 2), y)
        self.refuses(
            r"shape \?x3, but has 2x2", module.copy, floats(2, 2), floats(2, 2)
        )
        self.refuses("contiguous", scale, 1, x, floats(8)[::2])
        self.refuses("stride 2 in dimension 0, but has 1", module.second, x)
        self.refuses("read-only", scale, 1, x, frozen(floats(4)))
        self.refuses("aligned", scale, 1, np.zeros(17, np.uint8)[1:].view("f4"), y)
        self.refuses("bad size", scale, 1, floats(5), y)
        np.testing.assert_equal(y, floats(4))

    def test_noalias(self):
        both = floats(8)
        self.refuses("overlaps argument 1", module.scale, 1, both[:4], both[3:7])
        self.refuses("overlaps argument 1", module.scale, 1, both[3:7], both[:4])
        module.scale(2, both[:4], both[4:])
        np.testing.assert_equal(both[4:], [0, 2, 4, 6])
        square = floats(3, 3)
        module.copy(square, square)

    def test_scalars(self):
        vector = np.array([1.5, 2, 3])
        results = module.scalars(True, 200, -(2**63), 0.1, vector)
        self.assertEqual(results[:4], (True, -56, -(2**63), float(np.float16(0.1))))
        self.assertIs(results[0], True)
        np.testing.assert_equal(results[4], vector)
        for bad in 256, -129, 2**70:
            self.refuses("out of range", module.scalars, 0, bad, 0, 0, vector)
        self.refuses("must be an integer", module.scalars, 0, 1.5, 0, 0, vector)

    def test_results(self):
        x = np.arange(6, dtype=np.int32).reshape(2, 3)
        for given in x, x.astype(np.uint32), x[:0]:
            np.testing.assert_equal(module.square(given), given * given)
        one, two = 0x3F80, 0x4000
        self.assertEqual(module.twice(np.array([one], np.uint16)).tolist(), [two])

    def test_results_keep_their_memory(self):
        x = floats(3)
        alive = weakref.ref(x)
        same, table, first, second = module.aliases(x)
        self.assertTrue(np.shares_memory(same, x) and np.shares_memory(first, second))
        self.assertFalse(table.flags.writeable)
        del x, first
        gc.collect()
        self.assertIsNotNone(alive())
        self.assertEqual((table.tolist(), second.tolist()), ([7, 8], [7, 8]))
        del same, table
        self.assertIsNone(alive())
        self.assertFalse(module.aliases(frozen(floats(3)))[0].flags.writeable)

    def test_failure(self):
        module["must.hold"](True)
        with self.assertRaisesRegex(tileir.KernelError, "failed assertion"):
            module["must.hold"](False)

    def test_missing_functions(self):
        self.assertFalse(hasattr(module, "missing"))
        with self.assertRaisesRegex(AttributeError, "only: scale, copy"):
            module.missing()
        with self.assertRaisesRegex(AttributeError, "ranked arrays"):
            module.unranked()

    def test_other_threads_run_meanwhile(self):
        flags = np.zeros(2, np.int32)
        thread = threading.Thread(target=module.wait, args=[flags])
        thread.start()
        while not flags[0]:
            pass
        self.assertTrue(thread.is_alive())
        flags[1] = 1
        thread.join()

    def test_compile_errors(self):
        with self.assertRaisesRegex(tileir.CompileError, "<source>:2:1: error"):
            tileir.compile(b"\n\xff", cache=False)
        with self.assertRaisesRegex(tileir.CompileError, "sm_1"):
            tileir.emit("", "ptx", target="sm_1")
        for opening, closing in "[]", ("tuple<", ">"):
            with self.assertRaisesRegex(tileir.CompileError, "nest more than"):
                tileir.emit(f"#a = {opening * 2000}{closing * 2000}", "llvm")

    def test_numbers_that_no_array_holds(self):
        odd = tileir.compile(
            """func.func @empty(%x: memref<4xi0>) { return }
            func.func @wide() -> i128 { %0 = arith.constant 3 : i128  return %0 : i128 }""",
            cache=False,
        )
        self.assertFalse(hasattr(odd, "empty"))
        self.refuses("over 64 bits", odd.wide)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_tensors(self):
        import torch

        x, y = torch.arange(12.0).reshape(3, 4), torch.empty(4, 3)
        module.copy(x.T, y)
        self.assertTrue(torch.equal(y, x.T))
        halves = x[1].bfloat16()
        self.assertTrue(torch.equal(module.twice(halves), 2 * halves))
        self.refuses("contiguous", module.scale, 1, x[:, 0], y[0])
        self.refuses("argument 1", module.scale, 1, y[1].to("meta"), y[0])
        negated = torch.tensor([1j]).conj().imag
        self.refuses("resolve_neg", module.scale, 1, negated, y[0, :1])


unittest.main()
