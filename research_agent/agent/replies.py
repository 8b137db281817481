"""Model text to a decision. When a reply could mean two things, the model is asked again."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from research_agent.agent.actions import ASIDE_KEYS, FINAL_NAMES, Action, label, read_function_call, whole_answer
from research_agent.agent.arguments import find_tool, fit_call, plain_name
from research_agent.agent.declaration import Declaration, declaration_in, split_declaration
from research_agent.agent.scanner import Found, scan, without_fence
from research_agent.errors import ToolError
from research_agent.text.loose_json import CutOffError, NotJSONError, read_whole
from research_agent.tools.base import Effect, Tool
from research_agent.tools.toolbox import MAX_CALLS_PER_REPLY, Call


@dataclass(frozen=True)
class Answer:
    text: str
    declared: Declaration | None = None


@dataclass(frozen=True)
class Malformed:
    hint: str


Decision = Answer | Malformed | list[Call]
CUT_OFF = Malformed("Your reply was cut off or its quotes do not match, so nothing was done. Send it again, shorter.")
NO_ACTION = Malformed("Your reply held neither an action nor an answer.")
_UNCLEAR = Malformed("It is unclear which action you meant, so nothing was done. Send only that one, or your answer.")

_ANSWER_KEYS = (*FINAL_NAMES, "text", "message", "content", "response", "output")
_END_TOKEN = re.compile(r"(?:<\|(?:im_end|eot_id|eom_id|end|endoftext|return|call)\|>|<end_of_turn>)\Z")
_OPENINGS = ("Thought:", "Action:", "Final Answer:", "<think>", "<tool_call>", "<function=", "[TOOL_CALLS]", "```")
_MEANT_AN_ACTION = re.compile(
    rf"""action_input | ["'“]action["'”]\s*+[:：]
      | {label("Thought|Action|Action[ ]Input|思考|Are[ ]follow[ ]up[ ]questions[ ]needed[ ]here")}
      | <tool_call> | \[TOOL_CALLS\] | <\|\w++\|> | <function_calls> | <action>""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_CALL_WRAPPING = re.compile(r"\A(?:<tool_call>|<\|python_tag\|>)?\s*\[?(?=[\w.]{1,80}[(\[])|(?<=\))\]\Z|</tool_call>\Z")


def read_reply(text: str, tools: Mapping[str, Tool]) -> Decision:
    """Takes time in proportion to the length of `text`."""
    text, declared = split_declaration(_END_TOKEN.sub("", text.lstrip("\ufeff").strip()))
    decision = _read(text, tools)
    return replace(decision, declared=declared) if declared and isinstance(decision, Answer) else decision


def _read(text: str, tools: Mapping[str, Tool]) -> Decision:
    try:
        found = scan(text, tools)
        if found.asked or found.mentioned or found.examples:
            return _choose(found, tools)
        return _read_prose(found.prose.strip(), tools)
    except CutOffError:
        return CUT_OFF
    except NotJSONError as error:
        return Malformed(f"Your reply is not valid JSON ({error}), so nothing was done.")
    except ToolError as error:
        return Malformed(f"{error} Nothing was done.")


def _choose(found: Found, tools: Mapping[str, Tool]) -> Decision:
    if found.asked:
        return _UNCLEAR if found.takes_back else _decide(found.asked, tools)
    if len(found.mentioned) != 1:
        return _UNCLEAR
    # An action in the middle of a sentence may be mere talk, which is no ground for changing anything.
    tool = find_tool(found.mentioned[0].name, tools)
    return _UNCLEAR if tool and tool.effect is not Effect.READ else _decide(found.mentioned, tools)


def _decide(actions: list[Action], tools: Mapping[str, Tool]) -> Decision:
    calls: list[Call] = []
    for action in actions:
        if action.is_final and action.name not in tools:
            # An answer written before the results came back is invented.
            return calls or _as_answer(action.given, action.declared)
        if len(calls) == MAX_CALLS_PER_REPLY:
            return Malformed(f"Ask for at most {MAX_CALLS_PER_REPLY} actions at once.")
        calls.append(fit_call(action.name, action.given, tools))
    return calls


def _as_answer(given: Any, declared: Declaration | None = None) -> Answer | Malformed:
    if isinstance(given, dict) and len(keys := given.keys() - {"saved", "changed"}) == 1:
        key = keys.pop()
        if plain_name(key) in _ANSWER_KEYS and isinstance(given[key], str):
            given, declared = given[key], declared or declaration_in(given)
    if given in (None, {}, []):
        return NO_ACTION
    text = given.strip() if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    return NO_ACTION if text in ("", "<data>") else Answer(text, declared)


def _read_prose(text: str, tools: Mapping[str, Tool]) -> Decision:
    """With no action in it, a reply is the answer, unless it was on its way to an action."""
    bare = without_fence(text)
    if not bare.strip("{}[]` \n"):
        return NO_ACTION
    if len(text) > 3 and any(opening.startswith(text) for opening in _OPENINGS):
        return CUT_OFF
    if actions := _bare_call(_CALL_WRAPPING.sub("", bare).strip(), tools):
        return _decide(actions, tools)
    if _MEANT_AN_ACTION.search(text):
        return NO_ACTION
    if text.count("```") % 2:
        return CUT_OFF
    if re.match(r"""\{\s*["']""", bare):
        return _read_data(bare, tools) or Answer(text)
    return Answer(whole_answer(text))


def _bare_call(text: str, tools: Mapping[str, Tool]) -> list[Action]:
    """A reply that is nothing but Search("…") or Finish[…]."""
    name = re.split(r"[(\[]", text, maxsplit=1)[0]
    if name not in tools and name != "Finish":
        return []
    actions, end = read_function_call(text, 0)
    return actions if end == len(text) else []


def _read_data(text: str, tools: Mapping[str, Tool]) -> Decision | None:
    """A reply that begins with an object that names no action; None if it is an answer as it stands."""
    try:
        value = read_whole(text)
    except NotJSONError:
        return None
    if list(value) == ["answer"]:
        return _as_answer(value)
    only_arguments = any(value.keys() <= tool.schema["properties"].keys() for tool in tools.values())
    return NO_ACTION if only_arguments or set(map(plain_name, value)) <= set(ASIDE_KEYS) else None
