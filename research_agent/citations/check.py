"""Give each claim its verdict: as a copy, by the judge with a real quote, or else by the rules."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from research_agent.citations.alignment import promise
from research_agent.citations.arithmetic import miscalculated
from research_agent.citations.assess import Statement, copied
from research_agent.citations.claims import Cited
from research_agent.citations.conflicts import Conflict
from research_agent.citations.judge import Ask, Batching, Judge
from research_agent.citations.matching import is_name
from research_agent.citations.numbers import agree, figures_in
from research_agent.citations.page import Page, Unit
from research_agent.citations.quotes import quoted_units
from research_agent.citations.rules import match_words
from research_agent.citations.rulings import Ruling
from research_agent.citations.terms import Term, normalised, terms_of
from research_agent.text.plain import language_of
from research_agent.types import CheckedBy, Claim, ClaimKind, Document

# A quote opens with a sentence long enough to search the page for; shorter ones and headings follow it.
_FRAGMENT_CHARS = 12
# A cited page that is not quoted stays cited if one of its sentences has this share of the claim's words.
_BEARS_ON = 0.2
# "Three reasons" counts what the report itself lists.
_OWN_COUNT = 10

_figures_of = functools.lru_cache(maxsize=1)(figures_in)


class Checker:
    """Checks claims against `documents`, by URL.

    For a text of our own, `shown` is what its writer saw of them. The judge then sees the same, and a claim may rest
    on a source that it does not cite. `given` is text whose names and figures need no source, such as the question.
    `sought` is what was searched for, which a gap may name.
    """

    def __init__(
        self,
        documents: Mapping[str, Document],
        ask: Ask | None = None,
        batching: Batching | None = None,
        *,
        shown: Mapping[str, Document] | None = None,
        given: str = "",
        sought: str = "",
    ) -> None:
        self._recite, self._given, self._sought = shown is not None, given, normalised(sought).lower()
        self._pages = {url: Page(url, document) for url, document in documents.items()}
        self.shown = self._pages if shown is None else {url: Page(url, each) for url, each in shown.items()}
        self._copy = functools.cache(self._find_copy)
        self._supported: list[str] = []
        self._judge = Judge(ask, self.shown, batching or Batching(), recite=self._recite) if ask else None

    def begin(self, claims: Sequence[Cited]) -> None:
        """Start judging the first claims of a text that is still being written."""
        if self._judge:
            self._judge.begin(self._in_doubt(claims))

    def check(self, claims: Sequence[Cited]) -> list[Claim]:
        """One verdict for each of `claims`, in order. The model's errors pass through."""
        doubts = self._in_doubt(claims)
        has_sources = self._recite or any(map(self._cited_pages, doubts))
        rulings = self._judge.rule(doubts) if self._judge and has_sources else {}
        verdicts = {cited: self._verdict(cited, rulings.get(cited)) for cited in dict.fromkeys(claims)}
        self._supported += [claim.text for claim in verdicts.values() if claim.verdict == "supported"]
        report = normalised(" ".join([self._given, *self._supported]))
        for cited, claim in verdicts.items():
            terms = terms_of(claim.text) if claim.kind in ("inference", "gap") else []
            if term := next((term for term in terms if self._is_new(term, claim, report)), None):
                verdicts[cited] = self._failed(cited, Conflict("own", term.text), claim.checked_by)
        return [verdicts[cited] for cited in claims]

    def _in_doubt(self, claims: Sequence[Cited]) -> list[Cited]:
        doubts = [
            cited
            for cited in claims
            if cited.kind == "fact"
            and (self._recite or self._cited_pages(cited) or not (cited.urls or cited.dangling))
            and not self._copy(cited)
        ]
        # Claims on one page share its text in a prompt. A draft keeps its order, to be judged as it grows.
        return doubts if self._recite else sorted(doubts, key=lambda cited: self._order(cited.urls))

    def _order(self, urls: tuple[str, ...]) -> list[int]:
        return [self._numbers.get(url, 0) for url in urls]

    @functools.cached_property
    def _numbers(self) -> dict[str, int]:
        return {url: n for n, url in enumerate(self._pages)}

    def _cited_pages(self, cited: Cited) -> list[Page]:
        return [self._pages[url] for url in cited.urls if url in self._pages]

    def _other_pages(self, cited: Cited, pages: Mapping[str, Page]) -> list[Page]:
        return [page for url, page in pages.items() if url not in cited.urls] if self._recite else []

    def _find_copy(self, cited: Cited) -> list[Unit]:
        pages = [] if cited.cell else [*self._cited_pages(cited), *self._other_pages(cited, self._pages)]
        return next(filter(None, (copied(cited.text, page) for page in pages)), [])

    def _verdict(self, cited: Cited, ruling: Ruling | None) -> Claim:
        if cited.kind != "fact":
            return Claim(cited.text, "uncited", kind=cited.kind)
        if units := self._copy(cited):
            return self._upheld(cited, units, "copy")
        if ruling and (claim := self._by_judge(cited, ruling)):
            return claim
        finding = match_words(cited, self._cited_pages(cited), self._other_pages(cited, self._pages))
        if not finding:
            return self._failed(cited, Conflict("absent"), None)
        if not finding.conflict:
            return self._upheld(cited, finding.units, "rules")
        contradicted = bool(finding.conflict.source or finding.conflict.kind == "negation") and finding.coverage >= 0.5
        return self._failed(cited, finding.conflict, "rules", silent=not contradicted)

    def _by_judge(self, cited: Cited, ruling: Ruling) -> Claim | None:
        if ruling.kind in ("inference", "gap"):
            return Claim(cited.text, "uncited", kind=ruling.kind, checked_by="model")
        if not ruling.supported:
            claim = self._failed(cited, Conflict("refused"), "model", ruling.kind, silent=ruling.why == "silent")
            is_refused = claim.verdict == "unsupported" or (self._recite and claim.verdict == "uncited")
            return replace(claim, reason=ruling.reason) if ruling.reason and is_refused else claim
        terms = terms_of(cited.text)
        pages = [*(self.shown[url] for url in cited.urls if url in self.shown), *self._other_pages(cited, self.shown)]
        if not (units := quoted_units(ruling, terms, pages)):
            return None
        is_sum = ruling.kind == "calculation"
        if is_sum and (term := miscalculated(terms, ruling.expressions, units, ruling.shown)):
            return self._failed(cited, Conflict("sum", term.text), "model", ruling.kind)
        return self._upheld(cited, units, "model", ruling.kind)

    def _upheld(self, cited: Cited, units: list[Unit], checked_by: CheckedBy, kind: ClaimKind = "fact") -> Claim:
        quoted = list(dict.fromkeys(unit.url for unit in units))
        statement = Statement(cited.text)
        kept = [
            page.url
            for page in ([] if cited.borrowed else self._cited_pages(cited))
            if page.url not in quoted
            and (page.language != statement.language or promise(statement.terms, page) >= _BEARS_ON)
        ]
        units = sorted(units, key=lambda unit: (quoted.index(unit.url), len(unit.text) < _FRAGMENT_CHARS, unit.index))
        quote = " … ".join(unit.text for unit in units)
        return Claim(cited.text, "supported", quoted[0], quote, None, (*quoted, *kept), kind, checked_by)

    def _failed(
        self, cited: Cited, conflict: Conflict, by: CheckedBy | None, kind: ClaimKind = "fact", *, silent: bool = False
    ) -> Claim:
        """`silent` means that the pages say nothing either way."""
        language = language_of(cited.text)
        read = tuple(page.url for page in self._cited_pages(cited))
        unread = [url for url in cited.urls if url not in read]
        if unread and (not read or silent):
            return Claim(cited.text, "unreadable", unread[0], reason=Conflict("unreadable").reason(language))
        if read and not (cited.borrowed and silent):
            return Claim(cited.text, "unsupported", read[0], None, conflict.reason(language), read, kind, by)
        if cited.dangling:
            marks = "".join(f"[{n}]" for n in cited.dangling)
            return Claim(cited.text, "unsupported", reason=Conflict("dangling", marks).reason(language))
        reason = (conflict if conflict.kind == "own" else Conflict("uncited")).reason(language)
        # Only a text of our own is held against sources that it does not cite.
        return Claim(cited.text, "uncited", reason=reason, checked_by=by if self._recite else None)

    def _is_new(self, term: Term, claim: Claim, report: str) -> bool:
        """Is it a name or figure that neither the sources nor the checked part of the `report` have?"""
        pages = self.shown.values()
        if figure := term.figure:
            is_count = figure.kind in ("", "count") and figure.value <= _OWN_COUNT
            # A gap may name the year that the sources lack.
            if is_count or figure.incidental or (claim.kind == "gap" and figure.kind in ("year", "month")):
                return False
            known = itertools.chain(_figures_of(report), itertools.chain.from_iterable(page.figures for page in pages))
            return not any(agree(figure, each) for each in known)
        # A tag in a saved report comes without the question and the searches that its names may be from.
        if not claim.checked_by or (claim.kind == "gap" and term.text.lower() in self._sought):
            return False
        if not is_name(term) or term.text.lower() in report.lower():
            return False
        # A name is spelt otherwise in another language, so there the judge's word stands.
        return not any(page.language != language_of(claim.text) or page.mentions(term) for page in pages)
