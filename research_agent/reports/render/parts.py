"""What every format shows, as plain strings."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from research_agent.reports.report import Block, Cell, Report, Sentence, sentences_of
from research_agent.text.plain import printable, shorten, squash
from research_agent.text.report_words import TAGS, WORDING, Wording
from research_agent.types import Claim, Source

TITLE_CHARS = 200
_CONTENTS_HEADINGS = 4
_CONTENTS_WIDTH = 4000  # about two pages
_ENCODED_LETTERS = re.compile("%E[3-9](?:%[89AB][0-9A-F]){2}", re.IGNORECASE)


class Reference(NamedTuple):
    """A line of the source list. `details` is like " (maff.go.jp, 2026-03-09, p. 2, 5)", or empty."""

    n: int
    title: str
    url: str
    details: str


class Shown(NamedTuple):
    """A sentence or cell as the reader sees it: `mark`, `text`, the numbers of its sources, then `tag`."""

    text: str
    mark: str = ""
    tag: str = ""
    sentence: Sentence | None = None

    @property
    def citations(self) -> str:
        return "".join(f"[{n}]" for n in sorted(self.sentence.sources)) if self.sentence else ""


class Proof(NamedTuple):
    """An entry of the appendix. `where` is like "[1] Title (p. 3)", and `quote` is empty if it only repeats `text`."""

    number: int
    text: str
    verdict: str
    quote: str
    where: str

    @property
    def basis(self) -> str:
        return " — ".join(filter(None, [self.where, self.verdict]))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def width_of(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def legible(url: str) -> str:
    """`url` as a browser shows it, with its Japanese letters decoded."""
    return _ENCODED_LETTERS.sub(lambda found: text if (text := unquote(found[0])).isalnum() else found[0], url)


def title_of(report: Report) -> str:
    only_source = report.sources[0].title if len(report.sources) == 1 else ""
    titles = (report.title, report.question, only_source, WORDING[report.language].untitled)
    return shorten(next(filter(None, map(one_line, titles))), TITLE_CHARS)


def shown(sentence: Sentence, words: Wording) -> Shown:
    claim = sentence.claim
    if sentence.is_exempt:
        return Shown(one_line(claim.text), sentence=sentence)
    if not _states_a_fact(claim):
        return Shown(one_line(claim.text), tag=TAGS[claim.kind], sentence=sentence)
    return Shown(one_line(claim.text), "" if claim.verdict == "supported" else words.mark, sentence=sentence)


def grid(table: Block, words: Wording) -> list[list[Shown]]:
    """The header and the rows, all of one length."""

    def show(cell: Cell) -> Shown:
        if not cell.sentence:
            return Shown(one_line(cell.text))
        whole = shown(cell.sentence, words)
        # A cell that says "not given" needs no tag that says so too.
        return whole._replace(text=one_line(cell.text), tag="" if cell.sentence.claim.kind == "gap" else whole.tag)

    rows = [[Shown(one_line(name)) for name in table.header], *([show(cell) for cell in row] for row in table.rows)]
    columns = max(map(len, rows))
    return [row + [Shown("")] * (columns - len(row)) for row in rows]


def contents(report: Report) -> list[tuple[int, Block]]:
    """The headings with their places in the body; none for a short report. They follow the opening summary."""
    headings = [(place, block) for place, block in enumerate(report.body) if block.kind == "heading"]
    width = sum(width_of(sentence.claim.text) for sentence in sentences_of(report.body))
    return headings if len(headings) >= _CONTENTS_HEADINGS and width >= _CONTENTS_WIDTH else []


def references(report: Report, *, sites: bool = True) -> list[Reference]:
    """The sources that the body cites. Where addresses are printed, `sites` would only repeat them."""
    quoting: dict[int, list[Sentence]] = defaultdict(list)
    for sentence in sentences_of(report.body):
        for n in sentence.sources:
            quoting[n] += [sentence] if n == sentence.sources[0] else []
    undated = WORDING[report.language].undated if report.scope.since else ""
    return [
        Reference(
            source.n,
            "" if _only_names_the_file(source) else shorten(one_line(source.title), TITLE_CHARS),
            printable(source.url).replace("\n", " "),
            _bracketed([_site_of(source.url) * sites, source.published or undated, *_places(quoting[source.n])]),
        )
        for source in sorted(report.sources, key=lambda source: source.n)
        if source.n in quoting
    ]


def separator(title: str, url: str) -> str:
    """A file's name may hold spaces, so a space alone would not show where the title ends."""
    return "" if not title else " " if is_web_address(url) else " — "


def skipped_lines(report: Report, *, was_read: bool | None = None) -> list[str]:
    lines = [
        (one_line(each.url), one_line(each.reason)) for each in report.skipped if was_read in (None, each.was_read)
    ]
    return [reason if url in reason else f"{url}: {reason}" for url, reason in lines]


def skipped_lists(report: Report) -> dict[str, list[str]]:
    """By heading: what was not read, and what was read only in part."""
    words = WORDING[report.language]
    lists = {words.skipped: skipped_lines(report, was_read=False), words.caveats: skipped_lines(report, was_read=True)}
    return {heading: lines for heading, lines in lists.items() if lines}


def how_checked(claim: Claim, words: Wording) -> str:
    if not _states_a_fact(claim):
        return words.inference if claim.kind == "inference" else words.gap
    if claim.verdict != "supported":
        return words.mark.strip("【】() ")
    way = _ways(words).get(claim.checked_by or "", "")
    return words.comma.join(filter(None, [words.calculated if claim.kind == "calculation" else "", way]))


def proofs(report: Report) -> dict[Sentence, Proof]:
    """What each statement of fact rests on. A report of quotations is its own proof."""
    words = WORDING[report.language]
    names = {each.n: each.title or each.url for each in references(report)}
    facts = dict.fromkeys(
        each for each in sentences_of(report.body) if _states_a_fact(each.claim) and not each.is_exempt
    )
    found = {}
    for number, sentence in enumerate([] if _is_quotations(report) else facts, 1):
        claim = sentence.claim
        quote, verdict = one_line(claim.quote or ""), how_checked(claim, words)
        if claim.verdict != "supported":
            verdict = f"{verdict}: {one_line(claim.reason or words.no_quote)}"
        cited = [f"[{n}] {names.get(n, '')}" for n in sentence.sources]
        cited[:1] = [first + _bracketed(_places([sentence])) for first in cited[:1]]
        text = one_line(claim.text)
        found[sentence] = Proof(number, text, verdict, "" if squash(quote) == squash(text) else quote, " ".join(cited))
    return found


def tally(report: Report) -> str:
    """The closing line: how many statements were checked and how, and what the marks mean."""
    if not report.claims:
        return ""
    words = WORDING[report.language]
    facts = [claim for claim in report.claims if _states_a_fact(claim)]
    supported = Counter[str](claim.checked_by or "" for claim in facts if claim.verdict == "supported")
    lines = [words.written.format(date=report.date)]
    if _is_quotations(report):
        lines.append(words.quotations.format(total=len(facts)))
    elif facts:
        ways = words.comma.join(f"{name}: {supported[way]}" for way, name in _ways(words).items() if supported[way])
        ways = ways and (f"（{ways}）" if report.language == "ja" else f" ({ways})")
        lines.append(words.tally.format(total=len(facts), supported=supported.total(), ways=ways))
    if supported.total() < len(facts):
        lines.append(words.marked)
    kinds = {claim.kind for claim in report.claims if not _states_a_fact(claim)}
    lines += [legend for kind, legend in (("inference", words.inferred), ("gap", words.not_covered)) if kind in kinds]
    if by_hand := sum(sentence.is_exempt for sentence in sentences_of(report.body)):
        lines.append(words.by_hand.format(total=by_hand))
    return words.space.join(lines)


def _states_a_fact(claim: Claim) -> bool:
    return claim.kind not in ("inference", "gap") or claim.verdict != "uncited"


def _is_quotations(report: Report) -> bool:
    return all(claim.checked_by == "copy" and claim.verdict == "supported" for claim in report.claims)


def _ways(words: Wording) -> dict[str, str]:
    return {"copy": words.by_copy, "model": words.by_model, "rules": words.by_rules}


def _places(sentences: Sequence[Sentence]) -> list[str]:
    pages = sorted({sentence.page for sentence in sentences if sentence.page})
    named = dict.fromkeys(one_line(sentence.place) for sentence in sentences)
    return [f"p. {', '.join(map(str, pages))}" if pages else "", *named]


def _bracketed(details: Iterable[str]) -> str:
    text = ", ".join(filter(None, details))
    return f" ({text})" if text else ""


def _site_of(url: str) -> str:
    try:
        return one_line(urlsplit(url).hostname or "").removeprefix("www.") if is_web_address(url) else ""
    except ValueError:
        return ""


def _only_names_the_file(source: Source) -> bool:
    path = PurePath(source.url)
    return source.title == source.url or (not is_web_address(source.url) and source.title in (path.name, path.stem))
