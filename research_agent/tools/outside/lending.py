"""What a run lends to an outside tool, which is loaded once for all runs: its leak guard and its model."""

import itertools
import json
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from research_agent.errors import ToolError
from research_agent.models.model import Model
from research_agent.models.wire import Completion
from research_agent.text.urls import find_urls
from research_agent.tools.base import Observation, Tool
from research_agent.tools.kit import Kit

_send: ContextVar[Callable[[dict[str, Any]], Completion]] = ContextVar("send")


def send_through_run(request: dict[str, Any]) -> Completion:
    """A tool's own model call, as a step of the run that called the tool, so that budget and receipt cover it."""
    return _send.get()(request)


def within_run(tool: Tool, kit: Kit, model: Model | None) -> Tool:
    def concern(**args: Any) -> str | None:
        urls = find_urls(json.dumps(args, ensure_ascii=False))
        return next(filter(None, map(kit.memory.leak_concern, urls)), None)

    def call(**args: Any) -> str | Observation:
        key, numbers = kit.run.step_key, itertools.count(1)

        def send(request: dict[str, Any]) -> Completion:
            if model is None:
                raise ToolError("it needs a model, and none is set up.")
            return model.complete(f"{key}/model:{next(numbers)}", request | {"max_tokens": model.reply_tokens})

        _send.set(send)
        return tool.call(**args)

    return replace(tool, call=call, concern=concern)
