"""A long document in parts, the most relevant first."""

from research_agent.documents.search.passages import split_passages
from research_agent.documents.search.ranking import rank_passages, shortlist
from research_agent.errors import ToolError
from research_agent.types import Document, Passage

_GAP = "…"


def excerpt(document: Document, query: str, part: int, size: int) -> tuple[str, int]:
    """Part `part` (from 1) of the document, of at most `size` characters, and the number of parts.

    Part 1 holds the opening and what fits `query` best; the later parts hold all the rest, in order.
    """
    parts = [document.text.replace("\f", "\n").strip()]
    if len(parts[0]) > size:
        parts = _parts(document, query, max(size, 1))
    if not 1 <= part <= len(parts):
        raise ToolError(f"There is no part {part}: the parts of this document are 1 to {len(parts)}.")
    return parts[part - 1], len(parts)


def _parts(document: Document, query: str, size: int) -> list[str]:
    passages = split_passages(document)
    ranked = rank_passages(query, shortlist(query, passages))
    chosen: set[int] = set()
    room = size
    # The best passage goes before the opening, in case only one fits; spare room continues the opening.
    for passage in [*ranked[:1], *passages[:1], *ranked[1:], *passages[1:]] if ranked else []:
        cost = len(_shown(passage, None)) + 1
        if passage.position not in chosen and cost <= room:
            chosen.add(passage.position)
            room -= cost
    first = [passage for passage in passages if passage.position in chosen]
    rest = [passage for passage in passages if passage.position not in chosen]
    if ranked and ranked[0].position not in chosen:  # `size` is less than one passage
        first, rest = [ranked[0]], [passage for passage in passages if passage is not ranked[0]]
    return _packed(first, size) + _packed(rest, size) or [""]


def _packed(passages: list[Passage], size: int) -> list[str]:
    parts: list[str] = []
    previous = None
    for passage in passages:
        text = _shown(passage, previous)
        if parts and len(parts[-1]) + 1 + len(text) <= size:
            parts[-1] += "\n" + text
        else:
            text = _shown(passage, None).removeprefix(f"{_GAP}\n")
            parts += [text[start : start + size] for start in range(0, len(text), size)]
        previous = passage
    return parts


def _shown(passage: Passage, previous: Passage | None) -> str:
    """A passage after what the reader needs to place it: a mark for skipped text, its page, its headings."""
    lines = []
    if passage.position != (previous.position + 1 if previous else 0):
        lines.append(_GAP)
    if passage.page and not (previous and previous.page == passage.page):
        lines.append(f"[page {passage.page}]")
    if passage.place and not (previous and (previous.page, previous.place) == (passage.page, passage.place)):
        lines.append(f"[{passage.place}]")
    if passage.heading not in ("", passage.text) and not (previous and previous.heading == passage.heading):
        lines.append(f"# {passage.heading}")
    return "\n".join([*lines, passage.text])
