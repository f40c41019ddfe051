"""Runs clang-tidy on every source of the project that a build compiles: tidy.py BUILD [FILE...]"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Clang cannot read GCC's precompiled headers or its tuning options, and warnings are GCC's to judge.
GCC_ONLY = re.compile(
    r" -include \S*cmake_pch\.hxx| -Winvalid-pch| -Werror\b| -fpch-preprocess| -m(move-max|store-max|stringop-strategy)=\w+"
)


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    only = {Path(name).resolve() for name in sys.argv[2:]}
    entries = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(ROOT) and not source.is_relative_to(build) and (not only or source in only):
            # Highway code is the same text for every instruction set, so one of them is read.
            entry["command"] = GCC_ONLY.sub("", entry["command"]) + " -DHWY_COMPILE_ONLY_STATIC"
            entries[source] = entry
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(entries.values())))

    def is_clean(source: Path) -> bool:
        command = ["clang-tidy-22", "-p", str(database), "--quiet", str(source)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            print(done.stdout + done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(is_clean, entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
