"""The tools as a model is told of them: a line each in the prompt, and a JSON schema that holds its reply."""

import json
import re
from collections.abc import Sequence
from typing import Any

from research_agent.text.plain import language_of, shorten
from research_agent.tools.base import Tool

MAX_DESCRIPTION_CHARS = 1500
MAX_ARGUMENT_CHARS = 600
_TYPE_NAMES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


def describe_tools(tools: Sequence[Tool]) -> str:
    lines = []
    for tool in tools:
        lines.append(f"- {signature(tool)}: {shorten(' '.join(tool.description.split()), MAX_DESCRIPTION_CHARS)}")
        for name, about in tool.schema["properties"].items():
            lines += _described(name, about)
    return "\n".join(lines)


def signature(tool: Tool) -> str:
    required = tool.schema["required"]
    parameters = [
        f"{name}{'' if name in required else '?'}: {_type_name(about)}"
        for name, about in tool.schema["properties"].items()
    ]
    return f"{tool.name}({', '.join(parameters)})"


def reply_format(tools: Sequence[Tool], only_text: str = "", *, may_answer: bool = True) -> dict[str, Any]:
    """A `response_format` that allows one action on these tools, or the final answer.

    `only_text` is the task, while that is all that a name could come from.
    """
    names = {"type": "array", "items": {"type": "string"}, "maxItems": 8}
    shapes = [_shape(tool.name, given) for tool in tools if (given := _arguments(tool, only_text))]
    if may_answer or not shapes:
        shapes.append(_shape("Final Answer", {"type": "string", "minLength": 1}, saved=names, changed=names))
    return {"type": "json_schema", "json_schema": {"name": "action", "schema": {"anyOf": shapes}}}


def _arguments(tool: Tool, only_text: str) -> dict[str, Any] | None:
    """Any value but the tool's choices would be refused, so the model is not left to invent one."""
    choices = tool.choices() if tool.choices else {}
    if not all(choices.values()):
        return None
    properties = tool.schema["properties"] | {name: {"enum": list(values)} for name, values in choices.items()}
    # A small model translates or respells a Japanese name unless it is held to the letters that it was given.
    if only_text and language_of(only_text) == "ja":
        letters = "".join(dict.fromkeys(re.findall(r"\w", only_text)))
        properties |= {name: {"type": "string", "pattern": f"^[{letters} ]+$"} for name in tool.quotes}
    required = list(dict.fromkeys([*tool.schema["required"], *choices]))
    return tool.schema | {"properties": properties, "required": required, "additionalProperties": False}


def _shape(action: str, given: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {"action": {"const": action}, "action_input": given, **optional},
        "required": ["action", "action_input"],
        "additionalProperties": False,
    }


def _type_name(about: Any) -> str:
    if not isinstance(about, dict):
        return "any"
    if "anyOf" in about:
        return "|".join(_type_name(each) for each in about["anyOf"] if each != {"type": "null"})
    if "enum" in about:
        return "|".join(json.dumps(each, ensure_ascii=False) for each in about["enum"])
    if about.get("type") == "array":
        return f"list[{_type_name(about.get('items'))}]"
    if "properties" in about:
        return "{" + ", ".join(f"{name}: {_type_name(inner)}" for name, inner in about["properties"].items()) + "}"
    return _TYPE_NAMES.get(str(about.get("type")), str(about.get("type", "any")))


def _described(name: str, about: Any) -> list[str]:
    """A line for each description in a parameter's schema: its own, and those of its alternatives, items and fields."""
    if not isinstance(about, dict):
        return []
    words = shorten(" ".join(str(about.get("description") or "").split()), MAX_ARGUMENT_CHARS)
    inner = [(name, each) for key in ("anyOf", "oneOf", "allOf") for each in about.get(key) or ()]
    inner += [(f"{name}[]", about.get("items"))]
    inner += [(f"{name}.{field}", each) for field, each in (about.get("properties") or {}).items()]
    own = [f"    {name}: {words}"] if words else []
    return own + [line for each in inner for line in _described(*each)]
