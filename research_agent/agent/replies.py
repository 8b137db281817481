"""Model text to a decision. When a reply could mean two things, the model is asked again."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from research_agent.agent.arguments import fit_call, plain_name
from research_agent.agent.loose_json import CutOffError, NotJSONError, read_value, read_whole
from research_agent.errors import ToolError
from research_agent.tools.base import Tool
from research_agent.tools.toolbox import MAX_CALLS_PER_REPLY, Call

MAX_FALSE_STARTS = 200


@dataclass(frozen=True)
class Answer:
    text: str


@dataclass(frozen=True)
class Malformed:
    hint: str


Decision = Answer | Malformed | list[Call]
CUT_OFF = Malformed("Your reply was cut off or its quotes do not match, so nothing was done. Send it again, shorter.")
NO_ACTION = Malformed("Your reply held neither an action nor an answer.")

_NAME_KEYS = ("action", "tool", "toolname", "function", "functionname", "name")
_INPUT_KEYS = ("actioninput", "arguments", "parameters", "args", "toolinput", "input", "params", "actioninputs")
_ASIDE_KEYS = ("thought", "thoughts", "thinking", "reasoning", "reason", "type", "id")
_FINAL_NAMES = ("finalanswer", "final", "finish", "answer", "finalresponse", "respond", "最終回答")

_THINK = "think|thinking|reasoning|thought"
_LABEL = r"^[ \t>#*_-]*(?:{})[ *_]*\d*[:：][*_]*[ \t]*"
_MARK = re.compile(
    rf"(?P<opened><(?:{_THINK})>)|(?P<closed></(?:{_THINK})>)"
    rf"|(?P<observed>{_LABEL.format('Observation|Intermediate answer|観察')}|<tool_response>)"
    rf"|(?P<final>{_LABEL.format('Final[ _]Answer|So the final answer is|最終回答|最終的な答え')}|(?<=[.。] )Final Answer:)"
    rf"|(?P<action>{_LABEL.format('Action|アクション')})|(?P<followup>{_LABEL.format('Follow[ -]?up')})"
    r"|(?P<tagged><function=)|(?P<json>[{｛]|\[(?=\s*\{))",
    re.IGNORECASE | re.MULTILINE,
)
_THINK_END = re.compile(rf"</(?:{_THINK})>", re.IGNORECASE)
_ACTION_INPUT = re.compile(
    r"([^\n{]*?)[,\s]*[*_]*(?:Action[ _]Input|アクション入力)[ *_]*\d*[:：][*_]*\s*", re.IGNORECASE
)
_NEXT_LABEL = re.compile(
    _LABEL.format("Observation|Thought|Action|Final Answer|Question"), re.IGNORECASE | re.MULTILINE
)
_FUNCTION_FORM = re.compile(r"([\w.-]+)\s*(?:\[(.*?)\](?=[ \t]*$)|\((.*?)\)(?=[ \t]*$))", re.DOTALL | re.MULTILINE)
_BEGINS_ACTION = re.compile(
    r"""[\[{｛\s]+["'“]?(?:action|tool|function|thought|name["'”]?\s*:.{0,60}(?:arg|param))""", re.I | re.S
)
_ACTION_KEY = re.compile(r"""action_input|["'“]action["'”]\s*[:：]""", re.IGNORECASE)
_LEFT_HANGING = re.compile(r"(?:```\w*|<tool_call>|\[TOOL_CALLS\]|[{\[]\s*(?:[\"'][\w\"' :]*)?)\s*\Z")
_FENCE = re.compile(r"```\w*\s*")


@dataclass(frozen=True)
class _Asked:
    name: str
    given: Any
    in_passing: bool = False  # quoted in the middle of a sentence


def read_reply(text: str, tools: Mapping[str, Tool]) -> Decision:
    try:
        found = _scan(text, tools)
        return _decide(found, tools) if isinstance(found, list) else _read_prose(found, tools)
    except CutOffError:
        return CUT_OFF
    except NotJSONError as error:
        return Malformed(f"Your reply is not valid JSON ({error}), so nothing was done.")
    except ToolError as error:
        return Malformed(f"{error} Nothing was done.")


def _scan(text: str, tools: Mapping[str, Tool]) -> list[_Asked] | str:
    """The actions asked for, or else the reply without its thinking.

    JSON values are stepped over whole, so nothing inside a string is taken for a mark.
    """
    asked: list[_Asked] = []
    start = at = false_starts = 0
    while mark := _MARK.search(text, at):
        at, kind = mark.end(), mark.lastgroup
        try:
            if kind == "opened":
                closed = _THINK_END.search(text, at)
                if not closed:
                    return asked or text[start : mark.start()]
                start = at = closed.end()
            elif kind == "closed":
                asked, start = [], at
            elif kind == "json":
                more, at = _read_blob(text, mark.start(), tools)
                false_starts += at == mark.start() + 1
                if false_starts > MAX_FALSE_STARTS:
                    break
                asked += [each for each in more if each not in asked]
            elif kind in ("observed", "final") and (asked or kind == "final") and not _THINK_END.search(text, at):
                standing = [each for each in asked if kind == "observed" or not each.in_passing]
                return standing or _read_final(text[at:], tools)
            elif kind in ("action", "followup", "tagged"):
                more, at = _read_labelled(kind, text, at)
                asked += more
        except NotJSONError:
            if not (closed := _THINK_END.search(text, at)) or _ACTION_KEY.search(text, closed.end()) is None:
                raise
            asked, start, at = [], closed.end(), closed.end()  # it was a draft among thoughts
    fence_is_open = text.count("```", start) % 2
    if asked and (hanging := _LEFT_HANGING.search(text[at:][-80:])) and (fence_is_open or hanging[0][0] != "`"):
        if hanging[0].strip() != "```":
            raise CutOffError
    return asked or text[start:]


def _read_blob(text: str, start: int, tools: Mapping[str, Tool]) -> tuple[list[_Asked], int]:
    try:
        value, end = read_value(text, start)
    except NotJSONError:
        echoes_template = re.match(r"[^}]{0,60}(?:\$[A-Z]|<[a-z_ ]+>|\.\.\.)", text[start:][:80])
        if _BEGINS_ACTION.match(text, start) and not (echoes_template and text.count("{", start + 1)):
            raise
        return [], start + 1
    before, after = text[:start].rpartition("\n")[2].strip(), text[end : end + 200].partition("\n")[0].strip()
    in_passing = bool(before.strip("`") and not re.search(r"(?:[:：>}\]]|```\w*)$", before) and after.strip("`{,."))
    return [_Asked(name, given, in_passing) for name, given in _actions_in(value, tools)], end


def _actions_in(value: Any, tools: Mapping[str, Tool]) -> list[tuple[str, Any]]:
    if isinstance(value, list):
        return [action for item in value for action in _actions_in(item, tools)]
    if not isinstance(value, dict):
        return []
    keys = {plain_name(key): key for key in value}
    for wrapper in ("toolcalls", "toolcall", "functioncall", "actions", "function", "action"):
        if wrapper in keys and isinstance(value[keys[wrapper]], dict | list):
            return _actions_in(value[keys[wrapper]], tools)
    name_key = next((key for key in _NAME_KEYS if key in keys and isinstance(value[keys[key]], str)), None)
    input_key = next((key for key in _INPUT_KEYS if key in keys), None)
    rest = {key: value[key] for plain, key in keys.items() if plain not in (name_key, input_key, *_ASIDE_KEYS[:-1])}
    if name_key is None:
        return [("final", rest[key]) for key in rest if len(rest) == 1 and plain_name(key) == "finalanswer"]
    name = value[keys[name_key]]
    if input_key is None:
        return [(name, rest)] if name_key == "action" or plain_name(name) in map(plain_name, tools) else []
    given = value[keys[input_key]]
    rest.pop("id", None)
    if rest and isinstance(given, dict) and plain_name(name) not in _FINAL_NAMES:
        # An argument that slipped out of its object, such as "append", must not be lost.
        known = {argument for tool in tools.values() for argument in tool.schema["properties"]}
        given = {key: rest[key] for key in rest if key in known} | given
    return [(name, given)]


def _read_labelled(kind: str, text: str, at: int) -> tuple[list[_Asked], int]:
    """An action in the text forms of ReAct, docstore, self-ask and Qwen's tags."""
    if kind == "followup":
        question = text[at:].partition("\n")[0]
        return [_Asked("Search", question.strip())], at + len(question)
    if kind == "tagged":
        body, closed, _ = text[at:].partition("</function>")
        if not closed:
            raise CutOffError
        name, _, inside = body.partition(">")
        given = dict(re.findall(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", inside, re.DOTALL))
        return [_Asked(name, given or inside.strip())], at + len(body)
    if labelled := _ACTION_INPUT.match(text, at):
        at = (_FENCE.match(text, labelled.end()) or labelled).end()
        if text.startswith("{", at):
            given, end = read_value(text, at)
            return [_Asked(labelled[1], given)], end
        following = _NEXT_LABEL.search(text, at)
        end = following.start() if following else len(text)
        plain = text[at:end].strip().removesuffix("```").strip()
        is_final = plain_name(labelled[1]) in _FINAL_NAMES
        if not plain and not following:
            raise CutOffError
        return [_Asked(labelled[1], _unquoted(plain if is_final else plain.partition("\n\n")[0]))], end
    if form := _FUNCTION_FORM.match(text, at):
        return [_function_call(form)], form.end()
    return [], at


def _function_call(form: re.Match[str]) -> _Asked:
    if form[2] is not None:
        return _Asked(form[1], _unquoted(form[2].strip()))
    try:
        call = ast.parse(f"f({form[3]})", mode="eval").body
        assert isinstance(call, ast.Call)
        named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        ordered = tuple(map(ast.literal_eval, call.args))
    except (SyntaxError, ValueError, TypeError, AssertionError, RecursionError, MemoryError):
        return _Asked(form[1], form[3])
    if named and ordered:
        raise ToolError("Name every argument.")
    return _Asked(form[1], named or (ordered[0] if len(ordered) == 1 else ordered))


def _unquoted(text: str) -> str:
    if text[:1] in ('"', "'") and text.count(text[0]) == 1:
        raise CutOffError
    return text[1:-1] if text[:1] in ('"', "'", "`") and text.count(text[0]) == 2 and text[-1] == text[0] else text


def _read_final(rest: str, tools: Mapping[str, Tool]) -> list[_Asked]:
    """What follows "Final Answer:" is the answer, unless it is itself nothing but an action."""
    rest = re.split(r"^(?:Question|Observation):", rest, flags=re.MULTILINE)[0].strip()
    try:
        actions = _actions_in(read_whole(re.sub(r"\A```\w*|```\Z", "", rest)), tools)
    except NotJSONError:
        if _BEGINS_ACTION.match(_FENCE.sub("", rest, count=1)):
            raise
        actions = []
    answers = [_Asked(name, given) for name, given in actions if plain_name(name) in _FINAL_NAMES]
    return answers or [_Asked("final", rest.removesuffix("```") if rest.count("```") == 1 else rest)]


def _decide(asked: list[_Asked], tools: Mapping[str, Tool]) -> Decision:
    meant = [each for each in asked if not each.in_passing] or asked
    if meant[0].in_passing and len(meant) > 1:
        return Malformed("Your reply mentions several actions. Send only the one to do.")
    calls = []
    for each in meant:
        if plain_name(each.name) in _FINAL_NAMES and each.name not in tools:
            # An answer written before the results came back is invented.
            return calls or _as_answer(each.given)
        calls.append(fit_call(each.name, each.given, tools))
    if len(calls) > MAX_CALLS_PER_REPLY:
        return Malformed(f"Ask for at most {MAX_CALLS_PER_REPLY} actions at once.")
    return calls


def _as_answer(given: Any) -> Answer | Malformed:
    if isinstance(given, dict) and len(given) == 1:
        ((key, inner),) = given.items()
        wrapper = plain_name(key) in (*_FINAL_NAMES, "text", "message", "content", "response", "result", "output")
        given = inner if wrapper and isinstance(inner, str) else given
    text = given if isinstance(given, str) else "" if given in (None, {}, []) else json.dumps(given, ensure_ascii=False)
    return Answer(text.strip()) if text.strip() else NO_ACTION


def _read_prose(text: str, tools: Mapping[str, Tool]) -> Decision:
    """With no action in it, a reply is the answer, unless it was on its way to an action."""
    text = text.strip()
    bare = re.sub(r"\A```\w*|```\Z", "", text).strip()
    if (form := _FUNCTION_FORM.fullmatch(bare)) and plain_name(form[1]) in (*map(plain_name, tools), "finish"):
        return _decide([_function_call(form)], tools)
    if not bare or text.count("```") % 2 or _LEFT_HANGING.fullmatch(text):
        return CUT_OFF if text else NO_ACTION
    if _ACTION_KEY.search(text) or re.search(_LABEL.format("Thought|Action|Action Input|思考"), text, re.I | re.M):
        return NO_ACTION
    if "<tool_call>" in text or "[TOOL_CALLS]" in text:
        return NO_ACTION
    if re.match(r"""\[?\s*\{\s*["']""", bare):
        value = read_whole(bare)
        arguments = {name for tool in tools.values() for name in tool.schema["properties"]}
        if isinstance(value, dict) and (set(value) <= arguments or set(map(plain_name, value)) <= set(_ASIDE_KEYS)):
            return NO_ACTION
        if isinstance(value, dict) and list(value) == ["answer"]:
            return _as_answer(value)
    return Answer(text)
