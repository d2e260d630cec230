"""One venue under test: its sessions, and its rows as the staff see them."""

import asyncio
import datetime as dt
import secrets
import sqlite3
import tempfile
import time
from contextlib import asynccontextmanager, closing
from dataclasses import asdict
from pathlib import Path
from typing import get_type_hints

import httpx2

from bench.calls.goals import lines_of, pickup_of, times_in
from bench.calls.menu import menu_of
from hostline import SessionManager, Settings, load_app
from hostline.server.api import create_api

ROUTES = {"table": "reservations", "order": "orders", "message": "messages"}
# A venue's clock runs on from where it started, and calls count on the time of day.
CLOCK_DRIFT_S = 240


class Refused(Exception):
    """The venue's own rules do not allow a row that a call needs."""


@asynccontextmanager
async def open_desk(settings, venue, now, *, audio):
    with tempfile.TemporaryDirectory() as folder:
        database, key = Path(folder, "calls.db"), secrets.token_urlsafe(32)
        own = {"data_dir": folder, "database_url": f"sqlite:///{database}", "api_key": key, "venue": venue, "now": now}
        async with SessionManager(load_app(), Settings.model_validate(dict(settings) | own), send_webhooks=False) as it:
            await asyncio.to_thread(it.runtime.warm_up, audio=audio)
            transport, headers = httpx2.ASGITransport(create_api(it)), {"Authorization": f"Bearer {key}"}
            async with httpx2.AsyncClient(transport=transport, base_url="http://bench/v1", headers=headers) as staff:
                with closing(sqlite3.connect(":memory:")) as empty:
                    yield Desk(it, staff, venue, database, empty)


class Desk:
    def __init__(self, manager, staff, venue, database, empty):
        self.manager = manager
        self._staff = staff
        self._venue = venue
        self._database = database
        self._empty = empty
        self._opened = time.monotonic()
        with closing(sqlite3.connect(database)) as live:
            live.backup(empty)

    @property
    def is_stale(self):
        return time.monotonic() - self._opened > CLOCK_DRIFT_S

    async def prepare(self, call):
        """Puts back the empty database, whatever its tables are, and fills it as the call needs."""
        with closing(sqlite3.connect(self._database)) as live:
            self._empty.backup(live)
        keys = [await self.store(row, call.now) for row in call.has]
        for date, at in map(str.split, call.full):
            guest = {"date": date, "time": at, "party_size": 1, "name": "Another Guest"}
            while (await self._staff.post("/reservations", json=guest)).is_success:
                pass
        for item in call.sold_out:
            _checked(await self._staff.put(f"/sold-out/{item}"))
        return keys

    async def store(self, row, now):
        shared = {field: row[field] for field in ("name", "phone")}
        shared |= {"allergies": row["allergies"], "notes": [note.split("|")[0] for note in row["notes"]]}
        code = await self._book(row, shared) if row["kind"] == "table" else self._order(row, shared, now)
        if row["cancelled"]:
            await self.cancel(row["kind"], code)
        return code

    async def cancel(self, kind, code):
        _checked(await self._staff.delete(f"/{ROUTES[kind]}/{code}"))

    async def rows(self):
        found = {}
        for kind, route in (*ROUTES.items(), ("table", "waitlist")):
            for item in _checked(await self._staff.get(f"/{route}"))["items"]:
                row = _row(kind, item)
                found[row["key"]] = row
        return found

    async def _book(self, row, shared):
        route = "/waitlist" if row["waits"] else "/reservations"
        for at in times_in(row["time"]):
            body = shared | {"date": row["date"], "time": at, "party_size": row["party"]}
            if (response := await self._staff.post(route, json=body)).is_success:
                break
        return _checked(response)["code"]

    def _order(self, row, shared, now):
        # Staff have no route that places an order. The signature names the request's class, wherever it lives.
        house = self.manager.runtime.services.house(None)
        request = shared | {
            "lines": list(map(asdict, row["lines"])),
            "total_cents": menu_of(self._venue).total_cents(row["lines"]),
        }
        if "pickup" in row:
            at = dt.datetime.fromisoformat(f"{now[:10]}T{times_in(row['pickup'])[-1]}")
            request["pickup_at"] = at.replace(tzinfo=house.venue.timezone)
        request_class = get_type_hints(house.orders.place)["request"]
        return house.orders.place(request_class(**request), request_key=secrets.token_hex()).code


def _checked(response):
    if response.is_error:
        raise Refused(response.text)
    return response.json()


def _row(kind, item):
    row = {"kind": kind, "name": item["name"], "phone": item["phone"]}
    if kind == "message":
        return row | {"key": item["id"], "text": item["text"]}
    row |= {"key": item.get("id") or item["code"], "cancelled": item["status"] == "cancelled"}
    row |= {"allergies": item["allergies"], "notes": item["notes"]}
    if kind == "table":
        row |= {"waits": "id" in item, "late": item.get("late_minutes")}
        return row | {"date": item["date"], "time": item["time"], "party": item["party_size"]}
    row["notes"] = [*row["notes"], *(line.get("note", "") for line in item["lines"])]
    return row | {"lines": lines_of(item["lines"]), "pickup": pickup_of(item)}
