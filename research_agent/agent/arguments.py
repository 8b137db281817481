"""Fitting the tool name and input that a model sent to a real tool's parameters."""

import re
from collections.abc import Mapping
from typing import Any

from research_agent.errors import ToolError
from research_agent.text.loose_json import CutOffError, NotJSONError, read_whole
from research_agent.tools.base import Effect, Tool
from research_agent.tools.toolbox import Call

_SYNONYMS = {
    "file_path": ("path", "file", "filename"),
    "text": ("content", "contents", "body"),
    "min_number": ("min", "minimum", "minvalue"),
    "max_number": ("max", "maximum", "maxvalue"),
    "query": ("q", "searchquery", "searchterm", "keyword", "keywords", "question"),
    "question": ("query", "topic"),
    "url": ("uri", "link"),
    "expression": ("expr", "formula"),
    "place": ("location", "city", "area"),
}
# What models call the input of a tool that needs just one.
_ANY_INPUT = ("input", "toolinput", "actioninput", "arg", "arg1", "value", "query", "text", "title", "name")
_BEGINS_JSON = re.compile(r"""\s*(?:\{|\[\s*["'\]{])""")
_BEGINS_OBJECT = re.compile(r"""\s*\{\s*["']""")
_NAMED_VALUE = re.compile(r"""\s*["']?(?P<name>\w{1,40})["']? ?[=:]\s*(?P<value>.*)""", re.DOTALL)


def plain_name(name: str) -> str:
    """A name without the case, spacing and decoration that models vary."""
    return re.sub(r"[\W_]", "", name.casefold().removeprefix("functions.").removeprefix("tools."))


def find_tool(name: str, tools: Mapping[str, Tool]) -> Tool | None:
    plain = plain_name(name)
    return tools.get(name) or next((tool for known, tool in tools.items() if plain_name(known) == plain), None)


def fit_call(name: str, given: Any, tools: Mapping[str, Tool]) -> Call:
    """The call that was meant, or a ToolError that tells the model what to correct."""
    tool = find_tool(name, tools)
    if tool is None:
        raise ToolError(f"There is no tool {name[:60]!r}. The tools are: {', '.join(tools)}.")
    parameters, required = tool.schema["properties"], tool.schema["required"]
    args = {
        key: _as_kind(value, parameters.get(key, {}).get("type"))
        for key, value in _by_parameter(given, tool).items()
        if value is not None or key in required
    }
    return Call(tool.name, tool.validated(args))


def _as_kind(value: Any, kind: str | None) -> Any:
    """The two harmless conversions that pydantic does not make."""
    if kind == "array" and isinstance(value, str):
        return [value] if value else []
    if kind == "string" and isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    return value


def _by_parameter(given: Any, tool: Tool) -> dict[str, Any]:
    """`given` is an object, a tuple of values in order, or the value of the only parameter that needs one."""
    parameters, required = tool.schema["properties"], tool.schema["required"]
    if isinstance(given, str):
        given = _unpacked(given, tool)
    if isinstance(given, dict):
        return _renamed(given, tool)
    if not parameters or given in (None, "", ()) or (given in ("None", "N/A") and not required):
        return {}
    if isinstance(given, tuple) and len(given) <= len(parameters):
        return dict(zip(parameters, given, strict=False))
    first = next(iter(required or parameters))
    if isinstance(given, list) and len(given) == 1 and parameters[first].get("type") != "array":
        return _by_parameter(given[0], tool)
    if len(required) > 1:
        raise ToolError(f"{tool.name} needs a JSON object with {', '.join(required)}.")
    return {first: given}


def _unpacked(text: str, tool: Tool) -> Any:
    """The arguments in a string that holds JSON or `name=value` pairs; any other string as it is."""
    if _BEGINS_JSON.match(text):
        try:
            return read_whole(text)
        except NotJSONError as error:
            if isinstance(error, CutOffError) or _BEGINS_OBJECT.match(text):
                raise
    pair = _NAMED_VALUE.match(text)
    if not pair or pair["name"] not in tool.schema["properties"]:
        return text
    try:
        return read_whole(f"{{{text}\n}}")
    except NotJSONError:
        if not pair["value"] or pair["value"][0] in "\"'" or "\n" in pair["value"]:
            raise
        return {pair["name"]: pair["value"].strip()}


def _renamed(given: dict[str, Any], tool: Tool) -> dict[str, Any]:
    parameters, required = tool.schema["properties"], tool.schema["required"]
    # LangChain's stand-in name for a tool's one string
    if parameters.keys() - {"part"} == {"tool_input"} and len(given.keys() - {"part"}) == 1:
        return {name if name == "part" else "tool_input": value for name, value in given.items()}
    spellings = dict.fromkeys(_ANY_INPUT, required[0]) if len(required) == len(given) == 1 else {}
    spellings |= {spelt: name for name in parameters for spelt in _SYNONYMS.get(name, ())}
    spellings |= {plain_name(name): name for name in parameters}
    if len(given) == 1 and not given.keys() & parameters.keys():
        (inner,) = given.values()
        if isinstance(inner, dict) and inner and inner.keys() <= parameters.keys():  # wrapped once too often
            return inner
    args = {key: value for key, value in given.items() if key in parameters}
    unknown = []
    for key in (key for key in given if key not in parameters):
        name = spellings.get(plain_name(key))
        if name is None or name in args:
            unknown.append(key[:40])
        else:
            args[name] = given[key]
    # A stray "num_results" does no harm to a search; a stray "mode" or "upper" changes what was meant.
    harmless = tool.effect is Effect.READ and parameters.keys() - {"part"} <= args.keys()
    if unknown and not harmless:
        raise ToolError(f"{tool.name} has no argument {', '.join(unknown[:5])}. It takes: {', '.join(parameters)}.")
    return args
