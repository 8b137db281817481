"""A PDF report as Markdown."""

import re
from collections.abc import Iterator

from research_agent.citations.formats.escaping import escaped, link, table
from research_agent.citations.sources import names_sources
from research_agent.documents.readers.extract import require_text
from research_agent.documents.readers.lines import FIRST_LINK_END, LINK_START, Row, place_of, read_lines
from research_agent.documents.readers.pdf import read_pdf

_NEXT_ENTRY = re.compile(r"\s*(?=\[\d{1,3}\] )|\s(?=\d{1,3}\. )")
# A wrapped address goes on in a piece that is no word.
_WRAPPED_URL = re.compile(r"(https?://\S*) (?=(?!https?:)[\w%?&=#~-]*[./%=_-][!-~]+(?: |$))", re.ASCII)
_ENDS = f"{chr(FIRST_LINK_END)}-\U0010ffff"
_MARK = re.compile(f"[{LINK_START}{_ENDS}]")
_WORDS = f"[^{LINK_START}{_ENDS}]*"
_LINK = re.compile(f"{LINK_START}({_WORDS})([{_ENDS}])")
# A link over two lines is two links.
_WRAPPED_LINK = re.compile(f"([{_ENDS}])( ?){LINK_START}(?={_WORDS}\\1)")
# The marks hide that a line ended between two Japanese characters, where no space belongs.
_WRAPPED_JAPANESE = re.compile(f"(?:(?<=[、-鿿][{_ENDS}])|(?<=[、-鿿])(?= {LINK_START})) (?={LINK_START}?[、-鿿])")


def pdf_markdown(data: bytes, name: str) -> str:
    document = require_text(read_pdf(data, name, None, marks_links=True))
    targets = {chr(FIRST_LINK_END + n): url for n, url in enumerate(document.links)}

    def linked(found: re.Match[str]) -> str:
        words = "link" if found[1].startswith(("http://", "https://")) else found[1]
        return link(words, targets[found[2]]) if found[2] in targets else words

    def inline(text: str) -> str:
        whole = _WRAPPED_LINK.sub(r"\2", _WRAPPED_JAPANESE.sub("", text))
        return _MARK.sub("", _LINK.sub(linked, escaped(whole)))

    blocks: list[str] = []
    header, listing = None, False
    for line in read_lines(document.text):
        if isinstance(line, Row):
            head, _, row = table([[*map(inline, cells)] for cells in (line.header, line.cells)]).rpartition("\n")
            blocks.append(f"{blocks.pop() if line.header is header else head}\n{row}")
            header = line.header
        elif listing and not line.startswith("#"):
            blocks += _entries(line, targets)
        elif not place_of(line):
            listing = names_sources(line)
            blocks.append(_MARK.sub("", line) if line.startswith("#") else inline(line))
    return "\n\n".join(blocks)


def _entries(line: str, targets: dict[str, str]) -> Iterator[str]:
    """Those of a source list. An address that is printed may be wrapped or cut short, so a link counts for more."""
    for marked in filter(None, _NEXT_ENTRY.split(line.replace(LINK_START, ""))):
        entry, urls = _MARK.sub("", marked), [targets[end] for end in _MARK.findall(marked) if end in targets]
        while (joined := _WRAPPED_URL.sub(r"\1", entry[:2000])) != entry:
            entry = joined
        yield f"{entry} {link('link', urls[-1])}" if urls else entry
