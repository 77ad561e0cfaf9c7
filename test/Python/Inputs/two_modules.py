"""Each module runs its own code."""

import tileir

for number in 1, 2:
    source = f"func.func @f() -> i32 {{ %0 = arith.constant {number} : i32  return %0 : i32 }}"
    assert tileir.compile(source, cache=False).f() == number
