"""A report from an outline: its sections are written side by side, and its summary last."""

import re
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import takewhile

from research_agent.errors import BudgetError
from research_agent.i18n import tr
from research_agent.models.failures import RefusalError
from research_agent.reports import instructions, prompt
from research_agent.reports.assemble import Manuscript, numbered
from research_agent.reports.inquiry import BROAD_CHARS, Inquiry
from research_agent.reports.outline import Outline, Section
from research_agent.reports.report import Block, without_empty_sections
from research_agent.reports.select import best_passages, in_turns
from research_agent.reports.write import Assignment, Draft, Writer
from research_agent.text.plain import squash
from research_agent.text.report_words import WORDING
from research_agent.threads import background

_DEEP_SECTION_CHARS = 14_000
_LEAST_SECTION_CHARS = 4000
_QUERIES_EACH = 3
_SUMMARY_SHARE = 0.2
_ITEM = re.compile(r"[^、。，,;:：・()（）]{2,}")
_MOST_ITEMS, _ITEM_WEIGHT = 20, 0.7
_USUAL_LENGTH = (
    "Write about 900 to 1,400 characters in Japanese, or 350 to 500 words in English, if the sources bear it."
)


def gather_for(outline: Outline, inquiry: Inquiry) -> None:
    question = inquiry.request.question
    inquiry.gather_for_sections([query for section in outline.sections for query in _queries(question, section)])


def write_sections(outline: Outline, inquiry: Inquiry, writer: Writer) -> Manuscript:
    """The user's own outline gains a summary and nothing else; the model's gains a conclusion too."""
    request = inquiry.request
    writer.steps.note(tr("Writing {count} sections", count=len(outline.sections)))
    assignments = _assignments(outline, inquiry, writer)
    numbers = numbered(passage for assignment in assignments for passage in assignment.passages)
    writing = [background(writer.draft, replace(assignment, numbers=numbers)) for assignment in assignments]
    checking = [background(_checked_body, each) for each in writing]
    drafts: dict[Section, Draft] = {}
    refusals = []
    for section, each in zip(outline.sections, writing, strict=True):
        try:
            drafts[section] = each.result()
        except BudgetError as error:
            inquiry.findings.cut_short = str(error)
        except RefusalError as error:
            refusals.append(error)
    if refusals and not drafts:
        raise refusals[0]

    shown = in_turns([draft.shown for draft in drafts.values()])
    manuscript = Manuscript(writer.language, numbers, outline.title, evidence=shown)
    opening, ending = _frame(drafts, manuscript, writer, concludes=not request.outline)
    said: set[str] = set()
    empty = []
    for section, checked in zip(outline.sections, checking, strict=True):
        body = _as_subsections(section, _unsaid(checked.result(), said)) if section in drafts else []
        manuscript.body += [Block("heading", section.heading), *body] if body else []
        empty += [] if body else [section.heading]
    if manuscript.body:
        manuscript.body = [*opening, *manuscript.body, *ending]
        if empty:
            manuscript.notices.append(WORDING[writer.language].empty_sections.format(headings=" / ".join(empty)))
    manuscript.whole = manuscript.whole and not any(draft.cut_off for draft in drafts.values())
    return manuscript


def _queries(question: str, section: Section) -> list[str]:
    return list(section.queries[:_QUERIES_EACH]) or [f"{question[:100]} {section.heading}"]


def _assignments(outline: Outline, inquiry: Inquiry, writer: Writer) -> list[Assignment]:
    request, count = inquiry.request, len(outline.sections)
    share = max(inquiry.evidence_chars // count, _LEAST_SECTION_CHARS)
    chars = _DEEP_SECTION_CHARS if request.depth == "deep" else share
    length = request.length and max(int(request.length * (1 - _SUMMARY_SHARE) / count), 1)
    whole = prompt.as_data(outline.as_markdown(with_queries=False))
    assignments = []
    for n, section in enumerate(outline.sections, 1):
        queries = dict.fromkeys([*_queries(request.question, section), f"{section.heading} {section.notes}"], 1.0)
        # The notes list what belongs in the section, and one query of them all finds only some of it.
        items = dict.fromkeys(_ITEM.findall(section.notes)[:_MOST_ITEMS], _ITEM_WEIGHT)
        passages = best_passages(inquiry.findings, {request.question: 0.5} | items | queries)
        closing = f"The report's outline:\n{whole}\n\nWrite only the section: {prompt.as_data(section.heading)}"
        assignments.append(
            Assignment(
                f"section-{n}",
                instructions.SECTION_WRITER,
                prompt.fitting(request.question, passages, prompt.Room(chars, writer.steps.prompt_tokens)),
                chars,
                f"{closing}\n{_USUAL_LENGTH}" if request.depth == "deep" and not length else closing,
                length,
                live=n == 1,
                may_be_brief=True,
            )
        )
    return assignments


def _checked_body(writing: Future[Draft]) -> list[Block]:
    return writing.result().checked().body


def _frame(
    drafts: dict[Section, Draft], manuscript: Manuscript, writer: Writer, *, concludes: bool
) -> tuple[list[Block], list[Block]]:
    """What goes before the sections and after them. It is written while they are checked."""
    texts = [
        f"## {each.heading}\n{draft.text}" for each, draft in drafts.items() if draft.text and draft.searches is None
    ]
    if not texts:
        return [], []
    sections, length = prompt.as_data("\n\n".join(texts)), writer.request.length
    assignment = Assignment(
        "summary",
        instructions.SUMMARY_WRITER.format(ending=instructions.SUMMARY_ENDING if concludes else ""),
        manuscript.evidence,
        BROAD_CHARS,
        length=length and max(int(length * _SUMMARY_SHARE), 1),
        numbers=manuscript.numbers,
        material=f"<sections>\n{sections}\n</sections>",
    )
    try:
        draft = writer.draft(assignment)
    except (BudgetError, RefusalError):
        return [], []
    manuscript.whole = not draft.cut_off
    body = draft.checked().body
    body = body[1:] if body and body[0].kind == "heading" else body
    opening = list(takewhile(lambda block: block.kind != "heading", body))
    return opening, body[len(opening) :] if concludes else []


def _as_subsections(section: Section, body: Sequence[Block]) -> list[Block]:
    own = [block for block in body if block.kind != "heading" or squash(block.text) != squash(section.heading)]
    return without_empty_sections([replace(block, level=3) if block.kind == "heading" else block for block in own])


def _unsaid(body: Sequence[Block], said: set[str]) -> list[Block]:
    """Without the sentences that an earlier section has word for word."""
    kept = []
    for block in body:
        fresh = {each.claim.text: each for each in block.sentences if each.claim.text not in said}
        said.update(fresh)
        if fresh or not block.sentences:
            kept.append(replace(block, sentences=tuple(fresh.values())))
    return kept
