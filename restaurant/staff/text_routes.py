"""Twilio's webhook for a guest's text. A reply is a turn in a typed conversation with the desk's own agents."""

import asyncio
import logging
import re
from contextlib import suppress
from itertools import count

from fastapi import APIRouter, HTTPException, Request, Response

from hostline.conversation.redaction import redact_cards
from hostline.resources import CallInfo
from hostline.server.access import Manager
from hostline.server.twilio import signed_fields
from hostline.sessions.config import E164, Owner, SessionConfig
from hostline.sessions.manager import SessionManager
from hostline.sessions.session import Session
from hostline.sessions.texting import HELP_WORDS, START_WORDS, STOP_WORDS
from hostline.support.errors import HostlineError
from hostline.support.text_length import MAX_TEXT_CHARS, clip
from restaurant.books import Books
from restaurant.house import House
from restaurant.limits.caps import OverLimit

# No token can have an empty org, so these sessions are out of every token's reach.
TEXTS = Owner(org="", user="texts")
NO_REPLY = '<?xml version="1.0" encoding="UTF-8"?><Response/>'
logger = logging.getLogger(__name__)


def text_routes(books: Books) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/v1/twilio/sms")
    async def take_text(request: Request, manager: Manager) -> Response:
        fields = await signed_fields(request, manager.runtime.settings)
        houses = [house for house in books if house.venue.texts.sender == fields.get("To", "")]
        if len(houses) != 1:
            raise HTTPException(404, "That number is not the texts.from of exactly one venue.")
        phone, sid = fields.get("From", ""), fields.get("MessageSid", "")
        body = redact_cards(clip(fields.get("Body", "").replace("\0", ""), MAX_TEXT_CHARS).strip())
        if re.fullmatch(E164, phone) and sid and body:
            # Twilio's giving up on the request must not cut a turn short.
            await asyncio.shield(_take(manager, houses[0], phone, body, sid, fields.get("OptOutType")))
        return Response(NO_REPLY, media_type="text/xml")

    return router


async def _take(manager: SessionManager, house: House, phone: str, body: str, sid: str, opt: str | None) -> None:
    if not await asyncio.to_thread(_wants_an_answer, house, phone, body, sid, opt):
        return
    try:
        session = await _conversation(manager, house, phone)
        await session.start()
        reply = (await session.send_text(body)).reply
    except HostlineError as error:
        logger.warning("A text was left for the staff. %s", error)
        await asyncio.to_thread(_leave_for_staff, house, phone, f"Texted: {body}", sid)
    else:
        await asyncio.to_thread(house.texts.reply, phone, reply, key=f"reply:{sid}")


def _wants_an_answer(house: House, phone: str, body: str, sid: str, opt: str | None) -> bool:
    """Twilio answers its own keywords itself."""
    texts, word = house.texts, (opt or body).upper().strip(".!")
    if not texts.receive(phone, body, key=f"received:{sid}"):
        return False
    if word in STOP_WORDS or word in START_WORDS:
        texts.set_stopped(phone, word in STOP_WORDS)
    if body.upper().strip(".!") == "CANCEL" and (house.book.upcoming_for(phone) or house.orders.open_for(phone)):
        _leave_for_staff(house, phone, "Texted CANCEL, which only stops texts. They may have meant their booking.", sid)
    if word in (*STOP_WORDS, *START_WORDS, *HELP_WORDS) and body.upper().strip(".!") != "YES":
        return False
    if not (may_answer := texts.may_answer(phone)) and texts.notices_to(phone):
        _leave_for_staff(house, phone, f"Texted, and could not be answered: {body}", sid)
    return may_answer


def _leave_for_staff(house: House, phone: str, text: str, sid: str) -> None:
    inbox = house.for_caller(CallInfo(f"text:{sid}", calling_number=phone)).inbox
    with suppress(OverLimit):  # The text itself is still listed for the staff.
        inbox.leave(kind="other", text=text, name=None, phone=phone, request_key=f"text:{sid}")


async def _conversation(manager: SessionManager, house: House, phone: str) -> Session:
    """It starts afresh each day, after a goodbye, and with a reminder or an offer, which a reply will be about."""
    notices = await asyncio.to_thread(house.texts.notices_to, phone)
    topic = next((f"{text.kind}:{text.about}" for text in notices if text.kind not in ("change", "cancellation")), "")
    config = SessionConfig(venue=house.venue.id, calling_number=phone, by_text=True)
    for number in count():
        key = f"{house.venue.id}:{phone}:{house.book.now().date()}:{topic}:{number}"
        if (session := await manager.conversation(TEXTS, key, config)).status == "active":
            break
    return session
