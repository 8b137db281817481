"""The text form that every reader writes, one line at a time, and how its lines are read back.

    [sheet: 料金]                 where the following lines stand; also `[slide: 3]`, `[attachment: a.pdf]`, `[OCR]`
    ## A heading
    A paragraph, with 10^6 for a power.
    [table: 利用料 (単位: 円)]     the title of the table below, if it has one
    | 施設 | 区分 | 料金 |        its header, which is blank if it has none
    | --- | --- | --- |
    | プール |  | 600 |

A form feed separates pages. `grids.table_lines` writes a whole table.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from research_agent.text.plain import printable

WIDE = "、-ヿ㐀-鿿\uf900-\ufaff！-ﾟ"
LIST_MARK = re.compile(
    r"[・•●○◎■□◆◇▪▶►※①-⑳\uf000-\uf8ff]|[-*+–#>](?: |[ぁ-ヿ㐀-鿿])|\d{1,2}[.)．）](?!\d)"
    r"|[(（][\d一二三四五六七八九十]{1,2}[)）]|第[\d一二三四五六七八九十百]+[条章節]\s"
)
_WIDE = re.compile(f"[{WIDE}]")
_BREAK_IN_JAPANESE = re.compile(f"(?<=[{WIDE}])[ \t]*\n[ \t\n]*(?=[{WIDE}])")
_SPACES = re.compile("[ \t\n\xa0\u2028\u2029]+")
# On request, the words of a PDF's nth link stand between two private characters: LINK_START and FIRST_LINK_END + n.
LINK_START, FIRST_LINK_END, MAX_MARKED_LINKS = "\U00100000", 0x100001, 60_000
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}m")  # in a saved terminal log
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "0123456789+-")
# NFKC makes plain digits of these, which would join the digit beside them.
_JOINS_A_NUMBER = re.compile(r"(?<=\d)(?:([⁺⁻]?[⁰¹²³⁴-⁹]+)|(?=[¼-¾⅐-⅞₀-₉①-⑳]))|(?<=[¼-¾⅐-⅞①-⑳⁰¹²³⁴-⁹])(?=\d)")
_ODD_DIGIT = re.compile("[¼-¾⅐-⅞₀-₉①-⑳⁰¹²³⁴-⁹]")
_PLACE = re.compile(r"\[(?:(sheet|slide|attachment): (.+)|OCR)\]")
_CAPTION = re.compile(r"\[table: (.+)\]")
_RULE = re.compile(r"\|(?: --- \|)+")
_BAR = re.compile(r"(?<!\\)\|")
_MARKED = ("#", "| ", "[sheet: ", "[slide: ", "[attachment: ", "[table: ")


class Row(NamedTuple):
    """A row of a table. `header` is as long as `cells`, and blank where a column has no name."""

    line: str
    header: list[str]
    caption: str

    @property
    def cells(self) -> list[str]:
        """Not kept, since they take many times the memory of the line."""
        return _cells(self.line)

    @property
    def labelled(self) -> str:
        """The row as it can be understood alone: `施設: プール | 料金: 600`."""
        pairs = zip(self.header, self.cells, strict=True)
        return " | ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def one_line(text: str) -> str:
    """`text` with runs of space collapsed; a line break inside Japanese leaves no space. 10⁶ becomes 10^6."""
    if not text.isascii() and _ODD_DIGIT.search(text):
        text = _JOINS_A_NUMBER.sub(lambda found: f"^{found[1].translate(_RAISED)}" if found[1] else " ", text)
    if text.isprintable() and "  " not in text:
        return text.strip()
    text = _INVISIBLE.sub("", printable(_COLOUR_CODE.sub("", text)))
    return _SPACES.sub(" ", _BREAK_IN_JAPANESE.sub("", text) if "\n" in text else text).strip()


def heading_line(text: str, level: int = 1) -> str:
    return f"{'#' * min(max(level, 1), 6)} {text}"


def body_line(text: str) -> str:
    """Keeps a line such as a code comment from being taken for a heading, row or mark, by a no-break space."""
    return text.replace(" ", "\xa0", 1) if text.startswith(_MARKED) else text


def place_line(kind: Literal["sheet", "slide", "attachment", "OCR"], name: object = "") -> str:
    """Names where the following lines stand, up to the next such line or form feed."""
    return "[OCR]" if kind == "OCR" else f"[{kind}: {one_line(str(name)) or '?'}]"


def place_of(line: str) -> str | None:
    """`sheet 料金`, `slide 3` or `OCR` for a line of `place_line`."""
    found = _PLACE.fullmatch(line)
    return found and (f"{found[1]} {found[2]}" if found[1] else "OCR")


def superscript(text: str, before: str = "") -> str:
    """Raised text, a power or a footnote mark alike, after the text `before`: 10^6, 420^3, but m², 1st and 420※1."""
    raised = text.strip()
    if raised in ("2", "3") and re.search(r"(?<![A-Za-z])[kcm]?m$|ｍ$", before[-3:]):
        return "²" if raised == "2" else "³"
    is_figure = re.match(r"[-+−–－＋]?\d", raised)
    is_letter = before[-1:].isdigit() and len(raised) == 1 and raised.isascii() and raised.isalpha()
    return f"^{text.lstrip()}" if is_figure or is_letter else text


def subscript(text: str, before: str = "") -> str:
    """Lowered text after the text `before`: CO2, but 101_2."""
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text


def fraction(numerator: str, denominator: str, before: str = "") -> str:
    """3/4 or (a+b)/2, apart from a whole number in the text `before`."""
    parts = (one_line(numerator), one_line(denominator))
    written = "/".join(part if re.fullmatch(r"[\w.]+", part) else f"({part})" for part in parts)
    return f" {written}" if before[-1:].isdigit() else written


def row_line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def head_lines(header: Sequence[str], caption: str = "") -> list[str]:
    """What stands above a table's rows."""
    return [*([f"[table: {caption}]"] if caption else []), row_line(header), row_line(["---"] * len(header))]


def has_table(text: str) -> bool:
    return "\n| --- |" in text


def read_lines(text: str) -> Iterator[str | Row]:
    """The lines of a document or passage, each row of a table as a `Row` in place of its title, header and rule.

    The rows of one table share one `header` object.
    """
    lines = [line for line in map(str.strip, text.replace("\f", "\n").split("\n")) if line]
    header: list[str] = []
    caption = ""
    for n, line in enumerate(lines):
        if _starts_table(lines, n):
            titled = _CAPTION.fullmatch(lines[n - 1]) if n else None
            header, caption = _cells(line), titled[1] if titled else ""
        elif header and line.startswith("| ") and line.count("|") - line.count("\\|") == len(header) + 1:
            if not _RULE.fullmatch(line):
                yield Row(line, header, caption)
        elif not (_CAPTION.fullmatch(line) and _starts_table(lines, n + 1)):
            header = []
            yield line


def _starts_table(lines: list[str], n: int) -> bool:
    return n + 2 < len(lines) and lines[n].startswith("| ") and bool(_RULE.fullmatch(lines[n + 1]))


def _cells(line: str) -> list[str]:
    if "\\|" not in line:
        return [cell.strip() for cell in line.split("|")[1:-1]]
    return [cell.strip().replace("\\|", "|") for cell in _BAR.split(line)[1:-1]]


def is_wide(character: str) -> bool:
    return bool(_WIDE.match(character))


def rejoin(lines: list[str]) -> str:
    """The paragraph that was wrapped into these non-empty lines."""
    parts = lines[:1]
    for line in lines[1:]:
        last = parts[-1]
        if last.endswith("-") and last[-2:-1].isalpha():
            if line[0].islower() and "-" not in last[:-1].rpartition(" ")[2]:
                parts[-1] = last[:-1]
        elif not (is_wide(last[-1]) or is_wide(line[0])):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def number_ranges(numbers: Iterable[int]) -> str:
    """Pages or slides, for a note: `2-4, 7`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
