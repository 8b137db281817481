"""Reading files for the index, on every core. Small ones are shared among worker processes, which run this module."""

import contextlib
import json
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from research_agent.documents.readers import extract, limits
from research_agent.documents.readers.workers import Message, Workers, serve
from research_agent.documents.search.passages import split_passages
from research_agent.errors import ToolError
from research_agent.text.terms import terms
from research_agent.threads import background, cores
from research_agent.types import Document

_BATCH_SECONDS = 1.0
# A worker's share of files at a time, which takes about as long to read as the worker does to start.
_SHARE_BYTES = 250_000
_SHARE_SECONDS = 120
_LEAST_FILE_BYTES = 2000  # what even the shortest file costs
# These have processes of their own, or may hold files that do.
_UNSHARED_SUFFIXES = (".pdf", ".eml", *extract.IMAGE_SUFFIXES)


class IndexedPassage(NamedTuple):
    position: int
    page: int | None
    heading: str
    text: str
    place: str
    terms: tuple[str, str, str]  # of its title, heading and text


class Reading(NamedTuple):
    """A file with its passages, or else why it cannot be read."""

    document: Document
    passages: list[IndexedPassage]
    problem: str | None = None
    is_lasting: bool = True  # whether another try would end the same


Readings = dict[Path, Reading]


def read_files(paths: list[Path], home: Path, redact: Callable[[str], str]) -> Iterator[Readings]:
    """What has been read since the last batch, once a second and at the end. Files come in no particular order."""
    count = min(cores(), limits.MAX_WORKERS)
    shares = _shares(paths)
    is_worth_workers = count > 1 and len(shares) > 2
    shared = {path for share in shares for path in share}
    one_at_a_time = threading.Lock()  # threads of one process would only take more memory

    def read_here(path: Path) -> Readings:
        with contextlib.nullcontext() if path.suffix.lower() == ".pdf" else one_at_a_time:
            return {path: _read(path, home, redact)}

    def read_share(share: list[Path]) -> Readings:
        answered = _ask(workers, share) if is_worth_workers else []
        readings = {path: reading for path, reading in answered if _is_final(reading, redact)}
        for path in share:
            readings |= {} if path in readings else read_here(path)
        return readings

    def start() -> Iterator[Future[Readings]]:
        yield from (background(read_share, share) for share in shares)
        yield from (background(read_here, path) for path in paths if path not in shared)

    with contextlib.closing(Workers(__name__, count)) as workers:
        yield from _in_batches(start(), 2 * count)  # some wait their turn, to go on while a batch is stored


def _in_batches(starting: Iterator[Future[Readings]], at_once: int) -> Iterator[Readings]:
    batch: Readings = {}
    pending: set[Future[Readings]] = set()
    due = time.monotonic() + _BATCH_SECONDS
    while pending := pending | set(islice(starting, at_once - len(pending))):
        if time.monotonic() > due:
            yield batch
            batch, due = {}, time.monotonic() + _BATCH_SECONDS
        done, pending = wait(pending, max(due - time.monotonic(), 0.01), FIRST_COMPLETED)
        for future in done:
            batch |= future.result()
    yield batch


def _size(path: Path) -> int:
    with contextlib.suppress(OSError):
        return max(path.stat().st_size, _LEAST_FILE_BYTES)
    return _LEAST_FILE_BYTES


def _shares(paths: list[Path]) -> list[list[Path]]:
    shares: list[list[Path]] = []
    room = 0
    for path in paths:
        if (size := _size(path)) <= limits.LARGE_BYTES and path.suffix.lower() not in _UNSHARED_SUFFIXES:
            if room <= 0:
                shares.append([])
                room = _SHARE_BYTES
            shares[-1].append(path)
            room -= size
    return shares


def _ask(workers: Workers, share: list[Path]) -> list[tuple[Path, Reading]]:
    """Nothing if the worker fails."""
    with contextlib.suppress(ToolError):
        if reply := workers.ask(json.dumps(list(map(str, share))).encode(), _SHARE_SECONDS):
            return list(zip(share, msgspec.convert(reply["readings"], list[Reading]), strict=True))
    return []


def _is_final(reading: Reading, redact: Callable[[str], str]) -> bool:
    """Workers know neither the user's keys nor their language."""
    own = f"{reading.document.title}\n{reading.document.text}"
    return not reading.problem and not reading.document.notes and redact(own) == own


def _read(path: Path, home: Path | None = None, redact: Callable[[str], str] = str) -> Reading:
    try:
        document = extract.read_file(path, home)
    except ToolError as error:
        is_passing = isinstance(error, limits.OutOfTimeError) or isinstance(error.__cause__, OSError)
        return Reading(Document("", "", ""), [], redact(str(error)), not is_passing)
    # macOS keeps が in file names as か and a combining mark.
    stem = unicodedata.normalize("NFC", path.stem.encode(errors="replace").decode())
    title = unicodedata.normalize("NFC", redact(document.title))
    document = replace(document, title=title, text=redact(document.text), links=())
    passages = split_passages(document)
    title = title if stem.casefold() in title.casefold() else f"{title} ({stem})"
    words = {label: " ".join(terms(label)) for label in {title, *(passage.heading for passage in passages)}}
    indexed = []
    for each in passages:
        own = (words[title], words[each.heading], " ".join(terms(each.text)))
        indexed.append(IndexedPassage(each.position, each.page, each.heading, each.text, each.place, own))
    return Reading(replace(document, title=title), indexed)


def _answer(share: bytes) -> Message:
    return {"readings": msgspec.to_builtins([_read(Path(path)) for path in json.loads(share)])}


if __name__ == "__main__":
    serve(_answer)
