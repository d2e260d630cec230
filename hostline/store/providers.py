"""What every process must know about providers: which are down or refusing, and how much of a rate limit is used."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Column, Connection, Integer, Table, Text, delete, insert, select, update

from hostline.store.database import Database
from hostline.store.tables import UtcTime, metadata
from hostline.support.clock import wall_time

outages = Table(
    "provider_outages",
    metadata,
    Column("provider", Text, primary_key=True),
    Column("failures", Integer, nullable=False),
    Column("probe_at", UtcTime),
)

throttles = Table(
    "provider_throttles",
    metadata,
    Column("provider", Text, primary_key=True),
    Column("free_at", UtcTime, nullable=False),
)

refusals = Table(
    "provider_refusals",
    metadata,
    Column("stage", Text, primary_key=True),
    Column("provider", Text, primary_key=True),
    Column("status", Integer, nullable=False),
    Column("since", UtcTime, nullable=False),
)


@dataclass(frozen=True)
class Outage:
    failures: int
    probe_at: datetime | None
    """When to see whether it is back. None once it has answered a probe, but not yet a real request."""


class ProviderStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def outages(self) -> dict[str, Outage]:
        with self.database.read() as connection:
            return {row.provider: Outage(row.failures, row.probe_at) for row in connection.execute(select(outages))}

    def set_outage(self, provider: str, outage: Outage | None) -> None:
        with self.database.write(lock="providers") as connection:
            _replace(connection, outages, provider, vars(outage) if outage else None)

    def take_slot(self, provider: str, per_minute: float, longest_wait_s: float) -> float | None:
        """Books the next evenly spaced slot and returns the wait for it, or None if that is too long."""
        with self.database.write(lock="providers") as connection:
            now = wall_time()
            free_at = connection.scalar(select(throttles.c.free_at).where(throttles.c.provider == provider))
            slot: datetime = max(free_at or now, now)
            if (wait_s := (slot - now).total_seconds()) > longest_wait_s:
                return None
            _replace(connection, throttles, provider, {"free_at": slot + timedelta(minutes=1 / per_minute)})
            return wait_s


def _replace(connection: Connection, table: Table, provider: str, values: dict[str, object] | None) -> None:
    connection.execute(delete(table).where(table.c.provider == provider))
    if values:
        connection.execute(insert(table), values | {"provider": provider})


@dataclass(frozen=True)
class Refusal:
    stage: str
    provider: str
    status: int
    since: datetime


class RefusalStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def standing(self) -> list[Refusal]:
        with self._database.read() as connection:
            return [Refusal(*row) for row in connection.execute(select(refusals).order_by(refusals.c.since))]

    def add(self, stage: str, provider: str, status: int) -> bool:
        """Whether it is news."""
        with self._database.write(lock="providers") as connection:
            known = update(refusals).where(refusals.c.stage == stage, refusals.c.provider == provider)
            if connection.execute(known.values(status=status)).rowcount:
                return False
            connection.execute(
                insert(refusals).values(stage=stage, provider=provider, status=status, since=wall_time())
            )
            return True

    def remove(self, stage: str, providers: Collection[str]) -> None:
        with self._database.write(lock="providers") as connection:
            connection.execute(delete(refusals).where(refusals.c.stage == stage, refusals.c.provider.in_(providers)))
