"""Sends arrays through tile-run and back."""

import subprocess
from pathlib import Path

import numpy as np

TYPES = {
    "f16": "f2", "f32": "f4", "f64": ">f8", "bf16": "u2", "f8E5M2": "u1", "i1": "?", "i4": "u1",
    "i8": "i1", "i16": ">i2", "i32": "i4", "ui32": "u4", "i64": "i8", "index": "i8",
}  # fmt: skip


def run(types: list[str], *options: str) -> subprocess.CompletedProcess[str]:
    """Runs the function that returns its arguments."""
    names = ", ".join(f"%a{i}" for i in range(len(types)))
    parameters = ", ".join(f"%a{i}: {t}" for i, t in enumerate(types))
    listed = ", ".join(types)
    source = f"func.func @f({parameters}) -> ({listed}) {{ return {names} : {listed} }}"
    return subprocess.run(
        ["tile-run", *options],
        input=source,
        text=True,
        capture_output=True,
        check=False,
    )


def check_round_trip() -> None:
    numbers = np.arange(24).reshape(2, 3, 4) % 7
    types, arrays = [], []
    for i, (element, code) in enumerate(TYPES.items()):
        types.append(f"memref<2x?x4x{element}>")
        arrays.append(numbers.astype(code, order="F" if i % 2 else "C"))
    for t, array in [
        ("memref<2x3x4xi64, strided<[1, -2, 10], offset: 9>>", numbers),
        ("memref<?x3xvector<4xi64>, strided<[?, ?], offset: ?>>", numbers),
        ("memref<?x3xi64>", numbers[:0, :, 0]),
        ("vector<3x4xi64>", numbers[0]),
        ("tensor<?x3x4xi64>", numbers),
        ("f64", np.array(2.5)),
    ]:
        types.append(t)
        arrays.append(array)

    options = []
    for i, array in enumerate(arrays):
        np.save(f"in{i}.npy", array)
        options += [f"--input=in{i}.npy", f"--output=out{i}.npy"]
    done = run(types, *options)
    assert done.returncode == 0, done.stderr
    for i, array in enumerate(arrays):
        expected = array.astype(array.dtype.newbyteorder("="))
        np.testing.assert_array_equal(
            np.load(f"out{i}.npy"), expected, types[i], strict=True
        )


def check_random_inputs() -> None:
    types = ["memref<?x9xf32>", "memref<?xi32>", "index"]
    outputs = [f"--output=out{i}.npy" for i in range(3)]
    draws = []
    for seed in (1, 1, 2):
        run(
            types, "--input=20x9", "--size=500", f"--seed={seed}", *outputs
        ).check_returncode()
        draws.append(np.load("out0.npy"))
    assert (draws[0] == draws[1]).all() and (draws[0] != draws[2]).any()
    assert (
        draws[0].shape == (20, 9)
        and draws[0].all()
        and draws[0].min() < 0 < draws[0].max()
    )
    assert set(np.load("out1.npy")) == set(range(1, 9)) and np.load("out2.npy") == 8


def check_refusals() -> None:
    np.save("good.npy", np.full(3, 100, np.uint8))
    Path("short.npy").write_bytes(Path("good.npy").read_bytes()[:-1])
    Path("text.npy").write_text("1 2 3")
    for t, given, message in [
        (
            "memref<3xf32>",
            "good.npy",
            "has elements of type '|u1', where f32 needs '<f4'",
        ),
        ("memref<?x2xi8>", "good.npy", "has the shape 3, not ?x2"),
        ("memref<3xi4>", "good.npy", "element 0 does not fit in i4"),
        ("memref<3xi8>", "short.npy", "has 2 bytes of data"),
        ("memref<3xi8>", "text.npy", "not a .npy file"),
        ("memref<?x?xi8>", "9000000000x9000000000", "quarter of this machine's memory"),
    ]:
        done = run([t], f"--input={given}")
        assert done.returncode == 1 and message in done.stderr, done.stderr


check_round_trip()
check_random_inputs()
check_refusals()
