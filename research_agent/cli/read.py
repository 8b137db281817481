"""`read`: the text of a page or file, as the agent gets it."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from research_agent.cli.output import json_option, note, say, say_json
from research_agent.documents.readers.limits import MissingExtraError
from research_agent.errors import SetupError, ToolError
from research_agent.i18n import tr

if TYPE_CHECKING:
    from research_agent.settings import Settings
    from research_agent.types import Document


@click.command("read")
@click.argument("source", metavar="URL_OR_FILE", type=click.Path(readable=False))
@click.option("--fresh", is_flag=True, help="Fetch the page even if it is in the cache.")
@json_option
def command(source: str, fresh: bool, as_json: bool) -> None:
    """Print the whole text that the agent would read."""
    from research_agent.settings import load_settings
    from research_agent.types import Document

    settings = load_settings()
    try:
        page = _read(source, fresh, settings)
    except MissingExtraError as error:
        problem = tr("Cannot read {source}: {reason}", source=source[:200], reason=error.problem)
        raise SetupError(problem, next_step=error.next_step) from error
    except ToolError as error:
        raise ToolError(tr("Cannot read {source}: {reason}", source=source[:200], reason=error)) from error
    url, title, text, *links = map(settings.redact, (page.url, page.title, page.text, *page.links))
    document = Document(url, title, text, tuple(links), page.published, tuple(map(settings.redact, page.notes)))
    if as_json:
        say_json(document)
    else:
        say(document.text)
    for unread in document.notes:
        note(unread)


def _read(source: str, fresh: bool, settings: "Settings") -> "Document":
    import os.path

    from research_agent.text.urls import clean_url

    # Unlike Path's, these two never raise, whatever was typed.
    path = Path(os.path.expanduser(source))  # noqa: PTH111
    if source and os.path.exists(path):  # noqa: PTH110
        from research_agent.documents.readers.extract import read_file

        return read_file(path, settings.home)
    # A mistyped file name such as notes.log must not be taken for a host.
    if not ("://" in source or "：／／" in source or source.startswith("www.")):
        raise ToolError(tr("There is no such file, and it is not a URL that starts with https:// or http://."))
    url = clean_url(source)

    from research_agent.app.services import Services

    return Services(settings).web.reader().read(url, fresh=fresh)
