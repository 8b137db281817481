"""Puts the lines that OCR found in reading order, and lays them out as those of a PDF are."""

import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from research_agent.documents.readers.lines import is_wide
from research_agent.documents.readers.pdf_flow import page_texts
from research_agent.documents.readers.pdf_layout import page_blocks
from research_agent.documents.readers.pdf_lines import Box, Glyph, Line, Span, level_groups

_COLUMN_CHARS = 10


class Found(NamedTuple):
    """`corners` are in pixels, clockwise from the top left."""

    text: str
    corners: list[list[float]]


def recognised_text(found: list[Found]) -> str:
    if not found:
        return ""
    boxes = _straightened(found)
    tall = [box.top - box.bottom > 1.5 * (box.right - box.left) and len(each.text) > 1 for each, box in boxes]
    lengths = [len(each.text) for each in found]
    vertical = 2 * sum(length for length, is_tall in zip(lengths, tall, strict=True) if is_tall) > sum(lengths)
    lines = []
    for each, (left, bottom, right, top) in boxes:
        span = Span(-top, -bottom, -right, -left) if vertical else Span(left, right, -top, -bottom)
        lines.append(Line(each.text, span, min(span.far - span.near, span.length * 2), 0, vertical))
    # The boxes fit loosely, so their sizes say nothing about headings or raised figures.
    size = 0.75 * statistics.median(line.size for line in lines)
    glyphs = [glyph for level in _in_order(lines, size) for glyph in _glyphs(level, size)]
    glyphs = [glyph._replace(order=n) for n, glyph in enumerate(glyphs)]
    return page_texts([page_blocks(glyphs, [], Box(-1e6, -1e6, 1e6, 1e6))], {})[0]


def _straightened(found: list[Found]) -> list[tuple[Found, Box]]:
    """A scan is seldom quite level."""
    tilts = []
    for _, ((ax, ay), (bx, by), _, (dx, dy)) in found:
        across, down = math.hypot(bx - ax, by - ay), math.hypot(dx - ax, dy - ay)
        if max(across, down) > 5 * min(across, down):
            tilts.append(math.atan2(by - ay, bx - ax) if across > down else math.atan2(ax - dx, dy - ay))
    tilt = statistics.median(tilts or [0])
    cos, sin = math.cos(tilt), math.sin(tilt)
    boxes = []
    for each in found:
        xs, ys = zip(*((x * cos + y * sin, x * sin - y * cos) for x, y in each.corners), strict=True)
        boxes.append((each, Box(min(xs), min(ys), max(xs), max(ys))))
    return boxes


def _in_order(lines: list[Line], size: float) -> Iterator[list[Line]]:
    """Lines that stand level, column by column. What runs across the gutter parts the page into bands."""
    prose = [line.span for line in lines if line.span.length > _COLUMN_CHARS * size]
    for gutter in sorted(span.start - 0.5 * size for span in prose):
        before, after = sum(span.end < gutter + size for span in prose), sum(span.start > gutter for span in prose)
        across = [line for line in lines if line.span.start < gutter < line.span.end - size]
        if min(before, after) >= 3 and 2 * len(across) < min(before, after):
            break
    else:
        yield from (sorted(level, key=lambda line: line.span.start) for level in level_groups(lines, 0.45))
        return
    rest = [line for line in lines if line not in across]
    for divider in [*sorted(across, key=lambda line: line.span.near), None]:
        band = [line for line in rest if divider is None or line.span.near < divider.span.near]
        rest = [line for line in rest if line not in band]
        yield from _in_order([line for line in band if line.span.start < gutter], size)
        yield from _in_order([line for line in band if line.span.start >= gutter], size)
        yield from [[divider]] if divider else []


def _glyphs(level: list[Line], size: float) -> Iterator[Glyph]:
    middle = statistics.fmean(line.span.near + line.span.far for line in level) / 2
    near, far = middle - size / 2, middle + size / 2
    for line in level:
        widths = [1 if is_wide(character) or line.vertical else 0.5 for character in line.text]
        margin = min(0.3 * size, line.span.length / 4)
        start, unit = line.span.start + margin, (line.span.length - 2 * margin) / sum(widths)
        for character, width in zip(line.text, widths, strict=True):
            end = start + width * unit
            yield (
                Glyph(character, -far, -end, -near, -start)
                if line.vertical
                else Glyph(character, start, -far, end, -near)
            )
            start = end
