"""Characters whose meaning is in their formatting: "m" in the Symbol font is μ, and a raised 6 is a power."""

import functools
import re

from research_agent.documents.readers.lines import subscript, superscript


def _codes(*stretches: tuple[int, str]) -> dict[int, str]:
    return {first + n: character for first, characters in stretches for n, character in enumerate(characters)}


_SYMBOL = _codes(
    (0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
    (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"),
    (0xF1, "〉∫"),
)
_WINGDINGS = _codes(
    (0x28, "☎✆✉✉"),
    (0x4A, "☺😐☹"),
    (0x6C, "●○■☐☐☐☐◆◆◆❖◆☒"),
    (0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    (0xA1, "○○○◉◎○▪☐"),
    (0xAB, "★"),
    (0xD8, "➢"),
    (0xDF, "←→↑↓"),
    (0xE7, "←→↑↓"),
    (0xEF, "⇦⇨⇧⇩"),
    (0xFB, "✗✓☒☑"),
)
_WINGDINGS_2 = _codes((0x4F, "✗✓☒☑☒☒"), (0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩"), (0x99, "○"), (0xA2, "■☐"))
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS, "wingdings2": _WINGDINGS_2, "wingdings3": {}, "webdings": {}}
_DECORATION = re.compile(r"^[a-z]{6}\+|[ -]|(?:mt|regular|,.*)$")
_ENDS_RAISED = re.compile(r"\^-?\d+$")
_PRIVATE = 0xF000


@functools.lru_cache(maxsize=256)
def is_symbol_font(font: str) -> bool:
    return _DECORATION.sub("", font.lower()) in _FONTS


def as_drawn(text: str, font: str) -> str:
    """What `text` looks like in `font`. Files hold such characters as Latin-1, or the same codes above U+F000."""
    table = _FONTS.get(_DECORATION.sub("", font.lower())) if font else None
    if table is None:
        return text
    codes = (ord(character) - _PRIVATE if "\uf020" <= character <= "\uf0ff" else ord(character) for character in text)
    return "".join(table.get(code, "•") if 0x20 < code <= 0xFF else chr(code) for code in codes)


def shifted(text: str, alignment: str, before: str) -> str:
    """`text` as it follows `before`, when it is set as a "superscript" or "subscript" or on the line."""
    if alignment in ("superscript", "subscript"):
        return (superscript if alignment == "superscript" else subscript)(text, before)
    return f" {text}" if text[:1].isdigit() and _ENDS_RAISED.search(before[-8:]) else text
