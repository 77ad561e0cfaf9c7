"""The kernels as a user of NumPy or PyTorch would write them.

A function has its kernel's name and arguments. It either writes them as the
kernel does, or returns the new value of each that the kernel writes.
"""

import importlib
from collections.abc import Callable
from typing import Any

from ..compilers import NotRun
from ..kernels import Array
from . import either

LIBRARY_PEERS = ["numpy", "torch", "torch.compile"]
MODEL_PEERS = ["torch", "torch.compile", "torch.frozen", "iree", "iree-tiled"]


def bind(peer: str, kernel: str, arguments: list[Array]) -> Callable[[], Any]:
    try:
        module = importlib.import_module(f".with_{peer.partition('.')[0]}", __name__)
    except ModuleNotFoundError as error:
        raise NotRun(f"{error.name} is not installed") from error
    function = getattr(module, kernel, None) or getattr(either, kernel, None)
    if function is None:
        raise NotRun("has no version of the kernel")
    if peer == "numpy":
        return lambda: function(*arguments)
    tensors = [module.torch.from_numpy(array) for array in arguments]
    runner = module.torch.compile(function) if peer == "torch.compile" else function
    return lambda: runner(*tensors)
