"""The manual's links lead somewhere, and its reference has every public name."""

import re
from collections import Counter
from importlib import import_module
from urllib.parse import unquote, urlsplit

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text("utf-8"), flags=re.S | re.M)


def links(page):
    return re.findall(r"]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page):
    """As GitHub makes them, which numbers a heading's repeats."""
    headings = [re.sub(r"]\([^)]*\)", "", heading) for heading in re.findall(r"^#+ (.+)", prose(page), re.M)]
    slugs = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{repeat}" if repeat else slug for slug, count in slugs.items() for repeat in range(count)}


def resolves(page, link):
    url = urlsplit(link)
    if url.scheme:
        return True
    target = page.parent / unquote(url.path) if url.path else page
    return target.exists() and (not url.fragment or url.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert {page.relative_to(ROOT).as_posix() for page in pages} <= set(links(readme))


@pytest.mark.parametrize("module", ["hostline", "hostline.conversation"])
def test_the_reference_has_every_public_name(module):
    named = set(re.findall(r"`(\w+)[`(\[]", prose(ROOT / "docs" / "python-api.md")))
    assert set(import_module(module).__all__) - named == set()
