"""Logs as JSON lines that carry the session id and neither callers' words nor their numbers."""

import json
import logging
import re
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from hostline.support.errors import HostlineError

SESSION_ID: ContextVar[str | None] = ContextVar("session_id", default=None)
# Where a library has already written an exception into its message.
QUOTED_ERROR = re.compile(r"\nTraceback|: message=")
# LiveKit's SIP service puts callers' numbers in room names and identities, which libraries quote, even inside URLs.
PHONE_NUMBER = re.compile(r"(?:\+|%2B|(?<![0-9a-z.]))[0-9]{7,15}(?![0-9a-z])", re.IGNORECASE)


class JsonFormatter(logging.Formatter):
    """LiveKit puts transcripts and room names in a record's extra fields, so those are all left out."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": PHONE_NUMBER.sub("[number]", _message(record)),
        }
        if session_id := getattr(record, "session_id", None) or SESSION_ID.get():
            line["session_id"] = session_id
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = PHONE_NUMBER.sub("[number]", _discreet(error))
            line["stack"] = [f"{f.filename}:{f.lineno} in {f.name}" for f in traceback.extract_tb(error.__traceback__)]
        return json.dumps(line)


def _message(record: logging.LogRecord) -> str:
    if isinstance(record.args, tuple) and record.args:
        message = str(record.msg) % tuple(_discreet(a) if isinstance(a, BaseException) else a for a in record.args)
    else:
        message = record.getMessage()
    return QUOTED_ERROR.split(message)[0]


def _discreet(error: BaseException) -> str:
    """Other exceptions' messages may quote their input."""
    return str(error) if isinstance(error, HostlineError) else type(error).__name__


def configure_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    threshold = logging.getLevelNamesMapping()[level.upper()]
    # Libraries log whole requests at lower levels, keys and transcripts included.
    logging.basicConfig(level=max(threshold, logging.WARNING), handlers=[handler], force=True)
    logging.getLogger("hostline").setLevel(threshold)
    logging.getLogger("livekit.agents").setLevel(max(threshold, logging.WARNING))
