"""The command line in the user's language: our messages, our help, and click's own words."""

import gettext
import inspect
import locale
import os
import sys
from pathlib import Path

import click

from research_agent import i18n
from research_agent.errors import UserError


def choose_language() -> None:
    """Switch to the language of the settings or else the locale."""
    language = _from_settings() or ("ja" if _locale_name().lower().startswith("ja") else "en")
    i18n.use_language(language)
    # click translates through gettext's global domain, whose language only the environment can set.
    gettext.bindtextdomain(i18n.DOMAIN, i18n.FOLDER)
    gettext.textdomain(i18n.DOMAIN if language == "ja" else "messages")
    if language == "ja":
        os.environ["LANGUAGE"] = language


def translate_help(command: click.Command) -> click.Command:
    """Help is written where a command is defined, which may be before the language is known."""
    for holder in (command, *command.params):
        if original := vars(holder).setdefault("english_help", getattr(holder, "help", None)):
            vars(holder)["help"] = i18n.lookup(inspect.cleandoc(original))
    vars(command)["_help_option"] = None  # click keeps it in the language of its first use
    command.context_class, command.short_help = click.Context, None
    if command.help and "。" in command.help:
        from research_agent.cli.japanese_help import JapaneseContext

        command.context_class, command.short_help = JapaneseContext, command.help.partition("。")[0]
    for child in getattr(command, "commands", {}).values():
        translate_help(child)
    return command


def _from_settings() -> str | None:
    if (named := os.environ.get("RESEARCH_AGENT_LANGUAGE", "").lower()) in ("ja", "en"):
        return named
    from research_agent.locations import DOTENV, config_path

    if not any(map(_may_name_a_language, (DOTENV, config_path()))):
        return None
    from research_agent.settings import load_settings

    try:
        return load_settings().language
    except (UserError, OSError):  # the command itself will say what is wrong
        return None


def _may_name_a_language(path: Path) -> bool:
    """Loading the settings would be a fifth of the time that `--help` takes."""
    try:
        return path.is_file() and b"language" in path.read_bytes().replace(b"\0", b"").lower()  # UTF-16 too
    except OSError:
        return False


def _locale_name() -> str:
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return named or (locale.getlocale()[0] or "" if sys.platform == "win32" else "")
