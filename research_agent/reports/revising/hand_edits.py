"""Carrying the user's own words through a rewrite. The model is asked to keep them, and code sees that it did."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from research_agent.reports.prose import without_citations
from research_agent.reports.report import Block, Cell, Sentence, sentences_of
from research_agent.reports.revising.edition import Edition
from research_agent.reports.revising.units import CITATION, Unit, as_markdown, key_of, plain, units_of, unmarked
from research_agent.text.plain import language_of, squash
from research_agent.types import Claim

_KEPT = re.compile(r"<keep id=\"?(\d{1,5})\"?>((?:(?!<keep).)*?)</keep>", re.DOTALL)
_STRAY_TAG = re.compile(r"</?keep\b[^<>]{0,20}>")
_NEAREST_ANCHORS = 4


def with_keep_tags(edition: Edition) -> str:
    by_hand = set(edition.by_hand)

    def wrap(place: int, text: str) -> str:
        edge = "\n" if "\n" in text else ""
        return f'<keep id="{place}">{edge}{text}{edge}</keep>' if place in by_hand else text

    return as_markdown(edition.units, wrap)


class Rewrite:
    """The model's reply, in which the user's words are set aside while the rest is checked and mended.

    `changed` are those that the model altered inside their tags, as it may when the instruction is about them.
    `cited` gives the address of each number in the report's source list.
    """

    def __init__(self, reply: str, edition: Edition, cited: Mapping[int, str]) -> None:
        self._edition, self._cited = edition, cited
        own = {place: edition.units[place] for place in edition.by_hand}
        self._typed = _keys_within(own.values())
        self._set_aside = {unit.key for unit in own.values()}
        self.changed: list[Unit] = []
        for found in _KEPT.finditer(reply):
            now = units_of(found[2])
            if (unit := own.get(int(found[1]))) and "".join(each.key for each in now) != unit.key:
                self.changed.append(own.pop(int(found[1])))
                self._set_aside |= {each.key for each in now}
                self._typed |= _keys_within(now) if _translates(found[2], unit.text) else set()
        self._reply = _STRAY_TAG.sub("", reply)
        self._units = units_of(self._reply) if edition.by_hand else []
        for place in own:
            self._restore(place)

    @property
    def draft(self) -> str:
        """What the model wrote itself."""
        if not self._units:
            return self._reply
        rest, starts_block = [], False
        for unit in self._units:
            starts_block |= not unit.continues
            if unit.key not in self._set_aside:
                rest.append(replace(unit, continues=not starts_block))
                starts_block = False
        return as_markdown(rest)

    @property
    def title(self) -> str:
        """The title, if it is the user's."""
        return next(
            (plain(unit.text) for unit in self._units[:1] if unit.level == 1 and unit.key in self._set_aside), ""
        )

    @property
    def typed_headings(self) -> list[str]:
        return [plain(unit.text) for unit in self._units if unit.kind == "heading" and unit.key in self._set_aside]

    def woven_into(self, body: Sequence[Block], check: Callable[[str], list[Block]]) -> list[Block]:
        """`body` with the user's words back in their places, and without what the user had removed."""
        places = [n for n, unit in enumerate(self._units) if unit.key in self._set_aside and (n or unit.level != 1)]
        to_check: list[str] = []
        for place in places:
            self._block(self._units[place], {}, to_check)
        # The check may mend a sentence. Only a verdict on the very words counts, so the user's are never replaced.
        checked = sentences_of(check("\n\n".join(to_check))) if to_check else []
        verdicts = {squash(each.claim.text): each for each in checked}
        removed = set(self._edition.removed)
        woven = [
            replace(block, sentences=left)
            for block in body
            if (left := tuple(each for each in block.sentences if key_of(each.claim.text) not in removed))
            or not block.sentences
        ]
        for place in places:
            self._insert(woven, place, self._block(self._units[place], verdicts, []))
        return woven

    def _restore(self, place: int) -> None:
        """If the model left it out, it goes after the nearest thing before it that is still there."""
        before, unit = self._edition.units[:place], self._edition.units[place]
        places = {each.key: n for n, each in enumerate(self._units)}
        copies = (n for n, each in enumerate(self._units) if each.key not in self._set_aside and _covers(unit, each))
        if (at := places.get(unit.key, next(copies, None))) is not None:
            # Its wording is the user's, down to the spacing.
            self._units[at] = replace(self._units[at], text=unit.text, rows=unit.rows)
            return
        last = len(self._units)
        at = next((places[each.key] + 1 for each in reversed(before) if each.key in places), last if before else 0)
        is_closing = set(range(place, len(self._edition.units))) <= set(self._edition.by_hand)
        if not at or at > last or self._units[at - 1].key != before[-1].key or not unit.continues:
            unit = replace(unit, continues=False)
            at = last if is_closing else next((n for n in range(at, last) if not self._units[n].continues), last)
        self._units.insert(at, unit)

    def _block(self, unit: Unit, verdicts: Mapping[str, Sentence], to_check: list[str]) -> Block:
        def sentence(markdown: str, context: str = "") -> Sentence:
            numbers = tuple(dict.fromkeys(n for n in map(int, CITATION.findall(markdown)) if n in self._cited))
            words = unmarked(CITATION.sub(lambda found: "" if int(found[1]) in numbers else found[0], markdown))
            text, as_typed = context + plain(words), words if key_of(markdown) in self._typed else ""
            if not numbers:
                return Sentence(Claim(text, "uncited"), as_typed=as_typed)
            to_check.append(text + "".join(f"[{n}]" for n in numbers))
            refused = Sentence(Claim(text, "unsupported", self._cited[numbers[0]]), numbers)
            found = verdicts.get(squash(without_citations(text)), refused)
            return replace(found, claim=replace(found.claim, text=text), as_typed=as_typed)

        def cell(row: Sequence[str], column: int) -> Cell:
            if not column or not row[column]:
                return Cell(plain(unmarked(CITATION.sub("", row[column]))))
            context = f"{cell(row, 0).text} / {plain(unit.rows[0][column])}: "
            stated = sentence(row[column], context)
            return Cell(stated.claim.text.removeprefix(context), stated)

        if unit.kind == "heading":
            return Block("heading", plain(unit.text), min(max(unit.level, 2), 3))
        if unit.kind == "table":
            rows = tuple(tuple(cell(row, column) for column in range(len(row))) for row in unit.rows[1:])
            return Block("table", header=tuple(map(plain, unit.rows[0])), rows=rows)
        return Block(unit.kind, sentences=(sentence(unit.text),))

    def _insert(self, body: list[Block], place: int, block: Block) -> None:
        unit, before = self._units[place], self._units[int(self._units[0].level == 1) : place]
        positions = {key: (b, s) for b, each in enumerate(body) for s, key in enumerate(_keys(each))}
        if before and before[-1].kind == "heading" and _anchor(before[-1]) not in positions:
            # The check dropped the heading, under which nothing but the user's words stood.
            self._insert(body, place - 1, self._block(before[-1], {}, []))
            positions = {key: (b, s) for b, each in enumerate(body) for s, key in enumerate(_keys(each))}
        near = (difflib.get_close_matches(_anchor(each), positions, 1) for each in before[: -_NEAREST_ANCHORS - 1 : -1])
        b, s = next((positions[keys[0]] for keys in near if keys), (len(body) - 1 if before else -1, 0))
        following = self._units[place + 1 : place + 2]
        if unit.continues and b >= 0 and body[b].sentences:
            sentences = body[b].sentences
            body[b] = replace(body[b], sentences=(*sentences[: s + 1], *block.sentences, *sentences[s + 1 :]))
        elif self._leads(following) and b + 1 < len(body) and body[b + 1].kind == block.kind:
            body[b + 1] = replace(body[b + 1], sentences=(*block.sentences, *body[b + 1].sentences))
        else:
            body.insert(b + 1, block)

    def _leads(self, following: Sequence[Unit]) -> bool:
        return any(unit.continues and unit.key not in self._set_aside for unit in following)


def _keys_within(units: Iterable[Unit]) -> set[str]:
    return {key_of(text) for unit in units for text in (unit.text, *sum(unit.rows, ()))}


def _translates(new: str, old: str) -> bool:
    """Words in another language that cite as before are still the user's. Any other change is the model's."""
    return language_of(new) != language_of(old) and CITATION.findall(new) == CITATION.findall(old)


def _covers(table: Unit, other: Unit) -> bool:
    """Whether `other` is a version of `table` with no column or row of its own."""
    if not (table.rows and other.rows) or _anchor(table) != _anchor(other):
        return False
    return {key_of(row[0]) for row in other.rows} <= {key_of(row[0]) for row in table.rows}


def _anchor(unit: Unit) -> str:
    return key_of(plain("".join(unit.rows[0]) if unit.rows else unit.text))


def _keys(block: Block) -> list[str]:
    return [
        key_of(text) for text in [each.claim.text for each in block.sentences] or [block.text or "".join(block.header)]
    ]
