"""What a report is asked to be. It is stored with its run, so a new field needs a default."""

from dataclasses import dataclass, field

from research_agent.types import Depth, Language, SearchScope


@dataclass(frozen=True)
class ReportRequest:
    """With `urls`, only those pages are read. With `queries`, even none, no plan is asked for.

    `task` is the user's own wording, where an agent put the question in other words. `length` is in characters,
    `reader` says who reads the report and what for, and `outline` is Markdown whose headings become its sections.
    One that is `tabular` goes to a spreadsheet.
    """

    question: str
    urls: tuple[str, ...] = ()
    queries: tuple[str, ...] | None = None
    depth: Depth = "standard"
    language: Language | None = None
    length: int | None = None
    reader: str = ""
    scope: SearchScope = field(default_factory=SearchScope)
    plan_only: bool = False
    outline: str = ""
    task: str = ""
    tabular: bool = False
