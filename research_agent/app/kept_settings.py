"""The settings that a run keeps from its start. Keys and addresses are never among them: those are always today's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.models.failures import set_up_a_model
from research_agent.runs.journal import RunEntry
from research_agent.settings import Settings, load_settings

_MEANS = ("model", "agent", "tools", "tools_dir", "mcp", "docs", "web", "yes", "no_model")
_LIMITS = ("effort", "context_tokens", "price", "max_steps", "timeout", "max_cost")
_CREDENTIAL = re.compile(
    r"(?<=://)[^/\s@]+(?=@)"  # user:password@
    r"|(?<=\?)\S+"  # a query
    r"|(?<![\w-])\w+=(?!\$)\S+"  # a variable, unless its value comes from the environment
    r"|(?:\bbearer |(?:key|token|secret|passw(?:or)?d|auth\w{0,9})[=: ] ?(?:bearer )?)\S+"
    r"|(?=[a-z]{0,40}\d)[a-z\d]{20,}|[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}",  # a token, in a path or bare
    re.IGNORECASE,
)


def kept_settings(settings: Settings) -> dict[str, Any]:
    kept = {name: getattr(settings, name) for name in (*_MEANS, *_LIMITS)}
    kept |= {"no_model": not settings.has_model, "mcp": [_masked(server, settings) for server in settings.mcp]}
    kept = {name: list(value) if isinstance(value, tuple) else value for name, value in kept.items()}
    return kept | {"output_dir": str(settings.output_dir.absolute())}


def has_same_means(entry: RunEntry, settings: Settings) -> bool:
    """Whether the run had the model, tools and sources that `settings` give."""
    now = kept_settings(settings)
    return all(entry.options["settings"].get(name) == now[name] for name in _MEANS)


def restored_settings(entry: RunEntry, home: Path, mcp: Sequence[str], budgets: dict[str, Any]) -> Settings:
    """`mcp` supplies the servers whose credentials were not stored."""
    kept = entry.options["settings"] | {name: value for name, value in budgets.items() if value is not None}
    settings = load_settings(**kept, home=home)
    if not kept["no_model"] and not settings.has_model:
        raise SetupError(tr("This run used a model, and none is set up."), next_step=set_up_a_model())
    offered = {_masked(server, settings): server for server in (*load_settings().mcp, *mcp)}
    for server in settings.mcp:
        if "[key]" in server and server not in offered:
            raise SetupError(
                tr("This run used the MCP server {server}, whose credentials were not stored.", server=server),
                next_step=tr("Give the same --mcp again."),
            )
    return replace(settings, mcp=tuple(offered.get(server, server) for server in settings.mcp))


def _masked(server: str, settings: Settings) -> str:
    return _CREDENTIAL.sub("[key]", settings.redact(server))
