"""Further look-ups in the user's documents, from the names in the best passages. They cost no model call."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from research_agent.text.plain import language_of
from research_agent.text.terms import terms
from research_agent.text.words import morphemes
from research_agent.types import Passage

_PASSAGES = 4
_NAMES = 12
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][\w'’-]+(?: [A-ZÀ-Þ][\w'’-]+)*")


def leads(question: str, best: Sequence[Passage]) -> list[str]:
    """For each passage, its names with those of the question's words that it leaves unanswered."""
    asked = set(terms(question))
    queries = []
    for passage in best[:_PASSAGES]:
        text = f"{passage.title}\n{passage.text}"
        names = [name for name in dict.fromkeys(_names(text)) if not asked.issuperset(terms(name))]
        had = set(terms(text))
        unanswered = [word for word in _words(question) if not had.issuperset(terms(word))]
        if names:
            queries.append(" ".join([*names[:_NAMES], *unanswered]))
    return queries


def _words(text: str) -> list[str]:
    return text.split() if language_of(text) == "en" else [morpheme.surface for morpheme in morphemes(text)]


def _names(text: str) -> Iterator[str]:
    if language_of(text) == "en":
        yield from _CAPITALISED.findall(text)
        return
    for is_name, run in groupby(morphemes(text), key=lambda morpheme: morpheme.tags[1] == "固有名詞"):
        if is_name:
            yield "".join(morpheme.surface for morpheme in run)
