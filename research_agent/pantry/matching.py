"""Finding a name however it is spelt.

Each item is stored with `Keys`, and a search word becomes needles to look for in them, so a search
tokenises only its own words. Short readings collide (いか is in スイカ, 酒 sounds like 鮭), so they must
be whole words, and two different kanji spellings never match by a short reading.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from research_agent.pantry.dates import date_fragment
from research_agent.pantry.items import Item
from research_agent.pantry.vocabulary import word_groups, words_of
from research_agent.text.plain import squash
from research_agent.text.words import Morpheme, morphemes

# Raise this when `keys_of` changes; stored keys are then rebuilt.
KEYS_VERSION = 2

_SHORT_SPELLING = 2
_SHORT_READING = 3
_MAX_RESPELLINGS = 16
_NEAR_NAMES = 5
_NEAR_RATIO = 0.6

_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_SAME_SOUND = str.maketrans("ァィゥェォヂヅヴヶ", "アイウエオジズブケ", "・'’")
_VOWEL_ROWS = {
    "ア": "アカガサザタダナハバパマヤャラワ",
    "イ": "イキギシジチニヒビピミリ",
    "ウ": "ウクグスズツヌフブプムユュルオコゴソゾトドノホボポモヨョロ",
    "エ": "エケゲセゼテデネヘベペメレ",
}
_LENGTHENED_BY = {kana: vowel for vowel, row in _VOWEL_ROWS.items() for kana in row}
_KANA = re.compile("[ァ-ー]+")
_LONG_MARK = re.compile("(?<=[ァ-ヶ])[-~〜―−]")
# Marks on a whole short word: it sounds so; it is written so in kana; it is that and not a proper name.
_SOUNDS, _IN_KANA, _COMMON = "~", "=", "+"


class Keys(NamedTuple):
    """The columns that a search looks in, one entry a line."""

    literal: str
    spellings: str
    readings: str
    short_words: str


def keys_of(item: Item) -> Keys:
    names = [item.product, item.category, item.manufacturer, item.location]
    spellings, readings, short_words = ("\n".join(column) for column in zip(*map(_name_keys, names), strict=True))
    literal = "\n".join(map(squash, [*names, item.id, item.expires_on or ""]))
    return Keys(literal, spellings, readings, f"\n{short_words}\n")


def needles(word: str) -> set[tuple[str, str]]:
    """Pairs of a column and a text; an item matches `word` if any such column holds its text."""
    found = {("literal", squash(word))}
    if fragment := date_fragment(word):
        found.add(("expires_on", fragment))
    if word.isascii():
        return found | {("literal", _singular(squash(word)))}
    tokens = _tokens(word)
    for form in {word, _normal(tokens)}:
        found.update(_written(form))
    bare = _without_honorific(word)
    for form in {bare, *_respellings(bare), *_respellings(word)}:
        found.update(_written(form))
    in_kana = _KANA.fullmatch(_fold(word))
    mark = _SOUNDS if in_kana else _IN_KANA if any(map(_is_name, tokens)) else _COMMON
    for sound in _long_vowels(_fold(word) if in_kana else _reading(tokens)):
        found.add(("readings", sound) if len(sound) > _SHORT_READING else ("short_words", f"\n{mark}{sound}\n"))
    return {(column, text) for column, text in found if text}


@functools.lru_cache(maxsize=2**16)
def same_name(word: str, name: str) -> bool:
    """Whether `word` is the whole of `name`, in any spelling: たまねぎ is 玉葱, but ねぎ is not."""
    if word.isascii() or name.isascii():
        return bool(name) and _singular(squash(word)) == _singular(squash(name))
    word, name = _without_honorific(word), _without_honorific(name)
    # One synonym at a time, so that さけ, which is both, does not make 酒 into 鮭.
    if any(_spellings(one, *_respellings(one)) & _spellings(other) for one, other in ((word, name), (name, word))):
        return True
    if squash(name) in words_of("surnames") or squash(word) in words_of("surnames"):
        return False
    sounds = set(_long_vowels(_reading(_tokens(word)))) & set(_long_vowels(_reading(_tokens(name))))
    return any(len(sound) > _SHORT_READING or not (_has_kanji(word) and _has_kanji(name)) for sound in sounds)


def without_particles(word: str) -> list[str]:
    """The names in a phrase: 押入れ and ごはん in 押入れのごはん or 押入れにあるごはん."""
    marked = "".join(f"<{token.surface}>" if token.tags[0] == "助詞" else token.surface for token in _tokens(word))
    return re.sub("[<>]", "", re.sub("<の>|<に>ある|、", " ", marked)).split()


def nearest(words: Iterable[str], names: Iterable[tuple[str, str]]) -> list[str]:
    """The names most like any of `words`, from pairs of a name and its stored readings."""
    forms = {form for word in words for form in (_fold(word), _reading(_tokens(word)))}
    scores: dict[str, float] = {}
    for name, reading in names:
        for word in filter(None, forms):
            score = max(_likeness(word, form) for form in {_fold(name), reading})
            if score >= max(_NEAR_RATIO, scores.get(name, 0)):
                scores[name] = score
    return sorted(scores, key=lambda name: (-scores[name], len(name), name))[:_NEAR_NAMES]


def _likeness(word: str, name: str) -> float:
    """How well `word` fits `name` or some stretch of it, or holds `name` whole."""
    if len(name) > 1 and name in word:
        return max(_NEAR_RATIO, len(name) / len(word))
    if sum(letter in name for letter in word) < _NEAR_RATIO * min(len(word), len(name)):
        return 0
    best, matcher = 0.0, SequenceMatcher(b=word, autojunk=False)
    for stretch in {name, *(name[start : start + len(word)] for start in range(len(name) - len(word) + 1))}:
        matcher.set_seq1(stretch)
        if matcher.quick_ratio() > max(best, _NEAR_RATIO - 0.01):
            best = max(best, matcher.ratio())
    return best


@functools.lru_cache(maxsize=4096)
def _name_keys(name: str) -> tuple[str, str, str]:
    """Spellings, readings and short words. Each name's first reading is its plain one."""
    tokens = _tokens(name)
    readings = " ".join(_long_vowels(_reading(tokens)))
    return "\n".join(_spellings(name)), readings, "\n".join(set(_short_words(tokens)))


def _spellings(name: str, *others: str) -> set[str]:
    return {form for text in (name, _normal(_tokens(name)), *others) for form in _long_vowels(_fold(text))}


def _without_honorific(word: str) -> str:
    tokens = _tokens(word)
    return word[1:] if len(tokens) > 1 and tokens[0].normal == "御" else word


def _singular(word: str) -> str:
    return re.sub("(?<=[a-z]{2}[^s])s$", "", re.sub("(?<=[a-z]{3}o)es$", "", word))


def _short_words(tokens: list[Morpheme]) -> Iterator[str]:
    """Every run of whole tokens with a short reading, marked by how it is written."""
    for start, token in enumerate(tokens):
        reading = _long_vowels(_reading([token]))[0]
        if token.tags[0] == "名詞" and len(reading) > _SHORT_READING:
            # A compound ends in what it is: メロンパン, 牛肉.
            yield from (_SOUNDS + reading[-size:] for size in (_SHORT_SPELLING, _SHORT_READING))
        for end in range(start + 1, len(tokens) + 1):
            run = tokens[start:end]
            sounds = [sound for sound in _long_vowels(_reading(run)) if len(sound) <= _SHORT_READING]
            if not sounds or end - start > _SHORT_READING:
                break
            if len(run) == 1 < len(tokens) and token.tags[0] in ("助詞", "助動詞"):
                continue
            marks = [_SOUNDS]
            if _KANA.fullmatch(_fold("".join(part.surface for part in run))):
                marks += [_IN_KANA] if len(tokens) > len(run) and any(map(_is_name, run)) else [_IN_KANA, _COMMON]
            yield from (mark + sound for mark in marks for sound in sounds)


def _written(form: str) -> Iterator[tuple[str, str]]:
    for spelling in _long_vowels(_fold(form)):
        short = len(spelling) <= _SHORT_SPELLING and _KANA.fullmatch(spelling)
        yield ("short_words", f"\n{_IN_KANA}{spelling}\n") if short else ("spellings", spelling)


def _respellings(word: str) -> list[str]:
    """`word` with its synonyms swapped in, whole or as a part (とりにくカレー)."""
    folded = _fold(word)
    groups = _synonym_groups()
    if folded in groups:
        return groups[folded]
    parts = (name for name in groups if name in folded and (len(name) > _SHORT_SPELLING or not _KANA.fullmatch(name)))
    swapped = [folded.replace(name, other) for name in sorted(parts, key=len, reverse=True) for other in groups[name]]
    return swapped[:_MAX_RESPELLINGS]


@functools.cache
def _synonym_groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for group in word_groups("synonyms"):
        names = list(map(_fold, group))
        for name in names:
            groups.setdefault(name, []).extend(names)
    return groups


@functools.lru_cache(maxsize=64)
def _tokens(text: str) -> list[Morpheme]:
    if text.isascii():
        return [Morpheme(text, text, text, ("名詞", ""), True)] if text else []
    return morphemes(text)


def _is_name(token: Morpheme) -> bool:
    return token.tags[1] == "固有名詞" or token.surface in words_of("surnames")


def _normal(tokens: list[Morpheme]) -> str:
    # Short kana are guessed at (かき may be 柿 or 牡蠣), and a guessed verb is no food.
    def is_sure(token: Morpheme) -> bool:
        guessed = len(token.surface) <= _SHORT_SPELLING and _KANA.fullmatch(_fold(token.surface))
        return token.tags[0] == "名詞" and not guessed and token.surface not in words_of("surnames")

    return "".join(token.normal if is_sure(token) else token.surface for token in tokens)


def _reading(tokens: list[Morpheme]) -> str:
    return _fold("".join((_has_kanji(token.surface) and token.reading) or token.surface for token in tokens))


def _has_kanji(text: str) -> bool:
    return any("㐀" <= letter <= "鿿" for letter in text)


def _fold(text: str) -> str:
    return _LONG_MARK.sub("ー", squash(text).translate(_KATAKANA).translate(_SAME_SOUND))


def _long_vowels(folded: str) -> list[str]:
    """ー both sounded (ショーユ is ショウユ) and left out (スパゲティー is スパゲティ)."""
    if "ー" not in folded:
        return [folded]
    sounded = re.sub("(.)ー+", lambda found: found[1] + _LENGTHENED_BY.get(found[1], ""), folded)
    return [sounded, folded.replace("ー", "")]
