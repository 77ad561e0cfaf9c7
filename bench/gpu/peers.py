"""The other ways to compute each kernel."""

from collections.abc import Callable

import torch
from entry import Peer
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

Function = Callable[..., Tensor]


def eager(function: Function) -> Peer:
    return lambda *inputs: lambda: function(*inputs)


def eager_and_compiled(function: Function) -> dict[str, Peer]:
    def compiled(*inputs: Tensor) -> Callable[[], Tensor]:
        return eager(torch.compile(function, dynamic=False))(*inputs)

    return {"eager": eager(function), "torch.compile": compiled}


def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    """Each array is heads by positions by features."""
    return torch.nn.functional.scaled_dot_product_attention(
        q[None], k[None], v[None], is_causal=causal
    )[0]


def attention(name: str, causal: bool) -> Peer:
    def function(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        with sdpa_kernel(getattr(SDPBackend, f"{name.upper()}_ATTENTION")):
            return attend(q, k, v, causal)

    return eager(function)


def triton_product(a: Tensor, b: Tensor) -> Callable[[], Tensor]:
    # Only this peer needs Triton.
    from with_triton import multiply

    return lambda: multiply(a, b)
