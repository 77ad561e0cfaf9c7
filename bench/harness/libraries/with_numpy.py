"""Kernels in NumPy."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..kernels import Array


def _softmax_into(x: Array, y: Array) -> None:
    np.subtract(x, x.max(-1, keepdims=True), out=y)
    np.exp(y, out=y)
    y /= y.sum(-1, keepdims=True)


def attention(q: Array, k: Array, v: Array, out: Array) -> None:
    scores = (q * 0.125) @ k.swapaxes(1, 2)
    _softmax_into(scores, scores)
    np.matmul(scores, v, out=out)


def gemm(a: Array, b: Array, c: Array) -> None:
    np.matmul(a, b, out=c)


batch_matmul = gemm
softmax = _softmax_into


def conv2d(x: Array, w: Array, y: Array) -> None:
    windows = sliding_window_view(x, y.shape[2:], axis=(2, 3))
    columns = windows.reshape(len(x), w[0].size, -1)
    np.matmul(w.reshape(len(w), -1), columns, out=y.reshape(len(x), len(w), -1))


def depthwise_conv(x: Array, w: Array, y: Array) -> None:
    windows = sliding_window_view(x, y.shape[2:], axis=(2, 3))
    np.einsum("ncijyx,cij->ncyx", windows, w, out=y)


def gelu_chain(x: Array, bias: Array, y: Array) -> None:
    v = x + bias
    gate = np.tanh(0.7978845608 * (v + 0.044715 * v * v * v))
    np.multiply(0.5 * v, 1 + gate, out=y)


def gemm_odd(a: Array, b: Array, c: Array) -> None:
    c *= 0.75
    c += (1.5 * a) @ b


def layernorm(x: Array, gain: Array, bias: Array, y: Array) -> None:
    np.subtract(x, x.mean(1, keepdims=True), out=y)
    y /= np.sqrt(np.einsum("ij,ij->i", y, y) / len(gain) + 1e-5)[:, None]
    y *= gain
    y += bias


def matmul_bias_relu(x: Array, w: Array, bias: Array, y: Array) -> None:
    np.matmul(x, w, out=y)
    y += bias
    np.maximum(y, 0, out=y)


def nchw_to_nchw16c(x: Array, y: Array) -> None:
    y[...] = np.moveaxis(x.reshape(len(x), -1, 16, *x.shape[2:]), 2, -1)


def syrk(a: Array, c: Array) -> None:
    c += np.tril(a @ a.T)


def transpose(x: Array, y: Array) -> None:
    y[...] = x.T
