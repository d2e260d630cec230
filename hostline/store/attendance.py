"""Whether anybody is on a call, judged by when its lease was last renewed."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select

from hostline.store.database import Database
from hostline.store.sessions import SILENCE
from hostline.store.tables import sessions
from hostline.support.clock import wall_time

row = sessions.c


@dataclass(frozen=True)
class Attendance:
    state: Literal["unanswered", "attended", "cut_off", "ended"]
    heard_at: datetime
    """When its holder last showed that it was alive."""


def attendance(database: Database, session_ids: Collection[str]) -> dict[str, Attendance]:
    query = select(row.id, row.status, row.has_audio, row.room, row.updated_at).where(row.id.in_(session_ids))
    with database.read() as connection:
        return {session_id: _judge(*rest) for session_id, *rest in connection.execute(query)}


def cut_off(database: Database) -> list[str]:
    """Calls in a room whose process has gone silent."""
    in_a_room = (row.held_until.is_not(None), row.has_audio, row.room.is_not(None))
    with database.read() as connection:
        return list(connection.scalars(select(row.id).where(*in_a_room, row.updated_at < wall_time() - SILENCE)))


def _judge(status: str, has_audio: bool, room: str | None, heard_at: datetime) -> Attendance:
    if status != "active" or not has_audio:
        return Attendance("unanswered" if status == "active" else "ended", heard_at)
    return Attendance("cut_off" if room and heard_at < wall_time() - SILENCE else "attended", heard_at)
