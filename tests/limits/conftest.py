import shutil

import pytest

from restaurant.venue import SAMPLE_VENUE
from tests.dialogue.desk import MONDAY_NOON, Restaurant


@pytest.fixture
def venue(engine, tmp_path, monkeypatch):
    folder = shutil.copytree(SAMPLE_VENUE, tmp_path / "juniper", ignore=shutil.ignore_patterns("knowledge"))
    monkeypatch.setenv("HOSTLINE_VENUE", str(folder))
    monkeypatch.setenv("HOSTLINE_NOW", MONDAY_NOON)
    return folder


@pytest.fixture
def limited(venue):
    """Opens the sample restaurant, with these `[limits]`."""
    sample, opened = (venue / "venue.toml").read_text(), []

    def open_one(now=MONDAY_NOON, **limits):
        lines = "".join(f"{key} = {value}\n" for key, value in limits.items())
        (venue / "venue.toml").write_text(f"{sample}\n[limits]\n{lines}")
        opened.append(Restaurant(venue, now))
        return opened[-1]

    yield open_one
    for restaurant in opened:
        restaurant.database.close()
