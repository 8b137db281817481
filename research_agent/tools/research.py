"""The `research` bundle. The pipeline saves its report itself, so the model never retypes it."""

from research_agent.text.urls import find_urls
from research_agent.tools.base import Effect, Observation, Tool, tool
from research_agent.tools.files import replacement_concern
from research_agent.tools.kit import Kit

MAX_QUERIES = 3


def tools(kit: Kit) -> list[Tool]:
    def concern(question: str, file_path: str | None = None, queries: object = None) -> str | None:
        concerns = [kit.memory.leak_concern(url) for url in find_urls(question)]
        concerns.append(replacement_concern(kit, file_path) if file_path else None)
        return " ".join(filter(None, concerns)) or None

    @tool(Effect.WRITE, concern=concern)
    def research(question: str, file_path: str | None = None, queries: list[str] | None = None) -> Observation:
        """Look a topic up (調べる) and write a report with sources. Saves it to file_path, if given.
        queries: up to 3 more searches."""
        urls = find_urls(question)
        for url in urls:
            question = question.replace(url, " ")
        # The agent's `queries` are the plan, which saves a planning call.
        return kit.research(question.strip(), (queries or [])[:MAX_QUERIES], urls, "standard", file_path or None)

    return [research]
