"""A bar chart as SVG, to stand inside a web page."""

from html import escape

from research_agent.reports.render.chart import COLOURS, Chart
from research_agent.reports.render.parts import width_of
from research_agent.text.plain import shorten

_WIDTH, _BAR, _GAP = 680, 20, 10
_LETTER = 7  # the width of a half-width character
_LABEL_WIDTH = 32


def as_figure(chart: Chart) -> str:
    labels = [shorten(label, _LABEL_WIDTH * len(label) // max(width_of(label), 1)) for label in chart.labels]
    left = _LETTER * max(map(width_of, labels)) + 2 * _GAP
    room = _WIDTH - left - _LETTER * max(width_of(text) for each in chart.series for text in each.texts) - 2 * _GAP
    values = [0.0, *(value for each in chart.series for value in each.values)]
    scale = max(room, _BAR) / ((max(values) - min(values)) or 1)
    zero, band = left - min(values) * scale, _BAR * len(chart.series) + _GAP
    shapes = []
    for row, label in enumerate(labels):
        shapes.append(f'<text x="{left - _GAP}" y="{(row + 0.5) * band:.0f}" text-anchor="end">{escape(label)}</text>')
        for n, each in enumerate(chart.series):
            top = row * band + _GAP // 2 + n * _BAR
            start, end = sorted((zero, zero + each.values[row] * scale))
            shapes += [
                f'<rect x="{start:.1f}" y="{top + 1}" width="{end - start:.1f}" height="{_BAR - 2}" '
                f'fill="#{COLOURS[n]}"/>',
                f'<text x="{end + 6:.0f}" y="{top + _BAR // 2}">{escape(each.texts[row])}</text>',
            ]
    height = band * len(labels)
    shapes.append(f'<line x1="{zero:.1f}" x2="{zero:.1f}" y2="{height}"/>')
    keys = (f'<span style="color: #{COLOURS[n]}">■</span> {escape(each.name)}' for n, each in enumerate(chart.series))
    return (
        f"<figure><figcaption>{' '.join(keys)}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(chart.title)}">{"".join(shapes)}</svg>'
        "</figure>"
    )
