"""What text costs: in tokens, roughly, and in dollars."""

import re
from dataclasses import dataclass

from research_agent.errors import SetupError
from research_agent.settings import Settings

DEFAULT_MAX_COST = 1.0


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens. A request with over `long_from` input tokens costs more as a whole."""

    input: float
    cached: float
    output: float
    long_from: float = float("inf")

    def of(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        read = (input_tokens - cached_tokens) * self.input + cached_tokens * self.cached
        written = output_tokens * self.output
        return (2 * read + 1.5 * written if input_tokens > self.long_from else read + written) / 1e6


PRICES = {"gpt-6-luna": Price(0.10, 0.01, 0.50, long_from=272_000)}


def price_of(settings: Settings) -> Price | None:
    if settings.price:
        return Price(settings.price[0], settings.price[0], settings.price[1])
    return PRICES.get(re.sub(r"^openai/|-\d{4}-\d\d-\d\d$", "", settings.model))


def cost_cap(settings: Settings) -> float | None:
    if not settings.has_model:
        return None
    if price_of(settings):
        return settings.max_cost or DEFAULT_MAX_COST
    if settings.max_cost:
        raise SetupError(
            f"--max-cost cannot be kept: the price of {settings.model!r} is unknown.",
            next_step="Set RESEARCH_AGENT_PRICE=INPUT,OUTPUT in dollars per million tokens, such as 0.10,0.50.",
        )
    return None


def estimate_tokens(text: str, *, per_ascii: float = 0.3, per_other: float = 1.5) -> int:
    """On the high side for most tokenizers; the exact one is not known for every server."""
    plain = len(text.encode("ascii", "ignore"))
    return int(plain * per_ascii + (len(text) - plain) * per_other) + 1
