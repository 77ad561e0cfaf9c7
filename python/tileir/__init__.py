"""Compiles MLIR to native code, and calls it on NumPy arrays and PyTorch tensors."""

from . import layout
from ._core import Function
from .compiler import Module, compile, emit
from .errors import (
    ArgumentError,
    CompileError,
    Error,
    KernelError,
    LayoutError,
    MissingFunctionError,
)

__all__ = [
    "ArgumentError",
    "CompileError",
    "Error",
    "Function",
    "KernelError",
    "LayoutError",
    "MissingFunctionError",
    "Module",
    "compile",
    "emit",
    "layout",
]
