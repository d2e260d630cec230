"""The waitlist and texts, and how a reservation's evening went."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("reservations", sa.Column("left_at", sa.DateTime))
    op.add_column("reservations", sa.Column("late_minutes", sa.Integer))
    op.add_column("reservations", sa.Column("overridden", sa.JSON, nullable=False, server_default="[]"))
    op.create_table(
        "waitlist",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("venue", sa.Text, nullable=False),
        sa.Column("request_key", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("phone", sa.Text),
        sa.Column("date", sa.Date, nullable=False),
        sa.Column("time", sa.Time, nullable=False),
        sa.Column("party_size", sa.Integer, nullable=False),
        sa.Column("allergies", sa.JSON, nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
        sa.Column("code", sa.Text),
        sa.Column("starts_at", sa.DateTime, nullable=False),
        sa.Column("ends_at", sa.DateTime, nullable=False),
        sa.Column("table", sa.Text),
        sa.Column("held_until", sa.DateTime),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Index("waitlist_by_id", "venue", "id", unique=True),
        sa.Index("waitlist_by_request", "venue", "request_key", unique=True),
        sa.Index("waitlist_by_status", "venue", "status"),
        sa.Index("waitlist_by_date", "venue", "date"),
    )
    op.create_table(
        "texts",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("venue", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("phone", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("about", sa.Text),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("delivery_id", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Index("texts_by_key", "venue", "key", unique=True),
        sa.Index("texts_by_phone", "venue", "phone"),
        sa.Index("texts_by_status", "venue", "status"),
        sa.Index("texts_by_time", "venue", "created_at"),
    )
    op.create_table(
        "text_consents",
        sa.Column("venue", sa.Text, primary_key=True),
        sa.Column("phone", sa.Text, primary_key=True),
        sa.Column("standing", sa.Text, nullable=False),
        sa.Column("changed_at", sa.DateTime, nullable=False),
    )
