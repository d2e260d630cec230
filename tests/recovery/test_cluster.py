"""Two workers and two API servers on one PostgreSQL, with three spoken and forty typed calls after the same tables."""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from hostline.conversation.stock_lines import CUT_OFF
from hostline.worker.room_session import room_for
from tests.postgres import needs_postgres, postgres_server
from tests.rooms import RoomCaller, livekit_server, needs_livekit, worker
from tests.serving import Server, until
from tests.support import SPOKEN_BOOKING, VENUE, write_venue

pytestmark = [pytest.mark.slow, needs_livekit, needs_postgres]

TABLES, TYPED_CALLS = 20, 40
TYPED = "A table for four on Friday at seven thirty, my name is Maria Lopez, phone 415 555 01{:02}"


@dataclass
class Cluster:
    variables: dict
    servers: list
    stack: AsyncExitStack
    folder: Path

    async def add_worker(self, name, capacity):
        variables = self.variables | {"HOSTLINE_CAPACITY": str(capacity)}
        return await self.stack.enter_async_context(worker(self.folder / f"{name}.log", variables))

    async def ring(self):
        session_id = await asyncio.to_thread(self.servers[0].create)
        caller = await self.stack.enter_async_context(RoomCaller(self.variables, room_for(session_id)))
        caller.session_id = session_id
        return caller

    async def type_bookings(self):
        """Each turn goes to the other server. Returns the codes that were given out."""

        def book(number):
            one, other = self.servers[number % 2], self.servers[1 - number % 2]
            session_id = one.create()
            if one.say(session_id, TYPED.format(number + 50))["session"]["awaiting"] == "confirmation":
                return other.say(session_id, "yes")["session"]["state"]["reservation"]["code"]
            return None

        codes = await asyncio.gather(*(asyncio.to_thread(book, number) for number in range(TYPED_CALLS)))
        return list(filter(None, codes))

    def check_the_book(self, callers, typed_codes):
        spoken_codes = [self.servers[1].record(each.session_id)["state"]["reservation"]["code"] for each in callers]
        rows = self.servers[0].operator.get("/v1/reservations").json()["items"]
        assert all(spoken_codes) and sorted(row["code"] for row in rows) == sorted(spoken_codes + typed_codes)
        contested = Counter(row["table"] for row in rows if "18:00" < row["time"] < "21:00")
        assert len(contested) == TABLES and set(contested.values()) == {1}


@asynccontextmanager
async def cluster(folder):
    venue = write_venue(folder / "venue", VENUE.replace("[2, 4]", str([4] * TABLES)))
    async with AsyncExitStack() as stack:
        variables = await stack.enter_async_context(livekit_server(folder)) | {
            "HOSTLINE_DATABASE_URL": stack.enter_context(postgres_server()).new_database(),
            "HOSTLINE_VENUE": str(venue),
            "HOSTLINE_SILENCE_S": "0",
            "HOSTLINE_ANSWER_WAIT_S": "120",
        }
        starting = [Server(folder, **variables) for _ in range(2)]  # Together, so that both try to migrate.
        yield Cluster(variables, [stack.enter_context(server) for server in starting], stack, folder)


async def begin_booking(caller):
    await caller.greeted()
    await caller.say(SPOKEN_BOOKING[0])


async def test_early_callers_are_answered_and_a_worker_drains(tmp_path):
    async with cluster(tmp_path) as site:
        callers = [await site.ring() for _ in range(3)]
        leaving = await site.add_worker("leaving", capacity=2)
        await until(lambda: sum(bool(caller.captions) for caller in callers) == 2)
        its_callers = [caller for caller in callers if caller.captions]
        await site.add_worker("staying", capacity=2)
        await asyncio.gather(*map(begin_booking, callers))
        leaving.terminate()
        typed_codes, *_ = await asyncio.gather(site.type_bookings(), *(caller.book() for caller in callers))
        assert leaving.returncode is None
        for caller in its_callers:
            await caller.room.disconnect()
        await until(lambda: leaving.returncode is not None)
        assert leaving.returncode == 0
        assert not any(CUT_OFF in line for caller in callers for line in caller.captions)
        site.check_the_book(callers, typed_codes)


async def test_a_killed_workers_calls_go_on_in_the_other(tmp_path):
    victims = 2
    async with cluster(tmp_path) as site:
        doomed = await site.add_worker("doomed", capacity=victims)
        callers = [await site.ring() for _ in range(victims)]
        await asyncio.gather(*map(begin_booking, callers))
        await site.add_worker("survivor", capacity=3)
        callers.append(await site.ring())
        await begin_booking(callers[-1])
        await asyncio.gather(*(caller.say(SPOKEN_BOOKING[1]) for caller in callers))
        drafts = [site.servers[0].record(caller.session_id)["state"]["reservation"] for caller in callers]
        assert all(draft["party_size"] for draft in drafts)

        typing = asyncio.create_task(site.type_bookings())
        doomed.kill()
        killed_at, lines_before = time.monotonic(), len(callers[0].captions)
        for caller in callers[:victims]:
            await until(lambda caller=caller: caller.voices_heard_at[1:])
            print(f"Heard the other worker after {caller.voices_heard_at[1] - killed_at:.1f} s")
        for caller in callers[:victims]:
            await until(lambda caller=caller: CUT_OFF in caller.captions[-2])
        typed_codes, *_ = await asyncio.gather(typing, *(caller.book() for caller in callers))

        site.check_the_book(callers, typed_codes)
        assert not any("how many" in line.lower() for line in callers[0].captions[lines_before:])
        logs = "".join([*(server.log for server in site.servers), (tmp_path / "survivor.log").read_text()])
        for caller in callers[:victims]:
            assert sum("Offering" in line and caller.session_id in line for line in logs.splitlines()) == 1
