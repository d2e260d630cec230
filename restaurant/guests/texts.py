"""One venue's texts, and who has agreed to them. Every method blocks on the database."""

import datetime as dt
from collections.abc import Callable
from typing import Literal

import phonenumbers
from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from hostline.resources import Resources
from hostline.sessions.texting import UNSUBSCRIBED, enqueue_text
from hostline.store import Page, outbox
from hostline.store.paging import page_of, position
from restaurant.records import Records
from restaurant.tables import text_consents, texts
from restaurant.venue import Venue

Standing = Literal["off", "unasked", "agreed", "stopped"]
Kind = Literal["confirmation", "change", "cancellation", "reminder", "ready", "offer", "reply", "received"]
MOST_TO_ONE_NUMBER_A_DAY = 30
COUNTED = ("sending", "sent", "failed")
row = texts.c


class Text(BaseModel):
    phone: str
    kind: Kind
    about: str | None
    """A reservation's or an order's code, or a waitlist entry's id."""
    body: str
    status: Literal["sending", "sent", "failed", "not_sent", "received"]
    """`sent` means that Twilio took it."""
    reason: str | None
    created_at: dt.datetime


class Texts(Records):
    def __init__(self, venue: Callable[[], Venue], resources: Resources) -> None:
        super().__init__(venue, resources)
        self.has_account = bool(resources.settings.twilio_account_sid and resources.settings.twilio_auth_token)

    def standing(self, phone: str | None) -> Standing:
        """`off` where the venue sends no texts, or none to that number's country."""
        if not self._reaches(phone):
            return "off"
        with self._database.read() as connection:
            return self._standing(connection, phone)

    def agree(self, phone: str, confirmation: tuple[str, str] | None = None) -> bool:
        """Whether `confirmation`, a code and its text, is on its way. Only the number's own START undoes its STOP."""
        with self._database.write(self._lock) as connection:
            if self._standing(connection, phone) == "unasked":
                self._set(connection, phone, "agreed")
            if confirmation is None:
                return False
            code, body = confirmation
            return self.send(connection, phone, "confirmation", body, key=f"confirmation:{code}", about=code)

    def withdraw_consent(self, phone: str) -> None:
        """For a caller's word, which proves less than a STOP. They may be asked again."""
        with self._database.write(self._lock) as connection:
            if self._standing(connection, phone) == "agreed":
                self._set(connection, phone, "unasked")

    def set_stopped(self, phone: str, stopped: bool) -> None:
        with self._database.write(self._lock) as connection:
            if stopped or self._standing(connection, phone) == "stopped":
                self._set(connection, phone, "stopped" if stopped else "agreed")

    def send(
        self, connection: Connection, phone: str | None, kind: Kind, body: str, *, key: str, about: str | None = None
    ) -> bool:
        """Queues it with the change that it tells of, once for each key. True if it is on its way."""
        standing = self._standing(connection, phone)
        if not phone or standing in ("off", "stopped") or (standing == "unasked" and kind != "reply"):
            return False
        if status := connection.scalar(select(row.status).where(self._ours, row.key == key)):
            return status in ("sending", "sent")
        reason = self._why_not(connection, phone)
        delivery_id = None if reason else enqueue_text(connection, self.venue.texts.sender or "", phone, body)
        outcome = {"status": "not_sent" if reason else "sending", "reason": reason, "delivery_id": delivery_id}
        self._add(connection, key=key, phone=phone, kind=kind, body=body, about=about, **outcome)
        return reason is None

    def reply(self, phone: str, body: str, *, key: str) -> None:
        with self._database.write(self._lock) as connection:
            self.send(connection, phone, "reply", body, key=key)

    def receive(self, phone: str, body: str, *, key: str) -> bool:
        """False for one that has come before."""
        with self._database.write(self._lock) as connection:
            if connection.scalar(select(row.key).where(self._ours, row.key == key)):
                return False
            self._add(connection, key=key, phone=phone, kind="received", body=body, status="received")
            return True

    def may_answer(self, phone: str) -> bool:
        """A turn may change a booking, so none is taken whose reply could not be sent."""
        with self._database.read() as connection:
            is_allowed = self._standing(connection, phone) in ("agreed", "unasked")
            return is_allowed and not self._over_a_cap(connection, phone)

    def call_off(self, connection: Connection, condition: ColumnElement[bool], reason: str) -> None:
        """Takes back those that have not gone yet."""
        waiting = select(row.position, row.delivery_id).where(self._ours, row.status == "sending", condition)
        for at, delivery_id in connection.execute(waiting).all():
            if outbox.withdraw(connection, delivery_id):
                connection.execute(update(texts).where(row.position == at).values(status="not_sent", reason=reason))

    def settle(self) -> None:
        """Notes what has become of those in the outbox."""
        waiting = select(row.position, row.phone, row.delivery_id).where(self._ours, row.status == "sending")
        with self._database.read() as connection:
            if connection.execute(waiting).first() is None:
                return
        with self._database.write(self._lock) as connection:
            rows = connection.execute(waiting).all()
            outcomes = outbox.take_outcomes(connection, [each.delivery_id for each in rows])
            for each in (each for each in rows if each.delivery_id in outcomes):
                error = outcomes[each.delivery_id]
                outcome = {"status": "failed" if error else "sent", "reason": error}
                connection.execute(update(texts).where(row.position == each.position).values(outcome))
                self._count_change(connection)
                if error == UNSUBSCRIBED:
                    self._set(connection, each.phone, "stopped")

    def notices_to(self, phone: str) -> list[Text]:
        """The latest that were no reply, newest first."""
        query = select(texts).where(self._ours, row.phone == phone, row.about.is_not(None))
        with self._database.read() as connection:
            return [
                *map(Text.model_validate, connection.execute(query.order_by(row.position.desc()).limit(20)).mappings())
            ]

    def page(self, *, cursor: str | None = None, limit: int = 200) -> Page[Text]:
        """Newest first."""
        query = select(texts).where(self._ours).order_by(row.position.desc())
        if cursor:
            query = query.where(row.position < position(cursor))
        with self._database.read() as connection:
            rows = connection.execute(query.limit(limit + 1)).mappings().all()
        return page_of(rows, limit, item=Text.model_validate, cursor=lambda found: found["position"])

    @property
    def _ours(self) -> ColumnElement[bool]:
        return row.venue == self._venue_id

    def _reaches(self, phone: str | None) -> bool:
        """By region and not by code, since +1 also has the Caribbean's costly numbers."""
        if not (phone and self.venue.texts.sender):
            return False
        number = phonenumbers.parse(phone)
        is_premium = phonenumbers.number_type(number) == phonenumbers.PhoneNumberType.PREMIUM_RATE
        return phonenumbers.region_code_for_number(number) == self.venue.region and not is_premium

    def _standing(self, connection: Connection, phone: str | None) -> Standing:
        if not self._reaches(phone):
            return "off"
        stored: Standing | None = connection.scalar(
            select(text_consents.c.standing).filter_by(venue=self._venue_id, phone=phone)
        )
        return stored or "unasked"

    def _set(self, connection: Connection, phone: str, standing: Standing) -> None:
        number = {"venue": self._venue_id, "phone": phone}
        connection.execute(delete(text_consents).filter_by(**number))
        connection.execute(insert(text_consents), number | {"standing": standing, "changed_at": self.now()})
        if standing != "agreed":
            self.call_off(connection, row.phone == phone, "The guest asked for no more texts.")

    def _why_not(self, connection: Connection, phone: str) -> str | None:
        if not self.has_account:
            return "No Twilio account is set."
        return self._over_a_cap(connection, phone)

    def _over_a_cap(self, connection: Connection, phone: str) -> str | None:
        midnight = self.now().replace(hour=0, minute=0, second=0, microsecond=0)
        today = select(func.count()).where(self._ours, row.created_at >= midnight, row.status.in_(COUNTED))
        if connection.execute(today).scalar_one() >= self.venue.texts.per_day:
            return "The day's limit, texts.per_day, was reached."
        if connection.execute(today.where(row.phone == phone)).scalar_one() >= MOST_TO_ONE_NUMBER_A_DAY:
            return "The day's limit for one number was reached."
        return None

    def _add(self, connection: Connection, **columns: object) -> None:
        connection.execute(insert(texts), columns | {"venue": self._venue_id, "created_at": self.now()})
        self._count_change(connection)
