"""Well-known models' prices and context sizes, from the data that ships in genai-prices. Nothing is fetched."""

import contextlib
import functools
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from research_agent.settings.providers import Endpoint

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# As in deepseek-r1:7b, which is not the hosted model of that name.
_OLLAMA_TAG = re.compile(r":(?:latest|e?[\d.x]+[bm])\b", re.IGNORECASE)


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

    bare = model.rpartition("/")[2]
    guesses = [(model, None, url), (model, None, None), (bare, None, None)] * (not model.endswith(":free"))
    for name, seller, address in (*guesses, *((model, seller, None) for seller in ("openrouter", "groq", "aws"))):
        with contextlib.suppress(LookupError):
            return get_snapshot().find_provider_model(name, None, seller, address)[1]
    return None
