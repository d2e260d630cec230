"""Ends a call that no worker took or finished, and tells the app."""

import asyncio
from contextlib import suppress

from hostline.errors import InvalidRequest, SessionNotFound
from hostline.sessions.config import SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.store.waiting import Wait

NO_WORKER, PROCESS_DIED = REASONS = ("no_worker", "process_died")


async def give_up(manager: SessionManager, session_id: str, wait: Wait, reason: str) -> bool:
    """False if a worker has the call after all. Safe to repeat, in case a process dies half way."""
    with suppress(InvalidRequest, SessionNotFound):  # No venue would take it, or it was erased: nobody to tell.
        config = None if wait.config is None else SessionConfig.model_validate(wait.config)
        session = await (manager.find_or_create(session_id, config) if config else manager.get(session_id))
        await session.fail_if_unattended(reason)
        record, runtime = session.record, manager.runtime
        if record.status == "active":
            return False
        if record.end_reason in REASONS:
            userdata = runtime.userdata(session_id, session.config, record.org, session.venue)
            userdata.restore(session.snapshot.userdata)
            await asyncio.to_thread(runtime.app.missed_call, userdata.unwrapped())
    return True
