"""How long insights take over 100,000 calls, from the request to the answer.

uv run python -m bench.insights
"""

import asyncio
import datetime as dt
import statistics
import tempfile
import time
from pathlib import Path
from random import Random

import httpx2
from sqlalchemy import insert, select

from hostline import SessionManager, Settings, load_app
from hostline.server.api import create_api
from hostline.store.tables import sessions
from restaurant.insights.summaries import OUTCOMES
from restaurant.tables import call_summaries, unanswered_questions
from tests.postgres import PROGRAMS, postgres_server
from tests.support import EVERY_DETAIL, NOW, converse

CALLS, DAYS, TOPICS, REQUESTS = 100_000, 365, 300, 7
KEY, TODAY = "k" * 40, dt.date.fromisoformat(NOW[:10])


def multiply(database) -> None:
    """Copies one real call's rows, spread over a year. One in twenty has a question with no answer."""
    chance = Random(0)
    with database.write(timeout_s=600) as connection:
        call, summary = (dict(connection.execute(select(t)).mappings().one()) for t in (sessions, call_summaries))
        del call["position"]
        for first in range(1, CALLS, 5000):
            calls, summaries, questions = [], [], []
            for number in range(first, min(first + 5000, CALLS)):
                ago = dt.timedelta(days=DAYS * (1 - number / CALLS))
                shared = {"session_id": f"call{number}", "venue": summary["venue"], "day": TODAY - ago}
                calls.append(call | {"id": shared["session_id"], "updated_at": call["updated_at"] - ago})
                varied = {
                    "hour": chance.randrange(24),
                    "outcome": chance.choice(OUTCOMES),
                    "wait_ms": chance.randrange(2000),
                }
                trouble = {"trouble": "unfinished" if number % 10 == 0 else None, "trouble_turn": 1}
                summaries.append(summary | shared | varied | trouble | {"ended_at": calls[-1]["updated_at"]})
                if number % 20 == 0:
                    questions.append(
                        shared | {"question": f"Question {number}?", "topic": str(chance.randrange(TOPICS))}
                    )
            for table, rows in ((sessions, calls), (call_summaries, summaries), (unanswered_questions, questions)):
                connection.execute(insert(table), rows)


async def measure(name: str, **database: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), now=NOW, api_key=KEY, **database)
        async with SessionManager(load_app(), settings, send_webhooks=False, tidy_store=False) as manager:
            await converse(session := await manager.create(), EVERY_DETAIL, "Yes")
            await session.stop()
            manager.runtime.services.summarise_calls()
            multiply(manager.runtime.database)
            transport, times_ms = httpx2.ASGITransport(create_api(manager)), []
            async with httpx2.AsyncClient(transport=transport, headers={"Authorization": f"Bearer {KEY}"}) as client:
                for _ in range(REQUESTS):
                    began = time.perf_counter()
                    answer = await client.get(f"http://bench/v1/insights?from={TODAY - dt.timedelta(days=DAYS)}")
                    times_ms.append(1000 * (time.perf_counter() - began))
    calls, median_ms = answer.json()["calls"], statistics.median(times_ms)
    print(f"{name}: {calls:,} calls, median {median_ms:.0f} ms, slowest {max(times_ms):.0f} ms")


if __name__ == "__main__":
    asyncio.run(measure("SQLite"))
    if PROGRAMS:
        with postgres_server() as server:
            asyncio.run(measure("PostgreSQL", database_url=server.new_database()))
