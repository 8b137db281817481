"""The best passages as plain quotations, for when a budget has ended or the model's draft is of no use."""

from collections.abc import Mapping, Sequence

from research_agent.documents.readers.lines import Row, read_lines
from research_agent.documents.search.ranking import score_passages
from research_agent.reports.prose import without_footnotes
from research_agent.reports.report import Block, Sentence
from research_agent.text.sentences import split_sentences
from research_agent.types import Claim, Passage

QUOTED_PASSAGES = 6
_QUOTATION_CHARS = 300


def quotation_blocks(question: str, passages: Sequence[Passage], numbers: Mapping[str, int]) -> list[Block]:
    blocks = []
    for passage in passages:
        lines = (line.labelled if isinstance(line, Row) else line for line in read_lines(passage.text))
        part = closest_part(question, "\n".join(lines), _QUOTATION_CHARS)
        rows = _rows(passage)
        for line in part.split("\n"):
            blocks.append(quotation(passage, [line] if line in rows else split_sentences(line), numbers))
    return [block for block in blocks if block.sentences]


def quotation(passage: Passage, sentences: Sequence[str], numbers: Mapping[str, int]) -> Block:
    """An item of `passage`'s own sentences or labelled rows, each its own proof."""
    rows = _rows(passage)
    claims = (
        Claim(text, "supported", passage.url, rows.get(quote, quote), checked_by="copy")
        for quote in sentences
        if (text := without_footnotes(quote))
    )
    sources = (numbers[passage.url],)
    return Block("item", sentences=tuple(Sentence(claim, sources, passage.page, passage.place) for claim in claims))


def _rows(passage: Passage) -> dict[str, str]:
    return {line.labelled: line.line for line in read_lines(passage.text) if isinstance(line, Row)}


def closest_part(question: str, text: str, longest: int) -> str:
    """The sentence that fits the question best, with as many neighbours as `longest` allows."""
    sentences = split_sentences(text)
    if len(text) <= longest or not sentences:
        return text
    scores = score_passages(question, [Passage("", "", sentence) for sentence in sentences])
    spans, end = [], 0
    for sentence in sentences:
        start = max(text.find(sentence, end), end)
        spans.append((start, end := start + len(sentence)))
    first = last = scores.index(max(scores))
    while True:
        wider = [
            (scores[n], min(first, n), max(last, n))
            for n in (first - 1, last + 1)
            if 0 <= n < len(spans) and spans[max(last, n)][1] - spans[min(first, n)][0] <= longest
        ]
        if not wider:
            return text[spans[first][0] : spans[last][1]]
        _, first, last = max(wider)
