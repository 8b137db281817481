"""One key for all the ways that a place name is written."""

import re
import unicodedata
from collections.abc import Sequence

_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
# Old and variant forms that are in official names, and the forms that people type for them.
_VARIANTS = str.maketrans("ゖゕ龍﨑嵜檜條竈曾惠濱邊邉嶋澤櫻鷗舘梼諌祢", "けけ竜崎崎桧条釜曽恵浜辺辺島沢桜鴎館檮諫禰")
_JOINING_GA = re.compile("(?<=[一-鿿])[がか](?=[一-鿿])")
_NOT_LETTER = re.compile(r"[^\w\n]+|_")
_ACCENT = re.compile("[\u0300-\u036f]")
# Unicode names kana in Kunrei romaji ("HIRAGANA LETTER SI"), which is what Hepburn is folded to.
_KUNREI = {
    code: unicodedata.name(chr(code)).removeprefix("HIRAGANA LETTER ").replace("SMALL ", "-").lower()
    for code in range(ord("ぁ"), ord("ゖ") + 1)
}
_HEPBURN = {"shi": "si", "sh": "sy", "tchi": "ti", "tch": "ty", "chi": "ti", "ch": "ty", "tsu": "tu", "fu": "hu"}
_HEPBURN |= {"ji": "zi", "jy": "zy", "j": "zy", "di": "zi", "du": "zu", "dzu": "zu", "mb": "nb", "mp": "np", "mm": "nm"}
_HEPBURN_SOUND = re.compile("|".join(sorted(_HEPBURN, key=len, reverse=True)))
_LONG_OH = re.compile("oh(?![aiueoy])")
_DOUBLED = re.compile(r"([a-z])(?=\1)")


def key_of(name: str) -> str:
    """Hiragana and kanji for a Japanese spelling, Kunrei romaji without long sounds for a Latin one."""
    text = _plain([name])
    return _latin(text) if _NOT_LETTER.sub("", text).isascii() else _japanese(text)


def japanese_keys(names: Sequence[str]) -> list[str]:
    """The keys of thousands of names, in one pass over them all."""
    return _japanese(_plain(names)).split("\n")


def latin_keys(names: Sequence[str]) -> list[str]:
    """As `japanese_keys`, for names in Latin letters or hiragana."""
    return _latin(romaji_of(_plain(names))).split("\n")


def romaji_of(kana: str) -> str:
    """The Latin spelling of a hiragana one; kanji stay as they are."""
    return kana.translate(_KUNREI).replace("i-y", "y").replace("-tu", "").replace("-", "").replace("ー", "")


def _plain(names: Sequence[str]) -> str:
    """A name a line, in lower case and ordinary width, without macrons."""
    lines = "\n".join(name.replace("\n", " ") for name in names)
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", lines))).lower()


def _japanese(text: str) -> str:
    return _JOINING_GA.sub("け", _NOT_LETTER.sub("", text).translate(_HIRAGANA).translate(_VARIANTS))


def _latin(text: str) -> str:
    letters = _NOT_LETTER.sub("", _LONG_OH.sub("o", text))
    kunrei = _HEPBURN_SOUND.sub(lambda sound: _HEPBURN[sound[0]], letters)
    return _DOUBLED.sub("", kunrei.replace("ou", "o"))
