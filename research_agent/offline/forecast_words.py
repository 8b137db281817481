"""The closed vocabulary of a question about the weather. A sentence becomes a string of kinds, a letter a word.

W  a word that asks for a forecast (天気)     n  の                       P  a place
S  one that may (雨, 傘)                      &  と, や, and              N  an unknown word that could be a name
T  a day or an hour                           ,  a comma or the like      h  unknown hiragana
i  in, for, at                                _  a space                  .  the end of a sentence, or an emoji
f  any other known word
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from research_agent.offline.forecast_times import TIME

_FORECAST = (
    "お?(?:天気|てんき)(?:予報|よほう|概況|情報)?|天候|空模様|予報|概況|降水確率|(?:最高|最低|予想)?気温"
    "|(?:気象|大雨|大雪|暴風雪?|強風|波浪|高潮|洪水|氾濫|雷|乾燥|濃霧)?(?:特別)?(?:警報|注意報)|気象情報"
    "|weather"
)
_SKY = (
    "[大小]?[雨雪]|あめ|晴れ|曇り?|くもり|雷雨?|[降ふ](?=[るりっら])|傘|かさ|カサ|蒸し暑|[暑寒暖涼](?=[いくかしさそ])|さむい|あつい|冷え"
    "|何度|なんど|風(?=[はが強])|洗濯物?|布団|上着|コート|服装"
    "|temperatures?|forecast|rain(?:y|ing)?|snow(?:y|ing)?|sunny|cloudy|windy|umbrella|hot|cold|warm|chilly|jacket|coat|warnings?"
)
_OTHER = (
    # Asking.
    "教えて|おしえて|教え|調べて|しらべて|知りたい|しりたい|見せて|見たい|見て|確認して|確認|チェックして|チェック|検索して"
    "|表示して|答えて|まとめて|要約して|お願い(?:いた)?|おねがい|ください|下さい|ちょうだい|くれる|くれ|もらえ|いただけ|ほしい|欲しい"
    "|わかる|分かる|わかり|分かり|知ってる|気になる|どうなって|どうなる|どうなり|どう|どんな感じ|どんな|いかが|どのくらい|どれくらい"
    "|ねえ|ねぇ|ちょっと|すみません|ところで|じゃあ|おはよう(?:ございます)?|こんにちは|こんばんは"
    # Pointing at an address.
    "|以下|下記|次|この|url|ページ|リンク|サイト|アクセスして|読んで|開いて|使って|日本語|気象庁"
    # What is said of the weather.
    "|出て|でて|発表|発令|されて|ある|あり|いる|要る|いり|要り|いらない|要らない|必要|持って(?:[い行][くっき])?|ほうが|方が|いい|良い"
    "|大丈夫|平気|乾く|乾き|かわく|干せる|干せ|干して|上がる|下がる|いつ|止む|やむ|積もる|強い|日和|なる|なり|そう|最新|詳しい|詳しく|今度"
    # Around a place or a time.
    "|周辺|付近|あたり|辺り|近辺|近く|方面|ごろ|頃|くらい|ぐらい|ここ|こっち|うち|自宅|外|旅行|出張|観光"
    # Particles and endings.
    "|について|まで|って|でしょう|だろう|です|ます|ません|します|かしら|かな|っけ|ない|かも|[はがをもでにかねよなだるりいくしたてさぁー]"
    "|what(?:'?s)?|how(?:'?s)?|it(?:'?s)?|is|are|will|be|going|gonna|to|the|an?|like|tell|show|give|get|check|look(?:ing)?"
    "|research|find|out|up|me|please|can|could|you|do|does|i|need|should|bring|take|this|on|there|any|outside|here|current|about|hi|hey|thanks"
)
_KINDS = {
    "W": _FORECAST,
    "T": TIME,
    "S": _SKY,
    "i": "in|for|at|of|around|near",
    "h": "では?な[くい]て?|より",  # made of known syllables, but they turn the meaning
    "f": _OTHER,
    "n": "の|'s",
    "&": "および|及び|と|や|and|&",
    ",": "[、,・/]",
    "_": " +",
    ".": r"[^\w〒]|_",
}
# A Latin word or a number is known only as a whole.
_EDGE = "(?:(?<![a-zÀ-ɏ])|(?![a-zÀ-ɏ]))(?:(?<![0-9])|(?![0-9]))"
_KNOWN = re.compile(
    f"{_EDGE}(?:{'|'.join(f'(?P<kind{number}>{words})' for number, words in enumerate(_KINDS.values()))}){_EDGE}",
    re.IGNORECASE,
)
_UNKNOWN = re.compile("(?P<hiragana>[ぁ-ゖ]+)|[^ぁ-ゖ]+")
# These are part of a name when they stand inside one: ディズニー, 150-0002, Chuo-ku.
_INSIDE_NAME = re.compile(r"(?<=[ァ-ヺ])ー|(?<=[0-9a-z])[-‐−ー](?=[0-9a-z])|(?<=〒) ", re.IGNORECASE)


class Word(NamedTuple):
    kind: str
    start: int
    end: int


def words_of(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """The words of `text[start:end]`, which is in NFKC."""
    stretch, words, done = text[start:end], [], 0
    for known in _KNOWN.finditer(stretch):
        if not _INSIDE_NAME.match(stretch, known.start()):
            kind = list(_KINDS)[int(str(known.lastgroup).removeprefix("kind"))]
            words += [*_unknown(stretch, done, known.start()), Word(kind, *known.span())]
            done = known.end()
    words += _unknown(stretch, done, len(stretch))
    return [Word(word.kind, start + word.start, start + word.end) for word in words]


def kinds_of(words: Sequence[Word]) -> str:
    return "".join(word.kind for word in words)


def _unknown(text: str, start: int, end: int) -> Iterator[Word]:
    return (Word("h" if run["hiragana"] else "N", *run.span()) for run in _UNKNOWN.finditer(text, start, end))
