"""The parser of the agent's chain. LangChain's own completes cut-off JSON, and fails on prose."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.output_parsers import BaseGenerationOutputParser
from langchain_core.outputs import ChatGeneration, Generation
from pydantic import SkipValidation

from research_agent.agent.arguments import fit_call
from research_agent.agent.replies import CUT_OFF, Decision, read_reply
from research_agent.errors import ToolError
from research_agent.models.langchain import own_fields
from research_agent.text.loose_json import NotJSONError, read_whole
from research_agent.tools.toolbox import MAX_CALLS_PER_REPLY, Call


@dataclass(frozen=True)
class Reply:
    """`extras` are the provider's own fields, which it may want back."""

    decision: Decision
    said: str = ""
    extras: dict[str, Any] = field(default_factory=dict)


class ReplyParser(BaseGenerationOutputParser[Any]):
    tools: SkipValidation[Mapping[str, Any]]

    def parse_result(self, result: list[Generation], *, partial: bool = False) -> Reply:
        (generation,) = result
        assert isinstance(generation, ChatGeneration)
        message, extras = generation.message, own_fields(generation.message)
        if message.response_metadata["cut_off"]:
            return Reply(CUT_OFF, generation.text)
        if native := extras.get("tool_calls"):
            return Reply([self._native_call(n, call) for n, call in enumerate(native)], extras=extras)
        return Reply(read_reply(generation.text, self.tools), generation.text, extras)

    def _native_call(self, position: int, call: dict[str, Any]) -> Call:
        name = call["function"]["name"]
        try:
            if position >= MAX_CALLS_PER_REPLY:
                raise ToolError(f"Ask for at most {MAX_CALLS_PER_REPLY} calls at once.")
            return replace(fit_call(name, read_whole(call["function"]["arguments"]), self.tools), id=call["id"])
        except NotJSONError:
            return Call(name, {}, call["id"], "The arguments are cut off or not valid JSON. Nothing was done.")
        except ToolError as error:
            return Call(name, {}, call["id"], str(error))
