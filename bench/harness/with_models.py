"""Readies a PyTorch model for one contestant."""

import hashlib
import runpy
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch._inductor.config

from .kernels import Array, Model


def export(module: Any, example: Any, is_dynamic: bool) -> str:
    """Linalg on tensors, with the weights as constants."""
    from torch_mlir import fx

    exported = fx.export_and_import(
        module,
        example,
        output_type="linalg-on-tensors",
        func_name="forward",
        dynamic_shapes=({0: torch.export.Dim.DYNAMIC},) if is_dynamic else None,
    )
    return str(exported)


def _with_tileir(source: Path, x: Array) -> Callable[[], Any]:
    import tileir

    forward = tileir.compile(source, fast_math=True, cache=False).forward
    return lambda: forward(x)


def _with_iree(source: Path, x: Array, tiles_data: bool) -> Callable[[], Any]:
    from iree import compiler, runtime

    binary = source.with_suffix(".tiled.vmfb" if tiles_data else ".vmfb")
    if not binary.exists():
        options = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-level=O3"]
        # By default it refuses the f64 sums of layer normalisation.
        options.append("--iree-llvmcpu-stack-allocation-limit=1048576")
        options.append(f"--iree-opt-data-tiling={int(tiles_data)}")
        binary.write_bytes(
            compiler.compile_file(
                str(source), target_backends=["llvm-cpu"], extra_args=options
            )
        )
    runtime.flags.parse_flags(f"--task_topology_group_count={torch.get_num_threads()}")
    module = runtime.load_vm_flatbuffer_file(str(binary), driver="local-task")
    return lambda: module.forward(x)


def bind(
    contestant: str, model: Model, cache: Path
) -> tuple[Callable[[], Any], Array, float | None]:
    """The call, what eager PyTorch gives, and the seconds TileIR took to compile."""
    definition = runpy.run_path(str(model.path))
    torch.manual_seed(0)
    module = definition["build"]().eval().requires_grad_(False)
    x = torch.randn(definition["INPUT_SHAPE"])
    torch.set_grad_enabled(False)
    expected = module(x).numpy()

    if contestant.startswith("torch"):
        if contestant != "torch":
            if model.is_dynamic:
                torch._dynamo.mark_dynamic(x, 0)
            # Freezing lets it pack and fold the weights.
            torch._inductor.config.freezing = contestant == "torch.frozen"
            module = torch.compile(module)
        return lambda: module(x), expected, None

    version = hashlib.sha256(model.path.read_bytes()).hexdigest()[:12]
    source = cache / f"{model.name}-{version}.mlir"
    if not source.exists():
        cache.mkdir(parents=True, exist_ok=True)
        source.write_text(export(module, x, model.is_dynamic))
    if contestant != "tileir":
        return _with_iree(source, x.numpy(), contestant == "iree-tiled"), expected, None
    start = time.perf_counter()
    return _with_tileir(source, x.numpy()), expected, time.perf_counter() - start
