"""What has been said and done, and how it is cut down to fit a prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from research_agent.agent.declaration import Declaration
from research_agent.models.pricing import estimate_tokens
from research_agent.text.plain import shorten
from research_agent.tools.toolbox import Call

SHRUNK_CHARS = 200
_MESSAGE_TOKENS = 15


@dataclass(frozen=True)
class Exchange:
    """One reply and what came of it. With no `calls`, `said` is a reply that got one correction back.

    `extras` are a provider's own fields, such as a thought signature, which it wants back with its tool calls.
    """

    calls: list[Call]
    observations: list[str]
    said: str = ""
    extras: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Turn:
    """A task and its exchanges; the turn under way has no `answer` yet. `did` is what it really saved and changed."""

    task: str
    exchanges: list[Exchange]
    answer: str | None = None
    did: Declaration | None = None
    extras: dict[str, Any] = field(default_factory=dict)  # as an exchange's, for the answer


def fit(turns: Sequence[Turn], tokens: int) -> list[Turn]:
    """The turns within `tokens`. Nothing changes until they are over it, so providers' prompt caches keep working."""
    fitted = [replace(turn, exchanges=list(turn.exchanges)) for turn in turns]
    cuts = _cuts(fitted)
    while size_of(fitted) > tokens and next(cuts, False):
        pass
    return fitted


def size_of(turns: Sequence[Turn]) -> int:
    texts = [text for turn in turns for text in (turn.task, turn.answer or "")]
    for exchange in (exchange for turn in turns for exchange in turn.exchanges):
        texts += [exchange.said, *map(str, exchange.calls), *exchange.observations]
    return sum(estimate_tokens(text) + _MESSAGE_TOKENS for text in texts if text)


def shrunk(exchange: Exchange, chars: int) -> Exchange:
    def cut(value: Any) -> Any:
        if not isinstance(value, str) or len(value) <= chars:
            return value
        return shorten(value, chars) + "\n</data>" * value.startswith("<data>")

    calls = [replace(call, args={name: cut(value) for name, value in call.args.items()}) for call in exchange.calls]
    return replace(exchange, calls=calls, observations=list(map(cut, exchange.observations)), said=cut(exchange.said))


def _cuts(turns: list[Turn]) -> Iterator[bool]:
    """Cut `turns` in place, a little with each step, from what matters least to what matters most."""
    current = turns[-1].exchanges
    places = [(turn.exchanges, index) for turn in turns for index in range(len(turn.exchanges))]
    for exchanges, index in places[:-1]:
        exchanges[index] = shrunk(exchanges[index], SHRUNK_CHARS)
        yield True
    while len(turns) > 2:
        del turns[0]
        yield True
    while len(current) > 4:
        del current[0]
        yield True
    for exchanges, index in [(turn.exchanges, -1) for turn in turns if turn.exchanges][-1:]:
        chars = max(map(len, [exchanges[index].said, *exchanges[index].observations]))
        while (chars := chars * 3 // 4) > SHRUNK_CHARS:
            exchanges[index] = shrunk(exchanges[index], chars)
            yield True
    del turns[:-1]
    yield True
    del current[:-1]
    yield True
