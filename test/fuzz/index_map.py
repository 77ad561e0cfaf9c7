"""Layout transforms in NumPy, element by element, as an oracle."""

import ast
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass
class IndexMap:
    """`text` is an affine map such as `(i, j) -> (j floordiv 4, i, j mod 4)`."""

    text: str
    separators: Sequence[int] | None = None

    def _evaluate(self, shape: Sequence[int]) -> tuple[list[int], np.ndarray]:
        """The transformed shape, and each element's row-major position in it."""
        dimensions, results = (part.strip()[1:-1] for part in self.text.split("->"))
        names = [name.strip() for name in dimensions.split(",") if name]
        indices = dict(zip(names, np.indices(shape)))
        results = results.replace("floordiv", "//").replace("mod", "%")
        extents, positions = [], np.zeros(shape, np.int64)
        for result in ast.parse(f"[{results}]", mode="eval").body.elts:
            values = eval(ast.unparse(result), {}, indices)
            used = [n.id for n in ast.walk(result) if isinstance(n, ast.Name)]
            if isinstance(result, ast.BinOp) and isinstance(result.op, ast.Mod):
                extent = result.right.value
            elif any(shape[names.index(name)] == 0 for name in used):
                extent = 0
            else:
                some = dict(zip(names, np.indices([max(size, 1) for size in shape])))
                extent = int(np.max(eval(ast.unparse(result), {}, some))) + 1
            extents.append(extent)
            positions = positions * extent + values
        return extents, positions

    def transformed_shape(self, shape: Sequence[int]) -> list[int]:
        return self._evaluate(shape)[0]

    def physical_shape(self, shape: Sequence[int]) -> list[int]:
        extents = self.transformed_shape(shape)
        if self.separators is None:
            return extents
        bounds = [0, *self.separators, len(extents)]
        return [math.prod(extents[start:stop]) for start, stop in pairwise(bounds)]

    def is_injective(self, shape: Sequence[int]) -> bool:
        positions = self._evaluate(shape)[1]
        return np.unique(positions).size == positions.size

    def arrange(self, logical: np.ndarray, hole: float = 0) -> np.ndarray:
        """The physical array."""
        physical = np.full(self.physical_shape(logical.shape), hole, logical.dtype)
        physical.reshape(-1)[self._evaluate(logical.shape)[1]] = logical
        return physical

    def separate(
        self, physical: np.ndarray, shape: Sequence[int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The logical array, and what the holes hold."""
        flat, positions = physical.reshape(-1), self._evaluate(shape)[1]
        return flat[positions], np.delete(flat, positions.reshape(-1))
