"""Respells a kernel for upstream's loop passes, which see only the affine dialect.

This works on text as mlir-opt prints it, with an op to a line. A kernel that has
no affine form comes out invalid, and then the peer is reported as not run.
"""

import re

_INDEX_CONSTANT = re.compile(r"(%\w+) = arith\.constant (-?\d+) : index")
_INDEX_OP = re.compile(r"arith\.(addi|subi|muli) (%\w+), (%\w+) : index")
_LOOP = re.compile(r"scf\.for (%\w+) = (%\w+) to (%\w+) step (%\w+)")
_FLOAT_OP = re.compile(
    r"((?:arith\.(?:add|sub|mul|div|neg|maxnum|minnum)f|math\.\w+) [^:\n]*): f"
)
_OPERATORS = {"addi": " + ", "subi": " - ", "muli": " * "}


def to_affine(text: str, fast_math: bool) -> str:
    constants = dict(_INDEX_CONSTANT.findall(text))

    def as_map(operands: list[str], operator: str = "") -> str:
        values = list(dict.fromkeys(v for v in operands if v not in constants))
        names = {value: f"d{n}" for n, value in enumerate(values)}
        result = operator.join((constants | names)[value] for value in operands)
        dims = ", ".join(names.values())
        return f"affine_map<({dims}) -> ({result})>({', '.join(values)})"

    def as_apply(op: re.Match[str]) -> str:
        return "affine.apply " + as_map([op[2], op[3]], _OPERATORS[op[1]])

    def as_loop(loop: re.Match[str]) -> str:
        bounds = f"{as_map([loop[2]])} to {as_map([loop[3]])}"
        return f"affine.for {loop[1]} = {bounds} step {constants.get(loop[4], loop[4])}"

    text = _LOOP.sub(as_loop, _INDEX_OP.sub(as_apply, text))
    text = re.sub(r"\b(?:memref|scf)\.(load|store|yield)\b", r"affine.\1", text)
    return _FLOAT_OP.sub(r"\1fastmath<fast> : f", text) if fast_math else text
