"""Verify any Markdown report against the pages that it cites."""

import contextlib
import dataclasses
import re
from collections import deque
from collections.abc import Callable

from research_agent.citations.check import Checker
from research_agent.citations.claims import Cited, Position, claims_by_block
from research_agent.citations.judge import PROMPT_CHARS, Ask, Batching
from research_agent.citations.markdown import Element, parse_report
from research_agent.errors import ToolError, UserError
from research_agent.i18n import tr
from research_agent.text.report_words import WORDING
from research_agent.threads import background
from research_agent.types import Claim, Document

MAX_REPORT_CHARS = 2_000_000
MAX_SOURCES = 1000
_READERS = 8
_MAX_NAME_WORDS = 10

_CLOSING_HEADINGS = {
    heading for words in WORDING.values() for heading in (words.skipped, words.caveats, words.appendix)
}
# Our own reports carry notices and a tally, which code wrote and which claim nothing.
_NOTICE = re.compile(
    "> (?:"
    + "|".join(
        re.sub(r"\\\{\w+\\\}", ".{0,300}?", re.escape(notice))
        for words in WORDING.values()
        for notice in dataclasses.astuple(words)
        if isinstance(notice, str) and notice.endswith(("。", "."))
    )
    + ")"
)


@dataclasses.dataclass(frozen=True)
class VerifiedReport:
    """Each block of the body with its claims, the verdict on each claim, and the pages that could be read."""

    blocks: list[tuple[Element, dict[Position, Cited]]]
    verdicts: dict[Cited, Claim]
    documents: dict[str, Document]

    @property
    def claims(self) -> list[Claim]:
        return [self.verdicts[cited] for _, own in self.blocks for cited in own.values()]


def verify_report(
    markdown: str, read: Callable[[str], Document], *, ask: Ask | None = None, prompt_chars: int = PROMPT_CHARS
) -> list[Claim]:
    """One claim for each sentence and cell of the body. `read` raises ToolError for a target that cannot be read.

    Both `read` and `ask` are called from several threads.
    """
    return verify_blocks(markdown, read, ask, Batching(prompt_chars)).claims


def verify_blocks(
    markdown: str, read: Callable[[str], Document], ask: Ask | None, batching: Batching
) -> VerifiedReport:
    in_parts = tr("Verify it in parts.")
    if len(markdown) > MAX_REPORT_CHARS:
        raise UserError(tr("The report is over {limit:,} characters long.", limit=MAX_REPORT_CHARS), next_step=in_parts)
    elements = parse_report("\n".join(line for line in markdown.splitlines() if not _NOTICE.match(line))).blocks
    blocks = [
        (element, {at: cited for at, cited in own.items() if cited.heading not in _CLOSING_HEADINGS})
        for element, own in zip(elements, claims_by_block(elements), strict=True)
    ]
    claims = [cited for _, own in blocks for cited in own.values()]
    targets = list(dict.fromkeys(url for cited in claims for url in cited.urls))
    if len(targets) > MAX_SOURCES:
        raise UserError(tr("The report cites over {limit:,} sources.", limit=MAX_SOURCES), next_step=in_parts)
    documents, failures = _read_all(targets, read)
    headings = " ".join(element.sentences[0].text for element in elements if element.kind == "heading")
    verdicts = {
        cited: dataclasses.replace(claim, reason=failures[claim.url]) if claim.url in failures and claim.url else claim
        for cited, claim in zip(claims, Checker(documents, ask, batching, given=headings).check(claims), strict=True)
    }
    return VerifiedReport(blocks, verdicts, documents)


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
