"""The tools as a model is told of them: a line each in the prompt, and a JSON schema that holds its reply."""

import json
from collections.abc import Sequence
from typing import Any

from research_agent.text.plain import shorten
from research_agent.tools.base import Tool

MAX_DESCRIPTION_CHARS = 600
_TYPE_NAMES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


def describe_tools(tools: Sequence[Tool]) -> str:
    return "\n".join(
        f"- {signature(tool)}: {shorten(' '.join(tool.description.split()), MAX_DESCRIPTION_CHARS)}" for tool in tools
    )


def signature(tool: Tool) -> str:
    required = tool.schema["required"]
    parameters = [
        f"{name}{'' if name in required else '?'}: {_type_name(about)}"
        for name, about in tool.schema["properties"].items()
    ]
    return f"{tool.name}({', '.join(parameters)})"


def reply_format(tools: Sequence[Tool], fetched_ids: Sequence[str]) -> dict[str, Any]:
    """A `response_format` that allows one action on these tools, or the final answer."""
    choices: dict[str, Any] = {tool.name: tool.schema | {"additionalProperties": False} for tool in tools}
    # An update to any other id would be refused, so the model is not left to invent one.
    if (update := choices.pop("mark_as_used", None)) and fetched_ids:
        choices["mark_as_used"] = update | {"properties": update["properties"] | {"id": {"enum": list(fetched_ids)}}}
    choices["Final Answer"] = {"type": "string"}
    shapes = [
        {
            "type": "object",
            "properties": {"action": {"const": name}, "action_input": given},
            "required": ["action", "action_input"],
            "additionalProperties": False,
        }
        for name, given in choices.items()
    ]
    return {"type": "json_schema", "json_schema": {"name": "action", "schema": {"anyOf": shapes}}}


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
