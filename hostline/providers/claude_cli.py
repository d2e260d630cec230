"""The Claude command line as an `llm.LLM`. It starts a process per request, so it suits text better than calls."""

import asyncio
import json
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from livekit import agents as lk
from livekit.agents import NOT_GIVEN, NotGivenOr, llm

from hostline.compat.plugins import ModelStream
from hostline.providers.claude_prompting import read_reply, write_prompts
from hostline.support.processes import kill_group

MAX_OUTPUT_BYTES = 2 * 1024 * 1024
EXIT_WAIT_S = 2
FLAGS = (
    *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
    *("--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
    *("--setting-sources=", "--settings", '{"disableAllHooks": true}'),
)
# The operator's own files and notes stay out of a caller's conversation, and retrying is left to failover.
SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
# For versions that name a failure without giving its status.
STATUSES = {
    "invalid_request": 400,
    "authentication_failed": 401,
    "billing_error": 402,
    "rate_limit": 429,
    "server_error": 500,
}


class ClaudeCliLLM(llm.LLM[Any]):
    def __init__(self, command: str, model: str | None = None, max_tokens: int | None = None) -> None:
        super().__init__()
        self._command = command
        self._flags = [*FLAGS, f"--model={model}"] if model else [*FLAGS]
        self._switches = SWITCHES | ({"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(max_tokens)} if max_tokens else {})
        self._model = model or "unknown"

    @property
    def model(self) -> str:
        """As last reported, since an alias such as "sonnet" has no price."""
        return self._model

    @property
    def provider(self) -> str:
        return "claude-cli"

    def chat(
        self,
        *,
        chat_ctx: llm.ChatContext,
        tools: list[llm.Tool] | None = None,
        conn_options: lk.APIConnectOptions = lk.DEFAULT_API_CONNECT_OPTIONS,
        parallel_tool_calls: NotGivenOr[bool] = NOT_GIVEN,
        tool_choice: NotGivenOr[llm.ToolChoice] = NOT_GIVEN,
        extra_kwargs: NotGivenOr[dict[str, Any]] = NOT_GIVEN,
    ) -> llm.LLMStream:
        usable = [] if tool_choice == "none" else tools or []
        return _Stream(self, chat_ctx=chat_ctx, tools=usable, conn_options=replace(conn_options, max_retry=0))

    async def run(self, system_prompt: str, conversation: str) -> list[dict[str, Any]]:
        """The command's events, ending with its result."""
        with TemporaryDirectory(prefix="hostline-", ignore_cleanup_errors=True) as folder:
            try:
                process = await self._start(Path(folder), system_prompt)
            except (OSError, ValueError) as error:
                message = f"The Claude command could not be started ({type(error).__name__})."
                raise lk.APIConnectionError(message, retryable=False) from None
            try:
                events = await _exchange(process, conversation)
            finally:
                await _kill(process)
        for event in events:
            reported = (event["message"] if event["type"] == "assistant" else event).get("model")
            if isinstance(reported, str) and not reported.startswith("<"):  # Its own notices are "<synthetic>".
                self._model = reported
        return events

    async def _start(self, folder: Path, system_prompt: str) -> asyncio.subprocess.Process:
        prompt_file, empty = folder / "prompt.txt", folder / "empty"
        prompt_file.write_text(system_prompt, "utf-8", errors="replace")
        empty.mkdir()
        return await asyncio.create_subprocess_exec(
            *(_locate(self._command), *self._flags, "--system-prompt-file", str(prompt_file)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,  # It may quote a key or the caller.
            cwd=empty,
            env=os.environ | self._switches,
            start_new_session=True,
            limit=MAX_OUTPUT_BYTES,
        )


class _Stream(ModelStream[ClaudeCliLLM]):
    async def _run(self) -> None:
        *events, result = await self.model.run(*write_prompts(self.chat_ctx.items, self.tools))
        request_id = lk.utils.shortuuid("claude_")
        try:
            usage = _usage(result.get("usage") or {})
            try:
                # Nothing is sent before the result, because a failure's text arrives as an assistant message.
                _raise_if_failed(events, result)
                delta = read_reply(events, may_call=bool(self.tools))
                self.send(llm.ChatChunk(id=request_id, delta=delta))
            finally:
                self.send(llm.ChatChunk(id=request_id, usage=usage))
        except (AttributeError, KeyError, TypeError, ValueError):
            raise lk.APIError("The Claude command's output was malformed.") from None


def _locate(command: str) -> str:
    if (program := shutil.which(command)) is None:
        raise FileNotFoundError(command)
    return str(Path(program).absolute())  # A relative path would be read from the empty folder.


async def _exchange(process: asyncio.subprocess.Process, conversation: str) -> list[dict[str, Any]]:
    assert process.stdin and process.stdout
    process.stdin.write(conversation.encode(errors="replace"))
    process.stdin.close()
    events: list[dict[str, Any]] = []
    size = 0
    with suppress(ValueError):  # One line was over the limit.
        while (line := await process.stdout.readline()) and (size := size + len(line)) <= MAX_OUTPUT_BYTES:
            if event := _event(line):
                events.append(event)
                if event["type"] == "result":
                    with suppress(TimeoutError):  # It may still be saving its own settings.
                        async with asyncio.timeout(EXIT_WAIT_S):
                            await process.wait()
                    return events
        if not line:
            raise lk.APIConnectionError("The Claude command ended without a result. Check that it runs by hand.")
    raise lk.APIError(f"The Claude command wrote more than {MAX_OUTPUT_BYTES:,} bytes.")


def _event(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError):
        match event := json.loads(line):
            case {"type": "system", "subtype": "init"} | {"type": "assistant", "message": {}} | {"type": "result"}:
                return dict(event)
    return None


async def _kill(process: asyncio.subprocess.Process) -> None:
    kill_group(process.pid, process.kill)
    assert process.stdout
    with suppress(TimeoutError):
        async with asyncio.timeout(EXIT_WAIT_S):
            await process.stdout.read()  # A process counts as ended only once its pipes are drained.
            await process.wait()


def _raise_if_failed(events: list[dict[str, Any]], result: dict[str, Any]) -> None:
    if not result.get("is_error") and result.get("subtype") == "success":
        return
    kind = next((event["error"] for event in reversed(events) if event.get("error")), "")
    if status := result.get("api_error_status") or STATUSES.get(kind):
        raise lk.APIStatusError("The Claude command's request failed.", status_code=int(status))
    raise lk.APIError("The Claude command reported a failure.")


def _usage(counts: dict[str, Any]) -> llm.CompletionUsage:
    fresh, read, written, output = (
        counts.get(f"{kind}_tokens") or 0 for kind in ("input", "cache_read_input", "cache_creation_input", "output")
    )
    return llm.CompletionUsage(
        prompt_tokens=fresh + read + written,
        prompt_cached_tokens=read,
        cache_read_tokens=read,
        cache_creation_tokens=written,
        completion_tokens=output,
        total_tokens=fresh + read + written + output,
    )
