"""Two `serve` processes on one database: wrong keys, signing out, and the cap on streams, over real sockets."""

import asyncio
from contextlib import ExitStack

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.asyncio.client import connect

from tests.postgres import needs_postgres
from tests.serving import KEY, Server, wait_until

pytestmark = pytest.mark.slow

STREAMS = 2


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgres", marks=needs_postgres)])
def servers(request, tmp_path_factory):
    settings = {"HOSTLINE_STREAMS_PER_USER": STREAMS, "HOSTLINE_OPERATOR_STREAMS": STREAMS + 1}
    if request.param == "postgres":
        settings["HOSTLINE_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    folder = tmp_path_factory.mktemp("shared")
    with ExitStack() as running:
        starting = [Server(folder, **settings) for _ in range(2)]
        for server in starting:
            running.callback(server.kill)
        yield [running.enter_context(server) for server in starting]
    assert not any('"level": "error"' in server.log for server in starting), [server.log for server in starting]


def sign_in(server):
    return server.client().post("/v1/staff/sign-in", json={"password": KEY}).raise_for_status().json()["token"]


def status_of_stream(client, path):
    with client.stream("GET", path) as stream:
        return stream.status_code


async def test_wrong_keys_add_up_across_servers_and_sockets(servers):
    first, second = servers
    proxied = {"X-Forwarded-For": "192.0.2.7"}

    async def on_a_socket(key):
        url, headers = f"ws{second.url[4:]}/v1/sessions/any/audio", proxied | {"Authorization": f"Bearer {key}"}
        with pytest.raises(InvalidStatus) as refused:
            await connect(url, additional_headers=headers, proxy=None)
        return refused.value.response.status_code

    for at in range(5):
        assert first.client(f"hunch-{at}").get("/v1/sessions", headers=proxied).status_code == 401
        assert await on_a_socket(f"hunch-{at}") == 401
    assert (first.operator.get("/v1/sessions", headers=proxied).status_code, await on_a_socket(KEY)) == (429, 429)
    assert first.operator.get("/v1/sessions").status_code == 200
    log = first.log + second.log
    assert log.count("192.0.2.7") == 2 and "hunch" not in log and KEY not in log


def test_signing_out_on_one_server_closes_the_board_on_the_other(servers):
    first, second = servers
    token, colleague = sign_in(first), second.client(sign_in(first))
    with (
        second.client(token).stream("GET", "/v1/board/events") as stream,
        colleague.stream("GET", "/v1/board/events") as kept,
    ):
        assert first.client(token).post("/v1/staff/sign-out").status_code == 204
        assert stream.status_code == 200 and stream.read().count(b"board") < 10  # It had five minutes to run.
        lines = kept.iter_lines()
        assert [next(lines) for _ in range(4)] == ["data: board", "", "data: calls", ""]
        first.create()
        assert "data: calls" in lines
    for server in servers:
        for spelling in (token, token + "="):
            assert server.client(spelling).get("/v1/board").status_code == 401
    assert colleague.get("/v1/board").status_code == 200


async def test_signing_out_closes_a_staff_tokens_event_stream_and_call(servers):
    first, second = servers
    token = first.token("host", role="staff")
    typed, spoken = first.create(first.client(token)), first.create(first.client(token))
    async with second.socket(spoken, token) as socket:
        with second.client(token).stream("GET", f"/v1/sessions/{typed}/events") as stream:
            assert first.client(token).post("/v1/staff/sign-out").status_code == 204
            await asyncio.to_thread(stream.read)
        with pytest.raises(ConnectionClosed):
            while True:
                await socket.recv()
    assert (first.record(typed)["status"], first.record(spoken)["end_reason"]) == ("active", "stopped")


def test_only_a_staff_token_can_be_signed_out(servers):
    server = servers[0]
    credentials = (None, KEY, server.token("guest"))
    assert [server.client(each).post("/v1/staff/sign-out").status_code for each in credentials] == [401, 403, 403]


def test_streams_are_capped_for_each_client_until_one_closes(servers):
    server = servers[0]
    staff, board = server.client(server.token("collector", role="staff")), "/v1/board/events"
    events = f"/v1/sessions/{server.create(staff)}/events"
    with ExitStack() as held:
        opened = [held.enter_context(staff.stream("GET", path)) for path in (board, events, events, board)]
        assert [stream.status_code for stream in opened] == [200, 200, 429, 429] and opened[2].headers["Retry-After"]
        operators = [held.enter_context(server.operator.stream("GET", events)) for _ in range(STREAMS + 2)]
        assert [stream.status_code for stream in operators] == [200, 200, 200, 429]
        assert status_of_stream(server.client(server.token("neighbour", role="staff")), board) == 200
        opened[1].close()
        assert wait_until(lambda: status_of_stream(staff, events) == 200)


def test_a_stream_gets_what_the_other_server_writes(servers):
    first, second = servers
    session_id = first.create()
    with second.operator.stream("GET", f"/v1/sessions/{session_id}/events") as stream:
        lines = stream.iter_lines()
        first.say(session_id, "What is your address?")
        assert any('"turn_completed"' in line for line in lines)
        first.operator.post(f"/v1/sessions/{session_id}/stop")
        assert '"session_ended"' in "".join(lines)
