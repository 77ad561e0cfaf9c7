"""From MLIR to functions."""

import os
from pathlib import Path
from typing import Literal

from . import _core

Source = str | bytes | os.PathLike[str]
"""Text, bytes, or the path of a file that holds either."""

Target = Literal["cpu", "sm_80", "sm_90a"]
Output = Literal["so", "obj", "asm", "header", "llvm", "schedule", "ptx", "cubin"]


class Module:
    """Its attributes are the public functions; so are its items, for any name."""

    def __init__(self, executable: _core.Executable) -> None:
        self.__executable = executable
        vars(self).update({name: self[name] for name in executable.names()})

    def __getitem__(self, name: str) -> _core.Function:
        return self.__executable.lookup(name)

    def __getattr__(self, name: str) -> _core.Function:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __repr__(self) -> str:
        return f"<tileir.Module of {', '.join(self.__executable.names())}>"


def _read(source: Source) -> bytes:
    if isinstance(source, os.PathLike):
        return Path(source).read_bytes()
    return source if isinstance(source, bytes) else str.encode(source)


def _options(
    target: Target, cpu: str, fast_math: bool, simulate: bool
) -> _core.Options:
    options = _core.Options()
    options.chip = "" if target == "cpu" else target
    options.cpu = cpu
    options.fast_math = fast_math
    options.simulate = simulate
    return options


def _cache_directory() -> str:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("TILEIR_CACHE_DIR", os.path.join(caches, "tileir"))


def compile(
    source: Source,
    *,
    target: Target = "cpu",
    cpu: str = "",
    fast_math: bool = False,
    simulate: bool = False,
    schedule: Source = "",
    cache: bool = True,
) -> Module:
    """Compiles a module and loads it. The options are those of `tile-compile`."""
    options = _options(target, cpu, fast_math, simulate)
    directory = os.fsencode(_cache_directory() if cache else "")
    return Module(_core.compile(_read(source), options, _read(schedule), directory))


def emit(
    source: Source,
    output: Output,
    *,
    target: Target = "cpu",
    cpu: str = "",
    fast_math: bool = False,
    simulate: bool = False,
    schedule: Source = "",
) -> bytes:
    """What `tile-compile --emit=OUTPUT` writes."""
    options = _options(target, cpu, fast_math, simulate)
    return _core.emit(_read(source), options, _read(schedule), output)
