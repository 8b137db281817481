"""What the pipeline may ask of the outside. `app` hands it these, already journalled and within budget."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from research_agent.types import Document, Hit, Passage, Skipped

T = TypeVar("T")


class Reach(Protocol):
    """Every method is thread-safe, and any may raise BudgetError or UserError.

    A resumed run asks again and gets the stored results, so `name` must be the same each time and unique in a report.
    """

    @property
    def has_model(self) -> bool: ...

    @property
    def has_web(self) -> bool: ...

    @property
    def has_documents(self) -> bool: ...

    @property
    def prompt_chars(self) -> int:
        """The longest Japanese prompt that the model's context holds beside a report."""

    def search(self, query: str) -> list[Hit]: ...

    def read(self, url: str) -> Document:
        """A page, from the cache or as robots.txt allows. Raises ToolError."""

    def local_passages(self, query: str, limit: int) -> list[Passage]:
        """The best passages of the user's documents, best first; for an empty query, how they begin."""

    def unreadable_documents(self) -> list[Skipped]: ...

    def ask(self, name: str, instructions: str, material: str, *, max_tokens: int, live: bool = False) -> str:
        """The model's reply, without its thinking. A `live` reply is shown to the user as it arrives.

        A reply that hit `max_tokens` comes without its unfinished last line.
        Raises ContextOverflowError when the prompt is too long.
        """

    def remember(self, name: str, kind: type[T], work: Callable[[], T]) -> T:
        """Store a result that depends on timing, such as the pages that came in time. `kind` may be a dataclass."""

    def note(self, progress: str) -> None: ...

    def today(self) -> str:
        """The ISO date on which the run began."""
