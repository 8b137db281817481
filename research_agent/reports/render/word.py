"""A Word document."""

import zipfile
from io import BytesIO

from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml.ns import qn
from docx.shared import Cm, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from lxml import etree

from research_agent.reports.render import parts
from research_agent.reports.render.chart import Chart, chart_of, figure_of
from research_agent.reports.render.word_styles import LINK_COLOUR, TEXT_WIDTH_CM, element, new_document
from research_agent.reports.report import Block, Report
from research_agent.text.report_words import WORDING

_COLUMN_WIDTHS = (8, 44)  # in half-width characters
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def as_docx(report: Report) -> bytes:
    return _WordReport(report).write()


class _WordReport:
    def __init__(self, report: Report) -> None:
        self._report, self._words, self._proofs = report, WORDING[report.language], parts.proofs(report)
        self._document = new_document(parts.title_of(report), report.language)
        self._style_ids = {style.name: style.style_id for style in self._document.styles}
        self._last_id = 0

    def write(self) -> bytes:
        report = self._report
        self._add("Title", parts.title_of(report))
        self._add("Subtitle", report.date)
        for notice in report.notices:
            self._add("Notice", parts.one_line(notice))
        self._body()
        self._sources()
        self._appendix()
        saved = BytesIO()
        self._document.save(saved)
        return saved.getvalue()

    def _add(self, style: str, text: str = "") -> Paragraph:
        return self._styled(self._document.add_paragraph(text), style)

    def _styled(self, paragraph: Paragraph, style: str) -> Paragraph:
        paragraph._p.style = self._style_ids[style]  # python-docx would search all styles for each paragraph
        return paragraph

    def _contents(self, contents: list[tuple[int, Block]]) -> None:
        """A real table of contents, which Word can update. It has links, as only Word knows the page numbers."""
        lines = [self._add("TOC Heading", self._words.contents)]
        for place, block in contents:
            lines.append(self._add(f"toc {block.level - 1}"))
            _link(lines[-1], parts.one_line(block.text), "w:anchor", f"_Toc{place}")
        field = (
            '<w:fldChar w:fldCharType="begin"/>',
            r'<w:instrText>TOC \o "1-2" \h \n</w:instrText>',
            '<w:fldChar w:fldCharType="separate"/>',
        )
        lines[1]._p[1:1] = [element(f"<w:r>{part}</w:r>") for part in field]
        lines[-1]._p.append(element('<w:r><w:fldChar w:fldCharType="end"/></w:r>'))
        gallery = '<w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj>'
        box = element(f"<w:sdt><w:sdtPr>{gallery}</w:sdtPr><w:sdtContent/></w:sdt>")
        lines[0]._p.addprevious(box)
        box[1].extend(line._p for line in lines)

    def _body(self) -> None:
        numbering, contents = None, parts.contents(self._report)
        for place, block in enumerate(self._report.body):
            if contents and place == contents[0][0]:
                self._contents(contents)
            numbering = (numbering or self._new_numbering()) if block.kind == "numbered" else None
            if block.kind == "heading":
                self._bookmark(self._add(f"Heading {block.level - 1}", parts.one_line(block.text)), f"_Toc{place}")
            elif block.kind == "table":
                self._table(block)
            else:
                paragraph = self._add({"item": "List Bullet", "numbered": "List Number"}.get(block.kind, "Normal"))
                if numbering:
                    paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = numbering
                for n, sentence in enumerate(block.sentences):
                    if n and self._words.space:
                        paragraph.add_run(self._words.space)
                    self._statement(paragraph, parts.shown(sentence, self._words))

    def _new_numbering(self) -> int:
        """Without its own, a list goes on counting from the one before."""
        numberings = self._document.part.numbering_part.element
        usual = numberings.num_having_numId(self._document.styles["List Number"].element.pPr.numPr.numId.val)
        own = numberings.add_num(usual.abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(1)
        return int(own.numId)

    def _statement(self, paragraph: Paragraph, shown: parts.Shown) -> None:
        run = paragraph.add_run(shown.mark + shown.text)
        if shown.mark:
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW
        if shown.sentence and shown.citations:
            proof = self._proofs.get(shown.sentence)
            target = f"_quote{proof.number}" if proof else f"_source{shown.sentence.sources[0]}"
            _link(paragraph, shown.citations, "w:anchor", target).font.superscript = True
        if shown.tag:
            paragraph.add_run(shown.tag).font.superscript = True

    def _table(self, block: Block) -> None:
        grid = parts.grid(block, self._words)
        columns = list(zip(*grid, strict=True))
        table = self._document.add_table(len(grid), len(columns), "Table Grid")
        table.autofit = False
        least, most = _COLUMN_WIDTHS
        needs = [max(parts.width_of(cell.mark + cell.text + cell.citations) for cell in column) for column in columns]
        shares = [min(max(need, least), most) + 3 for need in needs]
        widths = [Cm(TEXT_WIDTH_CM * share / sum(shares)) for share in shares]
        figures = [all(figure_of(cell.text) for cell in column[1:]) for column in columns]
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for n, (row, texts) in enumerate(zip(table.rows, grid, strict=True)):
            row._tr.get_or_add_trPr().extend(map(element, ["<w:cantSplit/>", *([] if n else ["<w:tblHeader/>"])]))
            for cell, shown, width, is_figure in zip(row.cells, texts, widths, figures, strict=True):
                cell.width, paragraph = width, self._styled(cell.paragraphs[0], "Table Text")
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_figure else WD_ALIGN_PARAGRAPH.LEFT
                self._statement(paragraph, shown)
                if not n:
                    paragraph.runs[0].bold = paragraph.paragraph_format.keep_with_next = True
                    cell._tc.get_or_add_tcPr().append(element('<w:shd w:val="clear" w:fill="E8EEF5"/>'))
        below = self._add("Table Text")
        if chart := chart_of(grid):
            below.paragraph_format.space_before = below.paragraph_format.space_after = Cm(0.4)
            self._chart(below, chart)

    def _chart(self, paragraph: Paragraph, chart: Chart) -> None:
        """Word's charts are Excel's, with the workbook inside the document so that the reader can edit them."""
        from openpyxl import Workbook

        from research_agent.reports.render import workbook

        book, package = Workbook(), self._document.part.package
        workbook.add_chart(book.worksheets[0], chart, top=1)
        data = workbook.saved(book)
        drawing = etree.fromstring(zipfile.ZipFile(BytesIO(data)).read("xl/charts/chart1.xml"))
        drawing.append(element('<c:externalData r:id="rId1"/>'))
        name = package.next_partname("/word/charts/chart%d.xml")
        part = Part(name, CONTENT_TYPE.DML_CHART, etree.tostring(drawing), package)
        figures = Part(package.next_partname("/word/embeddings/chart%d.xlsx"), _WORKBOOK, data, package)
        part.relate_to(figures, RELATIONSHIP_TYPE.PACKAGE)
        relation, number = self._document.part.relate_to(part, RELATIONSHIP_TYPE.CHART), self._next_id()
        frame = element(
            f'<w:drawing><wp:inline><wp:extent cx="{Cm(workbook.CHART_WIDTH_CM)}" '
            f'cy="{Cm(workbook.chart_height_cm(chart))}"/><wp:docPr id="{number}" name="Chart {number}"/><a:graphic>'
            '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
            f'<c:chart r:id="{relation}"/></a:graphicData></a:graphic></wp:inline></w:drawing>'
        )
        frame[0][1].set("descr", chart.title)
        paragraph.add_run()._r.append(frame)

    def _sources(self) -> None:
        if references := parts.references(self._report):
            self._add("Heading 1", self._words.sources)
        for n, title, url, details in references:
            line = self._add("Source", f"[{n}] {title}{parts.separator(title, url)}")
            if parts.is_web_address(url):
                relation = self._document.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                _link(line, parts.legible(url), "r:id", relation).underline = True
            else:
                line.add_run(url)
            line.add_run(details)
            self._bookmark(line, f"_source{n}")
        for heading, skipped in parts.skipped_lists(self._report).items():
            self._add("Heading 2" if references else "Heading 1", heading)
            for text in skipped:
                self._add("Source", text)
        if tally := parts.tally(self._report):
            self._add("Notice", tally)

    def _appendix(self) -> None:
        if self._proofs:
            self._add("Heading 1", self._words.appendix).paragraph_format.page_break_before = True
        for proof in self._proofs.values():
            line = self._add("Appendix", f"{proof.number}. {proof.text}")
            line.paragraph_format.keep_with_next = True
            self._bookmark(line, f"_quote{proof.number}")
            if proof.quote:
                self._add("Quote", f"「{proof.quote}」" if self._report.language == "ja" else f"“{proof.quote}”")
            self._add("Basis", proof.basis)

    def _bookmark(self, paragraph: Paragraph, name: str) -> None:
        number = self._next_id()
        paragraph._p.insert(1, element(f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>'))
        paragraph._p.append(element(f'<w:bookmarkEnd w:id="{number}"/>'))

    def _next_id(self) -> int:
        self._last_id += 1
        return self._last_id


def _link(paragraph: Paragraph, text: str, attribute: str, target: str) -> Run:
    run, link = paragraph.add_run(text), element("<w:hyperlink/>")
    run.font.color.rgb = RGBColor.from_string(LINK_COLOUR)
    link.set(qn(attribute), target)
    paragraph._p.append(link)
    link.append(run._r)
    return run
