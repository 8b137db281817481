"""Providers as they really behave: thinking, allowances, refusals, gateways and prices."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response, page
from scripted import MODEL_KEY, action, answer, completion
from stories import refusal

from research_agent.models import dialect, failures
from research_agent.models.completion import ServerError
from research_agent.models.pricing import Price
from research_agent.runs.budget import Budget
from research_agent.settings import load_settings
from research_agent.settings.providers import PROVIDERS

HELLO = ("run", "こんにちは", "--tools", "math")
THOUGHTS = completion({"content": "", "reasoning": "ええと" * 50}, "length")
FACT = "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。"


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(Budget, "sleep", lambda self, wait: seconds.append(wait))
    return seconds


@pytest.fixture
def stand_in(model, monkeypatch):
    """Moves a provider's address to the scripted model."""

    def move(name):
        monkeypatch.delenv("OPENAI_BASE_URL")
        monkeypatch.setitem(PROVIDERS, name, replace(PROVIDERS[name], url=f"{model.server.url}/v1"))

    return move


def sent(model, name):
    return [request.get(name) for request in model.requests]


def with_usage(**usage):
    return Response(completion(answer()).body | {"usage": usage})


def test_a_named_provider_gets_its_own_key_and_the_bare_name(cli, model, stand_in, monkeypatch):
    stand_in("groq")
    assert cli(*HELLO, "--model", "groq:vendor/m").code == 2
    monkeypatch.setenv("GROQ_API_KEY", "groq-0123456789")
    model.will_reply(answer(), refusal(401, "No."))

    assert cli(*HELLO, "--model", "groq:vendor/m").code == 0
    assert "GROQ_API_KEY" in cli(*HELLO, "--model", "groq:vendor/m").err
    assert sent(model, "model") == ["vendor/m"] * 2
    assert {request.headers["Authorization"] for request in model.server.requests} == {"Bearer groq-0123456789"}


def test_ollama_is_free_gets_no_key_and_does_not_think_unasked(cli, model, stand_in, monkeypatch):
    stand_in("ollama")
    monkeypatch.setattr(dialect, "OLLAMA_PORT", model.server.server_port)

    result = cli(*HELLO, "--model", "ollama:qwen3:8b", "--max-cost", "0.1", "--json").json

    assert result["usage"]["cost_usd"] == 0
    assert sent(model, "reasoning_effort") == ["none"]
    assert MODEL_KEY not in str(model.server.requests[0].headers)


def test_the_query_of_a_base_url_follows_the_path(cli, model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.server.url}/v1/chat/completions?api-version=2024-10-21")

    assert cli(*HELLO).code == 0
    assert model.server.requests[0].query == {"api-version": "2024-10-21"}
    assert model.server.requests[0].headers["api-key"] == MODEL_KEY


def test_a_local_model_is_reached_without_the_proxy(cli, model, new_server, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", (proxy := new_server()).url)

    assert cli(*HELLO).code == 0
    assert proxy.requests == []


def test_an_effort_is_sent_without_a_temperature_and_its_loss_is_told(cli, model):
    model.will_reply(refusal(400, "Unsupported value: 'reasoning_effort' does not support 'xhigh'."), answer())

    result = cli(*HELLO, "--effort", "xhigh")

    assert sent(model, "reasoning_effort") == ["xhigh", None]
    assert sent(model, "temperature") == [None, None]
    assert "--effort xhigh" in result.err


@pytest.mark.parametrize(("takes_none", "code"), [(True, 0), (False, 2)])
def test_tools_go_with_no_effort_where_they_must(cli, model, takes_none, code):
    def reply(_):
        if model.requests[-1].get("reasoning_effort") != "none":
            return refusal(400, "Function tools with reasoning_effort are not supported for m.")
        return "おわり" if takes_none else refusal(400, "'reasoning_effort' does not support 'none' with this model.")

    model.will_reply(reply)
    result = cli(*HELLO, "--model", "deployment", "--agent", "tools")

    assert result.code == code
    assert ("--agent structured-chat" in result.err) != takes_none


@pytest.mark.parametrize("thoughts", [THOUGHTS, completion("<think>ええと", "length")])
def test_a_model_that_thinks_past_the_limit_gets_room_and_both_calls_are_counted(cli, model, thoughts):
    model.will_reply(thoughts, answer("やあ"))

    result = cli(*HELLO, "--model", "qwen3", "--json").json

    assert (result["answer"], result["usage"]["model_calls"]) == ("やあ", 2)
    assert sent(model, "reasoning_effort") == [None, "none"]
    assert model.requests[1]["max_tokens"] > 2 * model.requests[0]["max_tokens"]


def test_a_model_that_only_thinks_is_given_up_and_can_be_resumed(cli, model):
    model.will_reply(THOUGHTS)
    result = cli(*HELLO, "--model", "qwen3", "--effort", "low")
    assert "--effort" in result.err
    assert sent(model, "reasoning_effort") == ["low"] * 3

    model.will_reply(answer("やあ"))
    assert cli("runs", "resume", "last").out == "やあ\n"


def test_reasoning_is_filled_in_for_a_server_that_wants_it_back(cli, model):
    model.will_reply(action("Calculator", expression="1+1"), refusal(400, "`reasoning_content` is missing."), answer())

    assert cli(*HELLO).code == 0
    assert all(each["reasoning_content"] for each in model.requests[-1]["messages"] if each["role"] == "assistant")


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (413, "Too large on tokens per minute (TPM): Limit 6000, Requested 9000, please reduce it."),
        (429, "Too large on tokens per min (TPM): Limit 6,000, Requested 9,000."),
        (402, "You requested up to 8000 tokens, but can only afford 3000."),
        (422, "`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 900 `inputs` tokens and 8000"),
    ],
)
def test_a_reply_limit_that_counts_against_an_allowance_is_lowered(cli, model, status, said):
    model.will_reply(lambda _: refusal(status, said) if model.requests[-1]["max_tokens"] > 3000 else answer())

    assert (cli(*HELLO).code, len(model.requests)) == (0, 2)


@pytest.mark.parametrize(
    ("status", "body", "context"),
    [
        (400, "Cannot truncate prompt with n_keep (5000) >= n_ctx (3072)", 3072),
        (400, {"message": "Your request exceeded model token limit: 8192 (requested: 9000)"}, 8192),
        (400, {"message": "prompt is too long: 210000 tokens > 200000 maximum"}, 200000),
        (400, {"message": "Provider returned error", "metadata": {"raw": "maximum context length is 4096"}}, 4096),
        (429, {"message": "Too large on tokens per min (TPM): Limit 4000, Requested 8100."}, 4000),
        (429, {"message": "Reached on tokens per min (TPM): Limit 4000, Used 3000, Requested 2000."}, None),
    ],
)
def test_an_overflow_is_known_by_any_wording(status, body, context):
    error = ServerError(status, {"error": body})
    assert (failures.is_overflow(error), failures.stated_context(error)) == (bool(context), context)


@pytest.mark.parametrize(
    ("details", "seconds"),
    [
        ({"message": "Busy.", "details": [{"retryDelay": "20s"}]}, 20),
        ({"message": "Please try again in 1m2.5s. Or upgrade."}, 62.5),
        ({"message": "Please try again in 250ms."}, 0.25),
        ({"message": "Please retry after 7 seconds."}, 7),
    ],
)
def test_a_wait_stated_in_the_body_is_kept(cli, model, waits, details, seconds):
    model.will_reply(Response([{"error": details}], 429), answer())

    assert (cli(*HELLO).code, waits) == (0, [seconds])


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        (completion({"content": None, "refusal": "I will not."}), "I will not."),
        (completion("途中まで", "content_filter"), "content filter"),
        (refusal(400, "The prompt was blocked.", code="content_filter"), "content filter"),
        (refusal(429, "Spent.", details=[{"quotaId": "RequestsPerDay"}, {"retryDelay": "9s"}]), "quota"),
        (refusal(403, "Error", metadata={"raw": json.dumps({"error": {"message": f"No {MODEL_KEY}"}})}), "No [key]"),
    ],
)
def test_a_refusal_is_shown_and_asked_for_once(cli, model, reply, shown):
    model.will_reply(reply)
    result = cli(*HELLO)

    assert shown in result.err
    assert (result.code, len(model.requests)) == (1, 1)


@given(
    st.lists(st.sampled_from(["retry in ", "tokens per min Limit ", "Requested ", "n_ctx ", "9", ".", ",", "s", "m"]))
)
def test_any_message_can_be_explained(parts):
    error = ServerError(429, {"error": "".join(parts)})
    assert failures.explain(error, load_settings(openai_api_key=MODEL_KEY)).next_step


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 50, "total_tokens": 3050},
        {"completion_tokens": 2050, "total_tokens": 3050, "completion_tokens_details": {"reasoning_tokens": 2000}},
    ],
)
def test_thinking_is_counted_once_as_output(cli, model, usage):
    model.will_reply(with_usage(prompt_tokens=1000, **usage))

    assert cli(*HELLO, "--json").json["usage"]["output_tokens"] == 2050


@pytest.mark.parametrize(
    ("name", "known"),
    [
        *((name, True) for name in ("gpt-4o-2024-08-06", "claude-opus-4-5", "models/gemini-2.5-pro", "deepseek-chat")),
        *((name, True) for name in ("anthropic/claude-sonnet-4.5", "openai/gpt-oss-120b", "llama-3.3-70b-versatile")),
        *((name, True) for name in ("openai/gpt-6-astra:nitro", "qwen/qwen3-max:floor")),
        *((name, False) for name in ("my-deployment", "qwen3", "deepseek-r1:7b", "openai/gpt-6-astra:free")),
    ],
)
def test_a_price_goes_by_the_name_whatever_the_address(name, known):
    price = Price(load_settings(model=name, openai_base_url="http://127.0.0.1:1/v1"))
    assert (price.is_known, price.of(1000, 1000) > 0) == (known, known)


def test_an_open_models_name_has_a_price_only_on_a_hosted_server():
    assert Price(load_settings(model="qwen3-8b", openai_base_url="https://host.test/v1")).is_known
    assert not Price(load_settings(model="qwen3-8b", openai_base_url="http://localhost:8080/v1")).is_known


def test_with_a_base_url_a_prefix_is_sent_as_part_of_the_name(cli, model):
    assert cli(*HELLO, "--model", "anthropic:claude").code == 0
    assert sent(model, "model") == ["anthropic:claude"]


def test_cached_tokens_and_long_prompts_have_their_own_prices():
    price = Price(load_settings(openai_api_key=MODEL_KEY))
    assert price.of(100_000, 10_000, 50_000, 20_000) == pytest.approx(0.003 + 0.0005 + 0.0025 + 0.005)
    assert price.of(300_000, 10_000) == pytest.approx(0.06 + 0.0075)


def test_the_default_cap_stops_a_dear_model_that_loops(cli, model):
    def reply(_):
        body = completion(action("Calculator", expression=f"{len(model.requests)}+1")).body
        written = model.requests[-1]["max_tokens"]
        return Response(body | {"usage": {"prompt_tokens": 1000, "completion_tokens": written}})

    model.will_reply(reply)
    result = cli(*HELLO, "--model", "claude-opus-4-5", "--json")

    assert result.code == 3
    assert 0.5 < result.json["usage"]["cost_usd"] <= 1


def test_a_dear_model_gets_a_report_prompt_that_the_cap_can_pay_for(cli, model, web, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_PRICE", "60,60")
    web.publish(
        "北見の玉ねぎ", page("北見の玉ねぎ", FACT, *(f"北見市の玉ねぎの収穫量の話{n}。" * 9 for n in range(150)))
    )
    model.will_reply(f"{FACT}[1]")

    result = cli("research", "北見市の玉ねぎの収穫量は？", "--depth", "quick", "--json").json

    assert result["status"] == "done"
