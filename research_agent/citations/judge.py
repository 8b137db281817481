"""Putting claims to a model: in batches that fit, side by side, and again with more of a page where that may help.

Batches and the names of their calls depend on the text alone, so a resumed run finds each reply in its journal.
"""

import hashlib
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from research_agent.citations import rulings
from research_agent.citations.claims import Cited
from research_agent.citations.page import Page, Unit
from research_agent.citations.rulings import Ruling
from research_agent.citations.views import View, size_of, views
from research_agent.errors import BudgetError, ContextOverflowError
from research_agent.models.failures import RefusalError
from research_agent.threads import background

# (name, instructions, material, max_tokens) -> reply
Ask = Callable[[str, str, str, int], str]
Batch = dict[Cited, View]

PROMPT_CHARS = 12_000
_SMALLEST_PROMPT = 700
_TOKENS_A_CLAIM = 160


@dataclass(frozen=True)
class Batching:
    """`prompt_chars` is the room for one prompt, in Japanese characters."""

    prompt_chars: int = PROMPT_CHARS
    claims: int = 20
    at_once: int = 8


def call_name(purpose: str, material: str) -> str:
    return f"{purpose}-{hashlib.sha256(material.encode(errors='replace')).hexdigest()[:16]}"


class Judge:
    """With `recite`, a claim may also rest on one of the `pages` that it does not cite."""

    def __init__(self, ask: Ask, pages: Mapping[str, Page], batching: Batching, *, recite: bool) -> None:
        self._ask, self._pages, self._batching, self._recite = ask, pages, batching, recite
        self._views: dict[tuple[Cited, int], list[View]] = {}
        self._used: dict[Cited, frozenset[str]] = {}
        self._started: dict[tuple[Cited, ...], Future[dict[Cited, Ruling]]] = {}
        self._slots = threading.Semaphore(batching.at_once)
        self._failed = threading.Event()

    def begin(self, claims: Sequence[Cited]) -> None:
        """Start on the batches that later claims cannot change."""
        self._note_sources(claims)
        batches = list(self._batches(claims, 0, self._batching.prompt_chars))
        for batch in batches:
            is_closed = batch is not batches[-1] or len(batch) == self._batching.claims
            if is_closed and tuple(batch) not in self._started and self._slots.acquire(blocking=False):
                self._start(batch)

    def rule(self, claims: Sequence[Cited]) -> dict[Cited, Ruling]:
        """A claim has no ruling if the reply could not be read or believed, or the budget was spent."""
        self._note_sources(claims)
        futures = []
        for batch in self._batches(claims, 0, self._batching.prompt_chars):
            if tuple(batch) not in self._started:
                self._slots.acquire()
                self._start(batch)
            futures.append(self._started[tuple(batch)])
        return {cited: ruling for future in futures for cited, ruling in future.result().items()}

    def _note_sources(self, claims: Sequence[Cited]) -> None:
        """Which sources the text has cited up to each claim."""
        used: frozenset[str] = next(reversed(self._used.values()), frozenset())
        for cited in claims if self._recite else ():
            used = self._used.setdefault(cited, used.union(cited.urls))

    def _looks(self, cited: Cited, limit: int) -> list[View]:
        if (cited, limit) not in self._views:
            # Some room stays free, for the other claims on the same page.
            room = limit - rulings.frame_size(limit)
            room -= max(room // 8, rulings.claim_size(cited))
            self._views[cited, limit] = views(cited, self._pages, max(room, 0), self._used.get(cited))
        return self._views[cited, limit]

    def _start(self, batch: Batch) -> None:
        def work() -> dict[Cited, Ruling]:
            try:
                return {} if self._failed.is_set() else self._settle(list(batch), self._batching.prompt_chars)
            except BaseException:
                self._failed.set()
                raise
            finally:
                self._slots.release()

        self._started[tuple(batch)] = background(work)

    def _settle(self, claims: list[Cited], limit: int) -> dict[Cited, Ruling]:
        settled: dict[Cited, Ruling] = {}
        look = 0
        try:
            while claims:
                calls = [background(self._put, batch, limit) for batch in self._batches(claims, look, limit)]
                ruled = {cited: ruling for call in calls for cited, ruling in call.result().items()}
                # A part of a page that is silent says less than one that had some of it.
                settled |= {cited: new for cited, new in ruled.items() if cited not in settled or new.why != "silent"}
                look += 1
                claims = [c for c in ruled if _wants_more(ruled[c]) and look < len(self._looks(c, limit))]
        except ContextOverflowError:
            if limit // 2 >= _SMALLEST_PROMPT:
                settled |= self._settle(claims, limit // 2)
        return settled

    def _put(self, batch: Batch, limit: int) -> dict[Cited, Ruling]:
        material = rulings.material(batch, self._pages, recite=self._recite)
        tokens = _TOKENS_A_CLAIM * (len(batch) + 2)
        try:
            reply = self._ask(call_name("judge", material), rulings.instructions(limit), material, tokens)
        except (BudgetError, RefusalError):
            return {}
        ruled = rulings.read_rulings(reply, batch)
        # A reply that ran out of room is asked to go on.
        rest = {cited: view for cited, view in batch.items() if cited not in ruled}
        return ruled | self._put(rest, limit) if ruled and rest else ruled

    def _batches(self, claims: Sequence[Cited], look: int, limit: int) -> Iterator[Batch]:
        batch: Batch = {}
        shown: set[Unit] = set()
        room = left = limit - rulings.frame_size(limit)
        for cited in dict.fromkeys(claims):
            view, own = self._looks(cited, limit)[look], rulings.claim_size(cited)
            if own + size_of(view) > room:
                continue  # no sentence is this long; the rules refuse it
            if len(batch) == self._batching.claims or own + size_of(view - shown) > left:
                yield batch
                batch, shown, left = {}, set(), room
            left -= own + size_of(view - shown)
            batch[cited] = view
            shown |= view
        if batch:
            yield batch


def _wants_more(ruling: Ruling) -> bool:
    return not ruling.supported and ruling.kind in ("fact", "calculation") and ruling.why != "contradicted"
