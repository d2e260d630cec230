"""Piper speech synthesis, as a model and as a LiveKit plugin. The only module that imports GPL code."""

import json
import logging
import os
import re
import threading
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, APIConnectOptions, tts, utils

from hostline.compat.plugins import SpeechStream
from hostline.conversation.style import FASTEST, SLOWEST, Style
from hostline.language import speakable
from hostline.models.files import cached_files, local_path
from hostline.models.loading import LocalModel, open_session
from hostline.providers.local.failures import run_in_thread
from hostline.support.errors import HostlineError

if TYPE_CHECKING:
    from piper import PiperVoice

_REPO = "rhasspy/piper-voices"
_VOICE_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")

DEFAULT = "en_US-ljspeech-medium"

# Below the voices' own 0.667 and 0.8, so that a line varies less from one call to the next.
_NOISE = 0.333
_DURATION_NOISE = 0.333
# Leaves room for the overshoot of resampling.
_PEAK = 0.8
_CLAUSE_PAUSE_S = 0.08
_SENTENCE_PAUSE_S = 0.2
# Piper has no emotions, so each is hinted at by a speed and a volume.
_MOODS: dict[str | None, tuple[float, float]] = {"happy": (1.05, 1.05), "excited": (1.12, 1.12), "sad": (0.9, 0.8)}
# More clauses at once would finish no sooner, and ONNX keeps for good the memory that each takes.
_CORES = threading.BoundedSemaphore(os.cpu_count() or 1)


# Piper slurs a word or two said alone, so short clauses stay with a neighbour.
_MIN_WORDS = 4
# Synthesis time and memory grow faster than length, and a clause cannot be cancelled midway.
_MAX_WORDS = 30
_MAX_WORD_CHARS = 40

_TITLES = frozenset({"mr.", "mrs.", "ms.", "dr.", "st.", "mt.", "prof.", "jr.", "sr.", "vs."})
_CLOSERS = "\"')\u201d\u2019"


def split_clauses(text: str) -> list[str]:
    clauses: list[list[str]] = [[]]
    for word in re.findall(rf"\S{{1,{_MAX_WORD_CHARS}}}", text):
        clause = clauses[-1]
        clause.append(word)
        if len(clause) >= _MAX_WORDS or (len(clause) >= _MIN_WORDS and _ends_clause(word)):
            clauses.append([])
    if len(clauses) > 1 and len(clauses[-1]) < _MIN_WORDS:
        tail = clauses.pop()
        clauses[-1] += tail
    return [" ".join(clause) for clause in clauses if any(map(str.isalnum, "".join(clause)))]


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSERS).endswith((".", "!", "?"))


def _ends_clause(word: str) -> bool:
    if word.lower() in _TITLES or re.fullmatch(r"(\w\.)+", word):
        return False
    return ends_sentence(word) or word.rstrip(_CLOSERS).endswith((",", ";", ":", "\u2014"))


def locate(name: str) -> Path:
    """Return the voice's .onnx file, which has its config beside it."""
    path = local_path(name) or _download(name)
    networks = sorted(path.glob("*.onnx")) if path.is_dir() else [path]
    if len(networks) > 1:
        raise HostlineError(f"{path} holds several Piper voices. Give the path of one .onnx file.")
    if not networks or not config_file(networks[0]).is_file():
        raise HostlineError(f"{path} is not a Piper voice. Give an .onnx file that has its .onnx.json file beside it.")
    return networks[0]


def config_file(network: Path) -> Path:
    return Path(f"{network}.json")


def _download(name: str) -> Path:
    match = _VOICE_NAME.fullmatch(name)
    if not match:
        raise HostlineError(
            f"There is no Piper voice called {name!r}. "
            "Use a name such as en_US-ljspeech-medium, or the path of an .onnx file."
        )
    locale, language, speaker, quality = match.groups()
    remote = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx"
    return cached_files(name, _REPO, {"voice.onnx.json": f"{remote}.json", "voice.onnx": remote})


class PiperModel(LocalModel["PiperVoice"]):
    """`name` is a voice of rhasspy/piper-voices, an .onnx file, or a folder that holds one."""

    def __init__(self, name: str = DEFAULT) -> None:
        super().__init__(name)
        self.find_voice: Callable[[str], PiperModel] = PiperModel
        """Gives another voice. A registry puts its own lookup here, so that each is loaded once."""

    @cached_property
    def sample_rate(self) -> int:
        """Fetches the voice if need be, but does not load it."""
        config = config_file(self._locate())
        try:
            return int(json.loads(config.read_bytes())["audio"]["sample_rate"])
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise self._unusable(config, error) from error

    def synthesize(self, text: str, *, speed: float = 1.0, steady: bool = False) -> bytes:
        """Return 16-bit mono PCM, empty if there is nothing to say. `steady` makes it repeatable."""
        _check_speed(speed)
        return b"".join(self.say_clause(clause, speed=speed, steady=steady) for clause in self.clauses(text))

    def clauses(self, text: str) -> list[str]:
        """Return `text` as it will be spoken, in the pieces that `say_clause` takes."""
        # Piper reads [[...]] as raw phonemes, and espeak obeys control characters and stops at a null.
        plain = re.sub(r"[\[\]\x00-\x09\x0b-\x1f\ud800-\udfff]", " ", text)
        english = self._loaded().config.espeak_voice.startswith("en")
        return split_clauses(speakable(plain) if english else plain)

    def say_clause(self, clause: str, *, speed: float = 1.0, volume: float = 1.0, steady: bool = False) -> bytes:
        """Return one clause and the pause after it."""
        from piper import SynthesisConfig

        voice = self._loaded()
        config = SynthesisConfig(
            length_scale=voice.config.length_scale / speed,
            noise_scale=0.0 if steady else min(_NOISE, voice.config.noise_scale),
            noise_w_scale=0.0 if steady else min(_DURATION_NOISE, voice.config.noise_w_scale),
            volume=_PEAK * volume,
        )
        # espeak's state is global, and Piper holds one lock for the process while it phonemises.
        with _CORES:
            sentences = [chunk.audio_int16_bytes for chunk in voice.synthesize(clause, config)]
        pause_s = _SENTENCE_PAUSE_S if ends_sentence(clause) else _CLAUSE_PAUSE_S
        between = self._silence(_SENTENCE_PAUSE_S / speed)
        return between.join(sentences) + self._silence(pause_s / speed)

    def _silence(self, duration_s: float) -> bytes:
        return bytes(2 * round(duration_s * self.sample_rate))

    def _locate(self) -> Path:
        return locate(self.name)

    def _open(self, path: Path) -> "PiperVoice":
        # First, so that onnxruntime starts with its telemetry off.
        session = open_session(path)
        from piper import PiperConfig, PiperVoice

        # Piper warns of every sound that the voice lacks.
        logging.getLogger("piper").setLevel(logging.ERROR)
        config = PiperConfig.from_dict(json.loads(config_file(path).read_bytes()))
        voice = PiperVoice(session=session, config=config)
        list(voice.synthesize("Hi."))
        return voice


class PiperTTS(tts.TTS[None]):
    """Construction reads the voice's sample rate, so fetch the model first."""

    def __init__(self, model: PiperModel, *, speed: float = 1.0, volume: float = 1.0) -> None:
        _check_speed(speed)
        super().__init__(
            capabilities=tts.TTSCapabilities(streaming=False), sample_rate=model.sample_rate, num_channels=1
        )
        self.piper = model
        self.speed = speed
        self.volume = volume

    @property
    def model(self) -> str:
        return self.piper.name

    @property
    def provider(self) -> str:
        return "piper"

    def styled(self, style: Style, model: PiperModel) -> "PiperTTS":
        pace, volume = _MOODS.get(style.emotion, (1.0, 1.0))
        return PiperTTS(model, speed=min(max(self.speed * style.speed * pace, SLOWEST), FASTEST), volume=volume)

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return _ClauseStream(tts=self, input_text=text, conn_options=conn_options)


class _ClauseStream(SpeechStream[PiperTTS]):
    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        piper, rate = self.engine.piper, self.engine.sample_rate
        output_emitter.initialize(request_id=utils.shortuuid(), sample_rate=rate, num_channels=1, mime_type="audio/pcm")
        # This may load the model, so it has no deadline.
        clauses = await run_in_thread("Piper", partial(piper.clauses, self.input_text))
        if not clauses:
            # LiveKit counts text that gives no audio as a provider failure.
            output_emitter.push(bytes(2 * (rate // 50)))
        for clause in clauses:
            work = partial(piper.say_clause, clause, speed=self.engine.speed, volume=self.engine.volume)
            output_emitter.push(await run_in_thread("Piper", work, timeout_s=self.timeout_s))
            output_emitter.flush()


def _check_speed(speed: float) -> None:
    if not 0.25 <= speed <= 4:
        raise HostlineError(f"A speech speed of {speed} is out of range. Use 0.25 to 4, where 1 is normal.")
