"""Having the model write from passages, within a budget of prompt characters, and checking what it wrote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import count, groupby

from research_agent.errors import ContextOverflowError
from research_agent.reports import prompt
from research_agent.reports.gather import Findings
from research_agent.reports.report import Block
from research_agent.reports.steps import ReportSteps
from research_agent.reports.topic import Topic
from research_agent.text.plain import language_of, shorten
from research_agent.threads import background
from research_agent.types import Document, Language, Passage

REPORT_TOKENS = 1500
_JUDGE_SHARE = 0.2
# Code can settle few claims across languages.
_JUDGE_SHARE_TRANSLATED = 0.45
_SMALLEST_PROMPT = 800


@dataclass(frozen=True)
class Writer:
    steps: ReportSteps
    findings: Findings
    numbers: Mapping[str, int]
    language: Language
    judged: bool

    def write(
        self, name: str, topic: Topic, passages: Sequence[Passage], budget: int, *, live: bool
    ) -> tuple[list[Block], list[Passage]]:
        """The checked body and the passages that the model saw. `budget` covers the writer and the judge."""
        translated = any(language_of(passage.text) != self.language for passage in passages[:3])
        share = (_JUDGE_SHARE_TRANSLATED if translated else _JUDGE_SHARE) if self.judged else 0
        limit = min(int(budget * (1 - share)), self.steps.prompt_chars)
        instructions = prompt.INSTRUCTIONS[self.language]
        # The verifier loads while the model writes.
        loading = background(import_module, "research_agent.reports.checking")
        for attempt in count(1):
            question = shorten(topic.question, limit // 4)
            frame = len(instructions) + len(prompt.material(question, [], {}, self.language, self.steps.today())) + 1
            shown = prompt.fitting(question, passages, limit - frame, pointed=topic.pointed)
            if not shown:
                raise ContextOverflowError(
                    "The model's context is too small for a report.",
                    next_step="Use a model with a larger context, or --no-model.",
                )
            material = prompt.material(question, shown, self.numbers, self.language, self.steps.today())
            size = len(instructions) + len(material) + 1
            try:
                draft = self.steps.ask(f"{name}-{attempt}", instructions, material, max_tokens=REPORT_TOKENS, live=live)
                break
            except ContextOverflowError:
                if size <= _SMALLEST_PROMPT:
                    raise
                limit = max(size // 2, _SMALLEST_PROMPT)
        loading.result()
        from research_agent.reports.checking import DraftChecker

        judge_chars = min(budget - size, self.steps.prompt_chars if attempt == 1 else limit) - 1
        known = [*shown, *self.findings.passages]
        checker = DraftChecker(
            self.steps,
            name,
            topic.question,
            known,
            self._documents(),
            self.numbers,
            self.language,
            self.judged,
            judge_chars,
        )
        body = checker.finish(draft).body
        self.findings.cut_short = self.findings.cut_short or self.steps.cut_short or ""
        return body, shown

    def _documents(self) -> dict[str, Document]:
        """Whole pages; of a local file, the passages that were looked up."""
        documents = dict(self.findings.pages)
        local = sorted((p for p in self.findings.passages if p.url not in documents), key=lambda p: (p.url, p.position))
        for url, group in groupby(local, key=lambda passage: passage.url):
            own = list(group)
            text = "\n".join(f"## {p.heading}\n{p.text}" if p.heading else p.text for p in own)
            documents[url] = Document(url, own[0].title, text)
        return {url: documents[url] for url in self.numbers}
