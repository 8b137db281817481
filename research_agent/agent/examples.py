"""Worked examples for local models, which copy a conversation far better than they follow instructions."""

import json
from collections.abc import Collection
from importlib import resources

from research_agent.agent.declaration import Declaration
from research_agent.agent.transcript import Exchange, Turn
from research_agent.text.plain import language_of
from research_agent.tools.toolbox import Call


def examples(tools: Collection[str], task: str) -> list[Turn]:
    """Those that use none but `tools`. They are the same for every task in a language, so a server reads them once."""
    text = (resources.files("research_agent.agent") / "prompts" / "examples.json").read_text("utf-8")
    language = language_of(task)
    return [
        Turn(
            example["task"],
            [Exchange([Call(step["tool"], step["args"])], [step["result"]]) for step in example["steps"]],
            example["answer"],
            Declaration(tuple(example.get("saved", ())), tuple(example.get("changed", ()))),
        )
        for example in json.loads(text, object_hook=lambda value: value.get(language, value))
        if all(step["tool"] in tools for step in example["steps"])
    ]
