"""A saved e-mail: who wrote to whom and when, the message, and its attachments."""

import codecs
import contextlib
import email
import email.errors
import email.header
import email.policy
import email.utils
import re
from collections.abc import Callable, Iterator
from email.message import Message

from research_agent.documents.readers import limits
from research_agent.documents.readers.blocks import html_lines
from research_agent.documents.readers.lines import body_line, heading_line, one_line, place_line, place_of
from research_agent.documents.readers.textual import read_plain
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import decode
from research_agent.types import Document

# Reads a part, given its bytes, its file name and its content type.
ReadPart = Callable[[bytes, str, str], Document]
# In format=flowed a line that ends in a space goes on, in Japanese even within a number.
_SOFT_BREAK = re.compile(r"(?<!^--)(?<![>\n]) \n(?:>+ ?| )?+(?=.)", re.MULTILINE)


def read_mail(data: bytes, url: str, read_part: ReadPart) -> Document:
    limits.check_count(data.lower().count(b"\ncontent-type:"), limits.MAX_MAIL_PARTS, tr("parts"))
    try:
        return _read(data, url, read_part)
    except (email.errors.MessageError, ValueError, LookupError, RecursionError) as error:
        raise ToolError(tr("The mail is damaged.")) from error


def _read(data: bytes, url: str, read_part: ReadPart) -> Document:
    # The older parser, since the newer one garbles the Windows characters (①髙) of Japanese headers.
    message = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8), policy=email.policy.compat32)
    subject = _header(message, "Subject")
    lines = [heading_line(subject)] if subject else []
    published = None
    lines += [body_line(f"{name}: {value}") for name in ("From", "To", "Cc") if (value := _header(message, name))]
    with contextlib.suppress(ValueError, OverflowError):
        sent = email.utils.parsedate_to_datetime(_header(message, "Date"))
        published = sent.date().isoformat()
        lines.append(f"Date: {sent:%Y-%m-%d %H:%M}")
    attached: list[str] = []
    notes: list[str] = []
    links: list[str] = []
    size = 0
    for name, content, content_type in _parts(message):
        try:
            part = read_part(content, name, content_type) if name else _body(content, content_type)
        except ToolError as error:
            notes.append(tr("{name} was not read: {reason}", name=name or content_type, reason=error))
            continue
        size += len(part.text)
        limits.check_characters(size)
        notes += [f"{name}: {note}" for note in part.notes]
        links += part.links
        if name:
            attached += _attachment_lines(name, part.text)
        else:
            lines.append(part.text)
    return Document(url, subject, "\n".join(lines + attached), tuple(links), published, tuple(notes))


def _parts(message: Message) -> Iterator[tuple[str, bytes, str]]:
    """Each part's file name, which is blank for the message itself, its bytes and its content type."""
    content_type = message.get_content_type()
    inner = [part for part in message.get_payload() if isinstance(part, Message)] if message.is_multipart() else []
    name = _decoded(message.get_filename() or "")
    if content_type == "message/rfc822" and inner:
        yield name or "message.eml", inner[0].as_bytes(), content_type
    elif content_type == "multipart/alternative" and inner:
        # The last is the richest: only HTML shows what is struck out, and keeps its tables.
        readable = [part for part in inner if part.get_content_type() != "text/calendar"]
        yield from _parts((readable or inner)[-1])
    elif inner:
        for part in inner:
            yield from _parts(part)
    elif isinstance(content := message.get_payload(decode=True), bytes) and content.strip():
        is_decoration = "Content-ID" in message and message.get_content_disposition() != "attachment"
        if "signature" in content_type or (is_decoration and content_type.startswith("image/")):
            return
        if not name and content_type.startswith("text/"):
            yield "", content, f"{content_type}{_flow(message)}; charset={message.get_content_charset('')}"
        else:
            yield name or content_type, content, content_type


def _flow(message: Message) -> str:
    return "".join(f"; {name}={value}".lower() for name in ("format", "delsp") if (value := message.get_param(name)))


def _body(content: bytes, content_type: str) -> Document:
    limits.check_size(len(content), limits.MAX_TEXT_BYTES)
    text = decode(content, content_type).replace("\r\n", "\n")
    if "format=flowed" in content_type:
        text = _SOFT_BREAK.sub("" if "delsp=yes" in content_type else " ", text)
    if not content_type.startswith("text/html"):
        return read_plain(text, "")
    return Document("", "", "\n".join(html_lines(text)))


def _attachment_lines(name: str, text: str) -> Iterator[str]:
    """A place inside an attachment is named with it."""
    for number, page in enumerate(text.split("\f"), 1):
        if page.strip():
            yield place_line("attachment", f"{name}, p. {number}" if "\f" in text else name)
        for line in filter(None, page.split("\n")):
            place = place_of(line)
            yield place_line("attachment", f"{name}, {place}") if place and place != "OCR" else line


def _header(message: Message, name: str) -> str:
    return _decoded(message.get(name, ""))


def _decoded(header: str | email.header.Header) -> str:
    pieces = email.header.decode_header(header)
    texts = (each if isinstance(each, str) else decode(each, f"; charset={charset}") for each, charset in pieces)
    return one_line("".join(texts))
