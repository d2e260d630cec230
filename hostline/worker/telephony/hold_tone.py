"""Ringing for a caller whose worker was lost. Until a call is first answered, the carrier plays its own."""

import asyncio
import logging
from functools import cache

import numpy as np
from livekit import api, rtc
from livekit.agents.utils import aio

from hostline.support.settings import Settings
from hostline.transports.base import SAMPLE_BYTES
from hostline.transports.room.audio import Loudspeaker

HOLD = "hold-tone"
PITCHES_HZ, LOUDNESS = (440, 480), 2500
RING_S, PAUSE_S, CHUNK_S = 1.5, 2.5, 0.1
logger = logging.getLogger(__name__)


def hears_silence(present: list[api.ParticipantInfo]) -> bool:
    """Whether a phone that has been answered is the only person in a room, and nobody plays it the tone."""
    people = [each for each in present if each.kind in (each.STANDARD, each.SIP)]
    is_answered = [each.kind == each.SIP and each.attributes.get("sip.callStatus") == "active" for each in people]
    return is_answered == [True] and all(each.identity != HOLD for each in present)


async def play_hold_tone(settings: Settings, room_name: str) -> None:
    """Until an agent publishes its voice, the room closes, or this is cancelled."""
    assert settings.livekit_login
    url, key, secret = settings.livekit_login
    # Neither a person nor an agent, so that nobody greets it or leaves the call to it.
    token = api.AccessToken(key, secret).with_identity(HOLD).with_kind("ingress")
    token = token.with_grants(api.VideoGrants(room_join=True, room=room_name, can_subscribe=False))
    room, over = rtc.Room(), asyncio.Event()
    room.on("track_published", lambda *_: over.set())
    room.on("disconnected", lambda *_: over.set())
    joining = asyncio.create_task(room.connect(url, token.to_jwt(), rtc.RoomOptions(auto_subscribe=False)))
    try:
        await asyncio.shield(joining)  # Cancelled halfway, the native client would stay in the room.
        ringing, ending = asyncio.create_task(_ring(Loudspeaker(room))), asyncio.create_task(over.wait())
        try:
            done, _ = await asyncio.wait([ringing, ending], return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            await aio.cancel_and_wait(ringing, ending)
    except Exception as error:  # The caller still gets a worker.
        logger.warning("A waiting caller could not be played a tone (%s).", type(error).__name__)
    finally:
        await asyncio.wait([joining])
        await room.disconnect()


async def _ring(loudspeaker: Loudspeaker) -> None:
    step = round(CHUNK_S * loudspeaker.sample_rate) * SAMPLE_BYTES
    try:
        await loudspeaker.connect()
        while True:
            for at in range(0, len(_cadence()), step):
                await loudspeaker.audio_out(_cadence()[at : at + step])
    finally:
        await loudspeaker.clear()
        await loudspeaker.disconnect()


@cache
def _cadence() -> bytes:
    at_s = np.arange(round((RING_S + PAUSE_S) * Loudspeaker.sample_rate)) / Loudspeaker.sample_rate
    sound = np.sin(2 * np.pi * np.outer(PITCHES_HZ, at_s)).sum(axis=0) * (at_s < RING_S)
    return bytes((LOUDNESS * sound).astype(np.int16).data)
