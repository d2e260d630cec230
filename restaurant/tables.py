"""The restaurant's tables in the database. A change here needs a revision in migrations/."""

from pathlib import Path

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    Time,
)

from hostline.store import Migrations
from hostline.store.tables import UtcTime, sessions

MIGRATIONS = Migrations("restaurant", Path(__file__).parent / "migrations")

metadata = MetaData()

reservations = Table(
    "reservations",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("venue", Text, nullable=False),
    Column("code", Text, nullable=False),
    # Names the draft that made the row, so that confirming it again makes no second one.
    Column("request_key", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("phone", Text),
    Column("date", Date, nullable=False),
    Column("time", Time, nullable=False),
    Column("party_size", Integer, nullable=False),
    Column("table", Text, nullable=False),
    Column("starts_at", UtcTime, nullable=False),
    Column("ends_at", UtcTime, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("allergies", JSON, nullable=False, server_default="[]"),
    Column("notes", JSON, nullable=False, server_default="[]"),
    Column("seated_at", UtcTime),
    Column("revision", Integer, nullable=False, server_default="1"),
    # What staff asked for and were answered, for when they repeat the request.
    Column("first_request", JSON),
    Column("left_at", UtcTime),
    Column("late_minutes", Integer),
    Column("overridden", JSON, nullable=False, server_default="[]"),
    Index("reservations_by_phone", "venue", "phone"),
    Index("reservations_by_code", "venue", "code", unique=True),
    Index("reservations_by_request", "venue", "request_key", unique=True),
    Index("reservations_by_start", "venue", "starts_at"),
    Index("reservations_by_date", "venue", "date"),
)

orders = Table(
    "orders",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("venue", Text, nullable=False),
    Column("code", Text, nullable=False),
    Column("request_key", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("phone", Text),
    Column("lines", JSON, nullable=False),
    Column("allergies", JSON, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("subtotal_cents", BigInteger, nullable=False),
    Column("tax_cents", BigInteger, nullable=False),
    Column("total_cents", BigInteger, nullable=False),
    Column("pickup_at", UtcTime, nullable=False),
    # The outbox delivery that carries the latest ticket to the kitchen.
    Column("ticket_id", Text),
    Column("created_at", UtcTime, nullable=False),
    Column("alert", Text),
    Index("orders_by_code", "venue", "code", unique=True),
    Index("orders_by_request", "venue", "request_key", unique=True),
    Index("orders_by_phone", "venue", "phone"),
    Index("orders_by_pickup", "venue", "pickup_at"),
)

messages = Table(
    "messages",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("venue", Text, nullable=False),
    Column("request_key", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("name", Text),
    Column("phone", Text),
    Column("created_at", UtcTime, nullable=False),
    Column("done_at", UtcTime),
    Index("messages_by_id", "venue", "id", unique=True),
    Index("messages_by_request", "venue", "request_key", unique=True),
)

waitlist = Table(
    "waitlist",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("venue", Text, nullable=False),
    Column("request_key", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("phone", Text),
    Column("date", Date, nullable=False),
    Column("time", Time, nullable=False),
    Column("party_size", Integer, nullable=False),
    Column("allergies", JSON, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("code", Text),
    Column("starts_at", UtcTime, nullable=False),
    Column("ends_at", UtcTime, nullable=False),
    Column("table", Text),
    Column("held_until", UtcTime),
    Column("created_at", UtcTime, nullable=False),
    Index("waitlist_by_id", "venue", "id", unique=True),
    Index("waitlist_by_request", "venue", "request_key", unique=True),
    Index("waitlist_by_status", "venue", "status"),
    Index("waitlist_by_date", "venue", "date"),
)

texts = Table(
    "texts",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("venue", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("phone", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("about", Text),
    Column("body", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("delivery_id", Text),
    Column("created_at", UtcTime, nullable=False),
    Index("texts_by_key", "venue", "key", unique=True),
    Index("texts_by_phone", "venue", "phone"),
    Index("texts_by_status", "venue", "status"),
    Index("texts_by_time", "venue", "created_at"),
)

text_consents = Table(
    "text_consents",
    metadata,
    Column("venue", Text, primary_key=True),
    Column("phone", Text, primary_key=True),
    Column("standing", Text, nullable=False),
    Column("changed_at", UtcTime, nullable=False),
)

venue_changes = Table(
    "venue_changes",
    metadata,
    Column("venue", Text, primary_key=True),
    Column("count", BigInteger, nullable=False),
)

call_summaries = Table(
    "call_summaries",
    metadata,
    Column("session_id", Text, ForeignKey(sessions.c.id, ondelete="CASCADE"), primary_key=True),
    Column("venue", Text),
    Column("org", Text),
    Column("ended_at", UtcTime, nullable=False),
    Column("day", Date, nullable=False),
    Column("hour", Integer, nullable=False),
    Column("after_hours", Integer, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("guests", Integer, nullable=False),
    Column("order_cents", BigInteger, nullable=False),
    Column("wait_ms", Integer),
    Column("cost", Float),
    Column("trouble", Text),
    Column("trouble_turn", Integer),
    Index("call_summaries_by_day", "venue", "day"),
    Index("call_summaries_by_end", "ended_at"),
)

unanswered_questions = Table(
    "unanswered_questions",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("session_id", Text, ForeignKey(sessions.c.id, ondelete="CASCADE"), nullable=False),
    Column("venue", Text, nullable=False),
    Column("org", Text),
    Column("day", Date, nullable=False),
    Column("question", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Index("unanswered_questions_by_topic", "venue", "topic"),
    Index("unanswered_questions_by_session", "session_id"),
)

sold_out = Table(
    "sold_out",
    metadata,
    Column("venue", Text, primary_key=True),
    Column("item", Text, primary_key=True),
)

# A venue has a row here while its staff have orders paused.
order_pauses = Table("order_pauses", metadata, Column("venue", Text, primary_key=True))

# A row for each record that a call made or changed. It outlives the session, or erasing a call would reset the limits.
call_writes = Table(
    "call_writes",
    metadata,
    Column("venue", Text, primary_key=True),
    Column("session_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    # The record's code or id.
    Column("record", Text, primary_key=True),
    Column("source", Text),
    Column("is_new", Boolean, nullable=False),
    # What the fields that the call changed were before, and the revision that it left. Never a name or a number.
    Column("earlier", JSON, nullable=False),
    Column("revision", Integer),
    Column("written_at", UtcTime, nullable=False),
    Column("undone_at", UtcTime),
    Index("call_writes_by_time", "venue", "written_at"),
)

wrong_codes = Table(
    "wrong_codes",
    metadata,
    Column("venue", Text, primary_key=True),
    Column("session_id", Text, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("source", Text),
    Column("tried_at", UtcTime, nullable=False),
)

blocked_numbers = Table(
    "blocked_numbers",
    metadata,
    Column("venue", Text, primary_key=True),
    Column("phone", Text, primary_key=True),
    Column("blocked_at", UtcTime, nullable=False),
)
