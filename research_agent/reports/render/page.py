"""One self-contained web page, which needs no script and allows none."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import groupby

from research_agent.reports.render import parts
from research_agent.reports.render.chart import chart_of, figure_of
from research_agent.reports.render.svg import as_figure
from research_agent.reports.report import Block, Report
from research_agent.text.report_words import WORDING

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def as_html(report: Report) -> str:
    head = [
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(parts.title_of(report))}</title>",
        f"<style>\n{files(__package__).joinpath('page.css').read_text('utf-8')}</style>",
    ]
    opening = ["<!doctype html>", f'<html lang="{report.language}">', "<head>", *head, "</head>", "<body><main>"]
    return "\n".join([*opening, *_Page(report).lines(), "</main></body>", "</html>\n"])


class _Page:
    def __init__(self, report: Report) -> None:
        self._report, self._words, self._proofs = report, WORDING[report.language], parts.proofs(report)
        self._cited: set[int] = set()

    def lines(self) -> Iterator[str]:
        report, words = self._report, self._words
        yield f"<header><h1>{escape(parts.title_of(report))}</h1><time>{escape(report.date)}</time>"
        yield from (f'<p class="notice" role="note">{escape(parts.one_line(notice))}</p>' for notice in report.notices)
        yield "</header>"
        yield from ("<article>", *self._body(), "</article>")
        yield from _section("sources", words.sources, "ul", map(_reference, parts.references(report)))
        for heading, lines in parts.skipped_lists(report).items():
            name = "skipped" if heading == words.skipped else "caveats"
            yield from _section(name, heading, "ul", (f"<li>{escape(line)}</li>" for line in lines))
        if tally := parts.tally(report):
            yield f"<footer>{escape(tally)}</footer>"
        if quotes := _section("quotes", words.appendix, "ol", map(_proof, self._proofs.values())):
            yield from ("<aside>", *quotes, "</aside>")

    def _contents(self, headings: list[tuple[int, Block]]) -> Iterator[str]:
        yield f"<nav><h2>{self._words.contents}</h2><ul>"
        for place, block in headings:
            link = f'<a href="#section-{place}">{escape(parts.one_line(block.text))}</a>'
            yield f'<li class="level-{block.level}">{link}</li>'
        yield "</ul></nav>"

    def _body(self) -> Iterator[str]:
        contents = parts.contents(self._report)
        for kind, placed in groupby(enumerate(self._report.body), key=lambda pair: pair[1].kind):
            if tag := {"item": "ul", "numbered": "ol"}.get(kind):
                yield from (f"<{tag}>", *(f"<li>{self._prose(block)}</li>" for _, block in placed), f"</{tag}>")
                continue
            for place, block in placed:
                if contents and place == contents[0][0]:
                    yield from self._contents(contents)
                if kind == "heading":
                    yield f'<h{block.level} id="section-{place}">{escape(parts.one_line(block.text))}</h{block.level}>'
                elif kind == "table":
                    yield from self._table(block)
                else:
                    yield f"<p>{self._prose(block)}</p>"

    def _table(self, table: Block) -> Iterator[str]:
        header, *rows = grid = parts.grid(table, self._words)
        looks = [
            ' class="figure"' if all(figure_of(cell.text) for cell in column[1:]) else ""
            for column in zip(*grid, strict=True)
        ]

        def line(tag: str, row: list[parts.Shown]) -> str:
            cells = (f"<{tag}{look}>{self._statement(cell)}</{tag}>" for cell, look in zip(row, looks, strict=True))
            return f"<tr>{''.join(cells)}</tr>"

        yield f'<div class="table"><table><thead>{line("th", header)}</thead><tbody>'
        yield from (line("td", row) for row in rows)
        yield "</tbody></table></div>"
        if chart := chart_of(grid):
            yield as_figure(chart)

    def _prose(self, block: Block) -> str:
        return self._words.space.join(self._statement(parts.shown(each, self._words)) for each in block.sentences)

    def _statement(self, shown: parts.Shown) -> str:
        text = f"<mark>{shown.mark}{escape(shown.text)}</mark>" if shown.mark else escape(shown.text)
        if not shown.sentence:
            return text
        if proof := self._proofs.get(shown.sentence):
            name = "" if proof.number in self._cited else f' id="claim-{proof.number}"'
            self._cited.add(proof.number)
            hint = escape(f"{proof.quote}\n{proof.verdict}".strip())
            link = f'<a href="#quote-{proof.number}" title="{hint}">{shown.citations}</a>' if shown.citations else ""
            return f"{text}<sup{name}>{link}</sup>"
        links = "".join(f'<a href="#source-{n}">[{n}]</a>' for n in sorted(shown.sentence.sources))
        hint = f' title="{escape(parts.how_checked(shown.sentence.claim, self._words))}"' if shown.tag else ""
        return f"{text}<sup{hint}>{links}{shown.tag}</sup>"


def _section(name: str, heading: str, tag: str, items: Iterable[str]) -> list[str]:
    lines = list(items)
    return [f'<section id="{name}"><h2>{heading}</h2><{tag}>', *lines, f"</{tag}></section>"] if lines else []


def _reference(reference: parts.Reference) -> str:
    n, title, url, details = reference
    address = escape(url)
    if parts.is_web_address(url):
        address = f'<a href="{address}" rel="noreferrer">{escape(parts.legible(url))}</a>'
    name = f"[{n}] {escape(title)}{parts.separator(title, url)}"
    return f'<li id="source-{n}">{name}<span class="faint">{address}{escape(details)}</span></li>'


def _proof(proof: parts.Proof) -> str:
    quote = f"<blockquote>{escape(proof.quote)}</blockquote>" if proof.quote else ""
    return (
        f'<li id="quote-{proof.number}">{escape(proof.text)} <a class="back" href="#claim-{proof.number}">↑</a>'
        f'{quote}<div class="faint">{escape(proof.basis)}</div></li>'
    )
