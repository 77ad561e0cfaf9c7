"""Prints a contraction that has a random constant for one operand."""

import sys

import numpy as np

form, element = sys.argv[1:]
op, shapes, constant = {
    "right": ("matmul", [("?", 53), (53, 41), (19, 41)], 1),
    "left": ("matmul", [(19, 53), (53, 41), (19, 41)], 0),
    "deep": ("matmul", [(13, 4999), (4999, 23), (13, 23)], 1),
    "batch": ("batch_matmul", [(3, 9, 17), (3, 17, 35), (3, 9, 35)], 1),
    "convolution": ("conv_2d_nchw_fchw", [(2, 5, 11, 23), (7, 5, 3, 2), (2, 7, 9, 22)], 1),
}[form]  # fmt: skip
types = [f"tensor<{'x'.join(map(str, shape))}x{element}>" for shape in shapes]
values = np.random.default_rng(0).integers(-99, 99, shapes[constant])
names = ["%x", "%w"] if constant else ["%w", "%x"]
print(f"""
func.func @f(%x: {types[1 - constant]}, %y: {types[2]}) -> {types[2]} {{
  %w = arith.constant dense<{(values if element[0] == "i" else values / 7).tolist()}>
    : {types[constant]}
  %z = linalg.{op} ins({", ".join(names)} : {types[0]}, {types[1]})
    outs(%y : {types[2]}) -> {types[2]}
  return %z : {types[2]}
}}""")
