"""JSON as models write it. Sloppy syntax is forgiven; missing content is never made up, as repair libraries do."""

import contextlib
import re
from typing import Any

MAX_DEPTH = 40

_CLOSERS = {'"': '"', "'": "'", "“": '”“"', "”": "”", "‘": "’", "＂": "＂", "「": "」", "`": "`"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "/": "/", "\\": "\\", '"': '"', "'": "'", "\n": ""}
_LITERALS = {"true": True, "false": False, "null": None, "none": None}
_BLANK = re.compile(r"(?:\s+|(?://|#)[^\n]*|/\*.*?\*/)*", re.DOTALL)
_WORD = re.compile(r"[\w.+-]+")
_UNICODE = re.compile("u([0-9a-fA-F]{4})")
_AFTER_KEY = re.compile(r"\s*[:：=]")
_AFTER_VALUE = re.compile(r"""\s*(?:[,，、}\]｝]|\Z|//|/\*|#\s|```\s*\Z|["']\w+["']\s*:)""")
_CLOSING_FENCE = re.compile(r"(?:```|</tool_call>)")


class NotJSONError(ValueError):
    pass


class CutOffError(NotJSONError):
    """The text ends before the value does."""


def read_value(text: str, start: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends."""
    reader = _Reader(text, start)
    return reader.value(0), reader.at


def read_whole(text: str) -> Any:
    value, end = read_value(text)
    if text[end:].strip():
        raise NotJSONError("text follows the value")
    return value


class _Reader:
    def __init__(self, text: str, at: int) -> None:
        self.text, self.at = text, at

    def value(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise NotJSONError("nested too deeply")
        first = self._peek()
        if first in "{｛":
            return self._object(depth + 1)
        if first == "[":
            return self._array(depth + 1)
        if first in _CLOSERS:
            return self._string(_AFTER_VALUE)
        word = self._word()
        if word.lower() in _LITERALS:
            return _LITERALS[word.lower()]
        for number in (int, float):
            with contextlib.suppress(ValueError):
                if not word.lstrip("+-").isalpha():  # not NaN or Infinity
                    return number(word)
        raise (CutOffError if self.at == len(self.text) else NotJSONError)(f"{word[:20]} is not quoted")

    def _peek(self) -> str:
        self.at = next(_BLANK.finditer(self.text, self.at)).end()
        if self.at >= len(self.text):
            raise CutOffError
        return self.text[self.at]

    def _take(self, characters: str) -> bool:
        taken = self._peek() in characters
        self.at += taken
        return taken

    def _word(self) -> str:
        word = _WORD.match(self.text, self.at)
        if not word:
            raise NotJSONError(f"unexpected {self.text[self.at]!r}")
        self.at = word.end()
        return word[0]

    def _object(self, depth: int) -> dict[str, Any]:
        self.at += 1
        if depth == 1 and self._peek() == "{":  # doubled, as in a prompt template
            inner = self._object(depth)
            self._take("}")
            return inner
        if self._peek() == "{":
            inner = self._object(depth + 1) if depth < MAX_DEPTH else {}
            if not self._take("}"):
                raise NotJSONError("a key is missing")
            return inner
        result: dict[str, Any] = {}
        while not self._take("}｝"):
            key = self._string(_AFTER_KEY) if self._peek() in _CLOSERS else self._word()
            if not self._take(":：=") or key in result:
                raise NotJSONError(f"{key[:20]} has no colon, or stands twice")
            result[key] = self.value(depth)
            # A model that closes its fence right after the inner object finished, and forgot one brace.
            forgot_brace = not self._take(",，、") and _CLOSING_FENCE.match(self.text, self.at)
            if forgot_brace and depth == 1 and isinstance(result[key], dict):
                break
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
        if text.startswith(opener * 3, self.at):
            end = text.find(opener * 3, self.at + 3)
            if end < 0:
                raise CutOffError
            value, self.at = text[self.at + 3 : end], end + 3
            return value.replace("\\n", "\n")
        parts: list[str] = []
        at, inner_quotes, odd_escape, control_escape = self.at + 1, 0, False, False
        while at < len(text):
            character, at = text[at], at + 1
            if character == "\\" and at < len(text):
                if code := _UNICODE.match(text, at):
                    character, at = chr(int(code[1], 16)), code.end()
                elif text[at] in _ESCAPES:
                    control_escape |= text[at] in "ntrbf"
                    character, at = _ESCAPES[text[at]], at + 1
                else:
                    odd_escape = True
            elif character in _CLOSERS[opener]:
                # Unescaped quotes come in pairs, so an odd one cannot be the end. Apostrophes do not.
                if (inner_quotes % 2 == 0 or opener == "'") and follower.match(text, at):
                    if odd_escape and control_escape:  # C:\Users\new: is that a line break?
                        raise NotJSONError("a backslash must be doubled")
                    self.at = at
                    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
                if follower is _AFTER_KEY:
                    raise (NotJSONError if text[at:].strip() else CutOffError)("a key has no colon")
                inner_quotes += 1
            parts.append(character)
        raise CutOffError
