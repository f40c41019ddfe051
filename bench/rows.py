"""A line of the benchmarks' table."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """Less is better in `ours` and `peer`."""

    name: str
    ours: float
    peer: float
    target: float

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def is_short(self) -> bool:
        return self.ratio < self.target or "wrong picture" in self.name

    def markdown(self) -> str:
        ratio = f"{self.ratio:.2f}" if self.ratio < 3 else f"{self.ratio:.1f}"
        cells = [self.name, figure(self.ours), figure(self.peer), f"**{ratio}**" if self.is_short else ratio]
        return f"| {' | '.join(cells)} | {self.target:g} |"


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def parse_rows(text: str) -> Iterator[Row]:
    """Reads what bench::PrintRow wrote."""
    for line in text.splitlines():
        name, ours, peer, _, target = (cell.strip() for cell in line.strip("|").split("|"))
        yield Row(name, float(ours), float(peer), float(target))
