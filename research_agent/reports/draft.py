"""Turning a model's draft into a checked body, in which only what was read can be cited."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from research_agent.citations import markdown
from research_agent.citations.check import Cited
from research_agent.reports.prose import without_citations
from research_agent.reports.report import Block, Sentence, without_empty_sections
from research_agent.text.plain import squash
from research_agent.types import Claim, Passage

_WRAPPED = re.compile(r"\A\s*```(?:markdown|md)?\n(.*?)(?:\n```\s*)?\Z", re.DOTALL)
_BOLD_LINE = re.compile(r"^\*\*([^*\n。.\[]{1,40})\*\*[:：]? *$", re.MULTILINE)
# Small models copy the frame of their prompt.
_ECHO = re.compile(r"</?sources>|^(?:今日の日付|質問|Today|Question): [^\n\[]*$", re.MULTILINE)
_NUMBER = re.compile(r"\d+")
_LABEL_CHARS = 40


def checked_body(
    draft: str,
    question: str,
    passages: Sequence[Passage],
    numbers: Mapping[str, int],
    check: Callable[[list[Cited]], list[Claim]],
) -> list[Block]:
    urls = {n: url for url, n in numbers.items()}
    known = set(_numbers(question + "".join(f" {p.title} {p.heading} {p.text}" for p in passages)))
    outline: list[tuple[Block, list[Cited]]] = []
    heading = ""
    draft = _BOLD_LINE.sub(r"## \1", _ECHO.sub("", _WRAPPED.sub(r"\1", draft)))
    for block in markdown.parse_report(draft).blocks:
        sentences = [(text, each) for each in block.sentences if (text := without_citations(each.text))]
        if not sentences or (block.kind == "row" and block.level == 0):
            continue
        if _is_heading(block):
            heading = sentences[0][0].rstrip(":：")
            # Nothing checks a heading, so it may not bring a figure of its own.
            if squash(heading) != squash(question) and set(_numbers(re.sub(r"^\d{1,2}[.)．] ?", "", heading))) <= known:
                outline.append((Block("heading", heading, 3 if block.level > 2 else 2), []))
            continue
        cited: list[Cited] = []
        for text, each in reversed(sentences):
            targets = [*(urls[n] for n in each.numbers if n in urls), *(url for url in each.urls if url in numbers)]
            # Models often cite once, at the end of a paragraph.
            borrowed = bool(cited) and not each.numbers and not each.urls
            cited.insert(
                0, Cited(text, cited[0].urls if borrowed else tuple(dict.fromkeys(targets)), heading, borrowed)
            )
        outline.append((Block("item" if block.kind in ("item", "row") else "paragraph"), cited))

    every = [cited for _, own in outline for cited in own]
    claims = iter(check(every) if every else [])
    body = [
        Block(block.kind, block.text, block.level, tuple(_sentence(next(claims), passages, numbers) for _ in own))
        for block, own in outline
    ]
    return without_empty_sections(body)


def _is_heading(block: markdown.Block) -> bool:
    """Small models also write a heading as a short line that ends in a colon."""
    first = block.sentences[0]
    is_label = len(first.text) <= _LABEL_CHARS and first.text.endswith((":", "：")) and not first.numbers
    return block.kind == "heading" or (block.kind == "paragraph" and len(block.sentences) == 1 and is_label)


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(unicodedata.normalize("NFKC", text))


def _sentence(claim: Claim, passages: Sequence[Passage], numbers: Mapping[str, int]) -> Sentence:
    """It cites the source of its verdict, and any other that a part of its quote is from."""
    if claim.url is None or claim.url not in numbers:
        return Sentence(claim)
    own_first = sorted((p for p in passages if p.url in numbers), key=lambda passage: passage.url != claim.url)
    parts = claim.quote.split(" … ") if claim.quote else []
    places = [found for part in parts if (found := next((p for p in own_first if part in p.text), None))]
    sources = dict.fromkeys(numbers[url] for url in [claim.url, *(place.url for place in places)])
    return Sentence(claim, tuple(sources), next((place.page for place in places if place.url == claim.url), None))
