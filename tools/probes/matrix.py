#!/usr/bin/env python3
"""Writes the matrix in docs/capabilities.md from `tessera doctor --json`, or checks that it is current.

Only renderers that run here on the CPU are written or checked, so the matrix does not depend on anyone's GPU. The
other columns stay as they are. A false answer on any renderer fails.
"""

import argparse
import json
import pathlib
import re
import subprocess
import sys

PAGE = pathlib.Path(__file__).parents[2] / "docs" / "capabilities.md"
TABLE = re.compile(r"^\| Capability \|.*?\n(?=\n)", re.MULTILINE | re.DOTALL)

Columns = dict[str, dict[str, str]]


def parse(table: str) -> Columns:
    """Gives {renderer: {capability: cell}}."""
    heading, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    return {name: {row[0]: row[column] for row in rows} for column, name in enumerate(heading) if column}


def render(columns: Columns) -> str:
    rows = [["Capability", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(cells.get(name, "?") for cells in columns.values())] for name in columns["software"]]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tessera", help="the tessera command")
    parser.add_argument("--check", action="store_true", help="fail if the matrix is stale, and change nothing")
    arguments = parser.parse_args()

    # A slow machine must not count as a false answer.
    command = [arguments.tessera, "doctor", "--json", "--timeout", "3600"]
    doctor = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    renderers = json.loads(doctor.stdout)["renderers"]
    if doctor.returncode:
        sys.exit("false answers on " + ", ".join(r["name"] for r in renderers if r["falseAnswers"]))

    page = PAGE.read_text(encoding="utf-8")
    old = TABLE.findall(page)[0]
    columns = parse(old)
    for renderer in renderers:
        if renderer["available"] and renderer["driverKind"] in ("BuiltIn", "CpuEmulator"):
            answers = renderer["capabilities"].items()
            columns[renderer["name"]] = {name: a["proof"] if a["supported"] else "no" for name, a in answers}
    new = render(columns)
    if arguments.check and new != old:
        sys.exit(f"{PAGE} is stale; run this script without --check. It should hold:\n{new}")
    if not arguments.check:
        PAGE.write_text(page.replace(old, new), encoding="utf-8")


if __name__ == "__main__":
    main()
