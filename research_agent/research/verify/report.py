"""Verify any Markdown report against the pages that it cites."""

from collections.abc import Callable

from research_agent.errors import ToolError
from research_agent.research.verify.check import JUDGE_CHARS, Cited, Judge, check_claims
from research_agent.research.verify.markdown import parse_report
from research_agent.types import Claim, Document


def verify_report(
    markdown: str, read: Callable[[str], Document], *, judge: Judge | None = None, judge_chars: int = JUDGE_CHARS
) -> list[Claim]:
    """One claim for each sentence of the body. `read` raises ToolError for a target that cannot be read."""
    blocks = [block for block in parse_report(markdown).blocks if block.kind not in ("heading", "code")]
    claims = [Cited(sentence.text, sentence.urls) for block in blocks for sentence in block.sentences]
    documents = {}
    for url in dict.fromkeys(url for claim in claims for url in claim.urls):
        try:
            documents[url] = read(url)
        except ToolError:
            continue
    return check_claims(claims, documents, judge=judge, judge_chars=judge_chars)
