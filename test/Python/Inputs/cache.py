"""The cache on disk. With no `cc` on the PATH, only a hit can succeed."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import tileir

SOURCE = "func.func @f() -> i32 { %0 = arith.constant 7 : i32  return %0 : i32 }"
SCHEDULE = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) { transform.yield }
}"""


def is_cached(source=SOURCE, **options):
    with mock.patch.dict(os.environ, PATH="/nonexistent"):
        try:
            return tileir.compile(source, **options).f() == 7
        except tileir.CompileError as error:
            assert "C compiler" in str(error), error
            return False


class Cache(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "new"
        self.enterContext(
            mock.patch.dict(os.environ, TILEIR_CACHE_DIR=str(self.folder))
        )

    def test_key(self):
        self.assertFalse(is_cached())
        tileir.compile(SOURCE)
        self.assertTrue(is_cached())
        self.assertFalse(is_cached(SOURCE.replace("7", "8")))
        self.assertFalse(is_cached(fast_math=True))
        self.assertFalse(is_cached(cpu="native:cores=97"))
        self.assertFalse(is_cached(schedule=SCHEDULE))
        self.assertFalse(is_cached(cache=False))

    def test_processes_share_it(self):
        program = f"import tileir; assert tileir.compile({SOURCE!r}).f() == 7"
        racers = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(3)]
        self.assertEqual([racer.wait() for racer in racers], [0, 0, 0])
        self.assertTrue(is_cached())
        self.assertEqual(len([*self.folder.glob("llvmcache-*")]), 1)

    def test_damage_is_repaired(self):
        tileir.compile(SOURCE)
        (entry,) = self.folder.glob("llvmcache-*")
        entry.write_bytes(entry.read_bytes()[:-100])
        self.assertFalse(is_cached())
        self.assertEqual(tileir.compile(SOURCE).f(), 7)
        self.assertTrue(is_cached())

    def test_folder_that_cannot_be_made(self):
        self.folder.write_text("a file")
        self.assertEqual(tileir.compile(SOURCE).f(), 7)
        self.assertEqual(self.folder.read_text(), "a file")


unittest.main()
