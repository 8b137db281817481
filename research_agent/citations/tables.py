"""Table rows, whose cells mean something only with the header above them."""

import re

_YEAR = re.compile(r"(?:19|20)\d\d|(?:令和|平成|昭和) ?\d+|\d+ ?[月位]")


def is_row(line: str) -> bool:
    return "|" in line or "\t" in line


def is_header(row: str) -> bool:
    """A first row with figures of its own is data, as in a table of keys and values."""
    return not re.search(r"(?<![A-Za-z])\d", _YEAR.sub("", row))


def labelled(row: str, header: str, *, dates_only: bool = False) -> str:
    """`row` with each cell after the name of its column: "2022年 98,000 | 2023年 91,000"."""
    cells, names = (re.split(r"[|\t]", line.strip("| ")) for line in (row, header))
    if is_row(header) and len(cells) == len(names) + 1:
        names.insert(0, "")  # the corner cell is often empty
    elif dates_only:
        names = names[: len(cells)]  # a report's last column may hold only citations
    if len(cells) != len(names) or len(cells) < 2:
        return row
    names = [name if not dates_only or _YEAR.search(name) else "" for name in names]
    return " | ".join(f"{name.strip()}: {cell.strip()}".lstrip(": ") for name, cell in zip(names, cells, strict=True))
