"""What a small model cannot have got from the task or a result: sums done in its head, and texts that it made up.

Code may be wrong about that, so a turn is doubted once at most.
"""

import re
from collections.abc import Callable, Sequence

from research_agent.agent.replies import Answer, Decision, Malformed
from research_agent.agent.transcript import Turn
from research_agent.text.phrases import numbers_in, prose_of, quotations_in
from research_agent.text.plain import language_of, squash
from research_agent.tools.base import Effect, Tool
from research_agent.tools.toolbox import Call

_WORK_IT_OUT = "is in no result. Do the arithmetic with a tool."
_LOOK_IT_UP = "Nothing was done: that text is made up. Get the real one with a tool first."
_SHORTEST_FIGURE = 3  # digits; shorter ones number a list or count its lines
_SHORTEST_COPY = 10


def doubted(
    decision: Decision, turn: Turn, examples: Sequence[Turn], *, may_calculate: bool, may_compose: bool
) -> Decision:
    """Unless it `may_compose`, the text of a file must come from the task or a result."""
    if any(not exchange.calls for exchange in turn.exchanges):
        return decision
    known = "\n".join([turn.task, *(text for exchange in turn.exchanges for text in exchange.observations)])
    doubts: list[str | None] = []
    if isinstance(decision, Answer) and may_calculate and turn.exchanges:
        doubts = [_new_figure(decision.text, known), None if may_compose else _parroted(decision.text, turn)]
    elif isinstance(decision, list):
        doubts = [_copied(call, turn.task, known, examples) for call in decision]
        doubts += [_made_up(str(call.args.get("text", "")), turn, known) for call in decision if not may_compose]
    return Malformed(doubt) if (doubt := next(filter(None, doubts), None)) else decision


def is_doubt(correction: str) -> bool:
    return _WORK_IT_OUT in correction or _LOOK_IT_UP in correction


def remedy(turn: Turn) -> Callable[[Tool], bool] | None:
    """Which tools can settle the doubt that was just raised. Asked freely, the model would only say it again."""
    correction = "".join(last.observations[0] for last in turn.exchanges[-1:] if not last.calls)
    if _WORK_IT_OUT in correction:
        return lambda tool: tool.calculates
    return (lambda tool: tool.effect is Effect.READ) if _LOOK_IT_UP in correction else None


def _new_figure(text: str, known: str) -> str | None:
    new = sorted(each for each in {*numbers_in(text)} - {*numbers_in(known)} if len(each) >= _SHORTEST_FIGURE)
    return f"{new[0]} {_WORK_IT_OUT}" if new else None


def _made_up(text: str, turn: Turn, known: str) -> str | None:
    if turn.exchanges:
        return _new_figure(text, known) or _parroted(text, turn)
    # Japanese sets a text off by brackets. Unquoted, it is the name of what was to be fetched.
    given = "\n".join(quotations_in(turn.task)) if language_of(turn.task) == "ja" else turn.task
    return None if squash(text).strip(".。") in squash(given) else _LOOK_IT_UP


def _parroted(text: str, turn: Turn) -> str | None:
    """A result's figure is handed on as it is, though the task has one of its own that nothing has used."""
    done = "\n".join(str(each) for exchange in turn.exchanges for each in (*exchange.calls, *exchange.observations))
    unused = [number for number in numbers_in(prose_of(turn.task)) if number not in numbers_in(done)]
    is_copy = numbers_in(text) and squash(text) in squash(done) and "expression=" not in done
    return f"{unused[0]} {_WORK_IT_OUT}" if unused and is_copy else None


def _copied(call: Call, task: str, known: str, examples: Sequence[Turn]) -> str | None:
    exchanges = [exchange for example in examples for exchange in example.exchanges]
    results = [re.sub("</?data>", "", text).strip() for exchange in exchanges for text in exchange.observations]
    made_up = [text for text in results if len(text) >= _SHORTEST_COPY and text not in known]
    shown = [each.args for exchange in exchanges for each in exchange.calls if each.tool == call.tool]
    asked = sorted({*numbers_in(task)})
    for name, value in call.args.items():
        if isinstance(value, str) and any(text in value for text in made_up):
            return _LOOK_IT_UP
        if type(value) is int and asked and str(value) not in asked and any(args.get(name) == value for args in shown):
            return f"Nothing was done. Check {name}: the task says {', '.join(asked)}."
    return None
