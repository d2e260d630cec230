"""What a call used, and what that cost."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel, computed_field

from hostline.support.settings import Price

BUNDLED = Path(__file__).with_name("prices.toml")
MILLION = 1_000_000


class Usage(BaseModel):
    """Cache reads and writes are part of `input_tokens`, and reasoning is part of `output_tokens`."""

    requests: int = 0
    estimated_requests: int = 0
    """Those that broke off before the provider gave its count, so that their tokens are estimated."""
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0
    audio_seconds: float = 0
    characters: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cache_hit_tokens(self) -> int:
        return self.cache_read_tokens

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cache_miss_tokens(self) -> int:
        return self.input_tokens - self.cache_read_tokens

    def add(self, other: "Usage") -> None:
        for name in Usage.model_fields:
            setattr(self, name, getattr(self, name) + getattr(other, name))


class ModelUsage(Usage):
    stage: str
    provider: str
    model: str
    cost: float | None = 0


class Cost(BaseModel):
    """Local models are free and are not listed. `total` is null if any model that was used has no price."""

    currency: str = "USD"
    total: float | None = 0.0
    unpriced: list[str] = []
    usage: list[ModelUsage] = []

    def add(self, stage: str, provider: str, model: str, usage: Usage, price: float | None) -> None:
        line = next((u for u in self.usage if (u.stage, u.provider, u.model) == (stage, provider, model)), None)
        if line is None:
            self.usage.append(line := ModelUsage(stage=stage, provider=provider, model=model))
        line.add(usage)
        line.cost = None if price is None or line.cost is None else round(line.cost + price, 10)
        self.unpriced = [f"{line.provider}:{line.model}" for line in self.usage if line.cost is None]
        self.total = None if self.unpriced else round(sum(line.cost or 0 for line in self.usage), 10)


class PriceList:
    def __init__(self, overrides: Mapping[str, Price]) -> None:
        bundled = {name: Price(**price) for name, price in tomllib.loads(BUNDLED.read_text()).items()}
        self._listed = bundled | {name.lower(): price for name, price in overrides.items()}

    def cost(self, model: str, usage: Usage) -> float | None:
        """None if there is no price for the model, or for a unit that it used."""
        for name in _prefixes(model):
            if name in self._listed:
                return _cost_at(self._listed[name], usage)
            if not (usage.audio_seconds or usage.characters) and (published := _published(name, usage)):
                family, cost = published
                return _cost_at(self._listed[family], usage) if family in self._listed else cost
        return None


def _prefixes(model: str) -> Iterator[str]:
    """Longest first, and only whole parts: gpt-4o-mini may fall back on gpt-4o, but gpt-4.5 not on gpt-4."""
    yield model.lower()
    name = model.lower().rpartition("/")[2]
    yield name
    for separator in reversed(list(re.finditer("[-:@]", name))):
        yield name[: separator.start()]


def _published(name: str, usage: Usage) -> tuple[str, float] | None:
    import genai_prices  # Slow to import, and not needed without a hosted model.

    counts = usage.model_dump(include={"input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"})
    try:
        priced = genai_prices.calc_price(genai_prices.Usage(**counts), name)
    except (LookupError, ValueError):
        return None
    return priced.model.id, float(priced.total_price)


def _cost_at(price: Price, usage: Usage) -> float | None:
    def cached(rate: float | None) -> float | None:
        return price.input_mtok if rate is None else rate

    uncached = usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens
    amounts = [
        (uncached / MILLION, price.input_mtok),
        (usage.cache_read_tokens / MILLION, cached(price.cache_read_mtok)),
        (usage.cache_write_tokens / MILLION, cached(price.cache_write_mtok)),
        (usage.output_tokens / MILLION, price.output_mtok),
        (usage.audio_seconds / 60, price.audio_minute),
        (usage.characters / MILLION, price.million_characters),
    ]
    if any(amount and rate is None for amount, rate in amounts):
        return None
    return sum(amount * (rate or 0) for amount, rate in amounts)
