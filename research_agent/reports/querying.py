"""SQL over the tables among a report's sources, for what no passage shows: a total, a count, the top five."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from research_agent.documents.readers.lines import has_table
from research_agent.errors import ToolError
from research_agent.reports import instructions
from research_agent.reports.gather import Findings
from research_agent.reports.prompt import as_data
from research_agent.reports.steps import ReportSteps
from research_agent.text.plain import shorten
from research_agent.types import Passage

if TYPE_CHECKING:
    from research_agent.documents.tables.database import Tables

_PASSAGES_CONSIDERED = 20
_MOST_QUERIES = 5
_QUERY_CHARS_SHOWN = 300
_SQL = re.compile(r"\s*(?:SELECT\b.*\bFROM\b.*\bt\d|WITH\b.*\bSELECT\b)", re.IGNORECASE | re.DOTALL)


def is_sql(text: str) -> bool:
    return bool(_SQL.match(text))


class TableQueries:
    """A result becomes a passage of the source that it was read from, and its place there is the query."""

    def __init__(self, steps: ReportSteps) -> None:
        self._steps = steps
        self._tables: Tables | None = None
        self._outcomes: dict[str, str] = {}

    def offer(self, question: str, best: Sequence[Passage], findings: Findings, chars: int) -> str:
        """What tells the model of the tables that the best passages are from; nothing if there are none."""
        urls = dict.fromkeys(passage.url for passage in best[:_PASSAGES_CONSIDERED] if has_table(passage.text))
        if not urls:
            return ""
        from research_agent.documents.tables.database import Tables

        self._tables = self._tables or Tables()
        for url in urls:
            self._tables.add(findings.pages.get(url) or self._steps.local_document(url))
        described = self._tables.describe(question, chars)
        tried = [f"Already run: {shorten(sql, _QUERY_CHARS_SHOWN)} -> {how}" for sql, how in self._outcomes.items()]
        return instructions.MAY_QUERY.format(tables=as_data("\n".join([described, *tried]))) if described else ""

    def untried(self, asked: Sequence[str]) -> list[str]:
        fresh = [sql for sql in dict.fromkeys(asked) if is_sql(sql) and sql not in self._outcomes]
        return fresh[:_MOST_QUERIES] if self._tables else []

    def run(self, sql: str, findings: Findings) -> None:
        assert self._tables is not None
        try:
            found = self._steps.query(sql, self._tables.query)
        except ToolError as error:
            self._outcomes[sql] = str(error)
            return
        self._outcomes[sql] = "its result is among the sources."
        for passage in found:
            place = ", ".join(filter(None, [passage.place, f"SQL: {' '.join(sql.split())}"]))
            findings.results.append(replace(passage, place=place, position=-1 - len(findings.results)))

    def close(self) -> None:
        if self._tables is not None:
            self._tables.close()
