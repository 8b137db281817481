"""Fitting the tool name and input that a model sent to a real tool's parameters."""

import re
from collections.abc import Mapping
from typing import Any

from research_agent.agent.loose_json import CutOffError, NotJSONError, read_whole
from research_agent.errors import ToolError
from research_agent.tools.base import Effect, Tool
from research_agent.tools.toolbox import Call

_SYNONYMS = {
    "file_path": ("path", "file", "filename"),
    "text": ("content", "contents", "body"),
    "min_number": ("min", "minimum", "minvalue"),
    "max_number": ("max", "maximum", "maxvalue"),
}


def plain_name(name: str) -> str:
    """A name without the case, spacing and decoration that models vary."""
    return re.sub(r"[\W_]", "", name.casefold().removeprefix("functions.").removeprefix("tools."))


def fit_call(name: str, given: Any, tools: Mapping[str, Tool]) -> Call:
    """The call that was meant, or a ToolError that tells the model what to correct."""
    tool = tools.get(name) or next((tools[known] for known in tools if plain_name(known) == plain_name(name)), None)
    if tool is None:
        raise ToolError(f"There is no tool {name[:60]!r}. The tools are: {', '.join(tools)}.")
    parameters = tool.schema["properties"]
    args = _named(given, tool)
    for key, value in args.items():
        kind = parameters.get(key, {}).get("type")
        if kind == "array" and isinstance(value, str):
            args[key] = [value] if value else []
        elif kind == "string" and isinstance(value, int | float) and not isinstance(value, bool):
            args[key] = str(value)
    required = tool.schema["required"]
    return Call(tool.name, tool.validated({k: v for k, v in args.items() if v is not None or k in required}))


def _named(given: Any, tool: Tool) -> dict[str, Any]:
    parameters, required = list(tool.schema["properties"]), tool.schema["required"]
    if isinstance(given, str) and given.lstrip().startswith(("{", '["', "['", "[]")):
        try:
            given = read_whole(given)
        except NotJSONError as error:
            if isinstance(error, CutOffError) or re.match(r"""\s*\{\s*["']""", given):
                raise
    if isinstance(given, dict):
        return _renamed(given, tool)
    if not parameters or given in (None, "", ()) or (given in ("None", "N/A") and not required):
        return {}
    if isinstance(given, tuple) and len(given) <= len(parameters):
        return dict(zip(parameters, given, strict=False))
    if len(required) > 1:
        raise ToolError(f"{tool.name} needs a JSON object with {', '.join(required)}.")
    first = (required or parameters)[0]
    if isinstance(given, list) and len(given) == 1 and tool.schema["properties"][first].get("type") != "array":
        return _named(given[0], tool)
    return {first: given}


def _renamed(given: dict[str, Any], tool: Tool) -> dict[str, Any]:
    parameters, required = tool.schema["properties"], tool.schema["required"]
    spellings = {spelt: name for name in parameters for spelt in _SYNONYMS.get(name, ())}
    spellings |= {plain_name(name): name for name in parameters}
    args, unknown = {}, {}
    for key, value in given.items():
        name = key if key in parameters else spellings.get(plain_name(key))
        if name is None or name in args:
            unknown[key] = value
        else:
            args[name] = value
    if not args and len(unknown) == 1:
        (value,) = unknown.values()
        if isinstance(value, dict) and set(value) <= set(parameters):  # wrapped once too often
            return _renamed(value, tool)
        if len(required) == 1 and tool.schema["properties"][required[0]].get("type") != "integer":
            return {required[0]: value}
    # A stray "num_results" does no harm to a search; a stray "mode" or "upper" changes what was meant.
    harmless = tool.effect is Effect.READ and set(parameters) - {"part"} <= set(args)
    if unknown and not harmless:
        raise ToolError(f"{tool.name} has no argument {', '.join(unknown)}. It takes: {', '.join(parameters)}.")
    return args
