"""The `random` bundle."""

import secrets

from research_agent.errors import ToolError
from research_agent.tools.base import Effect, tool


class RandomTools:
    @tool(Effect.READ, name="Random", varies=True)
    def random_number(self, min_number: int, max_number: int = 100000) -> str:
        """Make a random whole number (乱数, ランダムな数字)."""
        if min_number > max_number:
            raise ToolError(f"min_number {min_number} is above max_number {max_number}. Give a larger max_number.")
        return str(min_number + secrets.randbelow(max_number - min_number + 1))
