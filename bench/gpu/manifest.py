"""The kernels that are packed, checked and timed."""

from dataclasses import replace

import peers
import torch
from entry import COPY, Configuration, Entry, sizes
from peers import eager, eager_and_compiled
from torch import Tensor
from torch.nn import functional

KERNELS = "bench/gpu/kernels/"
CUBES = [(n, n, n) for n in (2048, 4096, 8192)]
TRANSFORMER = [(4096, 12288, 4096), (4096, 4096, 11008), (128, 4096, 4096)]

PRODUCTS = {
    "automatic": Configuration(),
    "strips-of-4": Configuration(tweaks={r"(persist %\S+) \d+": r"\1 4"}),
    "not-persistent": Configuration(tweaks={r".*tile\.persist .*": ""}),
}
STREAMS = {"automatic": Configuration()} | {
    f"{n}-warps": Configuration(tweaks={r"(warps %\S+) \d+": rf"\1 {n}"})
    for n in (4, 16)
}


def product(type: str) -> Entry:
    return Entry(
        f"product-{type}",
        KERNELS + "product.mlir",
        sizes("M N K", *CUBES, *TRANSFORMER, T=type),
        {"M": 200, "N": 264, "K": 136, "T": type},
        torch.matmul,
        {"cuBLAS": eager(torch.matmul), "Triton": peers.triton_product},
        {"cuBLAS": 1.0, "Triton": 1.0},
        PRODUCTS,
    )


def gelu(a: Tensor, b: Tensor, bias: Tensor) -> Tensor:
    return functional.gelu(torch.addmm(bias, a, b), approximate="tanh")


def swiglu(a: Tensor, gate: Tensor, up: Tensor) -> Tensor:
    return functional.silu(a @ gate) * (a @ up)


def fused(function: peers.Function) -> Entry:
    return Entry(
        function.__name__,
        f"{KERNELS}{function.__name__}.mlir",
        sizes("M N K", (4096, 4096, 4096), (8192, 3072, 768)),
        {"M": 200, "N": 136, "K": 72},
        function,
        eager_and_compiled(function),
        {"eager|torch.compile": 1.1},
        PRODUCTS,
    )


def dequantize(words: Tensor, scales: Tensor) -> Tensor:
    """The weights, as the example packs them."""
    shifts = torch.tensor([0, 16, 4, 20, 8, 24, 12, 28], device=words.device)
    numbers = ((words[..., None] >> shifts.int() & 15) - 8).flatten(1)
    return numbers * scales.T.repeat_interleave(128, 1)


def attention(head: int, causal: bool) -> Entry:
    def function(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
        return peers.attend(q, k, v, causal)

    types = ["!heads = memref<?x?x", "!queries = memref<128x", "!keys = memref<128x"]
    types += ["!sums = !tile.frag<128x", "!output = !tile.frag<128x"]
    edits = {type + "128": type + str(head) for type in types}
    fewer_keys = {"!keys = memref<128": "!keys = memref<64", "(128)": "(64)"}
    for type in ("!scores = !tile.frag<128x", "!weights = !tile.frag<128x", "<1x"):
        fewer_keys[type + "128"] = type + "64"
    return Entry(
        f"attention-{head}{'-causal' * causal}",
        "examples/gpu/attention.mlir",
        sizes("H S", (64, 2048), (16, 8192), CAUSAL=causal),
        {"H": 2, "S": 300, "CAUSAL": causal},
        function,
        {name: peers.attention(name, causal) for name in ("flash", "cuDNN")},
        {"flash": 1.5},
        {
            "example": Configuration(edits=edits),
            "persistent": Configuration(
                edits=edits | {"warps 8": "warps 8 persistent 1"}
            ),
            "64-keys": Configuration(
                edits=edits | fewer_keys | {"stages 2": "stages 4"}
            ),
        },
        dynamic="H S H S H S H S CAUSAL",
    )


def streaming(name: str, function: peers.Function) -> Entry:
    return Entry(
        name,
        f"{KERNELS}{name}.mlir",
        sizes("M N", (16384, 4096), (65536, 1024)),
        {"M": 70, "N": 1000},
        function,
        eager_and_compiled(function),
        {COPY: 0.9},
        STREAMS,
    )


ENTRIES = [
    product("f16"),
    product("bf16"),
    replace(
        product("f16"),
        name="product-example",
        source="examples/gpu/matmul.mlir",
        configurations={
            f"{n}-stages": Configuration(edits={"stages 4": f"stages {n}"})
            for n in (4, 6)
        },
        dynamic="M K K N M N",
    ),
    fused(gelu),
    fused(swiglu),
    Entry(
        "int4",
        "examples/gpu/int4.mlir",
        sizes("N", [8192], [28672], M=16, K=8192, WORDS=1024, GROUPS=64),
        {"M": 16, "N": 136, "K": 512, "WORDS": 64, "GROUPS": 4},
        lambda a, weights, scales: a @ dequantize(weights, scales).T,
        {"cuBLAS": lambda a, *packed: eager(torch.matmul)(a, dequantize(*packed).T)},
        {"cuBLAS": 2.0},
        {
            f"{n}-stages": Configuration(edits={"stages 10": f"stages {n}"})
            for n in (6, 10, 16)
        },
        dynamic="M K N WORDS GROUPS N M N",
    ),
    *(attention(head, causal) for head in (64, 128) for causal in (False, True)),
    streaming("softmax", lambda x: x.softmax(1)),
    streaming("layer_norm", lambda x, w, b: functional.layer_norm(x, w.shape, w, b)),
    streaming("transpose", lambda x: x.T.contiguous()),
    streaming("layout_change", lambda x: x.permute(0, 2, 1).contiguous()),
    streaming("column_sum", lambda x: x.sum(0)),
]
