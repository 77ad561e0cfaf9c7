"""Kernels in PyTorch, run eagerly or through torch.compile."""

import torch
from torch import Tensor
from torch.nn import functional


def attention(q: Tensor, k: Tensor, v: Tensor, out: Tensor) -> Tensor:
    heads = q[None], k[None], v[None]
    return functional.scaled_dot_product_attention(*heads, scale=0.125)[0]


def gemm(a: Tensor, b: Tensor, c: Tensor) -> None:
    torch.matmul(a, b, out=c)


batch_matmul = gemm


def conv2d(x: Tensor, w: Tensor, y: Tensor) -> Tensor:
    return functional.conv2d(x, w)


def depthwise_conv(x: Tensor, w: Tensor, y: Tensor) -> Tensor:
    return functional.conv2d(x, w[:, None], groups=len(w))


def gelu_chain(x: Tensor, bias: Tensor, y: Tensor) -> Tensor:
    return functional.gelu(x + bias, approximate="tanh")


def gemm_odd(a: Tensor, b: Tensor, c: Tensor) -> None:
    c.addmm_(a, b, beta=0.75, alpha=1.5)


def layernorm(x: Tensor, gain: Tensor, bias: Tensor, y: Tensor) -> Tensor:
    return functional.layer_norm(x, gain.shape, gain, bias, eps=1e-5)


def matmul_bias_relu(x: Tensor, w: Tensor, bias: Tensor, y: Tensor) -> Tensor:
    return torch.addmm(bias, x, w).relu_()


def nchw_to_nchw16c(x: Tensor, y: Tensor) -> None:
    y.copy_(x.unflatten(1, (-1, 16)).movedim(2, -1))


def softmax(x: Tensor, y: Tensor) -> Tensor:
    return x.softmax(1)


def syrk(a: Tensor, c: Tensor) -> None:
    c += (a @ a.T).tril_()


def transpose(x: Tensor, y: Tensor) -> None:
    y.copy_(x.T)
