"""A finished report, before it is given a file format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from research_agent.types import Claim, Evidence, Language, Skipped, Source, Status


@dataclass(frozen=True)
class Sentence:
    """A claim as it stands in the body. `sources` are `Source.n`, and `page` is where a PDF has the quote."""

    claim: Claim
    sources: tuple[int, ...] = ()
    page: int | None = None


@dataclass(frozen=True)
class Block:
    """A heading, which has `text` and a `level` of 2 or 3, or a paragraph or list item, which has `sentences`."""

    kind: Literal["heading", "paragraph", "item"]
    text: str = ""
    level: int = 2
    sentences: tuple[Sentence, ...] = ()


@dataclass(frozen=True)
class Report:
    """`sources` are all that were read, `evidence` is best first, and `notices` are what a reader must know first."""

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


def sentences_of(body: Sequence[Block]) -> list[Sentence]:
    return [sentence for block in body for sentence in block.sentences]


def without_empty_sections(body: Sequence[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in reversed(body):
        if block.kind != "heading" or (kept and (kept[-1].kind != "heading" or kept[-1].level > block.level)):
            kept.append(block)
    return kept[::-1]
