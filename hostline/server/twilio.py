"""Twilio's voice webhook, and the media stream that its answer opens."""

import base64
import hashlib
import hmac
import logging
import re
import time
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit
from xml.etree.ElementTree import Element, SubElement, tostring

import jwt
from fastapi import APIRouter, HTTPException, Request, Response, WebSocket, WebSocketDisconnect

from hostline.conversation import stock_lines
from hostline.server.access import Manager
from hostline.sessions.config import E164, Owner, SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.sessions.phone_numbers import WITHHELD
from hostline.sessions.session import Session
from hostline.support.clock import within
from hostline.support.errors import HostlineError, InvalidRequest
from hostline.support.settings import Settings
from hostline.transports.twilio import Start, StreamMessage, TwilioTransport
from hostline.transports.websocket import POLICY_VIOLATION

STREAM_PATH = "/v1/twilio/stream"
TICKET_S = 60
START_WAIT_S = 10
# No token can have an empty org, so these sessions are out of every token's reach.
TWILIO = Owner(org="", user="twilio")
NOT_IN_SERVICE = "Sorry, this number is not in service."
logger = logging.getLogger(__name__)

router = APIRouter(include_in_schema=False)


@router.post("/v1/twilio/voice")
async def answer(request: Request, manager: Manager) -> Response:
    settings = manager.runtime.settings
    call, base, twiml = await signed_fields(request, settings), _base_url(request, settings), Element("Response")
    try:
        venue = manager.runtime.venue(dialled=call.get("To"))
        manager.check_capacity(venue=venue.id if venue else None)
    except HostlineError as error:
        logger.warning("A call from Twilio was turned away. %s", error)
        SubElement(twiml, "Say").text = (
            NOT_IN_SERVICE if isinstance(error, InvalidRequest) else stock_lines.CANNOT_GO_ON
        )
    else:
        number = call.get("From", "")
        claims = {
            "sub": call.get("CallSid", ""),
            "venue": venue and venue.id,
            "from": number if re.fullmatch(E164, number) and number[1:] not in WITHHELD else None,
            "exp": int(time.time()) + TICKET_S,
        }
        # A stream's address may have no query, so the ticket travels as a parameter.
        stream = SubElement(SubElement(twiml, "Connect"), "Stream", url=re.sub("^http", "ws", base) + STREAM_PATH)
        SubElement(stream, "Parameter", name="ticket", value=jwt.encode(claims, _ticket_key(settings)))
    return Response(tostring(twiml, "utf-8", xml_declaration=True), media_type="text/xml")


@router.websocket(STREAM_PATH)
async def stream(socket: WebSocket, manager: Manager) -> None:
    if manager.runtime.settings.twilio_auth_token is None:
        return await socket.close(POLICY_VIOLATION)
    await socket.accept()
    code = 1000
    try:
        start = await within(_read_start(socket), START_WAIT_S)
        session = await _session_for(start, manager)
        await session.start(TwilioTransport(socket, start.stream_sid, session.press_key))
    except (TimeoutError, ValueError, KeyError, jwt.InvalidTokenError, HostlineError, WebSocketDisconnect) as error:
        logger.warning("A media stream was refused: %s", error)
        code = POLICY_VIOLATION
    else:
        async for _event in session.events():
            pass
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.close(code)
    return None


async def signed_fields(request: Request, settings: Settings) -> dict[str, str]:
    """The form that Twilio posted. Anyone else's is refused."""
    fields = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
    url = _base_url(request, settings) + request.url.path + (f"?{request.url.query}" if request.url.query else "")
    if not is_signed(_secret(settings), url, fields, request.headers.get("x-twilio-signature", "")):
        raise HTTPException(403, "The signature is wrong. Check TWILIO_AUTH_TOKEN and HOSTLINE_PUBLIC_URL.")
    return dict(fields)


def _base_url(request: Request, settings: Settings) -> str:
    return (settings.public_url or str(request.base_url)).rstrip("/")


def is_signed(secret: bytes, url: str, fields: list[tuple[str, str]], signature: str) -> bool:
    """Twilio signs some addresses with their port and some without, so both are tried."""
    parts = urlsplit(url)
    host = parts.netloc.removesuffix(f":{parts.port}")
    hosts = (host, f"{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}")
    body = "".join(name + value for name, value in sorted(set(fields)))
    digests = (hmac.digest(secret, (parts._replace(netloc=each).geturl() + body).encode(), "sha1") for each in hosts)
    return any(hmac.compare_digest(base64.b64encode(digest), signature.encode()) for digest in digests)


async def _read_start(socket: WebSocket) -> Start:
    for _ in ("connected", "start"):
        if start := StreamMessage.model_validate_json(await socket.receive_text()).start:
            return start
    raise InvalidRequest("It did not begin with a start message.")


async def _session_for(start: Start, manager: SessionManager) -> Session:
    """A call has one session, on whichever server, so a ticket cannot be used twice."""
    ticket, key = start.parameters["ticket"], _ticket_key(manager.runtime.settings)
    claims = jwt.decode(ticket, key, ["HS256"], subject=start.call_sid, options={"require": ["exp", "sub"]})
    config = SessionConfig(venue=claims["venue"], calling_number=claims["from"], telephone=True)
    return await manager.conversation(TWILIO, start.call_sid, config)


def _secret(settings: Settings) -> bytes:
    if settings.twilio_auth_token is None:
        raise HTTPException(404, "Twilio is not set up. Set TWILIO_AUTH_TOKEN.")
    return settings.twilio_auth_token.get_secret_value().encode()


def _ticket_key(settings: Settings) -> bytes:
    return hashlib.sha256(b"hostline stream tickets" + _secret(settings)).digest()
