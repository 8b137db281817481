"""From the bytes of a page or file to its main text. Each format's module is imported only when it is needed."""

import contextlib
import importlib.util
import os
import re
import stat
import threading
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from research_agent.documents.readers import limits
from research_agent.documents.readers.lines import one_line
from research_agent.errors import ToolError, reason_of
from research_agent.i18n import tr
from research_agent.text.plain import decode, shorten
from research_agent.text.urls import is_web_address
from research_agent.types import Document

_GARBLED_SHARE, _STRAY_BYTES = 0.03, 2
_MAX_TITLE_CHARS = 200
_MAX_LINKS = 1000
_one_large_at_a_time = threading.Lock()

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
# What is looked for in a folder. Some need an extra, and are named as unread without it.
SUFFIXES = (
    *(".txt", ".md", ".markdown", ".html", ".htm", ".xhtml", ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml"),
    *(".pdf", ".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm", ".ppsx", ".eml"),
    *(".doc", ".xls", ".xlsb", ".ppt", ".odt", ".ods", ".odp", ".rtf", ".epub"),
    *IMAGE_SUFFIXES,
)
_NEVER_TEXT = (".pdf", ".docx", ".xlsx", ".pptx")
_PDF = re.compile(rb"(?:\A|\n)\W{0,8}%PDF-\d")
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\x00{4}", re.DOTALL)
_LEGACY = (b"\xd0\xcf\x11\xe0", b"{\\rtf")
_ARCHIVE = re.compile(rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|\xfd7zXZ")
_RECORDING = re.compile(rb"ID3[\x02-\x04]|OggS\x00|\x00...ftyp|RIFF....(?:WAVE|AVI )", re.DOTALL)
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


def extract(data: bytes, url: str, content_type: str = "", home: Path | None = None) -> Document:
    """The main text of a page or file, or a ToolError that says why there is none. OCR is cached under `home`."""
    document = _read(data, url, content_type, home, 0)
    name = _file_name(url)
    title = (
        one_line(document.title) or one_line(name if is_web_address(url) else PurePosixPath(name).stem) or "untitled"
    )
    return replace(document, url=url, title=shorten(title, _MAX_TITLE_CHARS))


def read_file(path: Path, home: Path | None = None) -> Document:
    """The main text of a local file; its `url` is the path as given."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise ToolError(tr("It is a folder.") if stat.S_ISDIR(status.st_mode) else tr("It is not a regular file."))
        limits.check_size(status.st_size, limits.MAX_FILE_BYTES)
        data = path.read_bytes()
    except (OSError, ValueError) as error:
        reason = reason_of(error)
        raise ToolError(tr("It cannot be opened: {reason}.", reason=reason)) from error
    return extract(data, os.fspath(path), home=home)


def installed_extras() -> str:
    """Changes when an extra is installed or removed, and with it what can be read."""
    return " ".join(module for module in ("anydoc", "xlrd", "rapidocr") if importlib.util.find_spec(module))


def warm_up() -> None:
    """Load what the first page will need; call it while waiting for the network."""
    from research_agent.text.words import tokenizer

    tokenizer()
    importlib.import_module("research_agent.documents.readers.webpage")
    importlib.import_module("trafilatura")


def _read(data: bytes, url: str, content_type: str, home: Path | None, depth: int) -> Document:
    limits.check_size(len(data), limits.MAX_FILE_BYTES)
    limits.check_count(depth, limits.MAX_MAIL_DEPTH, tr("mails inside each other"))
    if not data.strip():
        raise ToolError(tr("It is empty."))
    suffix = PurePosixPath(_file_name(url)).suffix.lower()
    if file := _read_binary(data, url, home):
        from research_agent.documents.readers.dates import stated_date

        links = tuple(dict.fromkeys(link for link in file.links if is_web_address(link)))[:_MAX_LINKS]
        document = replace(file, links=links, published=file.published or stated_date(file.text))
    elif content_type.lower().startswith("message/rfc822") or (suffix == ".eml" and not data.lstrip().startswith(b"<")):
        from research_agent.documents.readers.mail import read_mail

        # An attachment counts as from the web if the mail does.
        document = read_mail(data, url, lambda part, name, kind: _read(part, f"{url}/{name}", kind, home, depth + 1))
    else:
        _refuse_binary(data, content_type.lower())
        if suffix in _NEVER_TEXT and not is_web_address(url):
            raise ToolError(tr("It is damaged, or not really a {suffix} file.", suffix=suffix))
        with _one_large_at_a_time if len(data) > limits.LARGE_BYTES else contextlib.nullcontext():
            document = _read_text(data, url, content_type, suffix)
        if document.text.count("\ufffd") > max(len(document.text) * _GARBLED_SHARE, _STRAY_BYTES):
            raise _garbled()
    return require_text(document)


def require_text(document: Document) -> Document:
    if not document.text or document.text.isspace():
        raise ToolError(" ".join([tr("It has no text."), *document.notes]))
    return document


def _read_binary(data: bytes, url: str, home: Path | None) -> Document | None:
    if _PDF.search(data[:1024]):
        from research_agent.documents.readers.pdf import read_pdf

        return read_pdf(data, url, home)
    if _IMAGE.match(data):
        from research_agent.documents.readers.ocr import read_image

        return read_image(data, url, home)
    if data.startswith(b"PK\x03\x04"):
        from research_agent.documents.readers.packed import read_packed as read
    elif data.startswith(_LEGACY):
        from research_agent.documents.readers.legacy import read_legacy as read
    else:
        return None
    with _one_large_at_a_time:
        return read(data, url)


def _read_text(data: bytes, url: str, content_type: str, suffix: str) -> Document:
    from research_agent.documents.readers import textual

    limits.check_size(len(data), limits.MAX_TEXT_BYTES)
    subtype = re.split("[/+]", content_type.partition(";")[0].strip().lower())[-1]
    stated = _KINDS.get(subtype) or _KINDS.get(suffix[1:])
    text = decode(data, content_type).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b$B" in text:  # ISO-2022-JP is valid ASCII, so no character of it shows as broken
        raise _garbled()
    limits.check_count(text.count("\n"), limits.MAX_LINES, tr("lines"))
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


def _garbled() -> ToolError:
    return ToolError(tr("It has broken characters, or is in an encoding that it does not declare."))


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
    head = data[:4096]
    if _ARCHIVE.match(head):
        raise ToolError(tr("It is a compressed archive; unpack it first."))
    if content_type.startswith("image/") or head[4:11] in (b"ftyphei", b"ftypavi"):
        raise ToolError(tr("It is an image of a kind that cannot be read; save it as PNG or JPEG."))
    if _RECORDING.match(head):
        raise ToolError(tr("It is sound or video, not text."))
    # UTF-16 text is full of such bytes, and starts with a byte order mark.
    if not head.startswith((b"\xff\xfe", b"\xfe\xff")) and len(_CONTROL_BYTES.findall(head)) > len(head) / 50:
        raise ToolError(tr("It is binary data, not a document of a kind that can be read."))


def _file_name(url: str) -> str:
    if is_web_address(url):
        return unquote(re.split("[?#]", url)[0].rstrip("/").rpartition("/")[2])
    return Path(url).name
