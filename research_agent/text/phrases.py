"""Spotting the names, quotations, numbers and dates in a sentence. What is to be done with them is not read here."""

import itertools
import re
import unicodedata

from research_agent.text.files import find_file_names, narrowed
from research_agent.text.plain import language_of
from research_agent.text.urls import find_urls
from research_agent.text.words import Morpheme, morphemes

MAX_NAMES = 200
_NAME_WORDS = 3
_QUOTATION = re.compile(r"""「([^「」]+)」|『([^『』]+)』|"([^"]+)"|“([^“”]+)”|(?<!\w)'([^']+)'(?!\w)""")
_DATE = re.compile(r"(?<!\d)(?:\d{4}[-/年]\d\d?[-/月]\d\d?日?|\d\d?月\d\d?日)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def quotations_in(text: str) -> list[str]:
    quoted = (found[found.lastindex or 0] for found in _QUOTATION.finditer(text))
    return [each for each in dict.fromkeys(quoted) if find_file_names(each) != [each]]


def dates_in(text: str) -> list[str]:
    return list(dict.fromkeys(_DATE.findall(prose_of(text))))


def numbers_in(text: str) -> list[str]:
    """Those in digits, in order and without their separators."""
    return _NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text)))


def prose_of(text: str) -> str:
    """`text` with a comma for each URL and file name."""
    text = narrowed(text)
    for literal in sorted([*find_urls(text), *find_file_names(text)], key=len, reverse=True):
        text = text.replace(literal, ",")
    return text


def names_in(text: str) -> list[str]:
    """Every stretch that could be a thing's name. A Japanese compound is never cut: 卵豆腐 does not name 卵."""
    prose = prose_of(text)
    if language_of(text) == "ja":
        runs, joint = _noun_chains(prose), "の"
    else:
        runs, joint = [part.split() for part in re.split(r"[^\w '&-]|\d", prose)], " "
    stretches = (
        joint.join(run[start:end])
        for run in runs
        for start in range(len(run))
        for end in range(start + 1, min(start + _NAME_WORDS, len(run)) + 1)
    )
    return list(dict.fromkeys(itertools.islice(stretches, MAX_NAMES)))


def _noun_chains(text: str) -> list[list[str]]:
    """Compound nouns, in one list where の joins them."""
    tokens, chains = morphemes(text), [[""]]
    for before, token in zip([None, *tokens], tokens, strict=False):
        if _is_noun(token) and not (before and before.tags[1] == "数詞"):  # what follows a number counts it
            chains[-1][-1] += token.surface
        elif token.surface == "の":
            chains[-1].append("")
        else:
            chains.append([""])
    return [list(filter(None, chain)) for chain in chains]


def _is_noun(token: Morpheme) -> bool:
    return token.tags[0] in ("名詞", "接頭辞", "接尾辞") and token.tags[1] != "数詞"
