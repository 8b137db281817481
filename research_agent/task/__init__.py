"""What code can tell from the words of a task: the files that it wants written, and whether it is plain research."""

import re
import unicodedata
from dataclasses import dataclass

from research_agent.task.files import find_files, same_file_name
from research_agent.task.request import APPENDS, FILE, URL, read_request
from research_agent.text.urls import find_urls

__all__ = ["MAX_TASK_CHARS", "Task", "read_task", "same_file_name"]

MAX_TASK_CHARS = 20_000

_WIDE_ASCII = re.compile("[Ａ-Ｚａ-ｚ０-９．＿／－：]+")


@dataclass(frozen=True)
class Task:
    """`topic` is the text without its URLs and its requests to look up and save.

    `is_plain_research` means that looking up the topic and saving a report is all that was asked.
    `saves_plainly` means that no file is to be read or added to, and at most one written.
    """

    text: str
    urls: tuple[str, ...]
    files: tuple[str, ...]
    files_to_write: tuple[str, ...]
    topic: str
    is_plain_research: bool
    saves_plainly: bool = False


def read_task(text: str) -> Task:
    urls = tuple(find_urls(text))
    prose = _WIDE_ASCII.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), unicodedata.normalize("NFC", text))
    prose = re.sub(f"[{FILE}{URL}]", "", prose)
    for url in sorted(urls, key=len, reverse=True):
        prose = prose.replace(url, URL)
    prose = re.sub(r"[^\S\n]+", " ", re.sub(r"\s*\n\s*", "\n", prose.strip()))
    files = find_files(prose)
    to_write = tuple(dict.fromkeys(file.name for file in files if file.role == "write"))
    for file in reversed(files):
        if file.role == "write":
            prose = prose[: file.start] + FILE + prose[file.end :]
    topic, asks_for_more = read_request(prose)
    saves_plainly = len(to_write) <= 1 and not APPENDS.search(prose) and all(file.role != "use" for file in files)
    is_plain = bool(topic or urls) and saves_plainly and not asks_for_more
    names = tuple(dict.fromkeys(file.name for file in files))
    return Task(text, urls, names, to_write, topic, is_plain, saves_plainly)
