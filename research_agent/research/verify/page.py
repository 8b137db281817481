"""A document as sentences that can be searched cheaply; only those that a claim may rest on are analysed."""

import bisect
import functools
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass

from research_agent.research.verify.matching import features
from research_agent.research.verify.terms import Term, normalised, terms_of
from research_agent.text.plain import language_of, squash
from research_agent.text.sentences import split_sentences
from research_agent.types import Document, Language

# A word in more sentences than this tells nothing about where a claim comes from.
_MAX_HITS = 2000
_HEADING = re.compile(r"(#{1,6})\s+")
_NOTE_MARK = re.compile(r"\[(?:\d{1,3}|注釈? ?\d{1,3}|[a-z]|要出典|citation needed)\]")
_BULLET = re.compile(r"^(?:[-*+]\s|[・●■])\s*")


@dataclass(eq=False)
class Unit:
    """A sentence of a page, or a title, heading or table header. `context` holds those that it stands under."""

    url: str
    text: str
    index: int
    paragraph: int
    context: tuple["Unit", ...] = ()

    @functools.cached_property
    def terms(self) -> list[Term]:
        return terms_of(_NOTE_MARK.sub("", self.text))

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
        table_header: tuple[Unit, ...] = ()
        for paragraph, line in enumerate(document.text.splitlines()):
            if heading := _HEADING.match(line):
                headings = {level: unit for level, unit in headings.items() if level < len(heading[1])}
                line = line[heading.end() :]
            is_row = not heading and ("|" in line or "\t" in line)
            context = (*headings.values(), *(table_header if is_row else ()))
            for text in [line.strip()] if heading or (is_row and len(line) < 300) else split_sentences(line):
                self.units.append(Unit(url, text, len(self.units), paragraph, context))
            if heading:
                headings[len(heading[1])] = self.units[-1]
            table_header = (table_header or tuple(self.units[-1:])) if is_row else ()

    @functools.cached_property
    def language(self) -> Language:
        return language_of(" ".join(unit.text[:300] for unit in self.units[:: len(self.units) // 30 + 1]))

    @functools.cached_property
    def numeric(self) -> list[Unit]:
        """Sentences with a digit; a figure in another language's notation cannot be searched for as a string."""
        return [unit for unit in self.units if re.search(r"\d", unit.text)][:_MAX_HITS]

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
