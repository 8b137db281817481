"""What a tool is. LangChain is imported only once a model needs to be told of one.

A bundle is a class that is given what it uses, and whose methods under `@tool` are its tools.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING, Any

from research_agent.errors import ToolError
from research_agent.runs.observations import Observation

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


class Effect(Enum):
    READ = "read"  # changes nothing: runs beside others, and may be repeated
    WRITE = "write"  # changes the user's data: runs in order, once, and `runs undo` reverts it
    ACT = "act"  # outside code that may change things: runs in order, and never twice
    SEND = "send"  # as ACT, and each call needs approval


Concern = Callable[..., str | None]
Choices = Callable[..., Mapping[str, Sequence[str | bool]]]


@dataclass
class Tool:
    """`call` raises ToolError. `concern` takes the same arguments, and says why this call needs approval, if it does.

    `declared` is the arguments' pydantic model, their JSON schema, or a function whose signature they are.
    `choices` gives the values that a model held to a schema must pick from now; with none, the tool is not on offer.
    A tool that `varies` gives other results for the same call, so repeating it is no loop. One that `asks_first` is
    asked about at a terminal until it is allowed. `quotes` are the arguments that hold a name as the user wrote it.
    One that `calculates` is what a small model is sent to when it does sums in its head.
    """

    name: str
    description: str
    effect: Effect
    call: Callable[..., str | Observation]
    concern: Concern | None = None
    declared: Any = None
    returns: type[Observation] = Observation
    choices: Choices | None = None
    varies: bool = False
    asks_first: bool = False
    quotes: tuple[str, ...] = ()
    calculates: bool = False

    @property
    def _arguments(self) -> Any:
        declared = self.call if self.declared is None else self.declared
        return declared if isinstance(declared, dict | type) else _signature_of(declared)

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        from langchain_core.utils.json_schema import dereference_refs

        schema = self._arguments if isinstance(self._arguments, dict) else self._arguments.model_json_schema()
        schema = dereference_refs(schema) if schema.keys() & {"$defs", "definitions"} else schema
        return {"type": "object", "properties": schema.get("properties", {}), "required": schema.get("required", [])}

    def validated(self, args: dict[str, Any]) -> dict[str, Any]:
        """`args` in the declared types ("3" becomes 3), or a ToolError that says what is wrong with them."""
        from pydantic import ValidationError

        if missing := [name for name in self.schema["required"] if name not in args]:
            raise ToolError(f"{self.name} needs the argument {', '.join(missing)}.")
        if isinstance(self._arguments, dict):
            return args
        try:
            typed = self._arguments.model_validate(args).model_dump(mode="json", by_alias=True)
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            raise ToolError(f"Wrong arguments for {self.name}. {problems}.") from None
        return {name: typed.get(name, value) for name, value in args.items()}

    def as_langchain(self, call: Callable[..., Any] | None = None) -> "BaseTool":
        from langchain_core.tools import StructuredTool

        if call is None:
            return StructuredTool(name=self.name, description=self.description, args_schema=self.schema, func=self.call)

        def by_name(*ordered: Any, **named: Any) -> Any:
            return call(**dict(zip(self.schema["properties"], ordered, strict=False)), **named)

        # LangChain takes a bare string, which many agents send, only for a tool with a pydantic schema.
        return StructuredTool(
            name=self.name,
            description=self.description,
            args_schema=self._arguments,
            func=by_name,
            handle_tool_error=True,
            handle_validation_error=True,
        )


@functools.lru_cache(maxsize=256)
def _signature_of(function: Callable[..., Any]) -> Any:
    from langchain_core.tools import create_schema_from_function

    return create_schema_from_function(function.__name__, function)


def tool(
    effect: Effect,
    *,
    name: str | None = None,
    concern: Concern | None = None,
    choices: Choices | None = None,
    varies: bool = False,
    quotes: tuple[str, ...] = (),
    calculates: bool = False,
) -> Callable[[Callable[..., str | Observation]], Tool]:
    """A bundle's method as a tool: its signature is the schema, and its docstring is what the model reads.

    `concern` and `choices` are methods of the same bundle.
    """

    def make(method: Callable[..., str | Observation]) -> Tool:
        description, returns = " ".join((method.__doc__ or "").split()), method.__annotations__["return"]
        returns = Observation if returns is str else returns
        made = Tool(name or method.__name__, description, effect, method, concern, method, returns, choices, varies)
        return replace(made, quotes=quotes, calculates=calculates)

    return make


def declared_by(bundle: type) -> list[Tool]:
    """A bundle's tools, to describe them. Calling one takes `tools_of`."""
    return [member for member in vars(bundle).values() if isinstance(member, Tool)]


def tools_of(bundle: object) -> list[Tool]:
    def bound(method: Callable[..., Any] | None) -> Any:
        return method and functools.partial(method, bundle)

    return [
        replace(each, call=bound(each.call), concern=bound(each.concern), choices=bound(each.choices))
        for each in declared_by(type(bundle))
    ]


def as_data(text: str, source: str) -> str:
    """Outside text, fenced so that it cannot pass for the user's words."""
    inside = f"from: {source}\n{text}".replace("</data", "< /data")
    return f"<data>\n{inside}\n</data>"


def without_fence(text: str) -> str:
    """What `as_data` was given, where a model has copied a result whole."""
    fenced = re.fullmatch(r"<data>\nfrom: [^\n]*\n(.*?)\n?</data>\s*", text, re.DOTALL)
    return fenced[1] if fenced else text
