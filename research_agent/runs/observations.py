"""What a tool call leaves in the journal. They are stored flat, so a new field needs a default."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from research_agent.types import Claim, Evidence, Skipped, Source


@dataclass(frozen=True)
class Observation:
    """`text` is for the model, and the rest for the guards and the receipt."""

    text: str
    sources: list[Source] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # addresses that a search or a page supplied
    private: bool = False  # holds the user's own data


@dataclass(frozen=True)
class StockObservation(Observation):
    """`stock` has amounts by id, as the model now knows them. From a tool that writes, those are what it changed."""

    stock: dict[str, int | float] = field(default_factory=dict)


@dataclass(frozen=True)
class Deliverable(Observation):
    """`answer` is fit to show to the user as it stands. `notice` goes beside a model's retelling of its figures."""

    answer: str | None = None
    notice: str = ""


@dataclass(frozen=True)
class ReportObservation(Deliverable):
    evidence: list[Evidence] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    finish: bool = False  # the model said that this is the whole answer
    partial: bool = False  # did not find what was asked
    cut_short: str | None = None  # the budget that ended it; a resumed run does it again


def numbered(pages: Sequence[tuple[str, str]]) -> list[Source]:
    return [Source(n, url, title) for n, (url, title) in enumerate(pages, 1)]
