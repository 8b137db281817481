"""Tools that are not ours. Each origin's libraries are imported only when it is asked for."""

import functools
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.settings import Settings
from research_agent.threads import background
from research_agent.tools.base import Tool
from research_agent.tools.bundles import BUNDLES, chosen_names, described, unknown_bundle

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "research_agent.bundles"
# Long enough for npx or uvx to download a server on its first start.
MCP_START_SECONDS = 60.0
Kind = Literal["dir", "installed", "langchain", "mcp"]


@dataclass(frozen=True)
class Origin:
    """Where some tools come from. `load` runs its code, and raises SetupError."""

    kind: Kind
    name: str
    load: Callable[[], list[Tool]]

    @property
    def label(self) -> str:
        return self.name if self.kind == "installed" else f"{self.kind}:{self.name}"


def load_outside_tools(settings: Settings, closing: ExitStack) -> list[Tool]:
    origins = origins_of(settings, closing)
    if not origins:
        return []
    taken = built_in_names(settings)
    tools = [tool for origin in origins if origin.kind != "mcp" for tool in named_apart(origin, origin.load(), taken)]
    starting = [(origin, background(origin.load)) for origin in origins if origin.kind == "mcp"]
    return tools + [tool for origin, loaded in starting for tool in named_apart(origin, loaded.result(), taken)]


def origins_of(settings: Settings, closing: ExitStack, mcp_seconds: float = MCP_START_SECONDS) -> list[Origin]:
    """What the settings ask for, the user's own first. Nothing is loaded yet."""
    origins = [Origin("dir", path, functools.partial(_folder, path, settings, closing)) for path in settings.tools_dir]
    for name in settings.tools or ():
        if name.startswith("langchain:"):
            name = name.removeprefix("langchain:")
            origins.append(Origin("langchain", name, functools.partial(_catalogue, name, settings)))
        elif name not in BUNDLES:
            if name not in (installed := installed_bundles()):
                raise unknown_bundle(name, list(installed))
            origins.append(Origin("installed", name, functools.partial(_installed, installed[name], settings)))
    servers = [_server(text, settings, closing, mcp_seconds) for text in dict.fromkeys(settings.mcp)]
    return [*{origin.label: origin for origin in origins}.values(), *servers]


def installed_bundles() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS) if entry.name not in BUNDLES}


def built_in_names(settings: Settings) -> set[str]:
    return {tool.name for tool in described(*chosen_names(settings))}


def named_apart(origin: Origin, tools: list[Tool], taken: set[str]) -> list[Tool]:
    """`tools` under names that are not yet `taken`. Users can rename their own; the others get a prefix."""
    named = []
    for tool in tools:
        if tool.name in taken and origin.kind == "dir":
            raise SetupError(
                tr("Two tools are named {name}; one is in {folder}.", name=tool.name, folder=origin.name),
                next_step=tr("Rename yours, or leave the other's bundle out of --tools."),
            )
        prefix = re.sub(r"\W", "_", origin.name) if origin.kind == "installed" else origin.kind
        name, count = tool.name, 0
        while name in taken:
            count += 1
            name = f"{prefix}{count if count > 1 else ''}_{tool.name}"[:64]
        taken.add(name)
        named.append(replace(tool, name=name))
    return named


def _folder(path: str, settings: Settings, closing: ExitStack) -> list[Tool]:
    from research_agent.tools.outside.python import load_folder

    return load_folder(path, settings.redact, closing)


def _installed(entry: "EntryPoint", settings: Settings) -> list[Tool]:
    from research_agent.tools.outside.python import load_installed

    return load_installed(entry, settings.redact)


def _catalogue(name: str, settings: Settings) -> list[Tool]:
    from research_agent.tools.outside.catalogue import load_named

    return load_named(name, settings)


def _server(text: str, settings: Settings, closing: ExitStack, seconds: float) -> Origin:
    from research_agent.tools.outside.mcp_target import read_target, require_sdk

    target = read_target(text)

    def load() -> list[Tool]:
        require_sdk()
        from research_agent.tools.outside.mcp_client import load_server

        return load_server(target, settings, closing, min(seconds, settings.timeout))

    return Origin("mcp", target.label, load)
