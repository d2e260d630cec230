import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hostline.models.files import cached_folder
from hostline.support.errors import HostlineError


def write_weights(folder):
    (folder / "weights").write_text("all of them")


def test_racing_builders_build_once(empty_cache):
    builds = []
    start = threading.Barrier(4)

    def build(folder):
        builds.append(folder)
        write_weights(folder)

    def fetch(_):
        start.wait()
        return (cached_folder("a/b", build) / "weights").read_text()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fetch, range(4))) == {"all of them"}
    assert len(builds) == 1


def test_an_interrupted_build_leaves_nothing_to_mistake_for_a_model(empty_cache):
    def interrupted(folder):
        (folder / "weights").write_text("all")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_folder("model", interrupted)
    assert not list(empty_cache.rglob("weights"))
    assert (cached_folder("model", write_weights) / "weights").read_text() == "all of them"


@pytest.mark.parametrize("file", ["weights", "sizes.json"])
@pytest.mark.parametrize("damage", [lambda path: path.write_text(""), lambda path: path.unlink()])
def test_damage_is_repaired(empty_cache, file, damage):
    damage(cached_folder("model", write_weights) / file)
    assert (cached_folder("model", write_weights) / "weights").read_text() == "all of them"


def test_a_cache_that_cannot_be_written_is_explained(empty_cache):
    empty_cache.write_text("a file is in the way")
    with pytest.raises(HostlineError, match="Cannot store models"):
        cached_folder("model", write_weights)
