"""Wrong keys by address, and tokens that were signed out."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "wrong_keys",
        sa.Column("address", sa.Text, primary_key=True),
        sa.Column("guesses", sa.Integer, nullable=False),
        sa.Column("until", sa.DateTime, nullable=False),
    )
    op.create_index("wrong_keys_by_age", "wrong_keys", ["until"])
    op.create_table(
        "revoked_tokens",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
