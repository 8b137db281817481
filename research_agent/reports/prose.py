"""Taking citation marks out of a text, and seeing that it repeats another."""

import functools
import re
import unicodedata
from typing import NamedTuple

from research_agent.text.plain import squash

_SAME_WORDING = 0.75
_FOOTNOTE = re.compile(
    r" ?(?:[\[［](?:\^|\* ?|注釈? ?|※|note |nb )?\d{1,3}(?:[,，–-] ?\d{1,3}){0,5}[\]］](?::\d+)?"
    r"|\[(?:[a-z†‡]|要[^\]]{1,8}|編集|edit|citation needed)\])"
)
_ADDRESS = re.compile(r"(?:\b[a-z]{2,10}://|\bwww\.)[!-~]+", re.IGNORECASE | re.ASCII)
_FACT = re.compile(r"\d+(?:[.,]\d+)*|ない|ません|なかっ|\bnot\b|\bnever\b|n't")


class Fingerprint(NamedTuple):
    shingles: frozenset[str]
    facts: frozenset[str]

    def repeats(self, other: "Fingerprint") -> bool:
        """Nearly the same words are no repeat when a figure or a negation differs: that is a disagreement."""
        return self.facts <= other.facts and len(self.shingles & other.shingles) >= _SAME_WORDING * len(self.shingles)


@functools.lru_cache(maxsize=512)
def fingerprint(text: str) -> Fingerprint:
    text = without_footnotes(text)
    letters, width = squash(text), 8 if text.isascii() else 4
    shingles = frozenset(letters[n : n + width] for n in range(max(len(letters) - width + 1, 1)))
    return Fingerprint(shingles, frozenset(_FACT.findall(unicodedata.normalize("NFKC", text))))


def without_footnotes(text: str) -> str:
    """A page's own "[4]" would pass for one of our citations."""
    # Taking one out of "[[4]2]" leaves another.
    return _FOOTNOTE.sub(" ", _FOOTNOTE.sub("", text)).strip()


def without_citations(text: str) -> str:
    """A model's words without addresses or source numbers, which only code may put in a report."""
    return " ".join(without_footnotes(_ADDRESS.sub("", text)).replace("（）", "").replace("()", "").split())
