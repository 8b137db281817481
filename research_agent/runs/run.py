"""`Run.step`: a model call, search, read or tool call is journalled, within budget, and not repeated on resume."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

import msgspec

from research_agent.errors import BudgetError, ToolError
from research_agent.i18n import tr
from research_agent.runs.budget import Budget
from research_agent.runs.journal import Journal, RunEntry
from research_agent.threads import background

T = TypeVar("T")
_current_key: ContextVar[str] = ContextVar("current_key")


@dataclass(frozen=True)
class Watcher:
    """Whoever follows a run: told of each step, shown a draft as it arrives, and asked for approval."""

    note: Callable[[str], None] = lambda progress: None
    draft: Callable[[str], None] | None = None
    approve: Callable[[str], bool] = lambda question: False
    can_ask: bool = False  # a person is there to answer


class Run:
    def __init__(self, entry: RunEntry, journal: Journal, budget: Budget, watcher: Watcher) -> None:
        self.id, self.journal, self.budget = entry.id, journal, budget
        self.watcher = self._guarded(watcher)
        self.who: str = entry.options.get("who", "")  # who asked, in a chat of several
        self.began = datetime.fromtimestamp(entry.started, journal.settings.now().tzinfo)
        self._changing = threading.Lock()

    @property
    def step_key(self) -> str:
        """The key of the step that this thread is doing."""
        return _current_key.get()

    def has_finished(self, key: str) -> bool:
        earlier = self.journal.step(self.id, key)
        return earlier is not None and earlier.finished

    def step(self, key: str, kind: str, request: object, work: Callable[[], T], returns: type[T]) -> T:
        """The result of `work`, or what it was when this run last got here."""
        return self.wait(self.start(key, kind, request, work, returns))

    def start(
        self,
        key: str,
        kind: str,
        request: object,
        work: Callable[[], T],
        returns: type[T],
        is_final: Callable[[T], bool] = lambda result: True,
    ) -> Future[T]:
        """Begin a step in the background. A result or ToolError is stored; any other failure is retried on resume."""
        earlier = self.journal.step(self.id, key)
        if earlier and earlier.finished:
            replayed: Future[T] = Future()
            if earlier.error is not None:
                replayed.set_exception(ToolError(earlier.error))
            else:
                replayed.set_result(msgspec.convert(earlier.result, returns))
            return replayed
        self.budget.seconds_left()
        self.journal.begin_step(self.id, key, kind, request)

        def recorded() -> T:
            _current_key.set(key)
            try:
                result = work()
            except Exception as error:
                self.journal.end_step(self.id, key, error=str(error), finished=isinstance(error, ToolError))
                raise
            # As it was stored, without keys: what a resumed run would get.
            stored = self.journal.end_step(self.id, key, result=result, finished=is_final(result))
            return msgspec.convert(stored, returns)

        return background(recorded)

    def remember(self, key: str, work: Callable[[], T], returns: type[T], keep: Callable[[], bool] = lambda: True) -> T:
        """A value that depends on the moment, as it was the first time. It costs nothing, so no budget applies."""
        earlier = self.journal.step(self.id, key)
        if earlier and earlier.finished:
            return msgspec.convert(earlier.result, returns)
        result = work()
        self.journal.begin_step(self.id, key, "memo", None)
        self.journal.end_step(self.id, key, result=result, finished=keep())
        return result

    def wait(self, future: Future[T], grace: float = 0.0) -> T:
        """Wait until the run's deadline, and `grace` seconds more for work that hands over what it has."""
        self.budget.wait_for(future, grace)
        return future.result()

    @contextlib.contextmanager
    def changing(self) -> Iterator[str]:
        """Change the user's data. Gives a name for the change that is the same after a resume."""
        with self._changing:
            if self.budget.stopped:
                raise BudgetError(tr("The run has ended."))
            yield f"{self.id}/{self.step_key}"

    def close(self) -> None:
        """Let a change that is under way finish, and allow no other, so that the receipt stays true."""
        with self._changing:
            self.budget.stop()

    def _guarded(self, watcher: Watcher) -> Watcher:
        redact = self.journal.settings.redact

        def telling(tell: Callable[[str], None]) -> Callable[[str], None]:
            # Work that outlives its run must not write into the receipt or the next prompt.
            return lambda text: None if self.budget.stopped else tell(redact(text))

        def approve(question: str) -> bool:
            with self.budget.paused():
                return watcher.approve(redact(question))

        return Watcher(
            telling(watcher.note), telling(watcher.draft) if watcher.draft else None, approve, watcher.can_ask
        )
