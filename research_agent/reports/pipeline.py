"""From a request to a cited report, with a model: search, let it ask for more, have it write, and check."""

from dataclasses import replace
from itertools import count

from research_agent.errors import BudgetError
from research_agent.i18n import tr
from research_agent.reports import instructions, sections
from research_agent.reports.assemble import Manuscript, assemble, numbered
from research_agent.reports.inquiry import Inquiry
from research_agent.reports.outline import MAX_SECTIONS, Outline, Section, read_outline
from research_agent.reports.plan import dropped_in
from research_agent.reports.quotations import QUOTED_PASSAGES, quotation_blocks
from research_agent.reports.report import Block, Report, sentences_of
from research_agent.reports.request import ReportRequest
from research_agent.reports.steps import ReportSteps
from research_agent.reports.write import LENGTH_TOLERANCE, Assignment, Draft, Writer
from research_agent.text.plain import language_of, printable
from research_agent.text.report_words import WORDING

# How often the model may ask for more searches after reading.
_FOLLOW_UPS = {"quick": 1, "standard": 2, "deep": 3}
# Below this, sections written apart would be a sentence or two each.
_SHORTEST_IN_SECTIONS = 2500


def write_report(request: ReportRequest, steps: ReportSteps) -> Report:
    """A spent budget gives a partial report of what had been found."""
    inquiry = Inquiry(replace(request, question=printable(request.question).strip()), steps)
    inquiry.begin()
    request, manuscript = inquiry.request, Manuscript(inquiry.language)
    try:
        outline = _outline(inquiry)
        if request.plan_only and outline.sections:
            return outline.as_report(request.question, inquiry.language, steps.today())
        if outline.sections and not inquiry.findings.cut_short:
            sections.gather_for(outline, inquiry)
        if _can_write(inquiry) and not request.plan_only:
            in_sections = outline.sections
            manuscript = sections.write_sections(outline, inquiry, _writer(inquiry)) if in_sections else _whole(inquiry)
    except BudgetError as error:
        inquiry.findings.cut_short = str(error)
    finally:
        inquiry.close()
    inquiry.findings.cut_short = inquiry.findings.cut_short or steps.cut_short or ""
    _add_notices(manuscript, request)
    if _is_of_no_use(manuscript) and not request.plan_only:
        _add_quotations(manuscript, inquiry)
    return assemble(request.question, manuscript, inquiry.findings, request.scope, steps.today())


def _can_write(inquiry: Inquiry) -> bool:
    return bool(inquiry.findings.passages) and not inquiry.findings.cut_short


def _writer(inquiry: Inquiry) -> Writer:
    findings = inquiry.findings
    return Writer(inquiry.steps, inquiry.request, inquiry.language, findings.documents(), [*findings.hits])


def _outline(inquiry: Inquiry) -> Outline:
    """The user's, or the model's where one is needed. With no sections, the report is written in one piece."""
    request = inquiry.request
    if request.outline:
        return read_outline(request.outline)
    is_long = request.depth == "deep" and (request.length or _SHORTEST_IN_SECTIONS) >= _SHORTEST_IN_SECTIONS
    outline = Outline()
    if (is_long or request.plan_only) and _can_write(inquiry):
        inquiry.steps.note(tr("Planning the outline"))
        assignment = Assignment("outline", instructions.OUTLINER, [], inquiry.evidence_chars)
        outline = read_outline(_draft_after_searches(assignment, inquiry, to_be_checked=False).text)
    if request.plan_only and not outline.sections and _can_write(inquiry):
        return Outline("", tuple(map(Section, inquiry.asked[1:] or inquiry.asked)))
    is_one = len(outline.sections) > 1 or request.plan_only
    return replace(outline, sections=outline.sections[:MAX_SECTIONS] if is_one else ())


def _whole(inquiry: Inquiry) -> Manuscript:
    chars, length = inquiry.evidence_chars, inquiry.request.length
    assignment = Assignment("write", instructions.WRITER, [], chars, length=length, live=True, may_be_brief=True)
    inquiry.steps.note(tr("Writing the report"))
    draft = _draft_after_searches(assignment, inquiry)
    checked = draft.checked()
    return Manuscript(
        inquiry.language, draft.numbers, checked.title, checked.body, draft.shown, whole=not draft.cut_off
    )


def _draft_after_searches(assignment: Assignment, inquiry: Inquiry, *, to_be_checked: bool = True) -> Draft:
    """The model's reply, once it has had the searches that it asks for."""
    left = _FOLLOW_UPS[inquiry.request.depth]
    for turn in count(1):
        best = inquiry.best()
        offer = inquiry.offer(best) if left else ""
        asking = replace(assignment, name=f"{assignment.name}-{turn}", passages=best, closing=offer)
        draft = _writer(inquiry).draft(asking, to_be_checked=to_be_checked)
        if draft.searches is None or not left:
            break
        dropped = dropped_in(draft.searches)
        inquiry.sift(draft.shown, {url for url, n in draft.numbers.items() if n in dropped})
        left = left - 1 if inquiry.follow_up(draft.searches) else 0
        if inquiry.findings.cut_short:
            break
    return draft


def _add_notices(manuscript: Manuscript, request: ReportRequest) -> None:
    """The draft's own language decides the labels, unless a flag did."""
    text = "".join(map(_text_of, manuscript.body))
    if text and not request.language:
        manuscript.language = language_of(text)
    words = WORDING[manuscript.language]
    if not manuscript.whole:
        manuscript.notices.append(words.unfinished)
    if request.length and len(text) > LENGTH_TOLERANCE * request.length:
        manuscript.notices.append(words.too_long.format(length=request.length, size=len(text)))


def _text_of(block: Block) -> str:
    return "".join([*(each.claim.text for each in block.sentences), *(cell.text for row in block.rows for cell in row)])


def _is_of_no_use(manuscript: Manuscript) -> bool:
    """Empty, or made of citations that all failed. A draft that cites nothing is saying that it found nothing."""
    claims = [sentence.claim for sentence in sentences_of(manuscript.body)]
    if any(claim.verdict == "supported" for claim in claims):
        return False
    return not claims or any(claim.verdict != "uncited" for claim in claims)


def _add_quotations(manuscript: Manuscript, inquiry: Inquiry) -> None:
    best, words = inquiry.best()[:QUOTED_PASSAGES], WORDING[manuscript.language]
    known = sorted(manuscript.numbers, key=manuscript.numbers.__getitem__)
    manuscript.numbers = {url: n for n, url in enumerate(dict.fromkeys([*known, *numbered(best)]), 1)}
    if quoted := quotation_blocks(inquiry.request.question, best, manuscript.numbers):
        manuscript.body += [Block("heading", words.excerpts), *quoted]
        manuscript.evidence = list(dict.fromkeys([*best, *manuscript.evidence]))
        manuscript.notices += [] if inquiry.findings.cut_short else [words.draft_unusable]
