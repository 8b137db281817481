"""The forms in which models ask for an action: JSON objects, ReAct's labelled lines, function calls and tags."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from research_agent.agent.arguments import find_tool, plain_name
from research_agent.agent.declaration import Declaration, declaration_in
from research_agent.text.loose_json import CutOffError, NotJSONError, read_value, read_whole
from research_agent.tools.base import Effect, Tool

FINAL = "Final Answer"
# Names and keys are as `plain_name` spells them.
FINAL_NAMES = ("finalanswer", "final", "finish", "answer", "finalresponse", "respond", "最終回答")
ASIDE_KEYS = ("thought", "thoughts", "thinking", "reasoning", "reason", "type")
_NAME_KEYS = ("action", "tool", "toolname", "function", "functionname", "name")
_INPUT_KEYS = ("actioninput", "arguments", "parameters", "args", "toolinput", "input", "params", "actioninputs")
_WRAPPER_KEYS = ("toolcalls", "toolcall", "functioncall", "actions", "function", "action")
_NO_TOOL = ("none", "na", "なし")


def label(names: str) -> str:
    """A pattern for "Action:" at the start of a line, also as "**Action 2**：" or "- Action:"."""
    return rf"^[ \t>\#*_-]*+(?:{names})[ *_]*+\d*+[ *_]*+[:：][*_]*+[ \t]*+"


_NAME_THEN_INPUT = re.compile(
    r"""\s*+ (?P<name>"?[^\n{"=]{1,80}?"?) [,\s]*+
    (?: [-*_\#\ ]*+ (?:Action[\ _]?Input|アクション入力) [\ *_]*+ \d*+ [:：] [*_]*+ \s*+
      | (?<=\s) (?=(?:```\w*\s*)?\{)       # or the object comes with no label
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_END_OF_INPUT = re.compile(
    label("Observation|Thought|Action|Final Answer|Question|観察|思考|最終回答") + r"|</think>|^Observ\w*\s*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_OPENING_FENCE = re.compile(r"```\w*[ \t]*\n\s*|```(?:json)?\s*|`(?=\{)")
_CALL_OPENS = re.compile(r"`?(?P<name>[\w.-]{1,80})(?: (?=\[))?(?P<bracket>[\[(])")
_QUOTED_ARGUMENTS = re.compile(r"""\s*(?:\w{1,40}\s*=|["'{])""")
_BRACKET = re.compile(r"[\[\]()]")
_STRING_OR_BRACKET = re.compile(r""" "(?:[^"\\]|\\.)*+"? | '(?:[^'\\]|\\.)*+'? | [()] """, re.DOTALL | re.VERBOSE)
_END_OF_LINE = re.compile(r"[ \t`.。]*+$", re.MULTILINE)
_END_OF_TAG = re.compile("</(?:function|invoke)>")
_PARAMETER_TAG = re.compile(r"""<parameter(?:=| name=)["']?(\w+)["']?>\n?""")


@dataclass(frozen=True)
class Action:
    """What a reply asks for, before it is fitted to a tool."""

    name: str
    given: Any
    declared: Declaration | None = None

    @property
    def is_final(self) -> bool:
        return plain_name(self.name) in FINAL_NAMES


def actions_in(value: Any, tools: Mapping[str, Tool]) -> list[Action]:
    """The actions in a JSON value; none if it is only data."""
    if isinstance(value, list):
        return [action for item in value for action in actions_in(item, tools)]
    if not isinstance(value, dict):
        return []
    fields = {plain_name(key): item for key, item in value.items()}
    for wrapper in _WRAPPER_KEYS:
        if isinstance(fields.get(wrapper), dict | list) and (wrapped := actions_in(fields[wrapper], tools)):
            return wrapped
    name_key = next((key for key in _NAME_KEYS if isinstance(fields.get(key), str)), None)
    input_key = next((key for key in _INPUT_KEYS if key in fields), None)
    rest = {key: item for key, item in value.items() if plain_name(key) not in (name_key, input_key, *ASIDE_KEYS)}
    if name_key is None:
        return _keyed_by_name(rest, tools)
    name = fields[name_key]
    tool = find_tool(name, tools)
    if input_key is None:
        return [Action(name, rest)] if name_key == "action" or tool else []
    given = fields[input_key]
    if tool and isinstance(given, dict):
        # An argument that slipped out of its object, such as "append", must not be lost.
        given = {key: rest[key] for key in rest if key in tool.schema["properties"] and key != "id"} | given
    return [Action(name, given, declaration_in(fields))]


def _keyed_by_name(value: dict[str, Any], tools: Mapping[str, Tool]) -> list[Action]:
    """{"Search": {"query": …}} or {"final_answer": …}"""
    if len(value) != 1:
        return []
    ((name, given),) = value.items()
    is_call = name in tools and isinstance(given, dict)
    return [Action(name, given)] if is_call or plain_name(name) == "finalanswer" else []


def read_labelled(text: str, at: int, tools: Mapping[str, Tool]) -> tuple[list[Action], int]:
    """The action whose "Action:" label ends at `at`, and where it ends. JSON there is left for the caller."""
    head = _NAME_THEN_INPUT.match(text, at)
    if head is None or not ("input" in head[0].lower() or "入力" in head[0] or find_tool(head["name"], tools)):
        return read_function_call(text, at)
    name = head["name"].strip()
    if plain_name(name) in _NO_TOOL:
        return [], head.end()
    is_final = plain_name(name) in FINAL_NAMES
    fence = _OPENING_FENCE.match(text, head.end())
    start = (fence or head).end()
    if text.startswith(("{", "｛"), start):
        given, end = read_value(text, start)
        return [Action(name, given)], end
    following = _END_OF_INPUT.search(text, head.end())
    end = following.start() if following else len(text)
    if is_final:
        return [Action(name, _unquoted(whole_answer(text[head.end() : end])))], end
    plain, closing_fence, _ = text[start:end].partition("```")
    if (fence and not closing_fence) or not (plain.strip("` \n") or following):
        raise CutOffError
    tool, plain = find_tool(name, tools), plain.strip()
    if tool and tool.effect is Effect.READ and not re.match(r"\w+: |\[", plain):
        plain = plain.partition("\n")[0].strip()  # a query or URL is one line, and the rest is talk
    return [Action(name, _unquoted(plain))], end


def read_function_call(text: str, at: int) -> tuple[list[Action], int]:
    """Search[subject] or Search(query="…"), if one begins at `at` and ends its line."""
    head = _CALL_OPENS.match(text, at)
    if head is None:
        return [], at
    has_literals = head["bracket"] == "(" and bool(_QUOTED_ARGUMENTS.match(text, head.end()))
    end = _closing_bracket(text, head.end(), head["bracket"], _STRING_OR_BRACKET if has_literals else _BRACKET)
    if not _END_OF_LINE.match(text, end + 1):
        return [], end
    inside = text[head.end() : end].strip()
    return [Action(head["name"], _unquoted(inside) if head["bracket"] == "[" else _call_arguments(inside))], end + 1


def _closing_bracket(text: str, at: int, opener: str, tokens: re.Pattern[str]) -> int:
    steps, depth = {opener: 1, "]" if opener == "[" else ")": -1}, 1
    for token in tokens.finditer(text, at):
        depth += steps.get(token[0], 0)
        if depth == 0:
            return token.start()
    raise CutOffError


def _call_arguments(inside: str) -> Any:
    if re.match(r"""["'{]|[\d, ]+\Z""", inside):
        values = read_whole(f"[{inside}]")
        return values[0] if len(values) == 1 else tuple(values)
    return read_whole(f"{{{inside}}}") if _QUOTED_ARGUMENTS.match(inside) else inside


def read_tagged(text: str, at: int) -> tuple[list[Action], int]:
    """The action in <function=Search>…</function> or <invoke name="Search">…</invoke>, whose name begins at `at`."""
    closing = _END_OF_TAG.search(text, at)
    if closing is None:
        raise CutOffError
    name, _, inside = text[at : closing.start()].partition(">")
    _, *pairs = _PARAMETER_TAG.split(inside)
    given = {}
    for key, tagged in zip(pairs[::2], pairs[1::2], strict=True):
        value, closed, _ = tagged.rpartition("</parameter>")
        if not closed:
            raise NotJSONError(f"{key} is not closed")
        given[key] = value.removesuffix("\n")
    return [Action(name.strip("\"' "), given or inside.strip())], closing.end()


def whole_answer(text: str) -> str:
    """An answer in plain text, unless it breaks off inside a code block or a JSON value."""
    text = text.strip()
    if text.count("```") % 2:
        if text.count("```") > 1 or not text.endswith("\n```"):
            raise CutOffError
        text = text.removesuffix("```").strip()  # the fence was opened before the label
    if re.match(r"""[\[{][\[{\s]*+(?:["']|\Z)""", text):
        try:
            read_value(text)
        except NotJSONError as error:
            if isinstance(error, CutOffError):
                raise
    return text


def _unquoted(text: str) -> str:
    quote = text[:1]
    if quote not in ('"', "'", "`", "“"):
        return text
    closer = "”" if quote == "“" else quote
    closers = re.sub(r"\\.|(?<=[A-Za-z])'(?=[A-Za-z])", "", text[1:]).count(closer)
    if closers == 0:
        raise CutOffError
    if closers > 1 or not text.endswith(closer):
        return text  # "exact phrase" and more words
    return str(read_whole(text)) if "\\" in text else text[1:-1]
