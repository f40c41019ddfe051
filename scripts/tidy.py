"""Runs clang-tidy on every source of the project that a build compiles.

A Windows build, which need only be configured, adds the sources that it alone compiles, or compiles differently.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Clang cannot read GCC's precompiled headers or its tuning options, and warnings are GCC's to judge.
GCC_ONLY = re.compile(
    r" -include \S*cmake_pch\.hxx| -Winvalid-pch| -Werror\b| -fpch-preprocess| -Wa,\S+"
    r"| -fno-keep-inline-dllexport| -m(move-max|store-max|stringop-strategy)=\w+"
)
# In neither build. Clang-tidy gives each the options of its nearest neighbour.
OUTSIDERS = ["examples/starter/main.cpp", "src/platform/no_window_system.cpp"]
MINGW = "x86_64-w64-mingw32"

Entries = dict[Path, dict[str, str]]


def read_entries(build: Path) -> Entries:
    entries = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(ROOT) and not source.is_relative_to(build):
            # Highway code is the same text for every instruction set, so one of them is read.
            entry["command"] = GCC_ONLY.sub("", entry["command"]) + " -DHWY_COMPILE_ONLY_STATIC"
            entries[source] = entry
    return entries


def read_windows_entries(build: Path, native: Entries) -> Entries:
    # Clang does not find the C++ library under Debian's name for it.
    headers = subprocess.check_output([f"{MINGW}-g++-posix", "-print-file-name=include/c++"], text=True).strip()
    options = shlex.join([f"--target={MINGW}", "-isystem", headers, "-isystem", f"{headers}/{MINGW}"])
    return {
        source: entry | {"command": f"{entry['command']} {options}"}
        for source, entry in read_entries(build).items()
        if source not in native or "_WIN32" in source.read_text()
    }


def write_database(build: Path, entries: Entries) -> Path:
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    return database


def is_clean(database: Path, source: Path) -> bool:
    command = ["clang-tidy-22", "-p", str(database), "--quiet", str(source)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="*", help="only these")
    parser.add_argument("--windows", type=Path, metavar="BUILD")
    arguments = parser.parse_args()

    native = read_entries(arguments.build.resolve())
    builds = {arguments.build: native}
    if arguments.windows:
        builds[arguments.windows] = read_windows_entries(arguments.windows.resolve(), native)

    only = {file.resolve() for file in arguments.files}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = []
        for build, entries in builds.items():
            database = write_database(build, entries)
            sources = [*entries, *(ROOT / name for name in OUTSIDERS if entries is native)]
            jobs += [pool.submit(is_clean, database, source) for source in sources if not only or source in only]
    results = [job.result() for job in jobs]
    print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
