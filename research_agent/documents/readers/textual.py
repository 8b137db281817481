"""Plain text and Markdown."""

import functools
import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from research_agent.documents.readers.dates import iso_date
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import LIST_MARK, body_line, heading_line, is_wide, one_line, rejoin
from research_agent.types import Document

# markdown-it takes some seconds for this much.
_MAX_MARKDOWN_CHARS = 1_000_000
_MAX_MARKDOWN_LINES = 30_000
_WRAP_COLUMNS = range(56, 121)
_FRONT_MATTER = re.compile(r"\A---\n((?:[\w-]+:.*\n)(?:.*\n){0,50}?)---\n")
_RULE = re.compile(r"[-=*_|:+ ]{3,}")
_BOXED = re.compile(r"^[ \u3000]*[│-╋║].*[│-╋║][ \u3000]*$|^ *\+[-=+]+\+ *$", re.MULTILINE)
_WIKI_HEADING = re.compile(r"(={2,6}) ?([^=]{1,100}?) ?\1")
_MAX_CELL_CHARS = 200
# Any other tag in a note is likelier to be text, such as List<String>.
_FORMATTING = re.compile(
    r"\s*(?:<!--|</?(?:a|b|br|center|code|del|details|div|em|font|h[1-6]|i|ins|kbd|li|mark|ol|p|pre|r[pt]|ruby|s|small"
    r"|span|strike|strong|su[bp]|summary|table|tbody|t[dhr]|thead|u|ul)[\s/>])",
    re.IGNORECASE,
)
_TIMES = re.compile(r"(?<=[\da-z])\*\d")
# CommonMark misses these marks beside Japanese punctuation: ~~500円。~~700円.
_MISSED_MARKS = re.compile(r"~~(?=\S)[^~\n]{1,500}(?<=\S)~~|\*\*(?=\S)([^*\n]{1,500})(?<=\S)\*\*")


def read_plain(text: str, url: str) -> Document:
    lines: list[str] = []
    text = _BOXED.sub(lambda line: re.sub("[│┃║]", "|", line[0]) if re.search("[│┃║]", line[0]) else "|-|", text)
    for separator, group in groupby(text.split("\n"), key=_separator):
        run = list(group)
        lines += _table_or_lines(run, separator) if separator else _paragraphs(map(_plain_line, run))
    return Document(url, "", "\n".join(lines))


def read_markdown(text: str, url: str) -> Document:
    from research_agent.documents.readers.blocks import parse_html, visible_blocks, web_links

    if len(text) > _MAX_MARKDOWN_CHARS or text.count("\n") > _MAX_MARKDOWN_LINES:
        return read_plain(_MISSED_MARKS.sub(r"\1", text), url)
    fields = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name: value.strip(" \"'") for name, value in re.findall(r"^([\w-]+):(.*)", front[1], re.MULTILINE)}
        text = text[front.end() :]
    text = re.sub(r"(?m)^(?=\[\^[^\]\s]+\]:)", r"\\", text)  # a footnote with no space would pass for a link's address
    root = parse_html(f"<body>{_markdown().render(text)}")
    lines: list[str] = []
    for element, blocks in groupby(visible_blocks(root), key=lambda block: block.element):
        own = [line for block in blocks for line in block.lines]
        lines += _paragraphs(own) if element.tag in ("p", "li") else own
    title = fields.get("title") or (lines[0][2:] if lines and lines[0].startswith("# ") else "")
    links = web_links(root.xpath("//a/@href"), "")
    return Document(url, title, "\n".join(lines), links, iso_date(fields.get("date") or fields.get("published", "")))


@functools.cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    def markup(_renderer: Any, tokens: Any, n: int, *_: Any) -> str:
        content: str = tokens[n].content
        if _FORMATTING.match(content):
            return content
        return f"<pre>{html.escape(content)}</pre>" if tokens[n].block else html.escape(content)

    def words(_renderer: Any, tokens: Any, n: int, *_: Any) -> str:
        return html.escape(_MISSED_MARKS.sub(r"\1", tokens[n].content))

    def times(state: Any, silent: bool) -> bool:
        """The stars of 20*30*40 are not emphasis."""
        if not _TIMES.match(state.src, state.pos, state.posMax):
            return False
        state.pending += "" if silent else "*"
        state.pos += 1
        return True

    # Line breaks are kept, since notes often have one item a line; wrapped prose is joined afterwards.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("emphasis", "times", times)
    for name, rule in (("html_block", markup), ("html_inline", markup), ("text", words)):
        parser.add_render_rule(name, rule)
    parser.render("a")  # its rules are compiled on first use, which threads must not share
    return parser


def _separator(line: str) -> str:
    """What would part the cells if `line` were a row of a table."""
    if "\t" in line.strip() or (line.startswith("\t") and line.count("\t") > 1):
        return "\t"
    return "|" if line.count("|") > 1 or " | " in line else ""


def _table_or_lines(lines: list[str], separator: str) -> list[str]:
    lines = [line for line in lines if not _RULE.fullmatch(line) or "-" not in line]
    rows = [line.split(separator) for line in lines]
    # A tab also follows the number of a clause.
    is_list = len(rows[0] if rows else ()) == 2 and any(
        len(row[-1]) > _MAX_CELL_CHARS or "。" in row[-1] for row in rows
    )
    if len(rows) > 1 and not is_list and sum(len(row) == len(rows[0]) for row in rows) > len(rows) / 2:
        return table_lines(rows)
    return [body_line(text) for text in map(one_line, lines) if text]


def _plain_line(line: str) -> str:
    line = one_line(line)
    if heading := _WIKI_HEADING.fullmatch(line):
        return heading_line(heading[2], len(heading[1]))
    return "" if _RULE.fullmatch(line) else line if line.startswith("#") else body_line(line)


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    paragraphs: list[list[str]] = []
    previous = ""
    for line in lines:
        if line and _is_wrapped(previous, line):
            paragraphs[-1].append(line)
        elif line:
            paragraphs.append([line])
        previous = line
    return map(rejoin, paragraphs)


def _is_wrapped(line: str, following: str) -> bool:
    """Whether `line` stops mid-sentence only because it reached the margin."""
    if len(line) > _WRAP_COLUMNS.stop or _columns(line) not in _WRAP_COLUMNS:
        return False
    if line[0] == "#" or line[-1] in "。．！？.!?:：」）)" or LIST_MARK.match(following):
        return False
    if is_wide(line[-1]):
        is_prose = "。" in following or ("、" in line and abs(_columns(line) - _columns(following)) <= 1)
        return is_prose and _columns(following) <= _columns(line) + 2
    return following[0].islower() or line[-1] == "," or line.rpartition(" ")[2] in ("the", "a", "of", "in", "and")


def _columns(line: str) -> int:
    return (len(line) + len(line.encode())) // 2
