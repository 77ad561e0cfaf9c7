"""Follows a page of the manual in the current folder.

A block that starts with `// NAME` is saved as that file. The commands of `console`
blocks must succeed, and print what follows them; `...` stands for any text.
"""

import doctest
import re
import subprocess
import sys
from pathlib import Path

commands = 0
page = Path(sys.argv[1]).read_text()
for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", page, re.M | re.S):
    if name := re.match(r"// ([\w.]+)\n", block):
        Path(name[1]).write_text(block)
    if language != "console":
        continue
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, expected = step.split("\n", 1)
        output = subprocess.check_output(command, shell=True, text=True)
        if not doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS):
            sys.exit(f"$ {command}\n{output}")
        commands += 1
assert commands
