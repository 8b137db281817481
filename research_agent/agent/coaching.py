"""Notes that keep a small model on its task. They come last, so that the server's cache of the prompt's start holds."""

from collections.abc import Sequence
from dataclasses import replace

from research_agent.agent.transcript import Turn

# Left to itself, it goes on as some worked example did. Given the task again, it would answer with that.
_STOP_WHEN_DONE = "\n\n(Take the next step that the user asked for. If there is none, tell them the result.)"


def coached(turn: Turn, existing: Sequence[str]) -> Turn:
    """`existing` are the saved files that the task names."""
    if not turn.exchanges:
        # Only at first: told so after it has read a file, the model would read it again.
        notes = [f"({name} is a saved file. You do not know what is in it until you read it.)" for name in existing]
        return replace(turn, task="\n".join([turn.task, *notes]))
    *earlier, last = turn.exchanges
    if not last.calls:
        return turn
    observations = [*last.observations[:-1], last.observations[-1] + _STOP_WHEN_DONE]
    return replace(turn, exchanges=[*earlier, replace(last, observations=observations)])
