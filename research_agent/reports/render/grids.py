"""A report as rows of text, for CSV and Excel."""

import csv
import io
from collections.abc import Iterator, Mapping

from research_agent.reports.render import parts
from research_agent.reports.report import Block, Report, sentences_of
from research_agent.text.cells import escape_formula
from research_agent.text.report_words import WORDING, Wording


def tables_of(report: Report) -> Iterator[tuple[str, Block]]:
    """Each table with the heading above it."""
    return ((heading, block) for heading, block in _under_headings(report) if block.kind == "table")


def table_rows(table: Block, words: Wording, labels: Mapping[int, str]) -> list[list[str]]:
    """A row's sources go in a last column, as their `labels`, so that the cells hold their values alone."""
    header, *rows = parts.grid(table, words)
    lines = [[*(cell.text for cell in header), words.sources]]
    for row in rows:
        cited = sorted({n for cell in row if cell.sentence for n in cell.sentence.sources})
        lines.append([*(cell.mark + cell.text + cell.tag for cell in row), " ".join(labels[n] for n in cited)])
    return lines


def statement_rows(report: Report, labels: Mapping[int, str]) -> list[list[str]]:
    words = WORDING[report.language]
    rows = [[*words.statement_columns.split("|"), words.sources]]
    for heading, block in _under_headings(report):
        for each in sentences_of([block]):
            texts = (heading, each.claim.text, parts.how_checked(each.claim, words), each.claim.quote or "")
            rows.append([*map(parts.one_line, texts), " ".join(labels[n] for n in each.sources)])
    return rows


def as_csv(report: Report) -> bytes:
    """The tables, an empty row between two; with no table, the sentences. Excel needs the byte order mark."""
    words = WORDING[report.language]
    labels = {each.n: f"[{each.n}] {each.url}{each.details}" for each in parts.references(report)}
    rows = [row for _, table in tables_of(report) for row in ([], *table_rows(table, words, labels))][1:]
    text = io.StringIO()
    for row in rows or statement_rows(report, labels):
        csv.writer(text).writerow(map(escape_formula, row))
    return text.getvalue().encode("utf-8-sig")


def _under_headings(report: Report) -> Iterator[tuple[str, Block]]:
    heading = ""
    for block in report.body:
        if block.kind == "heading":
            heading = parts.one_line(block.text)
        else:
            yield heading, block
