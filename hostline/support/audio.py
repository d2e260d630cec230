"""Resampling, reading, recording and mu-law. All PCM here is 16-bit mono."""

import os
import shutil
import tempfile
import wave
from pathlib import Path
from typing import Literal

import av
import numpy as np

from hostline.support.errors import HostlineError

Channel = Literal["caller", "agent"]

_MAX_FILE_S = 600
_JITTER_S = 0.1
_BLOCK_SAMPLES = 1 << 16
_FILTER_TAPS = 64


def resample(pcm: bytes, from_rate: int, to_rate: int) -> bytes:
    """Convert a whole clip. Chunks of a stream need a `Converter`, or their joins click."""
    converter = Converter(from_rate, to_rate)
    return converter.push(pcm) + converter.flush()


class Converter:
    """Changes the sample rate of a stream, whose chunks may be of any length.

    It is FFmpeg's resampler. LiveKit's own holds back up to 120 ms of a phone call, and adds random dither.
    """

    def __init__(self, from_rate: int, to_rate: int) -> None:
        self._from_rate, self._to_rate = from_rate, to_rate
        self._resampler = av.AudioResampler(rate=to_rate, options={"filter_size": str(_FILTER_TAPS)}, threads=1)
        self._odd_byte = b""
        self._bytes_in = self._bytes_out = 0

    def push(self, pcm: bytes) -> bytes:
        pcm = self._odd_byte + pcm
        whole = len(pcm) // 2 * 2
        pcm, self._odd_byte = pcm[:whole], pcm[whole:]
        if not pcm or self._from_rate == self._to_rate:
            return pcm
        frame = av.AudioFrame("s16", "mono", whole // 2)
        frame.planes[0].update(pcm)
        frame.sample_rate = self._from_rate
        converted = b"".join(bytes(out.planes[0])[: 2 * out.samples] for out in self._resampler.resample(frame))
        self._bytes_in, self._bytes_out = self._bytes_in + whole, self._bytes_out + len(converted)
        return converted

    def flush(self) -> bytes:
        """Ends the stream. Silence pushes the rest out, since FFmpeg's flush drops a clip shorter than its filter."""
        owed = 2 * round(self._bytes_in / 2 * self._to_rate / self._from_rate) - self._bytes_out
        filter_samples = _FILTER_TAPS * (1 + self._from_rate // self._to_rate)
        rest = self.push(bytes(4 * filter_samples))[:owed] if owed > 0 else b""
        self._bytes_in = self._bytes_out = 0
        return rest


def read_audio(path: Path, sample_rate: int) -> bytes:
    import soundfile

    remedy = "Give a WAV, FLAC, Ogg or MP3 file."
    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            rate = sound.samplerate
            if sound.frames > _MAX_FILE_S * rate:
                raise HostlineError(f"{path} is longer than {_MAX_FILE_S // 60} minutes. Give a shorter clip.")
            pcm = bytearray()
            while len(block := sound.read(_BLOCK_SAMPLES, dtype="float32", always_2d=True)):
                mono = np.nan_to_num(block).clip(-1, 1).mean(axis=1)
                pcm += np.rint(mono * 32768).clip(max=32767).astype(np.int16).tobytes()
    except FileNotFoundError as error:
        raise HostlineError(f"There is no audio file at {path}. Check the path.") from error
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise HostlineError(f"Cannot read {path}: {cause}. {remedy}") from error
    except soundfile.SoundFileError as error:
        cause = "is not audio that can be read" if path.stat().st_size else "is empty"
        raise HostlineError(f"{path} {cause}. {remedy}") from error
    if not pcm:
        raise HostlineError(f"{path} is empty. Give a recording with sound in it.")
    return resample(bytes(pcm), rate, sample_rate)


class StereoRecorder:
    """Records a call as a WAV file, with the caller on the left and the agent on the right.

    Each side goes to a temporary file as it arrives. `close` joins them, which takes about a second
    for each hour, so call it off the event loop.
    """

    def __init__(self, path: Path, sample_rate: int) -> None:
        self._path = Path(os.path.realpath(path))
        self._sample_rate = sample_rate
        try:
            if self._path.exists():
                if not self._path.is_file():
                    raise HostlineError(f"Cannot record to {path}: it is a folder or a device. Name a file.")
                self._path.open("ab").close()
            # Beside the recording, which proves the folder writable. The usual one may be held in memory.
            self._tracks = {
                channel: tempfile.TemporaryFile(dir=self._path.parent)  # noqa: SIM115
                for channel in ("caller", "agent")
            }
        except OSError as error:
            raise self._unwritable(error) from error
        self._failure: OSError | None = None

    def add(self, channel: Channel, pcm: bytes, at_s: float) -> None:
        """Place `pcm` at `at_s` into the call, or straight after the channel's last chunk if that is near."""
        track = self._tracks[channel]
        if track.closed or self._failure or len(pcm) < 2:
            return
        try:
            end = track.tell()
            start = 2 * round(at_s * self._sample_rate)
            # Chunks arrive unevenly, and a gap for each late one would be heard as crackle.
            if start - end > (2 * _JITTER_S * self._sample_rate if end else 0):
                track.seek(start)
            track.write(pcm[: len(pcm) // 2 * 2])
        except OSError as error:
            # A full disk must not end the call. `close` reports it.
            self._failure = error

    def close(self) -> None:
        """Write the file. With no audio, whatever is at the path is left alone."""
        left, right = self._tracks.values()
        if left.closed:
            return
        partial = self._path.with_name(f".{self._path.name}.{os.getpid()}.partial")
        try:
            with left, right:
                if self._failure:
                    raise self._failure
                if length := max(left.tell(), right.tell()) // 2:
                    self._write(partial, length)
                    if self._path.exists():
                        shutil.copymode(self._path, partial)
                    partial.replace(self._path)
        except OSError as error:
            raise self._unwritable(error) from error
        finally:
            partial.unlink(missing_ok=True)

    def _write(self, path: Path, length: int) -> None:
        for track in self._tracks.values():
            track.seek(0)
        with path.open("wb") as file, wave.open(file, "wb") as output:
            output.setparams((2, 2, self._sample_rate, length, "NONE", ""))
            for start in range(0, length, _BLOCK_SAMPLES):
                size = 2 * min(_BLOCK_SAMPLES, length - start)
                sides = [track.read(size).ljust(size, b"\0") for track in self._tracks.values()]
                stereo = np.column_stack([np.frombuffer(side, dtype=np.int16) for side in sides])
                output.writeframesraw(stereo.tobytes())

    def _unwritable(self, error: OSError) -> HostlineError:
        return HostlineError(
            f"Cannot record to {self._path}: {error.strerror or error}. "
            "Choose a folder that exists, is writable and has space."
        )


def encode_mulaw(pcm: bytes) -> bytes:
    """From 16-bit PCM. Half a sample at the end is dropped."""
    if not (samples := len(pcm) // 2):
        return b""
    frame = av.AudioFrame("s16", "mono", samples)
    frame.planes[0].update(pcm[: 2 * samples])
    codec = av.CodecContext.create("pcm_mulaw", "w")
    codec.format, codec.layout, codec.sample_rate, frame.sample_rate = "s16", "mono", 8000, 8000
    return b"".join(map(bytes, codec.encode(frame)))


def decode_mulaw(mulaw: bytes) -> bytes:
    """To 16-bit PCM."""
    codec = av.CodecContext.create("pcm_mulaw", "r")
    codec.layout, codec.sample_rate = "mono", 8000
    return b"".join(frame.to_ndarray().tobytes() for frame in codec.decode(av.Packet(mulaw)))
