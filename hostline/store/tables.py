"""The runtime's tables. A change here needs a revision in migrations/versions."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class UtcTime(TypeDecorator[datetime]):
    """An instant, stored as UTC without an offset so that every database compares it alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


metadata = MetaData()

sessions = Table(
    "sessions",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("org", Text),
    Column("user_id", Text),
    Column("conversation_key", Text),
    Column("status", Text, nullable=False),
    Column("end_reason", Text),
    Column("created_at", UtcTime, nullable=False),
    Column("updated_at", UtcTime, nullable=False),
    Column("expires_at", UtcTime),
    Column("config", JSON, nullable=False),
    Column("snapshot", JSON, nullable=False),
    # Counts saves, so that a process can tell whether its copy in memory is current.
    Column("version", Integer, nullable=False),
    # The lease: which process may write to the session, and until when.
    Column("holder", Text),
    Column("held_until", UtcTime),
    Column("has_audio", Boolean, nullable=False),
    Column("stop_requested", Boolean, nullable=False),
    # The venue that answered, whether or not the config named it.
    Column("venue", Text),
    # The LiveKit room of a live call. Unlike a socket it outlasts the process, so another can take the call over.
    Column("room", Text),
    Index("sessions_by_venue", "venue", "position"),
    Index("sessions_by_conversation", "org", "user_id", "conversation_key", unique=True),
    Index("sessions_by_user", "org", "user_id", "position"),
    Index("sessions_by_use", "org", "user_id", "status", "updated_at"),
    Index("sessions_by_lease", "held_until"),
    Index("sessions_by_age", "updated_at"),
    Index("sessions_by_expiry", "expires_at"),
)

turns = Table(
    "turns",
    metadata,
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("body", JSON, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("body", JSON, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("position", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    # Set when the body is a session's content, which is erased with it.
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE")),
    Column("url", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("attempts", Integer, nullable=False),
    # Null once delivery has been given up.
    Column("next_attempt_at", UtcTime),
    Column("last_error", Text),
    Index("outbox_by_due_time", "next_attempt_at"),
    Index("outbox_by_session", "session_id"),
)

# A receiver that some process is sending to. The claim outlasts a delivery that is withdrawn or erased on its way.
outbox_claims = Table(
    "outbox_claims",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("held_until", UtcTime, nullable=False),
)

# Running totals for monitoring. They live here because calls run in many processes.
counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Float, nullable=False),
)

# The session may not exist yet.
waiting_calls = Table(
    "waiting_calls",
    metadata,
    Column("session_id", Text, primary_key=True),
    Column("config", JSON),
    Column("since", UtcTime, nullable=False),
    Column("due_at", UtcTime, nullable=False),
)

staff_passwords = Table(
    "staff_passwords",
    metadata,
    Column("venue", Text, primary_key=True),
    Column("salt", Text, nullable=False),
    Column("digest", Text, nullable=False),
)

# How many wrong credentials an address has sent in the period that ends at `until`.
wrong_keys = Table(
    "wrong_keys",
    metadata,
    Column("address", Text, primary_key=True),
    Column("guesses", Integer, nullable=False),
    Column("until", UtcTime, nullable=False),
    Index("wrong_keys_by_age", "until"),
)

revoked_tokens = Table(
    "revoked_tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires_at", UtcTime, nullable=False),
)

# A message outlives the session that took it.
caller_messages = Table(
    "caller_messages",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("session_id", Text, nullable=False),
    Column("org", Text),
    Column("venue", Text),
    Column("name", Text, nullable=False),
    Column("phone", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("done_at", UtcTime),
    Index("caller_messages_by_session", "session_id"),
)
