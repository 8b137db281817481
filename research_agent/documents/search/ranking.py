"""BM25 over words and, for Japanese, character pairs, which match where word boundaries disagree."""

import functools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from research_agent.text.plain import folded
from research_agent.text.terms import terms
from research_agent.types import Passage

MAX_QUERY_CHARS = 1000
MAX_SHORTLIST = 1000
_MAX_PROBES = 100
_CACHED_TEXTS = 8192
_SATURATION = 0.9
_LENGTH_PENALTY = 0.6
_HEADING_WEIGHT = 0.6
_TITLE_WEIGHT = 0.4
_PAIR_WEIGHT = 0.35
_PAIR = re.compile("(?=([々ぁ-ヿ㐀-鿿\\d]{2}))")
_TELLING = re.compile("[ァ-ヿ㐀-鿿]")


class _Analysis(NamedTuple):
    """Strings rather than counters: they are small, and a query's few terms are counted in them at C speed."""

    words: str
    characters: str
    length: int


class Collection(NamedTuple):
    """What passages were picked from: its size, and how many of its passages hold each term of the query."""

    size: int
    holders: Mapping[str, int]


def score_passages(query: str, passages: Sequence[Passage], *, among: Collection | None = None) -> list[float]:
    """How well each passage fits `query`; 0 where neither its text, heading nor title has a word of it."""
    query = query[:MAX_QUERY_CHARS]
    words = list(dict.fromkeys(terms(query)))
    if not words or not passages:
        return [0.0] * len(passages)
    texts = [_analyse(passage.text) for passage in passages]
    headings = [_analyse(passage.heading) for passage in passages]
    titles = [_analyse(passage.title) for passage in passages]
    average = sum(text.length for text in texts) / len(texts) or 1.0
    damping = [_SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * text.length / average) for text in texts]

    by_word = [0.0] * len(passages)
    fields = [(a.words, b.words, c.words) for a, b, c in zip(texts, headings, titles, strict=True)]
    for word in words:
        rarity = _rarity(among.holders[word], among.size) if among and word in among.holders else None
        _add(by_word, f" {word} ", fields, damping, rarity)

    by_pair = [0.0] * len(passages)
    fields = [(a.characters, b.characters, c.characters) for a, b, c in zip(texts, headings, titles, strict=True)]
    for pair in dict.fromkeys(filter(_TELLING.search, _PAIR.findall(_folded(query)))):
        _add(by_pair, pair, fields, damping, None)

    # A stray pair is no match, but a query word inside a longer word (名産 in 名産地) is.
    parts = [word for word in words if len(word) > 1 and _TELLING.search(word)]
    return [
        word + _PAIR_WEIGHT * pair if word or (pair and any(part in text.characters for part in parts)) else 0.0
        for word, pair, text in zip(by_word, by_pair, texts, strict=True)
    ]


def rank_passages(query: str, passages: Sequence[Passage], *, among: Collection | None = None) -> list[Passage]:
    """The passages that match `query`, best first; equals keep their order."""
    scored = sorted(zip(score_passages(query, passages, among=among), passages, strict=True), key=lambda pair: -pair[0])
    return [passage for score, passage in scored if score > 0]


def shortlist(query: str, passages: list[Passage]) -> list[Passage]:
    """All of a document's passages, or of a huge one those worth the time to score, found by plain substrings."""
    if len(passages) <= MAX_SHORTLIST:
        return passages
    query = query[:MAX_QUERY_CHARS]
    # A stem such as "citi" starts its word but for the last letter.
    words = [word.removesuffix("i") if len(word) > 3 else word for word in terms(query)]
    probes = dict.fromkeys([*words, *filter(_TELLING.search, _PAIR.findall(_folded(query)))])
    texts = [_folded(f"{passage.heading} {passage.text}") for passage in passages]
    scores = [0.0] * len(passages)
    for probe in list(probes)[:_MAX_PROBES]:
        holders = [n for n, text in enumerate(texts) if probe in text]
        rarity = _rarity(len(holders), len(texts))
        for n in holders:
            scores[n] += rarity
    best = sorted(range(1, len(passages)), key=lambda n: -scores[n])[: MAX_SHORTLIST - 1]
    return [passages[n] for n in sorted([0, *best])]


def prepare_passages(passages: Iterable[Passage]) -> None:
    """Do the slow part of scoring ahead, such as while other pages are still arriving."""
    for passage in passages:
        _analyse(passage.text)


def _add(
    scores: list[float], term: str, fields: list[tuple[str, str, str]], damping: list[float], rarity: float | None
) -> None:
    found = [
        (n, text.count(term), _HEADING_WEIGHT * (term in heading) + _TITLE_WEIGHT * (term in title))
        for n, (text, heading, title) in enumerate(fields)
        if term in text or term in heading or term in title
    ]
    # Rarity goes by the text alone, or a long page would make its own title worthless.
    rarity = rarity or _rarity(sum(1 for _, count, _ in found if count), len(fields))
    for n, count, labelled in found:
        frequency = count / damping[n] + labelled
        scores[n] += rarity * (_SATURATION + 1) * frequency / (frequency + 1)


def _rarity(holders: int, size: int) -> float:
    return math.log(1 + (max(size - holders, 0) + 0.5) / (holders + 0.5))


@functools.lru_cache(maxsize=_CACHED_TEXTS)
def _analyse(text: str) -> _Analysis:
    words = terms(text)
    return _Analysis(f" {'  '.join(words)} ", _folded(text), len(words))


def _folded(text: str) -> str:
    return folded(text).lower()
