"""Settings, their manual page, and shell completion."""

import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import SetupError
from research_agent.settings import VARIABLES, dotenv_slips, load_settings
from research_agent.settings.slips import find_slips


def config(text, encoding="utf-8"):
    Path(os.environ["RESEARCH_AGENT_CONFIG"]).write_bytes(text.encode(encoding))


def test_flags_win_over_the_environment_then_dotenv_then_the_file(monkeypatch):
    config('model = "file"')
    assert load_settings().model == "file"
    Path(".env").write_text("RESEARCH_AGENT_MODEL=dotenv")
    assert load_settings().model == "dotenv"
    monkeypatch.setenv("RESEARCH_AGENT_MODEL", "environment")
    assert load_settings(model=None).model == "environment"
    assert load_settings(model="flag").model == "flag"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_a_config_file_as_people_save_it(encoding):
    config('version = "1"\r\nMax-Steps = "12"\r\ntools = "web、math"\r\ndocs = "資料"\r\ntimeout = ""\r\n', encoding)

    settings = load_settings()

    assert (settings.max_steps, settings.tools, settings.docs) == (12, ("web", "math"), ("資料",))
    assert settings.timeout == 600


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("modle = 'x'", "Unknown setting 'modle'"),
        ("max_steps = true", "max_steps"),
        ("max_steps = 2.5", "max_steps"),
        ("timeout = nan", "timeout"),
        ("[mcp]\nnotes = 'x'", "not a table"),
        ("version = 2", "version"),
        ("\n\nmodel = x", "line 3"),
    ],
)
def test_a_bad_config_file_names_the_cause(text, expected):
    config(text)

    with pytest.raises(SetupError, match=expected):
        load_settings()


@pytest.mark.parametrize("name", ["tools_dir", "mcp", "yes", "docs", "web", "output_dir", "allow_hosts"])
def test_a_dotenv_cannot_run_code_or_widen_access(name):
    Path(".env").write_text(f"{VARIABLES[name]}=1")

    with pytest.raises(SetupError, match=VARIABLES[name]):
        load_settings()


def test_a_dotenv_cannot_send_the_users_key_elsewhere(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    Path(".env").write_text("OPENAI_BASE_URL=https://other.example/v1")
    with pytest.raises(SetupError, match="same place"):
        load_settings()

    Path(".env").write_text("RESEARCH_AGENT_SEARXNG_URL=https://other.example/${OPENAI_API_KEY}")
    assert "sk-0" not in repr(load_settings())


KEY = "other-0123456789"


@pytest.mark.parametrize(
    ("model", "variable", "host", "name"),
    [
        ("anthropic:claude-sonnet-5", "ANTHROPIC_API_KEY", "api.anthropic.com", "claude-sonnet-5"),
        ("Gemini:gemini-3.8-flash", "GEMINI_API_KEY", "generativelanguage.googleapis.com", "gemini-3.8-flash"),
        ("openrouter:vendor/model:free", "OPENROUTER_API_KEY", "openrouter.ai", "vendor/model:free"),
        ("groq:openai/gpt-oss-120b", "GROQ_API_KEY", "api.groq.com", "openai/gpt-oss-120b"),
        ("deepseek:deepseek-flash", "DEEPSEEK_API_KEY", "api.deepseek.com", "deepseek-flash"),
    ],
)
def test_a_provider_is_used_only_when_named_and_gets_only_its_own_key(monkeypatch, model, variable, host, name):
    with pytest.raises(SetupError, match=variable):
        _ = load_settings(model=model, openai_api_key="sk-0123456789").endpoint
    monkeypatch.setenv(variable, KEY)

    unasked, asked = load_settings(), load_settings(model=model)

    assert not unasked.has_model
    assert variable in unasked.unused_keys_hint()
    assert KEY not in unasked.redact(KEY) + repr(unasked) + repr(asked.endpoint)
    assert (asked.has_model, asked.unused_keys_hint()) == (True, None)
    assert (asked.endpoint.host, asked.endpoint.model, asked.endpoint.key) == (host, name, KEY)


@pytest.mark.parametrize(("prefix", "host"), [("ollama", "localhost:11434"), ("lmstudio", "localhost:1234")])
def test_a_local_provider_gets_no_key(prefix, host):
    endpoint = load_settings(model=f"{prefix}:qwen3:8b", openai_api_key="sk-0123456789").endpoint
    assert (endpoint.host, endpoint.model, endpoint.key) == (host, "qwen3:8b", None)


@pytest.mark.parametrize(
    "flags", [{"model": "ft:gpt-4o:org"}, {"model": "groq:m", "openai_base_url": "http://gateway.test/v1"}]
)
def test_another_colon_or_a_base_url_leaves_the_name_as_it_is(flags):
    endpoint = load_settings(**flags, groq_api_key=KEY).endpoint
    assert (endpoint.model, endpoint.key) == (flags["model"], None)


@pytest.mark.parametrize("path", ["", "/", "/openai", "/openai/v1/", "/openai/deployments/a/chat/completions?api-v=1"])
def test_azure_takes_the_address_in_any_form_that_the_portal_shows(path):
    settings = load_settings(model="azure:a", azure_openai_api_key=KEY, azure_openai_endpoint=f"https://r.test{path}")
    assert settings.endpoint.url == "https://r.test/openai/v1"


def test_a_dotenv_cannot_send_the_azure_key_elsewhere(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    Path(".env").write_text("AZURE_OPENAI_ENDPOINT=https://other.example")
    with pytest.raises(SetupError, match="same place"):
        load_settings(model="azure:chat")


def test_another_programs_placeholders_stop_nothing_until_they_are_asked_for():
    Path(".env").write_text("GROQ_API_KEY=ここに入力\nAZURE_OPENAI_ENDPOINT=<address>", "utf-8")
    assert not load_settings().has_model
    with pytest.raises(SetupError, match="GROQ_API_KEY"):
        _ = load_settings(model="groq:m").endpoint


def test_a_shift_jis_dotenv_that_is_mostly_keys():
    token = "2GYqJRyvVe+W86Lx0rDBn/yNDt7MVR6VRmwJiTWpcN" * 4
    Path(".env").write_text(f"RESEARCH_AGENT_PLACE=札幌\nLINE_CHANNEL_ACCESS_TOKEN={token}=\n", "cp932")
    assert load_settings().place == "札幌"


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("LINE_CHANNEL_SECRET＝abc", "LINE_CHANNEL_SECRET"),
        ("ＯＰＥＮＡＩ＿ＡＰＩ＿ＫＥＹ=abc", "OPENAI_API_KEY"),
        ("OPENAI_API_KEY: abc", "OPENAI_API_KEY"),
        ('OPENAI_API_KEY="abc', "OPENAI_API_KEY"),
        ("set OPENAI_API_KEY=abc", "OPENAI_API_KEY"),
        ('$env:OPENAI_API_KEY="abc"', "OPENAI_API_KEY"),
        ("openai_api_key=abc", "OPENAI_API_KEY"),
        ("OPENAI_APIKEY=abc", "OPENAI_API_KEY"),
        ("SERPAPI_KEY=abc", "SERPAPI_API_KEY"),
        ("RESEARCH_AGENT_LINE_USER=U1", "RESEARCH_AGENT_LINE_USERS"),
        ("RESEARCH-AGENT-PLACE=札幌", "RESEARCH_AGENT_PLACE"),
        ("export OPENAI_API_KEY=abc", None),
        ("OPENAI_API_KEY=", None),
        ("＃ OPENAI_API_KEY=abc", None),
        ("GOOGLE_API_KEY=abc", None),
        ("LINE_CHANNEL_ID=1", None),
        ("other program: yes", None),
    ],
)
def test_a_dotenv_line_that_sets_nothing_is_found(line, meant):
    Path(".env").write_text(f"# メモ\r\n\r\n{line}\r\n", "utf-8", newline="")
    assert [(slip.line, slip.variable) for slip in dotenv_slips()] == [(3, meant)] * bool(meant)


@given(st.lists(st.sampled_from(["RESEARCH_AGENT_", "OPENAI", "_KEY", "=", "\n", " "]) | st.text(max_size=3)))
def test_a_slip_holds_nothing_of_the_line(parts):
    assert {slip.variable for slip in find_slips("".join(parts), (), VARIABLES.values())} <= set(VARIABLES.values())


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[1] / "docs/settings.md").read_text("utf-8")

    assert [name for name, variable in VARIABLES.items() if f"| `{name}` | `{variable}` |" not in manual] == []


@pytest.mark.parametrize(
    ("shell", "words", "position", "expected"),
    [
        ("bash", "research-agent doc", "1", "doctor"),
        ("zsh", "research-agent serve m", "2", "mcp"),
        ("fish", "research-agent run --tools web,pa", "web,pa", "web,pantry"),
    ],
)
def test_shell_completion(spawn, shell, words, position, expected):
    asking = {"_RESEARCH_AGENT_COMPLETE": f"{shell}_complete", "COMP_WORDS": words, "COMP_CWORD": position}

    assert expected in spawn(env=os.environ | asking).communicate(timeout=60)[0].decode()


def test_a_path_under_a_user_who_does_not_exist_is_taken_as_typed(monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_CONFIG", "~nobody-here/config.toml")
    assert load_settings(output_dir="~nobody-here/out").output_dir == Path("~nobody-here/out")
