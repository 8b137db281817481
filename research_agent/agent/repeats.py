"""Noticing a model that goes round in circles."""

from collections.abc import Mapping, Sequence

from research_agent.agent.transcript import Exchange, Turn
from research_agent.tools.base import Tool
from research_agent.tools.toolbox import Call

MAX_SAME_RESULT = 3
MAX_SAME_CALL_IN_A_ROW = 5
_REMINDER = "\nYou have already done this"


def same_calls(one: Sequence[Call], other: Sequence[Call]) -> bool:
    return [(call.tool, call.args) for call in one] == [(call.tool, call.args) for call in other]


def results(exchange: Exchange) -> list[str]:
    """The observations as the tools gave them."""
    return [text.partition(_REMINDER)[0] for text in exchange.observations]


def reminder(exchange: Exchange, earlier: Sequence[Exchange], tools: Mapping[str, Tool]) -> str:
    if not _varies(exchange, tools):
        return f"{_REMINDER}. Do the next step, or give your final answer." * bool(_times_seen(exchange, earlier))
    times = 1 + sum(same_calls(each.calls, exchange.calls) for each in earlier)
    return f"{_REMINDER} {times} times. If the task needs no more, do the next step." * (times > 1)


def worn_out(turn: Turn, tools: Mapping[str, Tool]) -> set[str]:
    """The tools of the last call, if it was made before: asked again, a small model would make it once more."""
    *earlier, last = turn.exchanges or [Exchange([], [])]
    is_repeat = _times_seen(last, earlier) and not _varies(last, tools)
    return {call.tool for call in last.calls} if is_repeat else set()


def is_stuck(turn: Turn, tools: Mapping[str, Tool]) -> bool:
    """A task may ask for ten throws of a die, so only the limit on steps ends the repeats of a tool that varies."""
    last = turn.exchanges[-1]
    in_a_row = sum(same_calls(each.calls, last.calls) for each in turn.exchanges[-MAX_SAME_CALL_IN_A_ROW:])
    repeats = in_a_row >= MAX_SAME_CALL_IN_A_ROW or _times_seen(last, turn.exchanges) >= MAX_SAME_RESULT
    return repeats and not _varies(last, tools)


def _varies(exchange: Exchange, tools: Mapping[str, Tool]) -> bool:
    succeeded = not any(text.startswith("Error: ") for text in exchange.observations)
    return succeeded and all(tools[call.tool].varies for call in exchange.calls)


def _times_seen(exchange: Exchange, among: Sequence[Exchange]) -> int:
    return sum(same_calls(each.calls, exchange.calls) and results(each) == results(exchange) for each in among)
