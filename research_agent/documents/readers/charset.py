"""Until `extract` calls `decode` itself."""

from research_agent.text.plain import decode as decode_page

__all__ = ["decode_page"]
