"""Kernels that read the same on NumPy's arrays and on PyTorch's tensors."""

from typing import Any


def atax(a: Any, x: Any, y: Any) -> Any:
    return (a @ x) @ a


def column_sum(x: Any, y: Any) -> Any:
    return x.sum(0)


def covariance(x: Any, cov: Any) -> Any:
    centred = x - x.mean(0)
    return centred.T @ centred / (len(x) - 1)


def doitgen(a: Any, w: Any) -> Any:
    return (a.reshape(-1, len(w)) @ w).reshape(a.shape)


def harris(img: Any, out: Any) -> Any:
    def window_sum(g: Any) -> Any:
        rows = g[:-2] + g[1:-1] + g[2:]
        return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]

    dx, dy = img[:, 2:] - img[:, :-2], img[2:] - img[:-2]
    gx = dx[:-2] + 2 * dx[1:-1] + dx[2:]
    gy = dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:]
    sxx, sxy, syy = window_sum(gx * gx), window_sum(gx * gy), window_sum(gy * gy)
    return sxx * syy - sxy * sxy - 0.04 * (sxx + syy) ** 2


def heat_3d(a: Any, b: Any) -> None:
    mid = slice(1, -1)
    for old, new in [(a, b), (b, a)] * 10:
        near = old[:-2, mid, mid] + old[2:, mid, mid]
        near += old[mid, :-2, mid] + old[mid, 2:, mid]
        near += old[mid, mid, :-2] + old[mid, mid, 2:]
        new[mid, mid, mid] = 0.4 * old[mid, mid, mid] + 0.1 * near


def jacobi_2d(a: Any, b: Any) -> None:
    mid = slice(1, -1)
    for old, new in [(a, b), (b, a)] * 20:
        row = old[mid, :-2] + old[mid, mid] + old[mid, 2:]
        new[mid, mid] = 0.2 * (old[:-2, mid] + row + old[2:, mid])


def mvt(a: Any, u: Any, v: Any, x: Any, y: Any) -> Any:
    return x + a @ u, y + v @ a


def two_mm(a: Any, b: Any, c: Any, d: Any) -> None:
    d += a @ b @ c
