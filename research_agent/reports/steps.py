"""A report's searches, reads and model calls, each a journalled step of its run."""

from collections.abc import Callable
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from research_agent.errors import BudgetError
from research_agent.models.model import Model
from research_agent.reports.scope import require_site
from research_agent.runs.run import Run
from research_agent.settings import Settings
from research_agent.text.plain import language_of
from research_agent.threads import background
from research_agent.types import Document, Hit, Passage, SearchScope, Skipped
from research_agent.web.clients import WebClients

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex

T = TypeVar("T")
OnText = Callable[[str], None]
# A model with less room than this is taken for a small one.
SMALL_PROMPT_TOKENS = 8000
_TOKENS_PER_JAPANESE_CHAR = 1.5
_ANYWHERE = SearchScope()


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
    def prompt_tokens(self) -> int:
        """The longest prompt that the model's context holds beside a report."""
        return self._model.report_prompt_tokens if self._model else 0

    @property
    def prompt_chars(self) -> int:
        """The same, for Japanese."""
        return int(self.prompt_tokens / _TOKENS_PER_JAPANESE_CHAR)

    def search(self, query: str, scope: SearchScope = _ANYWHERE) -> list[Hit]:
        """`scope` only steers the service: its hits may lie outside it."""

        def search() -> list[Hit]:
            bundles = set(self._settings.tools or ())
            if bundles & {"research", "search", "wikipedia"} == {"wikipedia"}:
                return self._web.wikipedia().search(query, language_of(query))
            searcher = self._web.searcher()
            background(self._prepare_to_read)  # no sooner, or it would hold up the request
            return searcher.search(query, scope=scope)

        return self._step("search", query, search, list[Hit], scope)

    def read(self, url: str, scope: SearchScope = _ANYWHERE) -> Document:
        """A page, from the cache or as robots.txt allows, through no site outside `scope`. Raises ToolError."""
        allow = partial(require_site, scope) if scope.sites or scope.excluded_sites else None

        def read() -> Document:
            return self._web.reader().read(url, polite=True, allow=allow)

        self.pages[url] = self._step("read", url, read, Document, scope)
        return self.pages[url]

    def local_passages(self, query: str, limit: int) -> list[Passage]:
        """The best passages of the user's documents, best first; for an empty query, how they begin."""

        def find() -> list[Passage]:
            assert self._index is not None
            return self._index.search(query, limit) if query else self._index.openings(limit)

        return self._step("docs", f"{limit} {query}", find, list[Passage])

    def local_document(self, url: str) -> Document:
        """The whole text of one of the user's documents. It can be large, so it is no step."""
        assert self._index is not None
        return self._index.document(url)

    def query(self, sql: str, run: Callable[[str], list[Passage]]) -> list[Passage]:
        """What `run` gives for a query over tables. Raises ToolError."""
        return self._step("docs", sql, lambda: run(sql), list[Passage])

    def unreadable_documents(self) -> list[Skipped]:
        return self._unreadable

    def ask(
        self, name: str, instructions: str, material: str, *, max_tokens: int, on_text: OnText | None = None
    ) -> str:
        """The model's reply, without its thinking or a last line that was cut off."""
        text, cut_off = self.ask_whole(name, instructions, material, max_tokens=max_tokens, on_text=on_text)
        return (text.rpartition("\n")[0] if cut_off else text).strip()

    def ask_whole(
        self, name: str, instructions: str, material: str, *, max_tokens: int, on_text: OnText | None = None
    ) -> tuple[str, bool]:
        """The reply, and whether the token limit cut it off. Raises ContextOverflowError when the prompt is too long.

        `on_text` gets the reply as it arrives. A replayed one does not arrive.
        """
        model, key = self._model, f"{self._prefix}/{name}"
        assert model is not None
        return self._watched(lambda: model.ask_whole(key, instructions, material, max_tokens, on_text))

    def show(self, text: str) -> None:
        """Let the user see more of a draft."""
        if self._run.watcher.draft:
            self._run.watcher.draft(text)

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

        if self._model:
            self._model.client.sdk()  # the plan waits for it, and two imports at once only slow each other
        self._web.reader()
        warm_up()

    def _step(
        self, kind: str, subject: str, work: Callable[[], T], returns: type[T], scope: SearchScope = _ANYWHERE
    ) -> T:
        key = f"{self._prefix}/{kind}:{subject}" + ("" if scope == _ANYWHERE else f" {astuple(scope)}")
        return self._watched(lambda: self._run.step(key, kind, subject, work, returns))

    def _watched(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except BudgetError as error:
            self.cut_short = str(error)
            raise
