"""Each case computes %y from the vector %x, which is loaded from the array %a."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from library import Array, Library, assert_same

DTYPES = {
    "f32": np.float32,
    "i32": np.int32,
    "i1": np.bool_,
    "i24": np.int32,
    "f16": np.float16,
}


@dataclass
class Case:
    operand: str
    result: str
    # X, Y and A stand for the types of %x, %y and %a.
    body: str
    oracle: Callable[[Array], Array]

    def write(self, name: str) -> str:
        zeros = ", ".join(["%c0"] * self.operand.count("x"))
        text = f"""
func.func @{name}(%a: $A) -> $Y {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = vector.load %a[{zeros}] : $A, $X
  {self.body}
  return %y : $Y
}}"""
        text = text.replace("$A", f"memref<{self.operand}>")
        return text.replace("$X", f"vector<{self.operand}>").replace(
            "$Y", f"vector<{self.result}>"
        )


def transpose(rows: int, columns: int, element: str) -> Case:
    body = "%y = vector.transpose %x, [1, 0] : $X to $Y"
    return Case(
        f"{rows}x{columns}x{element}", f"{columns}x{rows}x{element}", body, np.transpose
    )


def corner(x: Array, rows: int, columns: int) -> Array:
    result: Array = np.outer(np.arange(len(x)) < rows, np.arange(x.shape[1]) < columns)
    return result


MASK = "%mask = vector.create_mask %c2, %c1 : vector<3x2xi1>\n"
RELOAD = "\n%y = vector.load %a[%c0, %c0] : $A, $Y"
REVERSE = """%i = arith.constant dense<[[5, 4], [3, 2], [1, 0]]> : vector<3x2xindex>
%all = arith.constant dense<true> : vector<3x2xi1>
"""
MATMUL = """{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}"""

CASES = [
    *(transpose(side, side, "f32") for side in (1, 2, 4, 8, 16)),
    transpose(3, 5, "i1"),
    transpose(2, 3, "i24"),
    transpose(8, 8, "f16"),
    Case("2x3x4xi32", "4x2x3xi32", "%y = vector.transpose %x, [2, 0, 1] : $X to $Y",
         lambda x: x.transpose(2, 0, 1)),
    Case("2x6xi32", "3x4xi32", "%y = vector.shape_cast %x : $X to $Y", lambda x: x.reshape(3, 4)),
    Case("2x2xf32", "2x2xi32", "%y = vector.bitcast %x : $X to $Y", lambda x: x.view(np.int32)),
    Case("3x1xi32", "2x3x2xi32", "%y = vector.broadcast %x : $X to $Y",
         lambda x: np.broadcast_to(x, (2, 3, 2))),
    Case("3x2xi32", "2x2xi32", "%y = vector.shuffle %x, %x [5, 0] : $X, $X", lambda x: x[[2, 0]]),
    Case("3x2xi32", "3x4xi32", "%y = vector.interleave %x, %x : $X -> $Y", lambda x: x.repeat(2, 1)),
    Case("3x4xi32", "3x2xi32", "%even, %y = vector.deinterleave %x : $X -> $Y", lambda x: x[:, 1::2]),
    Case("2x2xi32", "2x2xi32", """%e:4 = vector.to_elements %x : $X
         %y = vector.from_elements %e#3, %e#2, %e#1, %e#0 : $Y""", lambda x: x[::-1, ::-1]),
    Case("3x4xi32", "2x2xi32", """%y = vector.extract_strided_slice %x
         {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : $X to $Y""", lambda x: x[1:, 2:]),
    Case("3x4xi32", "4xi32", """%first = memref.load %a[%c0, %c0] : $A
         %wide = arith.index_cast %first : i32 to index
         %row = arith.remui %wide, %c2 : index
         %y = vector.extract %x[%row] : $Y from $X""", lambda x: x[x[0, 0] % 2]),
    Case("3x4xi32", "3x4xi32", """%first = memref.load %a[%c0, %c0] : $A
         %wide = arith.index_cast %first : i32 to index
         %row = arith.remui %wide, %c2 : index
         %y = vector.insert %first, %x[%row, 3] : i32 into $X""",
         lambda x: np.where(np.arange(12).reshape(3, 4) == x[0, 0] % 2 * 4 + 3, x[0, 0], x)),
    Case("2x2xf32", "2x2xf32", "%y = vector.fma %x, %x, %x : $X", lambda x: x * x + x),
    Case("3xf32", "3x3xf32", "%y = vector.outerproduct %x, %x : $X, $X", lambda x: np.outer(x, x)),
    Case("3x3xi32", "3x3xi32", f"%y = vector.contract {MATMUL} %x, %x, %x : $X, $X into $Y",
         lambda x: x @ x + x),
    Case("2x3x4xi32", "3xi32", """%zero = arith.constant dense<0> : $Y
         %y = vector.multi_reduction <add>, %x, %zero [0, 2] : $X to $Y""", lambda x: x.sum((0, 2))),
    Case("3x2xi32", "3xi32", MASK + """%zero = arith.constant dense<0> : $Y
         %y = vector.mask %mask { vector.multi_reduction <add>, %x, %zero [1] : $X to $Y }
         : vector<3x2xi1> -> $Y""", lambda x: (x * corner(x, 2, 1)).sum(1)),
    Case("3x2xi32", "3x2xi32", """%zero = arith.constant dense<0> : vector<2xi32>
         %y, %last = vector.scan <add>, %x, %zero {inclusive = true, reduction_dim = 0}
         : $X, vector<2xi32>""", lambda x: x.cumsum(0)),
    Case("3x2xi32", "4x3xi32", """%pad = arith.constant -1 : i32
         %y = vector.transfer_read %a[%c1, %c0], %pad
         {permutation_map = affine_map<(i, j) -> (j, i)>} : $A, $Y""",
         lambda x: np.pad(x[1:].T, ((0, 2), (0, 1)), constant_values=-1)),
    Case("3x2xi32", "3x2xi32", "vector.transfer_write %x, %a[%c1, %c0] : $X, $A" + RELOAD,
         lambda x: x[[0, 0, 1]]),
    Case("3x2xi32", "3x2xi32", MASK + """%pad = arith.constant 0 : i32
         %y = vector.mask %mask { vector.transfer_read %a[%c0, %c0], %pad : $A, $Y }
         : vector<3x2xi1> -> $Y""", lambda x: x * corner(x, 2, 1)),
    Case("3x2xi1", "3x2xi1", """%false = arith.constant false
         %y = vector.transfer_read %a[%c1, %c0], %false : $A, $Y""",
         lambda x: np.pad(x[1:], ((0, 1), (0, 0)))),
    *(Case(f"3x2x{t}", f"3x2x{t}", MASK + """%zero = arith.subi %x, %x : $X
           %y = vector.maskedload %a[%c0, %c0], %mask, %zero : $A, vector<3x2xi1>, $X into $Y""",
           lambda x: x * corner(x, 2, 1)) for t in ("i32", "i24")),
    *(Case(f"3x2x{t}", f"3x2x{t}", MASK + """%zero = arith.subi %x, %x : $X
           vector.maskedstore %a[%c0, %c0], %mask, %zero : $A, vector<3x2xi1>, $X""" + RELOAD,
           lambda x: x * ~corner(x, 2, 1)) for t in ("i32", "i1")),
    Case("3x2xf32", "3x2xf32", REVERSE + """%y = vector.gather %a[%c0, %c0][%i], %all, %x
         : $A, vector<3x2xindex>, vector<3x2xi1>, $X into $Y""", lambda x: x[::-1, ::-1]),
    Case("3x2xf32", "3x2xf32", REVERSE + """vector.scatter %a[%c0, %c0][%i], %all, %x
         : $A, vector<3x2xindex>, vector<3x2xi1>, $X""" + RELOAD, lambda x: x[::-1, ::-1]),
    Case("4xi32", "4xi32", """%mask = arith.constant dense<[false, true, false, true]> : vector<4xi1>
         %y = vector.expandload %a[%c0], %mask, %x : $A, vector<4xi1>, $X into $Y""",
         lambda x: x[[0, 0, 2, 1]]),
    Case("4xi32", "4xi32", """%step = vector.step : vector<4xindex>
         %y = arith.index_cast %step : vector<4xindex> to $Y""", lambda x: np.arange(4)),
    Case("2x3xf32", "2x3xf32", """%narrow = arith.truncf %x : $X to vector<2x3xbf16>
         %sum = arith.addf %narrow, %narrow : vector<2x3xbf16>
         %y = arith.extf %sum : vector<2x3xbf16> to $Y""", lambda x: 2 * x),
    Case("4xf32", "f32", """%narrow = arith.truncf %x : $X to vector<4xbf16>
         %sum = vector.reduction <add>, %narrow : vector<4xbf16> into bf16
         %wide = arith.extf %sum : bf16 to f32
         %y = vector.broadcast %wide : f32 to $Y""", lambda x: x.sum()),
    Case("4xf32", "f32", """%narrow = arith.truncf %x : $X to vector<4xbf16>
         %mask = vector.create_mask %c2 : vector<4xi1>
         %sum = vector.mask %mask { vector.reduction <add>, %narrow : vector<4xbf16> into bf16 }
         : vector<4xi1> -> bf16
         %wide = arith.extf %sum : bf16 to f32
         %y = vector.broadcast %wide : f32 to $Y""", lambda x: x[:2].sum()),
    Case("2x2xi32", "2x2xi32", """%two = arith.constant dense<2> : $X
         %y = math.ipowi %x, %two : $X""", lambda x: x * x),
]  # fmt: skip

random = np.random.default_rng(1)
library = Library("".join(case.write(f"case{i}") for i, case in enumerate(CASES)))
for i, case in enumerate(CASES):
    *sizes, element = case.operand.split("x")
    numbers = random.integers(
        0, 2 if element == "i1" else 50, [int(size) for size in sizes]
    )
    operand: Array = numbers.astype(DTYPES[element])
    expected = np.asarray(case.oracle(operand.copy()))
    actual: Array = np.zeros(expected.shape, DTYPES[case.result.split("x")[-1]])
    library.call(f"case{i}", operand, actual)
    assert_same(case.body, actual, expected)
