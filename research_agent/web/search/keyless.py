"""Search without a key: ddgs, then Wikipedia."""

import logging
from typing import Any

from research_agent.errors import ToolError, UnreachableError, UserError
from research_agent.settings import Settings
from research_agent.threads import background
from research_agent.types import Hit, Language
from research_agent.web.fetch import Fetcher
from research_agent.web.search.hits import MAX_HITS, hits_of
from research_agent.web.search.service import OFFLINE_STEP
from research_agent.web.search.wikipedia import Wikipedia

DDGS_SECONDS = 12.0
_log = logging.getLogger(__name__)


def search(settings: Settings, fetcher: Fetcher, query: str, language: Language) -> list[Hit]:
    try:
        if hits := hits_of(background(_ddgs, query, language).result(DDGS_SECONDS), url="href", snippet="body"):
            return hits
    except Exception as error:  # ddgs raises alike for no results, a block and no network; Wikipedia tells them apart
        _log.debug("ddgs failed: %r", error)
    try:
        return Wikipedia(settings, fetcher).search(query, language)
    except UnreachableError as error:
        raise UserError(
            f"There seems to be no network: neither keyless search nor Wikipedia can be reached. {error}",
            next_step=OFFLINE_STEP,
        ) from error
    except ToolError as error:
        raise UserError(
            f"Keyless search gave nothing, and its fallback failed. {error}",
            next_step="Try again later, set SERPAPI_API_KEY or RESEARCH_AGENT_SEARXNG_URL, or use --docs FOLDER.",
        ) from error


def _ddgs(query: str, language: Language) -> Any:
    from ddgs import DDGS

    return DDGS().text(query, region="jp-ja" if language == "ja" else "us-en", max_results=MAX_HITS)
