"""The report pipeline as a step of a run: its searches, pages and model calls pass through the door."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from research_agent.app.services import Services
from research_agent.errors import BudgetError, ToolError
from research_agent.models.model import Model
from research_agent.run.door import Run
from research_agent.run.workspace import shown
from research_agent.text.plain import language_of, shorten
from research_agent.threads import background
from research_agent.tools.base import Observation, as_data
from research_agent.tools.kit import Kit
from research_agent.types import Depth, Document, Hit, Passage, Skipped

T = TypeVar("T")
_TOKENS_PER_JAPANESE_CHAR = 1.5


class RunReach:
    """`research.reach.Reach`, with step keys under `prefix`."""

    def __init__(self, run: Run, services: Services, model: Model | None, prefix: str, unreadable: list[Skipped]):
        self._run, self._services, self._model = run, services, model
        self._prefix, self._unreadable = prefix, unreadable
        self.has_model = model is not None
        self.has_documents = bool(services.settings.docs)
        self.has_web = services.settings.uses_web
        self.cut_short: str | None = None
        self.pages: dict[str, Document] = {}

    @property
    def prompt_chars(self) -> int:
        return int(self._model.prompt_tokens / _TOKENS_PER_JAPANESE_CHAR) if self._model else 0

    def search(self, query: str) -> list[Hit]:
        def search() -> list[Hit]:
            bundles = set(self._services.settings.tools or ())
            if bundles & {"research", "search", "wikipedia"} == {"wikipedia"}:
                return self._services.wikipedia().search(query, language_of(query))
            searcher = self._services.searcher()
            background(self._prepare_to_read)  # no sooner, or it would hold up the request
            return searcher.search(query)

        return self._step("search", query, search, list[Hit])

    def read(self, url: str) -> Document:
        self.pages[url] = self._step("read", url, lambda: self._services.reader().read(url, polite=True), Document)
        return self.pages[url]

    def local_passages(self, query: str, limit: int) -> list[Passage]:
        def find() -> list[Passage]:
            index = self._services.index()
            return index.search(query, limit) if query else index.openings(limit)

        return self._step("docs", f"{limit} {query}", find, list[Passage])

    def unreadable_documents(self) -> list[Skipped]:
        return self._unreadable

    def ask(self, name: str, instructions: str, material: str, *, max_tokens: int, live: bool = False) -> str:
        model, draft = self._model, self._run.watcher.draft if live else None
        assert model is not None
        try:
            return self._watched(lambda: model.ask(f"{self._prefix}/{name}", instructions, material, max_tokens, draft))
        finally:
            if draft:
                draft("\n")

    def remember(self, name: str, kind: type[T], work: Callable[[], T]) -> T:
        # What a spent budget left is not worth remembering: a resumed run can do better.
        return self._run.remember(f"{self._prefix}/{name}", work, kind, lambda: self.cut_short is None)

    def note(self, progress: str) -> None:
        self._run.watcher.note(f"  {progress}")

    def today(self) -> str:
        return self._run.began.date().isoformat()

    def _prepare_to_read(self) -> None:
        from research_agent.documents.extract import warm_up

        self._services.reader()
        warm_up()

    def _step(self, kind: str, subject: str, work: Callable[[], T], returns: type[T]) -> T:
        return self._watched(lambda: self._run.step(f"{self._prefix}/{kind}:{subject}", kind, subject, work, returns))

    def _watched(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except BudgetError as error:
            self.cut_short = str(error)
            raise


def write_report(
    kit: Kit,
    reach: RunReach,
    question: str,
    queries: Sequence[str] | None,
    urls: Sequence[str],
    depth: Depth,
    file_path: str | None,
) -> Observation:
    from research_agent.research.pipeline import research
    from research_agent.research.render import render_file, render_text

    if not (question or urls):
        raise ToolError("The question is empty.")
    if file_path:
        check_report_path(kit, file_path)
    # A bare URL leaves the language to its page.
    language = None if set(kit.task.text.split()) <= set(urls) else language_of(kit.task.text)
    report = research(question, reach, depth=depth, queries=queries, urls=urls, language=language)
    kit.pages.update(reach.pages)
    text = render_text(report)
    # A report that found nothing never takes the place of an earlier one.
    if file_path and report.evidence:
        outcome = f"Saved the report to {shown(kit.workspace.write(file_path, render_file(report, file_path)))}."
    else:
        outcome = "The report is not saved." if report.evidence else "No evidence was found, and nothing was saved."
    return Observation(
        f"{outcome}\n{as_data(shorten(text, kit.observation_chars()), 'the report')}",
        sources=report.sources,
        private=reach.has_documents,
        evidence=report.evidence,
        claims=report.claims,
        skipped=report.skipped,
        answer=text.strip(),
        partial=report.status != "done",
        cut_short=reach.cut_short if report.status != "done" else None,
    )


def check_report_path(kit: Kit, file_path: str) -> None:
    """Refuse a place or format before anything is paid for."""
    from research_agent.research.render import format_of

    kit.workspace.resolve(file_path)
    format_of(file_path)
