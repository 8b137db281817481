"""What every format shows, as plain strings."""

from collections import defaultdict
from pathlib import PurePath
from typing import NamedTuple

from research_agent.reports.report import Report, Sentence, sentences_of
from research_agent.text.plain import printable, shorten
from research_agent.text.report_words import WORDING
from research_agent.types import Source

TITLE_CHARS = 200


class Reference(NamedTuple):
    """A line of the source list. `pages` is like " (p. 2, 5)", or empty."""

    n: int
    title: str
    url: str
    pages: str


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def title_of(report: Report) -> str:
    fallback = report.sources[0].title if len(report.sources) == 1 else ""
    return shorten(one_line(report.question) or one_line(fallback) or WORDING[report.language].untitled, TITLE_CHARS)


def mark_of(sentence: Sentence, report: Report) -> str:
    return "" if sentence.claim.verdict == "supported" else WORDING[report.language].mark


def references(report: Report) -> list[Reference]:
    """The sources that the body cites."""
    pages: dict[int, set[int]] = defaultdict(set)
    for sentence in sentences_of(report.body):
        for n in sentence.sources:
            pages[n].update([sentence.page] if sentence.page and n == sentence.sources[0] else [])
    return [
        Reference(
            source.n,
            "" if _only_names_the_file(source) else shorten(one_line(source.title), TITLE_CHARS),
            printable(source.url).replace("\n", " "),
            f" (p. {', '.join(map(str, sorted(pages[source.n])))})" if pages[source.n] else "",
        )
        for source in report.sources
        if source.n in pages
    ]


def separator(title: str, url: str) -> str:
    """A file's name may hold spaces, so a space alone would not show where the title ends."""
    return "" if not title else " " if is_web_address(url) else " — "


def _only_names_the_file(source: Source) -> bool:
    path = PurePath(source.url)
    return source.title == source.url or (not is_web_address(source.url) and source.title in (path.name, path.stem))


def skipped_lines(report: Report) -> list[str]:
    lines = [(one_line(item.url), one_line(item.reason)) for item in report.skipped]
    return [reason if url in reason else f"{url}: {reason}" for url, reason in lines]


def tally(report: Report) -> str:
    """The closing line: how many sentences were verified, and what the mark means."""
    if not report.claims:
        return ""
    words = WORDING[report.language]
    supported = sum(claim.verdict == "supported" for claim in report.claims)
    line = words.tally.format(date=report.date, total=len(report.claims), supported=supported)
    return line if supported == len(report.claims) else line + words.space + words.marked
