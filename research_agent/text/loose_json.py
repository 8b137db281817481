"""JSON as models write it. Sloppy syntax is forgiven; missing content is never made up, as repair libraries do."""

import contextlib
import math
import re
from typing import Any

MAX_DEPTH = 40

_CLOSERS = {'"': '"', "'": "'", "“": '”“"', "”": "”", "‘": "’", "＂": "＂", "「": "」", "`": "`"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "/": "/", "\\": "\\", '"': '"', "'": "'", "\n": ""}
_LITERALS = {"true": True, "false": False, "null": None, "none": None}
_SPACE_AND_COMMENTS = re.compile(r"(?:\s+|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z))*+", re.DOTALL)
_BARE_WORD = re.compile(r"[\w.+-]+")
_UNICODE_ESCAPE = re.compile("u([0-9a-fA-F]{4})")
# A quote closes its string only where JSON could go on from it.
_AFTER_KEY = re.compile(r"\s*[:：=]")
_AFTER_VALUE = re.compile(
    r"""\s*+(?: [,，、}\]｝] | \Z
        | // | /\* | \#\s              # a comment
        | ["']\w{1,60}["']\s*:         # the next key, after a forgotten comma
    )""",
    re.VERBOSE,
)
_JOINS_STRINGS = re.compile(r"""(?:\s*+\+\s*+|[ ]*+\n[ ]++)["']""")


class NotJSONError(ValueError):
    """`at` is how far the text could be read."""

    def __init__(self, problem: str = "", at: int = 0) -> None:
        super().__init__(problem)
        self.at = at


class CutOffError(NotJSONError):
    """The text ends before the value does."""


def read_value(text: str, start: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends."""
    reader = _Reader(text, start)
    return reader.value(0), reader.at


def read_whole(text: str) -> Any:
    value, end = read_value(text)
    if text[end:].strip():
        raise NotJSONError("text follows the value", end)
    return value


class _Reader:
    def __init__(self, text: str, at: int) -> None:
        self.text, self.at = text, at

    def value(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise NotJSONError("nested too deeply", self.at)
        first = self._peek()
        if first in "{｛":
            return self._object(depth + 1)
        if first == "[":
            return self._array(depth + 1)
        if first in _CLOSERS:
            return self._string(_AFTER_VALUE)
        return self._scalar()

    def _peek(self) -> str:
        self.at = next(_SPACE_AND_COMMENTS.finditer(self.text, self.at)).end()
        if self.text[self.at : self.at + 2] in ("", "/"):
            raise CutOffError
        return self.text[self.at]

    def _take(self, characters: str) -> bool:
        taken = self._peek() in characters
        self.at += taken
        return taken

    def _word(self) -> str:
        word = _BARE_WORD.match(self.text, self.at)
        if not word:
            raise NotJSONError(f"unexpected {self.text[self.at]!r}", self.at)
        self.at = word.end()
        return word[0]

    def _scalar(self) -> Any:
        start, word = self.at, self._word()
        if word.lower() in _LITERALS:
            return _LITERALS[word.lower()]
        with contextlib.suppress(ValueError):
            return int(word)
        with contextlib.suppress(ValueError):
            if math.isfinite(number := float(word)):
                return number
        raise (CutOffError if self.at == len(self.text) else NotJSONError)(f"{word[:20]} is not quoted", start)

    def _object(self, depth: int) -> Any:
        self.at += 1
        if self._peek() == "{":  # doubled, as in a prompt template
            inner = self.value(depth)
            if not self._take("}"):
                raise NotJSONError("a key is missing", self.at)
            return inner
        result: dict[str, Any] = {}
        while not self._take("}｝"):
            start = self.at
            key = self._string(_AFTER_KEY) if self._peek() in _CLOSERS else self._word()
            if not self._take(":：="):
                raise NotJSONError(f"{key[:20]} has no colon", start)
            value = self.value(depth)
            if result.setdefault(key, value) != value:
                raise NotJSONError(f"{key[:20]} has two values", self.at)
            self._take(",，、")
        return result

    def _array(self, depth: int) -> list[Any]:
        self.at += 1
        result = []
        while not self._take("]"):
            result.append(self.value(depth))
            self._take(",，、")
        return result

    def _string(self, follower: re.Pattern[str]) -> str:
        text, opener = self.text, self.text[self.at]
        if follower is _AFTER_VALUE and opener in "\"'" and text.startswith(opener * 3, self.at):
            return self._triple_quoted(opener * 3)
        parts: list[str] = []
        at, inner_quotes, odd_escape, control_escape = self.at + 1, 0, False, False
        while at < len(text):
            character, at = text[at], at + 1
            if character == "\\" and at < len(text):
                if code := _UNICODE_ESCAPE.match(text, at):
                    character, at = chr(int(code[1], 16)), code.end()
                elif text[at] in _ESCAPES:
                    control_escape |= text[at] in "ntrbf"
                    character, at = _ESCAPES[text[at]], at + 1
                else:
                    odd_escape = True
            elif character in _CLOSERS[opener]:
                # Unescaped quotes come in pairs, so an odd one cannot be the end. Apostrophes do not.
                if (inner_quotes % 2 == 0 or opener in "'‘") and follower.match(text, at):
                    if odd_escape and control_escape:  # C:\Users\new: is that a line break?
                        raise NotJSONError("a backslash must be doubled", at)
                    self.at = at
                    return _with_surrogates_joined("".join(parts))
                if follower is _AFTER_KEY:
                    raise (CutOffError if at == len(text) else NotJSONError)("a key has no colon", at)
                if inner_quotes == 0 and _JOINS_STRINGS.match(text, at):
                    raise NotJSONError("strings cannot be joined", at)
                inner_quotes += 1
            elif character == opener:  # 「 within 「」
                inner_quotes += 1
            parts.append(character)
        raise CutOffError

    def _triple_quoted(self, quotes: str) -> str:
        end = self.text.find(quotes, self.at + 3)
        if end < 0:
            raise CutOffError
        value, self.at = self.text[self.at + 3 : end], end + 3
        # With real line breaks in it, a backslash is the text's own, as in source code.
        return value if "\n" in value else value.replace("\\n", "\n")


def _with_surrogates_joined(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
