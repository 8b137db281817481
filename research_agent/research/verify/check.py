"""Give each sentence of a report its verdict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from research_agent.text.plain import squash
from research_agent.text.sentences import split_sentences
from research_agent.types import Claim, Document

Judge = Callable[[str, str], str]
JUDGE_CHARS = 6000


@dataclass(frozen=True)
class Cited:
    """A sentence, what it cites, and the heading that it stands under."""

    text: str
    urls: tuple[str, ...]
    heading: str = ""


def check_claims(
    claims: Sequence[Cited],
    documents: Mapping[str, Document],
    *,
    judge: Judge | None = None,
    judge_chars: int = JUDGE_CHARS,
    recite: bool = False,
) -> list[Claim]:
    """One claim for each of `claims`, in order. So far only a sentence that its page holds verbatim is supported."""
    results = []
    for claim in claims:
        readable = [url for url in claim.urls if url in documents]
        found = (
            Claim(claim.text, "supported", url, sentence)
            for url in [*readable, *(documents if recite else ())]
            for sentence in split_sentences(documents[url].text)
            if squash(claim.text) in squash(sentence)
        )
        url = next(iter(readable or claim.urls), None)
        results.append(
            next(found, Claim(claim.text, "unsupported" if readable else "unreadable" if url else "uncited", url))
        )
    return results
