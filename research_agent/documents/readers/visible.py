"""An HTML tree brought to what a reader can see and rely on: no hidden or struck-out text, late parts in place."""

import re
from typing import Any

from lxml import etree

from research_agent.documents.readers.lines import fraction, subscript, superscript
from research_agent.documents.readers.symbols import as_drawn

_UNSEEN = "script style template svg canvas iframe select textarea video audio rt rp rtc title del s strike"
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top|text-indent)\s*:\s*-\d{4})", re.IGNORECASE
)
_STRIKING = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,40}line-through", re.IGNORECASE)
_NO_SIZE = re.compile(r"font-size\s*:\s*0(?![.\d])", re.IGNORECASE)
_SHIFTED = re.compile(r"vertical-align\s*:\s*(sup|sub)", re.IGNORECASE)
_FONT = re.compile(r"(?<![\w-])font-family\s*:\s*['\"]?([\w ]+)", re.IGNORECASE)
# Classes that mean the same in every widespread style sheet.
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden"})
_STRIKING_CLASSES = frozenset({"line-through", "text-decoration-line-through", "strike", "strikethrough"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)(?::|-)(?:block|flex|inline|grid|table)")
_FOLDING = re.compile(r"accordion|collaps|faq|answer|toggle|spoiler|(?<![a-z])(?:tabs?|qa|more)(?![a-z])", re.I)
_MOVES = re.compile(r'\$R([CS])\("([^"]{1,40})",\s*"([^"]{1,40})"')
_CONTROLS = "//@aria-controls | //@data-target | //@data-bs-target | //a[starts-with(@href, '#')]/@href"


def keep_visible(root: Any) -> None:
    """Change the tree in place. What a click unfolds counts as visible."""
    _place_streamed(root)
    etree.strip_elements(root, etree.Comment, with_tail=False)
    css = " ".join(root.xpath("//style[not(@media='print') and not(ancestor::noscript)]/text()"))
    hiding, striking, raising = _styled(css)
    for template in root.xpath("//template[@shadowrootmode]"):
        template.tag = "div"
    for formula in list(root.iter("math")):
        _flatten_formula(formula)
    etree.strip_elements(root, *_UNSEEN.split(), with_tail=False)
    opened = {name.lstrip("#") for names in root.xpath(_CONTROLS) for name in names.split()}
    unseen = []
    for element in root.xpath("//body//*[@class or @style or @hidden or @id or @face]"):
        style, classes = element.get("style", ""), element.get("class", "")
        names = {*classes.split(), f"#{element.get('id')}"}
        is_hidden = (
            element.get("hidden") not in (None, "until-found")
            or (style and (_HIDING.search(style) or (_NO_SIZE.search(style) and not len(element))))
            or (names & hiding and "display" not in style and not _SHOWN_WHEN_WIDE.search(classes))
        )
        if _STRIKING.search(style) or names & striking or (is_hidden and not _unfolds(element, opened)):
            unseen.append(element)
        elif element.tag == "span" and (shifted := _SHIFTED.search(style)):
            element.tag = shifted[1].lower()
        elif element.tag == "span" and names & raising:
            element.tag = "sup"
        if element.text and (font := element.get("face") or "".join(_FONT.findall(style)[:1])):
            element.text = as_drawn(element.text.replace("\xa0", " "), font)
    # A page that is hidden whole is waiting for a script to show it.
    paragraphs = root.xpath("count(//p)")
    wrappers = {outer for heading in root.iter("h1") for outer in heading.iterancestors()}
    drop(root, [each for each in unseen if each not in wrappers or each.xpath("count(.//p)") <= 0.8 * paragraphs])


def drop(root: Any, elements: list[Any]) -> None:
    """Remove elements with their content. A cell keeps its place."""
    for element in elements:
        if element.tag in ("td", "th"):
            element.text, element[:] = None, []
        else:
            element.tag = "dropped"
    etree.strip_elements(root, "dropped", with_tail=False)


def _styled(css: str) -> tuple[set[str], set[str], set[str]]:
    """The classes and #ids that the page's own style sheets always hide, strike out, and raise."""
    hiding, striking, shown = set(_HIDING_CLASSES), set(_STRIKING_CLASSES), set()
    raising: set[str] = set()
    depth = 0
    for piece in re.sub(r"<!--|/\*.*?(?:\*/|\Z)", "", css, flags=re.DOTALL).split("}"):
        *openings, declarations = piece.split("{")
        depth += len(openings) - 1
        if not openings:
            continue
        selectors = openings[-1].rpartition(";")[2]
        simple = [re.fullmatch(r"\s*[a-z]*(?:\.|(?=#))(#?[\w-]+)\s*", each) for each in selectors.split(",")]
        names = {found[1] for found in simple if found and depth <= 0}
        if _HIDING.search(declarations):
            hiding |= names
        elif "display" in declarations or "visibility" in declarations:
            shown.update(re.findall(r"(?:\.|(?=#))(#?[\w-]+)", selectors))
        if _STRIKING.search(declarations):
            striking |= names
        if "sup" in _SHIFTED.findall(declarations):
            raising |= names
    return hiding - shown, striking, raising


def _unfolds(element: Any, opened: set[str]) -> bool:
    if element.get("id") in opened or element.get("role") in ("tabpanel", "region") or element.tag == "dd":
        return True
    before = element.getprevious()
    if before is not None and (before.tag == "button" or {"aria-expanded", "onclick"} & set(before.attrib)):
        return True
    near = [element, element.getparent(), *([] if before is None else [before])]
    return any(_FOLDING.search(each.get("class", "")) for each in near)


def _place_streamed(root: Any) -> None:
    """React sends slow parts last, each with a script that moves it to where its placeholder stands."""
    moves = _MOVES.findall(" ".join(root.xpath("//script[contains(., '$R')]/text()")))
    by_id = {element.get("id"): element for element in root.xpath("//*[@id]")} if moves else {}
    for kind, first, second in moves:
        place, part = (by_id.pop(name, None) for name in ((first, second) if kind == "C" else (second, first)))
        if place is None or part is None or place.getparent() is None or part in (place, *place.iterancestors()):
            continue
        while kind == "C" and (stand_in := place.getnext()) is not None and stand_in.tag is not etree.Comment:
            place.getparent().remove(stand_in)
        part.attrib.clear()
        part.tail = None if kind == "C" else place.tail
        place.getparent().replace(place, part)


def _flatten_formula(formula: Any) -> None:
    """MathML as one line. Where it is hidden behind a picture or a styled copy of itself, it stands in for that."""
    written: dict[Any, str] = {}
    for node in reversed(list(formula.iter())):
        parts = [written[child] for child in node]
        if node.tag in ("annotation", "annotation-xml", "mphantom"):
            written[node] = ""
        elif node.tag == "mfrac" and len(parts) == 2:
            before = node.getprevious()
            written[node] = fraction(parts[0], parts[1], "0" if before is not None and before.tag == "mn" else "")
        elif node.tag in ("msup", "msub", "msubsup") and len(parts) > 1:
            lowered = "" if node.tag == "msup" else subscript(parts[1], parts[0])
            raised = "" if node.tag == "msub" else parts[-1]
            is_plain = re.fullmatch(r"[-+−]?[\w.]*", raised)
            written[node] = parts[0] + lowered + (superscript(raised, "0") if is_plain else f"^({raised})")
        elif node.tag in ("msqrt", "mroot"):
            index = parts.pop() if node.tag == "mroot" and len(parts) == 2 else ""
            written[node] = f"({''.join(parts)})^(1/{index})" if index else f"√({''.join(parts)})"
        else:
            written[node] = (node.text or "").strip() + (" " if node.tag in ("mtable", "mtr") else "").join(parts)
    holders = formula.xpath("ancestor::span[contains(@class, 'mwe-math-element') or @class='katex']")
    holder = holders[0] if holders else formula
    holder.clear(keep_tail=True)
    holder.tag, holder.text = "span", written[formula]
