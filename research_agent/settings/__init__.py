"""The settings in force."""

from research_agent.settings.loading import dotenv_slips, load_settings
from research_agent.settings.record import SECRETS, SHORTEST_SECRET, VARIABLES, Settings

__all__ = ["SECRETS", "SHORTEST_SECRET", "VARIABLES", "Settings", "dotenv_slips", "load_settings"]
