"""Lines of a `.env` that were meant for this program and have no effect."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from research_agent.locations import PREFIX

_NAME = re.compile(r"\W*?(?:export\s+|setx?\s+|env:)?([A-Z][A-Z0-9_-]{0,80})", re.IGNORECASE)
_ALIKE = 0.88


@dataclass(frozen=True)
class Slip:
    """Holds nothing of the line's text, which may be a secret. `variable` is the one that was probably meant."""

    line: int
    variable: str
    is_certain: bool


def find_slips(text: str, parsed: Collection[str], variables: Collection[str]) -> list[Slip]:
    """`parsed` are the names that dotenv gave a value, and `variables` are ours."""
    slips = []
    for number, typed in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = unicodedata.normalize("NFKC", typed).strip()
        if line.startswith(("#", ";", "//")) or not (start := _NAME.match(line)):
            continue
        name = start[1].upper().replace("-", "_")
        if name in variables:
            slips += [] if name in parsed else [Slip(number, name, True)]
        elif name.startswith(PREFIX):
            slips.append(Slip(number, difflib.get_close_matches(name, variables, 1, 0)[0], True))
        elif (meant := _resembled(name, variables)) and meant not in parsed:
            slips.append(Slip(number, meant, False))
    return slips


def _resembled(name: str, variables: Collection[str]) -> str | None:
    """The variable that `name` misspells, or is with some words left out of its middle."""
    words = name.split("_")
    for variable in variables:
        whole = variable.split("_")
        if (words[0], words[-1]) == (whole[0], whole[-1]) and set(words) <= set(whole):
            return variable
    return next(iter(difflib.get_close_matches(name, variables, 1, _ALIKE)), None)
