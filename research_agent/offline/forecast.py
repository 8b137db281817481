"""Whether a task asks for a forecast, and the answer to it, with no model."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from research_agent.errors import AmbiguousError, ToolError
from research_agent.i18n import tr
from research_agent.offline.forecast_places import Mentions, mentions_in
from research_agent.offline.forecast_times import read_when
from research_agent.offline.forecast_words import Word, kinds_of, words_of
from research_agent.text.plain import printable, shorten
from research_agent.text.words import morphemes
from research_agent.threads import background
from research_agent.types import Language, Source
from research_agent.weather.days import JST
from research_agent.weather.describe import describe, describe_for_phone
from research_agent.weather.finder import AmbiguousPlaceError, UnknownPlaceError
from research_agent.weather.forecast import Forecast
from research_agent.weather.places import PREFECTURES
from research_agent.weather.urls import url_in
from research_agent.weather.when import When

if TYPE_CHECKING:
    from research_agent.weather.service import Weather

# A longer task is more than a question about the weather.
MAX_QUESTION_LENGTH = 300
MAX_PLACES = 10
MAX_CHOICES = 12  # LINE shows 13 buttons at most

# What a forecast does not answer: the past, the general, and what JMA's forecast files do not hold.
_STUDY = re.compile(
    "仕組み|しくみ|歴史|気候|特徴|傾向|理由|原因|なぜ|どうして|とは|って何|ってなに|意味|違い|種類|基準|方法|やり方|影響|関係|精度|的中"
    "|由来|平均|平年|例年|年間|過去|統計|記録|昨日|きのう|おととい|先週|先月|去年|昨年|[0-9]年|[0-9]月|日前|[春夏秋冬]の|だった|でした"
    r"|(?<!あ)した\W*$"
    "|ことわざ|世界の|アプリ|予報士|映画|おすすめ|オススメ|花粉|黄砂|地震|津波|噴火|梅雨|紫外線|熱中症"
    r"|\b(?:why|history|historical|climate|average|typical(?:ly)?|usual(?:ly)?|yesterday|last|was|records?|explain"
    r"|works?|affects?|effects?|impacts?|patterns?|apps?|apis?|models?|forecasting|accura\w+|sales|market|economic"
    r"|spring|summer|autumn|winter|tsunami|pollen|weather (?:stations?|radar|maps?|data)|20[0-9]{2}(?!-))\b",
    re.IGNORECASE,
)
# In these two, □ stands for an unknown word.
_OTHER_TOPIC = re.compile(
    "□(?:を|について|[もは](?:調|教))|□[とや、]お?(?:天気|気温)|□(?:調べて|教えて|.*(?:それと|それから|あと|ついでに)).*天気"
    "|□ and (?:the )?weather"
)
_OTHER_DEED = re.compile(r"にして|□(?:[しっいせえ]て|んで)(?![るいた])|□して")
_OTHER_DEED_NAMED = re.compile(
    r"保存|追記|送信|翻訳|英語|比較"
    r"|\b(?:save|write|append|send|email|translate|make|compare|and research|and find|then)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"[雨雪晴曇降ふ暑寒暖涼冷乾干風].{0,8}(?:\?|かな?|かしら|だろう|でしょう|そう)\W*$|[雨雪][はが]?[降ふ]|晴れる|(?:乾く|干せる)\W*$"
    r"|(?:傘|かさ|カサ|上着|コート)(?:[はがをも ]|って)?(?:い[るりら]|要|必要|持)|[は ]何度| [雨雪傘]\W*$"
    r"|\b(?:will it|is it|it going|it gonna|need an?|bring an?|take an?)\b"
    r"|\b(?:forecast|warning|temperature)s?(?: (?:for|in|at)\b|\W*$)",
    re.IGNORECASE,
)
# 「天気も」 speaks of something else that we have not been told.
_ALSO = re.compile("(?:天気|予報|気温)も")
_PREFECTURE = re.compile(
    "(?:{})[都府県]?".format("|".join(name.rstrip("府県") + "?" for name, _ in PREFECTURES.values()))
)
_FOLLOW_UP = re.compile(
    r"(?:じゃあ|では|それじゃあ?)?[、 ]?(.+?)(?:は|だと)(?:どう)?\??|(?:and|(?:what|how) about) (?:in )?(.+?)\??",
    re.IGNORECASE,
)
_WORDS = {
    "ambiguous": ("「{}」はどこですか？", "Which {} do you mean?"),
    "unknown": (
        "「{}」という場所は見つかりませんでした。天気が分かるのは日本国内だけです。",
        "I know no place called {}. Forecasts cover only Japan.",
    ),
    "missing": ("どこの天気ですか？", "Which place is the weather for?"),
    "choices": ("候補: {}", "Choices: {}"),
    "example": ("「札幌」「東京都府中市」のように、日本の市区町村を教えてください。", "Name a city, such as Sapporo."),
}


@dataclass(frozen=True)
class ForecastRequest:
    """`fully_understood`: each word is a known one or stands as a place name, and answering will pass over none.

    `places`, once they are settled, stand in for those in `text`.
    """

    text: str
    fully_understood: bool = False
    places: tuple[str, ...] = ()


@dataclass(frozen=True)
class ForecastAnswer:
    text: str
    sources: list[Source]


class WhichPlaceError(AmbiguousError):
    """The message is a short question, and each of `choices` an answer that `complete_request` takes."""

    def __init__(self, kind: str, name: str, choices: Sequence[str], language: Language) -> None:
        words = {key: both[language == "en"] for key, both in _WORDS.items()}
        self.choices = list(choices[:MAX_CHOICES])
        listed = (", " if language == "en" else "、").join(self.choices) + (" …" if choices[MAX_CHOICES:] else "")
        hint = words["choices"].format(listed) if choices else words["example"]
        super().__init__(printable(f"{words[kind].format(shorten(name, 40))}\n{hint}"))


def read_forecast_request(text: str) -> ForecastRequest | None:
    """None unless a forecast is all that `text` asks for. Needs no network, so its names may yet prove no places."""
    url, question = url_in(text), _plain(text)
    if len(question) > MAX_QUESTION_LENGTH or "://" in question:
        return None
    words = words_of(question)
    kinds = kinds_of(words)
    head = max(kinds.rfind("W"), kinds.rfind("S"))
    tail = words[head + 1 :]
    if _OTHER_TOPIC.search(_masked(question, words)) or _OTHER_DEED.search(_masked(question, tail)):
        return None
    if _OTHER_DEED_NAMED.search(question):
        return None
    if not url:
        timeless = "".join(" " if word.kind == "T" else question[word.start : word.end] for word in words)
        asks = "W" in kinds or ("S" in kinds and ("T" in kinds or _QUESTION.search(question)))
        if not asks or _STUDY.search(timeless) or _describes_something_else(question, words, head):
            return None
    return ForecastRequest(text, _has_only_names(question, words) and not _ALSO.search(question))


def complete_request(request: ForecastRequest, reply: str, weather: "Weather") -> ForecastRequest | None:
    """`request` with the place that `reply` gives to a WhichPlaceError; None if the reply is anything but a place."""
    answer = re.sub(r"(?:のほう|の方)?(?:です|だよ|で|かな)?(?:お願いします)?\W*$", "", _plain(reply))
    if not answer or len(answer) > MAX_QUESTION_LENGTH or "W" in kinds_of(words_of(answer)):
        return None
    mentions = _mentions(request, weather)
    names = [""] if mentions.doubt else mentions.names or [""]
    unclear = next((name for name in names if not name or _choices(name, weather) is not None), None)
    if unclear is None:
        return None
    choices = (_choices(unclear, weather) if unclear else mentions.names) or []
    numbered = {str(number): choice for number, choice in enumerate(choices[:MAX_CHOICES], 1)}
    is_clear = _choices(answer, weather) is None
    start = weather.find(answer).label if is_clear else answer  # 広島 after 府中 is that 府中, not the prefecture
    fitting = [choice for choice in choices if choice.startswith(start)]
    place = numbered.get(answer) or (fitting[0] if len(fitting) == 1 else None)
    if not place and len(fitting) > 1 and weather.knows(start + unclear):
        place = start + unclear  # asked again, among fewer
    if not place and weather.knows(answer, districts=is_clear):
        place = answer
    return replace(request, places=tuple(place if name == unclear else name for name in names)) if place else None


def follow_up(answered: ForecastRequest, reply: str, weather: "Weather") -> ForecastRequest | None:
    """`answered` for another place or time, if that is all that `reply` gives: 横浜は？, 明後日は？"""
    found = len(reply) <= MAX_QUESTION_LENGTH and _FOLLOW_UP.fullmatch(_plain(reply))
    if not found:
        return None
    subject = found[1] or found[2]
    if re.fullmatch("T[Tn_]*", kinds_of(words_of(subject))):
        return ForecastRequest(subject, places=tuple(_mentions(answered, weather).names))
    is_a_place = weather.knows(subject, districts=False) or [word.tags[2] for word in morphemes(subject)] == ["地名"]
    return replace(answered, places=(subject,)) if is_a_place else None


def answer_forecast(
    request: ForecastRequest, weather: "Weather", language: Language, *, brief: bool = False
) -> ForecastAnswer:
    """Raises WhichPlaceError when the place is unclear, and ToolError when JMA fails. `brief` fits a phone."""
    try:
        forecasts, when = _look_up(request, weather, language)
    except AmbiguousPlaceError as error:
        raise WhichPlaceError("ambiguous", error.name, error.choices, language) from error
    except UnknownPlaceError as error:
        raise WhichPlaceError("unknown", error.name, error.choices, language) from error
    texts = [(describe_for_phone if brief else describe)(each, when, language=language) for each in forecasts]
    titles = {forecast.url: forecast.title for forecast in forecasts}
    return ForecastAnswer("\n\n".join(texts), [Source(n, *source) for n, source in enumerate(titles.items(), 1)])


def look_up_words(words: str | None, weather: "Weather") -> tuple[list[Forecast], When]:
    """For the `weather` command, whose words need not say that the weather is wanted: 東京 明日. None is home."""
    if words is None or not _has_several_parts(words, weather):
        return [weather.forecast(words)], When()
    request = read_forecast_request(words) or ForecastRequest(words, fully_understood=True)
    return _look_up(request, weather, "en" if words.isascii() else "ja")


def _has_several_parts(words: str, weather: "Weather") -> bool:
    if url_in(words):
        return "T" in kinds_of(words_of(_plain(words)))
    if not words.strip() or "://" in words or words.strip().isdigit() or len(words) > MAX_QUESTION_LENGTH:
        return False
    mentions = _mentions_in(_plain(words), weather, strictly=True)
    return bool(mentions.times or mentions.names[1:] or read_forecast_request(words))


def _look_up(request: ForecastRequest, weather: "Weather", language: Language) -> tuple[list[Forecast], When]:
    """The forecast of each place that is asked for, and the time. No forecast is fetched until all are settled."""
    mentions = _mentions(request, weather)
    if mentions.doubt or not (mentions.names or weather.home):
        raise WhichPlaceError("missing", "", mentions.names or ([weather.home] if weather.home else []), language)
    if len(mentions.names) > MAX_PLACES:
        raise ToolError(tr("Ask for at most {count} places at a time.", count=MAX_PLACES))
    try:
        when = read_when(mentions.times, datetime.now(JST))
    except ValueError as error:
        times = " ".join(mentions.times)
        raise ToolError(tr("There is no such date or hour: {times}. Check it and ask again.", times=times)) from error
    if len(mentions.names) > 1:
        for name in mentions.names:
            weather.find(name)
    coming = [background(weather.forecast, name) for name in mentions.names] or [background(weather.forecast)]
    return list({forecast.area: forecast for forecast in (each.result() for each in coming)}.values()), when


def _mentions(request: ForecastRequest, weather: "Weather") -> Mentions:
    question = _plain(request.text)[:MAX_QUESTION_LENGTH]
    if (url := url_in(request.text)) and not request.places:
        try:
            mentions = _mentions_in(question, weather, strictly=False)
        except ToolError:  # a URL can be read without JMA's list of places
            return Mentions([url], mentions_in(question, lambda _: False, strictly=False).times)
        named = [name for name in mentions.names if not mentions.doubt and _choices(name, weather) is None]
        is_narrower = any(not _PREFECTURE.fullmatch(name) for name in named)
        return Mentions(named if is_narrower else [url], mentions.times)
    mentions = _mentions_in(question, weather, strictly=request.fully_understood)
    if request.places:
        return Mentions([place for place in request.places if place.strip()], mentions.times, not any(request.places))
    return mentions


def _mentions_in(question: str, weather: "Weather", *, strictly: bool) -> Mentions:
    """Districts count only where a name is left unknown without them, since any word may be one somewhere."""
    mentions = mentions_in(question, partial(weather.knows, districts=False), strictly=strictly)
    unknown = [name for name in mentions.names if not weather.knows(name, districts=False)]
    if not unknown:
        return mentions

    listed = re.split("[とや、, ・]", unknown[0])

    def is_place(name: str) -> bool:
        return weather.knows(name, districts=name in listed or unknown[0] in name)

    return mentions_in(question, is_place, strictly=strictly)


def _choices(name: str, weather: "Weather") -> list[str] | None:
    """What a name that is not clear could mean; None if it is clear."""
    try:
        weather.find(name)
    except (AmbiguousPlaceError, UnknownPlaceError) as error:
        return error.choices
    return None


def _plain(text: str) -> str:
    """`text` on one line, in ordinary width, without its JMA URL."""
    if url := url_in(text):
        text = text.replace(url, " ")
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())


def _masked(text: str, words: Sequence[Word]) -> str:
    return "".join("□" if word.kind == "N" else text[word.start : word.end] for word in words)


def _describes_something_else(text: str, words: Sequence[Word], head: int) -> bool:
    """Whether the word for the weather, which is at `head`, only leads up to another: 雨の日の過ごし方, 雪まつり."""
    before, kinds = kinds_of(words[:head]), kinds_of(words[head:])
    if (at := kinds.find("N")) < 0:
        return kinds.startswith("Sh")
    is_latin = text[words[head + at].start].isascii()
    if text[words[head].start].isascii() and is_latin:
        return not ("i" in kinds[:at] or "." in kinds[:at] or re.fullmatch("W[T_,]*N[T_.]*", kinds))
    if re.search("[_,.]", kinds[:at]) or (is_latin and re.fullmatch("Wf*", kinds[:at])):
        return False
    # 天気は東京どう？ and 横浜の天気を簡単に教えて are still about the weather.
    is_topic = text.startswith(("は", "を"), words[head].end) and re.fullmatch("Wf.*f[.]*", kinds)
    return not (is_topic and ((kinds.count("N") == 1 and "h" not in kinds) or before.endswith("n")))


def _has_only_names(text: str, words: Sequence[Word]) -> bool:
    """Whether all that is unknown is one list of names, standing where a place does."""
    kinds = kinds_of(words)
    unknown = re.search("[Nh](?:.*[Nh])?", kinds)
    if not unknown:
        return True
    before, after = kinds[: unknown.start()], kinds[unknown.end() :]
    names = text[words[unknown.start()].start : words[unknown.end() - 1].end]
    if names.isascii() and not names[0].isdigit():
        return bool(re.fullmatch("N(?:[_,&]+N){0,5}", unknown[0]) and (before[-2:] in ("i_", "W_") or not before))
    if not re.match("[Tnf_,&]*[WS]", after) and not re.fullmatch("[^Nh]*[WS][Tf]*[_,.]+", before):
        return False
    names = re.sub("の?(?:天気|気温)(?=[と、])", "", names)
    name = "(?:[^ぁ-ゖ、, ]+(?:[がつ][^ぁ-ゖ、, ]+|[ぁ-ゖ]{2,5}[市町])?)"
    within = f"(?:{_PREFECTURE.pattern}[の ])?"
    is_list = re.fullmatch(f"{within}{name}(?:[とや]{within}{name})*|[ぁ-ゖ]{{1,8}}[市町村区]?", names)
    return bool(is_list) and not re.search("[WS.]", kinds_of(words_of(names)))
