"""Panels of shares against a count on a logarithmic axis, as SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

PANEL_WIDTH, PANEL_HEIGHT, LEFT, TOP, BOTTOM = 270, 170, 48, 34, 66
COLOURS = ("#1f6fb5", "#c8551b")
LOWEST = 0.5

Lines = Mapping[str, Sequence[float]]


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333") -> str:
    return (f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">'
            f'{escape(words)}</text>')


def panel(title: str, counts: Sequence[int], lines: Lines, left: float) -> list[str]:
    width = PANEL_WIDTH - LEFT - 16

    def x(count: int) -> float:
        return left + width * math.log(count / counts[0]) / math.log(counts[-1] / counts[0])

    def y(share: float) -> float:
        return TOP + PANEL_HEIGHT * (1 - max(share, LOWEST)) / (1 - LOWEST)

    parts = [text(left + width / 2, TOP - 14, title)]
    for tenths in range(round(10 * LOWEST), 11):
        parts += [f'<path d="M{left} {y(tenths / 10):.0f}h{width}" stroke="#ddd"/>',
                  text(left - 6, y(tenths / 10) + 4, f"{10 * tenths}%", "end")]
    parts += [text(x(count), TOP + PANEL_HEIGHT + 16, f"{count:,}") for count in counts[::2]]
    for colour, shares in zip(COLOURS, lines.values()):
        points = " ".join(f"{x(count):.1f},{y(share):.1f}" for count, share in zip(counts, shares))
        dashes = ' stroke-dasharray="5 3"' * (colour != COLOURS[0])
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" '
                     f'stroke-width="2"{dashes}/>')
    return parts


def draw(counts: Sequence[int], axis: str, panels: Mapping[str, Lines]) -> str:
    width, height = PANEL_WIDTH * len(panels), TOP + PANEL_HEIGHT + BOTTOM
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="12">',
             f'<rect width="{width}" height="{height}" fill="#fff"/>',
             text(width / 2, height - 30, axis)]
    for index, (title, lines) in enumerate(panels.items()):
        parts += panel(title, counts, lines, index * PANEL_WIDTH + LEFT)
    for index, name in enumerate(next(iter(panels.values()))):
        parts.append(text(width / 2 - 50 + 100 * index, height - 10,
                          ("\u2014 ", "- - ")[index] + name, colour=COLOURS[index]))
    return "\n".join(parts + ["</svg>\n"])
