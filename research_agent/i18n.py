"""The program's own messages in the user's language, from the gettext catalogues in `locale/`."""

import functools
import gettext
from pathlib import Path

DOMAIN = "research_agent"
FOLDER = Path(__file__).with_name("locale")
_language = "en"


def use_language(language: str) -> None:
    global _language
    _language = language


def tr(message: str, /, **values: object) -> str:
    """`message` translated, with its `{fields}` filled in. It must be a literal, so that the catalogue can find it."""
    return lookup(message).format(**values) if values else lookup(message)


def lookup(message: str) -> str:
    return _catalogue(_language).gettext(message)


@functools.cache
def _catalogue(language: str) -> gettext.NullTranslations:
    return gettext.translation(DOMAIN, FOLDER, [language], fallback=True)
