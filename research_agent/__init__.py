"""A command line agent that looks things up and writes them down.

The names in `__all__` are the public API. Every submodule is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from research_agent.app.api import ResearchAgent
    from research_agent.errors import UserError
    from research_agent.types import Claim, Result

__all__ = ["Claim", "ResearchAgent", "Result", "UserError"]
_HOMES = {"Claim": "types", "ResearchAgent": "app.api", "Result": "types", "UserError": "errors"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
