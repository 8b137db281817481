"""Plain text and Markdown."""

import re

from research_agent.documents.readers.lines import LIST_MARK, body_line, heading_line, is_wide, one_line, rejoin
from research_agent.types import Document

_WRAP_COLUMNS = range(56, 121)
_FRONT_MATTER = re.compile(r"\A---\n((?:[\w-]+:.*\n)(?:.*\n){0,50}?)---\n")
_UNDERLINED = re.compile(r"^([^\s#|>-].{0,100})\n(?:(={3,})|-{3,}) *$", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\(((?:[^()\s]|\([^()\s]{0,99}\)){0,2000}+)(?: \"[^\"\n]{0,300}\")?\)")
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,500})\*\*")
_RULE = re.compile(r"[-=*_|: ]{3,}")
_WIKI_HEADING = re.compile(r"(={2,6}) ?([^=]{1,100}?) ?\1")


def read_plain(text: str, url: str) -> Document:
    return Document(url, "", "\n".join(_paragraphs(text)))


def read_markdown(text: str, url: str) -> Document:
    title = ""
    if front := _FRONT_MATTER.match(text):
        named = re.search(r"^title:(.*)", front[1], re.MULTILINE)
        title, text = named[1].strip(" \"'") if named else "", text[front.end() :]
    lines: list[str] = []
    links: list[str] = []
    for n, stretch in enumerate(re.split(r"^ {0,3}(?:```|~~~)[^`\n]*$", text, flags=re.MULTILINE)):
        if n % 2:
            lines += map(body_line, filter(None, map(one_line, stretch.split("\n"))))
            continue
        links += [link[2] for link in _LINK.finditer(stretch) if link[2].startswith(("http://", "https://"))]
        stretch = _UNDERLINED.sub(lambda match: heading_line(match[1], 1 if match[2] else 2), stretch)
        lines += _paragraphs(_BOLD.sub(r"\1", _LINK.sub(r"\1", stretch)))
    if not title and lines and lines[0].startswith("# "):
        title = lines[0][2:]
    return Document(url, title, "\n".join(lines), tuple(dict.fromkeys(links)))


def _paragraphs(text: str) -> list[str]:
    paragraphs: list[list[str]] = []
    previous = ""
    for line in map(one_line, text.replace("\t", " | ").split("\n")):
        line = line.strip("| ")
        if _RULE.fullmatch(line):
            line = ""
        elif heading := _WIKI_HEADING.fullmatch(line):
            line = heading_line(heading[2], len(heading[1]))
        if line and _is_wrapped(previous, line):
            paragraphs[-1].append(line)
        elif line:
            paragraphs.append([line])
        previous = line
    return [rejoin(lines) for lines in paragraphs]


def _is_wrapped(line: str, following: str) -> bool:
    """Whether `line` stops mid-sentence only because it reached the margin."""
    if len(line) > _WRAP_COLUMNS.stop or _columns(line) not in _WRAP_COLUMNS:
        return False
    if line[0] == "#" or " | " in line or line[-1] in "。．！？.!?:：」）)" or LIST_MARK.match(following):
        return False
    if is_wide(line[-1]):
        is_prose = "。" in following or ("、" in line and abs(_columns(line) - _columns(following)) <= 1)
        return is_prose and _columns(following) <= _columns(line) + 2
    return following[0].islower() or line[-1] == "," or line.rpartition(" ")[2] in ("the", "a", "of", "in", "and")


def _columns(line: str) -> int:
    return (len(line) + len(line.encode())) // 2
