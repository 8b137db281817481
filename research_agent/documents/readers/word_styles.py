"""What a Word paragraph or run gets from its styles, and the number that Word puts before a paragraph."""

import re
from typing import Any

from research_agent.documents.readers.numerals import numeral
from research_agent.documents.readers.ooxml import attribute, whole_number
from research_agent.documents.readers.symbols import as_drawn
from research_agent.documents.readers.xml_tree import tag

Properties = dict[str, Any]
_MAX_STYLE_DEPTH = 20
_LEVELS = 9
_MAX_PATTERN_CHARS = 100


class Styles:
    def __init__(self, root: Any) -> None:
        self._styles = {attribute(style, "styleId"): style for style in root.iter("{*}style")}
        self._resolved: dict[tuple[str, str], Properties] = {}

    def of_paragraph(self, paragraph: Any) -> Properties:
        own = _properties(paragraph.find("{*}pPr"))
        return self.of_style(attribute(own.get("pStyle")), "pPr") | own

    def of_run(self, run: Any, paragraph: Properties) -> Properties:
        own = _properties(run.find("{*}rPr"))
        inherited = self.of_style(attribute(paragraph.get("pStyle")), "rPr")
        return inherited | self.of_style(attribute(own.get("rStyle")), "rPr") | own

    def of_style(self, style_id: str, kind: str) -> Properties:
        if (style_id, kind) not in self._resolved:
            found: Properties = {}
            style = self._styles.get(style_id)
            for _ in range(_MAX_STYLE_DEPTH):
                if style is not None:
                    found = _properties(style.find("{*}" + kind)) | found
                    style = self._styles.get(attribute(style.find("{*}basedOn")))
            self._resolved[style_id, kind] = found
        return self._resolved[style_id, kind]

    def heading_level(self, paragraph: Properties) -> int:
        """0 for body text. A style's id differs with Word's language, while its name does not."""
        style = self._styles.get(attribute(paragraph.get("pStyle")))
        name = attribute(paragraph.get("pStyle") if style is None else style.find("{*}name")).lower()
        if named := re.fullmatch(r"title|heading ?(\d)", name):
            return int(named[1] or 1)
        return (whole_number(attribute(paragraph.get("outlineLvl")), _LEVELS) + 1) % (_LEVELS + 1)


class Numbering:
    """Counts the paragraphs of each list; ask for their labels in the document's order."""

    def __init__(self, root: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = {attribute(each, "numId"): each for each in root.iterfind("{*}num")}
        self._designs = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        self._levels: dict[str, tuple[str, dict[int, Properties]]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: Properties) -> str:
        list_id = attribute(paragraph.get("numId"))
        if list_id not in self._lists:
            return ""
        if list_id not in self._levels:
            self._levels[list_id] = self._read_levels(list_id)
        design, levels = self._levels[list_id]
        style = attribute(paragraph.get("pStyle"))
        linked = (n for n, level in levels.items() if style and attribute(level.get("pStyle")) == style)
        depth = whole_number(attribute(paragraph.get("ilvl")), next(linked, 0))
        if depth not in levels:
            return ""
        level, counts = levels[depth], self._counts.setdefault(design, {})
        # Lists of one design count on together, unless one says that it starts again.
        if "startOverride" in level and (list_id, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((list_id, depth))
        counts[depth] = counts[depth] + 1 if depth in counts else _start(level)
        for other, settings in levels.items():
            if other < depth:
                counts.setdefault(other, _start(settings))
            elif other > depth and depth < whole_number(attribute(settings.get("lvlRestart")), other):
                counts.pop(other, None)
        pattern = attribute(level.get("lvlText"))[:_MAX_PATTERN_CHARS]
        if attribute(level.get("numFmt")) == "bullet":
            fonts = level["rPr"].find("{*}rFonts") if "rPr" in level else None
            mark = as_drawn(pattern, attribute(fonts, "ascii"))
            return mark if mark in ("☐", "☑", "☒") else ""

        def number(found: re.Match[str]) -> str:
            n = int(found[1]) - 1
            style = "decimal" if "isLgl" in level else attribute(levels.get(n, {}).get("numFmt"))
            return numeral(counts.get(n, 1), style)

        return re.sub(r"%([1-9])", number, pattern)

    def _read_levels(self, list_id: str) -> tuple[str, dict[int, Properties]]:
        design_id = attribute(self._lists[list_id].find("{*}abstractNumId"))
        if design_id in self._designs and (link := attribute(self._designs[design_id].find("{*}numStyleLink"))):
            shared = self._lists.get(attribute(self._styles.of_style(link, "pPr").get("numId")))
            design_id = design_id if shared is None else attribute(shared.find("{*}abstractNumId"))
        found = self._designs[design_id].findall("{*}lvl") if design_id in self._designs else []
        levels = {whole_number(attribute(level, "ilvl")): _properties(level) for level in found[:_LEVELS]}
        for override in self._lists[list_id].findall("{*}lvlOverride")[:_LEVELS]:
            level = levels.setdefault(whole_number(attribute(override, "ilvl")), {})
            level.update(_properties(override.find("{*}lvl")) | _properties(override))
        return design_id, levels


def _start(level: Properties) -> int:
    return whole_number(attribute(level.get("startOverride", level.get("start"))))


def _properties(element: Any) -> Properties:
    if element is None:
        return {}
    return {tag(child): child for child in [*element, *element.iterfind("{*}numPr/*")]}
