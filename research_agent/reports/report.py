"""A finished report, before it is given a file format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from research_agent.types import Claim, Evidence, Language, SearchScope, Skipped, Source, Status


@dataclass(frozen=True)
class Sentence:
    """A claim as it stands in the body. `sources` are `Source.n`, and `page` is where a PDF has the quote.

    `as_typed` is the Markdown of a sentence that the user wrote by hand, which is checked only if it cites a source.
    """

    claim: Claim
    sources: tuple[int, ...] = ()
    page: int | None = None
    place: str = ""  # a sheet or slide, or "OCR"
    as_typed: str = ""

    @property
    def is_exempt(self) -> bool:
        return bool(self.as_typed) and self.claim.verdict == "uncited" and not self.sources


@dataclass(frozen=True)
class Cell:
    """`text` is what the cell shows. Its claim reads it with the row's and the column's headings."""

    text: str
    sentence: Sentence | None = None


@dataclass(frozen=True)
class Block:
    """A heading has `text` and a `level` of 2 or 3, a table a `header` and `rows`, and the rest `sentences`."""

    kind: Literal["heading", "paragraph", "item", "numbered", "table"]
    text: str = ""
    level: int = 2
    sentences: tuple[Sentence, ...] = ()
    header: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()


@dataclass(frozen=True)
class Report:
    """`sources` are all that were read, `evidence` is best first, and `notices` are what a reader must know first.

    The JSON format is these fields, so add to them only.
    """

    question: str
    status: Status
    language: Language = "ja"
    date: str = ""
    body: list[Block] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    title: str = ""
    scope: SearchScope = field(default_factory=SearchScope)
    typed_headings: list[str] = field(default_factory=list)  # by the user, the title included


def sentences_of(body: Sequence[Block]) -> list[Sentence]:
    return [
        sentence
        for block in body
        for sentence in (*block.sentences, *(cell.sentence for row in block.rows for cell in row))
        if sentence
    ]


def without_empty_sections(body: Sequence[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in reversed(body):
        if block.kind != "heading" or (kept and (kept[-1].kind != "heading" or kept[-1].level > block.level)):
            kept.append(block)
    return kept[::-1]
