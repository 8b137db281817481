"""Cutting a document into passages that can be ranked and quoted."""

import re
from collections.abc import Iterator

from research_agent.text.sentences import split_sentences
from research_agent.types import Document, Passage

# Sizes are UTF-8 bytes plus characters: 4 for a Japanese character and 2 for an English one.
_LONGEST = 500 * 4
_ENOUGH = 200 * 4
_TINY = 60 * 4
_MAX_HEADING_CHARS = 200
_HEADING = re.compile(r"#{1,6}[ \t]+(\S.*)")


def split_passages(document: Document) -> list[Passage]:
    """All of the document's text in order: a passage is a paragraph, part of a long one, or a run of short lines."""
    passages: list[Passage] = []
    heading = ""
    paged = "\f" in document.text
    for page, page_text in enumerate(document.text.split("\f"), 1):
        for title, lines in _sections(page_text):
            heading = title or heading
            for text in _grouped(lines):
                passages.append(
                    Passage(document.url, document.title, text, heading, page if paged else None, len(passages))
                )
    return passages


def _sections(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each heading with the lines under it. A heading over nothing is itself text, so that it can be found."""
    heading, level = "", 0
    lines: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        match = _HEADING.fullmatch(line) if len(line) <= _MAX_HEADING_CHARS else None
        if not match:
            lines.append(line)
            continue
        next_level = len(line) - len(line.lstrip("#"))
        if lines or next_level <= level:
            yield heading, lines or [heading]
        heading, level, lines = match[1], next_level, []
    if lines or heading:
        yield heading, lines or [heading]


def _grouped(lines: list[str]) -> Iterator[str]:
    group: list[str] = []
    total = 0
    for line in lines:
        for piece in _pieces(line):
            size = _size(piece)
            joins = total < _TINY or (size < _TINY and total < _ENOUGH)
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
