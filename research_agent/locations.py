"""Where settings are read from. Apart from `settings`, so that `--help` need not load that."""

import os
from pathlib import Path

from platformdirs import user_config_path

APP_NAME = "research-agent"
PREFIX = "RESEARCH_AGENT_"  # of our environment variables
DOTENV = Path(".env")


def config_path() -> Path:
    return Path(os.environ.get("RESEARCH_AGENT_CONFIG") or user_config_path(APP_NAME) / "config.toml").expanduser()
