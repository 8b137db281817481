"""From a writer's draft to a checked body: judged while it streams, and mended before anything is marked."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from research_agent.citations.check import Checker
from research_agent.citations.claims import Cited
from research_agent.citations.judge import Batching
from research_agent.documents.readers.lines import heading_line
from research_agent.i18n import tr
from research_agent.reports.draft import ParsedDraft, read_draft
from research_agent.reports.mending import mend
from research_agent.reports.report import Block
from research_agent.reports.steps import ReportSteps
from research_agent.types import Claim, Document, Passage

# The reader waits for the last batch, and a small one is answered sooner.
_BATCH_CLAIMS = 8
_SETTLED = re.compile(r"\n\n|(?:[。.] ?(?:\[\d+\])+|\[\d+\][。.])(?= ?[^\s\[])")


@dataclass(frozen=True)
class CheckedDraft:
    title: str
    body: list[Block]


@dataclass
class DraftChecker:
    """Checks one draft. `shown` are the passages that its writer saw, and `numbers` gives each source's [n].

    `prompt_chars` is the room for one prompt; there are as many as the draft needs.
    """

    steps: ReportSteps
    name: str
    question: str
    shown: Sequence[Passage]
    documents: Mapping[str, Document]
    numbers: Mapping[str, int]
    judged: bool
    prompt_chars: int
    sought: str = ""
    _fed: str = field(default="", init=False)
    _settled: int = field(default=0, init=False)

    def feed(self, text: str) -> None:
        """More of the draft, as it streams."""
        self._fed += text
        _, thinking, written = self._fed.rpartition("</think>")
        if not self.judged or (not thinking and "<think>" in written):
            return
        # A sentence is settled once its citations are: those before it in its paragraph may borrow them.
        end = max((found.end() for found in _SETTLED.finditer(written, self._settled)), default=0)
        if end > self._settled and not _is_left_open(written[:end].rpartition("\n")[2]):
            self._settled = end
            blocks = self._read(written[:end].strip()).blocks
            # A table may gain rows, and the line below it may give its source.
            finished = blocks[:-1] if blocks and blocks[-1][0].kind == "table" else blocks
            if claims := [cited for _, own in finished for cited in own.values()]:
                self._checker.begin(claims)

    def finish(self, draft: str) -> CheckedDraft:
        """`draft` is the whole text, whatever was fed."""
        read = self._read(draft)
        if read.claims:
            self.steps.note(tr("Checking {count} sentence(s) against the sources", count=len(read.claims)))
        verdicts = dict(zip(read.claims, self._checker.check(read.claims), strict=True))
        outcomes = {cited: (cited, claim) for cited, claim in verdicts.items()}
        return CheckedDraft(read.title, read.body(outcomes | self._mended(verdicts)))

    def _mended(self, verdicts: Mapping[Cited, Claim]) -> dict[Cited, tuple[Cited, Claim] | None]:
        """New wordings that pass, and None for what the writer withdrew. A model that cannot judge is not asked."""
        refused = {cited: claim.reason or "" for cited, claim in verdicts.items() if _is_failure(claim)}
        if not refused or not any(claim.checked_by == "model" for claim in verdicts.values()):
            return {}
        self.steps.note(tr("Mending {count} sentence(s)", count=len(refused)))
        answers = mend(refused, self._checker.shown, self.numbers, self._ask, self.prompt_chars)
        # A repeat of another sentence mends nothing.
        said = {cited.text for cited in verdicts if cited not in refused}
        reworded = {old: new for old, new in answers.items() if new and new.text not in said}
        again = zip(reworded.items(), self._checker.check(list(reworded.values())), strict=True)
        passed = {old: (new, claim) for (old, new), claim in again if _overturns(claim, verdicts[old])}
        return {old: passed.get(old) for old, new in answers.items() if old in passed or not new}

    def _read(self, draft: str) -> ParsedDraft:
        return read_draft(draft, self.question, self.shown, self.numbers)

    def _ask(self, name: str, instructions: str, material: str, max_tokens: int) -> str:
        return self.steps.ask(f"{self.name}-{name}", instructions, material, max_tokens=max_tokens)

    @functools.cached_property
    def _checker(self) -> Checker:
        own: dict[str, dict[int, Passage]] = {url: {} for url in self.numbers}
        for passage in self.shown:
            own.get(passage.url, {})[passage.position] = passage
        shown = {url: self._as_document([found[n] for n in sorted(found)]) for url, found in own.items() if found}
        ask, batching = self._ask if self.judged else None, Batching(self.prompt_chars, _BATCH_CLAIMS)
        given = f"{self.question} {self.steps.today()}"
        return Checker(shown | dict(self.documents), ask, batching, shown=shown, given=given, sought=self.sought)

    def _as_document(self, passages: Sequence[Passage]) -> Document:
        first, lines = passages[0], []
        for before, passage in zip([None, *passages], passages, strict=False):
            if passage.heading != (before.heading if before else ""):
                lines.append(heading_line(passage.heading or passage.title))
            lines.append(passage.text)
        whole = self.documents.get(first.url)
        return Document(
            first.url, first.title, "\n".join(lines), published=first.published or (whole.published if whole else None)
        )


def _is_left_open(line: str) -> bool:
    """What stands in quotation marks, brackets or emphasis is read otherwise once they are closed."""
    return bool(line.count("**") % 2) or sum(map(line.count, "「『（(“")) > sum(map(line.count, "」』）)”"))


def _overturns(new: Claim, old: Claim) -> bool:
    """Matching words cannot show that what the judge refused has been put right."""
    return not _is_failure(new) and (old.checked_by, new.checked_by) != ("model", "rules")


def _is_failure(claim: Claim) -> bool:
    return claim.verdict != "supported" and claim.kind not in ("inference", "gap")
