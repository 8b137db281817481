"""Putting claims to a model: in batches that fit, side by side, and again with more of a page where that may help.

Batches and the names of their calls depend on the text alone, so a resumed run finds each reply in its journal.
"""

import functools
import hashlib
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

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

PROMPT_CHARS = 12_000
_SMALLEST_PROMPT = 700
_TOKENS_A_CLAIM = 160
_WORTH_HALVING = 4


@dataclass(frozen=True)
class Batching:
    """`prompt_chars` is the room for one prompt, in Japanese characters."""

    prompt_chars: int = PROMPT_CHARS
    claims: int = 20
    at_once: int = 8


class _Case(NamedTuple):
    """A claim, and in a text of our own the sources that are cited up to it."""

    cited: Cited
    used: frozenset[str] | None


def call_name(purpose: str, material: str) -> str:
    return f"{purpose}-{hashlib.sha256(material.encode(errors='replace')).hexdigest()[:16]}"


class Judge:
    """With `recite`, a claim may also rest on one of the `pages` that it does not cite."""

    def __init__(self, ask: Ask, pages: Mapping[str, Page], batching: Batching, *, recite: bool) -> None:
        self._ask, self._pages, self._batching, self._recite = ask, pages, batching, recite
        self._looks = functools.cache(self._find_looks)
        self._cited_earlier: frozenset[str] = frozenset()
        self._started: dict[tuple[_Case, ...], Future[dict[Cited, Ruling]]] = {}
        self._slots = threading.Semaphore(batching.at_once)
        self._failure: BaseException | None = None

    def begin(self, claims: Sequence[Cited]) -> None:
        """Start on the batches that later claims cannot change."""
        batches = list(self._batches(self._cases(claims), 0, self._batching.prompt_chars))
        for batch in batches:
            is_closed = batch is not batches[-1] or len(batch) == self._batching.claims
            if is_closed and batch not in self._started and self._slots.acquire(blocking=False):
                self._start(batch)

    def rule(self, claims: Sequence[Cited]) -> dict[Cited, Ruling]:
        """A claim has no ruling if the reply could not be read or believed, or the budget was spent."""
        futures, batches = [], list(self._batches(self._cases(claims), 0, self._batching.prompt_chars))
        # The others began while a draft streamed. The reader waits for this one, and two halves are answered sooner.
        if self._recite and batches[1:] and _WORTH_HALVING <= len(last := batches[-1]) < self._batching.claims:
            batches[-1:] = [last[: len(last) // 2], last[len(last) // 2 :]]
        for batch in batches:
            if batch not in self._started:
                self._slots.acquire()
                self._start(batch)
            futures.append(self._started[batch])
        self._cited_earlier = self._cited_earlier.union(*(cited.urls for cited in claims))
        return {cited: ruling for future in futures for cited, ruling in future.result().items()}

    def _cases(self, claims: Sequence[Cited]) -> list[_Case]:
        """Nothing is kept from `begin`, whose claims may not be those of the finished text."""
        cases, used = [], self._cited_earlier
        for cited in dict.fromkeys(claims):
            used = used.union(cited.urls)
            cases.append(_Case(cited, used if self._recite else None))
        return cases

    def _find_looks(self, case: _Case, limit: int) -> list[View]:
        # Some room stays free, for the other claims on the same page.
        room = limit - rulings.frame_size(limit)
        room -= max(room // 8, rulings.claim_size(case.cited))
        return views(case.cited, self._pages, max(room, 0), case.used)

    def _start(self, batch: tuple[_Case, ...]) -> None:
        def work() -> dict[Cited, Ruling]:
            try:
                if self._failure:
                    raise self._failure
                return self._settle(batch, self._batching.prompt_chars)
            except BaseException as error:
                self._failure = error
                raise
            finally:
                self._slots.release()

        self._started[batch] = background(work)

    def _settle(self, cases: Sequence[_Case], limit: int) -> dict[Cited, Ruling]:
        settled: dict[Cited, Ruling] = {}
        look = 0
        try:
            while cases:
                calls = [
                    background(self._put, {case.cited: self._looks(case, limit)[look] for case in batch}, limit)
                    for batch in self._batches(cases, look, limit)
                ]
                ruled = {cited: ruling for call in calls for cited, ruling in call.result().items()}
                # A part of a page that is silent says less than one that had some of it.
                settled |= {cited: new for cited, new in ruled.items() if cited not in settled or new.why != "silent"}
                look += 1
                doubted = {cited for cited, new in ruled.items() if new.refuses and new.why != "contradicted"}
                cases = [case for case in cases if case.cited in doubted and look < len(self._looks(case, limit))]
        except ContextOverflowError:
            if limit // 2 >= _SMALLEST_PROMPT:
                settled |= self._settle(cases, limit // 2)
        return settled

    def _put(self, batch: Mapping[Cited, View], limit: int) -> dict[Cited, Ruling]:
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

    def _batches(self, cases: Sequence[_Case], look: int, limit: int) -> Iterator[tuple[_Case, ...]]:
        batch: list[_Case] = []
        shown: set[Unit] = set()
        room = left = limit - rulings.frame_size(limit)
        for case in cases:
            view, own = self._looks(case, limit)[look], rulings.claim_size(case.cited)
            if own + size_of(view) > room:
                continue  # no sentence is this long; the rules refuse it
            if len(batch) == self._batching.claims or own + size_of(view - shown) > left:
                yield tuple(batch)
                batch, shown, left = [], set(), room
            left -= own + size_of(view - shown)
            batch.append(case)
            shown |= view
        if batch:
            yield tuple(batch)
