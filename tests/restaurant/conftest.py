import shutil

import pytest

from hostline.support.settings import Settings
from restaurant.venue import SAMPLE_VENUE
from tests.restaurant.racer import open_books


@pytest.fixture
def sample_copy(tmp_path, monkeypatch):
    folder = shutil.copytree(SAMPLE_VENUE, tmp_path / "juniper", ignore=shutil.ignore_patterns("knowledge"))
    monkeypatch.setenv("HOSTLINE_VENUE", str(folder))
    monkeypatch.setenv("HOSTLINE_NOW", "2027-03-01T18:00:00-08:00")
    return folder


@pytest.fixture
def house(engine, sample_copy):
    return open_books(Settings.load()).house(None)
