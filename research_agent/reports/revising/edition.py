"""A saved report as it now stands: its title and body, and which of that the user wrote or removed by hand."""

import re
from dataclasses import dataclass, field

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.reports.render import parts, render_file
from research_agent.reports.render.text import as_markdown
from research_agent.reports.report import Report, sentences_of
from research_agent.reports.revising.readback import read_back
from research_agent.reports.revising.units import Unit, key_of, units_of
from research_agent.text.report_words import WORDING

_LINE_START = re.compile(r"\s*(?:[#>■-]+|\d+\.)?\s*")
_SOURCE_LINE = re.compile(r"\[\d{1,4}\] ")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_RULE = re.compile(r"=+|-+")


@dataclass(frozen=True)
class Edition:
    """`by_hand` are places in `units`, and `removed` the keys of the sentences that the user took out."""

    units: list[Unit]
    by_hand: list[int] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def read_edition(markdown: str, report: Report, extension: str, *, is_untouched: bool) -> Edition:
    """`markdown` is read back from a file of that `extension`, to which `report` was saved. Raises ToolError."""
    footers = tuple(words.written.format(date="0") for words in WORDING.values())
    if sum(_DATE.sub("0", line).startswith(footers, 2) for line in markdown.split("\n")) > 1:
        raise ToolError(tr("It holds several reports. Copy the one to change into a file of its own."))
    as_saved = read_back(render_file(report, f"report{extension}"), extension).markdown
    closing = _closing_lines(as_saved, report)
    units = units_of(_body(markdown, report, closing))
    typed = {unit.key for each in sentences_of(report.body) for unit in units_of(each.as_typed)}
    typed.update(map(key_of, report.typed_headings))
    # Both readings, as a format may lose a little on the way.
    saved = [unit for text in (as_saved, as_markdown(report)) for unit in units_of(_body(text, report, closing))]
    ours = {unit.key for unit in (*saved, *(units if is_untouched else []))}
    by_hand = [
        place
        for place, unit in enumerate(units)
        if unit.key not in ours or unit.key in typed or any(key_of(cell) in typed for row in unit.rows for cell in row)
    ]
    present = "\n".join(unit.key for unit in units)
    removed = [] if is_untouched else [key_of(each.claim.text) for block in report.body for each in block.sentences]
    return Edition(units, by_hand, [key for key in removed if key not in present])


def _line_key(line: str) -> str:
    return key_of(_LINE_START.sub("", line, count=1))


def _closing_headings(report: Report) -> set[str]:
    words = WORDING[report.language]
    return {key_of(heading) for heading in (words.sources, words.skipped, words.caveats, words.appendix)}


def _closing_lines(markdown: str, report: Report) -> set[str]:
    """What code wrote from the source list on."""
    keys, headings = [_line_key(line) for line in markdown.split("\n")], _closing_headings(report)
    return set(keys[next((n for n, key in enumerate(keys) if key in headings), len(keys)) :]) - {""}


def _body(markdown: str, report: Report, closing: set[str]) -> str:
    """Without the lines that code writes. A note that the user put among or after them stays."""
    headings, footer = _closing_headings(report), key_of(WORDING[report.language].written.format(date=report.date))
    anywhere = {key_of(line) for line in (report.date, *report.notices, *parts.skipped_lines(report))} - {""}
    addresses = [key_of(form) for source in report.sources for form in (source.url, parts.legible(source.url))]
    kept, is_closing, dropped = [], False, False
    for line in markdown.split("\n"):
        key = _line_key(line)
        is_closing |= key in headings
        is_source = _SOURCE_LINE.match(_LINE_START.sub("", line, count=1)) and any(url in key for url in addresses)
        dropped = bool(
            key in anywhere
            or key in headings
            or key.startswith(footer)
            or is_source
            or (is_closing and key in closing)
            or (dropped and _RULE.fullmatch(line.strip()))
        )
        kept.append("" if dropped else line)
    return "\n".join(kept)
