"""The audio WebSocket."""

import asyncio
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, WebSocket, WebSocketDisconnect
from livekit.agents.utils import aio
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from hostline.server.access import Manager, check_access, owner_of
from hostline.server.auth import Gate, Principal, authenticate
from hostline.server.errors import detail_of, error_response, status_of
from hostline.server.limits import EventStreams, Quota
from hostline.sessions.config import Message
from hostline.sessions.session import Session
from hostline.store import StoreError
from hostline.support.errors import HostlineError, InvalidRequest, SessionBusy, SessionEnded
from hostline.transports.base import SAMPLE_RATES, Control
from hostline.transports.websocket import INVALID_DATA, POLICY_VIOLATION, Violation, WebSocketTransport

MAX_REASON_BYTES = 120
MAX_WAITING_CONTROLS = 10

router = APIRouter()


class Typed(Message):
    type: Literal["text"]


class Stop(BaseModel):
    type: Literal["stop"]


class Button(BaseModel):
    type: Control


AnyControl = Typed | Stop | Button
CONTROL: TypeAdapter[AnyControl] = TypeAdapter(Annotated[AnyControl, Field(discriminator="type")])


@router.websocket("/v1/sessions/{session_id}/audio")
async def audio(
    socket: WebSocket,
    session_id: str,
    manager: Manager,
    quota: Quota,
    rate: str = "16000",
    token: str = "",
    captions: bool = False,
) -> None:
    gate: Gate = socket.app.state.gate
    scheme, _, bearer = socket.headers.get("authorization", "").partition(" ")
    try:
        # A browser cannot set the header. The operator's key is still kept out of URLs, which get logged.
        in_url = scheme.lower() != "bearer"
        principal = await authenticate(socket, token if in_url else bearer, tokens_only=in_url)
        session = await manager.get(await check_access(session_id, principal, manager))
        if not (rate.isascii() and rate.isdigit() and len(rate) < 6 and int(rate) in SAMPLE_RATES):
            raise InvalidRequest("The rate must be a whole number from 8000 to 48000.")
        if session.status != "active":
            raise SessionEnded(session.id)
        if (await asyncio.to_thread(manager.runtime.store.header, session.id))["has_audio"]:
            raise SessionBusy(session.id)
        manager.check_capacity(besides=session)
        call = _Call(socket, session, gate, principal, int(rate), captions)
        async with quota.room_for(owner_of(principal), session_id=session.id):
            await socket.accept()
            answered = await call.start()
    except (HTTPException, HostlineError) as refusal:
        await socket.send_denial_response(error_response(refusal))
        return
    if answered:
        await call.run()


class _Call:
    def __init__(
        self, socket: WebSocket, session: Session, gate: Gate, principal: Principal, rate: int, captions: bool
    ) -> None:
        self._socket = socket
        self._transport = WebSocketTransport(socket, rate, self._on_control, captions=captions)
        self._already_seen = session.last_event_id
        self._session = session
        self._gate = gate
        self._principal = principal
        self._controls: set[asyncio.Task[None]] = set()

    async def start(self) -> bool:
        try:
            await self._session.start(self._transport)
        except HostlineError as error:
            await self._close(4000 + status_of(error), detail_of(error))
            return False
        return True

    async def run(self) -> None:
        watching = asyncio.create_task(self._end_at_sign_out())
        try:
            with suppress(WebSocketDisconnect, RuntimeError):  # The client may leave at any point.
                async for event in self._session.events(self._already_seen):
                    await self._socket.send_text(event.model_dump_json())
        finally:
            with suppress(StoreError):  # The ending is saved when the database is back.
                await self._session.stop("caller_hung_up")
            await aio.cancel_and_wait(watching, *self._controls)
        violation = self._transport.violation
        await (self._close(violation.code, violation.reason) if violation else self._close(1000, "The session ended."))

    async def _end_at_sign_out(self) -> None:
        streams: EventStreams = self._socket.app.state.streams
        await streams.signed_out(self._principal)
        with suppress(StoreError):
            await self._session.stop()

    def _on_control(self, text: str) -> None:
        try:
            control = CONTROL.validate_json(text)
            self._gate.count_request(self._principal)
        except ValidationError:
            reason = (
                'A control is JSON whose "type" is text (with "text"), stop, press, release, cancel, mute or unmute.'
            )
            raise Violation(INVALID_DATA, reason) from None
        except HTTPException as refusal:
            raise Violation(POLICY_VIOLATION, refusal.detail) from None
        if isinstance(control, Button):
            self._session.control(control.type)
            return
        if len(self._controls) >= MAX_WAITING_CONTROLS:
            raise Violation(POLICY_VIOLATION, "Too many messages are waiting for an answer.")
        task = asyncio.create_task(self._obey(control))
        self._controls.add(task)
        task.add_done_callback(self._controls.discard)

    async def _obey(self, control: Typed | Stop) -> None:
        with suppress(SessionEnded, StoreError):
            if isinstance(control, Stop):
                await self._session.stop("caller_hung_up")
            else:
                await self._session.send_text(control.text, context_preamble=control.context_preamble)

    async def _close(self, code: int, reason: str) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._socket.close(code, reason.encode()[:MAX_REASON_BYTES].decode(errors="ignore"))
