import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response
from scripted import action, answer, completion
from stories import hang, put, refusal, saved

from research_agent.models.completion import ServerError, from_body, from_events
from research_agent.runs.budget import Budget
from research_agent.settings import load_settings


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(Budget, "sleep", lambda self, wait: seconds.append(wait))
    return seconds


def stream(*deltas, finish="stop", more=(), kind="text/event-stream"):
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    events += [{"choices": [{"delta": {}, "finish_reason": finish}]}, *more] if finish else []
    body = ": waiting\r\n\r\n" + "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events)
    return Response(body + "data: [DONE]\r\n" * bool(finish), kind=kind)


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (refusal(401, "Wrong key sk-te***4e"), "OPENAI_API_KEY"),
        (refusal(400, "API key not valid. Please pass a valid API key."), "OPENAI_API_KEY"),
        (refusal(429, "Pay up.", code="insufficient_quota"), "quota"),
        (refusal(402, "No credit."), "quota"),
        (refusal(404, "Never heard of it."), "--model"),
        (refusal(429, "Slow down.", {"Retry-After": "86400"}), "86400 s"),
        (refusal(400, "prompt is too long"), "--context-tokens"),
    ],
)
def test_what_cannot_pass_stops_at_once_and_is_named(cli, model, reply, named):
    model.will_reply(reply)
    result = cli("run", "こんにちは", "--tools", "math")

    assert result.code in (1, 2) and named in result.err and len(model.requests) == 1
    assert "sk-te" not in result.err


@pytest.mark.parametrize(
    "reply",
    [
        refusal(429, "Busy."),
        refusal(200, "Upstream is busy.", code=429),
        Response("<html>Bad Gateway</html>", 502, "text/html"),
        Response("<html>Please sign in</html>", 200, "text/html"),
        Response({"choices": []}),
        stream({"content": "途中"}, finish=None),
    ],
)
def test_what_may_pass_is_tried_again(cli, model, waits, reply):
    model.will_reply(reply, answer("やあ"))

    assert cli("run", "こんにちは", "--tools", "math").out == "やあ\n"


def test_waits_grow_and_end(cli, model, waits):
    model.will_reply(refusal(500, "Oops."))

    assert cli("run", "こんにちは", "--tools", "math").code == 1
    assert len(model.requests) == 5 and waits == sorted(waits) and waits[-1] > 4 * waits[0]


def test_retry_after_is_honoured(cli, model, waits):
    headers = ({"Retry-After": value} for value in ("7", "Mon, 01 Jan 2024 00:00:00 GMT"))
    model.will_reply(*(refusal(429, "Busy.", each) for each in headers), answer())

    assert (cli("run", "こんにちは", "--tools", "math").code, waits) == (0, [7, 0])


@pytest.mark.parametrize("name", ["stop", "response_format", "temperature", "max_tokens", "reasoning_effort"])
def test_a_refused_parameter_is_left_out_from_then_on(cli, model, name):
    replies = iter([action("Calculator", expression="1+1"), answer()])
    refused = refusal(400, f"This model takes no '{name}'.", param=name)
    model.will_reply(lambda _: refused if name in model.requests[-1] else next(replies))

    assert cli("run", "計算して", "--tools", "math").code == 0
    assert len(model.requests) <= 3


def test_without_a_system_role_the_instructions_go_with_the_task(cli, model):
    model.will_reply(refusal(400, "The role 'system' is not supported."), answer())

    assert cli("run", "こんにちは", "--tools", "math").code == 0
    assert "system" not in [message["role"] for message in model.requests[1]["messages"]]
    assert "action_input" in model.prompts[1]


@pytest.mark.parametrize(
    "said",
    [
        "max_tokens is too large: this model gives at most 4096.",
        "The maximum context length is 8192 tokens, and you asked for 8500 (500 in the messages, 8000 in the reply).",
    ],
)
def test_a_reply_limit_that_is_too_high_is_lowered(cli, model, said):
    model.will_reply(lambda _: refusal(400, said) if model.requests[-1]["max_tokens"] > 4096 else answer())

    assert (cli("run", "こんにちは", "--tools", "math").code, len(model.requests)) == (0, 2)


def test_a_server_that_never_answers_times_out(cli, model, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_MODEL_TIMEOUT", "0.3")
    model.will_reply(hang)
    result = cli("run", "こんにちは", "--tools", "math")

    assert result.code == 1 and "timed out" in result.err


def test_a_server_that_is_not_running_is_named(cli, model, waits):
    model.server.stop()
    result = cli("run", "こんにちは", "--tools", "math")

    assert result.code == 1 and "Cannot reach" in result.err and model.server.host in result.err


HALF = action("write_file", file_path="result.txt", text="半分")


@pytest.mark.parametrize(
    "reply",
    [
        completion(HALF, "length"),
        completion(HALF[:-8]),
        stream({"content": HALF}, finish="length", more=[{"error": {"code": 400, "message": "Out of tokens"}}]),
    ],
)
def test_a_reply_that_was_cut_off_never_runs(cli, model, reply):
    put("outputs/result.txt", "旧")
    model.will_reply(reply, answer("無理でした"))

    assert cli("run", "result.txtに保存", "--tools", "files").code == 1
    assert saved("result.txt") == "旧" and "cut off" in model.prompts[1]


@pytest.mark.parametrize("style", ["tools", "structured-chat"])
@pytest.mark.parametrize("kind", ["text/event-stream", "application/json"])
def test_a_streamed_call_without_an_id_runs(cli, model, style, kind):
    parts = [{"name": "Calculator", "arguments": '{"expres'}, {"arguments": 'sion": "(4.5*2.1)^2.2"}'}]
    deltas = [{"tool_calls": [{"index": 0, "function": part}]} for part in parts]
    thinking = {"content": None, "reasoning_content": "計算しよう"}
    model.will_reply(stream(thinking, *deltas, finish="tool_calls", kind=kind), stream({"content": "約140"}, kind=kind))
    result = cli("run", "計算して", "--tools", "math", "--agent", style, "--json")

    assert result.json["answer"] == "約140" and "139.94261298333066" in model.prompts[1]
    assert result.json["usage"]["cost_usd"] > 0


def test_a_plain_greeting_is_the_answer_and_the_model_knows_the_date(cli, model):
    model.will_reply("おはようございます。")
    result = cli("run", "おはよう", "--json").json

    assert result["answer"] == "おはようございます。"
    assert load_settings().now().date().isoformat() in model.prompts[0]


FIELDS = st.sampled_from(["choices", "message", "delta", "content", "tool_calls", "function", "usage", "error"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
)


@given(VALUES, st.booleans())
def test_any_body_is_a_completion_or_a_server_error(value, streamed):
    body = {"choices": [{"message": value, "delta": value, "finish_reason": "stop"}]}
    try:
        assert isinstance((from_events([body]) if streamed else from_body(body)).text, str)
    except ServerError as error:
        assert error.status >= 400
