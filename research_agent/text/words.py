"""Words, for Japanese (by Sudachi) and English."""

import functools
import threading
from typing import Any, NamedTuple

# Sudachi refuses input over 49,149 bytes, and normalising can make text longer.
_CHUNK_CHARS = 2000
_tokenizers = threading.local()
_loading = threading.Lock()


class Morpheme(NamedTuple):
    """`normal` joins spellings (たまねぎ → 玉葱), `reading` is katakana, and `tags` is Sudachi's part of speech."""

    surface: str
    normal: str
    reading: str
    tags: tuple[str, ...]
    unknown: bool


@functools.cache
def _dictionary() -> Any:
    from sudachipy import Dictionary

    return Dictionary(dict="small")


def tokenizer() -> Any:
    """This thread's Sudachi tokenizer; one cannot be shared."""
    if not hasattr(_tokenizers, "own"):
        with _loading:
            _tokenizers.own = _dictionary().tokenizer()
    return _tokenizers.own


def morphemes(text: str) -> list[Morpheme]:
    """Every morpheme of `text`, in order."""
    text = text.encode(errors="replace").decode()
    return [
        Morpheme(m.surface(), m.normalized_form(), m.reading_form(), m.part_of_speech(), m.is_oov())
        for start in range(0, len(text), _CHUNK_CHARS)
        for m in tokenizer().tokenize(text[start : start + _CHUNK_CHARS])
    ]
