"""From a writer's draft to a checked body."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from research_agent.citations.check import check_claims
from research_agent.citations.claims import Cited
from research_agent.errors import BudgetError, ContextOverflowError
from research_agent.reports.draft import read_draft
from research_agent.reports.report import Block
from research_agent.reports.steps import ReportSteps
from research_agent.types import Claim, Document, Language, Passage

_JUDGE_TOKENS = 900
_SMALLEST_PROMPT = 800


@dataclass(frozen=True)
class CheckedDraft:
    title: str
    body: list[Block]


@dataclass
class DraftChecker:
    """Checks one draft. `shown` are the passages that its writer saw, and `numbers` gives each source's [n]."""

    steps: ReportSteps
    name: str
    question: str
    shown: Sequence[Passage]
    documents: Mapping[str, Document]
    numbers: Mapping[str, int]
    language: Language
    judged: bool
    prompt_chars: int

    def feed(self, text: str) -> None:
        """More of the draft, as it streams."""

    def finish(self, draft: str) -> CheckedDraft:
        """`draft` is the whole text, whatever was fed."""
        read = read_draft(draft, self.question, self.shown, self.numbers)
        return CheckedDraft(read.title, read.body(self._check(read.claims) if read.claims else []))

    def _check(self, claims: list[Cited]) -> list[Claim]:
        calls, judge_chars = count(1), self.prompt_chars

        def judge(instructions: str, material: str) -> str:
            name = f"{self.name}-judge-{next(calls)}"
            try:
                return self.steps.ask(name, instructions, material, max_tokens=_JUDGE_TOKENS)
            except BudgetError:
                return ""

        self.steps.note(f"Checking {len(claims)} sentence(s) against the sources")
        while self.judged and judge_chars >= _SMALLEST_PROMPT:
            with suppress(ContextOverflowError):
                return check_claims(claims, self.documents, judge=judge, judge_chars=judge_chars, recite=True)
            judge_chars //= 2
        return check_claims(claims, self.documents, judge=None, recite=True)
