"""Search terms: what is left of a text when spelling, inflection and grammar do not count."""

import functools
import re
import unicodedata
from typing import Any

from research_agent.text.plain import folded
from research_agent.text.words import tokenizer

# Latin words never reach Sudachi, so English text is quick and loads no dictionary.
# The bound on a Japanese run keeps it under Sudachi's input limit.
_JAPANESE = "々〆〇ぁ-ゖァ-ヺー㐀-鿿\uf900-\ufaff\U00020000-\U0003ffff"
_PIECE = re.compile(
    rf"((?:\d[\d,.]{{0,20}})?[{_JAPANESE}][{_JAPANESE}\d,.、。]{{0,2000}})"
    rf"|(\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+\.\d+|[^\W\d_{_JAPANESE}]+|\d+)"
)
_CONTRACTION = re.compile(r"(?<=[a-z])(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b")
_GRAMMAR = frozenset({"助詞", "助動詞", "補助記号", "空白", "代名詞", "連体詞", "接続詞"})
_JAPANESE_STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """為る 有る 居る 成る 言う 出来る 因る よる つく 就く 於く おく 無い 御座る 下さる 呉れる 貰う 頂く 致す
        事 物 為 様 等 御 さん 達 関する 対する 何 何故 どう 如何 幾 幾ら 幾つ 何時 どんな 位 教える 調べる""",
    )
)
_ENGLISH_STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a about also am an and any are as at be been being but by can could did do does for from had has have he
        her him his how i if in into is it its many me much my of on or our please she should so some such tell than
        that the their them then there these they this those to was we were what when where which who whom whose why
        will with would you your""",
    )
)
_SHORT_RUN = 8
_is_content: dict[int, bool] = {}


def terms(text: str) -> list[str]:
    """The content words of `text`, in order: たまねぎ and 玉葱 give one term, and so do "Cities" and "city"."""
    found: list[str] = []
    for japanese, word in _PIECE.findall(_CONTRACTION.sub("", folded(text).lower())):
        if japanese:
            found += _short_japanese_terms(japanese) if len(japanese) <= _SHORT_RUN else _japanese_terms(japanese)
        elif word.isdecimal():
            found.append(word)
        elif word not in _ENGLISH_STOP_WORDS:
            found.append(_stem(word) if len(word) < 40 else word)
    return found


def _japanese_terms(run: str) -> list[str]:
    found = []
    for morpheme in tokenizer().tokenize(run):
        content = _is_content.get(morpheme.part_of_speech_id())
        if content or (content is None and _learn(morpheme)):
            normal = morpheme.normalized_form()
            if normal not in _JAPANESE_STOP_WORDS:
                # Sudachi gives some loanwords Latin letters or a gloss after a space or hyphen.
                found.append(normal.lower().replace(" ", ""))
    return found


# The cells of a table repeat, and Sudachi takes as long for a word as for a short sentence.
_short_japanese_terms = functools.lru_cache(maxsize=10_000)(_japanese_terms)


def _learn(morpheme: Any) -> bool:
    content = _is_content[morpheme.part_of_speech_id()] = morpheme.part_of_speech()[0] not in _GRAMMAR
    return content


@functools.lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """`word` without accents and endings."""
    if not word.isascii():
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
        word = bare if bare.isascii() else word
    if len(word) <= 3 or not word.isalpha():
        return word.replace(",", "")
    import snowballstemmer  # type: ignore[import-untyped]

    return str(snowballstemmer.stemmer("english").stemWord(word))  # a stemmer cannot be shared between threads
