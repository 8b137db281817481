"""Verify any Markdown report against the pages that it cites."""

import contextlib
import dataclasses
import re
from collections import deque
from collections.abc import Callable

from research_agent.citations.check import JUDGE_CHARS, check_claims
from research_agent.citations.claims import claims_by_block
from research_agent.citations.judge import Judge
from research_agent.citations.markdown import parse_report
from research_agent.errors import ToolError, UserError
from research_agent.text.report_words import WORDING
from research_agent.threads import background
from research_agent.types import Claim, Document

MAX_REPORT_CHARS = 2_000_000
MAX_SOURCES = 1000
_READERS = 8
_MAX_NAME_WORDS = 10

_SKIPPED_HEADINGS = {words.skipped for words in WORDING.values()}
_NOTICE = re.compile(
    "|".join(
        re.sub(r"\\\{\w+\\\}", ".{0,300}?", re.escape(notice))
        for words in WORDING.values()
        for name, notice in dataclasses.asdict(words).items()
        if len(notice) > 20 and name != "skipped"
    )
)


def verify_report(
    markdown: str, read: Callable[[str], Document], *, judge: Judge | None = None, judge_chars: int = JUDGE_CHARS
) -> list[Claim]:
    """One claim for each sentence of the body. `read` raises ToolError for a target that cannot be read."""
    if len(markdown) > MAX_REPORT_CHARS:
        raise UserError(f"The report is over {MAX_REPORT_CHARS:,} characters long.", next_step="Verify it in parts.")
    claims = [
        c
        for own in claims_by_block(parse_report(_without_notices(markdown)).blocks)
        for c in own.values()
        if c.heading not in _SKIPPED_HEADINGS
    ]
    targets = list(dict.fromkeys(url for claim in claims for url in claim.urls))
    if len(targets) > MAX_SOURCES:
        raise UserError(f"The report cites over {MAX_SOURCES:,} sources.", next_step="Verify it in parts.")
    documents, failures = _read_all(targets, read)
    results = check_claims(claims, documents, judge=judge, judge_chars=judge_chars)
    return [
        dataclasses.replace(claim, reason=failures[claim.url]) if claim.verdict == "unreadable" and claim.url else claim
        for claim in results
    ]


def _without_notices(markdown: str) -> str:
    """Our own reports carry notices and a tally, which code wrote and which claim nothing."""
    return "\n".join(line for line in markdown.splitlines() if not (line.startswith("> ") and _NOTICE.match(line, 2)))


def _read_all(targets: list[str], read: Callable[[str], Document]) -> tuple[dict[str, Document], dict[str, str]]:
    """The documents and the reasons for failure, by target. Targets that differ only after "#" are read once."""
    addresses = {
        target: target.partition("#")[0] if target.lower().startswith("http") else target for target in targets
    }
    waiting = deque(dict.fromkeys(addresses.values()))
    documents: dict[str, Document] = {}
    failures: dict[str, str] = {}

    def work() -> None:
        while True:
            try:
                address = waiting.popleft()
            except IndexError:
                return
            try:
                documents[address] = _read(address, read)
            except ToolError as error:
                failures[address] = str(error)

    try:
        for reader in [background(work) for _ in range(min(_READERS, len(waiting)))]:
            reader.result()
    finally:
        waiting.clear()
    return (
        {target: documents[address] for target, address in addresses.items() if address in documents},
        {target: failures[address] for target, address in addresses.items() if address in failures},
    )


def _read(target: str, read: Callable[[str], Document]) -> Document:
    """In "Annual report docs/a b.pdf" only the file system can tell where the title ends."""
    try:
        return read(target)
    except ToolError:
        words = [] if "://" in target else target.split(" ")[-_MAX_NAME_WORDS:]
        for name in (" ".join(words[start:]) for start in range(len(words))):
            if name != target:
                with contextlib.suppress(ToolError):
                    return read(name)
        raise
