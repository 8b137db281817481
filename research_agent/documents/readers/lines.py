"""What every format needs to make one clean line of a paragraph."""

import re

from research_agent.text.plain import printable

WIDE = "、-ヿ㐀-鿿\uf900-\ufaff！-ﾟ"
LIST_MARK = re.compile(
    r"[・•●○◎■□◆◇▪▶►※①-⑳\uf000-\uf8ff]|[-*+–#>](?: |[ぁ-ヿ㐀-鿿])|\d{1,2}[.)．）](?!\d)"
    r"|[(（][\d一二三四五六七八九十]{1,2}[)）]|第[\d一二三四五六七八九十百]+[条章節]\s"
)
_WIDE = re.compile(f"[{WIDE}]")
_BREAK_IN_JAPANESE = re.compile(f"(?<=[{WIDE}])[ \t]*\n[ \t\n]*(?=[{WIDE}])")
_SPACES = re.compile("[ \t\n\xa0\u2028\u2029]+")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")


def one_line(text: str) -> str:
    """`text` with runs of space collapsed; a line break inside Japanese leaves no space."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    text = _INVISIBLE.sub("", printable(text))
    return _SPACES.sub(" ", _BREAK_IN_JAPANESE.sub("", text) if "\n" in text else text).strip()


def heading_line(text: str, level: int = 1) -> str:
    return f"{'#' * min(max(level, 1), 6)} {text}"


def body_line(text: str) -> str:
    """Keeps a line such as a code comment from being taken for a heading, by a no-break space."""
    return text.replace(" ", "\xa0", 1) if text.startswith("#") else text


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
