"""Runs kernels that are written in C++, with inline PTX, in the simulator.

A kernel is `void NAME(char *shared, int option, arrays..., tensor maps...)`.
"""

import ctypes
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from native import run_tool


@dataclass(frozen=True)
class Map:
    """A tensor map of the array at a position."""

    array: int
    box: tuple[int, ...]
    swizzle: int = 0


@dataclass(frozen=True)
class Kernel:
    name: str
    # Such as "?x?xi16". Every size is dynamic.
    arrays: Sequence[str]
    threads: int = 32
    shared: int = 0
    blocks: int = 1
    cluster: int = 1
    maps: Sequence[Map] = ()
    # The function, if several kernels share one.
    function: str = ""

    def _types(self) -> list[str]:
        arrays = [f"memref<{array}>" for array in self.arrays]
        return ["i32", *arrays, *["!tile.tensor_map"] * len(self.maps)]

    def _parameters(self, count: int | None = None) -> str:
        types = self._types()[:count]
        return ", ".join(f"%a{i}: {type}" for i, type in enumerate(types))

    def write_device(self) -> str:
        lines, operands = [], ["%generic", "%a0"]
        for i, type in list(enumerate(self._types()))[1:]:
            operands.append(f"%p{i}")
            if type.startswith("memref"):
                lines.append(_address(f"%p{i}", f"%a{i}", type, "!llvm.ptr"))
            else:
                cast = f"builtin.unrealized_conversion_cast %a{i}"
                lines.append(f"%p{i} = {cast} : {type} to !llvm.ptr")
        pool = "memref<?xi8, #gpu.address_space<workgroup>>"
        cluster = f", known_cluster_size = array<i32: {self.cluster}, 1, 1>"
        return f"""
gpu.func @{self.name}_kernel({self._parameters()}) kernel attributes {{
    known_block_size = array<i32: {self.threads}, 1, 1>, nvvm.minctasm = 1 : i32
    {cluster if self.cluster > 1 else ""}}} {{
  %pool = gpu.dynamic_shared_memory : {pool}
  {_address("%shared", "%pool", pool, "!llvm.ptr<3>")}
  %generic = llvm.addrspacecast %shared : !llvm.ptr<3> to !llvm.ptr
  {" ".join(lines)}
  llvm.call @{self.function or self.name}({", ".join(operands)})
      : (!llvm.ptr, i32{", !llvm.ptr" * len(lines)}) -> ()
  gpu.return
}}"""

    def write_host(self) -> str:
        types, count = self._types(), 1 + len(self.arrays)
        maps = [
            f"%a{count + i} = tile.tensor_map %a{1 + map.array} box {list(map.box)}"
            f" swizzle {map.swizzle} : {types[1 + map.array]} -> !tile.tensor_map"
            for i, map in enumerate(self.maps)
        ]
        return f"""
func.func @{self.name}({self._parameters(count)}) {{
  %one = arith.constant 1 : index
  %cluster = arith.constant {self.cluster} : index
  %blocks = arith.constant {self.blocks} : index
  %threads = arith.constant {self.threads} : index
  %bytes = arith.constant {self.shared} : i32
  {" ".join(maps)}
  gpu.launch_func @kernels::@{self.name}_kernel clusters in (%cluster, %one, %one)
      blocks in (%blocks, %one, %one) threads in (%threads, %one, %one)
      dynamic_shared_memory_size %bytes args({self._parameters()})
  return
}}"""


def _address(name: str, memref: str, type: str, pointer: str) -> str:
    return f"""
  {name}_index = memref.extract_aligned_pointer_as_index {memref} : {type} -> index
  {name}_bits = arith.index_cast {name}_index : index to i64
  {name} = llvm.inttoptr {name}_bits : i64 to {pointer}"""


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts at a multiple of 128 bytes, with nothing next to it."""
    room = np.zeros(array.nbytes + 512, np.uint8)
    start = 128 + -room.ctypes.data % 128
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


class Library:
    def __init__(self, source: Path, kernels: Sequence[Kernel], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        llvm, module, library = (folder / f"k.{e}" for e in ("ll", "mlir", "so"))
        flags = ["--target=nvptx64-nvidia-cuda", "-march=sm_90a", "-std=c++20", "-O1"]
        flags += ["--cuda-feature=+ptx80", "-fno-strict-aliasing", "-fno-exceptions"]
        run_tool("clang", *flags, "-S", "-emit-llvm", source, "-o", llvm)
        imported = run_tool("mlir-translate", "--import-llvm", llvm).stdout
        aliases, functions = re.split(r"(?m)^module .*", imported)
        functions = re.sub(r"llvm\.module_flags.*", "", functions).rstrip()[:-1]
        module.write_text(
            f"{aliases} module attributes {{gpu.container_module}} {{"
            + "".join(kernel.write_host() for kernel in kernels)
            + f"\ngpu.module @kernels {{ {functions}"
            + "".join(kernel.write_device() for kernel in kernels)
            + "}}"
        )
        command = ["tile-compile", str(module), "--target=sm_90a"]
        run_tool(*command, "--simulate", "-o", library)
        # What is simulated should be PTX that exists.
        if shutil.which("ptxas"):
            run_tool(*command, "--emit=cubin", "-o", folder / "k.cubin")
        self._library = ctypes.CDLL(str(library.resolve()))

    def call(self, name: str, option: int, *arrays: np.ndarray) -> tuple[int, str]:
        """Returns the status and the report. The arrays are updated."""
        copies = [aligned(array) for array in arrays]
        words = [word for copy in copies for word in (copy.ctypes.data, *copy.shape)]
        with tempfile.TemporaryFile("w+") as report:
            saved = os.dup(2)
            os.dup2(report.fileno(), 2)
            status = self._library["tileir_" + name](
                option, *map(ctypes.c_int64, words), None
            )
            os.dup2(saved, 2)
            os.close(saved)
            for array, copy in zip(arrays, copies, strict=True):
                array[...] = copy
            report.seek(0)
            return status, report.read()

    def run(self, name: str, option: int, *arrays: np.ndarray) -> None:
        status, report = self.call(name, option, *arrays)
        assert status == 0, f"{name}({option}):\n{report}"
