"""Reading files for the index. Many are shared among worker processes, which run this module."""

import os
import pickle
import sys
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import NamedTuple

from research_agent.documents.readers import extract
from research_agent.documents.readers.limits import OutOfTimeError
from research_agent.documents.search.passages import split_passages
from research_agent.errors import ToolError
from research_agent.text.terms import terms
from research_agent.types import Document, Passage

# A worker takes about as long to start as this many small files take to read.
_FILES_A_WORKER = 150
_MAX_WORKERS = 8
_PIPE_BYTES = 1 << 20  # so that workers go on while the index is being written
_MAX_SHARED_BYTES = 1_000_000
# PDFs and pictures have processes and progress of their own.
_SHARED_SUFFIXES = (".txt", ".md", ".markdown", ".html", ".htm", ".csv", ".tsv", ".json", ".xml", ".docx")


class Reading(NamedTuple):
    """A file with each passage and the terms of its title, heading and text; or else why it cannot be read."""

    path: Path
    document: Document
    passages: Sequence[tuple[Passage, str, str, str]] = ()
    problem: str | None = None
    is_lasting: bool = True  # whether another try would end the same


def read_files(paths: list[Path], home: Path, redact: Callable[[str], str]) -> Iterator[Reading]:
    """Every file, in no particular order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    shared = list(filter(_is_shared, paths)) if len(paths) >= 2 * _FILES_A_WORKER else []
    count = min(cores, _MAX_WORKERS, len(shared) // _FILES_A_WORKER)
    done = set()
    for reading in _from_workers(shared, count) if count > 1 else ():
        # Workers know neither the user's keys nor their language.
        own = f"{reading.document.title}\n{reading.document.text}"
        if not reading.problem and not reading.document.notes and redact(own) == own:
            done.add(reading.path)
            yield reading
    yield from (_read(path, home, redact) for path in paths if path not in done)


def _is_shared(path: Path) -> bool:
    with suppress(OSError):
        return path.suffix.lower() in _SHARED_SUFFIXES and path.stat().st_size <= _MAX_SHARED_BYTES
    return False


def _read(path: Path, home: Path | None = None, redact: Callable[[str], str] = str) -> Reading:
    try:
        document = extract.read_file(path, home)
    except ToolError as error:
        is_passing = isinstance(error, OutOfTimeError) or isinstance(error.__cause__, OSError)
        return Reading(path, Document("", "", ""), (), redact(str(error)), not is_passing)
    # macOS keeps が in file names as か and a combining mark.
    stem = unicodedata.normalize("NFC", path.stem.encode(errors="replace").decode())
    title = unicodedata.normalize("NFC", redact(document.title))
    document = replace(document, title=title, text=redact(document.text), links=())
    passages = split_passages(document)
    title = title if stem.casefold() in title.casefold() else f"{title} ({stem})"
    words = {label: " ".join(terms(label)) for label in {title, *(passage.heading for passage in passages)}}
    indexed = [(each, words[title], words[each.heading], " ".join(terms(each.text))) for each in passages]
    return Reading(path, replace(document, title=title), indexed)


def _from_workers(paths: list[Path], count: int) -> Iterator[Reading]:
    """What the workers read, taken from each in turn. If one fails, the remaining files are left out."""
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as stack:
        answers = []
        for n in range(count):
            share = stack.enter_context(tempfile.TemporaryFile())
            pickle.dump(paths[n::count], share)
            share.seek(0)
            # -P keeps the current folder, which may be the documents' own, off the import path.
            command = [sys.executable, "-P", "-m", __name__]
            worker = stack.enter_context(Popen(command, stdin=share, stdout=PIPE, stderr=DEVNULL, pipesize=_PIPE_BYTES))
            stack.callback(worker.kill)
            assert worker.stdout
            answers.append(worker.stdout)
        for n in range(len(paths)):
            yield Reading(*pickle.load(answers[n % count]))


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for path in pickle.load(sys.stdin.buffer):
        pickle.dump(tuple(_read(path)), answers)
    answers.flush()


if __name__ == "__main__":
    _serve()
