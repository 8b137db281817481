"""Worked examples for local models, which copy a conversation far better than they follow instructions."""

import json
import re
from collections.abc import Collection
from importlib import resources

from research_agent.agent.transcript import Exchange, Turn
from research_agent.text.plain import language_of
from research_agent.tools.toolbox import Call


def examples(tools: Collection[str], task: str) -> list[Turn]:
    """Those that use none but `tools`. A model also copies the wrong example, so those near the task are preferred."""
    text = (resources.files("research_agent.agent") / "prompts" / "examples.json").read_text("utf-8")
    language = language_of(task)
    known = json.loads(text, object_hook=lambda value: value.get(language, value))
    usable = [example for example in known if all(step["tool"] in tools for step in example["steps"])]
    near = [example for example in usable if example["cue"] and re.search(example["cue"], task, re.IGNORECASE)]
    return [
        Turn(
            example["task"],
            [Exchange([Call(step["tool"], step["args"])], [step["result"]]) for step in example["steps"]],
            example["answer"],
        )
        for example in near or usable
    ]
