"""How nearly a term of a claim and a term of a source mean the same."""

import functools
import re

from research_agent.citations.lexicon import lexicon
from research_agent.citations.numbers import agree
from research_agent.citations.terms import Term

# From here up, two terms count as the same word; below it they are merely related.
SAME = 0.8

_FIGURE = frozenset("#")
_KANJI = re.compile("[㐀-鿿]")
_KANA_VARIANTS = (("ヴァ", "バ"), ("ヴィ", "ビ"), ("ヴェ", "ベ"), ("ヴォ", "ボ"), ("ヴ", "ブ"), ("ー", ""), ("ッ", ""))


def is_name(term: Term) -> bool:
    return term.name not in ("", "?")


def features(term: Term) -> frozenset[str]:
    """Two terms can be similar only if they share one of these."""
    return _FIGURE if term.figure else _features(term.key, _spelling(term), term.alias, term.synonyms)


@functools.lru_cache(maxsize=50_000)
def _features(key: str, spelling: str, alias: str, synonyms: frozenset[str]) -> frozenset[str]:
    ends = [spelling[:4]] if spelling.isascii() else [spelling[:2], spelling[-2:], *_KANJI.findall(key + spelling)]
    return frozenset([key, spelling, alias or key, *synonyms, *ends, *map("/{}".format, lexicon().sides.get(key, ()))])


def opposed(one: Term, other: Term) -> bool:
    short, long = sorted((one.key, other.key), key=len)
    if len(short) > 3 and long.endswith(short) and long[: -len(short)] in ("un", "dis", "non", "il", "ir"):
        return True
    sides = lexicon().sides
    return one.key in sides and any(-side in sides[one.key] for side in sides.get(other.key, ()))


def similarity(claimed: Term, source: Term) -> float:
    if claimed.figure or source.figure:
        return float(bool(claimed.figure and source.figure and agree(claimed.figure, source.figure)))
    one, other = _spelling(claimed), _spelling(source)
    if claimed.key == source.key or one == other:
        return 1
    if opposed(claimed, source):
        return 0
    if source.alias in (claimed.key, claimed.text) or claimed.alias in (source.key, source.text):
        return 0.9
    # Sudachi's synonym groups are numbers; ours, which start with "=", may join a name to a word: 日本 and 国内.
    if any(group[0] == "=" or is_name(source) or not is_name(claimed) for group in claimed.synonyms & source.synonyms):
        return 0.85
    if lexicon().sides.get(claimed.key, set()) & lexicon().sides.get(source.key, set()):
        return 0.7
    short, long = sorted((one, other), key=len)
    if short.isascii():
        shared = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
        if is_name(claimed):  # Brazil and Brazilian, but not Austria and Australia
            return (
                SAME
                if shared >= max(4, len(short) - 1) and len(long) - shared in (1, 2, 3, 4) and len(long) > len(short)
                else 0
            )
        return SAME if shared >= max(4, len(short) - 2) and (shared > 4 or shared == len(short)) else 0
    kanji = set(_KANJI.findall(claimed.key + claimed.text))
    if short in long and len(short) >= (2 if kanji else 3) and not claimed.name == source.name == "地名":
        return SAME
    common = kanji & set(_KANJI.findall(source.key + source.text))
    if not common or is_name(claimed):
        return 0
    return 0.7 if common == kanji or (claimed.predicate and source.predicate) else 0.45


def _spelling(term: Term) -> str:
    if term.text.isascii() or term.key.isascii():
        return term.key
    text = term.text
    for variant, plain in _KANA_VARIANTS if term.name else ():
        text = text.replace(variant, plain)
    return text
