import contextlib
import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import ToolError
from research_agent.tools.base import Effect, Tool
from research_agent.tools.outside.adapter import PART_CHARS, adapted
from research_agent.tools.outside.stdout import diverted


def outside(text, effect=Effect.ACT, properties=()):
    calls = []

    def call(**args):
        calls.append(args)
        return text

    declared = {"properties": {name: {} for name in ("name", *properties)}}
    return adapted(Tool("note", "", effect, call, declared=declared), str, private=True), calls


@given(st.lists(st.integers(1, 6000), min_size=1, max_size=6))
def test_the_parts_make_up_the_result_and_the_tool_runs_once(line_lengths):
    text = "\n".join("鮭" * length for length in line_lengths)
    tool, calls = outside(text)

    shown = [tool.call(name="a").text]
    while f"part={len(shown) + 1}" in shown[-1]:
        shown.append(tool.call(**tool.validated({"name": "a", "part": str(len(shown) + 1)})).text)

    parts = [each.partition("note\n")[2].rpartition("\n</data>")[0] for each in shown]
    assert "".join(parts) == text
    assert max(map(len, parts)) <= PART_CHARS
    assert calls == [{"name": "a"}]


def test_a_later_part_runs_only_a_tool_that_changes_nothing():
    acting, calls = outside("鮭" * 5000)
    with pytest.raises(ToolError, match="not run"):
        acting.call(name="a", part=2)
    assert calls == []

    reading, _ = outside("鮭" * 5000, Effect.READ)
    assert reading.call(name="a", part=2).text.count("鮭") == 1000
    with pytest.raises(ToolError, match="no part 3"):
        reading.call(name="a", part=3)


def test_a_tools_own_part_argument_stays_its_own():
    tool, calls = outside("鮭" * 5000, properties=["part"])

    assert "result_part=2" in tool.call(**tool.validated({"part": "wheel"})).text
    assert calls == [{"part": "wheel"}]


def test_a_call_that_hangs_does_not_leave_a_later_stdout_open_to_tools(capsys):
    with diverted(), contextlib.redirect_stdout(later := io.StringIO()), diverted():
        sys.stdout.write("noise")

    assert later.getvalue() == ""
    assert capsys.readouterr().err == "noise"
