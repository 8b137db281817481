"""Cutting a document into passages that can be ranked and quoted."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from research_agent.documents.readers.lines import Row, head_lines, place_of, read_lines
from research_agent.text.sentences import split_sentences
from research_agent.types import Document, Passage

HEADING_SEPARATOR = " > "
# Sizes are UTF-8 bytes plus characters: 4 for a Japanese character and 2 for an English one.
_LONGEST = 500 * 4
_ENOUGH = 200 * 4
_TINY = 60 * 4
_MAX_HEADING_CHARS = 200
_QUESTION_ENDS = ("?", "？", "すか", "すか。")  # a question goes with the answer below it
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_DIVISION = re.compile(r"第 ?[\d一二三四五六七八九十]+ ?([編章節])\s[^。]{0,30}[^。\d)）]")  # not as contents list it


def split_passages(document: Document) -> list[Passage]:
    """All of the document's text in order.

    A passage is a paragraph, part of a long one, a run of short lines, or rows of a table after its title and header.
    """
    passages: list[Passage] = []
    paged = "\f" in document.text
    for page, place, headings, lines in sections(document.text):
        if len(headings) > 1 and headings[0] == document.title:
            headings = headings[1:]
        where = (HEADING_SEPARATOR.join(headings), page if paged else None)
        for _, run in groupby(lines, key=lambda line: isinstance(line, Row) and id(line.header)):
            alike = list(run)
            rows = [line for line in alike if isinstance(line, Row)]
            for text in _grouped_rows(rows) if rows else _grouped(map(str, alike)):
                passages.append(
                    Passage(document.url, document.title, text, *where, len(passages), place, document.published)
                )
    return passages


def sections(text: str) -> Iterator[tuple[int, str, list[str], list[str | Row]]]:
    """Each run of lines with its page, place and headings. A heading over nothing is itself text, to be found."""
    headings: dict[int, str] = {}
    for page, page_text in enumerate(text.split("\f"), 1):
        place = ""
        lines: list[str | Row] = []
        bare = 0  # the level of a heading that has nothing under it yet
        for line in [*read_lines(page_text), None]:
            level, heading = _heading(line) if isinstance(line, str) and len(line) <= _MAX_HEADING_CHARS else (0, "")
            new_place = place_of(line) if isinstance(line, str) else None
            if line is not None and not heading and not new_place:
                lines.append(line)
                continue
            if lines or (bare and level <= bare):
                yield page, place, list(headings.values()), lines or [headings[bare]]
            lines, bare = [], level
            if heading:
                headings = {above: title for above, title in headings.items() if above < level} | {level: heading}
            elif new_place == "OCR":
                place = f"{place.removesuffix('OCR').removesuffix(', ')}, OCR".removeprefix(", ")
            elif new_place:
                place, headings = new_place, {}


def _heading(line: str) -> tuple[int, str]:
    """Its level and text. Rules are often typed with no styles; their chapters rank below any marked heading."""
    if marked := _HEADING.fullmatch(line):
        return len(marked[1]), marked[2]
    division = _DIVISION.fullmatch(line)
    return (7 + "編章節".index(division[1]), line) if division else (0, "")


def _grouped_rows(rows: list[Row]) -> Iterator[str]:
    head = "\n".join(head_lines(rows[0].header, rows[0].caption))
    enough = max(_ENOUGH, _size(head))  # so that a wide header at most doubles the text
    group: list[str] = []
    total = 0
    for row in rows:
        size = _size(row.line)
        if group and (total >= enough or size > _LONGEST):
            yield "\n".join([head, *group])
            group, total = [], 0
        if size > _LONGEST:
            yield from _pieces(row.labelled)
        else:
            group.append(row.line)
            total += size
    if group:
        yield "\n".join([head, *group])


def _grouped(lines: Iterable[str]) -> Iterator[str]:
    group: list[str] = []
    total = 0
    for line in lines:
        for piece in _pieces(line):
            size = _size(piece)
            joins = total < _TINY or (size < _TINY and total < _ENOUGH)
            joins = joins and not (total >= _TINY and size < _TINY and piece.endswith(_QUESTION_ENDS))
            if group and not (joins and total + size <= _LONGEST):
                yield "\n".join(group)
                group, total = [], 0
            group.append(piece)
            total += size + 2
    if group:
        yield "\n".join(group)


def _pieces(paragraph: str) -> Iterator[str]:
    """A paragraph whole, or a long one in pieces of about equal size that end where sentences do."""
    size = _size(paragraph)
    if size <= _LONGEST:
        yield paragraph
        return
    longest = len(paragraph) * _LONGEST // size
    target = len(paragraph) // (size // _LONGEST + 1)
    start = previous = 0
    for end in _cuts(paragraph, longest):
        if previous > start and (end - start > longest or previous - start >= target):
            yield from filter(None, [paragraph[start:previous].strip()])
            start = previous
        previous = end
    yield from filter(None, [paragraph[start:].strip()])


def _cuts(paragraph: str, longest: int) -> Iterator[int]:
    """Where a paragraph may be cut: after each sentence, and at a comma or space of a far too long one."""
    start = 0
    for end in _sentence_ends(paragraph):
        while end - start > longest * 3 // 2:
            pauses = (paragraph.rfind(mark, start + longest // 2, start + longest) for mark in "。、，, ")
            start = next((pause + 1 for pause in pauses if pause > 0), start + longest)
            yield start
        start = end
        yield end


def _sentence_ends(paragraph: str) -> Iterator[int]:
    end = 0
    for sentence in split_sentences(paragraph):
        found = paragraph.find(sentence, end, end + len(sentence) + 100)
        if found >= 0:
            end = found + len(sentence)
            yield end
    yield len(paragraph)


def _size(text: str) -> int:
    return len(text) + len(text.encode(errors="replace"))
