import pytest

from agents.greeter import Greeter
from hostline import SessionConfig
from hostline.support.errors import HostlineError
from restaurant.venue import load_venue
from tests.support import VENUE, write_venue
from tests.vendors import Guest, loopback_vendors

VOICE = """[voice]
ambience = 'sounds\\Room.MP3'
[voice.pronunciations]
"Phở Gà" = "fuh gah"
"""


@pytest.fixture
def sound(tmp_path):
    path = write_venue(tmp_path / "venue", VENUE + VOICE) / "sounds" / "Room.MP3"
    path.parent.mkdir()
    path.touch()
    return path


async def test_the_agents_get_the_venues_ambience_and_pronunciations(open_manager, sound, monkeypatch):
    manager = await open_manager(venue=sound.parent.parent)
    desk = manager.runtime.userdata("call", SessionConfig(), None)
    monkeypatch.setattr(Greeter, "userdata", desk)
    assert (Greeter().ambience(), desk.pronunciations()) == (sound, {"Phở Gà": "fuh gah"})
    sound.unlink()
    assert Greeter().ambience() is None


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("Room.MP3", "Hall.ogg", 17, "sounds/Hall.ogg, which is not in"),
        ("Room.MP3", "Room.m4a", 17, "not an MP3, OGG or WAV"),
        ("ambience", "ambiance", 17, "Did you mean ambience?"),
        ('"fuh gah"', '" "', 19, "at least 1 character"),
        ('"Phở Gà" = "fuh gah"', 'ambience = "a.wav"', 19, "directly under [voice]"),
    ],
)
def test_a_mistake_is_named_with_its_line(sound, old, new, line, says):
    with pytest.raises(HostlineError) as caught:
        load_venue(write_venue(sound.parent.parent, VENUE + VOICE.replace(old, new)))
    assert f"venue.toml, line {line}:" in str(caught.value)
    assert says in str(caught.value)


def test_a_kept_copy_needs_no_sound_file(tmp_path):
    assert load_venue(write_venue(tmp_path, VENUE + VOICE), is_copy=True).voice.ambience == "sounds/Room.MP3"


@pytest.mark.long
async def test_each_venue_speaks_in_its_own_voice(open_manager, tmp_path):
    for number, name in enumerate(("north", "south")):
        text = VENUE.replace("0100", f"011{number}") + f'[voice]\ncartesia = "{name}-voice"\n'
        write_venue(tmp_path / "venues" / name, text)
    async with loopback_vendors() as vendors:
        manager = await open_manager(venue=tmp_path / "venues", patience_s=30, **vendors.settings)
        for name, other in (("north", "south"), ("south", "north")):
            vendors.tts.requests.clear()
            session = await manager.create(SessionConfig(venue=name))
            await Guest(vendors).join(session)
            await session.stop()
            assert f"{name}-voice" in str(vendors.tts.requests) and f"{other}-voice" not in str(vendors.tts.requests)
