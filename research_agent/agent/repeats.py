"""Noticing a model that goes round in circles."""

import re
import unicodedata
from collections.abc import Sequence

from research_agent.agent.transcript import Exchange, Turn
from research_agent.tools.toolbox import Call

MAX_SAME_RESULT = 3
MAX_SAME_CALL_IN_A_ROW = 5
REMINDER = "\nYou have already done this. Do the next step, or give your final answer."
_TIMES = re.compile(r"(\d{1,3})\s*(?:個|回|つ|times|random|numbers)")


def same_calls(one: Sequence[Call], other: Sequence[Call]) -> bool:
    return [(call.tool, call.args) for call in one] == [(call.tool, call.args) for call in other]


def results(exchange: Exchange) -> list[str]:
    """The observations as the tools gave them."""
    return [text.removesuffix(REMINDER) for text in exchange.observations]


def times_seen(exchange: Exchange, among: Sequence[Exchange]) -> int:
    return sum(same_calls(each.calls, exchange.calls) and results(each) == results(exchange) for each in among)


def is_stuck(turn: Turn) -> bool:
    last = turn.exchanges[-1]
    # 「サイコロを10回」 asks for repeats, and dice repeat their results too.
    counts = _TIMES.findall(unicodedata.normalize("NFKC", turn.task)) if last.calls[0].tool == "Random" else []
    allowed = max(map(int, counts), default=0) + 2
    run_length = max(MAX_SAME_CALL_IN_A_ROW, allowed)
    in_a_row = sum(same_calls(each.calls, last.calls) for each in turn.exchanges[-run_length:])
    return in_a_row >= run_length or times_seen(last, turn.exchanges) >= max(MAX_SAME_RESULT, allowed)
