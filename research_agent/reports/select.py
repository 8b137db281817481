"""Ranking passages for the writer. None is ruled out: the model judges what is relevant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from research_agent.documents.search.ranking import rank_passages, score_passages
from research_agent.reports.gather import Findings
from research_agent.reports.prose import fingerprint
from research_agent.types import Passage

CANDIDATES = 150
# Reciprocal rank fusion. The constant is small, so that each query's best outranks what several find middling.
_FUSION = 4
_DEPTH = 80
_ENGINE_WEIGHT = 0.6
# A page's second passage ranks with the first of the page this many hits further down.
_HITS_PER_PASSAGE = 3
# Every paragraph of a long page names its subject, and would crowd out the other pages.
_SAME_SOURCE_PENALTY = 0.08
_CLOSE_TO_THE_BEST = 0.5


def best_passages(findings: Findings, queries: Mapping[str, float]) -> list[Passage]:
    """The best of `findings` for all of `queries`, each with its weight, without repeats."""
    on_web = [passage for passage in findings.passages if passage.url in findings.pages]
    worth: dict[Passage, float] = defaultdict(float)
    for query, weight in queries.items():
        ranked = rank_passages(query, on_web)
        for ranking in (ranked, findings.matches.get(query, [])):
            for rank, passage in enumerate(ranking[:_DEPTH]):
                worth[passage] += weight / (_FUSION + rank)
        for rank, passage in _by_engine(findings.hits.get(query, []), [*ranked, *on_web]):
            worth[passage] += _ENGINE_WEIGHT * weight / (_FUSION + rank)
    for own in by_source(sorted(worth, key=lambda passage: -worth[passage])).values():
        for n, passage in enumerate(own):
            worth[passage] /= 1 + _SAME_SOURCE_PENALTY * n
    fused = sorted(worth, key=lambda passage: -worth[passage])
    return without_repeats(
        list(dict.fromkeys([*findings.results, *fused, *from_the_top(findings.passages)]))[:CANDIDATES]
    )


def close_matches(passages: Sequence[Passage], queries: Iterable[str]) -> set[Passage]:
    """Those that fit a query nearly as well as its best one does."""
    close = set()
    for query in queries:
        scores = score_passages(query, passages)
        floor = _CLOSE_TO_THE_BEST * max(scores, default=0)
        close |= {passage for passage, score in zip(passages, scores, strict=True) if score > floor}
    return close


def from_the_top(passages: Iterable[Passage]) -> list[Passage]:
    """The sources in turns: the first passages of each, then the first of every later section, then the rest."""
    place: dict[Passage, tuple[int, int]] = {}
    for own in by_source(sorted(passages, key=lambda passage: passage.position)).values():
        in_section: dict[str, int] = defaultdict(int)
        for n, passage in enumerate(own):
            place[passage] = (in_section[passage.heading] if n > 2 else 0, n)
            in_section[passage.heading] += 1
    return sorted(place, key=place.__getitem__)


def in_turns(rankings: Sequence[Sequence[Passage]]) -> list[Passage]:
    return list(dict.fromkeys(passage for rank in zip_longest(*rankings) for passage in rank if passage))


def by_source(passages: Iterable[Passage]) -> dict[str, list[Passage]]:
    grouped = defaultdict(list)
    for passage in passages:
        grouped[passage.url].append(passage)
    return grouped


def without_repeats(passages: Iterable[Passage]) -> list[Passage]:
    """Of passages with the same words, the first; one that differs in a name or a figure is no repeat."""
    kept: dict[Passage, frozenset[str]] = {}
    for passage in passages:
        own = fingerprint(passage.text).shingles
        if not any(own <= theirs and _adds_no_label(passage, other) for other, theirs in kept.items()):
            kept[passage] = own
    return list(kept)


def _adds_no_label(passage: Passage, other: Passage) -> bool:
    """A short line such as "Closed on Mondays" says something else under another heading or date."""
    same = (passage.title, passage.heading, passage.published) == (other.title, other.heading, other.published)
    return same or len(passage.text) > 150


def _by_engine(urls: Sequence[str], passages: Iterable[Passage]) -> Iterator[tuple[int, Passage]]:
    """The search engine's vote, which holds for a page in other words or another language too."""
    own = by_source(dict.fromkeys(passages))
    for hit, url in enumerate(urls):
        for n, passage in enumerate(own.get(url, [])[: _DEPTH // _HITS_PER_PASSAGE]):
            yield hit + _HITS_PER_PASSAGE * n, passage
