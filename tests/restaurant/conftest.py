import pytest

from hostline.support.settings import Settings
from tests.restaurant.racer import open_books


@pytest.fixture
def house(engine, sample_copy):
    return open_books(Settings.load()).house(None)
