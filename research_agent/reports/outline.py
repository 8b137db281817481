"""A report's outline, in the Markdown that the model plans in, `--plan-only` prints and `--outline` reads."""

import re
import unicodedata
from dataclasses import dataclass

from research_agent.reports.report import Block, Report
from research_agent.types import Language

MAX_SECTIONS = 12
_HEADING = re.compile(r" {0,3}([#＃]{1,6})[\s*]*([^\s#＃*].*)")
_SEARCH = re.compile(r"[-* ]*(?:search(?:es)?|検索)\s*[:：](.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Section:
    """`notes` say what belongs in it, and `queries` what to search for."""

    heading: str
    notes: str = ""
    queries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outline:
    title: str = ""
    sections: tuple[Section, ...] = ()

    def as_markdown(self, *, with_queries: bool = True) -> str:
        parts = [f"# {self.title}"] if self.title else []
        for section in self.sections:
            search = f"Search: {'; '.join(section.queries)}" if with_queries and section.queries else ""
            parts.append("\n".join(filter(None, [f"## {section.heading}", section.notes, search])))
        return "\n\n".join(parts)

    def as_report(self, question: str, language: Language, today: str) -> Report:
        """The result of `--plan-only`: one block, whose text is the outline."""
        return Report(question, "done", language, today, [Block("paragraph", self.as_markdown())], title=self.title)


def read_outline(markdown: str) -> Outline:
    """A first heading above all the others is the title. Deeper headings are notes of their section."""
    lines = [line for line in unicodedata.normalize("NFC", markdown).splitlines() if not line.startswith("```")]
    headings = {
        n: (len(found[1]), found[2].rstrip("#* \t　"))
        for n, line in enumerate(lines)
        if (found := _HEADING.fullmatch(line))
    }
    levels, title = [level for level, _ in headings.values()], ""
    if len(levels) > 1 and levels[0] < min(levels[1:]):
        _, title = headings.pop(min(headings))
    top = min((level for level, _ in headings.values()), default=0)
    starts = [n for n, (level, _) in headings.items() if level == top]
    ends = [*starts[1:], len(lines)]
    return Outline(title, tuple(_section(headings[a][1], lines[a + 1 : b]) for a, b in zip(starts, ends, strict=False)))


def _section(heading: str, lines: list[str]) -> Section:
    notes: list[str] = []
    queries: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if search := _SEARCH.fullmatch(line):
            queries += filter(None, map(str.strip, re.split("[;；]", search[1])))
        else:
            notes.append(line)
    return Section(heading, "\n".join(notes), tuple(queries))
