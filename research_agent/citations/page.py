"""A document as sentences that can be searched cheaply; only those that a claim may rest on are analysed."""

import bisect
import functools
import itertools
import re
from collections import defaultdict
from dataclasses import dataclass

from research_agent.citations.matching import features
from research_agent.citations.numbers import Figure, figures_in
from research_agent.citations.terms import Term, normalised, terms_of
from research_agent.documents.readers.lines import Row, place_of, read_lines, row_line
from research_agent.text.plain import language_of, squash
from research_agent.text.sentences import split_sentences
from research_agent.types import Document, Language

# A word in more sentences than this tells nothing about where a claim comes from.
_MAX_HITS = 2000
_MAX_OCCURRENCES = 50
_DATELINE_WITHIN, _DATELINE_CHARS = 8, 80
_HEADING = re.compile(r"(#{1,6})\s+")
NOTE_MARK = re.compile(r"\[(?:\d{1,3}|注釈? ?\d{1,3}|[a-z†‡]|要出典|citation needed)\]")
_UNQUOTED = re.compile(r"[*`\"'“”‘’。]|\.(?!\d)")
_BULLET = re.compile(r"^(?:[-*+]\s|[・●■])\s*")


@dataclass(eq=False)
class Unit:
    """A sentence of a page, or a title, heading or table row. `context` is the title and headings above it.

    A row also has the `header` of its table, and is `labelled` with the names of its columns.
    """

    url: str
    text: str
    index: int
    paragraph: int
    context: tuple["Unit", ...] = ()
    header: "Unit | None" = None
    labelled: str = ""

    @functools.cached_property
    def terms(self) -> list[Term]:
        return terms_of(NOTE_MARK.sub("", self.labelled or self.text))

    @functools.cached_property
    def by_feature(self) -> dict[str, list[Term]]:
        found = defaultdict(list)
        for term in self.terms:
            for feature in features(term):
                found[feature].append(term)
        return dict(found)


class Page:
    def __init__(self, url: str, document: Document) -> None:
        self.url, self.published = url, document.published or ""
        self.title = Unit(url, document.title, -9, -9)
        self.units: list[Unit] = []
        self._hits: dict[str, list[int]] = {}
        # The date is no text of the page, so it is never quoted, but a claim may take its year from it.
        above = {0: self.title} | ({-1: Unit(url, self.published, -8, -8)} if self.published else {})
        names: list[str] | None = None
        for paragraph, line in enumerate(read_lines(document.text)):
            context = tuple(above.values())
            if isinstance(line, Row):
                if line.header is not names:
                    names = line.header
                    caption = [self._add(line.caption, paragraph, context)] if line.caption else []
                    header = self._add(row_line(names), paragraph, context) if any(names) else None
                row = self._add(line.line, paragraph, (*context, *caption))
                row.header, row.labelled = header, line.labelled
            elif heading := _HEADING.match(line):
                above = {level: unit for level, unit in above.items() if level < len(heading[1])}
                above[len(heading[1])] = self._add(line[heading.end() :], paragraph, tuple(above.values()))
            elif not place_of(line):
                for sentence in split_sentences(line):
                    self._add(sentence, paragraph, context)
                if paragraph < _DATELINE_WITHIN and -2 not in above and _is_dateline(line):
                    above[-2] = self.units[-1]

    def _add(self, text: str, paragraph: int, context: tuple[Unit, ...]) -> Unit:
        self.units.append(Unit(self.url, text, len(self.units), paragraph, context))
        return self.units[-1]

    @functools.cached_property
    def language(self) -> Language:
        return language_of(" ".join(unit.text[:300] for unit in self.units[:: len(self.units) // 30 + 1]))

    @functools.cached_property
    def figures(self) -> list[Figure]:
        return figures_in(normalised(" ".join([self.published, self.title.text, *(unit.text for unit in self.units)])))

    def mentions(self, name: Term) -> bool:
        spellings = {name.text.lower(), name.key}
        return any(self.holding(spelling) or spelling in normalised(self.title.text).lower() for spelling in spellings)

    def capitalises(self, word: str) -> bool:
        """Is `word` written with a capital in the middle of a sentence here, as a name is?"""
        inside = re.compile(rf"[a-z,] {re.escape(word)}\b")
        return any(inside.search(self.units[index].text) for index in self.holding(word.lower()))

    def holding(self, probe: str) -> list[int]:
        """The indexes of the sentences in which the lower-case string `probe` occurs."""
        if probe not in self._hits:
            text, starts = self._searchable
            hits: list[int] = []
            at = text.find(probe)
            while at >= 0 and len(hits) < _MAX_HITS:
                hits.append(bisect.bisect_right(starts, at) - 1)
                at = text.find(probe, starts[hits[-1] + 1])
            self._hits[probe] = hits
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

    def places_of(self, quote: str) -> list[list[Unit]]:
        """For each place of `quote`, the sentences that hold it. It may begin or end inside one."""
        wanted, (text, ends) = _bare(quote), self._joined
        places = [
            self.units[bisect.bisect_right(ends, found.start()) : bisect.bisect_left(ends, found.end()) + 1]
            for found in itertools.islice(re.finditer(re.escape(wanted), text), _MAX_OCCURRENCES if wanted else 0)
        ]
        return places or ([[self.title]] if wanted and wanted in _bare(self.title.text) else [])

    @functools.cached_property
    def _joined(self) -> tuple[str, list[int]]:
        return "".join(self._bare), list(itertools.accumulate(map(len, self._bare)))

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


def _is_dateline(line: str) -> bool:
    is_label = len(line) <= _DATELINE_CHARS and not line.endswith(("。", "."))
    return is_label and any(figure.day and figure.year for figure in figures_in(normalised(line)))


def _bare(text: str) -> str:
    """What is compared of a copy or a quote. Full stops go, so that one may run over several sentences."""
    return _UNQUOTED.sub("", squash(NOTE_MARK.sub("", _BULLET.sub("", text)))).strip("|")
