"""A report's options as people and agents give them, checked before anything is paid for."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import cast, get_args

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.reports.outline import MAX_SECTIONS, read_outline
from research_agent.reports.request import ReportRequest
from research_agent.reports.scope import host_of
from research_agent.types import Depth, Language, SearchScope

LENGTHS = range(20, 100_001)
MAX_OUTLINE_CHARS = 20_000
_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)|(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?|年)?")


def report_request(
    question: str,
    *,
    depth: str = "standard",
    language: str | None = None,
    length: int | None = None,
    reader: str | None = None,
    sites: Sequence[str] | None = None,
    exclude_sites: Sequence[str] | None = None,
    since: str | date | None = None,
    plan_only: bool = False,
    outline: str | None = None,
) -> ReportRequest:
    """Raises ToolError, which says what is wrong with an option and what it may be."""
    if depth not in get_args(Depth):
        raise ToolError(tr("There is no depth {depth!r}. Use quick, standard or deep.", depth=depth))
    if length is not None and length not in LENGTHS:
        raise ToolError(tr("A length is from {least} to {most:,} characters.", least=LENGTHS[0], most=LENGTHS[-1]))
    return ReportRequest(
        question,
        depth=cast(Depth, depth),
        language=_language(language) if language else None,
        length=length,
        reader=reader or "",
        scope=SearchScope(_hosts(sites), _hosts(exclude_sites), _day(str(since)) if since else None),
        plan_only=plan_only,
        outline="" if outline is None else _outline(outline),
    )


def _language(code: str) -> Language:
    language = re.split("[-_]", code.strip().lower())[0]
    if language not in get_args(Language):
        raise ToolError(tr("A report's language is ja or en, not {code!r}.", code=code))
    return cast(Language, language)


def _hosts(sites: Sequence[str] | None) -> tuple[str, ...]:
    given = [sites] if isinstance(sites, str) else sites or ()
    hosts = {site: host_of(site) for each in given for site in re.split("[,、，]", each.strip(", "))}
    for site, host in hosts.items():
        if not host:
            raise ToolError(tr("{site!r} is not a site. Give a host, such as go.jp or www.maff.go.jp.", site=site))
    return tuple(dict.fromkeys(hosts.values()))


def _day(typed: str) -> str:
    """A year or a month means its first day."""
    found = _DATE.fullmatch(unicodedata.normalize("NFKC", typed).strip())
    year, month, day, *_ = [int(part) for part in (found.groups() if found else "0") if part] + [1, 1]
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        raise ToolError(tr("{typed!r} is not a date. Write it as 2025-06-01.", typed=typed)) from None


def _outline(markdown: str) -> str:
    if len(markdown) > MAX_OUTLINE_CHARS:
        raise ToolError(tr("The outline is over {most:,} characters.", most=MAX_OUTLINE_CHARS))
    count = len(read_outline(markdown).sections)
    if not count:
        raise ToolError(tr('The outline has no headings. Begin the line of each section with "## ".'))
    if count > MAX_SECTIONS:
        raise ToolError(tr("The outline has {count} sections, and {most} is the most.", count=count, most=MAX_SECTIONS))
    return markdown
