"""A tiled product in Triton, with blocks in grouped order."""

import tempfile
import time

import torch
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

# The tile, then warps and stages.
TILINGS = [(128, 256, 64, 8, 3), (128, 128, 64, 4, 4), (64, 64, 128, 4, 4)]


@triton.jit
def kernel(
    a,
    b,
    c,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
    TM: tl.constexpr,
    TN: tl.constexpr,
    TK: tl.constexpr,
):
    across = tl.cdiv(N, TN)
    block = tl.program_id(0)
    i, j = tl.swizzle2d(block // across, block % across, tl.cdiv(M, TM), across, 8)
    rows = i * TM + tl.arange(0, TM)[:, None]
    columns = j * TN + tl.arange(0, TN)[None, :]
    total = tl.zeros((TM, TN), tl.float32)
    for start in range(0, K, TK):
        k = start + tl.arange(0, TK)
        left = tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0.0)
        right = tl.load(
            b + k[:, None] * N + columns, (k[:, None] < K) & (columns < N), 0.0
        )
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total, (rows < M) & (columns < N))


def _configure(tiling: tuple[int, ...]) -> triton.Config:
    tile = dict(zip(["TM", "TN", "TK"], tiling))
    return triton.Config(tile, num_warps=tiling[3], num_stages=tiling[4])


tuned = triton.autotune([*map(_configure, TILINGS)], key=["M", "N", "K"])(kernel)


def multiply(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    (m, k), n = a.shape, b.shape[1]
    c = a.new_empty(m, n)
    tuned[lambda t: [triton.cdiv(m, t["TM"]) * triton.cdiv(n, t["TN"])]](
        a, b, c, m, n, k
    )
    return c


def time_compilation(m: int, n: int, k: int) -> float:
    """The seconds from source to cubin for one tiling in f16, with an empty cache."""
    config = _configure(TILINGS[0])
    constants = {"M": m, "N": n, "K": k, **config.kwargs}
    signature = dict.fromkeys("abc", "*fp16") | dict.fromkeys(constants, "constexpr")
    aligned = {(position,): [["tt.divisibility", 16]] for position in range(3)}
    options = {"num_warps": config.num_warps, "num_stages": config.num_stages}
    with tempfile.TemporaryDirectory() as folder, triton.knobs.cache.scope():
        triton.knobs.cache.dir = folder
        start = time.perf_counter()
        source = ASTSource(kernel, signature, constants, aligned)
        triton.compile(source, GPUTarget("cuda", 90, 32), options)
        return time.perf_counter() - start
