"""Seeing that two sentences give different figures."""

import unicodedata

from research_agent.citations.numbers import Figure, agree, comparable, figures_in
from research_agent.reports.prose import without_footnotes

_DATES = ("year", "month")


def has_figure(sentence: str) -> bool:
    return bool(_figures(sentence))


def figures_differ(one: str, other: str) -> bool:
    """Whether one of them has a figure that the other gives otherwise. Beside an amount, a date only dates it."""
    ours, theirs = _figures(one), _figures(other)
    if any(figure.kind not in _DATES for figure in ours) and any(figure.kind not in _DATES for figure in theirs):
        ours = [figure for figure in ours if figure.kind not in _DATES]
    pairs = [(a, b) for a in ours for b in theirs if comparable(a, b)]
    agreed = {a.kind for a, b in pairs if agree(a, b) or agree(b, a)}
    return any(a.kind not in agreed for a, _ in pairs)


def _figures(sentence: str) -> list[Figure]:
    return figures_in(unicodedata.normalize("NFKC", without_footnotes(sentence)))
