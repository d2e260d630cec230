"""This machine's microphone and speaker, with the speaker's sound cancelled from the microphone."""

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from livekit import rtc

from hostline.support.errors import HostlineError

_SAMPLE_RATE = 48_000
# The only frame length that the echo canceller takes: 10 ms.
_FRAME_SAMPLES = _SAMPLE_RATE // 100
_FRAME_BYTES = 2 * _FRAME_SAMPLES
_MAX_DELAY_MS = 500
# A stalled reader or speaker drops old audio, so that the conversation does not lag ever after.
_MAX_UNREAD_FRAMES = 500
_MAX_UNPLAYED_BYTES = 200 * _FRAME_BYTES
_DEVICE_TIMEOUT_S = 5.0


class EchoCanceller:
    """Takes 10 ms frames. The speaker's thread and the microphone's may each call it."""

    def __init__(self) -> None:
        # No gain control: it would raise what is left of the echo until it passed for speech.
        self._processor = rtc.AudioProcessingModule(
            echo_cancellation=True, noise_suppression=True, high_pass_filter=True
        )

    def played(self, pcm: bytes) -> None:
        self._processor.process_reverse_stream(_frame(pcm))

    def clean(self, pcm: bytes, delay_s: float) -> bytes:
        """`delay_s` estimates the time from `played` to the same sound arriving here."""
        frame = _frame(pcm)
        self._processor.set_stream_delay_ms(min(max(round(delay_s * 1000), 0), _MAX_DELAY_MS))
        self._processor.process_stream(frame)
        return frame.data.tobytes()


class SoundDevice:
    sample_rate = _SAMPLE_RATE

    def __init__(self) -> None:
        self.muted = False
        self._heard: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._unplayed = bytearray()
        self._unplayed_lock = threading.Lock()
        self._streams = ExitStack()
        # Opening carries on in its thread after a cancelled `connect`, and closing must wait for it.
        self._streams_lock = threading.Lock()
        self._connected = False
        self._delay_s = 0.0

    @staticmethod
    def problem() -> str | None:
        """Say why voice is not possible here, and what to do about it."""
        with _quiet_stderr():
            try:
                import sounddevice
            except OSError:
                return (
                    "Voice needs the PortAudio library: install it with `sudo apt install libportaudio2` "
                    "or your system's equivalent."
                )
            except Exception as error:  # PortAudio's own error type is lost with the failed import.
                return f"The sound system would not start ({error}): check that it is running."
            for kind, device in (("input", "microphone"), ("output", "speaker")):
                try:
                    sounddevice.query_devices(kind=kind)
                except (sounddevice.PortAudioError, ValueError):
                    return f"No {device} was found: connect one, or choose one in your sound settings."
        return None

    async def connect(self) -> None:
        if self._connected:
            return
        self._connected = True
        self._heard = asyncio.Queue()
        try:
            await asyncio.to_thread(self._open, asyncio.get_running_loop())
        except BaseException:
            await self.disconnect()
            raise

    async def disconnect(self) -> None:
        self._connected = False
        self._heard.put_nowait(None)
        await asyncio.to_thread(self._close)

    async def audio_in(self) -> AsyncIterator[bytes]:
        """Yield 16-bit mono PCM until `disconnect`."""
        while True:
            try:
                async with asyncio.timeout(_DEVICE_TIMEOUT_S):
                    pcm = await self._heard.get()
            except TimeoutError:
                # After the process was suspended the deadline has passed, but audio has arrived too.
                if self._connected and self._heard.empty():
                    raise HostlineError("The microphone stopped. Reconnect it and start again.") from None
                continue
            if pcm is None:
                # Left in place for any other reader.
                self._heard.put_nowait(None)
                return
            yield bytes(len(pcm)) if self.muted else pcm

    async def audio_out(self, pcm: bytes) -> None:
        """Queue 16-bit mono PCM for the speaker. The caller paces it."""
        with self._unplayed_lock:
            self._unplayed += pcm[: len(pcm) // 2 * 2]
            del self._unplayed[:-_MAX_UNPLAYED_BYTES]

    def _open(self, loop: asyncio.AbstractEventLoop) -> None:
        # Locked, because two overlapping redirections of stderr would leave it pointing nowhere.
        with self._streams_lock:
            if problem := self.problem():
                raise HostlineError(problem)
        import sounddevice

        echo = EchoCanceller()

        def play(buffer: Any, *_: object) -> None:
            buffer[:] = pcm = self._next_to_play()
            echo.played(pcm)

        def capture(buffer: Any, *_: object) -> None:
            # Cleaned even while muted, so that the canceller stays adapted.
            pcm = echo.clean(bytes(buffer), self._delay_s)
            with suppress(RuntimeError):  # The loop closed without a disconnect.
                loop.call_soon_threadsafe(self._hear, bytes(len(pcm)) if self.muted else pcm)

        sides = (
            ("speaker", sounddevice.RawOutputStream, play),
            ("microphone", sounddevice.RawInputStream, capture),
        )
        with self._streams_lock, _quiet_stderr():
            self._delay_s = 0.0
            for device, stream_type, callback in sides if self._connected else ():
                try:
                    stream = stream_type(_SAMPLE_RATE, _FRAME_SAMPLES, channels=1, dtype="int16", callback=callback)
                    self._streams.callback(stream.close)
                    self._delay_s += stream.latency
                    stream.start()
                except sounddevice.PortAudioError as error:
                    raise HostlineError(
                        f"The {device} would not open ({error.args[0]}). "
                        "Close other programs that use it, or choose another in your sound settings."
                    ) from error

    def _close(self) -> None:
        with self._streams_lock, _quiet_stderr():
            self._streams.close()
        with self._unplayed_lock:
            self._unplayed.clear()

    def _next_to_play(self) -> bytes:
        with self._unplayed_lock:
            pcm = bytes(self._unplayed[:_FRAME_BYTES])
            del self._unplayed[:_FRAME_BYTES]
        return pcm.ljust(_FRAME_BYTES, b"\0")

    def _hear(self, pcm: bytes) -> None:
        if not self._connected:
            return
        if self._heard.qsize() >= _MAX_UNREAD_FRAMES:
            self._heard.get_nowait()
        self._heard.put_nowait(pcm)


def _frame(pcm: bytes) -> rtc.AudioFrame:
    return rtc.AudioFrame(bytearray(pcm), _SAMPLE_RATE, 1, _FRAME_SAMPLES)


@contextmanager
def _quiet_stderr() -> Iterator[None]:
    """ALSA and JACK print from C about every device they probe."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
