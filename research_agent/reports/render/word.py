"""A Word document."""

from io import BytesIO

import docx
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml.ns import qn

from research_agent.reports.render import parts
from research_agent.reports.report import Report
from research_agent.text.report_words import WORDING


def as_docx(report: Report) -> bytes:
    words = WORDING[report.language]
    document = docx.Document()
    document.core_properties.title = parts.title_of(report)
    document.core_properties.author = "research-agent"
    document.core_properties.comments = ""
    # Left unset, Word may draw kanji with a Chinese font.
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "ja-JP")

    document.add_heading(parts.title_of(report), 0)
    for notice in report.notices:
        document.add_paragraph(parts.one_line(notice), "Quote")
    for block in report.body:
        if block.kind == "heading":
            document.add_heading(parts.one_line(block.text), block.level - 1)
            continue
        paragraph = document.add_paragraph(style="List Bullet" if block.kind == "item" else None)
        for sentence in block.sentences:
            mark = parts.mark_of(sentence, report)
            run = paragraph.add_run(mark + parts.one_line(sentence.claim.text))
            if mark:
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW
            paragraph.add_run("".join(f"[{n}]" for n in sentence.sources) + " ").font.superscript = True
    if references := parts.references(report):
        document.add_heading(words.sources, 1)
        for n, title, url, pages in references:
            document.add_paragraph(f"[{n}] {title}{parts.separator(title, url)}{url}{pages}")
    if skipped := parts.skipped_lines(report):
        document.add_heading(words.skipped, 1)
        for line in skipped:
            document.add_paragraph(line, "List Bullet")
    if tally := parts.tally(report):
        document.add_paragraph(tally, "Quote")

    saved = BytesIO()
    document.save(saved)
    return saved.getvalue()
