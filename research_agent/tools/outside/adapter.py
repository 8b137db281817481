"""Outside code as one of our tools: its failures are observations, and its results are data."""

import asyncio
import functools
import json
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from research_agent.errors import BudgetError, ToolError, UserError
from research_agent.i18n import tr
from research_agent.runs.observations import Observation
from research_agent.text.plain import printable, shorten
from research_agent.text.urls import find_urls
from research_agent.tools.base import Effect, Tool, as_data
from research_agent.tools.outside.stdout import diverted

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

PART_CHARS = 4000
MAX_RESULT_CHARS = 2_000_000
KEPT_RESULTS = 8
MAX_ERROR_CHARS = 500
Redact = Callable[[str], str]
_PART = re.compile(rf".{{1,{PART_CHARS}}}\Z|.{{{PART_CHARS * 3 // 4},{PART_CHARS - 1}}}\n|.{{{PART_CHARS}}}", re.DOTALL)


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


class OutsideTool(Tool):
    """It takes one more argument than was declared: which part of a long result to give."""

    @functools.cached_property
    def part_name(self) -> str:
        return "result_part" if "part" in self._declared.schema["properties"] else "part"

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        declared = self._declared.schema
        return declared | {"properties": declared["properties"] | {self.part_name: {"type": "integer"}}}

    def validated(self, args: dict[str, Any]) -> dict[str, Any]:
        own = self._declared.validated({name: value for name, value in args.items() if name != self.part_name})
        part = str(args.get(self.part_name))
        return own | {self.part_name: int(part)} if re.fullmatch("[1-9][0-9]{0,8}", part) else own

    @functools.cached_property
    def _declared(self) -> Tool:
        return Tool(self.name, self.description, self.effect, self.call, declared=self.declared)


def adapted(tool: Tool, redact: Redact, *, private: bool) -> Tool:
    """`tool.call` is the outside code, which may return or raise anything."""
    long_results: dict[str, str] = {}

    def run(**args: Any) -> Observation:
        part = args.pop(outside.part_name, 1)
        asked = json.dumps(args, ensure_ascii=False, sort_keys=True, default=str)
        if part == 1 or (text := long_results.get(asked)) is None:
            if part > 1 and tool.effect is not Effect.READ:
                raise ToolError(f"No long result of {tool.name} is kept for these arguments, and it was not run.")
            text = _result_of(tool, args, redact)
            long_results.pop(asked, None)
            if len(text) > PART_CHARS:
                long_results[asked] = text
                for oldest in list(long_results)[:-KEPT_RESULTS]:
                    long_results.pop(oldest, None)
        shown, how_to_go_on = _part_of(text, part, outside.part_name)
        # A tool may echo its arguments, which must not turn an address that the model made up into a found one.
        links = [] if private or "://" in asked else list(find_urls(shown))
        return Observation(as_data(shown, tool.name) + how_to_go_on, links=links, private=private)

    outside = OutsideTool(
        tool.name, tool.description, tool.effect, run, declared=tool.declared, asks_first=tool.asks_first
    )
    _ = outside.schema  # a schema that JSON cannot express fails now, not in the middle of a run
    return outside


def _result_of(tool: Tool, args: dict[str, Any], redact: Redact) -> str:
    try:
        text = _as_text(tool.call(**args))
    except (BudgetError, UserError):  # from a model call that the tool made through the run
        raise
    except (Exception, SystemExit) as error:
        raise ToolError(tr("{tool} failed: {reason}", tool=tool.name, reason=explain(error, redact))) from error
    # Keys go first: one that was cut in two would no longer be found.
    kept = printable(redact(text[: MAX_RESULT_CHARS + PART_CHARS]))[:MAX_RESULT_CHARS]
    return kept if len(text) <= MAX_RESULT_CHARS else f"{kept}\n(Of {len(text):,} characters, the rest is left out.)"


def _part_of(text: str, part: int, part_name: str) -> tuple[str, str]:
    """That part, which ends with a line where it can, and how to read on."""
    parts = _PART.findall(text) or [""]
    if part > len(parts):
        raise ToolError(f"There is no part {part}; the result has {len(parts)}.")
    more = f"\nThis is part {part} of {len(parts)}. To read on, repeat the call with {part_name}={part + 1}."
    return parts[part - 1], more if part < len(parts) else ""


def from_langchain(tool: "BaseTool", effect: Effect, redact: Redact, *, private: bool) -> Tool:
    def call(**args: Any) -> Any:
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
    description = " ".join(tool.description.split())
    return adapted(Tool(tool.name, description, effect, call, declared=declared), redact, private=private)


def _as_text(value: Any) -> str:
    from pydantic_core import to_jsonable_python

    if value is None or isinstance(value, str):
        return value or "(no output)"
    return json.dumps(to_jsonable_python(value, fallback=str), ensure_ascii=False)
