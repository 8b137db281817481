"""The word lists in lexicon.txt, and the forms under which words are looked up."""

import functools
from collections import defaultdict
from importlib.resources import files
from typing import NamedTuple

from research_agent.text.terms import terms

_IRREGULAR_FORMS = (
    "began:begin begun:begin built:build bought:buy brought:bring came:come became:become chose:choose "
    "chosen:choose children:child drew:draw drawn:draw drove:drive driven:drive fell:fall fallen:fall "
    "fought:fight forbade:forbid forbidden:forbid gave:give given:give got:get grew:grow grown:grow held:hold "
    "upheld:uphold kept:keep knew:know known:know unknown:unknow led:lead left:leave lost:lose made:make "
    "meant:mean men:man met:meet paid:pay ran:run rose:rise risen:rise said:say saw:see seen:see sent:send "
    "shown:show sold:sell sought:seek spent:spend spoke:speak spoken:speak stood:stand struck:strike "
    "taught:teach thought:think told:tell took:take taken:take went:go gone:go won:win women:woman wrote:write "
    "written:write agreed:agree beaten:lose fled:flee died:die dying:die used:use using:use withdrew:withdraw "
    "shrank:shrink"
)
_IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_FORMS.split())


class Lexicon(NamedTuple):
    """`stop` and `opener` hold words as written, the others stems. Sides n and -n are opposites."""

    stop: frozenset[str]
    opener: frozenset[str]
    light: frozenset[str]
    denying: frozenset[str]
    groups: dict[str, set[str]]
    sides: dict[str, set[int]]


@functools.lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The form in which a lower-case English word meets its inflections; any other word is unchanged."""
    word = _IRREGULAR.get(word, word)
    return next(iter(terms(word)), word) if word.isascii() else word


@functools.cache
def lexicon() -> Lexicon:
    lists: dict[str, list[str]] = defaultdict(list)
    groups: dict[str, set[str]] = defaultdict(set)
    sides: dict[str, set[int]] = defaultdict(set)
    for n, line in enumerate(files(__package__).joinpath("lexicon.txt").read_text("utf-8").splitlines(), 1):
        name, _, words = line.partition(":")
        if name == "same":
            for word in words.split():
                groups[stem(word)].add(f"={n}")
        elif name == "opposite":
            for side, half in zip((n, -n), words.split("/"), strict=True):
                for word in half.split():
                    sides[stem(word)].add(side)
        else:
            lists[name] += words.split()
    light, denying = (frozenset(map(stem, lists[name])) for name in ("light", "denying"))
    return Lexicon(frozenset(lists["stop"]), frozenset(lists["opener"]), light, denying, dict(groups), dict(sides))
