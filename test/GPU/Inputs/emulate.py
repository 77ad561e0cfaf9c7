"""Builds what the GPU pipeline leaves for the CPU, with upstream's tools.

Each launch becomes a loop that calls the lowered kernel once for each thread,
with the parameters that docs/gpu.md promises.
"""

import ctypes
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from native import build_plainly, run_tool

_LAUNCH = re.compile(
    r"gpu\.launch_func +@\w+::(@\w+) blocks in \((.*?)\) threads in \((.*?)\)"
    r" *(?:args\((.*)\))?"
)
_REGISTERS = [f"{r}_{axis}" for r in ("tid", "ctaid", "nctaid") for axis in "xyz"]
_DECLARATIONS = [f"llvm.func @{name}() -> i32" for name in _REGISTERS] + [
    "llvm.func @begin_launch(i64, i64, i64, i64, i64, i64)",
    "llvm.func @next_thread() -> i1",
]
_numbers = itertools.count()


class _Launch:
    """The lines that replace one launch."""

    def __init__(self, match: re.Match[str]) -> None:
        self.lines: list[str] = []
        kernel, grid, block, arguments = match.groups("")
        sizes = [self._widen(size) for size in f"{grid}, {block}".split(", ")]
        parameters = [
            parameter
            for value, type in re.findall(r"(%\S+) : (.*?)(?=, %|$)", arguments)
            for parameter in self._pass(value, type)
        ]
        self._call("@begin_launch", sizes)
        self.lines.append("scf.while : () -> () {")
        more = self._define("llvm.call @next_thread() : () -> i1")
        self.lines += [f"scf.condition({more})", "} do {"]
        self._call(kernel, parameters)
        self.lines += ["scf.yield", "}"]

    def _define(self, op: str, results: int = 1) -> str:
        name = f"%launch{next(_numbers)}"
        self.lines.append(f"{name}:{results} = {op}")
        return name

    def _call(self, callee: str, operands: list[tuple[str, str]]) -> None:
        values = ", ".join(value for value, _ in operands)
        types = ", ".join(type for _, type in operands)
        self.lines.append(f"llvm.call {callee}({values}) : ({types}) -> ()")

    def _widen(self, index: str) -> tuple[str, str]:
        return self._define(f"arith.index_cast {index} : index to i64"), "i64"

    def _pass(self, value: str, type: str) -> Iterator[tuple[str, str]]:
        memref = re.fullmatch(
            r"memref<((?:[\d?]+x)*)(\w+)(?:, strided<\[(.*)\](.*)>)?>", type
        )
        if not memref:
            yield self._widen(value) if type == "index" else (value, type)
            return
        shape, element, strides, offset = memref.groups("")
        sizes = shape.split("x")[:-1]
        results = [f"memref<{element}>"] + ["index"] * (1 + 2 * len(sizes))
        fields = self._define(
            f"memref.extract_strided_metadata {value} : {type} -> {', '.join(results)}",
            len(results),
        )
        address, _ = self._widen(
            self._define(
                f"memref.extract_aligned_pointer_as_index {value} : {type} -> index"
            )
        )
        yield self._define(f"llvm.inttoptr {address} : i64 to !llvm.ptr"), "!llvm.ptr"
        for i, number in enumerate([offset, *sizes, *strides.split(",")]):
            if "?" in number:
                yield self._widen(f"{fields}#{i + 1}")


def _for_cpu(text: str) -> str:
    host, device = re.split(r"\n  gpu\.module .*", text)
    for value in re.findall(r"memref\.load (%\w+)\[", host):
        assert f"{value} = memref.alloca" in host, "the host reads device memory"
    assert not re.search(r"memref\.(store|copy|alloc\()|vector\.(load|store)", host)

    host = _LAUNCH.sub(lambda match: "\n".join(_Launch(match).lines), host)
    host = re.sub(r"gpu\.alloc +", "memref.alloc", host)
    host = host.replace("gpu.dealloc", "memref.dealloc")
    host = re.sub(
        r"gpu\.memcpy +(\S+), (\S+) : (.*), (memref.*)",
        r"memref.copy \2, \1 : \4 to \3",
        host,
    )
    host = host.replace("attributes {gpu.container_module}", "")
    device = re.sub(r" attributes \{gpu\.kernel.*?\}", "", device)
    device = re.sub(
        r"nvvm\.read\.ptx\.sreg\.(\w+)\.(\w) : i32",
        r"llvm.call @\1_\2() : () -> i32",
        device,
    )
    return "\n".join([host, *_DECLARATIONS, device.rstrip().removesuffix("}")])


def build_emulated(source: Path, library: Path, options: str, level: str) -> None:
    lowered = library.with_suffix(".gpu.mlir")
    run_tool("tile-opt", source, f"--tile-gpu-pipeline={options}", "-o", lowered)
    emulated = library.with_suffix(".cpu.mlir")
    emulated.write_text(_for_cpu(lowered.read_text()))
    launcher = str(Path(__file__).with_name("launch.c"))
    build_plainly(emulated, library, [level, "-ffp-contract=off", launcher])


def build_reference(source: Path, library: Path) -> None:
    """The loops as written, but with the math functions that a GPU has."""
    flagged = library.with_suffix(".afn.mlir")
    flagged.write_text(
        re.sub(
            r"(math\.(exp|tanh|erf|log) %\w+)", r"\1 fastmath<afn>", source.read_text()
        )
    )
    inlined = library.with_suffix(".inlined.mlir")
    run_tool("tile-opt", flagged, "--tile-approximate-math", "-o", inlined)
    build_plainly(inlined, library)


def orders(library: Path) -> Iterator[str]:
    """Makes `library` run its threads in each of several ways, and names it."""
    loaded = ctypes.CDLL(str(library.resolve()))
    for name, is_reversed, max_blocks in [
        ("forwards", 0, 2**40),
        ("backwards", 1, 2**40),
        ("on a grid of two blocks a side", 1, 2),
    ]:
        ctypes.c_int.in_dll(loaded, "is_reversed").value = is_reversed
        ctypes.c_int64.in_dll(loaded, "max_blocks").value = max_blocks
        yield name
