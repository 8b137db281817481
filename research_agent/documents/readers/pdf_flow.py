"""From the blocks of each page to the text of a document: headings, and what runs on from page to page."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import LIST_MARK, body_line, heading_line, rejoin
from research_agent.documents.readers.pdf_layout import Block
from research_agent.text.plain import squash

_MARGIN = 0.1  # of the page's height
_PAGE_NUMBER = re.compile(
    r"(?i)[-‐–—－(（ ]*(?:page |p\. ?)?\d{1,4}(?: ?(?:/|of) ?\d{1,4})? ?(?:ページ|頁)?[-‐–—－)） ]*"
)
_SENTENCE_END = re.compile(r"[。！？][」』）]*|[.!?．][\"')]*(?= [^a-z\d]|$)")
_BULLET = re.compile(r"[-–*・•●○◆◇▪▶►※]")
_MAX_HEADING_CHARS = 80
_HEADING_SCALE = 1.12


def page_texts(pages: list[list[Block]], outline: dict[str, int]) -> list[str]:
    """`outline` has the level of each bookmark, by its squashed title."""
    usual = _usual_size(pages)
    pages = list(_without_running_lines(pages, usual))
    for page, following in pairwise(pages):
        ending = [block for block in page if block.edge > _MARGIN and (block.grid or block.size > 0.9 * usual)]
        opening = [block for block in following if block.edge > _MARGIN or block.size >= usual]
        cut = [block for block in page[-1:] if block.is_cut_off] or ending[-1:]
        if cut and opening:
            _carry_over(cut[0], opening[0])
    titles = [page[0] for page in pages if page and _is_large(page[0], usual)]
    if len(titles) > max(0.7 * len(pages), 2):  # slides, whose titles are equals however they were shrunk to fit
        largest = max(title.size for title in titles)
        for title in titles:
            title.size = largest
    sizes = sorted({round(block.size) for page in pages for block in page if _is_large(block, usual)}, reverse=True)
    return ["\n".join(_lines(page, usual, sizes, outline)) for page in pages]


def _usual_size(pages: list[list[Block]]) -> float:
    amounts: Counter[float] = Counter()
    for page in pages:
        for block in page:
            amounts[round(block.size, 1)] += len(block.text) + sum(len(cell) for row in block.grid for cell in row) // 2
    return max(amounts, key=amounts.__getitem__, default=0)


def _without_running_lines(pages: list[list[Block]], usual: float) -> Iterator[list[Block]]:
    """Page numbers go, and a header or footer stays only where it first stands."""
    seen: dict[tuple[object, ...], int] = {}
    for number, page in enumerate(pages):
        kept = []
        for block in page:
            is_outer = block.edge < _MARGIN and block.size < _HEADING_SCALE * usual
            if len(page) > 1 and (is_outer or block.is_last) and _PAGE_NUMBER.fullmatch(block.text):
                continue
            keys = _running_keys(block.text, number) if is_outer else []
            if not any(0 < number - seen.get(key, number) <= 2 for key in keys):
                kept.append(block)
            seen |= dict.fromkeys(keys, number)
        yield kept or page


def _running_keys(text: str, page: int) -> list[tuple[object, ...]]:
    """Equal for lines that are the same, or differ in a number at their start or end that counts the pages."""
    counted = (re.fullmatch(pattern, text) for pattern in (r"()(\d{1,4})( .+)", r"(.+ )(\d{1,4})( ?(?:/|of) ?\d+|\W*)"))
    return [(text,), *((found[1], int(found[2]) - page, found[3]) for found in counted if found)]


def _carry_over(last: Block, first: Block) -> None:
    """A sentence is finished on the page where it starts, and a table that goes on gets its header again."""
    if last.grid and first.grid:
        is_aligned = all(abs(a - b) < 3 * last.size for a, b in zip(last.sides, first.sides, strict=True))
        kinds = [[any(map(str.isdigit, cell)) for cell in row] for row in (last.grid[0], last.grid[-1], first.grid[0])]
        is_data = kinds[2] == kinds[1] and first.grid[0][0] != last.grid[0][0]
        if is_aligned and is_data:
            depth = 2 if len(set(last.grid[0])) < len(last.grid[0]) and len(last.grid) > 2 else 1
            first.grid[:0] = last.grid[:depth]
    elif last.is_cut_off and abs(first.size - last.size) < 0.05 * last.size and not LIST_MARK.match(first.text):
        end = _SENTENCE_END.search(first.text)
        if end:
            last.text, first.text = rejoin([last.text, first.text[: end.end()]]), first.text[end.end() :].strip()


def _is_large(block: Block, usual: float) -> bool:
    text = block.text
    is_title = 1 < len(text) <= _MAX_HEADING_CHARS and text[-1] not in "。、,." and not _BULLET.match(text)
    return block.size >= _HEADING_SCALE * usual and is_title and not block.is_spread and any(map(str.isalpha, text))


def _lines(page: list[Block], usual: float, sizes: list[int], outline: dict[str, int]) -> Iterator[str]:
    for n, block in enumerate(page):
        level = outline.get(squash(block.text)) if outline and len(block.text) <= _MAX_HEADING_CHARS else None
        # Large lines in a row are the text of a poster or a slide.
        is_alone = all(abs(other.size - block.size) > 0.5 for other in page[max(n - 1, 0) : n] + page[n + 1 : n + 2])
        if block.grid:
            yield from table_lines(block.grid)
        elif level and block.edge >= _MARGIN * (block.size <= usual):
            yield heading_line(block.text, level)
        elif _is_large(block, usual) and is_alone:
            deepest = max(outline.values(), default=0)
            yield heading_line(block.text, deepest + sizes.index(round(block.size)) + 1)
        elif block.text:
            yield body_line(block.text)
