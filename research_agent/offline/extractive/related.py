"""Words that pages use for what people ask about: a page on the climate seldom says "climate"."""

import functools
from importlib.resources import files
from typing import NamedTuple

from research_agent.text.terms import terms


class Kin(NamedTuple):
    """A synonym shows that a sentence is on the subject; a hint only suggests it."""

    synonyms: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()


def kin_of(term: str) -> Kin:
    return _table(term.isascii()).get(term, Kin())


@functools.cache
def _table(english: bool) -> dict[str, Kin]:
    lines = files(__package__).joinpath("related.txt").read_text("utf-8").splitlines()
    rows = (line.split(":") for line in lines if line.isascii() == english and not line.startswith("#"))
    kin = (Kin(tuple(synonyms.split()), tuple(hints.split())) for synonyms, hints in rows)
    return {terms(word)[0]: each for each in kin for word in each.synonyms}
