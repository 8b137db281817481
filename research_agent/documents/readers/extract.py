"""From the bytes of a page or file to its main text. Each format's module is imported only when it is needed."""

import contextlib
import importlib
import os
import re
import stat
import threading
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from research_agent.documents.readers import limits
from research_agent.documents.readers.charset import decode_page
from research_agent.documents.readers.lines import one_line
from research_agent.errors import ToolError
from research_agent.text.plain import decode, shorten
from research_agent.types import Document

_MAX_TITLE_CHARS = 200
_LARGE_BYTES = 2_000_000
_one_large_at_a_time = threading.Lock()  # so that memory stays bounded however many threads read

_READABLE = "HTML, PDF, docx, JSON, CSV, XML and plain text can be read"
_BINARIES = {
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*",
    "an old or password-protected Office file": rb"\xd0\xcf\x11\xe0",
    "a compressed archive": rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ",
    "sound or video": rb"ID3[\x02-\x04]|OggS\x00|\x00...ftyp|RIFF....(?:WAVE|AVI )",
}
_CONTROL_BYTES = re.compile(rb"[\x00-\x06\x10-\x19]")
_PROLOGUE = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*+"
_HTML_START = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body|meta|title)[\s>]", re.I | re.S)
_XML_START = re.compile(r"\s*<\?xml|" + _PROLOGUE + r"<(?:rss|feed|rdf:RDF)[\s>]", re.S)
_FRAGMENT_START = re.compile(r"\s*<(?:p|div|h[1-6]|table|article|main|section)[\s>]", re.I)
_TAG = re.compile(r"<(?:[a-zA-Z][\w:-]*[\s/>]|!)")
_KINDS = {
    **dict.fromkeys(["html", "htm", "xhtml"], "html"),
    **dict.fromkeys(["json", "jsonl", "ndjson", "x-ndjson"], "json"),
    **dict.fromkeys(["csv", "tsv", "tab-separated-values"], "csv"),
    **dict.fromkeys(["xml", "rss", "atom", "rdf"], "xml"),
    **dict.fromkeys(["md", "markdown", "x-markdown"], "markdown"),
    "txt": "text",
}


def extract(data: bytes, url: str, content_type: str = "") -> Document:
    """The main text of a page or file, or a ToolError that says why there is none."""
    limits.check_size(len(data), limits.MAX_FILE_BYTES)
    name = _file_name(url)
    suffix = PurePosixPath(name).suffix.lower()
    if not data.strip():
        raise ToolError("It is empty.")
    if re.search(rb"(?:\A|\n)\W{0,8}%PDF-\d", data[:1024]):
        from research_agent.documents.readers.pdf import read_pdf

        document = read_pdf(data, url)
    elif data.startswith(b"PK\x03\x04"):
        from research_agent.documents.readers.word import read_word

        with _one_large_at_a_time:
            document = read_word(data, url)
    else:
        _refuse_binary(data, content_type.lower())
        if suffix in (".pdf", ".docx") and not _is_web(url):
            raise ToolError(f"It is damaged, or not really a {suffix} file.")
        with _one_large_at_a_time if len(data) > _LARGE_BYTES else contextlib.nullcontext():
            document = _read_text(data, url, content_type, suffix)
    if not document.text.strip():
        raise ToolError("It has no text.")
    title = one_line(document.title) or one_line(name if _is_web(url) else PurePosixPath(name).stem) or "untitled"
    return Document(url, shorten(title, _MAX_TITLE_CHARS), document.text, document.links)


def read_file(path: Path) -> Document:
    """The main text of a local file; its `url` is the path as given."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise ToolError("It is a folder." if stat.S_ISDIR(status.st_mode) else "It is not a regular file.")
        limits.check_size(status.st_size, limits.MAX_FILE_BYTES)
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        raise ToolError(f"It cannot be opened: {getattr(error, 'strerror', None) or error}.") from error
    return extract(data, os.fspath(path))


def warm_up() -> None:
    """Load what the first page will need; call it while waiting for the network."""
    from research_agent.text.words import tokenizer

    tokenizer()
    importlib.import_module("research_agent.documents.readers.webpage")
    importlib.import_module("trafilatura")


def _read_text(data: bytes, url: str, content_type: str, suffix: str) -> Document:
    from research_agent.documents.readers import textual

    limits.check_size(len(data), limits.MAX_TEXT_BYTES)
    subtype = re.split("[/+]", content_type.partition(";")[0].strip().lower())[-1]
    stated = _KINDS.get(subtype) or _KINDS.get(suffix[1:])
    text = decode_page(data, content_type) if _is_web(url) or stated in ("html", "xml") else decode(data)
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    limits.check_count(text.count("\n"), limits.MAX_LINES, "lines")
    kind = _kind(text, stated, _KINDS.get(suffix[1:]))
    if kind == "html":
        from research_agent.documents.readers.webpage import read_html

        return read_html(text, url)
    if kind == "xml":
        from research_agent.documents.readers.feeds import read_xml

        return read_xml(text, url)
    if kind == "json":
        from research_agent.documents.readers.records import read_json

        return read_json(text, url) or textual.read_plain(text, url)
    if kind == "csv":
        from research_agent.documents.readers.records import read_table

        return read_table(text, url)
    return textual.read_markdown(text, url) if kind == "markdown" else textual.read_plain(text, url)


def _kind(text: str, stated: str | None, by_suffix: str | None) -> str:
    """What the text itself shows counts most: servers call anything text/html or text/plain."""
    head = text[:4096]
    if stated in ("text", "markdown"):
        return stated
    if _HTML_START.match(head):
        return "html"
    if _XML_START.match(head) and not (stated == "html" and "<html" in head.lower()):
        return "xml"
    if re.match(r'\s*(?:\{\s*"|\[\s*[\[{"])', head):
        return "json"
    if stated == "html":
        return "html" if _TAG.search(text) else by_suffix or "text"
    return stated or ("html" if _FRAGMENT_START.match(head) else "text")


def _refuse_binary(data: bytes, content_type: str) -> None:
    what = next((what for what, magic in _BINARIES.items() if re.match(magic, data, re.DOTALL)), None)
    head = data[:4096]
    if not what and content_type.startswith("image/"):
        what = "an image"
    # UTF-16 text is full of such bytes, and starts with a byte order mark.
    if not what and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        what = "binary data" if len(_CONTROL_BYTES.findall(head)) > len(head) / 50 else None
    if what:
        raise ToolError(f"It is {what}, not text ({_READABLE}).")


def _is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _file_name(url: str) -> str:
    if _is_web(url):
        return unquote(re.split("[?#]", url)[0].rstrip("/").rpartition("/")[2])
    return Path(url).name
