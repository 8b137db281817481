"""Turning outside bytes and text into plain, harmless text."""

import functools
import re
import unicodedata
from pathlib import Path

from research_agent.choices import Language
from research_agent.errors import ToolError
from research_agent.i18n import tr

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Compiled on first use: a range of kanji takes milliseconds, and every command imports this module.
_JAPANESE = "[ぁ-ヿ㐀-鿿ｦ-ﾟ]"
_LATIN_WORD = re.compile("[A-Za-z]{2,}")
_URL_OR_FILE = re.compile(r"https?://[!-~]+|(?<![\w-])[\w-]++\.[a-z]{2,4}\b", re.ASCII)
_QUOTED = re.compile('「[^「」]{0,200}」|"[^"]{0,200}"')
# Names and titles carry の and と into English sentences, but seldom these.
_JAPANESE_GRAMMAR = (
    r"を|について|とは|ください|です|ます|[べしえ]て|[はかの][?？]|(?<=[A-Za-z0-9]) ?[のはがとで][ァ-ヿ㐀-鿿A-Z]"
)
_ENGLISH_GRAMMAR = re.compile(
    r"\b(?:the|is|are|was|of|in|to|for|and|about|what|who|where|when|why|how|does|me|please"
    r"|explain|describe|research|find|summari[sz]e|translate)\b",
    re.IGNORECASE | re.ASCII,
)


def decode(data: bytes, content_type: str = "") -> str:
    """The text of a page or file as a browser in Japan reads it: by its mark or declaration, else by its bytes."""
    from w3lib.encoding import html_to_unicode

    # The address only says which encodings are likeliest; without it, short Shift_JIS files are taken for Chinese.
    text = html_to_unicode(content_type, data, url="https://example.jp/")[1]
    if text.count("\0", 0, 4096) > min(len(text), 4096) / 10:
        raise ToolError(tr("It is not text in a known encoding (UTF-8, Shift_JIS, EUC-JP, UTF-16)."))
    return text


def printable(text: str) -> str:
    """`text` without terminal escapes, direction overrides, lone surrogates or other control characters."""
    return _CONTROL.sub("", text.replace("\r\n", "\n").replace("\f", "\n"))


def squash(text: str) -> str:
    """A form for comparing text, in which width, case, spacing and variant kanji do not count."""
    return "".join(folded(text).casefold().split())


def folded(text: str) -> str:
    """`text` in NFKC, with everyday kanji for their variants."""
    return text if text.isascii() else fold_variants(unicodedata.normalize("NFKC", text))


def fold_variants(text: str) -> str:
    """髙﨑 as 高崎, and without variation selectors."""
    pattern, everyday = _variants()
    return pattern.sub(lambda found: everyday.get(found[0], ""), text)


@functools.cache
def _variants() -> tuple[re.Pattern[str], dict[str, str]]:
    pairs = Path(__file__).with_name("variant_kanji.txt").read_text("utf-8").partition("\n")[2].split()
    everyday = {pair[0]: pair[1] for pair in pairs}
    return re.compile(f"[{''.join(everyday)}\ufe00-\ufe0f\U000e0100-\U000e01ef]"), everyday


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, ending in an ellipsis if any were cut."""
    return text if len(text) <= limit else text[: max(limit - 1, 0)] + "…"


def language_of(text: str) -> Language:
    """The language that `text` is written in; a Japanese name does not make an English sentence Japanese."""
    if not re.search(_JAPANESE, text):
        return "en"
    prose = _URL_OR_FILE.sub(" ", text)
    # Words of grammar show whose sentence it is; where there are none, the amount of each script decides.
    unquoted = _QUOTED.sub(" ", prose)
    japanese = 0.2 * len(re.findall(_JAPANESE, prose)) + 5 * len(re.findall(_JAPANESE_GRAMMAR, unquoted))
    english = 0.1 * len(_LATIN_WORD.findall(prose)) + 1.6 * len(_ENGLISH_GRAMMAR.findall(prose))
    return "ja" if japanese > english else "en"
