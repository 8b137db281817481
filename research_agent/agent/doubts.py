"""What a small model cannot have got from the task or a result: sums done in its head, and copies of the examples.

Code may be wrong about that, so a turn is doubted once at most.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence

from research_agent.agent.replies import Answer, Decision, Malformed
from research_agent.agent.transcript import Turn
from research_agent.tools.base import Effect, Tool
from research_agent.tools.toolbox import Call

_WORK_IT_OUT = "is in no result. Do the arithmetic with a tool."
_LOOK_IT_UP = "Nothing was done: that text is from an example. Get the real one with a tool first."
_SHORTEST_FIGURE = 3  # digits; shorter ones number a list or count its lines
_SHORTEST_COPY = 10


def doubted(decision: Decision, turn: Turn, examples: Sequence[Turn], *, may_calculate: bool) -> Decision:
    if any(not exchange.calls for exchange in turn.exchanges):
        return decision
    known = "\n".join([turn.task, *(text for exchange in turn.exchanges for text in exchange.observations)])
    doubt = None
    if isinstance(decision, Answer) and may_calculate and turn.exchanges:
        new = sorted(each for each in _figures(decision.text) - _figures(known) if len(each) >= _SHORTEST_FIGURE)
        doubt = f"{new[0]} {_WORK_IT_OUT}" if new else None
    elif isinstance(decision, list):
        doubt = next(filter(None, (_copied(call, turn.task, known, examples) for call in decision)), None)
    return Malformed(doubt) if doubt else decision


def remedy(turn: Turn) -> Callable[[Tool], bool] | None:
    """Which tools can settle the doubt that was just raised. Asked freely, the model would only say it again."""
    correction = "".join(last.observations[0] for last in turn.exchanges[-1:] if not last.calls)
    if _WORK_IT_OUT in correction:
        return lambda tool: tool.calculates
    return (lambda tool: tool.effect is Effect.READ) if _LOOK_IT_UP in correction else None


def _copied(call: Call, task: str, known: str, examples: Sequence[Turn]) -> str | None:
    exchanges = [exchange for example in examples for exchange in example.exchanges]
    results = [re.sub("</?data>", "", text).strip() for exchange in exchanges for text in exchange.observations]
    made_up = [text for text in results if len(text) >= _SHORTEST_COPY and text not in known]
    shown = [each.args for exchange in exchanges for each in exchange.calls if each.tool == call.tool]
    asked = sorted(_figures(task))
    for name, value in call.args.items():
        if isinstance(value, str) and any(text in value for text in made_up):
            return _LOOK_IT_UP
        if type(value) is int and asked and str(value) not in asked and any(args.get(name) == value for args in shown):
            return f"Nothing was done. Check {name}: the task says {', '.join(asked)}."
    return None


def _figures(text: str) -> set[str]:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text))
    return set(re.findall(r"\d+(?:\.\d+)?", text))
