"""Settings, their manual page, and shell completion."""

import os
from pathlib import Path

import pytest

from research_agent.errors import SetupError
from research_agent.settings import VARIABLES, load_settings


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
