#!/usr/bin/env python3
"""Runs every benchmark and prints one Markdown table of ratios. Exits 1 if a line is short of its target."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chart import draw_chart
from rows import Row, parse_rows
from yardstick import compare

HEAVY = ["bunnies", "particles", "text", "city", "dense", "draws"]
ROUNDS = 3
LLVMPIPE = {"LIBGL_ALWAYS_SOFTWARE": "1"}


class Benchmarks:
    def __init__(self, programs: Path, scratch: Path) -> None:
        self.programs = programs
        self.scratch = scratch
        self.yardstick = compare.Yardstick(programs / "yardstick")

    def program(self, name: str, *arguments: str, launcher: tuple[str, ...] = ()) -> Iterator[Row]:
        if not (self.programs / name).exists():
            print(f"bench: {name} is not in this build", file=sys.stderr)
            return
        done = subprocess.run(
            [*launcher, self.programs / name, *arguments],
            env=os.environ | LLVMPIPE,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        if done.returncode not in (0, 1):
            sys.exit(f"bench: {name} failed")
        yield from parse_rows(done.stdout)

    def best(self, runner: str, line: dict[str, Any], field: str, *flags: str, **env: str) -> float:
        return min(float(self.yardstick.measure(runner, line, *flags, **env)[field]) for _ in range(ROUNDS))

    def steady(self, runner: str, workload: str) -> float:
        return self.best(runner, {"workload": workload}, "median_ms", *compare.TIMED)

    def frames(self, target: float | None = None, **env: str) -> Iterator[Row]:
        for line in self.yardstick.lines():
            ours, peer, error = self.yardstick.compare("tessera", line, **env)
            name = compare.name_of(line) + (" (wrong picture)" if error > compare.LARGEST_MEAN_ERROR else "")
            yield Row(name, ours, peer, target or line["target"])

    def capped_frames(self) -> Iterator[Row]:
        if "avx512" in self.yardstick.measure("tessera", {"workload": "tiny"})["driver"].lower().replace("-", ""):
            yield from self.frames(2, TESSERA_SIMD="avx2")

    def start_up(self, field: str, target: float, glsl_target: float) -> Iterator[Row]:
        for line in self.yardstick.lines():
            ours, peer = (
                self.best(runner, line, field, "--frames", "3", MESA_SHADER_CACHE_DISABLE="true")
                for runner in ("tessera", "gl")
            )
            yield Row(compare.name_of(line), ours, peer, glsl_target if "shader" in line else target)

    def shaders(self) -> Iterator[Row]:
        for shader in sorted((Path(__file__).resolve().parent / "shaders").glob("*.glsl")):
            line, strip = {"workload": "post", "shader": str(shader)}, ("--size", "1920x256", "--frames", "5")
            ours, peer = (self.best(runner, line, "median_ms", *strip) for runner in ("tessera", "gl"))
            yield Row(shader.stem, ours, peer, 2)

    def threads(self) -> Iterator[Row]:
        for name in HEAVY:
            yield Row(name, self.steady("tessera:threads=2", name), self.steady("tessera:threads=1", name), 1.8)

    def crowding(self) -> Iterator[Row]:
        many = f"tessera:threads={4 * len(os.sched_getaffinity(0))}"
        for name in ("text", "city"):
            yield Row(f"{name}, four threads a core", self.steady(many, name), self.steady("gl", name), 2)
            with busy_neighbour():
                yield Row(f"{name}, one core busy", self.steady("tessera", name), self.steady("gl", name), 2)

    def process(self, name: str, *arguments: str | Path, **env: str) -> float:
        def once() -> float:
            start = time.perf_counter()
            command = [self.programs / name, *arguments]
            subprocess.run(command, env=os.environ | LLVMPIPE | env, capture_output=True, check=True)
            return 1000 * (time.perf_counter() - start)

        return min(once() for _ in range(ROUNDS + 2))

    def commands(self) -> Iterator[Row]:
        picture, root = self.scratch / "out.png", Path(__file__).parent.parent
        jobs: list[tuple[str, list[str | Path]]] = [("a triangle", [root / "tests/cli/triangle.gltf"])]
        if "TESSERA_TEST_DATA" in os.environ:
            models = Path(os.environ["TESSERA_TEST_DATA"]) / "files/gltf"
            duck, bottle = (min((models / name).rglob("*.gl[bt]*")) for name in ("Duck", "WaterBottle"))
            jobs += [("Duck", [duck]), ("WaterBottle", [bottle]), ("WaterBottle, 4K", [bottle, "--size", "3840x2160"])]
        for name, job in jobs:
            ours, peer = (
                self.process("tessera", "render", *job, "-o", picture, TESSERA_RENDERER=renderer)
                for renderer in ("software", "opengl")
            )
            yield Row(f"tessera render, {name}", ours, peer, 2)
        self.process("tessera", "render", *jobs[0][1], "-o", picture, "--size", "128x128")
        yield Row("hello.cpp, beside 30 ms", self.process("hello", picture, self.scratch / "hello.png"), 30, 1)

    def sections(self) -> dict[str, Callable[[], Iterator[Row]]]:
        return {
            "Yardstick frames, ms, beside llvmpipe": self.frames,
            "The same, capped at AVX2": self.capped_frames,
            "First frame, ms, beside llvmpipe": lambda: self.start_up("first_frame_ms", 5, 1),
            "Peak memory, MiB, beside llvmpipe": lambda: self.start_up("peak_rss_mib", 2, 2),
            "Two threads, ms, beside one": self.threads,
            "Serial share, per cent, beside its limit": lambda: self.program("serial_share", *HEAVY),
            "Short of cores, ms, beside llvmpipe": self.crowding,
            "Ten times the work, ms, beside eleven times the time": lambda: self.program("scaling"),
            "Whole processes, ms, beside llvmpipe": self.commands,
            "Files, ms, beside other loaders": lambda: self.program("loading"),
            "The C API, ms, beside C++": lambda: self.program("c_calls"),
            "Recording a call, ns, beside its limit": lambda: self.program("recording"),
            "Presenting, ms, beside SDL or llvmpipe": lambda: self.program("presenting", launcher=("xvfb-run", "-a")),
            "Other frames, ms, beside llvmpipe": lambda: self.program("wide"),
            "Other run-time shaders, 1920 x 256, ms, beside llvmpipe": self.shaders,
            "Dear ImGui, ms, beside llvmpipe": lambda: self.program("wide_imgui"),
            "DirectDraw blits, µs, beside SDL": lambda: self.program("directdraw_bench"),
        }


@contextmanager
def busy_neighbour() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as neighbour:
        try:
            yield
        finally:
            neighbour.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's bin folder")
    parser.add_argument("--only", nargs="+", metavar="WORD", help="the sections whose headings hold one of these")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also draw the yardstick's frames")
    args = parser.parse_args()

    print("| | Tessera | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|")
    short = 0
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks = Benchmarks(args.programs, Path(scratch))
        for heading, section in benchmarks.sections().items():
            if args.only and not any(word.lower() in heading.lower() for word in args.only):
                continue
            rows = list(section())
            if rows:
                print(f"| **{heading}** | | | | |", *(row.markdown() for row in rows), sep="\n", flush=True)
            if args.chart and section == benchmarks.frames:
                args.chart.write_text(draw_chart(rows))
            short += sum(row.is_short for row in rows)
    sys.exit(f"bench: {short} lines, in bold, are short of their targets" if short else 0)


if __name__ == "__main__":
    main()
