"""LiveKit's plugins for hosted providers, set up from Hostline's settings or by the app's factories."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, cast
from urllib.parse import urlsplit

import aiohttp
import httpx2
from livekit.agents import llm, stt, tts

from hostline.compat.plugins import lend_http, min_reasoning_effort
from hostline.providers.choice import Choice, api_key, base_url, model_of
from hostline.providers.languages import ASSEMBLYAI_PRO_MODELS
from hostline.providers.plugins import Plugins
from hostline.providers.realtime import RealtimeLLM
from hostline.support.settings import Settings

DEEPGRAM_MOST_TOKENS = 500
# Deepgram does not publish its tokenizer. Foreign dishes split into small pieces, so this errs on the side of more.
BYTES_PER_TOKEN = 2
ASSEMBLYAI_MOST_KEY_TERMS = 100
ASSEMBLYAI_LONGEST_KEY_TERM = 50

DEEPSEEK_HOST = "api.deepseek.com"
# The names that its own API serves, which a gateway passes on.
DEEPSEEK_MODEL = re.compile(r"(.*/)?deepseek-(flash|pro|chat|reasoner|v4)")
REASONS_UNLESS_TOLD = re.compile(r"(.*/)?gpt-(5\.\d|[6-9])(?!.*chat)")

TELEPHONE_RATE = 8000
DEEPGRAM_ENDPOINTS = ("/listen", "/speak", "/v1")


def deepgram_terms(vocabulary: Sequence[str]) -> list[str]:
    kept, room = [], DEEPGRAM_MOST_TOKENS
    for term in dict.fromkeys(filter(str.strip, vocabulary)):
        tokens = 1 + sum(-(-len(word.encode()) // BYTES_PER_TOKEN) for word in term.split())
        if tokens <= room:
            kept.append(term)
            room -= tokens
    return kept


def assemblyai_terms(vocabulary: Sequence[str]) -> list[str]:
    return [term for term in vocabulary if len(term) <= ASSEMBLYAI_LONGEST_KEY_TERM][:ASSEMBLYAI_MOST_KEY_TERMS]


def openai_options(choice: Choice, settings: Settings, max_tokens: int | None) -> dict[str, Any]:
    effort = settings.reasoning_effort
    if not _is_deepseek(choice, settings):
        return {"max_completion_tokens": max_tokens, "reasoning_effort": effort or _least_effort(model_of(choice))}
    thinks = deepseek_thinks(choice, settings)
    limit = {"max_tokens": max_tokens} if max_tokens else {}  # It ignores `max_completion_tokens`.
    return {
        "reasoning_effort": effort if thinks else None,
        "extra_body": {"thinking": {"type": "enabled" if thinks else "disabled"}} | limit,
    }


def deepseek_thinks(choice: Choice, settings: Settings) -> bool:
    return _is_deepseek(choice, settings) and settings.reasoning_effort not in (None, "none")


def _is_deepseek(choice: Choice, settings: Settings) -> bool:
    host = urlsplit(base_url(settings, "openai") or "").hostname
    return choice.provider == "openai" and (host == DEEPSEEK_HOST or bool(DEEPSEEK_MODEL.match(model_of(choice))))


def _least_effort(model: str) -> str | None:
    """None for a model that is not known to reason, since it may refuse the option."""
    return min_reasoning_effort(model) or ("none" if REASONS_UNLESS_TOLD.match(model) else None)


def import_plugin(provider: str) -> Any:
    """Call it on the main thread, where LiveKit insists that plugins register."""
    return import_module(f"livekit.plugins.{provider}")


@dataclass(frozen=True)
class Hosted:
    settings: Settings
    http: aiohttp.ClientSession
    model_http: httpx2.AsyncClient
    plugins: Plugins = field(default_factory=Plugins)

    def stt(
        self,
        choice: Choice,
        *,
        language: str,
        vocabulary: list[str],
        diarization: bool = False,
        telephone: bool = False,
    ) -> stt.STT[Any]:
        """With `diarization`, Deepgram's and AssemblyAI's final transcripts carry a `speaker_id`."""
        if choice.from_app:
            return cast(stt.STT[Any], self._from_app(choice, language=language))
        model = model_of(choice)
        options: dict[str, object] = {"language": language}
        if choice.provider == "deepgram":
            if telephone and model == "nova-2":
                options["model"] = "nova-2-phonecall"  # Nova-3 has no variant for phones, and needs none.
            terms = deepgram_terms(vocabulary) if model.startswith("nova-3") else []  # No earlier model takes any.
            options |= {
                "http_session": self.http,
                "keyterm": terms or None,
                "enable_diarization": diarization,
                # A phone line carries nothing above 4 kHz, so half the bytes say as much.
                "sample_rate": TELEPHONE_RATE if telephone else None,
            }
        elif choice.provider == "assemblyai":
            options = {
                "http_session": self.http,
                "language_codes": language if model in ASSEMBLYAI_PRO_MODELS else None,
                "keyterms_prompt": assemblyai_terms(vocabulary) or None,
                "speaker_labels": diarization or None,
            }
        plugin: stt.STT[Any] = import_plugin(choice.provider).STT(**self._options(choice, "listen", options))
        return plugin

    def llm(self, choice: Choice, *, temperature: float | None, max_tokens: int | None) -> llm.LLM[Any]:
        if choice.from_app:
            return cast(llm.LLM[Any], self._from_app(choice, temperature=temperature, max_tokens=max_tokens))
        if choice.provider == "openai-realtime":
            options = self._options(choice, "", {"http_session": self.http})
            # The call has a transcript already, and the vendor would charge for another.
            return RealtimeLLM(
                import_plugin("openai").realtime.RealtimeModel(input_audio_transcription=None, **options)
            )
        extra: dict[str, Any] = {"temperature": temperature}
        if choice.provider == "anthropic":
            from hostline.providers.anthropic_model import AnthropicLLM

            make: Callable[..., llm.LLM[Any]] = AnthropicLLM
            extra |= {"max_tokens": max_tokens, "caching": "ephemeral", "effort": self.settings.reasoning_effort}
        else:
            make = import_plugin(choice.provider).LLM
            extra |= openai_options(choice, self.settings, max_tokens)
        options = self._options(choice, "", extra)
        url = options.pop("base_url", None)
        client = import_module(choice.provider).AsyncClient(
            api_key=options["api_key"], base_url=url, max_retries=0, http_client=self.model_http
        )
        return make(client=client, **options)

    def tts(self, choice: Choice, *, language: str, voice: str | None) -> tts.TTS[Any]:
        if choice.from_app:
            return cast(tts.TTS[Any], self._from_app(choice, language=language, voice=voice))
        options: dict[str, dict[str, object]] = {
            "cartesia": {"voice": voice, "language": language, "http_session": self.http},
            "openai": {"voice": voice},
            "deepgram": {"model": voice or model_of(choice), "http_session": self.http},
        }
        arguments = self._options(choice, "speak", options[choice.provider])
        if choice.provider == "cartesia":
            from hostline.providers.cartesia_voice import CartesiaTTS

            return CartesiaTTS(**arguments)
        plugin: tts.TTS[Any] = import_plugin(choice.provider).TTS(**arguments)
        return plugin

    def _from_app(self, choice: Choice, **options: object) -> Any:
        with lend_http(lambda: self.http):
            return self.plugins.make(choice.stage, choice.provider, model=choice.model, **options)

    def _options(self, choice: Choice, deepgram_endpoint: str, extra: dict[str, Any]) -> dict[str, Any]:
        url = base_url(self.settings, choice.vendor or "")
        if url and choice.provider == "deepgram":
            url = f"{deepgram_host(url)}/v1/{deepgram_endpoint}"
        # A gateway of one's own may need no key, but the plugins refuse to start without one.
        key = api_key(self.settings, choice.vendor or "") or "none"
        options = {"model": model_of(choice), "api_key": key, "base_url": url} | extra
        return {name: value for name, value in options.items() if value is not None}


def deepgram_host(url: str) -> str:
    """One setting serves both of Deepgram's endpoints, whichever of them it was copied from."""
    for ending in DEEPGRAM_ENDPOINTS:
        url = url.removesuffix(ending)
    return url
