"""Tokens that were signed out before they expired. Every method blocks."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select

from hostline.store.database import Database
from hostline.store.tables import revoked_tokens
from hostline.support.clock import wall_time

row = revoked_tokens.c
# Another machine's clock may be behind, and a stream outlasts its token's expiry.
KEPT_AFTER_EXPIRY = timedelta(days=1)


class RevokedTokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, token_id: str, expires_at: datetime) -> None:
        stale = row.expires_at < wall_time() - KEPT_AFTER_EXPIRY
        with self._database.write(lock="revoked tokens") as connection:
            connection.execute(delete(revoked_tokens).where(stale | (row.id == token_id)))
            connection.execute(insert(revoked_tokens).values(id=token_id, expires_at=expires_at))

    def among(self, token_ids: Collection[str]) -> dict[str, datetime]:
        """Those that are revoked, each with its expiry."""
        with self._database.read() as connection:
            found = connection.execute(select(revoked_tokens).where(row.id.in_(token_ids)))
            return {token.id: token.expires_at for token in found}
