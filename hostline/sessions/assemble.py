"""Puts a call's providers together as a LiveKit session."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import cache, partial
from typing import Any

from livekit.agents import NOT_GIVEN, NotGiven, llm, stt, tts

from hostline.conversation import Userdata
from hostline.conversation.agent_session import AnyAgentSession
from hostline.conversation.call import Call
from hostline.conversation.card_filter import filter_cards
from hostline.language.fit import answer_fit
from hostline.offline import OfflineLLM
from hostline.providers.choice import Choice
from hostline.providers.claude_cli import ClaudeCliLLM
from hostline.providers.cost import Usage
from hostline.providers.failover.llm import FailoverLLM
from hostline.providers.failover.stt import Ear, Transcriber
from hostline.providers.failover.supervisor import PluginT, Provider, Supervisor
from hostline.providers.failover.tts import FailoverTTS, Voice, stored_clips
from hostline.providers.hosted import Hosted
from hostline.providers.languages import language_to_hear
from hostline.providers.local.piper import PiperTTS
from hostline.providers.local.whisper import WhisperSTT, listening_prompt
from hostline.providers.local.whisper_decoder import Fit
from hostline.providers.managed.model import ManagedLLM
from hostline.providers.managed.protocol import ManagedEvent, ToolEnded, ToolStarted, TurnCompleted
from hostline.providers.plugins import FactoryFailed
from hostline.providers.realtime import RealtimeLLM
from hostline.sessions.events import ToolStart
from hostline.sessions.live_record import LiveRecord
from hostline.sessions.record import ToolCall
from hostline.sessions.runtime import Runtime
from hostline.support.errors import HostlineError
from hostline.voice.expectation import INTERJECTION


class Assembly:
    def __init__(self, runtime: Runtime, live_record: LiveRecord, call: Call, userdata: Userdata) -> None:
        self._runtime = runtime
        self._live_record = live_record
        self._config = live_record.config
        self._call = call
        self._userdata = userdata
        self._lineup = runtime.providers.lineup(live_record.config)
        self._first_voice = self._lineup.tts[0]

    async def build(self, cleanup: AsyncExitStack) -> AnyAgentSession:
        runtime, lineup, audio = self._runtime, self._lineup, self._call.audio
        supervisor = self._supervisor = Supervisor(
            runtime.settings,
            runtime.health,
            self._call,
            self._charge,
            audio,
            self._config.background and not audio,
        )
        if self._config.voice_id:
            supervisor.own_options = ["tts"]

        def closed_later(plugin: PluginT) -> PluginT:
            cleanup.push_async_callback(plugin.aclose)  # type: ignore[attr-defined]
            return plugin

        def with_voices(voice: Voice) -> Voice:
            in_voice = cache(lambda name: closed_later(self._voice(voice.choice, name)))
            return replace(voice, in_voice=in_voice) if voice.choice.from_app else voice

        def providers(choices: list[Choice], make: Callable[[Choice], PluginT]) -> list[Provider[PluginT]]:
            made = []
            for choice in list(choices):
                try:
                    made.append(Provider(choice, closed_later(make(choice))))
                except FactoryFailed as error:
                    self._pass_over(choice, error)
            return made

        voice: tts.TTS[Any] | NotGiven = NOT_GIVEN
        if audio:
            await runtime.health.refresh()
            await asyncio.to_thread(stored_clips)  # Now, since they are needed just when no thread is free.
            hosted = [choice for choice in lineup.stt if not choice.local]
            self._hosted_ears = {ear.choice: ear for ear in providers(hosted, self._hosted_ear)}
            voices = [with_voices(voice) for voice in providers(lineup.tts, self._voice)]
            voice = FailoverTTS(voices, supervisor, runtime.speech_cache, self._config.voice_id)
        models = providers(lineup.llm, self._model)
        self._realtime = {model.choice for model in models if isinstance(model.plugin, RealtimeLLM)}
        if self._realtime:
            self._call.expressive = False  # It would read the format of an expressive reply aloud.
        self._session = AnyAgentSession(
            llm=FailoverLLM(models, supervisor, shortcuts=runtime.settings.shortcuts),
            tts=voice,
            vad=None,
            userdata=self._userdata.unwrapped(),
            max_tool_steps=self._config.max_tool_rounds - 1,  # LiveKit counts the rounds after the first.
            # `hostline.voice` takes the turns. Left to its defaults, LiveKit would send audio to its cloud to do so.
            turn_handling={
                "turn_detection": "manual",
                "interruption": {"mode": "vad", "resume_false_interruption": False},
                "preemptive_generation": {"enabled": False},
            },
            aec_warmup_duration=None,
            user_away_timeout=None,
        )
        self._session.take(self._call)
        filter_cards(self._session)
        cleanup.push_async_callback(supervisor.aclose)
        return self._session

    def transcriber(self, expected: Callable[[], str], on_change: Callable[[], None]) -> Transcriber:
        """One for each person. `expected` gives the kind of answer that they are likely to be giving."""

        def prompt() -> str:
            if self._call.language.is_translated:
                return ""  # An English prompt would draw Whisper into English.
            # With a menu in its prompt, Whisper hears "I see" as "iced tea".
            return listening_prompt(kind := expected(), [] if kind == INTERJECTION else self._userdata.likely_words())

        def fit() -> Fit | None:
            judge = partial(answer_fit, expected=expected(), region=self._userdata.phone_region())
            return judge if self._call.language.code == "en" else None

        def local_ear(choice: Choice) -> Ear:
            model = self._runtime.providers.ear(choice.model)
            whisper = WhisperSTT(model, language=self._call.language.code, prompt=prompt, fit=fit)
            return Provider(choice, whisper)

        ears = [self._hosted_ears.get(choice) or local_ear(choice) for choice in self._lineup.stt]
        return Transcriber(ears, self._supervisor, on_change)

    def _pass_over(self, choice: Choice, error: FactoryFailed) -> None:
        """The factory's own message may quote a key."""
        problem = HostlineError(f"{choice} could not be made ({type(error.__cause__).__name__}). Check its factory.")
        others: list[Choice] = getattr(self._lineup, choice.stage)
        others.remove(choice)
        if not others:
            raise problem from None
        self._call.report_error(choice.stage, problem)

    def _hosted_ear(self, choice: Choice) -> stt.STT[Any]:
        return self._hosted().stt(
            choice,
            language=language_to_hear(choice.provider, self._call.language, self._runtime.settings),
            vocabulary=self._userdata.vocabulary(),
            telephone=self._config.telephone,
            diarization=self._config.chosen("diarization", self._runtime.settings),
        )

    def _model(self, choice: Choice) -> llm.LLM[Any]:
        config = self._config
        if managed := self._runtime.managed_agent(choice.provider, choice.model):
            return ManagedLLM(
                managed,
                remote_sessions=self._live_record.snapshot.remote_sessions,
                initial_context=config.initial_context,
                on_event=partial(record_managed_event, self._live_record, self._call),
            )
        if choice.local:
            return OfflineLLM(self._runtime.providers.matcher, self._call)
        if choice.provider == "claude-cli":
            return ClaudeCliLLM(self._runtime.settings.claude_command, choice.model, config.max_tokens)
        return self._hosted().llm(choice, temperature=config.temperature, max_tokens=config.max_tokens)

    def _voice(self, choice: Choice, name: str | None = None) -> tts.TTS[Any]:
        if choice.local:
            return PiperTTS(self._runtime.providers.voice(choice.model))
        # A voice id means something to one provider only.
        voice = self._config.voice_id if choice is self._first_voice else None
        return self._hosted().tts(choice, language=self._call.language.code, voice=name or voice)

    def _hosted(self) -> Hosted:
        return Hosted(self._runtime.settings, self._runtime.http, self._runtime.model_http, self._runtime.app.plugins)

    def _charge(self, choice: Choice, model: str, usage: Usage) -> None:
        if choice.local:
            return
        # Audio tokens cost many times what text does, and are not counted apart.
        price = None if choice in self._realtime else self._runtime.prices.cost(model, usage)
        self._live_record.snapshot.cost.add(choice.stage, choice.provider, model, usage, price)
        self._live_record.count("cost_usd", price or 0)


def record_managed_event(live_record: LiveRecord, call: Call, event: ManagedEvent) -> None:
    match event:
        case ToolStarted(name, arguments):
            live_record.emit("tool_started", ToolStart(name=name, arguments=arguments))
        case ToolEnded():
            live_record.add_tool_call(ToolCall.model_validate(event, from_attributes=True))
        case TurnCompleted(ended=True):
            call.hang_up()
