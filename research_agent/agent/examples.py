"""Worked examples for local models, which copy a conversation far better than they follow instructions."""

import json
import math
from collections.abc import Collection
from importlib import resources

from research_agent.agent.declaration import Declaration
from research_agent.agent.transcript import Exchange, Turn
from research_agent.text.plain import language_of, squash
from research_agent.tools.toolbox import Call

MAX_EXAMPLES = 5


def examples(tools: Collection[str], task: str) -> list[Turn]:
    """Those that use none but `tools`. A model copies the last one most, so that is the one most like the task."""
    text = (resources.files("research_agent.agent") / "prompts" / "examples.json").read_text("utf-8")
    language = language_of(task)
    usable = [
        Turn(
            example["task"],
            [Exchange([Call(step["tool"], step["args"])], [step["result"]]) for step in example["steps"]],
            example["answer"],
            Declaration(tuple(example.get("saved", ())), tuple(example.get("changed", ()))),
        )
        for example in json.loads(text, object_hook=lambda value: value.get(language, value))
        if all(step["tool"] in tools for step in example["steps"])
    ]
    size = 2 if language == "ja" else 4
    asked = _pieces(task, size)

    def likeness(example: Turn) -> float:
        own = _pieces(example.task, size)
        return len(asked & own) / math.sqrt(len(own))

    return sorted(usable, key=likeness)[-MAX_EXAMPLES:]


def _pieces(text: str, size: int) -> set[str]:
    text = squash(text)
    return {text[n : n + size] for n in range(max(1, len(text) - size + 1))}
