"""One pass over a reply that finds the actions in it, and sets aside thinking, examples and invented results."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from research_agent.agent.actions import FINAL, Action, actions_in, label, read_labelled, read_tagged, whole_answer
from research_agent.text.loose_json import CutOffError, NotJSONError, read_value, read_whole
from research_agent.tools.base import Tool

_CONTEXT_CHARS = 200

_THINK = "(?:think|thinking|reasoning|thought)"
# An answer may speak of the tags themselves: 「<think> タグ」
_NOT_MENTIONED = r"(?!`(?!``)|[」\"']|[ ]?(?:タグ|tags?\b|and\b|[とをでがのは][ 、<]|[とをでがの][^ぁ-ん]|という))"
_THINK_OPENS = re.compile(f"<{_THINK}>", re.IGNORECASE)
_THINK_CLOSES = re.compile(f"</{_THINK}>", re.IGNORECASE)
_LONE_CLOSE = re.compile(f"</{_THINK}>{_NOT_MENTIONED}", re.IGNORECASE)
_AFTER_SENTENCE = r"(?:(?<=[。！？])|(?<=[.。!?][ ]))"
# The name of the group that matches says what begins there.
_MARK = re.compile(
    rf"""(?P<thinking>  <{_THINK}>(?:(?<![^\n]<think>)(?<=<think>)|{_NOT_MENTIONED}) )
      | (?P<thought>   </{_THINK}>{_NOT_MENTIONED} )
      | (?P<result>    {label("Observation|Intermediate[ ]answer|Tool[ ](?:result|output)|観察|観測|実行結果")}
                     | <tool_(?:response|result)> | <observation> )
      | (?P<final>     {label("Final[ _]?Answer|So[ ]the[ ]final[ ]answer[ ]is|最終回答|最終的な(?:答え|回答)")}
                     | {_AFTER_SENTENCE}Final[ ]Answer[:：]
                     | ^[\#* ]*+Final[ ]Answer[* ]*+\n
                     | use[ ]a[ ]tool\?[ ]No\s++AI: )                  # LangChain's conversational prompt
      | (?P<labelled>  {label("Action|アクション")} | {_AFTER_SENTENCE}(?-i:Action):[ ]*+ )
      | (?P<follow_up> {label("Follow[ -]?up")} )
      | (?P<tagged>    <function= | <invoke[ ]name= )
      | (?P<prefixed>  (?:\[TOOL_CALLS\]|to=functions\.) (?P<tool>\w++) [^{{\n]{{0,60}}+ (?=\{{) )  # Mistral, gpt-oss
      | (?P<json>      (?:\[\s*+)? [{{｛]{{1,2}}+ \s*+
                       (?: ["'“”‘＂「][^\n"'“”‘’＂」]{{1,60}}+["'“”’＂」]\s*+[:：]     # a quoted key,
                         | (?:action|action_input|tool|name|thought)\s*+[:：=]       # a bare one of ours,
                         | // | /\* | \#[ ] ) )                                    # or a comment
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_ACTION_KEY = re.compile(
    r"""(?<!\w)(?:action(?:_input)?|tool(?:_calls?)?|function|thought|arguments|parameters)["'“”’＂」]?\s*+[:：=]""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[$<…]|\.\.\.|ツール")  # {"action": $TOOL_NAME, …} repeats the instructions
_HANGING = re.compile(
    r"""(?: <tool_call> | \[TOOL_CALLS\]\w* | ```json
          | [{｛] \s*+ (?:["'“][\w"'”\ ]*+)?      # an object that has not reached its first colon
    ) \s*+\Z""",
    re.VERBOSE,
)
# The words before and after an action show whether it is meant.
_LEADS_IN = re.compile(r"(?:[:：>}\]。.]|```\w*)\Z")
_GOES_ON = re.compile(r"[`\s]*+(?:[,.]?\s*+[^\W_]|[?？、」])")
_ANNOUNCES_EXAMPLE = re.compile(
    r"(?:例えば|たとえば|(?<![^\s。の])例|\bexample|\be\.g\.|such as|looks? like(?: this)?)[:：、,\s]*+(?:`+\w*\s*)?\Z",
    re.IGNORECASE,
)
_CALLED_EXAMPLE = re.compile(r"[`\s]*+(?:の(?:形|よう)|という形|と書|は(?:使|不要|実行し[なま][いせ]))")
_TAKES_BACK = re.compile(r"\b(?:wait,|actually,|oops|correction|instead)|いや、|訂正|間違え|やっぱり", re.IGNORECASE)
_INVENTED_NEXT_TURN = re.compile(r"^(?:Question|Human|User): .*\n+(?:Thought|Action):", re.MULTILINE)


@dataclass
class Found:
    """`asked` stand by themselves; `mentioned` are inside a sentence; `examples` are called examples."""

    asked: list[Action] = field(default_factory=list)
    mentioned: list[Action] = field(default_factory=list)
    examples: list[Action] = field(default_factory=list)
    takes_back: bool = False  # between two actions, the model changes its mind
    prose: str = ""  # the reply without its thinking


def scan(text: str, tools: Mapping[str, Tool]) -> Found:
    """Raises NotJSONError for a broken action. JSON is stepped over whole, so nothing in a string is a mark."""
    return _Scanner(text, tools).run()


class _Scanner:
    def __init__(self, text: str, tools: Mapping[str, Tool]) -> None:
        self.text, self.tools = text, tools
        self._begin_at(0)
        # Some chat templates open the thinking themselves, so that the reply only closes it.
        close = _LONE_CLOSE.search(text)
        self.lone_close = close if close and not _THINK_OPENS.search(text, 0, close.start()) else None

    def _begin_at(self, position: int) -> None:
        self.at = self.prose_start = self.last_action_end = position
        self.found = Found()
        self.seen: set[str] = set()

    def run(self) -> Found:
        while mark := _MARK.search(self.text, self.at):
            self.at = mark.end()
            draft_end = self.lone_close.end() if self.lone_close and self.at <= self.lone_close.start() else None
            try:
                if self._is_last(mark, is_draft=draft_end is not None):
                    return self.found
            except NotJSONError:
                # Within a JSON string the tag would have no real line break beside it.
                if draft_end is None or not re.search(r"\n</\w+>|>\s*(?:\n|\{\")", self._around(draft_end, 13)):
                    raise
                self._begin_at(draft_end)
        if _HANGING.search(self.text[self.at :][-_CONTEXT_CHARS:]):
            raise CutOffError
        self.found.prose = self.text[self.prose_start :]
        return self.found

    def _around(self, position: int, reach: int) -> str:
        return self.text[max(0, position - reach) : position + reach]

    def _is_last(self, mark: re.Match[str], is_draft: bool) -> bool:
        """Read what `mark` begins, and say whether the rest of the reply is to be dropped."""
        text, found = self.text, self.found
        match mark.lastgroup:
            case "thinking":
                close = _THINK_CLOSES.search(text, self.at)
                if close is None:
                    if not found.asked:
                        raise CutOffError
                    return True
                self.at = self.prose_start = self.last_action_end = close.end()
            case "thought":
                self._begin_at(self.at)
            case "result" if not is_draft:
                return bool(found.asked or found.mentioned)
            case "final" if not is_draft:
                found.asked = found.asked or [self._final_answer()]
                return True
            case "labelled":
                self._add(mark, *read_labelled(text, self.at, self.tools))
            case "tagged":
                self._add(mark, *read_tagged(text, self.at))
            case "prefixed":
                given, end = read_value(text, self.at)
                self._add(mark, [Action(mark["tool"], given)], end)
            case "follow_up" if list(self.tools) == ["Search"]:  # in other styles, it is just a heading
                end = end if (end := text.find("\n", self.at)) >= 0 else len(text)
                self._add(mark, [Action("Search", text[self.at : end].strip())], end)
            case "json":
                self._read_json(mark)
        return False

    def _add(self, mark: re.Match[str], actions: list[Action], end: int) -> None:
        self.at = end
        if not actions:
            return
        if self.found.asked and _TAKES_BACK.search(self.text, self.last_action_end, mark.start()):
            self.found.takes_back = True
        self.last_action_end = end
        # A model that repeats itself means it once; equal items of one list are all meant.
        if (key := repr(actions)) not in self.seen:
            self.seen.add(key)
            self.found.asked += actions

    def _read_json(self, mark: re.Match[str]) -> None:
        text, start = self.text, mark.start()
        try:
            value, end = read_value(text, start)
        except CutOffError:
            raise
        except NotJSONError as error:
            if _ACTION_KEY.search(text, start, error.at) and not (
                _PLACEHOLDER.match(text, error.at) and error.at - start < _CONTEXT_CHARS // 2
            ):
                raise
            self.at = max(self.at, error.at)
            return
        self.at, actions = end, actions_in(value, self.tools)
        if not actions:
            return
        before = text[max(self.last_action_end, start - _CONTEXT_CHARS) : start]
        line_before = before.rpartition("\n")[2].strip()
        line_after = text[end : end + _CONTEXT_CHARS].partition("\n")[0]
        if _ANNOUNCES_EXAMPLE.search(before) or _CALLED_EXAMPLE.match(line_after):
            self.found.examples += actions
        elif line_before.strip("`") and not _LEADS_IN.search(line_before) and _GOES_ON.match(line_after):
            self.found.mentioned += actions
        else:
            self._add(mark, actions, end)

    def _final_answer(self) -> Action:
        """What follows "Final Answer:" is the answer, even where it shows an action."""
        answer = whole_answer(_INVENTED_NEXT_TURN.split(self.text[self.at :], maxsplit=1)[0])
        try:
            wrapped = actions_in(read_whole(without_fence(answer)), self.tools)
        except NotJSONError:
            wrapped = []
        return wrapped[0] if len(wrapped) == 1 and wrapped[0].is_final else Action(FINAL, answer)


def without_fence(text: str) -> str:
    return re.sub(r"\A```\w*|```\Z", "", text).strip()
