"""Search providers, one a module."""

from research_agent.errors import UserError


class SearchFailedError(UserError):
    """This search was too slow, blocked or turned away. The set-up is sound, so another search may work."""
