"""Text from outside the app, made fit for the chat history."""

import json
import re

from livekit.agents import ToolError
from pydantic import ValidationError

from hostline.conversation.reply import Outcome
from hostline.support.tool_declarations import Secrets, redact

MAX_REASON_CHARACTERS = 500
CARRIES_A_KEY = re.compile("auth|key|token|secret|password|cookie", re.IGNORECASE)


def result_text(output: bytes, max_bytes: int, headers: Secrets | None = None) -> str:
    """A service may echo the request's `headers`. Those that carry a key are blanked out."""
    keys = {name: value for name, value in (headers or {}).items() if CARRIES_A_KEY.search(name)}
    text = redact(output[:max_bytes].decode(errors="replace").replace("\0", "").strip(), keys)
    if len(output) > max_bytes:
        return f"{text}\n[Cut off after {max_bytes} bytes.]"
    try:
        Outcome.model_validate_json(text)
    except ValidationError:
        return text or "That's done."
    # As it stands, it would pass for a line that was spoken, or for a read-back that the caller could agree to.
    return json.dumps({"result": text})


def failure(summary: str, reason: str, secrets: Secrets) -> ToolError:
    """`reason` is in the other side's own words, which may tell the model what to change."""
    reason = redact(reason, secrets).replace("\0", "").strip()
    if len(reason) > MAX_REASON_CHARACTERS:
        reason = f"{reason[: MAX_REASON_CHARACTERS // 2]}...{reason[-MAX_REASON_CHARACTERS // 2 :]}"
    return ToolError(f"{summary}: {reason}" if reason else f"{summary}.")
