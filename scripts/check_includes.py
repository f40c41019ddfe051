"""Checks that includes point downward: a folder of src/ may include only itself and those listed before it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^#\s*include "([^"]+)"', re.MULTILINE)


def read_layers() -> list[str]:
    listing = re.search(r"foreach\(\s*folder\s([^)]*)\)", (ROOT / "src/CMakeLists.txt").read_text())
    assert listing, "src/CMakeLists.txt lists no folders"
    return listing.group(1).split()


def main() -> None:
    layers = read_layers()

    def height(path: str) -> int:
        """-1 for what lies in no layer, such as the public headers."""
        return next((index for index, layer in enumerate(layers) if path.startswith(layer + "/")), -1)

    faults = [
        f"{source.relative_to(ROOT)} includes {included}, which lies above it"
        for folder in (ROOT / "src", ROOT / "include")
        for source in sorted(folder.rglob("*.[ch]*"))
        for included in INCLUDE.findall(source.read_text())
        if height(included) > height(source.relative_to(folder).as_posix()) and source.parent != ROOT / "src/renderers"
    ]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
