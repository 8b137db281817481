"""Typed numbers in one plain form."""

import re
import unicodedata

from research_agent.text.plain import shorten

_MAX_VALUE_CHARS = 60
_DIGITS = "〇一二三四五六七八九"
_KANJI_NUMBER = re.compile(f"[{_DIGITS}十百千]+")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-") | {"⁄": "/"})


def plain_value(text: str) -> str:
    """A short value in lower case, with half-width digits in place of any others."""
    spaced = re.sub("(?=[¼-¾⅐-⅞])", " ", text)  # or 1½ would become 11/2
    text = " ".join(unicodedata.normalize("NFKC", spaced).casefold().translate(_DASHES).split())
    # The ellipsis keeps an overlong value from matching any pattern.
    return _KANJI_NUMBER.sub(lambda found: _arabic(found[0]), shorten(text, _MAX_VALUE_CHARS))


def _arabic(kanji: str) -> str:
    total, digits = 0, ""
    for character in kanji:
        if character in _DIGITS:
            digits += str(_DIGITS.index(character))
        else:
            total, digits = total + int(digits or 1) * 10 ** ("十百千".index(character) + 1), ""
    return str(total + int(digits or 0))
