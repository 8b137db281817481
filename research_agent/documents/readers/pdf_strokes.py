"""What a short stroke does to the text that it touches: it strikes it out, or makes a fraction of it."""

import bisect

from research_agent.documents.readers.lines import fraction
from research_agent.documents.readers.pdf_lines import Box, Glyph, make_line

_MAX_FRACTION_POINTS = 80


class Bands:
    """Finds glyphs by where their centres are."""

    def __init__(self, glyphs: list[Glyph]) -> None:
        self._placed = sorted((glyph.centre[1], glyph.centre[0], n) for n, glyph in enumerate(glyphs))

    def inside(self, box: Box) -> list[int]:
        first, last = bisect.bisect(self._placed, (box.bottom,)), bisect.bisect(self._placed, (box.top + 1e-6,))
        return sorted(n for _, x, n in self._placed[first:last] if box.left <= x <= box.right)


def without_struck(glyphs: list[Glyph], strokes: list[Box]) -> list[Glyph]:
    """A strike runs through the middle of its text and ends with it, unlike an underline or the grid of a chart."""
    bands = Bands(glyphs if strokes else [])
    struck: set[int] = set()
    for left, bottom, right, top in strokes:
        if right - left > top - bottom:
            y = (bottom + top) / 2
            near = bands.inside(Box(left, y - 10, right, y + 10))
            hit = [n for n in near if abs(glyphs[n].centre[1] - y) < 0.22 * glyphs[n].height]
            length, covered = right - left, sum(glyphs[n].right - glyphs[n].left for n in hit)
        else:
            x = (left + right) / 2
            near = bands.inside(Box(x - 3, bottom, x + 3, top))
            hit = [n for n in near if abs(glyphs[n].centre[0] - x) < 0.15 * (glyphs[n].right - glyphs[n].left)]
            # Only vertical writing is struck out downwards.
            hit = hit if len(hit) > 1 and hit[-1] - hit[0] < len(hit) else []
            length, covered = top - bottom, sum(glyphs[n].height for n in hit)
        if 0.7 * length < covered < 1.4 * length:
            struck.update(hit)
    # An invisible character keeps the place of each, so that their line is still one line.
    return [glyph._replace(text="\u200b") if n in struck else glyph for n, glyph in enumerate(glyphs)]


def with_fractions(glyphs: list[Glyph], strokes: list[Box]) -> list[Glyph]:
    """Text over and under a bar of its own width, in the middle of a line, becomes one glyph such as 3/4."""
    bars = [bar for bar in strokes if bar.top - bar.bottom < bar.right - bar.left < _MAX_FRACTION_POINTS]
    bands = Bands(glyphs if bars else [])
    changes: dict[int, Glyph | None] = {}
    for left, bottom, right, top in bars:
        y = (bottom + top) / 2
        near = [n for n in bands.inside(Box(left, y - 20, right, y + 20)) if glyphs[n].text.strip()]
        over = [n for n in near if 0 < glyphs[n].centre[1] - y < glyphs[n].height]
        under = [n for n in near if 0 < y - glyphs[n].centre[1] < glyphs[n].height]
        both = over + under
        if not over or not under or max(both) - min(both) > len(both) + 4:
            continue
        parts = [make_line([glyphs[n] for n in part]) for part in (over, under)]
        size = parts[0].size
        before = bands.inside(Box(left - 1.5 * size, y - 0.4 * size, left, y + 0.4 * size))
        beside = before[-1:] or bands.inside(Box(right, y - 0.4 * size, right + 1.5 * size, y + 0.4 * size))[:1]
        if beside and right - left - max(part.span.length for part in parts) < 0.6 * size:
            neighbour = glyphs[beside[0]]
            text = fraction(parts[0].text, parts[1].text, neighbour.text if before else "")
            changes |= dict.fromkeys(both)
            changes[min(both)] = Glyph(text, left, neighbour.bottom, right, neighbour.top, glyphs[min(both)].order)
    return [kept for n, glyph in enumerate(glyphs) if (kept := changes.get(n, glyph))]
