"""Read a Markdown report as blocks of plain sentences, each with what it cites."""

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from research_agent.citations.sources import URL, label_key, names_sources, take_sources, trim_url
from research_agent.text.plain import printable
from research_agent.text.report_words import TAGS
from research_agent.text.sentences import split_sentences
from research_agent.types import ClaimKind

Kind = Literal["heading", "paragraph", "item", "numbered", "table", "code"]

# [1-3] cites three sources; [1990-2020] is a span of years.
_MAX_RANGE = 50
_STOPS = ("。", ".", "．")

# While a block is split, a citation is a footnote-shaped slot, which the splitter keeps with its sentence,
# and a link's words stand between two private-use characters.
_SLOT = r"\[\^\ue000\d+\]"
_SLOTS = re.compile(r"[ \t　]?\[\^\ue000(\d+)\]")
_PRIVATE = re.compile("[\ue000-\ue002]")
_LINK = rf"\ue001[^\ue001\ue002]*\ue002{_SLOT}"
_LEAD_IN = r"(?i:出典|参考|参照|出所|sources?|see(?: also)?|via|cf\.)"
_CITATIONS = rf"(?:{_LEAD_IN}\s?[:：]?\s?)?(?:(?:{_LINK}|{_SLOT})[\s,;、，]{{0,3}}(?:and )?){{1,30}}"
_ASIDE = re.compile(
    rf"[(（]\s?{_CITATIONS}[)）]|[\[【]{_CITATIONS}[\]】]|(?<=[。.!?！？])\s?{_CITATIONS}[.。]?$"
    rf"|{_LEAD_IN}[:：]\s?{_CITATIONS}|{_SLOT}(?:[,、，] ?{_SLOT})+"
)
_NUMBERS = r"\d{1,3}(?:\s?[,，、;\-–~〜－]\s?\d{1,3}){0,30}"
_KINDS = {tag: kind for kind, tag in TAGS.items()}
_MARK = re.compile(
    rf"(?P<tag>{'|'.join(map(re.escape, _KINDS))})"
    rf"|\[(?P<words>[^\[\]\d^][^\[\]]{{0,200}})\](?=\[\d{{1,3}}\])|\[(?P<note>\^[^\[\]\s\ue000]{{1,100}})\]"
    rf"|[\[［【](?:(?i:source|cite|出典|資料):? ?)?(?P<numbers>{_NUMBERS})"
    r"(?:†[^\]】]{0,200}|, ?pp?\. ?[\d\-–]{1,9})?[\]］】]"
)
_NUMBER_LABEL = re.compile(rf"[\[［【^]{{0,2}}({_NUMBERS})[\]］】]?")
_CITATION_LABEL = re.compile(
    rf"{_LEAD_IN}|(?i:link)|リンク|https?://\S+|[\w.-]+\.[a-z]{{2,6}}|[^,]+, (?:\d{{4}}|n\.d\.)|\W*"
    r"|[^\sA-Z]+\+\d{1,2}|\S*\d[†‡].*"  # Perplexity's "site+2", ChatGPT's "oai_citation:2‡site"
)
_SUPERSCRIPT = re.compile(r"(?<!\dm)(?<![kc]m)(?<!10)<sup>([\d, ]{1,20})</sup>|<sup>(\[[^<>]{1,300})</sup>")
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*\n(?:.*\n){0,50}?---\n")
# What other tools leave in an export: sources that were read but not cited, a logo, a divider, citations of no list.
_UNSEEN = re.compile(
    r"<span style=.display: ?none;?.>[^<]{0,5000}</span>|^<img [^<>]{0,2000}>|<div [^<>]{0,80}>⁂</div>"
    "|\ue200[^\ue200\ue201]{0,500}\ue201|\u200b"
    r"|\\?\[cite\\?_(?:start|end)\\?\]",
    re.MULTILINE,
)
# Gemini's export, and raised figures that lost their height: 「である 1。」, 「である1。」, "so.1 Then", "so.^1".
_BARE_NUMBERS = re.compile(
    r"""(?=[ ^]?\d)(?:                                            # spares most characters the alternatives
        (?<=[ぁ-ん」』）)。])[ ^]?
        | (?<=[^\x00-\x7f]|%)[ ](?=[\d, ]{1,40}(?:。|\||$))       # after a noun, only where the statement ends
        | (?:(?<=[ァ-鿿])|(?<=\d)[ ])(?=[\d, ]{1,40}。)
        | (?<=[a-z)%”"]\.)\^? | (?<=[A-Z]{2}\.) | (?<=[a-z,%])\^ | (?<=\d\.)\^ | (?<=\d)(?<!\b10)\^
        | (?<=\b[12]\d{3}\.)(?=\d{1,3}(?:[ ][A-Z]|$))             # after a year, it is no decimal
        | (?P<raised>(?<=[^\x00-\x7f])\^)
    )
    (?P<numbers>\d{1,3}(?:,[ ]?\d{1,2}){0,9})(?!\d)
    (?(raised)|(?=。|、(?!\d)|\.(?!\d)|[ ]{0,3}$|[ ]{1,3}[^\s\da-z]))""",
    re.MULTILINE | re.VERBOSE,
)
_CELL_BREAK = re.compile(r"<br ?/?>")
_DOT_BULLET = re.compile(r"^([ 　]*)[・•●]\s?")


@dataclass(frozen=True)
class Span:
    """A sentence or a table's cell. `numbers` are the [n] that it cites, and `urls` every target, however cited.

    `kind` is what one of our own reports has tagged it as. They tag nothing that cites, so that stays a fact.
    """

    text: str
    numbers: tuple[int, ...] = ()
    urls: tuple[str, ...] = ()
    kind: ClaimKind = "fact"

    @property
    def cites(self) -> bool:
        return bool(self.numbers or self.urls)


@dataclass(frozen=True)
class Element:
    """`level` is a heading's level or an item's depth from 1. A heading or a code block is one sentence.

    A table has `rows`, its header first; its one sentence has no text, and cites what is cited for the whole table.
    """

    kind: Kind
    level: int
    sentences: list[Span]
    rows: list[list[Span]] = field(default_factory=list)


@dataclass(frozen=True)
class ParsedReport:
    blocks: list[Element]


class _Parser(MarkdownIt):
    """Targets are read or looked up, never rendered, so they stay as written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


def parse_report(markdown: str) -> ParsedReport:
    """The body of a report. Its source list is used to resolve citations, and is left out."""
    text = _FRONT_MATTER.sub("", printable(_PRIVATE.sub("", _UNSEEN.sub("", markdown))).lstrip("\ufeff"))
    lines, targets = take_sources(text.split("\n"))
    body = "\n".join(_DOT_BULLET.sub(r"\1- ", line) for line in lines)
    body = _with_brackets(_SUPERSCRIPT.sub(lambda found: found[2] or f"[{found[1].strip()}]", body), targets)
    references = {
        normalizeReference(label): {"href": target, "title": ""}
        for label, target in targets.items()
        if not label.isdigit() and label[0] != "^"
    }
    parser = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("code")
    tokens = parser.parse(body, {"references": references})
    return ParsedReport(_blocks(tokens, _Citations(targets)))


def _with_brackets(body: str, targets: dict[str, str]) -> str:
    """Bare numbers are citations only in a report that has a numbered source list, and mostly cites it that way."""
    if not targets or len(_MARK.findall(body)) > (bare := len(_BARE_NUMBERS.findall(body))) / 2 or not bare:
        return body

    def bracketed(found: re.Match[str]) -> str:
        listed = all(str(n) in targets for n in _expand(found["numbers"]))
        return f"[{found['numbers']}]" if listed else found[0]

    return _BARE_NUMBERS.sub(bracketed, body)


def _blocks(tokens: list[Token], citations: "_Citations") -> list[Element]:
    blocks: list[Element] = []
    lists: list[Kind] = []
    for index, token in enumerate(tokens):
        if token.tag in ("ul", "ol"):
            lists = [*lists, "numbered" if token.tag == "ol" else "item"] if token.nesting > 0 else lists[:-1]
        elif token.type == "fence":
            blocks.append(Element("code", 0, [Span(token.content.rstrip("\n"))]))
        elif token.type == "table_open":
            blocks.append(Element("table", 0, [Span("")]))
        elif token.type == "tr_open":
            blocks[-1].rows.append([])
        elif token.type == "inline":
            text, tag = citations.flatten(token.children or []), tokens[index - 1].tag
            if tag in ("th", "td"):
                header, row = blocks[-1].rows[0], blocks[-1].rows[-1]
                if tag == "td" and _NUMBER_LABEL.fullmatch(text) and names_sources(header[len(row)].text):
                    text = citations.numbered(_expand(text))
                row.append(citations.span(_CELL_BREAK.sub(" ", text)))
            elif tag != "p" and not _is_prose(citations.span(text), tokens[index - 1].markup):
                blocks.append(Element("heading", int(tag[1]), citations.sentences([text], [])))
            elif sentences := citations.sentences(split_sentences(text), blocks[-1].sentences if blocks else []):
                first = sentences[0]
                if not lists and first.text.startswith("■") and not first.cites and not first.text.endswith(_STOPS):
                    blocks.append(Element("heading", 2, [Span(sentences.pop(0).text.lstrip("■ \u3000"))]))
                blocks.append(Element(lists[-1] if lists else "paragraph", len(lists), sentences))
    return [block for block in blocks if block.sentences]


def _is_prose(heading: Span, markup: str) -> bool:
    """No heading is checked, so a sentence that cites, or that only has a rule below it, is not taken for one."""
    return heading.text.endswith(_STOPS) and (heading.cites or markup == "-")


class _Citations:
    """Takes citations out of running text, and gives them back to the sentences that it is split into."""

    def __init__(self, targets: dict[str, str]) -> None:
        self._targets = targets
        self._slots: list[Span] = []

    def flatten(self, tokens: list[Token]) -> str:
        parts: list[str] = []
        link: tuple[int, str] | None = None
        for index, token in enumerate(tokens):
            if token.type == "link_open":
                link = len(parts), str(token.attrs["href"])
            elif token.type == "link_close" and link:
                start, target = link
                parts[start:] = [self._link("".join(parts[start:]), target, "".join(parts[:start][-2:]))]
                link = None
            elif token.type == "text" and not link:
                # CommonMark leaves ** in place next to Japanese brackets.
                parts.append(_MARK.sub(self._mark, URL.sub(self._bare, token.content.replace("**", ""))))
            elif token.type in ("text", "code_inline"):
                parts.append(token.content)
            elif token.type in ("softbreak", "hardbreak"):
                following = next((later.content for later in tokens[index + 1 : index + 5] if later.content), "")
                parts.append(_line_join("".join(parts[-3:]), following, hard=token.type == "hardbreak"))
        text = _ASIDE.sub(lambda aside: "".join(re.findall(_SLOT, aside[0])), "".join(parts))
        return text.replace("\ue001", "").replace("\ue002", "")

    def span(self, piece: str) -> Span:
        return citing(_SLOTS.sub("", piece).strip(), [self._slots[int(slot)] for slot in _SLOTS.findall(piece)])

    def sentences(self, pieces: list[str], before: list[Span]) -> list[Span]:
        """A piece that is only a citation goes to the sentence before it, which may be the last of `before`."""
        sentences: list[Span] = []
        for span in map(self.span, pieces):
            if any(map(str.isalnum, span.text)):
                sentences.append(span)
            elif span.cites and (earlier := sentences or before):
                earlier[-1] = citing(earlier[-1].text, [earlier[-1], span])
        return sentences

    def _slot(self, numbers: tuple[int, ...], *urls: str | None) -> str:
        self._slots.append(Span("", numbers, tuple(url for url in urls if url)))
        return f"[^\ue000{len(self._slots) - 1}]"

    def numbered(self, numbers: tuple[int, ...]) -> str:
        return self._slot(numbers, *(self._targets.get(str(n)) for n in numbers))

    def _bare(self, match: re.Match[str]) -> str:
        url = trim_url(match[0])
        return self._slot((), url) + match[0][len(url) :]

    def _mark(self, match: re.Match[str]) -> str:
        if match["tag"]:
            self._slots.append(Span("", kind=_KINDS[match["tag"]]))
            return f"[^\ue000{len(self._slots) - 1}]"
        if match["words"]:
            return f"\ue001{match['words']}\ue002"
        if note := match["note"]:
            numbered = (int(note[1:]),) if note[1:].isdecimal() else ()
            return self._slot(numbered, self._targets.get(label_key(note)) or self._targets.get(note[1:]))
        numbers = _expand(match["numbers"])
        return self.numbered(numbers) if numbers else match[0]

    def _link(self, words: str, target: str, before: str) -> str:
        outside = bool(target) and not target.lower().startswith(("#", "mailto:", "tel:", "javascript:", "data:"))
        if label := _NUMBER_LABEL.fullmatch(words):
            numbers = _expand(label[1])
            return self._slot(numbers, target) if outside else self.numbered(numbers)
        if not outside:
            return _MARK.sub(self._mark, words)
        slot = self._slot((), target)
        # A site's name in small letters starts no sentence.
        follows_one = words.islower() and before.rstrip().endswith((".", "。", "]"))
        names_site = words in re.split("[./]" if follows_one else "[:/]", target)
        return slot if names_site or _CITATION_LABEL.fullmatch(words) else f"\ue001{words}\ue002{slot}"


def citing(text: str, cited: list[Span]) -> Span:
    numbers = dict.fromkeys(number for citation in cited for number in citation.numbers)
    urls = dict.fromkeys(url for citation in cited for url in citation.urls)
    tags = (span.kind for span in cited if span.kind != "fact" and not (numbers or urls))
    return Span(text, tuple(numbers), tuple(urls), next(tags, "fact"))


def _expand(listed: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for part in re.split("[,，、;]", listed):
        ends = [int(number) for number in re.findall(r"\d+", part)]
        if not 0 <= ends[-1] - ends[0] <= _MAX_RANGE:
            return ()
        numbers += range(ends[0], ends[-1] + 1)
    return tuple(numbers)


def _line_join(before: str, after: str, *, hard: bool) -> str:
    """What a line end inside a paragraph stands for: mostly wrapping, but not after a citation or a heading."""
    last, first = before[-1:], after[:1]
    runs_on = first.islower() or "ぁ" <= first <= "ん" or not first.isalnum()
    is_short = 2 * len(before.rpartition("\n")[2]) < len(after) and last.isalnum()
    if (hard or is_short or re.search(rf"{_SLOT}$", before[-20:])) and not runs_on:
        return "\n"
    return " " if last.isascii() and first.isascii() else ""
