"""Spotting file names in a sentence. What is to be done with them is not read here."""

import re
import unicodedata
from pathlib import PurePosixPath

from research_agent.text.urls import find_urls

_NAME_CHARS = 120
EXTENSIONS = "txt|text|md|markdown|jsonl?|csv|tsv|html?|docx?|log|xml|ya?ml|toml|ini|py|sh|pdf|xlsx?|pptx|rtf|rst|tex"
_EXTENSION = re.compile(rf"\.(?:{EXTENSIONS})(?![A-Za-z0-9]|\.[A-Za-z0-9])", re.IGNORECASE)
_OPENING_QUOTES = {"」": "「", "』": "『", '"': '"', "'": "'", "`": "`", "”": "“", "】": "【"}
_REVERSED_STEM = re.compile(r"(?:\)\d+\()?[\w./\\~・-]*")
_BEFORE_LATIN_NAME = re.compile(r"\A.*[ぁ-ん](?=[A-Za-z.~][!-~]*\Z)")
# Japanese has no spaces. Where a name begins is not sure, so `same_file_name` takes an ending of one for it.
_BEFORE_JAPANESE_NAME = re.compile(r"\A.*(?:を|[てで](?=[^ぁ-ん]))(?=.)")
_WIDE_ASCII = re.compile("[Ａ-Ｚａ-ｚ０-９．＿／－：]+")


def narrowed(text: str) -> str:
    """`text` with composed kana, and with the letters, digits and marks of file names and URLs in ASCII."""
    return _WIDE_ASCII.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), unicodedata.normalize("NFC", text))


def find_file_names(text: str) -> list[str]:
    """In order and once each. The end of a URL is none."""
    prose, names, floor = _without_urls(text), [], 0
    for extension in _EXTENSION.finditer(prose):
        before, floor = prose[max(floor, extension.start() - _NAME_CHARS) : extension.start()], extension.end()
        opener = _OPENING_QUOTES.get(prose[floor : floor + 1])
        stem = before.rpartition(opener)[2] if opener and opener in before else ""
        if not stem or re.search(r"を|\s(?:to|in|as)\s|\n", stem):
            run = next(_REVERSED_STEM.finditer(before[::-1]))[0][::-1]
            stem = _BEFORE_JAPANESE_NAME.sub("", _BEFORE_LATIN_NAME.sub("", run))
        if stem:
            names.append(stem + extension[0])
    return list(dict.fromkeys(names))


def spells_out(text: str, name: str) -> bool:
    """Whether `name` stands in `text` as a whole name, not as the end of a longer one or in another folder."""
    name = narrowed(name)
    inside_a_word = r"[A-Za-z0-9_./\\-]" if name[:1].isascii() else r"[一-鿿ァ-ー/\\]"
    whole = rf"(?<!{inside_a_word})(?:\./)?{re.escape(name)}(?![A-Za-z0-9]|\.[A-Za-z0-9])"
    return bool(re.search(whole, _without_urls(text), re.IGNORECASE))


def same_file_name(one: str, other: str) -> bool:
    """Whether two names agree but for their folders, or one ends the other after a space or a Japanese letter."""
    names = (PurePosixPath(unicodedata.normalize("NFKC", name).replace("\\", "/")).name for name in (one, other))
    short, long = sorted((name.casefold() for name in names), key=len)
    before = long.removesuffix(short)
    return not before or (before != long and (before[-1] == " " or not before[-1].isascii()))


def _without_urls(text: str) -> str:
    text = narrowed(text)
    for url in sorted(find_urls(text), key=len, reverse=True):
        text = text.replace(url, " ")
    return text
