"""A report's searches, reads and model calls, each a journalled step of its run."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from research_agent.errors import BudgetError
from research_agent.models.model import Model
from research_agent.runs.run import Run
from research_agent.settings import Settings
from research_agent.text.plain import language_of
from research_agent.threads import background
from research_agent.types import Document, Hit, Passage, Skipped
from research_agent.web.clients import WebClients

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex

T = TypeVar("T")
_TOKENS_PER_JAPANESE_CHAR = 1.5


class ReportSteps:
    """Make it inside a step, under whose key its own steps go. Every method is thread-safe, and may raise BudgetError.

    A resumed run asks again and gets the stored results, so a `name` must be the same each time and unique in a report.
    """

    def __init__(
        self,
        settings: Settings,
        run: Run,
        model: Model | None,
        web: WebClients,
        index: "LocalIndex | None",
        unreadable: list[Skipped],
    ) -> None:
        self._settings, self._run, self._model, self._web = settings, run, model, web
        self._prefix, self._index, self._unreadable = run.step_key, index, unreadable
        self.has_model, self.has_documents, self.has_web = model is not None, index is not None, settings.uses_web
        self.cut_short: str | None = None
        self.pages: dict[str, Document] = {}

    @property
    def prompt_chars(self) -> int:
        """The longest Japanese prompt that the model's context holds beside a report."""
        return int(self._model.prompt_tokens / _TOKENS_PER_JAPANESE_CHAR) if self._model else 0

    def search(self, query: str) -> list[Hit]:
        def search() -> list[Hit]:
            bundles = set(self._settings.tools or ())
            if bundles & {"research", "search", "wikipedia"} == {"wikipedia"}:
                return self._web.wikipedia().search(query, language_of(query))
            searcher = self._web.searcher()
            background(self._prepare_to_read)  # no sooner, or it would hold up the request
            return searcher.search(query)

        return self._step("search", query, search, list[Hit])

    def read(self, url: str) -> Document:
        """A page, from the cache or as robots.txt allows. Raises ToolError."""
        self.pages[url] = self._step("read", url, lambda: self._web.reader().read(url, polite=True), Document)
        return self.pages[url]

    def local_passages(self, query: str, limit: int) -> list[Passage]:
        """The best passages of the user's documents, best first; for an empty query, how they begin."""

        def find() -> list[Passage]:
            assert self._index is not None
            return self._index.search(query, limit) if query else self._index.openings(limit)

        return self._step("docs", f"{limit} {query}", find, list[Passage])

    def unreadable_documents(self) -> list[Skipped]:
        return self._unreadable

    def ask(
        self,
        name: str,
        instructions: str,
        material: str,
        *,
        max_tokens: int,
        live: bool = False,
        on_text: Callable[[str], None] | None = None,
    ) -> str:
        """The model's reply, without its thinking. Raises ContextOverflowError when the prompt is too long.

        As the reply arrives, `on_text` gets it, and the user sees it if it is `live`. A replayed one does not arrive.
        """
        model, draft = self._model, self._run.watcher.draft if live else None
        assert model is not None
        listeners = [listener for listener in (draft, on_text) if listener]

        def tell(text: str) -> None:
            for listener in listeners:
                listener(text)

        key = f"{self._prefix}/{name}"
        try:
            return self._watched(
                lambda: model.ask(key, instructions, material, max_tokens, tell if listeners else None)
            )
        finally:
            if draft:
                draft("\n")

    def remember(self, name: str, kind: type[T], work: Callable[[], T]) -> T:
        """Store a result that depends on timing, such as the pages that came in time."""
        # What a spent budget left is not worth remembering: a resumed run can do better.
        return self._run.remember(f"{self._prefix}/{name}", work, kind, lambda: self.cut_short is None)

    def note(self, progress: str) -> None:
        self._run.watcher.note(f"  {progress}")

    def today(self) -> str:
        """The ISO date on which the run began."""
        return self._run.began.date().isoformat()

    def _prepare_to_read(self) -> None:
        from research_agent.documents.readers.extract import warm_up

        self._web.reader()
        warm_up()

    def _step(self, kind: str, subject: str, work: Callable[[], T], returns: type[T]) -> T:
        return self._watched(lambda: self._run.step(f"{self._prefix}/{kind}:{subject}", kind, subject, work, returns))

    def _watched(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except BudgetError as error:
            self.cut_short = str(error)
            raise
