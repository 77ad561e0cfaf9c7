"""Checks the machine code that ptxas makes of a file's kernels.

Usage: assemble.py FILE SCRATCH CHIP INSTRUCTION [FLAGS OF TILE-COMPILE]

No kernel may spill or have a wgmma serialised. Unless INSTRUCTION is "-", the first
kernel's main loop must have it, and little else.
"""

import re
import subprocess
import sys

# A main loop starts copies, waits, and reads its factors from shared memory.
_FORBIDDEN = re.compile(r"\b(LDG|STG|STS|LDL|STL|F2F\w*|I2F|CALL|SHFL)\b")
# Other instructions in the loop, for each one on tensor cores.
_OVERHEAD = {"sm_80": 3, "sm_90a": 20}


def _run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


def _find_loops(listing):
    """The instructions from each label to a branch back to it."""
    instructions, labels = [], {}
    for label, text in re.findall(r"^(\.L\w+):|/\*\w+\*/ +(.*);", listing, re.M):
        if label:
            labels[label] = len(instructions)
            continue
        instructions.append(text)
        if (branch := re.search(r"BRA.*\((\.L\w+)\)", text)) and branch[1] in labels:
            yield instructions[labels[branch[1]] :]


def main():
    source, scratch, chip, instruction, *flags = sys.argv[1:]
    ptx, cubin = f"{scratch}.ptx", f"{scratch}.cubin"
    _run("tile-compile", source, f"--target={chip}", "--emit=ptx", "-o", ptx, *flags)
    log = _run("ptxas", "--verbose", f"--gpu-name={chip}", ptx, "-o", cubin)
    assert "(C75" not in log, log
    assert set(re.findall(r"(\d+) bytes spill", log)) == {"0"}, log
    if instruction == "-":
        return

    listing = _run("nvdisasm", "--print-code", cubin)
    (first,) = (k for k in listing.split("\n.text.") if re.match(r"\w+_kernel0:", k))
    loops = (loop for loop in _find_loops(first) if instruction in "".join(loop))
    loop = min(loops, key=len)
    count = sum(instruction in text for text in loop)
    shown = "\n".join(loop)
    assert not _FORBIDDEN.search(shown), shown
    assert len(loop) - count <= _OVERHEAD[chip] * count, shown


if __name__ == "__main__":
    main()
