"""Lays a program's arguments out between pages that may not be touched."""

import ctypes
import mmap

import numpy as np
from builder import INPUT_BOUND
from index_map import IndexMap
from native import descriptor
from program import Argument, Program

_GUARD_BYTES = 16 * mmap.PAGESIZE
_PROT_NONE = 0
# What random schedules pad with, and what the holes hold before.
_PAD, _JUNK = 1, 77


def _protect(pages: np.ndarray, protection: int) -> None:
    address, size = ctypes.c_void_p(pages.ctypes.data), ctypes.c_size_t(pages.nbytes)
    if ctypes.CDLL(None).mprotect(address, size, protection) != 0:
        raise OSError("mprotect failed")


def _guarded_pages(size: int) -> np.ndarray:
    size += -size % mmap.PAGESIZE
    pages = np.frombuffer(mmap.mmap(-1, size + 2 * _GUARD_BYTES), np.uint8)
    _protect(pages[:_GUARD_BYTES], _PROT_NONE)
    _protect(pages[-_GUARD_BYTES:], _PROT_NONE)
    return pages[_GUARD_BYTES:-_GUARD_BYTES]


def _reach(argument: Argument) -> tuple[int, int]:
    """How many elements lie before the first one, and how many there are in all."""
    if 0 in argument.buffer.sizes:
        return 0, 0
    ends = [(n - 1) * s for n, s in zip(argument.buffer.sizes, argument.strides)]
    return -sum(end for end in ends if end < 0), sum(map(abs, ends)) + 1


class Memory:
    """The arguments of one call. Two of these start with the same contents."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._rng = np.random.default_rng(program.seed)
        self._has_special_values = self._rng.random() < 0.1
        self._arrays: dict[Argument, np.ndarray] = {}
        # Whole pages, so that they include the gaps in and around the arguments.
        self.regions: dict[str, np.ndarray] = {}
        if program.overlapping:
            self._place(program.overlapping)
        for argument in program.arguments:
            if argument not in program.overlapping:
                self._place([argument])

    def _fill(self, region: np.ndarray, argument: Argument) -> None:
        rng, size = self._rng, region.size
        if argument.subscripts_below is not None:
            region[:] = rng.integers(argument.subscripts_below, size=size)
        elif not argument.buffer.element.is_float:
            region[:] = np.frombuffer(rng.bytes(region.nbytes), region.dtype)
        elif self._program.is_exact:
            region[:] = rng.integers(-INPUT_BOUND, INPUT_BOUND + 1, size)
        else:
            region[:] = rng.uniform(-1, 1, size)
            if self._has_special_values:
                places = rng.random(size) < 0.005
                region[places] = rng.choice([np.inf, np.nan, -0.0, 1e-40], places.sum())

    def _place(self, group: list[Argument]) -> None:
        """Puts `group` in one region, hard against the guard at one of its ends."""
        dtype = np.dtype(group[0].buffer.element.value)
        reaches = [_reach(argument) for argument in group]
        starts = [0] + [
            int(self._rng.choice([0, 1, 3, 17, length // 2, max(length - 1, 0)]))
            for _, length in reaches[:-1]
        ]
        self._rng.shuffle(starts)
        end = max(start + length for start, (_, length) in zip(starts, reaches))
        region = _guarded_pages(max(end, 1) * dtype.itemsize).view(dtype)
        self._fill(region, group[0])
        slack = region.size - end if self._rng.random() < 0.75 else 0

        for argument, start, (before, _) in zip(group, starts, reaches):
            strides = [stride * dtype.itemsize for stride in argument.strides]
            first = region[min(slack + start + before, region.size - 1) :]
            self._arrays[argument] = np.lib.stride_tricks.as_strided(
                first, argument.buffer.sizes, strides
            )
        if not any(argument.buffer.is_written for argument in group):
            _protect(region, mmap.PROT_READ)
        self.regions[" and ".join(a.buffer.name for a in group)] = region

    def call(self, function, layouts: dict[int, IndexMap] | None = None) -> str | None:
        """Passes the physical array at each position in `layouts`. May complain."""
        arguments, layouts = self._program.arguments, layouts or {}
        arrays = [self._arrays[argument] for argument in arguments]
        for position, layout in layouts.items():
            physical = layout.arrange(arrays[position], _JUNK)
            pages = _guarded_pages(max(physical.nbytes, 8)).view(physical.dtype)
            arrays[position] = pages[pages.size - physical.size :].reshape(
                physical.shape
            )
            arrays[position][...] = physical
        memrefs = [
            descriptor(array, offset=5 if argument.buffer.layout else 0)
            for argument, array in zip(arguments, arrays)
        ]
        function(*memrefs, *map(ctypes.c_int64, self._program.sizes))

        for position, layout in layouts.items():
            argument = arguments[position]
            elements, holes = layout.separate(arrays[position], argument.buffer.sizes)
            # A store that can never run may be gone, and the padding with it.
            is_same = elements.tobytes() == self._arrays[argument].tobytes()
            allowed = [_PAD] * argument.buffer.is_written + [_JUNK] * is_same
            if not any((holes == value).all() for value in allowed):
                return f"the holes of {argument.buffer.name} hold {np.unique(holes)}"
            if not is_same:
                self._arrays[argument][...] = elements
        return None

    def describe(self) -> list[str]:
        """The call, for a reader. Addresses show what overlaps."""
        return [
            f"{a.buffer.name}: sizes {a.buffer.sizes}, strides {a.strides}, "
            f"at {self._arrays[a].ctypes.data:#x}"
            for a in self._program.arguments
        ] + [f"index arguments: {self._program.sizes}"]
