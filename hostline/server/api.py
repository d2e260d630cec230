"""Puts the API together."""

import asyncio
from importlib.metadata import version
from pkgutil import resolve_name

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError

from hostline.server import audio, call_log, calls, connections, desk, operations, sessions, sign_in, twilio
from hostline.server.auth import Gate
from hostline.server.errors import REFUSALS, BodyLimit, on_hostline_error, on_invalid_request
from hostline.server.key_throttle import KeyThrottle
from hostline.server.limits import EventStreams, UserQuota
from hostline.sessions.manager import SessionManager
from hostline.support.data_folder import operator_key
from hostline.support.errors import HostlineError


def create_api(manager: SessionManager) -> FastAPI:
    """`manager` must be open for as long as the API is served."""
    runtime = manager.runtime
    api = FastAPI(title="Hostline", version=version("hostline"), redoc_url=None, responses=REFUSALS)
    api.state.manager = manager
    api.state.gate = Gate(operator_key(runtime.settings), runtime.settings.requests_per_minute)
    api.state.switchboard = calls.Switchboard(manager, api.state.gate)
    api.state.quota = UserQuota(runtime)
    api.state.sign_in_attempts = sign_in.SignInAttempts()
    api.state.closing = asyncio.Event()
    api.state.key_throttle = KeyThrottle(runtime.database, runtime.settings.wrong_keys_per_minute)
    api.state.streams = EventStreams(runtime.settings, runtime.database, api.state.closing)
    api.add_middleware(BodyLimit)
    api.add_exception_handler(HostlineError, on_hostline_error)
    api.add_exception_handler(RequestValidationError, on_invalid_request)
    for routes in (sessions, audio, calls, twilio, call_log, sign_in, connections, operations):
        api.include_router(routes.router)
    if runtime.app.routes:
        api.include_router(resolve_name(runtime.app.routes)(runtime.services))
    if runtime.app.messages:
        api.include_router(desk.messages)
    if runtime.documents:
        api.include_router(desk.documents)
    return api
