import pytest

from hostline.providers.cost import PriceList, Usage
from hostline.support.settings import Price

TOKENS = Usage(input_tokens=100_000, cache_read_tokens=40_000, output_tokens=10_000)


def cost(model, usage=TOKENS, **overrides):
    return PriceList({name.replace("_", "-"): Price(**price) for name, price in overrides.items()}).cost(model, usage)


@pytest.mark.parametrize("name", ["openai/gpt-4o-mini", "GPT-4o-mini", "gpt-4o-mini-2024-07-18", "gpt-4o-mini-tuned"])
def test_the_longest_prefix_sets_the_price(name):
    assert cost(name) == cost("gpt-4o-mini") < cost("gpt-4o")


def test_an_override_covers_its_own_family_and_no_other():
    mine = {"gpt_4o": {"input_mtok": 10, "cache_read_mtok": 1, "output_mtok": 100}}
    assert cost("gpt-4o-2024-08-06", **mine) == cost("openai/gpt-4o", **mine) == pytest.approx(0.6 + 0.04 + 1)
    assert cost("gpt-4o-mini", **mine) == cost("gpt-4o-mini")


def test_speech_is_priced_by_the_minute_and_the_character():
    assert cost("nova-3-medical", Usage(audio_seconds=90), nova_3={"audio_minute": 2}) == 3
    assert cost("sonic-3", Usage(characters=500_000), sonic={"million_characters": 10}) == 5


def test_what_has_no_price_is_not_free():
    assert cost("home-brew") is None
    assert cost("gpt-4o-mini-tts", Usage(characters=100)) is None
    assert cost("home-brew", home_brew={"input_mtok": 1}) is None
    assert cost("home-brew", home_brew={"input_mtok": 0, "output_mtok": 0}) == 0
