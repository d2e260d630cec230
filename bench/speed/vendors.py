"""Deepgram, OpenAI and Cartesia on loopback, playing the scripts and noting when they are asked."""

import itertools
import re
from contextlib import AsyncExitStack
from functools import cache
from random import Random

import numpy as np

from bench.kept_audio import kept, piper
from bench.speed.script import EXPECTED, HANDOFF, KNOWLEDGE, PLAIN, Script, Turn
from hostline.conversation.stock_lines import HOLDING
from hostline.providers.local.piper import PiperModel
from hostline.support.audio import resample
from tests.good_model import passages_in, wording
from tests.loopback import Call, Cartesia, Deepgram, OpenAI, Say, tone
from tests.loopback.model_server import tokens
from tests.loopback.server import now
from tests.loopback.utterances import VOICED_RMS

RATE = 16_000
WINDOW = RATE // 100
LONGEST_GAP_WINDOWS = 8
FINAL_S = 0.25
PAUSES_S = (0.3, 0.6)
FIRST_TOKEN_S, UNCACHED_TOKEN_S = 0.33, 0.0001
TOKENS = 10


@cache
def clip(text: str, voice_name: str) -> bytes:
    """From its first voiced sample to its last, with no pause long enough to end it. Kept between runs."""
    return kept(f"{voice_name} {text}", lambda: _without_pauses(text, piper(voice_name)))


def _without_pauses(text: str, model: PiperModel) -> bytes:
    samples = np.frombuffer(resample(model.synthesize(text, steady=True), model.sample_rate, RATE), np.int16)
    windows = samples[: len(samples) // WINDOW * WINDOW].reshape(-1, WINDOW)
    voiced = np.flatnonzero(np.sqrt((windows.astype(float) ** 2).mean(axis=1)) >= 2 * VOICED_RMS)
    near = {at + gap for at in voiced for gap in range(LONGEST_GAP_WINDOWS + 1) if at + gap <= voiced[-1]}
    return windows[sorted(near)].tobytes()


def spoken(turn: Turn, voice_name: str) -> bytes:
    chance = Random(f"{voice_name} {turn.written}")
    first, *rest = (clip(clause, voice_name) for clause in turn.clauses)
    return first + b"".join(bytes(2 * round(RATE * chance.uniform(*PAUSES_S))) + sound for sound in rest)


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


class _Model(OpenAI):
    def split(self, part: Say | Call) -> list[str]:
        """A first sentence is ten tokens, and so is a tool call, counting its name."""
        first = part.text if isinstance(part, Call) else re.match(r".*?(?:[.?!](?= )|$)", part.text)[0]
        edges = np.linspace(0, len(first), TOKENS + 1 - isinstance(part, Call)).round().astype(int)
        return [first[start:end] for start, end in itertools.pairwise(edges)] + tokens(part.text[len(first) :])


class Vendors:
    """`own_lines` is for Hostline, which words its own lines. The others' tools are handed theirs, at no cost."""

    def __init__(self, scripts: list[Script], *, own_lines: bool) -> None:
        self.asked: list[tuple[float, str]] = []
        self.voiced: list[tuple[float, str]] = []
        self.being_said = ""
        """What speech is taken to be when a codec has changed it beyond recognition."""
        self._own_lines = own_lines
        self._turns = [(script, turn, words(turn.text)) for script in scripts for turn in script.turns]
        self._texts = {
            clip(clause, script.voice)[3200:3232]: clause for script, turn, _ in self._turns for clause in turn.clauses
        }
        self.stt = Deepgram(self._transcribe, FINAL_S)
        self.stt.can_be_hurried = False
        self.llm, self.tts = _Model(self._respond, FIRST_TOKEN_S), Cartesia(self._synthesize)
        self.llm.uncached_token_s = UNCACHED_TOKEN_S

    @property
    def variables(self) -> dict[str, str]:
        servers = {"DEEPGRAM": self.stt, "OPENAI": self.llm, "CARTESIA": self.tts}
        urls = {f"{name}_BASE_URL": server.url for name, server in servers.items()}
        return urls | {f"{name}_API_KEY": server.api_key for name, server in servers.items()}

    async def __aenter__(self) -> "Vendors":
        self._running = AsyncExitStack()
        for server in (self.stt, self.llm, self.tts):
            await self._running.enter_async_context(server)
        return self

    async def __aexit__(self, *_) -> None:
        await self._running.aclose()

    async def _transcribe(self, pcm: bytes, _rate: int) -> str:
        return next((text for sample, text in self._texts.items() if sample in pcm[:16_000]), self.being_said)

    async def _respond(self, request) -> Say | list[Call]:
        self.llm.requests.clear()
        said = " ".join(words(message.text) for message in request.messages if message.role == "user")
        self.asked.append((now(), said))
        if (turn := self._turn_that_ends(said)) is None:
            return Say("Go on.")  # It was asked in mid-turn.
        if passages := passages_in(request):
            return wording(passages)
        if turn.row == PLAIN or request.messages[-1].role == "tool":
            return Say(turn.reply)
        if self._own_lines:
            return [turn.call]
        if turn.row == EXPECTED and not turn.commits:
            return Say(turn.reply)  # The quickest way to take a detail is just to ask for the next one.
        return [Call({HANDOFF: "transfer", KNOWLEDGE: "search"}.get(turn.row, "work"), {"line": turn.reply})]

    def _turn_that_ends(self, said: str) -> Turn | None:
        """Of the calls that have such a turn, the one that has had most of the words so far."""
        found = [(script, turn, text) for script, turn, text in self._turns if f" {said}".endswith(f" {text}")]
        ranked = [(len(text), sum(words(t.text) in said for t in script.turns)) for script, _, text in found]
        return found[ranked.index(max(ranked))][1] if found else None

    async def _synthesize(self, text: str, rate: int) -> bytes:
        """A fifth as long as speech, to shorten the run. A filler is silent, so that it stops no clock."""
        self.tts.requests.clear()
        self.voiced.append((now(), words(text)))
        pcm = tone(text[: max(4, len(text) // 5)], rate)
        return bytes(len(pcm)) if text.strip() == HOLDING else pcm
