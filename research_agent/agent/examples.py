"""Worked examples for local models, which copy a conversation far better than they follow instructions."""

import json
from collections.abc import Collection
from importlib import resources

from research_agent.agent.transcript import Exchange, Turn
from research_agent.tools.toolbox import Call
from research_agent.types import Language


def examples(tools: Collection[str], language: Language) -> list[Turn]:
    """Those that use none but `tools`."""
    text = (resources.files("research_agent.agent") / "prompts" / "examples.json").read_text("utf-8")
    return [
        Turn(
            example["task"],
            [Exchange([Call(step["tool"], step["args"])], [step["result"]]) for step in example["steps"]],
            example["answer"],
        )
        for example in json.loads(text, object_hook=lambda value: value.get(language, value))
        if all(step["tool"] in tools for step in example["steps"])
    ]
