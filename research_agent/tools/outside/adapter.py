"""Outside code as one of our tools: its failures are observations, and its results are data."""

import asyncio
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from research_agent.errors import BudgetError, ToolError, UserError
from research_agent.runs.observations import Observation
from research_agent.text.plain import printable, shorten
from research_agent.text.urls import find_urls
from research_agent.tools.base import Effect, Tool, as_data
from research_agent.tools.outside.stdout import diverted

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

MAX_RESULT_CHARS = 4000
MAX_ERROR_CHARS = 500
Redact = Callable[[str], str]


def hiding(redact: Redact, secrets: Sequence[str]) -> Redact:
    """`redact`, extended to the keys that were handed to an outside tool."""

    def hide(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, "[key]") if len(secret) >= 8 else text
        return redact(text)

    return hide


def explain(error: BaseException, redact: Redact) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    said = str(error) if isinstance(error, ToolError) else f"{type(error).__name__}: {error}".rstrip(": ")
    return shorten(" ".join(printable(redact(said)).split()), MAX_ERROR_CHARS)


def guarded(name: str, call: Callable[[dict[str, Any]], Any], redact: Redact, *, private: bool) -> Callable[..., Any]:
    def run(**args: Any) -> Observation:
        try:
            text = _as_text(call(args))
        except (BudgetError, UserError):  # from a model call that the tool made through the run
            raise
        except (Exception, SystemExit) as error:
            raise ToolError(f"{name} failed: {explain(error, redact)}") from error
        # Keys go first: one that was cut in two would no longer be found.
        shown = printable(redact(text[: 2 * MAX_RESULT_CHARS]))[:MAX_RESULT_CHARS]
        cut = f"\nThe result has {len(text):,} characters; the rest is left out." if text[MAX_RESULT_CHARS:] else ""
        # A tool may echo its arguments, which must not turn an address that the model made up into a found one.
        asked = _as_text(args)
        links = [] if private or "://" in asked else list(find_urls(shown))
        return Observation(as_data(shown, name) + cut, links=links, private=private)

    return run


def from_langchain(tool: "BaseTool", effect: Effect, redact: Redact, *, private: bool) -> Tool:
    def call(args: dict[str, Any]) -> Any:
        with diverted():
            try:
                return tool.invoke(args)
            except NotImplementedError:
                if not getattr(tool, "coroutine", True):
                    raise
                return asyncio.run(tool.ainvoke(args))

    declared: Any = tool.tool_call_schema
    if tool.args_schema is None and list(tool.args) == ["tool_input"]:  # the old kind, which takes one string
        declared = {"properties": tool.args, "required": ["tool_input"]}
    run = guarded(tool.name, call, redact, private=private)
    adapted = Tool(tool.name, " ".join(tool.description.split()), effect, run, declared=declared)
    _ = adapted.schema  # a type that JSON cannot express fails now, not in the middle of a run
    return adapted


def _as_text(value: Any) -> str:
    from pydantic_core import to_jsonable_python

    if value is None or isinstance(value, str):
        return value or "(no output)"
    return json.dumps(to_jsonable_python(value, fallback=str), ensure_ascii=False)
