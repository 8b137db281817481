"""Checking the cited sentences that the model wrote itself, against the pages that this conversation really read."""

from collections.abc import Callable, Mapping, Sequence

from research_agent.agent.transcript import Turn
from research_agent.errors import BudgetError, ToolError
from research_agent.i18n import tr
from research_agent.models.model import Model
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.text.urls import canonical_url, find_urls
from research_agent.types import Claim, Document


def own_texts(answer: str, turn: Turn) -> list[str]:
    """The answer, and the prose among the arguments of the calls that named a text file."""
    calls = [call for exchange in turn.exchanges for call in exchange.calls]
    saved = [
        call.args.get("text") for call in calls if str(call.args.get("file_path")).lower().endswith((".txt", ".md"))
    ]
    return [text for text in dict.fromkeys([answer, *filter(None, map(str, saved))]) if find_urls(text)]


def check_citations(
    texts: Sequence[str],
    pages: Mapping[str, Document],
    fetch: Callable[[str], Document],
    run: Run,
    seen: Seen,
    model: Model,
) -> list[Claim]:
    from research_agent.citations.report import verify_report

    known = {canonical_url(url): page for url, page in pages.items()}

    def read(cited: str) -> Document:
        # Never the model's own spelling: whatever it adds to an address could carry the user's data out.
        url = canonical_url(cited)
        if url in known:
            return known[url]
        if url not in seen.read or seen.leak_concern(url):
            raise ToolError(tr("It was never read."))
        return run.step(f"check/read:{url}", "read", url, lambda: fetch(url), Document)  # read by an earlier process

    def ask(name: str, instructions: str, material: str, max_tokens: int) -> str:
        return model.ask(f"check/{name}", instructions, material, max_tokens)

    claims = []
    try:
        for text in texts:
            claims += verify_report(text, read, ask=ask, prompt_chars=model.prompt_tokens * 2 // 3)
    except BudgetError as error:
        run.watcher.note(tr("The citations were not checked: {reason}", reason=error))
    return [claim for claim in claims if claim.verdict != "uncited"]
