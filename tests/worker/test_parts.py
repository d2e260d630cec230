import json
import logging

import pytest

from hostline.sessions.phone_numbers import e164
from hostline.support.logs import JsonFormatter
from hostline.transports.intake import FRAME_BYTES
from hostline.worker.telephony.pickup import Pickup
from tests.support import speech
from tests.worker.exchange import GUEST, VENUE, beep

RECORDING = "Hi, we are out at the moment, so tell us who you are and we will ring you as soon as we can."


@pytest.mark.parametrize(
    ("sent", "number"),
    [
        *((sent, GUEST) for sent in (GUEST, "14155550132", "4155550132")),
        ("442079460958", "+442079460958"),
        *((hidden, None) for hidden in ("", "anonymous", "+266696687", "0000000000", "101")),
    ],
)
def test_numbers_as_carriers_send_them(sent, number):
    assert e164(sent, VENUE) == number


@pytest.mark.parametrize("name", ["sip_+14155550132", "call_4155550132_aB3x", "?room=call_%2B14155550132_aB3x"])
def test_a_number_in_a_librarys_log_line_is_removed(name):
    record = logging.makeLogRecord({"msg": "no track for %s on port 7880", "args": (name,), "room": name})
    line = JsonFormatter().format(record)
    assert "5550132" not in line and json.loads(line)["message"].endswith("on port 7880")


@pytest.mark.parametrize(
    ("words", "beeps", "who"),
    [
        ("", False, "person"),
        ("Hello?", False, "person"),
        ("Hello, this is David speaking.", False, "person"),
        ("Not here.", True, "machine"),
        (RECORDING, False, "machine"),
        (RECORDING, True, "machine"),
    ],
)
def test_who_picked_up_is_known_only_once_they_have_finished(words, beeps, who):
    sound = bytes(16_000) + (speech(words) if words else b"") + beep(16_000) * beeps
    pcm, pickup = sound + bytes(160_000), Pickup()
    verdicts = ((at, pickup.hear(pcm[at : at + FRAME_BYTES])) for at in range(0, len(pcm) - FRAME_BYTES, FRAME_BYTES))
    at, verdict = next(each for each in verdicts if each[1])
    assert verdict == who and at >= len(sound)
