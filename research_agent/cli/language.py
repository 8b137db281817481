"""The command line in the user's language: our messages, our help, and click's own words."""

import gettext
import inspect
import locale
import os
import sys
from typing import Any

import click

from research_agent import i18n
from research_agent.errors import UserError

# click counts characters where a terminal counts cells, and a Japanese character takes two.
_JAPANESE_HELP_WIDTH = 58


def choose_language() -> dict[str, Any]:
    """Switch to the language of the settings or else the locale. Returns the options for click's context."""
    language = _from_settings() or ("ja" if _locale_name().lower().startswith("ja") else "en")
    i18n.use_language(language)
    # click translates through gettext's global domain, whose language only the environment can set.
    gettext.bindtextdomain(i18n.DOMAIN, i18n.FOLDER)
    gettext.textdomain(i18n.DOMAIN if language == "ja" else "messages")
    if language == "en":
        return {}
    os.environ["LANGUAGE"] = language
    return {"terminal_width": _JAPANESE_HELP_WIDTH}


def translate_help(command: click.Command) -> click.Command:
    """Help is written where a command is defined, which may be before the language is known."""
    for holder in (command, *command.params):
        if original := vars(holder).setdefault("english_help", getattr(holder, "help", None)):
            vars(holder)["help"] = i18n.lookup(inspect.cleandoc(original))
    for child in getattr(command, "commands", {}).values():
        translate_help(child)
    return command


def _from_settings() -> str | None:
    if (named := os.environ.get("RESEARCH_AGENT_LANGUAGE", "").lower()) in ("ja", "en"):
        return named
    from research_agent.settings import load_settings

    try:
        return load_settings().language
    except (UserError, OSError):  # the command itself will say what is wrong
        return None


def _locale_name() -> str:
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return named or (locale.getlocale()[0] or "" if sys.platform == "win32" else "")
