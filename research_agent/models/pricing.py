"""What text costs: in tokens, roughly, and in dollars."""

from dataclasses import dataclass

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.models.catalogue import listed_cost
from research_agent.settings import Settings

DEFAULT_MAX_COST = 1.0


@dataclass(frozen=True)
class Price:
    """The price of the model in `settings`. It is looked up at the first question, so that a run starts at once."""

    settings: Settings

    @property
    def is_known(self) -> bool:
        return self._cost(0, 0, 0, 0) is not None

    def of(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0, cache_write_tokens: int = 0) -> float:
        """Dollars, or 0 where the price is unknown."""
        return self._cost(input_tokens, output_tokens, cached_tokens, cache_write_tokens) or 0.0

    def _cost(self, read: int, written: int, cached: int, cache_writes: int) -> float | None:
        if given := self.settings.price:
            return (read * given[0] + written * given[1]) / 1e6
        endpoint = self.settings.endpoint
        return 0.0 if endpoint.is_free else listed_cost(endpoint, read, written, cached, cache_writes)


def cost_cap(settings: Settings) -> float | None:
    """Raises SetupError if the model is not set up, or a cap that the user gave cannot be kept."""
    if not settings.has_model:
        return None
    model = settings.endpoint.model
    if settings.max_cost and not Price(settings).is_known:
        raise SetupError(
            tr("--max-cost cannot be kept: the price of {model!r} is unknown.", model=model),
            next_step=tr("Set RESEARCH_AGENT_PRICE=INPUT,OUTPUT in dollars per million tokens, such as 0.10,0.50."),
        )
    return settings.max_cost or DEFAULT_MAX_COST


def estimate_tokens(text: str, *, per_ascii: float = 0.3, per_other: float = 1.5) -> int:
    """On the high side for most tokenizers; the exact one is not known for every server."""
    plain = len(text.encode("ascii", "ignore"))
    return int(plain * per_ascii + (len(text) - plain) * per_other) + 1
