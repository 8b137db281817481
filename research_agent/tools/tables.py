"""SQL over the tables in the user's documents and in the pages that were read."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.runs.observations import Observation
from research_agent.text.plain import shorten
from research_agent.threads import once
from research_agent.tools.base import Effect, as_data, tool
from research_agent.tools.viewer import Viewer
from research_agent.types import Source

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex
    from research_agent.documents.tables.database import Tables


@dataclass
class TableTools:
    index: "LocalIndex | None"
    viewer: Viewer

    def _choices(self) -> dict[str, list[str]]:
        return {} if self.index or self.viewer.pages else {"sql": []}

    @tool(Effect.READ, choices=_choices, varies=True)
    def query_tables(self, sql: str = "") -> Observation:
        """Run a SELECT on the tables of the user's documents and of pages read. With no sql, list the tables."""
        tables = self._tables()
        for page in list(self.viewer.pages.values()):
            tables.add(page)
        if not len(tables):
            raise ToolError("There are no tables yet. Read a page or file that has one first.")
        if not sql.strip():
            listed = as_data(tables.describe(self.viewer.task, self.viewer.room()), "tables")
            return Observation(listed, private=self.index is not None)
        try:
            results = tables.query(sql)
        except ToolError as error:
            raise ToolError(f"{error} Call query_tables with no sql for the tables and their columns.") from error
        for result in results:  # so that an answer that cites the file is checked against the result too
            pages = self.viewer.pages
            page = pages[result.url] if result.url in pages or not self.index else self.index.document(result.url)
            pages[result.url] = replace(page, text=f"{page.text}\n{result.text}")
        return Observation(
            as_data(shorten(results[0].text, self.viewer.room()), ", ".join(result.url for result in results)),
            sources=[Source(n, result.url, result.title, result.published) for n, result in enumerate(results, 1)],
            private=any(not result.url.startswith(("http://", "https://")) for result in results),
        )

    @once
    def _tables(self) -> "Tables":
        from research_agent.documents.tables.database import Tables

        return Tables(self.index.documents_with_tables(self.viewer.task) if self.index else ())
