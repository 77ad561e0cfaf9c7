"""Simplifies functions, and checks cost, a second run, and meaning, by proof.

usage: check.py cases FILE | rules FILE | random FIRST_SEED COUNT
"""

import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import ir
from generate import Generator
from notation import Function
from semantics import state_refinement, width_of
from smt import BitVectors, Integers

# Z3's own measure of work, so that no answer depends on the machine's load.
EFFORT = 10_000_000
DIVIDES = re.compile("div|rem|mod|muli|shli|affine|for")
BY_VARIABLE = re.compile(r"[*/%] [nt]\b")


@dataclass
class Case:
    name: str
    source: str
    description: str
    limit: int | None = None
    # Proofs take long for wide nonlinear terms; a narrow twin is proved instead.
    is_proved: bool = True


def choose_theory(function: ir.Op) -> BitVectors | Integers:
    types = [op.type for op in function.walk()] + [
        t for _, t in function.regions[0].arguments
    ]
    if "f32" in types:
        return Integers()
    is_wide = any(type[0] == "i" and width_of(type) > 16 for type in types)
    if is_wide and any(DIVIDES.search(op.name) for op in function.walk()):
        return Integers()
    return BitVectors()


def prove(pairs: list[tuple[ir.Op, ir.Op]]) -> list[str]:
    script = ""
    for before, after in pairs:
        script += f"(reset)(set-option :rlimit {EFFORT})\n"
        script += (
            state_refinement(choose_theory(before), before, after) + "\n(check-sat)\n"
        )
    output = subprocess.run(
        ["z3", "-in"], input=script, stdout=subprocess.PIPE, text=True
    ).stdout
    assert len(output.splitlines()) == len(pairs), output
    return output.splitlines()


def outline(function: ir.Op) -> list[tuple[str, list[str], str]]:
    return [
        (op.name, op.operands, op.attributes.split(" loc(")[0])
        for op in function.walk()
    ]


def check(cases: list[Case]) -> bool:
    # The parser tidies affine maps a little more each time that it reads them.
    source = ir.run(ir.run("".join(case.source for case in cases)))
    simplified = ir.run(source, "--tile-simplify", *ir.GENERIC)
    before, after, again = map(
        ir.parse_functions,
        (
            ir.run(source, *ir.GENERIC),
            simplified,
            ir.run(simplified, "--tile-simplify", *ir.GENERIC),
        ),
    )
    faults = []
    for case in cases:
        limit = before[case.name].cost() if case.limit is None else case.limit
        if after[case.name].cost() > limit:
            faults.append((case, f"costs {after[case.name].cost()}, not {limit}"))
        if outline(again[case.name]) != outline(after[case.name]):
            faults.append((case, "changes on a second run"))
    changed = [
        c
        for c in cases
        if c.is_proved and outline(before[c.name]) != outline(after[c.name])
    ]
    for case, answer in zip(
        changed, prove([(before[c.name], after[c.name]) for c in changed])
    ):
        if answer != "unsat":
            faults.append(
                (case, "is miscompiled" if answer == "sat" else "is not proved")
            )
    for case, fault in faults:
        print(f"{case.description}: {fault}")
    print(
        f"{len(cases)} functions, {len(changed)} rewrites to prove, {len(faults)} faults"
    )
    return not faults


def read_cases(path: str) -> list[Case]:
    """Each function of an MLIR file, as it is and with its integers as i8."""
    cases = []
    pattern = r"// expect: ops<=(\d+)\n(func.func @(\w+).*?\n}\n)"
    for limit, source, name in re.findall(pattern, Path(path).read_text(), re.DOTALL):
        is_nonlinear = re.search(r"(mul|div|rem)[su]?i %\w+, %[^c]", source) is not None
        narrow = re.sub(r"i(32|64)\b", "i8", source).replace(f"@{name}", f"@{name}_i8")
        cases.append(Case(name, source, name, int(limit), not is_nonlinear))
        if re.search(r"i(32|64)\b", source):
            cases.append(Case(f"{name}_i8", narrow, f"{name} in i8", int(limit)))
    return cases


def choose_types(style: str, program: str, rng: random.Random) -> list[str]:
    """The type to prove the program in, then others to try it in."""
    if style.startswith("max"):
        return ["f32"]
    if style in ("affine", "tile") or "dim" in program:
        return ["index"]
    others = ["i32", "i64", "i128"] + (
        [] if re.search(r"\b(for|if|unless) .*;", program) else ["vector<4xi16>"]
    )
    narrow = "i4" if BY_VARIABLE.search(program) else "i6"
    return [narrow, "i64" if "trunc" in program else "index", rng.choice(others)]


def read_rules(path: str) -> list[Case]:
    """Lines of `styles | cost | program`. A cost leaves out the printing of the
    results; `-` asks only that the program is not miscompiled."""
    cases: list[Case] = []
    for line in Path(path).read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        styles, cost, program = (part.strip() for part in line.split("|", 2))
        rng = random.Random(program)
        for style in styles.split():
            for position, type in enumerate(choose_types(style, program, rng)):
                name = f"f{len(cases)}"
                source = Function(style, type, rng if position else None).compile(
                    name, program
                )
                limit = (
                    None if cost == "-" else int(cost) + source.count("vector.print")
                )
                is_proved = position == 0 and not (
                    type == "index" and BY_VARIABLE.search(program)
                )
                cases.append(
                    Case(name, source, f"{style} {type} | {program}", limit, is_proved)
                )
    return cases


def make_random(seed: int) -> Case:
    rng = random.Random(seed)
    style = rng.choice(
        [
            "wrap",
            "nsw",
            "nsw",
            "nsw",
            "unsigned",
            "nuw",
            "signed-nuw",
            "affine",
            "affine",
            "tile",
        ]
        + [rng.choice(["maximumf", "maxnumf"]) + rng.choice(["", "", "-nnan"])]
    )
    program = Generator(rng, style).program()
    type = choose_types(style, program, rng)[0]
    source = Function(style, type, rng).compile(f"f{seed}", program)
    return Case(f"f{seed}", source, f"seed {seed}: {style} {type} | {program}")


def main() -> None:
    match sys.argv[1:]:
        case ["cases", path]:
            cases = read_cases(path)
        case ["rules", path]:
            cases = read_rules(path)
        case ["random", first, count]:
            cases = [make_random(int(first) + k) for k in range(int(count))]
        case _:
            sys.exit(__doc__)
    sys.exit(0 if cases and check(cases) else 1)


if __name__ == "__main__":
    main()
