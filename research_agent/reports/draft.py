"""A model's draft as claims to check and then as a body, in which only what was read can be cited."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from research_agent.citations.claims import Cited, Position, claims_by_block, unmarked
from research_agent.citations.markdown import Element, Span, parse_report
from research_agent.reports.prose import without_citations
from research_agent.reports.report import Block, Cell, Sentence, without_empty_sections
from research_agent.text.plain import squash
from research_agent.types import Claim, Passage

_WRAPPED = re.compile(r"\A\s*```(?:markdown|md)?\n(.*?)(?:\n```\s*)?\Z", re.DOTALL)
_BOLD_LINE = re.compile(r"^\*\*([^*\n。.\[]{1,40})\*\*[:：]? *$", re.MULTILINE)
# Small models copy the frame of their prompt.
_ECHO = re.compile(r"</?sources>|^(?:今日の日付|質問|Today|Question): [^\n\[]*$", re.MULTILINE)
_NUMBER = re.compile(r"\d+")
_SECTION_NUMBER = re.compile(r"^\d{1,2}(?:\.\d{1,2})*[.)． ] ?")
_LABEL_CHARS = 40
# "3 reasons" counts what follows it.
_SMALL_COUNTS = set("23456789")


@dataclass(frozen=True)
class ParsedDraft:
    title: str
    blocks: list[tuple[Element, dict[Position, Cited]]]
    passages: Sequence[Passage]
    numbers: Mapping[str, int]

    @property
    def claims(self) -> list[Cited]:
        return [cited for _, own in self.blocks for cited in own.values()]

    def body(self, outcomes: Mapping[Cited, tuple[Cited, Claim] | None]) -> list[Block]:
        """`outcomes` has the final wording and the verdict of each of `claims`, or None if it was withdrawn."""
        blocks = []
        for element, own in self.blocks:
            kept = {at: outcome for at, cited in own.items() if (outcome := outcomes[cited])}
            if element.kind == "table":
                cells = {at: Cell(new.cell[2], self._sentence(claim)) for at, (new, claim) in kept.items() if new.cell}
                blocks += _table(element, dict.fromkeys(own, Cell("—")) | cells)
            elif kept and element.kind != "code":
                blocks.append(Block(element.kind, sentences=tuple(self._sentence(claim) for _, claim in kept.values())))
            elif element.kind == "heading":
                blocks.append(Block("heading", element.sentences[0].text, max(element.level, 2)))
        return without_empty_sections(blocks)

    def _sentence(self, claim: Claim) -> Sentence:
        parts = claim.quote.split(" … ") if claim.quote else []
        holders = (p for part in parts for p in self.passages if p.url == claim.url and part in p.text)
        sources = tuple(self.numbers[url] for url in claim.urls if url in self.numbers)
        holder = next(holders, None)
        return Sentence(claim, sources, holder.page, holder.place) if holder else Sentence(claim, sources)


def read_draft(draft: str, question: str, passages: Sequence[Passage], numbers: Mapping[str, int]) -> ParsedDraft:
    urls = {n: url for url, n in numbers.items()}
    known = _numbers(question + "".join(f" {p.title} {p.heading} {p.published} {p.text}" for p in passages))

    def resolved(span: Span) -> Span:
        targets = [*(urls[n] for n in span.numbers if n in urls), *(url for url in span.urls if url in numbers)]
        return Span(without_citations(span.text), span.numbers, tuple(dict.fromkeys(targets)))

    title = ""
    elements: list[Element] = []
    draft = _BOLD_LINE.sub(r"## \1", _ECHO.sub("", _WRAPPED.sub(r"\1", draft)))
    for n, block in enumerate(parse_report(draft).blocks):
        sentences = [span for span in map(resolved, block.sentences) if span.text or block.rows]
        if not sentences or block.kind == "code":
            continue
        if not _is_heading(block):
            elements.append(replace(block, sentences=sentences, rows=[[*map(resolved, row)] for row in block.rows]))
            continue
        heading = sentences[0].text.rstrip(":：")
        # Nothing checks a heading, so it may not bring a figure of its own.
        if _numbers(_SECTION_NUMBER.sub("", heading)) <= known | _SMALL_COUNTS:
            if not n and block.level == 1:
                title = heading
            elif squash(heading) != squash(question):
                elements.append(Element("heading", 3 if block.level > 2 else 2, [Span(heading)]))
    return ParsedDraft(title, list(zip(elements, claims_by_block(elements), strict=True)), passages, numbers)


def _table(table: Element, checked: Mapping[Position, Cell]) -> list[Block]:
    header, *rows = table.rows
    # A column of citations alone is left out: each cell now has its own.
    columns = [n for n in range(len(header)) if any(row[n].text for row in rows)]
    cells = [tuple(checked.get((r, n), Cell(unmarked(row[n].text))) for n in columns) for r, row in enumerate(rows, 1)]
    return [Block("table", header=tuple(header[n].text for n in columns), rows=tuple(cells))] if columns else []


def _is_heading(block: Element) -> bool:
    """Small models also write a heading as a short line that ends in a colon."""
    first = block.sentences[0]
    is_label = len(first.text) <= _LABEL_CHARS and first.text.endswith((":", "：")) and not first.numbers
    return block.kind == "heading" or (block.kind == "paragraph" and len(block.sentences) == 1 and is_label)


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(unicodedata.normalize("NFKC", text)))
