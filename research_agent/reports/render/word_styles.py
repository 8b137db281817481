"""The empty Word document that a report is written into: A4, Japanese fonts, page numbers and our styles."""

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Pt, RGBColor

from research_agent.types import Language

TEXT_WIDTH_CM = 16.0
LINK_COLOUR = "0B5CAD"
_FONTS = {"ascii": "Calibri", "hAnsi": "Calibri", "eastAsia": "Yu Gothic"}
_INK, _NAVY, _FAINT = "1F2328", "1F3A5F", "5B6570"
# name: (points, colour, points before, points after, indent in cm)
_STYLES = {
    "Normal": (10.5, _INK, 0, 7, None),
    "Title": (20, _NAVY, 0, 6, None),
    "Subtitle": (10, _FAINT, 0, 12, None),
    "Heading 1": (14, _NAVY, 16, 5, None),
    "Heading 2": (11.5, _NAVY, 10, 3, None),
    "TOC Heading": (12, _NAVY, 12, 3, None),
    "toc 1": (10.5, _INK, 0, 1, None),
    "toc 2": (10, _INK, 0, 1, 0.6),
    "Notice": (9.5, _INK, 8, 8, None),
    "Table Text": (9.5, _INK, 2, 2, None),
    "Source": (9.5, _INK, 0, 3, None),
    "Appendix": (9.5, _INK, 7, 1, None),
    "Quote": (9, _INK, 0, 1, 0.7),
    "Basis": (8.5, _FAINT, 0, 1, 0.7),
}


def element(xml: str) -> BaseOxmlElement:
    """An element from XML that uses Word's usual prefixes. It must hold no outside text."""
    wrapped: BaseOxmlElement = parse_xml(f"<w:body {nsdecls('w', 'r', 'wp', 'a', 'c')}>{xml}</w:body>")[0]
    return wrapped


def new_document(title: str, language: Language) -> Document:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title, "research-agent", ""
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2.5)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(element('<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    # The template asks for Word 2010's layout, which shows as "Compatibility Mode".
    for setting in document.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")

    styles = document.styles
    # Left unset, Word may draw kanji with a Chinese font.
    for setting in styles.element.iter(qn("w:lang")):
        setting.set(qn("w:eastAsia"), "ja-JP")
    for fonts in styles.element.iter(qn("w:rFonts")):
        fonts.attrib.clear()
        fonts.attrib.update({qn(f"w:{script}"): font for script, font in _FONTS.items()})
    for name, (size, colour, before, after, indent) in _STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        font, layout = styles[name].font, styles[name].paragraph_format
        font.size, font.color.rgb, font.italic = Pt(size), RGBColor.from_string(colour), False
        layout.space_before, layout.space_after, layout.left_indent = Pt(before), Pt(after), indent and Cm(indent)
    # Japanese fonts bring wide line spacing of their own.
    styles["Normal"].paragraph_format.line_spacing = 1.0 if language == "ja" else 1.15
    styles["Title"].font.bold = True
    styles["Notice"].element.pPr.insert(0, element('<w:shd w:val="clear" w:fill="F3F6F9"/>'))
    for border in styles["Table Grid"].element.xpath(".//w:tblBorders/*"):
        border.set(qn("w:color"), "C5CDD6")
    return document
