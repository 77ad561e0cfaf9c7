"""How each compiler turns a kernel into a shared library."""

import hashlib
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .affine import to_affine
from .kernels import Kernel


class NotRun(Exception):
    """A contestant has no result, for the reason given."""


@dataclass(frozen=True)
class Settings:
    build_folder: Path
    fast_math: bool
    threads: int

    @property
    def cache(self) -> Path:
        return self.build_folder / "bench"

    @property
    def llvm(self) -> Path:
        """The LLVM installation that TileIR was built against."""
        cache = (self.build_folder / "CMakeCache.txt").read_text()
        return Path(re.findall(r"^MLIR_DIR:\w+=(.*)", cache, re.M)[0]).parents[2]


@dataclass(frozen=True)
class Build:
    library: Path
    seconds: float


Recipe = Callable[[Kernel, Settings, Path], None]


def run(*command: str | Path, stdin: str = "") -> str:
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise NotRun(f"{command[0]} is not installed") from error
    if done.returncode:
        errors = re.findall(r"error: (.*)", done.stderr) or [
            f"status {done.returncode}"
        ]
        raise NotRun(f"{Path(command[0]).name} failed: {errors[0]}")
    return done.stdout


def _c_flags(settings: Settings) -> list[str]:
    licence = "-ffast-math" if settings.fast_math else "-ffp-contract=off"
    tuning = ["-O3", "-march=native", "-mprefer-vector-width=512"]
    return [*tuning, licence, "-shared", "-fPIC"]


def _clang_command(settings: Settings) -> list[str | Path]:
    vector_math = ["-fveclib=libmvec"] if settings.fast_math else []
    return [settings.llvm / "bin/clang", *_c_flags(settings), *vector_math]


def tileir(kernel: Kernel, settings: Settings, library: Path) -> None:
    licence = ["--fast-math"] if settings.fast_math else []
    run(
        settings.build_folder / "bin/tile-compile", kernel.mlir, *licence, "-o", library
    )


def as_written(kernel: Kernel, settings: Settings, library: Path) -> None:
    flags = ["-O2", "-ffp-contract=off", "-shared", "-fPIC", "-lm"]
    run(settings.llvm / "bin/clang", kernel.c, *flags, "-o", library)


def _clang(kernel: Kernel, settings: Settings, library: Path) -> None:
    run(*_clang_command(settings), kernel.c, "-lm", "-o", library)


def _polly(
    extra: Sequence[str], kernel: Kernel, settings: Settings, library: Path
) -> None:
    options = ["-polly", "-polly-position=early", "-polly-parallel", *extra]
    flags = [flag for option in options for flag in ("-mllvm", option)]
    run(*_clang_command(settings), *flags, kernel.c, "-lm", "-lgomp", "-o", library)


def _gcc(is_threaded: bool, kernel: Kernel, settings: Settings, library: Path) -> None:
    threads = settings.threads if is_threaded else 1
    flags = [*_c_flags(settings), f"-ftree-parallelize-loops={threads}"]
    run("gcc", *flags, kernel.c, "-lm", "-o", library)


_MLIR_LOWERING = [
    "--convert-vector-to-scf",
    "--lower-affine",
    "--convert-scf-to-openmp",
    "--canonicalize",
    "--convert-vector-to-llvm",
    "--finalize-memref-to-llvm",
    "--convert-scf-to-cf",
    "--convert-func-to-llvm=use-bare-ptr-memref-call-conv",
    "--convert-to-llvm",
    "--convert-openmp-to-llvm",
    "--reconcile-unrealized-casts",
]


def _mlir(fuses: bool, kernel: Kernel, settings: Settings, library: Path) -> None:
    tools, libraries = settings.llvm / "bin", settings.llvm / "lib"
    passes = [
        "--canonicalize",
        *(["--affine-loop-fusion"] if fuses else []),
        "--affine-scalrep",
        "--affine-parallelize=max-nested=1",
        "--affine-super-vectorize=virtual-vector-size=32",
        *(["--test-math-polynomial-approximation"] if settings.fast_math else []),
    ]
    text = to_affine(run(tools / "mlir-opt", kernel.mlir), settings.fast_math)
    text = run(tools / "mlir-opt", *passes, *_MLIR_LOWERING, stdin=text)
    text = run(tools / "mlir-translate", "--mlir-to-llvmir", stdin=text)
    openmp = ["-fopenmp", f"-Wl,-rpath,{libraries}"]
    run(
        *_clang_command(settings),
        *openmp,
        "-xir",
        "-",
        "-lm",
        "-o",
        library,
        stdin=text,
    )


COMPILER_PEERS: dict[str, Recipe] = {
    "clang": _clang,
    "polly": partial(_polly, []),
    "polly-stripmine": partial(
        _polly, ["-polly-vectorizer=stripmine", "-polly-prevect-width=16"]
    ),
    "polly-untiled": partial(_polly, ["-polly-tiling=0"]),
    "gcc": partial(_gcc, False),
    "gcc-threaded": partial(_gcc, True),
    "mlir": partial(_mlir, True),
    "mlir-unfused": partial(_mlir, False),
}


def build(name: str, recipe: Recipe, kernel: Kernel, settings: Settings) -> Build:
    """Builds `kernel`. A peer's library is kept until a source or a recipe changes."""
    sources = [kernel.mlir, kernel.c, *Path(__file__).parent.glob("*.py")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources)))
    licence = "fast" if settings.fast_math else "exact"
    folder = settings.cache / kernel.name
    folder.mkdir(parents=True, exist_ok=True)
    library = folder / f"{name}-{licence}-{settings.threads}.so"
    stamp = library.with_suffix(".stamp")

    if recipe is not tileir and stamp.exists():
        built_from, seconds = stamp.read_text().split()
        if built_from == digest.hexdigest():
            return Build(library, float(seconds))
    stamp.unlink(missing_ok=True)
    start = time.perf_counter()
    recipe(kernel, settings, library)
    result = Build(library, time.perf_counter() - start)
    stamp.write_text(f"{digest.hexdigest()} {result.seconds}")
    return result
