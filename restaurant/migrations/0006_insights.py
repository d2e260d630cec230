"""What came of each call, a count of each venue's changes, and marks that the staff page shows."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("orders", sa.Column("alert", sa.Text))
    op.add_column("messages", sa.Column("done_at", sa.DateTime))
    op.create_table(
        "venue_changes",
        sa.Column("venue", sa.Text, primary_key=True),
        sa.Column("count", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "call_summaries",
        sa.Column("session_id", sa.Text, sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("venue", sa.Text),
        sa.Column("org", sa.Text),
        sa.Column("ended_at", sa.DateTime, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("hour", sa.Integer, nullable=False),
        sa.Column("after_hours", sa.Integer, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("guests", sa.Integer, nullable=False),
        sa.Column("order_cents", sa.BigInteger, nullable=False),
        sa.Column("wait_ms", sa.Integer),
        sa.Column("cost", sa.Float),
        sa.Column("trouble", sa.Text),
        sa.Column("trouble_turn", sa.Integer),
        sa.Index("call_summaries_by_day", "venue", "day"),
        sa.Index("call_summaries_by_end", "ended_at"),
    )
    op.create_table(
        "unanswered_questions",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("session_id", sa.Text, sa.ForeignKey("sessions.id", ondelete="CASCADE"), nullable=False),
        sa.Column("venue", sa.Text, nullable=False),
        sa.Column("org", sa.Text),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Index("unanswered_questions_by_topic", "venue", "topic"),
        sa.Index("unanswered_questions_by_session", "session_id"),
    )
