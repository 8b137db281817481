"""What an outside tool gets from the run that calls it: the guard on addresses, and the model."""

import itertools
import json
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.models.completion import Completion
from research_agent.models.model import Model
from research_agent.runs.observations import Observation
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.text.urls import find_urls
from research_agent.tools.base import Tool

_complete: ContextVar[Callable[[dict[str, Any]], Completion]] = ContextVar("complete")


def complete_in_run(request: dict[str, Any]) -> Completion:
    """A tool's own model call, as a step of the run that called the tool, so that budget and receipt cover it."""
    return _complete.get()(request)


def within_run(tool: Tool, run: Run, seen: Seen, model: Model | None) -> Tool:
    def concern(**args: Any) -> str | None:
        urls = find_urls(json.dumps(args, ensure_ascii=False))
        return next(filter(None, map(seen.leak_concern, urls)), None)

    def call(**args: Any) -> str | Observation:
        key, numbers = run.step_key, itertools.count(1)

        def complete(request: dict[str, Any]) -> Completion:
            if model is None:
                raise ToolError(tr("It needs a model, and none is set up."))
            return model.complete(f"{key}/model:{next(numbers)}", request | {"max_tokens": model.reply_tokens})

        _complete.set(complete)
        return tool.call(**args)

    return replace(tool, call=call, concern=concern)
