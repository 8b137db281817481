"""Asking the model what to search for, and what the request's own words demand of the report."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import Any

from research_agent.errors import ContextOverflowError
from research_agent.reports import instructions
from research_agent.reports.options import LENGTHS
from research_agent.reports.prose import without_citations
from research_agent.reports.scope import hosts_of
from research_agent.reports.steps import SMALL_PROMPT_TOKENS, ReportSteps
from research_agent.text.loose_json import NotJSONError, read_value
from research_agent.text.plain import shorten, squash
from research_agent.types import SearchScope

MAX_QUERIES = 6
_QUERY_CHARS = 200
_REPLY_TOKENS = 500
_FILES_NAMED = 8
_OPENING = re.compile(r"[\[{]")
_LIST_ITEM = re.compile(r"^ *(?:[-*・]|\d[.)]) *([^\n\[\]。]{2,80})$", re.MULTILINE)
_CITATION = re.compile(r"\[\d+\]")
_DROP = re.compile(r"\s*drop\b[\d\s,:、]*", re.IGNORECASE)
_REMARK_CHARS = 300


@dataclass(frozen=True)
class Plan:
    """A `pointed` question has one short answer. The length and the scope are those that the request states."""

    queries: tuple[str, ...] = ()
    pointed: bool = False
    length: int | None = None
    scope: SearchScope = SearchScope()  # noqa: RUF009


def make_plan(name: str, question: str, steps: ReportSteps, fruitless: Sequence[str] = ()) -> Plan:
    """`fruitless` are searches that found nothing. A reply that cannot be read is an empty plan."""
    lines = [f"Today: {steps.today()}"]
    if steps.has_documents:
        titles = dict.fromkeys(shorten(passage.title, 40) for passage in steps.local_passages("", _FILES_NAMED))
        lines.append(instructions.PLAN_FOR_FILES.format(titles=" / ".join(titles)))
    if fruitless:
        lines.append(f"These found nothing, so use other and more general words: {'; '.join(fruitless)}")
    lines.append(f"Request: {shorten(question, steps.prompt_chars // 3)}")
    try:
        plan = read_plan(steps.ask(name, instructions.PLAN, "\n".join(lines), max_tokens=_REPLY_TOKENS))
    except ContextOverflowError:
        return Plan()
    return _as_stated(plan, squash(question)) if steps.prompt_tokens < SMALL_PROMPT_TOKENS else plan


def _as_stated(plan: Plan, question: str) -> Plan:
    """A small model fills in every field that it is shown, so only limits that the question spells out count."""
    sites, excluded = (
        tuple(h for h in hosts if h in question) for hosts in (plan.scope.sites, plan.scope.excluded_sites)
    )
    length = plan.length if str(plan.length) in question else None
    return replace(plan, length=length, scope=SearchScope(sites, excluded))


def read_plan(reply: str) -> Plan:
    for value, _ in _json_values(reply):
        fields = value if isinstance(value, dict) else {"queries": value}
        if "queries" in fields and (isinstance(value, dict) or _strings(value)):
            length = fields.get("length")
            sites, excluded = (hosts_of(_strings(fields.get(key))) for key in ("sites", "exclude_sites"))
            return Plan(
                tuple(_strings(fields["queries"])),
                fields.get("answer") == "short",
                length if type(length) is int and length in LENGTHS else None,
                SearchScope(_dotted(sites), _dotted(excluded), _iso_date(fields.get("since"))),
            )
    return Plan(tuple(item.strip("\"'「」 ") for item in _LIST_ITEM.findall(reply)))


def searches_in(reply: str) -> list[str] | None:
    """The searches of a reply that is a JSON array of strings, with at most a remark; None for any other reply."""
    for value, size in _json_values(reply):
        is_array = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if is_array and len(reply) - size <= _REMARK_CHARS and not _CITATION.search(reply):
            return _strings(value) if value or len(reply.strip("`json \n")) == size else None
    return None


def dropped_in(searches: Iterable[str]) -> set[int]:
    """The numbers of the sources that the model has read and found useless."""
    return {int(n) for each in filter(_DROP.fullmatch, searches) for n in re.findall(r"\d{1,4}", each)}


def new_queries(queries: Iterable[str], asked: Iterable[str]) -> list[str]:
    """`queries` without blanks, repeats and those already asked."""
    seen, fresh = {"", *map(squash, asked)}, []
    for query in (without_citations(query)[:_QUERY_CHARS] for query in queries):
        if squash(query) not in seen and not _DROP.fullmatch(query):
            seen.add(squash(query))
            fresh.append(query)
    return fresh[:MAX_QUERIES]


def _json_values(reply: str) -> Iterator[tuple[Any, int]]:
    """The first few arrays and objects in `reply`, each with its length."""
    for opening in islice(_OPENING.finditer(reply), 5):
        with contextlib.suppress(NotJSONError):
            value, end = read_value(reply, opening.start())
            yield value, end - opening.start()


def _strings(value: object) -> list[str]:
    items = [item.get("query") if isinstance(item, dict) else item for item in value] if isinstance(value, list) else []
    return [item for item in items if isinstance(item, str) and item.strip(". …")]


def _dotted(hosts: tuple[str, ...]) -> tuple[str, ...]:
    """A model may put a publisher's name where its host belongs, and that would bar every page."""
    return tuple(host for host in hosts if "." in host or (host.isalpha() and len(host) <= 3))


def _iso_date(value: object) -> str | None:
    try:
        return date.fromisoformat(str(value)).isoformat()
    except ValueError:
        return None
