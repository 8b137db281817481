"""The small records that the layers pass to each other."""

from dataclasses import dataclass, field
from typing import Any, Literal

from research_agent.choices import EFFORTS as EFFORTS
from research_agent.choices import STYLES as STYLES
from research_agent.choices import Depth as Depth
from research_agent.choices import Language as Language

Status = Literal["done", "partial", "failed"]
Verdict = Literal["supported", "unsupported", "unreadable", "uncited"]
ClaimKind = Literal["fact", "calculation", "inference", "gap"]
CheckedBy = Literal["copy", "model", "rules"]


@dataclass(frozen=True)
class Hit:
    """One search result."""

    title: str
    url: str
    snippet: str


@dataclass(frozen=True)
class SearchScope:
    """The sources that a report may use: hosts with their subdomains, and the earliest ISO date. Exclusion wins."""

    sites: tuple[str, ...] = ()
    excluded_sites: tuple[str, ...] = ()
    since: str | None = None


@dataclass(frozen=True)
class Document:
    """The main text of a page or file.

    `text` has one paragraph a line, headings start with "#", and a form feed separates the pages of a PDF.
    `url` is a path for a local file. `published` is an ISO date. `notes` tell the user what was not read.
    """

    url: str
    title: str
    text: str
    links: tuple[str, ...] = ()
    published: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Passage:
    """A stretch of a document's own text. `position` is its place in the document, from 0.

    `heading` holds every heading above it. `place` names its sheet or slide, as `page` does its page of a PDF.
    """

    url: str
    title: str
    text: str
    heading: str = ""
    page: int | None = None
    position: int = 0
    place: str = ""
    published: str | None = None


@dataclass(frozen=True)
class Skipped:
    """A page or file that could not be read; or, if it `was_read`, what was left out of it or may be wrong."""

    url: str
    reason: str
    was_read: bool = False


@dataclass(frozen=True)
class Source:
    """A page or file that was really read."""

    n: int
    url: str
    title: str
    published: str | None = None


@dataclass(frozen=True)
class Evidence:
    """A passage that a report rests on; `source` is a `Source.n`."""

    source: int
    text: str


@dataclass(frozen=True)
class Claim:
    """A sentence of a report and the result of checking it. `reason` says why it is not supported.

    `urls` are all the sources that it rests on, and `url` is the first. An inference or a gap is `uncited`.
    """

    text: str
    verdict: Verdict
    url: str | None = None
    quote: str | None = None
    reason: str | None = None
    urls: tuple[str, ...] = ()
    kind: ClaimKind = "fact"
    checked_by: CheckedBy | None = None

    def __post_init__(self) -> None:
        if self.url and not self.urls:
            object.__setattr__(self, "urls", (self.url,))


@dataclass(frozen=True)
class ToolStep:
    """A tool call that was started."""

    tool: str
    args: dict[str, Any]
    ok: bool


@dataclass(frozen=True)
class Usage:
    """What the model was paid. `cost_usd` is None when its price is unknown."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0


@dataclass(frozen=True)
class Ending:
    """How a run ended; the rest of its result is in its steps."""

    status: Status
    answer: str
    error: str | None = None
    exit_code: int = 0
    claims: list[Claim] = field(default_factory=list)
    can_resume: bool = False  # a budget, an outage or Ctrl-C ended it, so a resume would take it further
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Result:
    """What a run did. All but `answer` is written by code, from what happened."""

    status: Status
    answer: str
    run_id: str
    steps: list[ToolStep] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    usage: Usage = Usage()
    skipped: list[Skipped] = field(default_factory=list)
    pantry_changes: list[str] = field(default_factory=list)
    error: str | None = None
    exit_code: int = 0
    can_resume: bool = False
    replaced: list[str] = field(default_factory=list)  # those of `files` whose old content `runs undo` brings back
    choices: list[str] = field(default_factory=list)  # replies to offer, where the answer asks back
