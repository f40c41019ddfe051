"""Turns the C++ samples of some Markdown pages into one source file: extract_samples.py OUTPUT PAGE...

A sample with an #include is whole declarations. Any other is statements, with a `device` in scope.
"""

import re
import sys
from pathlib import Path

SAMPLE = re.compile(r"^```cpp\n(.*?)^```", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def main() -> None:
    includes = ["#include <tessera/tessera.hpp>"]
    samples: list[str] = []
    for page in map(Path, sys.argv[2:]):
        text = page.read_text(encoding="utf-8")
        for match in SAMPLE.finditer(text):
            line = text.count("\n", 0, match.start(1)) + 1
            code = f'#line {line} "{page.as_posix()}"\n' + INCLUDE.sub("", match.group(1))
            own_includes = INCLUDE.findall(match.group(1))
            includes += own_includes
            if not own_includes:
                code = f"void Run(GraphicsDevice& device) {{\n{code}}}\n"
            samples.append(f"namespace sample{len(samples)} {{\nusing namespace tessera;\n{code}}}\n")
    Path(sys.argv[1]).write_text("\n".join([*dict.fromkeys(includes), *samples]), encoding="utf-8")


if __name__ == "__main__":
    main()
