"""Well-known models' prices and context sizes, from the data that ships in genai-prices. Nothing is fetched."""

import contextlib
import functools
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from research_agent.network import is_local
from research_agent.settings.providers import Endpoint

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# Gateways, hosts, and makers that the package does not know by their models' names.
_SELLERS = ("openrouter", "groq", "aws", "perplexity", "zai", "minimax")
# As in deepseek-r1:7b, which is not the hosted model of that name.
_OLLAMA_TAG = re.compile(r":(?:latest|e?[\d.x]+[bm])\b", re.IGNORECASE)
# As in vendor/model:nitro, which picks a route to the same model. The free one has its own price.
_GATEWAY_ROUTE = re.compile(r"(.+/.+):(?!free$)[a-z]+")


def listed_context(endpoint: Endpoint) -> int | None:
    entry = _entry(endpoint.url, endpoint.model)
    return entry.context_window if entry else None


def listed_cost(endpoint: Endpoint, read: int, written: int, cached: int, cache_writes: int) -> float | None:
    """Dollars. `cached` and `cache_writes` are parts of `read`."""
    if (entry := _entry(endpoint.url, endpoint.model)) is None:
        return None
    from genai_prices import Usage

    cached = min(cached, read)
    usage = Usage(
        input_tokens=read,
        output_tokens=written,
        cache_read_tokens=cached,
        cache_write_tokens=min(cache_writes, read - cached),
    )
    return float(entry.get_prices(datetime.now(UTC)).calc_price(usage)["total_price"])


@functools.cache
def _entry(url: str, model: str) -> "ModelInfo | None":
    """The price at this address if it is a known one, else the maker's, else a gateway's or a host's."""
    if _OLLAMA_TAG.search(model):
        return None
    from genai_prices.data_snapshot import get_snapshot

    prices, bare = get_snapshot(), model.rpartition("/")[2]
    guesses: list[tuple[str, str | None, str | None]] = [(model, seller, None) for seller in _SELLERS]
    if not model.endswith(":free"):
        guesses = [(model, None, url), (model, None, None), (bare, None, None), *guesses]
    for name, seller, address in guesses:
        with contextlib.suppress(LookupError):
            return prices.find_provider_model(name, None, seller, address)[1]
    if routed := _GATEWAY_ROUTE.fullmatch(model):
        return _entry(url, routed[1])
    if is_local(urlsplit(url).hostname or ""):  # where an open model's name is no sign of a bill
        return None
    on_sale = prices.find_provider(None, "openrouter", None).models
    return next((entry for entry in on_sale if entry.id.partition("/")[2] == bare.lower()), None)
