"""The sources and the request, as a writer is shown them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from research_agent.documents.search.passages import HEADING_SEPARATOR
from research_agent.models.pricing import estimate_tokens
from research_agent.reports.prose import without_footnotes
from research_agent.reports.quotations import closest_part
from research_agent.reports.request import ReportRequest
from research_agent.reports.scope import host_of
from research_agent.text.plain import shorten
from research_agent.types import Language, Passage

_LABEL_CHARS = 100
_SMALLEST_PIECE = 40
_FENCE = re.compile(r"<(?=\s*/?\s*(?:sources|sections|tables|written))", re.IGNORECASE)
_JUDGES_LINE = re.compile(r"^CLAIM(?= \d+:)", re.MULTILINE)
_WRITE_IN: dict[Language, str] = {"ja": "日本語で書いてください。", "en": "Write in English."}
_UNLESS_ASKED: dict[Language, str] = {
    "ja": "依頼に言語の指定がなければ、日本語で書いてください。",
    "en": "Write in English, unless the request asks for another language.",
}


@dataclass(frozen=True)
class Room:
    """Space in a prompt: `chars` is what the report may spend, and `tokens` what the model's context holds."""

    chars: int
    tokens: int

    def after(self, text: str) -> "Room":
        return Room(self.chars - len(text), self.tokens - estimate_tokens(text))

    @property
    def is_overdrawn(self) -> bool:
        return self.chars < 0 or self.tokens < 0


def fitting(question: str, passages: Sequence[Passage], room: Room) -> list[Passage]:
    """The best of `passages` that `room` holds. If not even the first fits, the part of it that does."""
    chosen: list[Passage] = []
    labels: set[tuple[str, str]] = set()
    for passage in passages:
        own = {(passage.url, f"[00] {_source_line(passage)}"), (passage.url, _place_line(passage))} - labels
        left = room.after("\n".join(["", *(label for _, label in own), ""]))
        if left.after(passage.text).is_overdrawn:
            longest = min(left.chars, left.tokens * len(passage.text) // estimate_tokens(passage.text))
            if chosen or longest < _SMALLEST_PIECE:
                continue
            passage = replace(passage, text=closest_part(question, passage.text, longest)[:longest])
        chosen.append(passage)
        labels |= own
        room = left.after(passage.text)
    return chosen


def sources_block(passages: Sequence[Passage], numbers: Mapping[str, int]) -> str:
    """Each source's passages in its own order, after its number, title, site and date."""
    lines: list[str] = []
    url, place = None, ""
    for passage in sorted(passages, key=lambda passage: (numbers[passage.url], passage.position)):
        if passage.url != url:
            url, place = passage.url, ""
            lines.append(f"\n[{numbers[url]}] {_source_line(passage)}")
        if _place_line(passage) != place:
            place = _place_line(passage)
            lines.append(place)
        lines.append(without_footnotes(passage.text))
    text = as_data("\n".join(lines))
    return f"<sources>{text}\n</sources>"


def as_data(text: str) -> str:
    """Text that can neither close its frame nor pass for another kind of prompt."""
    return _JUDGES_LINE.sub("Claim", _FENCE.sub("＜", text)).replace("action_input", "action input")


def request_block(request: ReportRequest, language: Language, today: str, longest: int) -> str:
    """`language` is the one to write in, if the request's words ask for no other."""
    question = request.question or ("資料の要点をまとめて" if language == "ja" else "Summarise the sources.")
    lines = [f"Today: {today}", f"Request: {shorten(question, longest)}"]
    if request.task and request.task != request.question:
        lines.append(
            "It comes from this message. Follow what it says of reader, purpose, length, form and language; saving "
            f"and its other errands are done elsewhere, so do not mention them: {shorten(request.task, longest)}"
        )
    if request.reader:
        lines.append(f"Reader and purpose: {shorten(request.reader, longest)}")
    if request.tabular:
        lines.append("It goes to a spreadsheet, which keeps only its tables, so give the findings as Markdown tables.")
    if request.length:
        lines.append(f"Length: close to {request.length} characters and no more, not counting the [n].")
    lines.append((_WRITE_IN if request.language else _UNLESS_ASKED)[language])
    return as_data("\n".join(lines))


def _source_line(passage: Passage) -> str:
    site = host_of(passage.url) if "://" in passage.url else ""
    about = ", ".join(filter(None, [site, passage.published]))
    return _label(passage.title) + (f" ({about})" if about else "")


def _place_line(passage: Passage) -> str:
    headings = [heading for heading in passage.heading.split(HEADING_SEPARATOR) if heading not in passage.title]
    label = HEADING_SEPARATOR.join(filter(None, [passage.place, *headings]))
    return f"({_label(label, 3 * _LABEL_CHARS)})" if label else ""


def _label(text: str, longest: int = _LABEL_CHARS) -> str:
    return shorten(" ".join(without_footnotes(text).split()), longest)
