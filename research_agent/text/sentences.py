"""Split Japanese and English text into sentences."""

import re

# Longest quotation or bracket that is kept whole; a mark left open for longer is taken as unclosed.
_MAX_ENCLOSED_CHARS = 600

_CLOSERS = dict(zip("「『（(［[【〈《〔“｢", "」』）)］]】〉》〕”｣", strict=True))
_ENCLOSING = re.compile("[" + re.escape("".join([*_CLOSERS, *_CLOSERS.values(), '"'])) + "]")
_MARK = r"(?:\[\^[^\]\s]{1,40}\]|[\[［【]\d[\d\s,，、\-–]{0,40}[\]］】](?!\())"
_URL_OR_STOP = re.compile(
    r"(?P<url>https?://[!-~]*[A-Za-z0-9/=#_%-])|(?P<stop>[。．｡！？.!?]+)"
    rf"(?P<close>[\"”’'）)]?)(?:[ \t　]{{0,3}}{_MARK})*"
)
_LAST_WORD = re.compile(r"[A-Za-z][A-Za-z.]*$")
_NEXT_WORD = re.compile(r"\s+[\"“‘'(]?(\w+)")
_LIST_NUMBER = re.compile(r"\s*\d{1,3}")

# These come before a name or an example, so they never end a sentence.
_LEADING = frozenset(
    "mr mrs ms dr prof st mt ft gen gov sen rep rev col lt sgt capt hon pres messrs e.g i.e cf vs v viz approx".split()  # noqa: SIM905
)
_BEFORE_NUMBER = frozenset(
    "no nos vol p pp fig figs eq ch sec art c ca est ver jan feb mar apr jun jul aug sep sept oct nov dec".split()  # noqa: SIM905
)
# These end a sentence only when a typical first word follows.
_TRAILING = frozenset("inc ltd co corp jr sr bros etc al dept univ ave blvd".split())  # noqa: SIM905
_FIRST_WORDS = frozenset(
    "The A An It Its He She They We You This That These Those There In On At As But However His Her Their "  # noqa: SIM905
    "After Before When While If For Since Although Many Most Some Then Today What Who Why How".split()
)
_NAMES_WITH_BANG = ("Yahoo", "Jeopardy", "Wham", "Joomla", "Yum")
_CONTINUES = re.compile(r"と(?!ころ|ても|くに|もあれ|はいえ|にかく)|って|など|を|が(?!ん)|の(?!ち)|、")


def split_sentences(text: str) -> list[str]:
    """The sentences of `text`, each a stripped, verbatim substring. A line end always ends a sentence."""
    sentences = []
    for line in text.splitlines():
        enclosed = _enclosed(line)
        start = 0
        for match in _URL_OR_STOP.finditer(line):
            if match["stop"] and _ends_sentence(line, match, enclosed):
                sentences.append(line[start : match.end()].strip())
                start = match.end()
        sentences.append(line[start:].strip())
    return [sentence for sentence in sentences if sentence]


def _enclosed(line: str) -> bytearray:
    """One flag a character: is it after an opening mark and before the mark that closes it?"""
    flags = bytearray(len(line) + 1)
    opened: dict[str, list[int]] = {closer: [] for closer in [*_CLOSERS.values(), '"']}
    for match in _ENCLOSING.finditer(line):
        mark, at = match[0], match.start()
        if mark in _CLOSERS:
            opened[_CLOSERS[mark]].append(at)
        elif opened[mark] and not (mark == '"' and line[at - 1] == " " and line[at + 1 : at + 2].isalnum()):
            start = opened[mark].pop()
            if at - start <= _MAX_ENCLOSED_CHARS:
                flags[start:at] = b"\1" * (at - start)
        elif mark == '"' and not line[at - 1 : at].isdigit():  # after a digit it means inches
            opened[mark] = [at]
    return flags


def _ends_sentence(line: str, match: re.Match[str], enclosed: bytearray) -> bool:
    stop, at, end = match["stop"], match.start(), match.end()
    if enclosed[match.end("close") - 1]:
        return False
    following = _NEXT_WORD.match(line, end, end + 40)
    next_word = following[1] if following else ""
    if match["close"]:  # He said "Go." Then he left.
        return next_word[:1].isupper() and stop.isascii() and not _is_abbreviation(line, at, next_word)
    if "。" in stop or "｡" in stop:
        return True
    before, after = line[at - 1 : at], line[end : end + 1]
    if stop == "．":
        return not (before.isdigit() and after.isdigit()) and not _is_abbreviation(line, at, next_word)
    if stop[-1] in "!?！？":
        if line.endswith(_NAMES_WITH_BANG, 0, at) or _CONTINUES.match(line, end):
            return False
        return not stop.isascii() or not before.isascii() or (after.isspace() and not next_word[:1].islower())
    if not after.isspace():
        return len(stop) == 1 and ("ぁ" <= before <= "ん" or end > match.end("close"))
    if len(stop) > 1 or end > match.end("close"):
        return not next_word[:1].islower()
    return not _is_abbreviation(line, at, next_word)


def _is_abbreviation(line: str, at: int, next_word: str) -> bool:
    if at < 8 and _LIST_NUMBER.fullmatch(line, 0, at):
        return True
    found = _LAST_WORD.search(line[max(0, at - 12) : at])
    word = found[0] if found else ""
    lower = word.lower()
    if lower in _LEADING and (word != "V" and not (word.isupper() and len(word) > 1)):
        return True
    if lower in _BEFORE_NUMBER and next_word[:1].isdigit():
        return True
    dotted = "." in word and all(len(part) <= 2 for part in word.split("."))
    if lower in _TRAILING or dotted or (len(word) == 1 and word.isupper() and line[at - 2 : at - 1] != "°"):
        return next_word not in _FIRST_WORDS or (len(word) == 1 and next_word == "A")
    return next_word.islower() and next_word.isascii() and 0 < len(word) <= 3
