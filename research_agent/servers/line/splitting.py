"""Cutting an answer to the sizes that LINE takes."""

import unicodedata

MAX_MESSAGE_UNITS = 5000
MAX_MESSAGES_PER_CALL = 5
_LONGEST_CLUSTER = 32
_JOINER = "\u200d"


def split_into_calls(text: str) -> list[list[str]]:
    """The messages of each API call. Only a message of nothing but white space, which LINE refuses, is left out."""
    messages, start = [], 0
    while start < len(text):
        # A character that would be cut in half is dropped by "ignore", and so goes to the next message.
        window = text[start : start + MAX_MESSAGE_UNITS].encode("utf-16-le")[: 2 * MAX_MESSAGE_UNITS]
        end = start + len(window.decode("utf-16-le", "ignore"))
        if end < len(text):
            end = _gentle_end(text, start, end)
        if text[start:end].strip():
            messages.append(text[start:end])
        start = end
    return [messages[n : n + MAX_MESSAGES_PER_CALL] for n in range(0, len(messages), MAX_MESSAGES_PER_CALL)]


def _gentle_end(text: str, start: int, end: int) -> int:
    """After a line, sentence or word near the end; failing that, not inside a combined character or emoji."""
    for mark in ("\n", "。", " "):
        if (found := text.rfind(mark, end - (end - start) // 5, end)) >= 0:
            return found + 1
    return next((at for at in range(end, end - _LONGEST_CLUSTER, -1) if not _continues(text, at)), end)


def _continues(text: str, at: int) -> bool:
    return _JOINER in text[at - 1 : at + 1] or unicodedata.category(text[at]) in ("Mn", "Me", "Sk")
