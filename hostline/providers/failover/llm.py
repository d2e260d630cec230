"""Failover between language models."""

import asyncio
import re
from collections.abc import Callable, Sequence
from typing import Any

from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    NOT_GIVEN,
    APIConnectionError,
    APIConnectOptions,
    NotGivenOr,
    llm,
    utils,
)

from hostline.compat.plugins import ModelStream, lend_http
from hostline.conversation import stock_lines
from hostline.conversation.history import OWN_VOICE, STATE_MESSAGE_ID, is_message
from hostline.conversation.style import Spoken
from hostline.offline.filling import ToolCall
from hostline.offline.shortcut import shortcut
from hostline.providers.failover.backoff import Backoff, is_transient
from hostline.providers.failover.model_request import ModelRequest, Prompt
from hostline.providers.failover.supervisor import ONE_TRY, Provider, Supervisor
from hostline.providers.realtime import RealtimeLLM
from hostline.store import StoreError

Model = Provider[llm.LLM[Any]]
LIVE_RETRIES = Backoff(attempts=3, first_s=0.2, longest_s=1)
# With no provider left to turn to, a slow answer is better than an apology.
LAST_RESORT_PATIENCE = 2
UNHURRIED_S = 120
VOICE_ALLOWANCE_S = 0.4


class HeadStart:
    """Nothing of it is said or done unless it is taken up. Its tokens are charged either way."""

    def __init__(
        self, supervisor: Supervisor, model: Provider[llm.LLM[Any]], prompt: Prompt, longest_silence_s: float
    ) -> None:
        self._model = model
        self._gist = _gist(prompt)
        self._held: list[str] = []
        self._on_text: Callable[[str], None] = self._held.append
        self._request = ModelRequest(supervisor, model, prompt, lambda text: self._on_text(text))
        self._running = supervisor.let_finish(self._request.run(longest_silence_s))

    def answers(self, model: Provider[llm.LLM[Any]], prompt: Prompt) -> bool:
        return model is self._model and _gist(prompt) == self._gist

    def take_up(self, on_text: Callable[[str], None]) -> tuple[ModelRequest, asyncio.Task[Exception | None]]:
        for text in self._held:
            on_text(text)
        self._on_text = on_text
        return self._request, self._running


def _gist(prompt: Prompt) -> list[object]:
    """A final transcript often differs from its draft only in case and punctuation."""
    *earlier, last = (
        item for item in prompt.chat_ctx.items if item.type not in ("agent_config_update", "agent_handoff")
    )
    words = re.findall(r"\w+(?:[.:]\d+)?", (last.text_content or "").lower()) if last.type == "message" else last.id
    history = [item.text_content if item.type == "message" else item.id for item in earlier]
    return [
        history,
        words,
        getattr(last, "extra", None),
        [tool.id for tool in prompt.tools],
        prompt.tool_choice or None,
    ]


def _is_stateless(model: Model) -> bool:
    """A request to it can be begun on a guess, or left to run on when its answer is no longer wanted."""
    return model.choice.hosted and not isinstance(model.plugin, RealtimeLLM)


class FailoverLLM(llm.LLM[Any]):
    def __init__(self, models: Sequence[Model], supervisor: Supervisor, *, shortcuts: bool = False) -> None:
        super().__init__()
        self.head_start: HeadStart | None = None
        self._guess: Prompt | None = None
        # A managed agent keeps the conversation itself, and a realtime model hears more than the transcript holds.
        self._shortcuts = shortcuts and (_is_stateless(models[0]) or models[0].choice.provider == "claude-cli")
        supervisor.on_utterance += [model.plugin.hear for model in models if isinstance(model.plugin, RealtimeLLM)]
        self.models = models
        self.supervisor = supervisor

    @property
    def model(self) -> str:
        return self.models[0].plugin.model

    @property
    def provider(self) -> str:
        return self.models[0].choice.provider

    def prewarm(self, *, loop: asyncio.AbstractEventLoop | None = None) -> None:
        if self.supervisor.audio:
            with lend_http(self.supervisor.call.http):
                self.supervisor.usable(self.models)[0].plugin.prewarm(loop=loop)

    def shortcut(self, prompt: Prompt) -> ToolCall | None:
        if not self._shortcuts or self.supervisor.call.language.code != "en" or prompt.tool_choice == "none":
            return None
        items = [item for item in prompt.chat_ctx.items if item.type not in ("agent_config_update", "agent_handoff")]
        return shortcut([item for item in items if item.id != STATE_MESSAGE_ID], prompt.tools, self.supervisor.call)

    async def find_shortcut(self, prompt: Prompt) -> ToolCall | None:
        """A trained model would block the event loop."""
        is_trained = self._shortcuts and self.supervisor.call.understand
        return await asyncio.to_thread(self.shortcut, prompt) if is_trained else self.shortcut(prompt)

    def start_early(self, chat_ctx: llm.ChatContext, tools: list[llm.Tool]) -> None:
        """If `chat` is next asked the same, it goes on from this request."""
        supervisor, prompt = self.supervisor, Prompt(chat_ctx, tools, NOT_GIVEN)
        model, *others = supervisor.usable(self.models)
        if not _is_stateless(model) or supervisor.settings.llm_requests_per_minute is not None:
            return

        async def start() -> None:
            if not await self.find_shortcut(prompt) and self._guess is prompt:
                patience_s = supervisor.settings.patience_s * (1 if others else LAST_RESORT_PATIENCE)
                self.head_start = HeadStart(supervisor, model, prompt, patience_s)

        if not (self.head_start and self.head_start.answers(model, prompt)):
            self._guess = prompt
            supervisor.let_finish(start())

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS,
        parallel_tool_calls: NotGivenOr[bool] = NOT_GIVEN,
        tool_choice: NotGivenOr[llm.ToolChoice] = NOT_GIVEN,
        extra_kwargs: NotGivenOr[dict[str, Any]] = NOT_GIVEN,
    ) -> llm.LLMStream:
        self._guess = None
        return _Stream(self, Prompt(chat_ctx, tools or [], tool_choice))


class _Stream(ModelStream[FailoverLLM]):
    def __init__(self, failover: FailoverLLM, prompt: Prompt) -> None:
        super().__init__(failover, chat_ctx=prompt.chat_ctx, tools=prompt.tools, conn_options=ONE_TRY)
        self._models = failover.models
        self._supervisor = failover.supervisor
        self._settings = failover.supervisor.settings
        self._prompt = prompt
        self._id = utils.shortuuid("reply_")
        self._has_spoken = False
        self._find_shortcut = failover.find_shortcut
        self._head_start, failover.head_start = failover.head_start, None

    async def _run(self) -> None:
        if shortcut := await self._find_shortcut(self._prompt):
            self._supervisor.sound_due_at = asyncio.get_running_loop().time() + stock_lines.HOLD_AFTER_S
            delta = llm.ChoiceDelta(role="assistant", tool_calls=shortcut.for_livekit())
            return self.send(llm.ChatChunk(id=self._id, delta=delta))
        late, self._supervisor.running_late = self._supervisor.running_late, False
        loop, hold_after_s = asyncio.get_running_loop(), 0 if late else stock_lines.HOLD_AFTER_S
        holding = loop.call_later(hold_after_s, self._hold)
        if not self._after_a_tool():
            self._supervisor.sound_due_at = loop.time() + hold_after_s + VOICE_ALLOWANCE_S
        try:
            if any(not model.choice.local for model in self._models):
                await self._supervisor.health.refresh()
            models = self._supervisor.usable(self._models)
            for model in models:
                if answer := await self._ask(model, last=model is models[-1]):
                    return self._finish(answer)
            self._send(self._line(stock_lines.CANNOT_GO_ON if self._supervisor.audio else stock_lines.TRY_LATER))
            self._supervisor.call.give_up()
        finally:
            holding.cancel()

    async def _ask(self, model: Model, *, last: bool) -> ModelRequest | None:
        """With a caller waiting, the next provider is quicker than a retry, so only the last one gets any."""
        supervisor, settings = self._supervisor, self._settings
        if supervisor.background:
            retries = Backoff(settings.retry_attempts, settings.retry_first_s, settings.retry_longest_s)
            patience_s, attempts = max(UNHURRIED_S, settings.patience_s), retries.attempts
        else:
            retries = LIVE_RETRIES
            patience_s, attempts = settings.patience_s * (LAST_RESORT_PATIENCE if last else 1), retries.attempts * last
        for failures in range(1, max(1, attempts) + 1):
            if not await self._wait_for_slot(model, patience_s):
                return None
            # Only vendors stream steadily enough for a short silence to mean anything.
            silence_s = patience_s if model.choice.hosted else None if last else UNHURRIED_S
            request, running = self._request(model, silence_s)
            error = await (asyncio.shield(running) if _is_stateless(model) else running)
            if not (error := error or self._emptiness(request)):
                supervisor.health.succeeded(model.choice)
                return request
            supervisor.failed(model.choice, error, request.exchange.retry_after)
            if request.text:
                self._stream_text(f"... {self._line(stock_lines.STARTING_OVER)} ")
            delay_s = retries.delay_s(failures, request.exchange.retry_after)
            too_long = delay_s > patience_s and not supervisor.background
            # A managed agent runs its own tools, so asking it twice could do something twice.
            if failures >= attempts or too_long or not is_transient(error) or model.plugin.provider == "managed":
                break
            await asyncio.sleep(delay_s)
        return None

    def _request(self, model: Model, silence_s: float | None) -> tuple[ModelRequest, asyncio.Task[Exception | None]]:
        early, self._head_start = self._head_start, None
        if early and early.answers(model, self._prompt):
            return early.take_up(self._stream_text)
        request = ModelRequest(self._supervisor, model, self._prompt, self._stream_text)
        return request, self._supervisor.let_finish(request.run(silence_s))

    async def _wait_for_slot(self, model: Model, patience_s: float) -> bool:
        per_minute = self._settings.llm_requests_per_minute
        if per_minute is None or model.choice.provider != "openai":
            return True
        store, identity = self._supervisor.health.store, model.choice.identity(self._settings)
        try:
            wait_s = await asyncio.to_thread(store.take_slot, identity, per_minute, patience_s)
        except StoreError:
            return False
        await asyncio.sleep(wait_s or 0)
        return wait_s is not None

    def _emptiness(self, request: ModelRequest) -> Exception | None:
        """A caller who has just spoken is owed something. After a tool, the model may have nothing to add."""
        acceptable = request.text.strip() or request.calls or self._after_a_tool()
        return None if acceptable else APIConnectionError("empty answer")

    def _after_a_tool(self) -> bool:
        conversation = [item for item in self.chat_ctx.items if not is_message(item, "system")]
        return bool(conversation) and conversation[-1].type == "function_call_output"

    def _finish(self, answer: ModelRequest) -> None:
        calls = list({(call.name, call.arguments): call for call in reversed(answer.calls)}.values())[::-1]
        if not self._supervisor.audio:
            self._send(answer.text.rstrip())
        if self._prompt.tool_choice == "none":
            # The turn has used all its tool rounds, and must end in speech whatever the model does.
            self._supervisor.call.out_of_rounds()
            calls = []
            self._send("" if answer.text.strip() else self._line(stock_lines.COULD_NOT_FINISH))
        delta = llm.ChoiceDelta(role="assistant", tool_calls=calls, extra=answer.extra or None)
        self.send(llm.ChatChunk(id=self._id, delta=delta))

    def _line(self, line: str) -> str:
        return self._supervisor.call.language.gettext(line)

    def _hold(self) -> None:
        if self._supervisor.audio and not self._has_spoken:
            self._send(f"{self._line(stock_lines.HOLDING)} ")

    def _stream_text(self, text: str) -> None:
        # A typed reply waits for the whole answer, so that half of a failed one is never shown.
        if self._supervisor.audio:
            self._send(text)

    def _send(self, text: str) -> None:
        if text:
            self._has_spoken = True
            delta = llm.ChoiceDelta(role="assistant")
            delta.content = text if isinstance(text, Spoken) else Spoken(text)  # Validation would drop its style.
            if delta.content.audio is not None:
                delta.extra, self._supervisor.sound_due_at = {OWN_VOICE: True}, None
            self.send(llm.ChatChunk(id=self._id, delta=delta))
