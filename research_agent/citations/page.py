"""A document as sentences that can be searched cheaply; only those that a claim may rest on are analysed."""

import bisect
import functools
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass

from research_agent.citations.matching import features
from research_agent.citations.tables import is_header, is_row, labelled
from research_agent.citations.terms import Term, normalised, terms_of
from research_agent.text.plain import language_of, squash
from research_agent.text.sentences import split_sentences
from research_agent.types import Document, Language

# A word in more sentences than this tells nothing about where a claim comes from.
_MAX_HITS = 2000
_MAX_ROW_CHARS = 400
_HEADING = re.compile(r"(#{1,6})\s+")
_NOTE_MARK = re.compile(r"\[(?:\d{1,3}|注釈? ?\d{1,3}|[a-z]|要出典|citation needed)\]")
_BULLET = re.compile(r"^(?:[-*+]\s|[・●■])\s*")


@dataclass(eq=False)
class Unit:
    """A sentence of a page, or a title, heading or table row. `context` is the title and headings above it."""

    url: str
    text: str
    index: int
    paragraph: int
    context: tuple["Unit", ...] = ()
    header: str = ""

    @functools.cached_property
    def terms(self) -> list[Term]:
        return terms_of(labelled(_NOTE_MARK.sub("", self.text), self.header))

    @functools.cached_property
    def by_feature(self) -> dict[str, list[Term]]:
        found = defaultdict(list)
        for term in self.terms:
            for feature in features(term):
                found[feature].append(term)
        return dict(found)


class Page:
    def __init__(self, url: str, document: Document) -> None:
        self.url = url
        self.title = Unit(url, document.title, -9, -9)
        self.units: list[Unit] = []
        self._hits: dict[str, list[int]] = {}
        headings: dict[int, Unit] = {0: self.title}
        header: str | None = None  # of the table that we are in
        for paragraph, line in enumerate(document.text.splitlines()):
            if heading := _HEADING.match(line):
                headings = {level: unit for level, unit in headings.items() if level < len(heading[1])}
                line = line[heading.end() :]
            row = not heading and is_row(line) and len(line) < _MAX_ROW_CHARS
            context = tuple(headings.values())
            for text in [line.strip()] if heading or row else split_sentences(line):
                self.units.append(Unit(url, text, len(self.units), paragraph, context, (row and header) or ""))
            if heading:
                headings[len(heading[1])] = self.units[-1]
            if not row or header is None:
                header = (line if is_header(line) else "") if row else None

    @functools.cached_property
    def language(self) -> Language:
        return language_of(" ".join(unit.text[:300] for unit in self.units[:: len(self.units) // 30 + 1]))

    @functools.cached_property
    def numeric(self) -> list[Unit]:
        """Sentences with a digit; a figure in another language's notation cannot be searched for as a string."""
        return [unit for unit in self.units if re.search(r"\d", unit.text)][:_MAX_HITS]

    def capitalises(self, word: str) -> bool:
        """Is `word` written with a capital in the middle of a sentence here, as a name is?"""
        inside = re.compile(rf"[a-z,] {re.escape(word)}\b")
        return any(inside.search(self.units[index].text) for index in self.holding(word.lower()))

    def holding(self, probe: str) -> list[int]:
        """The indexes of the sentences in which the lower-case string `probe` occurs."""
        if probe not in self._hits:
            text, starts = self._searchable
            hits = self._hits[probe] = []
            at = text.find(probe)
            while at >= 0 and len(hits) < _MAX_HITS:
                hits.append(bisect.bisect_right(starts, at) - 1)
                at = text.find(probe, starts[hits[-1] + 1])
        return self._hits[probe]

    def verbatim(self, sentence: str) -> list[Unit]:
        """The whole sentences that `sentence` copies. Part of one will not do: it may leave out a "not"."""
        wanted = _bare(sentence)
        for start in self._by_opening.get(wanted[:8], ())[:_MAX_HITS]:
            rest, end = wanted, start
            while rest and end < len(self.units) and rest.startswith(self._bare[end]):
                rest, end = rest[len(self._bare[end]) :], end + 1
            if not rest:
                return self.units[start:end]
        return []

    def quoted(self, quote: str) -> list[Unit]:
        """The sentences that hold `quote`, which may begin or end in the middle of one."""
        wanted = _bare(quote)
        at = "".join(self._bare).find(wanted) if wanted else -1
        ends = list(itertools.accumulate(map(len, self._bare)))
        return (
            self.units[bisect.bisect_right(ends, at) : bisect.bisect_left(ends, at + len(wanted)) + 1]
            if at >= 0
            else []
        )

    @functools.cached_property
    def _searchable(self) -> tuple[str, list[int]]:
        lines = [f" {normalised(unit.text).lower()}\n" for unit in self.units]
        return "".join(lines), [0, *itertools.accumulate(map(len, lines))]

    @functools.cached_property
    def _bare(self) -> list[str]:
        return [_bare(unit.text) for unit in self.units]

    @functools.cached_property
    def _by_opening(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, text in enumerate(self._bare):
            if text:
                found[text[:8]].append(index)
        return found


def _bare(text: str) -> str:
    return squash(_NOTE_MARK.sub("", _BULLET.sub("", text))).replace("*", "").replace("`", "").strip("|").rstrip("。.")
