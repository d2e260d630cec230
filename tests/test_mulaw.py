import warnings

import numpy as np
import pytest

from hostline.support.audio import decode_mulaw, encode_mulaw

EVERY_SAMPLE = np.arange(-32768, 32768).astype(np.int16)
EVERY_CODE = bytes(range(256))


def test_silence_and_the_extremes_have_the_standard_codes():
    assert encode_mulaw(np.array([0, 32767, -32768], np.int16).tobytes()) == b"\xff\x80\x00"
    assert np.frombuffer(decode_mulaw(b"\xff\x80\x00"), np.int16).tolist() == [0, 32124, -32124]


def test_the_error_is_in_proportion_to_the_sample():
    heard = np.frombuffer(decode_mulaw(encode_mulaw(EVERY_SAMPLE.tobytes())), np.int16).astype(int)
    assert np.all(np.abs(heard - EVERY_SAMPLE) <= np.abs(EVERY_SAMPLE.astype(int)) / 32 + 8)


def test_an_empty_or_torn_chunk_is_harmless():
    assert encode_mulaw(b"") == decode_mulaw(b"") == b""
    assert encode_mulaw(b"\0\0\1") == b"\xff"


def test_every_value_agrees_with_the_old_standard_library():
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        audioop = pytest.importorskip("audioop")
    assert decode_mulaw(EVERY_CODE) == audioop.ulaw2lin(EVERY_CODE, 2)
    pcm = EVERY_SAMPLE.tobytes()
    ours, theirs = (
        np.frombuffer(codes, np.uint8).astype(int) for codes in (encode_mulaw(pcm), audioop.lin2ulaw(pcm, 2))
    )
    # Where the size of a step doubles, FFmpeg takes the nearest level and audioop the next.
    assert np.abs(ours - theirs).max() <= 1 and np.mean(ours != theirs) < 0.01
