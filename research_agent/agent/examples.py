"""Worked examples for local models, which copy a conversation far better than they follow instructions."""

import json
from collections.abc import Collection
from importlib import resources
from typing import Any

from research_agent.agent.declaration import Declaration
from research_agent.agent.transcript import Exchange, Turn
from research_agent.text.plain import language_of
from research_agent.tools.toolbox import Call


def examples(tools: Collection[str], task: str) -> list[Turn]:
    """Those that use none but `tools`. They are the same for every task in a language, so a server reads them once."""
    return [
        Turn(
            example["task"],
            [Exchange([Call(step["tool"], step["args"])], [step["result"]]) for step in example["steps"]],
            example["answer"],
            Declaration(tuple(example.get("saved", ())), tuple(example.get("changed", ()))),
        )
        for example in _read("examples", task)
        if all(step["tool"] in tools for step in example["steps"])
    ]


def first_steps(forms: Collection[str], task: str) -> list[Turn]:
    """A request and its first action, for those of the `forms` that are easily confused."""
    return [
        Turn(example["task"], [Exchange([Call(example["action"], example["args"])], [])])
        for example in _read("first-steps", task)
        if example["action"] in forms
    ]


def _read(name: str, task: str) -> Any:
    text, language = (resources.files(__package__) / "prompts" / f"{name}.json").read_text("utf-8"), language_of(task)
    return json.loads(text, object_hook=lambda value: value.get(language, value))
