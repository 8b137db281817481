"""PowerPoint files: each slide that is shown, with its title, shapes, tables, charts and speaker's notes."""

from collections.abc import Iterator
from typing import Any

from research_agent.documents.readers import limits
from research_agent.documents.readers.drawings import graphic_lines, shape_lines
from research_agent.documents.readers.lines import body_line, heading_line, number_ranges, one_line, place_line
from research_agent.documents.readers.ooxml import Package, attribute, is_true, whole_number
from research_agent.documents.readers.xml_tree import tag
from research_agent.i18n import tr
from research_agent.types import Document

_SAME_COLUMN_EMU = 720_000  # 2 cm


def read_slides(package: Package, url: str) -> Document:
    root = package.part(package.main)
    size = root.find("{*}sldSz")
    width, height = (whole_number(attribute(size, side), 10**9) for side in ("cx", "cy"))
    entries = root.findall("{*}sldIdLst/{*}sldId")
    limits.check_count(len(entries), limits.MAX_SLIDES, tr("slides"))
    lines: list[str] = []
    hidden, pictures = [], []
    for number, entry in enumerate(entries, 1):
        part = package.target(package.main, entry)
        slide = package.part(part)
        if slide.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        shapes = [shape for tree in slide.iter("{*}spTree") for shape in _shapes(tree, (width, height))]
        found = list(_slide_lines(package, part, shapes))
        if all(line.startswith("# ") for line in found) and slide.find(".//{*}pic") is not None:
            pictures.append(number)
        for notes in package.related(part, "notesSlide")[:1]:
            spoken = [shape for shape in package.part(notes).iter("{*}sp") if _role(shape) == "body"]
            found += [body_line(line) for shape in spoken for line in shape_lines(shape)]
        lines += [place_line("slide", number), *found] if found else []
    unread = []
    if hidden:
        unread.append(tr("Hidden slides were not read: {slides}.", slides=number_ranges(hidden)))
    if pictures:
        unread.append(tr("Slides that are only pictures were not read: {slides}.", slides=number_ranges(pictures)))
    return Document(url, "", "\n".join(lines), notes=tuple(unread))


def _shapes(group: Any, size: tuple[int, int] | None) -> Iterator[Any]:
    """The shapes that can be seen, from the top down. A group stays together, in a space of its own."""
    placed = []
    top = left = 0
    for child in group:
        shape = child[0][0] if tag(child) == "AlternateContent" and len(child) and len(child[0]) else child
        if tag(shape) not in ("sp", "grpSp", "graphicFrame") or is_true(attribute(shape.find("*/{*}cNvPr"), "hidden")):
            continue
        # A shape that takes its place from the layout keeps its turn.
        if (frame := next(iter(shape.findall("{*}xfrm") or shape.findall("*/{*}xfrm")), None)) is not None:
            left, top = (whole_number(attribute(frame.find("{*}off"), axis)) for axis in "xy")
            width, height = (whole_number(attribute(frame.find("{*}ext"), side)) for side in ("cx", "cy"))
            if size and (left >= size[0] or top >= size[1] or left + width < 0 or top + height < 0):
                continue
        placed.append((top, left, shape))
    for *_, shape in _in_reading_order(placed):
        yield from _shapes(shape, None) if tag(shape) == "grpSp" else (shape,)


def _in_reading_order(placed: list[tuple[int, int, Any]]) -> list[tuple[int, int, Any]]:
    """The stored order is usually that of writing; one that was added above another goes first."""
    ordered: list[tuple[int, int, Any]] = []
    for top, left, shape in placed:
        recent = range(max(len(ordered) - 100, 0), len(ordered))
        below = (n for n in recent if ordered[n][0] > top and abs(ordered[n][1] - left) < _SAME_COLUMN_EMU)
        ordered.insert(next(below, len(ordered)), (top, left, shape))
    return ordered


def _slide_lines(package: Package, part: str, shapes: list[Any]) -> Iterator[str]:
    titles = [shape for shape in shapes if _role(shape) in ("title", "ctrTitle")]
    if title := one_line("\n".join(line for shape in titles for line in shape_lines(shape))):
        yield heading_line(title)
    for shape in shapes:
        if tag(shape) == "graphicFrame":
            yield from graphic_lines(package, part, shape)
        elif _role(shape) not in ("title", "ctrTitle", "sldNum"):
            yield from map(body_line, shape_lines(shape))


def _role(shape: Any) -> str:
    return attribute(shape.find("*/{*}nvPr/{*}ph"), "type")
