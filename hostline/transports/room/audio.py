"""A room's audio tracks: the agent's voice going out, and each microphone coming in."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from livekit import rtc
from livekit.agents.utils import aio

from hostline.support.clock import within
from hostline.transports import intake
from hostline.transports.base import SAMPLE_BYTES

SUBSCRIBER_WAIT_S = 10
# What is still in the network and the listener's buffer when the last word has left here.
IN_FLIGHT_S = 0.5


class Loudspeaker:
    sample_rate = 24_000
    lead_s = 0.2

    def __init__(self, room: rtc.Room) -> None:
        self._room = room
        self._source = rtc.AudioSource(self.sample_rate, 1)

    async def connect(self) -> None:
        track = rtc.LocalAudioTrack.create_audio_track("voice", self._source)
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=False)  # Or ambience drops out.
        publication = await self._room.local_participant.publish_track(track, options)
        with suppress(TimeoutError):
            await within(publication.wait_for_subscription(), SUBSCRIBER_WAIT_S)

    async def disconnect(self) -> None:
        if self._room.remote_participants:
            await asyncio.sleep(IN_FLIGHT_S)
        await self._source.aclose()

    async def audio_out(self, pcm: bytes) -> None:
        await self._source.capture_frame(rtc.AudioFrame(pcm, self.sample_rate, 1, len(pcm) // SAMPLE_BYTES))

    async def play(self, pcm: bytes) -> None:
        await self.audio_out(pcm)
        await self._source.wait_for_playout()

    async def clear(self) -> None:
        self._source.clear_queue()


class Microphone:
    """One participant's, which may be published late, or again."""

    def __init__(self) -> None:
        self._chunks: asyncio.Queue[bytes] = asyncio.Queue()
        self._reading: asyncio.Task[None] | None = None
        self.intake = intake.Intake(self._audio(), intake.SAMPLE_RATE, lambda _reason: None)

    def plug_in(self, publication: rtc.RemoteTrackPublication) -> None:
        sources = (rtc.TrackSource.SOURCE_MICROPHONE, rtc.TrackSource.SOURCE_UNKNOWN)
        if publication.track and publication.kind == rtc.TrackKind.KIND_AUDIO and publication.source in sources:
            self.unplug()
            self._reading = asyncio.create_task(self._read(publication.track))

    def unplug(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def aclose(self) -> None:
        await aio.cancel_and_wait(*filter(None, [self._reading]))

    async def _read(self, track: rtc.Track) -> None:
        stream = rtc.AudioStream(track, sample_rate=intake.SAMPLE_RATE, frame_size_ms=40)
        try:
            async for event in stream:
                self._chunks.put_nowait(bytes(event.frame.data))
        finally:
            await stream.aclose()

    async def _audio(self) -> AsyncIterator[bytes]:
        while True:
            yield await self._chunks.get()
