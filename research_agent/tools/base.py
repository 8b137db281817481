"""What a tool is. LangChain is imported only once a model needs to be told of one."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

from research_agent.errors import ToolError
from research_agent.types import Claim, Evidence, Skipped, Source

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


class Effect(Enum):
    READ = "read"  # changes nothing: runs beside others, and may be repeated
    WRITE = "write"  # changes the user's data: runs in order, once, and `runs undo` reverts it
    ACT = "act"  # outside code that may change things: runs in order, and never twice
    SEND = "send"  # as ACT, and each call needs approval


@dataclass(frozen=True)
class Observation:
    """A tool's result: `text` for the model, and the rest for the guards and the receipt."""

    text: str
    sources: list[Source] = field(default_factory=list)
    links: list[str] = field(default_factory=list)  # addresses that a search or a page supplied
    private: bool = False  # holds the user's own data
    stock: dict[str, int] = field(default_factory=dict)  # pantry amounts, by id, as the model now knows them
    evidence: list[Evidence] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    answer: str | None = None  # fit to show to the user as it stands
    partial: bool = False  # did not find what was asked
    cut_short: str | None = None  # the budget that ended it; a resumed run does it again


Concern = Callable[..., str | None]


def _no_concern(**args: Any) -> None:
    return None


@dataclass
class Tool:
    """`call` raises ToolError. `concern` takes the same arguments, and says why this call needs approval, if it does.

    `declared` is a pydantic model or JSON schema of the arguments; without one, it is the signature of `call`.
    """

    name: str
    description: str
    effect: Effect
    call: Callable[..., str | Observation]
    concern: Concern = _no_concern
    declared: Any = None

    @functools.cached_property
    def _arguments(self) -> Any:
        from langchain_core.tools import create_schema_from_function

        return create_schema_from_function(self.name, self.call) if self.declared is None else self.declared

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        from langchain_core.utils.json_schema import dereference_refs

        schema = self._arguments if isinstance(self._arguments, dict) else self._arguments.model_json_schema()
        schema = dereference_refs(schema) if "$defs" in schema else schema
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


def tool(
    effect: Effect, *, name: str | None = None, concern: Concern = _no_concern
) -> Callable[[Callable[..., str | Observation]], Tool]:
    """A typed function as a tool: its signature is the schema, and its docstring is what the model reads."""

    def make(function: Callable[..., str | Observation]) -> Tool:
        return Tool(name or function.__name__, " ".join((function.__doc__ or "").split()), effect, function, concern)

    return make


def as_data(text: str, source: str) -> str:
    """Outside text, fenced so that it cannot pass for the user's words."""
    inside = f"from: {source}\n{text}".replace("</data", "< /data")
    return f"<data>\n{inside}\n</data>"


def numbered(pages: Sequence[tuple[str, str]]) -> list[Source]:
    return [Source(n, url, title) for n, (url, title) in enumerate(pages, 1)]
