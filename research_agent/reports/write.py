"""Having the model write one text from passages, whole and within its length, and checking what it wrote."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from itertools import count
from typing import TYPE_CHECKING

from research_agent.errors import BudgetError, ContextOverflowError
from research_agent.i18n import tr
from research_agent.models.pricing import estimate_tokens
from research_agent.reports import instructions, prompt
from research_agent.reports.assemble import numbered
from research_agent.reports.plan import searches_in
from research_agent.reports.prose import without_footnotes
from research_agent.reports.request import ReportRequest
from research_agent.reports.steps import SMALL_PROMPT_TOKENS, ReportSteps
from research_agent.text.plain import language_of
from research_agent.threads import background
from research_agent.types import Document, Language, Passage

if TYPE_CHECKING:
    from research_agent.reports.checking import CheckedDraft, DraftChecker

REPLY_TOKENS = 6000
LENGTH_TOLERANCE = 1.2
_CONTINUATIONS = 2
_SMALLEST_PROMPT_TOKENS = 900
_MARKUP = re.compile(r"^#.*|^[ |:-]+$|[|*\n]", re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    """One text to write. `name` is unique in a report, and `closing` ends the prompt.

    The sources are the best of `passages` that fit in `chars`; with `material`, that is shown in their place.
    Without `numbers`, they are numbered as they are chosen.
    """

    name: str
    instructions: str
    passages: Sequence[Passage]
    chars: int
    closing: str = ""
    length: int | None = None
    live: bool = False
    numbers: Mapping[str, int] | None = None
    material: str = ""
    may_be_brief: bool = False


@dataclass
class Draft:
    """`shown` are the passages that the model saw, and `numbers` the [n] of their sources."""

    shown: list[Passage]
    numbers: Mapping[str, int]
    new_checker: "Callable[[Draft], DraftChecker]" = field(repr=False)
    text: str = ""
    cut_off: bool = False
    _checker: "DraftChecker | None" = None

    @property
    def searches(self) -> list[str] | None:
        """What the model asked for, if it did so instead of writing."""
        return searches_in(self.text)

    @property
    def checker(self) -> "DraftChecker":
        """Made at its first use, since loading it takes a while."""
        self._checker = self._checker or self.new_checker(self)
        return self._checker

    def checked(self) -> "CheckedDraft":
        return self.checker.finish(self.text if self.searches is None else "")


def size_of(markdown: str) -> int:
    """The characters that a reader would count: no headings, markup or citations."""
    return len(_MARKUP.sub("", without_footnotes(markdown)))


@dataclass(frozen=True)
class Writer:
    """`documents` are the sources that claims are checked against. Its methods may raise BudgetError."""

    steps: ReportSteps
    request: ReportRequest
    language: Language
    documents: Mapping[str, Document]
    searches: Sequence[str] = ()

    def draft(self, assignment: Assignment, *, to_be_checked: bool = True) -> Draft:
        """The prompt is halved until the model takes it."""
        background(import_module, "research_agent.reports.checking")  # it loads while the model writes
        tokens = self.steps.prompt_tokens
        for attempt in count(1):
            name = f"{assignment.name}-{attempt}"
            # The full instructions would crowd out the sources.
            if assignment.may_be_brief and (self.request.depth == "quick" or tokens < SMALL_PROMPT_TOKENS):
                assignment = replace(assignment, instructions=instructions.BRIEF_WRITER[self.language])
            draft, material = self._prepare(assignment, name, tokens)
            # A draft that may have to be shortened is not worth checking as it arrives.
            feeds = to_be_checked and not assignment.length and self.request.depth != "quick"
            listener = _Listener(self.steps if assignment.live else None, feeds, draft)
            try:
                draft.text, draft.cut_off = self._ask(name, assignment, material, listener.hear)
                break
            except ContextOverflowError:
                used = estimate_tokens(assignment.instructions + material)
                if used <= _SMALLEST_PROMPT_TOKENS:
                    raise
                tokens = max(min(used // 2, self.steps.prompt_tokens), _SMALLEST_PROMPT_TOKENS)
            finally:
                listener.close()
        try:
            self._finish(name, assignment, material, draft)
            self._shorten(name, assignment, material, draft)
        except (ContextOverflowError, BudgetError):
            pass  # the draft stands as it is, and the report says so
        return draft

    def _prepare(self, assignment: Assignment, name: str, tokens: int) -> tuple[Draft, str]:
        request = replace(self.request, length=assignment.length)
        closing = prompt.request_block(request, self.language, self.steps.today(), min(tokens // 8, assignment.chars))
        closing = f"{closing}\n{assignment.closing}".strip()
        left = tokens - estimate_tokens(f"{assignment.instructions}{closing}<sources></sources>")
        if assignment.material:
            shown, numbers = list(assignment.passages), assignment.numbers or {}
            sources = assignment.material
            if (needed := estimate_tokens(sources)) > left:
                sources = sources[: max(left, 0) * len(sources) // needed]
        else:
            shown = prompt.fitting(request.question, assignment.passages, prompt.Room(assignment.chars, left))
            numbers = assignment.numbers or numbered(shown)
            sources = prompt.sources_block(shown, numbers)
        if not shown:
            raise ContextOverflowError(
                tr("The model's context is too small for a report."),
                next_step=tr("Use a model with a larger context, or --no-model."),
            )
        chars = min(self.steps.prompt_chars, tokens * 2 // 3)
        return Draft(shown, numbers, partial(self._checker, name, chars)), f"{sources}\n{closing}"

    def _checker(self, name: str, chars: int, draft: Draft) -> "DraftChecker":
        """A quick report has a judge only if it is a translation, which code cannot check."""
        from research_agent.reports.checking import DraftChecker

        shown = draft.shown
        seen = {passage.url: draft.numbers[passage.url] for passage in shown}
        documents = {url: self.documents[url] for url in seen}
        judged = self.request.depth != "quick" or all(language_of(p.text) != language_of(draft.text) for p in shown[:3])
        question, sought = self.request.question, " ".join(self.searches)
        return DraftChecker(self.steps, name, question, shown, documents, seen, judged, chars, sought)

    def _ask(
        self, name: str, assignment: Assignment, material: str, on_text: Callable[[str], None] | None = None
    ) -> tuple[str, bool]:
        """The reply, without a last line that was cut off, and whether it was."""
        text, cut_off = self.steps.ask_whole(
            name, assignment.instructions, material, max_tokens=REPLY_TOKENS, on_text=on_text
        )
        return (text.rpartition("\n")[0] if cut_off else text).strip(), cut_off

    def _finish(self, name: str, assignment: Assignment, material: str, draft: Draft) -> None:
        for n in range(1, _CONTINUATIONS + 1):
            if not (draft.cut_off and draft.text):
                return
            going_on = instructions.CONTINUE.format(draft=prompt.as_data(draft.text))
            rest, draft.cut_off = self._ask(f"{name}-rest-{n}", assignment, f"{material}\n{going_on}")
            written = set(filter(str.strip, draft.text.split("\n")))
            # Some models start again from the top.
            lines = [line for line in rest.split("\n") if line not in written or not line.strip("|:- ")]
            if searches_in(rest) is not None or not any(map(str.strip, lines)):
                draft.cut_off = True
                return
            in_table = draft.text.endswith("|") and lines[0].startswith("|")
            draft.text += ("\n" if in_table else "\n\n") + "\n".join(lines).strip()

    def _shorten(self, name: str, assignment: Assignment, material: str, draft: Draft) -> None:
        size, length = size_of(draft.text), assignment.length
        if length and size > LENGTH_TOLERANCE * length and draft.searches is None:
            again = instructions.SHORTEN.format(size=size, length=length, draft=prompt.as_data(draft.text))
            text, cut_off = self._ask(f"{name}-shorter", assignment, f"{material}\n{again}")
            if not cut_off and 0 < size_of(text) < size and searches_in(text) is None:
                draft.text, draft.cut_off = text, False


class _Listener:
    """Passes a reply on as it arrives, to the user and the checker, unless it begins as a list of searches would."""

    def __init__(self, watching: ReportSteps | None, feeds: bool, draft: Draft) -> None:
        self._watching, self._feeds, self._draft = watching, feeds, draft
        self._held, self._is_prose = "", False

    def hear(self, text: str) -> None:
        if not self._is_prose:
            text = self._held = self._held + text
            self._is_prose = text.lstrip("`json \n")[:1] not in ("", "[")
        if self._is_prose and self._watching:
            self._watching.show(text)
        if self._is_prose and self._feeds:
            self._draft.checker.feed(text)

    def close(self) -> None:
        if self._is_prose and self._watching:
            self._watching.show("\n")
