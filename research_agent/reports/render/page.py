"""One self-contained web page. A citation is a popover button, so the page needs no script and allows none."""

from html import escape
from importlib.resources import files
from itertools import count, groupby

from research_agent.reports.render import parts
from research_agent.reports.report import Block, Report, Sentence
from research_agent.text.report_words import WORDING

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"


def as_html(report: Report) -> str:
    words, title = WORDING[report.language], _text(parts.title_of(report))
    references = {reference.n: reference for reference in parts.references(report)}
    numbers = count(1)

    def prose(block: Block) -> str:
        return " ".join(_sentence(each, f"quote-{next(numbers)}", report, references) for each in block.sentences)

    body = [f"<h1>{title}</h1>", *(f'<p class="notice">{_text(notice)}</p>' for notice in report.notices)]
    for kind, blocks in groupby(report.body, key=lambda block: block.kind):
        if kind == "heading":
            body += [f"<h{block.level}>{_text(block.text)}</h{block.level}>" for block in blocks]
        elif kind == "item":
            body += ["<ul>", *(f"<li>{prose(block)}</li>" for block in blocks), "</ul>"]
        else:
            body += [f"<p>{prose(block)}</p>" for block in blocks]
    if references:
        items = (f"<li>{_reference(reference)}</li>" for reference in references.values())
        body += [f"<h2>{words.sources}</h2>", '<ul class="sources">', *items, "</ul>"]
    if skipped := parts.skipped_lines(report):
        body += [f"<h2>{words.skipped}</h2>", "<ul>", *(f"<li>{_text(line)}</li>" for line in skipped), "</ul>"]
    if tally := parts.tally(report):
        body.append(f"<footer>{_text(tally)}</footer>")
    head = [
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>",
        f"<style>\n{files(__package__).joinpath('page.css').read_text('utf-8')}</style>",
    ]
    opening = ["<!doctype html>", f'<html lang="{report.language}">', "<head>", *head, "</head>", "<body><main>"]
    return "\n".join([*opening, *body, "</main></body>", "</html>\n"])


def _text(text: str) -> str:
    return escape(parts.one_line(text))


def _reference(reference: parts.Reference) -> str:
    address = escape(reference.url)
    if parts.is_web_address(reference.url):
        address = f'<a href="{address}" rel="noreferrer">{address}</a>'
    return f'[{reference.n}] {escape(reference.title)} <span class="address">{address}{reference.pages}</span>'


def _sentence(sentence: Sentence, name: str, report: Report, references: dict[int, parts.Reference]) -> str:
    claim, mark = sentence.claim, parts.mark_of(sentence, report)
    text = f"<mark>{mark}{_text(claim.text)}</mark>" if mark else _text(claim.text)
    if not sentence.sources:
        return text
    proof = []
    if mark:
        proof.append(f"<strong>{WORDING[report.language].no_quote}</strong> {_text(claim.reason or '')}")
    if claim.quote:
        proof.append(f"<q>{_text(claim.quote)}</q>")
    source = references[sentence.sources[0]]._replace(pages=f" (p. {sentence.page})" if sentence.page else "")
    label = "".join(f"[{n}]" for n in sentence.sources)
    return (
        f'{text}<button popovertarget="{name}">{label}</button>'
        f'<span popover id="{name}">{"".join(proof)}<cite>{_reference(source)}</cite></span>'
    )
