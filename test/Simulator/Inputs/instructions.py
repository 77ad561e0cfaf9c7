"""Checks each instruction of the simulator against NumPy.

usage: instructions.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from harness import Kernel, Library, Map
from numpy.testing import assert_allclose, assert_array_equal

SWIZZLES = [0, 32, 64, 128]
BOX_ROWS = 16
rng = np.random.default_rng(1)


def list_fp8(kind: str) -> np.ndarray:
    """The number that each byte stands for."""
    codes = np.arange(256)
    if kind == "e5m2":
        return (codes << 8).astype(np.uint16).view(np.float16).astype(np.float64)
    exponent, fraction = codes >> 3 & 15, codes & 7
    size = np.where(exponent, (8 + fraction) * 2.0**exponent / 1024, fraction / 512)
    return np.where(codes & 127 == 127, np.nan, np.where(codes > 127, -size, size))


def round_to_fp8(numbers: np.ndarray, kind: str) -> np.ndarray:
    """The nearest finite number's byte; of two, the even one."""
    sizes = list_fp8(kind)[:128]
    finite = np.flatnonzero(np.isfinite(sizes))
    evens_first = finite[np.argsort(finite % 2, kind="stable")]
    clipped = np.minimum(np.abs(numbers.astype(np.float64)), sizes[finite[-1]])
    nearest = evens_first[np.abs(clipped[:, None] - sizes[evens_first]).argmin(1)]
    return np.where(np.isnan(numbers), 127, nearest + 128 * np.signbit(numbers))


def check_scalars(library: Library) -> None:
    x = (rng.standard_normal(512) * 4.0 ** rng.integers(-9, 9, 512)).astype("f")
    x[:128] = (list_fp8("e4m3")[:128] + list_fp8("e4m3")[1:129]) / 2
    x[126:132] = 0, np.inf, -np.inf, 1 + 2**-11, 65520, -(2**-25)
    other, bits = x[np.arange(512) ^ 1], x.view(np.uint32)
    out = np.zeros((512, 16), np.uint32)
    library.run("scalars", 0, x, out)
    floats = out.view(np.float32).T
    wide = x.astype(np.float64)
    exact = [np.exp2(wide), np.log2(wide), 1 / wide, 1 / np.sqrt(wide), np.sqrt(wide)]
    for got, wanted in zip(floats, exact, strict=False):
        assert_allclose(got, wanted.astype("f"), rtol=2**-22, atol=2**-126)
    assert_allclose(floats[5], np.tanh(wide), rtol=2**-11)
    fraction, exponent = np.frexp(wide)
    away = np.trunc(fraction * 2048 + np.copysign(0.5, fraction)) / 2048
    assert_array_equal(floats[6], np.ldexp(away, exponent))

    def halves(column: int) -> np.ndarray:
        return out[:, column].copy().view(np.float16).reshape(-1, 2).T

    def pair(low: np.ndarray, high: np.ndarray, kind: str) -> np.ndarray:
        return round_to_fp8(low, kind) + 256 * round_to_fp8(high, kind)

    assert_array_equal(halves(7), [x.astype("e"), other.astype("e")])
    assert_array_equal(out[:, 8], pair(x.astype("e"), other.astype("e"), "e4m3"))
    assert_array_equal(out[:, 9], pair(x, other, "e4m3"))
    assert_array_equal(out[:, 10], pair(x, other, "e5m2"))
    codes = (np.arange(512) * 257).astype(np.uint16).view(np.uint8).reshape(-1, 2).T
    assert_array_equal(halves(11), list_fp8("e4m3")[codes])
    assert_array_equal(halves(12), list_fp8("e5m2")[codes])
    assert_array_equal(out[:, 13] & 0xFFFF, (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)
    a, b = (y.view(np.uint8).reshape(-1, 4).T for y in (x, other))
    picked = np.stack([a[0], b[0], b[3], (a[3] >> 7) * 255], 1)
    assert_array_equal(out[:, 14], picked.view(np.uint32)[:, 0])
    assert_array_equal(out[:, 15], bits & other.view(np.uint32) | np.arange(512))


def check_shuffles(library: Library) -> None:
    out, lane = np.zeros((32, 6), np.int32), np.arange(32)
    library.run("shuffles", 0, out)
    up, down = lane - 2 * (lane >= 2), lane + 3 * (lane % 16 < 13)
    assert_array_equal(out.T[:5], [lane ^ 5, 31 - lane, lane // 8 * 8 + 3, up, down])
    assert out[:, 5].sum() == 1


def check_matrices(library: Library) -> None:
    matrices = rng.integers(1, 2**16, (4, 8, 8), np.uint16)
    out = np.zeros((32, 12), np.uint32)
    library.run("matrices", 3, matrices.reshape(-1).view(np.uint32), out)
    matrices[3, 5:, 3:] = 0
    transposed, halves = matrices.transpose(0, 2, 1), out.view(np.uint16)
    loaded = halves[:, :16].reshape(8, 4, 8, 2).transpose(2, 0, 1, 3).reshape(8, 8, 8)
    assert_array_equal(loaded, [*matrices, *transposed])
    stored = halves[:, 16:].reshape(4, 8, 8)
    assert_array_equal(stored, [*transposed[:2], *matrices[2:]])


def make_operand(kind: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Small integers in rows of 32 bytes, and their bits."""
    width = {"tf32": 8, "f16": 16, "bf16": 16}.get(kind, 32)
    numbers = rng.integers(-7, 8, (rows, width))
    single = numbers.astype("f").view(np.uint32)
    if kind in ("e4m3", "e5m2"):
        codes = round_to_fp8(numbers.ravel().astype("f"), kind)
        return numbers, codes.astype(np.uint8).reshape(rows, width)
    return numbers, {
        # Tensor cores ignore the last 13 bits.
        "tf32": single | 0x1234,
        "f16": numbers.astype(np.float16),
        "bf16": (single >> 16).astype(np.uint16),
        "s8": numbers.astype(np.int8),
    }[kind]


def as_words(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1).view(np.uint32)


def check_mma(library: Library) -> None:
    for option, kind in enumerate(["f16", "bf16", "tf32", "s8"]):
        (a, a_bits), (b, b_bits) = make_operand(kind, 16), make_operand(kind, 8)
        c = rng.integers(-99, 99, (16, 8)).astype("i" if kind == "s8" else "f")
        wanted = c + a @ b.T
        library.run("mma", option, as_words(a_bits), as_words(b_bits), as_words(c))
        assert_array_equal(c, wanted)


def swizzled(image: np.ndarray, span: int) -> np.ndarray:
    """In line r of 128 bytes, chunk c of 16 moves to c XOR (r mod span / 16)."""
    lines = image.reshape(-1).view(np.uint8).reshape(-1, 8, 16)
    turns = max(span // 16, 1)
    return np.stack([line[np.arange(8) ^ r % turns] for r, line in enumerate(lines)])


def check_boxes(library: Library) -> None:
    source = rng.integers(1, 2**16, (21, 72), np.uint16)
    padded = np.pad(source, 64)
    for span in SWIZZLES:
        width = span // 2 or 24
        for row, column in [(2, 8), (-3, -8), (12, 64)]:
            box = padded[64 + row :, 64 + column :][:BOX_ROWS, :width]
            target, image = np.zeros((20, 40), np.uint16), as_words(box * 0)
            at = np.array([row, column, 9, 24], np.int32)
            library.run(f"boxes{span}", box.nbytes, source, target, at, image)
            assert_array_equal(image, as_words(swizzled(box.copy(), span)))
            assert_array_equal(target, np.pad(box, ((9, 0), (24, 0)))[:20, :40])


def lay_out(bits: np.ndarray, is_k_major: bool, span: int) -> tuple[bytes, list[int]]:
    """An operand's image, and its offset, leading and stride bytes and swizzle.

    The image is made of tiles of 8 lines, each as wide as the swizzle.
    """
    lines = np.ascontiguousarray(bits if is_k_major else bits.T).view(np.uint8)
    width = span or 16
    # A K-major operand is the last slice of a wider one.
    extra = -lines.shape[1] % width
    offset = extra if is_k_major else 0
    lines = np.pad(lines, ((0, 0), (offset, extra - offset)), constant_values=255)
    tiles = lines.reshape(-1, 8, lines.shape[1] // width, width).transpose(2, 0, 1, 3)
    down, across = 8 * width, len(lines) * width
    steps = [across, down] if span or is_k_major else [down, across]
    image = swizzled(np.ascontiguousarray(tiles), span).tobytes()
    return image.ljust(8192), [offset, *steps, span]


def check_wgmma(library: Library) -> None:
    forms = ["f16 f16", "bf16 bf16", "f16 f16", "tf32 tf32", "e4m3 e5m2", "s8 s8"]
    for option, form in enumerate([*forms, "bf16 bf16", "e5m2 e4m3", "s8 s8"]):
        for span in SWIZZLES:
            a, a_bits = make_operand(form.split()[0], 64)
            b, b_bits = make_operand(form.split()[1], 32)
            a_image, a_fields = lay_out(a_bits, option != 1, span)
            b_image, b_fields = lay_out(b_bits, option not in (2, 6), span)
            b_fields[0] += len(a_image)
            image = np.frombuffer(a_image + b_image, np.uint32).copy()
            fields = np.array(a_fields + b_fields, np.int32)
            c = np.zeros((64, 32), "i" if "s8" in form else "f")
            library.run("wgmma", option, image, fields, as_words(a_bits), as_words(c))
            assert_array_equal(c, (-a if option == 2 else a) @ b.T, f"{form} {span}")


def main() -> None:
    words, grid = "?xi32", "?x?xi16"
    kernels = [
        Kernel("scalars", ["?xf32", "?x?xi32"], blocks=16),
        Kernel("shuffles", ["?x?xi32"]),
        Kernel("matrices", [words, "?x?xi32"], shared=1024),
        Kernel("mma", [words] * 3),
        Kernel("wgmma", [words] * 4, threads=128, shared=16384),
    ]
    for span in SWIZZLES:
        maps = [Map(array, (BOX_ROWS, span // 2 or 24), span) for array in (0, 1)]
        arrays = [grid, grid, words, words]
        kernels.append(
            Kernel(f"boxes{span}", arrays, shared=4096, maps=maps, function="boxes")
        )
    source = Path(__file__).with_suffix(".cpp")
    library = Library(source, kernels, Path(sys.argv[1]))
    with np.errstate(all="ignore"):
        check_scalars(library)
    for check in check_shuffles, check_matrices, check_mma, check_boxes, check_wgmma:
        check(library)


if __name__ == "__main__":
    main()
