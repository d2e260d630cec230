"""Failover between voices, a sentence at a time, so that a sentence which breaks off is said again whole."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, cast

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, APIConnectOptions, tts, utils

from hostline.compat.plugins import SpeechStream, lend_http
from hostline.conversation import stock_lines
from hostline.conversation.style import Style
from hostline.providers.cost import Usage
from hostline.providers.failover.backoff import is_crowded, is_transient
from hostline.providers.failover.supervisor import ONE_TRY, Provider, Supervisor
from hostline.providers.languages import voice_in
from hostline.providers.local.piper import PiperModel, PiperTTS
from hostline.providers.speech_cache import SpeechCache
from hostline.providers.styling import request_speech
from hostline.support.audio import Converter, read_audio
from hostline.support.clock import within
from hostline.support.errors import HostlineError

Voice = Provider[tts.TTS[Any]]
SAMPLE_RATE = 24_000
CLIPS = Path(__file__).with_name("clips")
# Of the caller's patience. The transcriber and the model have already had theirs.
STREAMING_SHARE = 0.4
LAST_RESORT_ATTEMPTS = 4
RETRY_PAUSE_S = 0.1
# Cartesia's plugin sends a space after the sentence and another to end it, and Cartesia counts both.
PADDING_CHARACTERS = {"cartesia": 2}


class LocalVoices:
    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self._loads: dict[str, tuple[asyncio.Task[PiperModel], float]] = {}

    async def find(self, name: str | None, usual: PiperModel) -> PiperModel:
        if not name or name == usual.name:
            return usual
        now = asyncio.get_running_loop().time()
        if name not in self._loads:
            supervisor = self._supervisor
            self._loads[name] = supervisor.let_finish(self._load(name, usual)), now + supervisor.settings.patience_s
        loading, deadline = self._loads[name]
        if not loading.done():
            await asyncio.wait([loading], timeout=max(0, deadline - now))
        return loading.result() if loading.done() else usual

    async def _load(self, name: str, usual: PiperModel) -> PiperModel:
        try:
            model = usual.find_voice(name)
            await asyncio.to_thread(model.load)
            await asyncio.to_thread(lambda: model.sample_rate)  # Its first use reads a file.
        except HostlineError as error:
            self._supervisor.call.report_error("tts", error)
            return usual
        return model


@cache
def stored_clips() -> dict[str, bytes]:
    """Recordings of `stock_lines`, for when no voice works, or none is quick enough."""
    return {path.stem: read_audio(path, SAMPLE_RATE) for path in CLIPS.glob("*.ogg")}


class FailoverTTS(tts.TTS[Any]):
    def __init__(self, voices: Sequence[Voice], supervisor: Supervisor, cache: SpeechCache, manner: object) -> None:
        """`manner` is whatever else about the call changes how its voices sound."""
        super().__init__(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=SAMPLE_RATE, num_channels=1)
        # A call keeps to the voice that it has moved on to: changing back would only be stranger.
        self.voices = supervisor.usable(voices)
        self.supervisor = supervisor
        self.cache = cache
        self.manner = manner
        self.local_voices = LocalVoices(supervisor)

    def prewarm(self) -> None:
        if self.voices:
            with lend_http(self.supervisor.call.http):
                self.voices[0].plugin.prewarm()

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return self.perform(text, Style(), {})

    def perform(self, text: str, style: Style, voices: Mapping[str, str], *, fixed: bool = False) -> tts.ChunkedStream:
        return _Sentence(self, text, replace(style), voices, fixed)


class _Sentence(SpeechStream[FailoverTTS]):
    def __init__(
        self, failover: FailoverTTS, text: str, style: Style, voice_names: Mapping[str, str], fixed: bool
    ) -> None:
        super().__init__(tts=failover, input_text=text, conn_options=ONE_TRY)
        self._style = style
        self._fixed = fixed
        self._language = failover.supervisor.call.language
        self._voice_names = voice_names

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        self._output = output_emitter
        output_emitter.initialize(
            request_id=utils.shortuuid(), sample_rate=SAMPLE_RATE, num_channels=1, mime_type="audio/pcm"
        )
        voices, supervisor = self.engine.voices, self.engine.supervisor
        if not voices or not any(character.isalnum() for character in self.input_text):
            output_emitter.push(bytes(SAMPLE_RATE // 50))  # LiveKit takes no audio at all for a failure.
            return
        self._covering: asyncio.TimerHandle | None = None
        try:
            with lend_http(supervisor.call.http):
                await self._speak_with_any(voices, supervisor)
        finally:
            if self._covering:
                self._covering.cancel()

    async def _speak_with_any(self, voices: list[Voice], supervisor: Supervisor) -> None:
        attempts = 0
        while voices:
            voice, attempts = voices[0], attempts + 1
            key = self._cache_key(voice, self._voice_name(voice))
            if self._fixed and attempts == 1 and (pcm := await self.engine.cache.get(key)):
                supervisor.sound_due_at = None
                return self._output.push(pcm)
            # The stored line is in the local voice, so it never breaks into a hosted one that is working.
            if voice.choice.local or self._covering or attempts > 1:
                if self.input_text.strip() == self._language.gettext(stock_lines.HOLDING) and self._clip("holding"):
                    return self._play("holding")
                self._cover_if_late()
            try:
                await self._speak(voice, patient=attempts > 1)
            except Exception as error:  # A malformed answer can make a plugin raise anything.
                supervisor.failed(voice.choice, error)
                worth_retrying = is_crowded(voice.choice, error) or (len(voices) == 1 and is_transient(error))
                if attempts >= LAST_RESORT_ATTEMPTS or not worth_retrying:
                    voices[:], attempts = [other for other in voices if other is not voice], 0
                    self._cover_if_late()
                else:
                    await asyncio.sleep(RETRY_PAUSE_S)
            else:
                return supervisor.health.succeeded(voice.choice)
        supervisor.call.note(self._language.gettext(stock_lines.CANNOT_GO_ON))
        supervisor.call.give_up()
        return self._play("cannot_go_on")

    def _voice_name(self, voice: Voice) -> str | None:
        provider = voice.choice.provider
        return voice_in(
            provider, voice.plugin, self._voice_names.get(provider), self._language, self.engine.supervisor.settings
        )

    def _cache_key(self, voice: Voice, name: str | None) -> str:
        where, manner = (
            voice.choice.identity(self.engine.supervisor.settings),
            (self.engine.manner, self._language.code),
        )
        return SpeechCache.key(
            where, name or voice.plugin.model, voice.plugin.model, manner, self._style, self.input_text
        )

    def _cover_if_late(self) -> None:
        supervisor = self.engine.supervisor
        if supervisor.sound_due_at is not None and self._covering is None:
            self._covering = asyncio.get_running_loop().call_at(supervisor.sound_due_at, self._cover)

    def _cover(self) -> None:
        if self.engine.supervisor.sound_due_at is not None and self._clip("holding"):
            self._play("holding")

    async def _speak(self, voice: Voice, *, patient: bool) -> None:
        plugin, patience_s = voice.plugin, self.engine.supervisor.settings.patience_s
        provider, name = voice.choice.provider, self._voice_name(voice)
        if provider == "cartesia":
            cast(Any, plugin).update_options(language=self._language.code)
        if isinstance(plugin, PiperTTS):
            plugin = plugin.styled(self._style, await self.engine.local_voices.find(name, plugin.piper))
            name = plugin.model  # The usual voice may be standing in.
        elif name and voice.in_voice:
            plugin = voice.in_voice(name)
        hurried = plugin.capabilities.streaming and not patient
        silence_s = None if voice.choice.local else patience_s * (STREAMING_SHARE if hurried else 1)
        converter = Converter(plugin.sample_rate, SAMPLE_RATE)
        billed, made = False, bytearray()
        try:
            async with request_speech(provider, plugin, self.input_text, self._style, name, ONE_TRY) as stream:
                while audio := await within(anext(stream, None), silence_s):
                    billed, self.engine.supervisor.sound_due_at = True, None
                    self._output.push(pcm := converter.push(audio.frame.data.tobytes()))
                    made += pcm
        except asyncio.CancelledError:
            billed = True  # The caller cut in, but the text had been sent.
            raise
        finally:
            if billed and not voice.choice.local:
                characters = len(self.input_text) + PADDING_CHARACTERS.get(provider, 0)
                model = name if name and provider == "deepgram" else plugin.model  # Its voices are its models.
                self.engine.supervisor.charge(voice.choice, model, Usage(requests=1, characters=characters))
        if pcm := converter.flush():
            self._output.push(pcm)
            made += pcm
        # Nothing here would tell when an app's factory has changed its voice.
        if self._fixed and not voice.choice.from_app:
            self.engine.cache.put(self._cache_key(voice, name), bytes(made))

    def _clip(self, clip: str) -> bytes | None:
        return stored_clips().get(f"{clip}.{self._language.code}" if self._language.is_translated else clip)

    def _play(self, clip: str) -> None:
        self.engine.supervisor.sound_due_at = None
        self._output.push(self._clip(clip) or stored_clips()[clip])
        self._output.flush()
