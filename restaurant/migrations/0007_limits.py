"""What each call wrote, wrong confirmation codes, and blocked numbers."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "call_writes",
        sa.Column("venue", sa.Text, primary_key=True),
        sa.Column("session_id", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("record", sa.Text, primary_key=True),
        sa.Column("source", sa.Text),
        sa.Column("is_new", sa.Boolean, nullable=False),
        sa.Column("earlier", sa.JSON, nullable=False),
        sa.Column("revision", sa.Integer),
        sa.Column("written_at", sa.DateTime, nullable=False),
        sa.Column("undone_at", sa.DateTime),
        sa.Index("call_writes_by_time", "venue", "written_at"),
    )
    op.create_table(
        "wrong_codes",
        sa.Column("venue", sa.Text, primary_key=True),
        sa.Column("session_id", sa.Text, primary_key=True),
        sa.Column("attempt", sa.Integer, primary_key=True),
        sa.Column("source", sa.Text),
        sa.Column("tried_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "blocked_numbers",
        sa.Column("venue", sa.Text, primary_key=True),
        sa.Column("phone", sa.Text, primary_key=True),
        sa.Column("blocked_at", sa.DateTime, nullable=False),
    )
