"""A bar chart in SVG. Its mid-tone colours can be read on white and on black."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

_WIDTH, _LABELS, _LONGEST, _ROW = 680, 240, 380, 24
_TEXT, _OURS, _OTHERS = "#737d88", "#2f81f7", "#9aa4af"


class Bar(NamedTuple):
    label: str
    seconds: float
    ours: bool


def bar_chart(groups: Mapping[str, Sequence[Bar]]) -> str:
    scale = _LONGEST / max(bar.seconds for bars in groups.values() for bar in bars)
    shapes, y = [], 0
    for title, bars in groups.items():
        y += _ROW
        shapes.append(f'<text x="8" y="{y}" font-weight="bold">{escape(title)}</text>')
        for bar in bars:
            y += _ROW
            width, colour = bar.seconds * scale, _OURS if bar.ours else _OTHERS
            shapes += [
                f'<text x="{_LABELS - 8}" y="{y}" text-anchor="end">{escape(bar.label)}</text>',
                f'<rect x="{_LABELS}" y="{y - 13}" width="{width:.1f}" height="16" rx="2" fill="{colour}"/>',
                f'<text x="{_LABELS + width + 6:.1f}" y="{y}">{bar.seconds:.1f} s</text>',
            ]
        y += _ROW // 2
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y}" viewBox="0 0 {_WIDTH} {y}" '
        f'role="img" font-family="sans-serif" font-size="13" fill="{_TEXT}">'
    )
    return "\n".join([opening, "<title>Seconds to a report; research-agent in blue</title>", *shapes, "</svg>\n"])
