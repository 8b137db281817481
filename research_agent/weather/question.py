"""Telling a question about the coming weather from any other task, and picking its place out."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Callable, Iterator

from research_agent.weather.urls import url_in

# A longer task is more than a question about the weather.
MAX_QUESTION_LENGTH = 300
_MAX_NAME_CHARACTERS = 24
_MAX_NAME_WORDS = 8

_WHEN = (
    "今日|本日|きょう(?!と)|明日(?!香)|あした|あす(?!か)|明後日|あさって|今夜|今晩|今朝|今週末?|来週|週末|週間|午前|午後"
    "|夕方|現在|これから|いま(?!ばり)|今(?=[のは、 ])|[月火水木金土日]曜日?"
)
_WHEN_EN = (
    r"\b(?:today|tonight|tomorrow|now|week|weekend|morning|afternoon|evening"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_WEATHER = "天気|てんき|天候|空模様|予報|降水確率|警報|注意報"
_SKY = "気温|雨|雪|晴れ|曇|くもり|傘|暑い|寒い|暖かい|涼しい|何度"
_SKY_EN = r"\b(?:rain(?:y|ing)?|snow(?:y|ing)?|sunny|cloudy|umbrella|hot|cold|warm|temperatures?)\b"
_ASKS = re.compile(
    f"(?:{_WEATHER})(?:予報|概況|情報)?(?:$|[はをとも、。?! ]|って|について|の概況"
    "|が?(?:どう|教え|おしえ|知り|調べ|出て|気にな|見たい))"
    r"|気温(?:$|[はを?])|\bweather\b|\bforecast (?:for|in)\b(?! 20)"
)
_TIMELY = re.compile(f"{_WHEN}|{_WHEN_EN}")
_ABOUT_SKY = re.compile(rf"(?:{_SKY})(?:$|[はがをにでかのだ?。 ]|降|ふ|です|り|る|ます|そう|いる|必要|持)|{_SKY_EN}")
_GOING_TO = re.compile(
    rf"\b(?:will it|is it)\b.{{0,20}}{_SKY_EN}|[雨雪][はが]?降(?:る|ります|って|りそう)[^、。]{{0,5}}(?:\?|か)$"
)
_STUDY = re.compile(
    "仕組み|しくみ|歴史|気候|特徴|傾向|理由|原因|なぜ|どうして|とは|意味|違い|種類|基準|方法|やり方|影響|関係|精度|的中|由来"
    "|平均|平年|年間|過去|統計|記録|昨日|きのう|先週|先月|去年|昨年|[0-9]年|[0-9]月の|[春夏秋冬]の|ことわざ|アプリ|予報士|映画"
    r"|\b(?:why|history|historical|climate|average|typical(?:ly)?|usual(?:ly)?|yesterday|last|was|records?|explain"
    r"|works?|affects?|effects?|impacts?|patterns?|apps?|apis?|models?|forecasting|accura\w+|sales|market|economic"
    r"|spring|summer|autumn|winter)\b"
)
# What may stand next to a place name in a Japanese sentence.
_BORDER = re.compile(
    f"(?=({_WHEN}|{_WEATHER}|{_SKY}|最高|最低|お天気|周辺|付近|あたり|近辺|方面|内|って|なら|から|[のはでにとをがもへ]|[^\\w・]|[0-9]+日))"
)
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ɏ]+(?:['-][A-Za-zÀ-ɏ]+)*")
_PREPOSITIONS = ("in", "for", "at", "of", "around", "near")
_HIRAGANA = re.compile("[ぁ-ゖ]+")
_JAPANESE = re.compile(r"[ぁ-ヿ一-鿿]")
_SUBJECT = re.compile(f"{_WHEN}|{_WEATHER}|気温")


def asks_weather(task: str) -> bool:
    """Whether a forecast would answer `task`. Needs no network, and does not check that it names a place."""
    if url_in(task):
        return True
    text = unicodedata.normalize("NFKC", task).strip().lower()
    if len(text) > MAX_QUESTION_LENGTH or "://" in text or _STUDY.search(text):
        return False
    return bool(_ASKS.search(text) or _GOING_TO.search(text) or (_TIMELY.search(text) and _ABOUT_SKY.search(text)))


def name_in(task: str, is_place: Callable[[str], bool]) -> str | None:
    """The longest stretch of whole words in `task` that is a place; of equals, the first."""
    text = unicodedata.normalize("NFKC", task[:MAX_QUESTION_LENGTH])
    japanese = sorted(_japanese_stretches(text), key=lambda name: (bool(_HIRAGANA.fullmatch(name)), -len(name)))
    latin = [name for _, name in sorted(_latin_stretches(text), key=lambda pair: (pair[0], -len(pair[1])))]
    return next(filter(is_place, dict.fromkeys([*japanese, *latin])), None)


def _japanese_stretches(text: str) -> Iterator[str]:
    borders = [border.span(1) for border in _BORDER.finditer(text)]
    starts, ends = sorted({0, *(end for _, end in borders)}), sorted({*(start for start, _ in borders), len(text)})
    for start in starts:
        for end in ends[bisect(ends, start) :][:_MAX_NAME_WORDS]:
            name = text[start:end] if end - start <= _MAX_NAME_CHARACTERS else ""
            is_whole = name[:1].isalnum() and name[-1:].isalnum()
            is_particle = len(name) < 2 and _HIRAGANA.fullmatch(name)
            if is_whole and _JAPANESE.search(name) and not is_particle and not _SUBJECT.search(name):
                yield name


def _latin_stretches(text: str) -> Iterator[tuple[int, str]]:
    """Runs of words, each with its doubt: "date" and "mine" are cities too, but seldom meant as such."""
    words = list(_LATIN_WORD.finditer(text))
    has_preposition = any(word[0].lower() == "in" for word in words)
    for index, first in enumerate(words):
        after_preposition = index > 0 and words[index - 1][0].lower() in _PREPOSITIONS
        doubt = (not after_preposition) + first[0].islower()
        if first[0].islower() and not after_preposition and has_preposition:
            continue
        for last in words[index : index + _MAX_NAME_WORDS]:
            name = text[first.start() : last.end()].removesuffix("'s")
            if len(name) > 2 or not doubt:
                yield doubt, name
