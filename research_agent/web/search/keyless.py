"""Search without a key: ddgs, then Wikipedia."""

import logging
import os

from research_agent.errors import ToolError, UnreachableError, UserError
from research_agent.i18n import tr
from research_agent.network import certificate_file, certificate_step, proxy_for
from research_agent.settings import Settings
from research_agent.threads import background
from research_agent.types import Hit, Language, SearchScope
from research_agent.web.fetch import Fetcher
from research_agent.web.pacing import HostLimit
from research_agent.web.search import SearchFailedError
from research_agent.web.search.hits import MAX_HITS, hits_of
from research_agent.web.search.scope import recent_period, with_site_operators
from research_agent.web.search.service import MAX_QUEUE_SECONDS, offline_step
from research_agent.web.search.wikipedia import Wikipedia
from research_agent.web.transport import CertificateError

DDGS_SECONDS = 15.0
# The engines block a client that hurries. One report's searches go at once; a batch's follow one a second.
SEARCHES_AT_ONCE, SECONDS_BETWEEN_SEARCHES = 4, 1.0
# Named, because ddgs's own choice begins with a machine-written encyclopedia. Each with its code for Japan.
_ENGINES = {"duckduckgo": "jp-jp", "brave,mojeek,startpage,yahoo": "jp-ja"}
_log = logging.getLogger(__name__)


class Keyless:
    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._settings, self._wikipedia = settings, Wikipedia(settings, fetcher)
        self._turns = HostLimit(SEARCHES_AT_ONCE, SECONDS_BETWEEN_SEARCHES, burst=SEARCHES_AT_ONCE)

    def search(self, query: str, language: Language, scope: SearchScope) -> list[Hit]:
        with self._turns.turn("ddgs", MAX_QUEUE_SECONDS):
            try:
                if hits := background(self._scrape, query, language, scope).result(DDGS_SECONDS):
                    return hits
            except (TimeoutError, ImportError) as error:
                _log.debug("ddgs failed: %r", error)
        # ddgs raises alike for no results, a block and no network; Wikipedia tells the last apart.
        try:
            return self._wikipedia.search(query, language)
        except CertificateError as error:
            raise UserError(error.problem, next_step=certificate_step()) from error
        except UnreachableError as error:
            raise UserError(
                tr(
                    "There seems to be no network: neither keyless search nor Wikipedia can be reached. {reason}",
                    reason=error,
                ),
                next_step=offline_step(),
            ) from error
        except ToolError as error:
            raise SearchFailedError(
                tr("Keyless search gave nothing, and its fallback failed. {reason}", reason=error),
                next_step=tr(
                    "Try again later, set SERPAPI_API_KEY or RESEARCH_AGENT_SEARXNG_URL, or use --docs FOLDER."
                ),
            ) from error

    def _scrape(self, query: str, language: Language, scope: SearchScope) -> list[Hit]:
        from ddgs import DDGS

        proxy = os.environ.get("DDGS_PROXY") or proxy_for("https://html.duckduckgo.com")
        period = recent_period(scope, self._settings.now().date())
        for engines, japan in _ENGINES.items():
            try:
                rows = DDGS(proxy=proxy, verify=certificate_file() or True).text(
                    with_site_operators(query, scope),
                    region=japan if language == "ja" else "us-en",
                    timelimit=period and period[0],
                    backend=engines,
                    max_results=MAX_HITS,
                )
            except Exception as error:
                _log.debug("ddgs failed on %s: %r", engines, error)
                continue
            if hits := hits_of(rows, url="href", snippet="body"):
                return hits
        return []
