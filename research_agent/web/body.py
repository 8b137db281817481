"""Reading a response's body within the size limits."""

import contextlib
import html
import re
import threading

import requests

from research_agent.documents.readers.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES
from research_agent.errors import ToolError
from research_agent.i18n import tr

# Few downloads may grow large at once, so twenty endless pages take little more memory than three.
_LARGE_BYTES = 4 * 2**20
_large_downloads = threading.BoundedSemaphore(3)
_CHUNK_BYTES = 64 * 1024
_TEXT = re.compile("text/|json|[+/]xml")

_MAX_STUB_BYTES = 4096
_REFRESH = re.compile(rb"<meta\s(?=[^<>]*http-equiv=.?refresh)[^<>]*content=.?[0-5]\s*;\s*url=['\"]?([^'\"<>]+)", re.I)


def is_short(response: requests.Response) -> bool:
    declared = response.raw.length_remaining
    return declared is not None and declared <= _CHUNK_BYTES and "Content-Encoding" not in response.headers


def read_body(response: requests.Response) -> bytes:
    """The body, whose size counts after decompression."""
    is_text = _TEXT.search(response.headers.get("Content-Type", "").lower())
    limit = MAX_TEXT_BYTES if is_text else MAX_FILE_BYTES
    too_large = tr("The page is larger than the limit of {megabytes} MB.", megabytes=limit // 10**6)
    if (response.raw.length_remaining or 0) > limit:
        raise ToolError(too_large)
    body = bytearray()
    with contextlib.ExitStack() as held:
        held.callback(body.clear)  # a traceback keeps this frame alive
        for chunk in response.iter_content(_CHUNK_BYTES):
            if len(body) <= _LARGE_BYTES < len(body) + len(chunk):
                held.enter_context(_large_downloads)
            body += chunk
            if len(body) > limit:
                raise ToolError(too_large)
        return bytes(body)


def refresh_target(page: bytes) -> str | None:
    """Where a short "this page has moved" notice sends a browser, in the form of a Location header."""
    if len(page) > _MAX_STUB_BYTES or b"<noscript" in page.lower():
        return None
    match = _REFRESH.search(page)
    return html.unescape(match[1].decode("latin-1")) if match else None
