"""Calling a packed library on PyTorch's tensors."""

import ctypes
import re
from pathlib import Path

import torch
from entry import Entry
from torch import Tensor

TYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f8E4M3FN": torch.float8_e4m3fn,
    "f8E5M2": torch.float8_e5m2,
    "i8": torch.int8,
    "i32": torch.int32,
}


class Kernel:
    """An entry, for a position among its shapes and a configuration."""

    def __init__(
        self,
        folder: Path,
        entry: Entry,
        shape: int,
        configuration: str,
        simulated: bool,
    ) -> None:
        stem = entry.get_stem(shape, configuration)
        header = (folder / f"{stem}.h").read_text()
        (name,) = re.findall(r"int (tileir_\w+)\(", header)
        library = folder.resolve() / f"{stem}{'.simulated' * simulated}.so"
        self._function = ctypes.CDLL(str(library))[name]
        values = (int(entry.get_shapes()[shape][key]) for key in entry.dynamic.split())
        self._arrays: list[tuple[list[int], torch.dtype]] = []
        # The entry point's parameters, with None for the address of each array.
        self._words: list[int | None] = []
        for memref, dimensions, type in re.findall(
            r"//   \w+: (memref<((?:[\d?]+x)*))?(\w+)", header
        ):
            self._words.append(None if memref else next(values))
            sizes = []
            for size in dimensions.split("x")[:-1]:
                sizes.append(next(values) if size == "?" else int(size))
                self._words += sizes[-1:] * (size == "?")
            if memref:
                self._arrays.append((sizes, TYPES[type]))
        self._device = "cpu" if simulated else "cuda"

    def make_inputs(self) -> list[Tensor]:
        torch.manual_seed(0)
        return [self._draw(shape, type) for shape, type in self._arrays[:-1]]

    def _draw(self, shape: list[int], type: torch.dtype) -> Tensor:
        if type.is_floating_point:
            return torch.randn(shape, device=self._device).to(type)
        limits = torch.iinfo(type)
        return torch.randint(
            limits.min, limits.max, shape, dtype=type, device=self._device
        )

    def make_output(self) -> Tensor:
        """Full of NaN, or of -1."""
        shape, type = self._arrays[-1]
        output = torch.empty(shape, dtype=type, device=self._device)
        output.view(torch.uint8).fill_(255)
        return output

    def __call__(self, inputs: list[Tensor], output: Tensor) -> Tensor:
        addresses = (array.data_ptr() for array in [*inputs, output])
        words = [next(addresses) if word is None else word for word in self._words]
        words.append(torch.cuda.current_stream().cuda_stream if output.is_cuda else 0)
        if status := self._function(*map(ctypes.c_void_p, words)):
            raise RuntimeError(f"the call returned the status {status}")
        return output


def widen(array: Tensor) -> Tensor:
    return array.float() if array.is_floating_point() else array


def compare(got: Tensor, wanted: Tensor, oracle: str, epsilons: float = 4) -> None:
    """An error may be that many epsilons, or 1e-4, of the largest element."""
    tolerance = 0.0
    if got.is_floating_point():
        share = max(epsilons * torch.finfo(got.dtype).eps, 1e-4)
        tolerance = share * float(widen(wanted).abs().max())
    error = float((widen(got) - widen(wanted)).abs().max())
    if got.shape != wanted.shape or not error <= tolerance:
        raise RuntimeError(f"differs from {oracle} by {error:g}, over {tolerance:g}")
