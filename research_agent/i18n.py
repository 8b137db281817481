"""The program's own messages in the user's language, from the gettext catalogues in `locale/`."""

import functools
import gettext
from collections import deque
from pathlib import Path

DOMAIN = "research_agent"
FOLDER = Path(__file__).with_name("locale")
_language = "en"
# The latest translated sentences, each with its English.
_recent: deque[tuple[str, str]] = deque(maxlen=200)


def use_language(language: str) -> None:
    global _language
    _language = language


def tr(message: str, /, **values: object) -> str:
    """`message` translated, with its `{fields}` filled in. It must be a literal, so that the catalogue can find it."""
    template = lookup(message)
    text = template.format(**values) if values else template
    # A word or two could as well be the user's own text, which `in_english` must leave alone.
    if template != message and (values or message.count(" ") > 1):
        _recent.append((text, message.format(**values) if values else message))
    return text


def in_english(text: str) -> str:
    """`text` with the messages that were just translated put back, for a model, whose prompts follow no locale."""
    for translated, english in reversed(_recent.copy()):  # a message is newer than those that it quotes
        text = text.replace(translated, english)
    return text


def lookup(message: str) -> str:
    return _catalogue(_language).gettext(message)


@functools.cache
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, FOLDER, [language], fallback=True)
