"""Checking and timing one shape of one entry."""

import functools
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from entry import COPY, Entry
from kernel import Kernel, compare, widen
from torch import Tensor

Call = Callable[[], Tensor]
# A contestant's name, and a function that checks it and returns its seconds.
Trial = tuple[str, Callable[[], float]]

OURS = "TileIR "
SECONDS_TO_TIME = 0.15


def time_on_gpu(call: Call) -> float:
    """The median of a few calls. Clearing the cache hides each one's launch."""
    cache = torch.empty(256 << 20, dtype=torch.int8, device="cuda")

    def sample(count: int) -> float:
        pairs = [
            [torch.Event("cuda", enable_timing=True) for _ in "ab"]
            for _ in range(count)
        ]
        for start, end in pairs:
            cache.zero_()
            start.record()
            call()
            end.record()
        torch.cuda.synchronize()
        return statistics.median(float(a.elapsed_time(b)) for a, b in pairs) / 1e3

    return sample(min(max(int(SECONDS_TO_TIME / sample(1)), 1), 200))


def time_on_cpu(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


@functools.cache
def get_copy_bandwidth(simulated: bool) -> float:
    """Bytes read and written in a second."""
    source = torch.ones(1 << (20 if simulated else 28), device=_device(simulated))
    target = source.clone()
    clock = time_on_cpu if simulated else time_on_gpu
    return 2 * int(source.nbytes) / clock(lambda: target.copy_(source))


def _device(simulated: bool) -> str:
    return "cpu" if simulated else "cuda"


def _replay_in_graph(kernel: Kernel, inputs: list[Tensor]) -> Tensor:
    graph, output = torch.cuda.CUDAGraph(), kernel.make_output()
    with torch.cuda.graph(graph):
        kernel(inputs, output)
    graph.replay()
    return output


def list_trials(
    folder: Path, entry: Entry, shape: int, simulated: bool
) -> Iterator[Trial]:
    """Shape 0 is the small one, for which the folder has the simulator's results."""
    clock = time_on_cpu if simulated else time_on_gpu
    kernels = {
        name: Kernel(folder, entry, shape, name, simulated)
        for name in entry.configurations
    }
    first = next(iter(kernels.values()))
    recorded = {}
    if shape == 0:
        inputs, recorded = torch.load(
            folder / f"{entry.name}.pt", map_location=_device(simulated)
        )
    else:
        inputs = first.make_inputs()
    wanted = entry.reference(*map(widen, inputs))

    def try_ours(name: str) -> float:
        kernel, output = kernels[name], first.make_output()
        compare(kernel(inputs, output), wanted, "PyTorch")
        if name in recorded:
            compare(output, recorded[name], "the simulator", epsilons=2)
        if name in recorded and not simulated:
            compare(_replay_in_graph(kernel, inputs), wanted, "PyTorch, in a graph")
        return clock(lambda: kernel(inputs, output))

    def try_peer(name: str) -> float:
        call = entry.peers[name](*inputs)
        compare(call(), wanted, "PyTorch", epsilons=16)
        return clock(call)

    for name in kernels:
        yield OURS + name, functools.partial(try_ours, name)
    if shape == 0 and not simulated:
        return
    for name in entry.peers:
        yield name, functools.partial(try_peer, name)
    if COPY in entry.targets:
        moved = sum(array.nbytes for array in [*inputs, first.make_output()])
        yield COPY, lambda: moved / get_copy_bandwidth(simulated)
