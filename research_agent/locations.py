"""Where settings are read from. Apart from `settings`, so that `--help` need not load that."""

import os
from pathlib import Path

from platformdirs import user_config_path

APP_NAME = "research-agent"
PREFIX = "RESEARCH_AGENT_"  # of our environment variables
DOTENV = Path(".env")


def expanded(path: str | Path) -> Path:
    """With the home folder for `~`. Unlike `Path.expanduser`, it does not raise for a user who does not exist."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def config_path() -> Path:
    return expanded(os.environ.get("RESEARCH_AGENT_CONFIG") or user_config_path(APP_NAME) / "config.toml")
