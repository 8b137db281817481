"""Which of the places in a sentence the weather is asked for."""

import re
from bisect import bisect, bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from research_agent.offline.forecast_words import Word, kinds_of, words_of

_MAX_NAME_CHARACTERS = 40
_MAX_NAME_WORDS = 12

_HIRAGANA = re.compile("[ぁ-ゖー]+")
_PERSON = re.compile("さん|くん|君|ちゃん|様|さま|氏|先生")
_GOING = re.compile("(?<=[^ぁ-ゖ])(?:行[くきっ]|在住|市?内(?![一-鿿]))")
# An address would take these for its street: 横浜市と川崎市.
_PAST_ADDRESS = re.compile("[市区町村](?:.*[^ぁ-ゖ])?(?:[とやでにへは、]|から|より|じゃ)(?![ぁ-ゖ])")
_LEFT_BEHIND = re.compile("から|より|じゃな|ではな|でな|以外|に住|在住|出身")
_LEFT_BEHIND_ENGLISH = re.compile(r"\b(?:from|not|live in|except|than) $", re.IGNORECASE)
_SIDE_BY_SIDE = re.compile("[もはで、と]")
_ABROAD = re.compile("[ァ-ヺー]{2,}|.*[国州]|台湾")
_DESTINATION = re.compile("[にへ]|まで|行[くきっ]")

# Patterns over the kinds of words.
_LIST = "P(?:[&,_]+P)*"
_BEFORE_WEATHER = re.compile(f"({_LIST})[Tnf_,]*[WS]")
_AFTER_WEATHER = re.compile(f"[WS][Tf_,.]*i_({_LIST})")
_NAME_BEFORE_WEATHER = re.compile("(?:P[n_]?)?(?:(?:^[hf]+)?N(?=[Tnf_]*[WS])|(?:[Nh][Nhf]*[hf]|h)(?=n[Tn]*W))")
_NAME_AFTER_WEATHER = re.compile("(?<=i_)N(?:_N)*|(?<=[WS]_)N(?=[T_.]*$)")
_NAME_IN_LIST = re.compile("N(?=_?&_?P)|(?<=P&)N|(?<=P_&_)N")


@dataclass(frozen=True)
class Mentions:
    """`names` are as written, and may include one that is no place. When in `doubt`, they are only candidates."""

    names: list[str]
    times: list[str]
    doubt: bool = False


def mentions_in(text: str, is_place: Callable[[str], bool], *, strictly: bool) -> Mentions:
    """No names and no doubt means home. `strictly` takes every unknown word for a name, and passes over none."""
    words = _with_places(text, is_place)
    kinds = kinds_of(words)

    def written(start: int, end: int) -> str:
        return text[words[start].start : words[end - 1].end]

    def each(kind: str, start: int = 0, end: int = len(words)) -> list[str]:
        return list(dict.fromkeys(written(at, at + 1) for at in range(start, end) if kinds[at] == kind))

    def whole_name(start: int, end: int) -> Mentions:
        """With a kanji that was taken for a word of its own: the 朝 of 朝里."""
        before = written(start - 1, start) if start else ""
        is_joined = re.fullmatch("[一-鿿]+" if kinds[start - 1] == "S" else "[一-鿿]", before)
        return Mentions([written(start - 1 if is_joined else start, end)], times)

    places, times = each("P"), each("T")
    if within := re.search("PnP", kinds):  # 京都の大宮 is one place, and not the 大宮 that is known by itself
        return whole_name(*within.span())
    unknown = re.search("(?:P[n_]?)?[Nh](?:[Nhf_]*[Nh])?", kinds)
    # 東京にいるが大阪の天気は asks for one place, and 今日は東京、明日は大阪の天気 for two.
    earlier = (words[found.start()] for found in re.finditer("P(?=[^PWS]*f[^PWS]*P)", kinds))
    if not unknown and all(_SIDE_BY_SIDE.match(text, word.end) for word in earlier):
        return Mentions(places, times)
    if unknown and strictly:
        return whole_name(*unknown.span())
    if name := _unknown_name(text, words):
        return whole_name(*name)
    if lists := [found.span(1) for found in list(_AFTER_WEATHER.finditer(kinds)) or _BEFORE_WEATHER.finditer(kinds)]:
        # With unknown words about, a second list or a later place may take the first back: 京都の天気じゃなくて大阪.
        is_clear = len(lists) == 1 and "P" not in kinds[lists[0][1] :]
        return Mentions(each("P", *lists[0]), times) if is_clear else Mentions(places, times, doubt=True)
    if not places:
        return Mentions([], times, doubt=not re.fullmatch("[^Nh]*[WS][^N]*", kinds))
    is_elsewhere = any(_points_elsewhere(text, word) for word in words)
    return Mentions(places, times, doubt=len(places) > 1 or is_elsewhere)


def _unknown_name(text: str, words: list[Word]) -> tuple[int, int] | None:
    """Unknown words that stand where the place would: ハワイの天気, パリと東京の天気, 韓国の大田の天気."""
    kinds = kinds_of(words)
    for found in re.finditer("N[n,]?P", kinds):
        if _ABROAD.fullmatch(text, words[found.start()].start, words[found.start()].end):
            return found.span()
    has_list = _BEFORE_WEATHER.search(kinds) or _AFTER_WEATHER.search(kinds)
    patterns = [_NAME_IN_LIST] if has_list else [_NAME_AFTER_WEATHER, _NAME_BEFORE_WEATHER]
    return next((found.span() for pattern in patterns for found in pattern.finditer(kinds)), None)


def _points_elsewhere(text: str, word: Word) -> bool:
    """Whether this is a place that is left or denied, or an unknown one that is gone to."""
    if word.kind == "P":
        return bool(_LEFT_BEHIND.match(text, word.end) or _LEFT_BEHIND_ENGLISH.search(text, 0, word.start))
    is_english_name = word.start > 0 and text[word.start].isupper()
    return word.kind == "N" and (is_english_name or bool(_DESTINATION.match(text, word.end)))


def _with_places(text: str, is_place: Callable[[str], bool]) -> list[Word]:
    """The words of `text`, with the longest names that are places taken out first: 四日市 holds no date."""
    plain = words_of(text)
    places: list[Word] = []
    for start, end in sorted(_stretches(text, plain), key=lambda span: (span[0] - span[1], span)):
        is_free = all(end <= place.start or place.end <= start for place in places)
        if is_free and is_place(text[start:end]) and not _is_two_places(text[start:end], is_place):
            places.append(Word("P", start, end))
    words: list[Word] = []
    done = 0
    for place in sorted(places):
        before = words_of(text, done, place.start)
        if not _is_weak(text[place.start : place.end]) or _stands_as_name([*words, *before], words_of(text, place.end)):
            words += [*before, place]
            done = place.end + (text[place.end : place.end + 1] == "内")
    return [*words, *words_of(text, done)]


def _stretches(text: str, words: list[Word]) -> Iterator[tuple[int, int]]:
    """Runs of whole words that could be a name. A known word may hide the end of one: よこはま|では."""
    edges = {edge for word in words for edge in (word.start, word.end)}
    edges |= {at for run in _HIRAGANA.finditer(text) for at in range(*run.span()) if text[at] in "ではのとに"}
    edges |= {edge for found in _GOING.finditer(text) for edge in (found.start(), found.start() + 1)}
    ordered, starts = sorted(edges), [word.start for word in words]
    for index, start in enumerate(ordered):
        for end in ordered[index + 1 : index + _MAX_NAME_WORDS]:
            name = text[start:end]
            inside = words[bisect(starts, start) - 1 : bisect_left(starts, end)]
            if len(name) > _MAX_NAME_CHARACTERS or any(_is_never_in_name(text, word) for word in inside):
                break
            is_whole = (name[0].isalnum() or name[0] == "〒") and name[-1].isalnum()
            is_new = len(inside) > 1 or inside[0].kind in "Nh"
            if is_whole and is_new and not _PERSON.match(text, end) and not _PAST_ADDRESS.search(name):
                yield start, end


def _is_never_in_name(text: str, word: Word) -> bool:
    if word.kind == "T":
        return word.end - word.start > 1 and not re.match("明日香|[ぁ-ゖ]", text[word.start :])
    return word.kind in "Wi" or (word.kind == "&" and text[word.start].isascii())


def _is_two_places(name: str, is_place: Callable[[str], bool]) -> bool:
    """横浜市 川崎市 is two cities, though 横浜市 中区 is one place."""
    parts = re.fullmatch("(.+[市区町村])[ ,・/]+(.+[^区])", name)
    return parts is not None and is_place(parts[1]) and is_place(parts[2])


def _is_weak(name: str) -> bool:
    """Whether the name is as likely an ordinary word or a part of one: 森, いの, "mine"."""
    return len(name) == 1 or bool(_HIRAGANA.fullmatch(name)) or (name.isascii() and name.islower())


def _stands_as_name(before: list[Word], after: list[Word]) -> bool:
    follows_well = re.fullmatch("(?:[^Nh]*[n_,.&]|T*)|.*i_", kinds_of(before))
    return bool(follows_well) and kinds_of(after)[:1] not in ("N", "h")
