"""What the `pantry` and `shopping` commands share."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from research_agent.cli.output import say, say_json

if TYPE_CHECKING:
    from research_agent.pantry.items import Change
    from research_agent.pantry.store import Pantry

SHOWN_LINES = 20


@contextlib.contextmanager
def open_pantry() -> Iterator["Pantry"]:
    from research_agent.pantry.store import Pantry
    from research_agent.settings import load_settings

    settings = load_settings()
    with contextlib.closing(Pantry(settings.home, settings.now)) as pantry:
        yield pantry


def report(changes: Sequence["Change"], as_json: bool) -> None:
    """The JSON is the first change, with those to further packs under `others`."""
    if as_json:
        say_json(change_json(changes[0]) | {"others": list(map(change_json, changes[1:]))})
    else:
        say("\n".join(change.describe() for change in changes))


def change_json(change: "Change") -> dict[str, Any]:
    return vars(change.item) | {"before": change.before, "removed": change.removed, "shopping": change.is_shopping}


def indented(changes: Sequence["Change"]) -> list[str]:
    return [f"  {line}" for line in (*(change.describe() for change in changes[:SHOWN_LINES]), *rest_of(changes))]


def rest_of(things: Sequence[object]) -> list[str]:
    return [f"… (+{len(things) - SHOWN_LINES:,})"] if len(things) > SHOWN_LINES else []
