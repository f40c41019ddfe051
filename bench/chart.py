"""Draws ratios as an SVG bar chart."""

from html import escape

from rows import Row

WIDTH, LEFT, TOP, STEP, BAR = 640, 90, 44, 26, 16


def draw_chart(rows: list[Row]) -> str:
    scale = (WIDTH - LEFT - 60) / max(max(row.ratio, row.target) for row in rows)
    height = TOP + STEP * len(rows) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}">',
        "<style>text { font: 13px sans-serif; fill: #222 }</style>",
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        f'<text x="{LEFT}" y="24">Speed, as a multiple of llvmpipe\'s. The mark on each bar is its target.</text>',
    ]
    for index, row in enumerate(rows):
        y, colour = TOP + STEP * index, "#d98a3d" if row.is_short else "#6495ed"
        label = LEFT + scale * max(row.ratio, row.target) + 8
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(row.name)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{scale * row.ratio:.0f}" height="{BAR}" fill="{colour}"/>',
            f'<rect x="{LEFT + scale * row.target - 1:.0f}" y="{y - 2}" width="2" height="{BAR + 4}"/>',
            f'<text x="{label:.0f}" y="{y + 13}">{row.ratio:.1f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
