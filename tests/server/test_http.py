import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.serving import wait_until
from tests.support import EVERY_DETAIL


def together(*actions):
    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(lambda action: action(), actions))


def metrics(server):
    families = text_string_to_metric_families(server.operator.get("/metrics").text)
    return {sample.name: sample.value for family in families for sample in family.samples}


def test_a_booking_by_text_is_in_the_book_and_the_metrics_but_not_the_log(server):
    before = metrics(server)
    session_id = server.create()
    code = server.say(session_id, EVERY_DETAIL, "yes")["session"]["state"]["reservation"]["code"]
    book = server.operator.get("/v1/reservations?date=2027-03-05").json()["items"]
    assert [(row["name"], row["phone"]) for row in book if row["code"] == code] == [("Maria Lopez", "+14155550132")]

    after = metrics(server)
    for name in ("hostline_turns_total", "hostline_turn_gap_seconds_count"):
        assert after[name] - before[name] == 2
    assert {"hostline_active_calls", "hostline_errors_total", "hostline_cost_usd_total"} <= after.keys()

    lines = [
        json.loads(line) for line in server.log.splitlines() if not line.startswith(("Serving on", "To set it up"))
    ]
    assert "turn_completed" in [line["message"] for line in lines if line.get("session_id") == session_id]
    assert "Lopez" not in server.log and "5550132" not in server.log and "555 0132" not in server.log


def test_history_and_events_continue_from_a_cursor(server):
    session_id = server.create()
    transcript = server.say(session_id, "hello", "goodbye")["session"]["transcript"]
    path = f"/v1/sessions/{session_id}/messages"
    latest = server.operator.get(path, params={"limit": 3}).json()
    earlier = server.operator.get(path, params={"before": latest["next"]}).json()
    assert earlier["items"] + latest["items"] == transcript and earlier["next"] is None
    assert server.events(session_id, **{"Last-Event-ID": "3"}) == server.events(session_id)[3:]
    assert server.operator.post(path, json={"text": "hello"}).status_code == 409


@pytest.mark.slow
def test_racing_requests_on_two_servers_open_one_conversation(server, second_server):
    token = server.token("racer")
    clients = [each.client(token) for each in (server, second_server) * 5]
    records = together(*(lambda client=client: client.put("/v1/conversations/chat").json() for client in clients))
    assert len({record["id"] for record in records}) == 1
    assert all(len(record["transcript"]) == 1 for record in records)

    session_id = records[0]["id"]
    together(*(lambda each=each: each.say(session_id, "hello") for each in (server, second_server) * 3))
    assert [turn["role"] for turn in server.record(session_id)["transcript"]] == ["agent"] + ["user", "agent"] * 6


@pytest.mark.slow
def test_a_deleted_session_is_gone_from_every_server(server, second_server):
    session_id = server.create()
    assert second_server.operator.delete(f"/v1/sessions/{session_id}").status_code == 204
    assert server.operator.get(f"/v1/sessions/{session_id}").status_code == 404
    assert server.operator.post(f"/v1/sessions/{session_id}/messages", json={"text": "hi"}).status_code == 404


def test_large_bodies_are_refused_whether_or_not_their_length_is_declared(server):
    assert server.operator.post("/v1/sessions", content=bytes(300_000)).status_code == 413
    assert server.operator.post("/v1/sessions", content=iter([bytes(100_000)] * 3)).status_code == 413


@pytest.mark.parametrize("text", ["", " ", "a" * 2001, "null \0", "half \ud800", 5, None], ids=range(7))
def test_unusable_text_is_refused(server, text):
    body, headers = json.dumps({"text": text}), {"content-type": "application/json"}
    response = server.operator.post(f"/v1/sessions/{server.create()}/messages", content=body, headers=headers)
    assert response.status_code == 422


def test_a_burst_of_sessions_stops_at_the_users_limit(server):
    user = server.client(server.token("greedy"))
    responses = together(*[lambda: user.post("/v1/sessions")] * 8)
    assert sorted(response.status_code for response in responses) == [201] * 3 + [429] * 5
    user.post(f"/v1/sessions/{user.get('/v1/sessions').json()['items'][0]['id']}/stop")
    assert user.post("/v1/sessions").status_code == 201


def test_a_user_is_rate_limited_and_the_operator_is_not(server):
    user = server.client(server.token("hasty"))
    refused = next(reply for reply in (user.get("/v1/sessions") for _ in range(500)) if reply.status_code == 429)
    assert int(refused.headers["retry-after"]) >= 1
    assert all(server.operator.get("/v1/webhooks/failures").is_success for _ in range(100))


def test_staff_add_move_list_and_cancel(server):
    staff = server.client(server.token("host", role="staff"))
    party = {"date": "2027-03-09", "time": "19:00", "party_size": 8, "name": "Okafor", "phone": "415 555 0177"}
    added = staff.post("/v1/reservations", json=party, headers={"Idempotency-Key": "once"}).json()
    assert staff.post("/v1/reservations", json=party, headers={"Idempotency-Key": "once"}).json() == added
    assert staff.post("/v1/reservations", json=party).status_code == 409
    path = f"/v1/reservations/{added['code']}"
    assert staff.patch(path, json={"time": "04:00"}).status_code == 409
    assert staff.patch(path, json={"time": "12:00"}).json()["time"] == "12:00"
    assert staff.post("/v1/reservations", json=party).status_code == 201
    assert staff.delete(path).json() == staff.delete(path).json()
    assert staff.patch(path, json={"time": "13:00"}).status_code == 404
    first = staff.get("/v1/reservations?date=2027-03-09&limit=1").json()
    second = staff.get(f"/v1/reservations?date=2027-03-09&cursor={first['next']}").json()
    assert [row["status"] for row in first["items"] + second["items"]] == ["cancelled", "confirmed"]
    for day in ("0001-01-01", "9999-12-31"):
        assert staff.post("/v1/reservations", json=party | {"date": day}).status_code == 409


def test_a_failed_webhook_is_listed_and_retried_under_its_id(server, receiver):
    def failures():
        listed = server.operator.get("/v1/webhooks/failures").json()["items"]
        return [failure for failure in listed if failure["session_id"] == session_id]

    receiver.status = 500
    session_id = server.create(webhooks={"on_session_start": receiver.url})
    (failure,) = wait_until(failures)
    assert failure["type"] == "session_started" and "500" in failure["last_error"]
    assert server.operator.post(f"/v1/webhooks/failures/{failure['id']}/retry").status_code == 204
    receiver.status = 200
    wait_until(lambda: not failures())
    assert {headers["webhook-id"] for headers, _ in receiver.refused + receiver.accepted} == {failure["id"]}
    assert server.operator.post(f"/v1/webhooks/failures/{failure['id']}/retry").status_code == 404


@pytest.mark.long
def test_a_locked_database_is_a_503_and_then_all_is_well(server):
    session_id = server.create()
    with closing(sqlite3.connect(server.data_dir / "hostline.db", timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        refused = server.operator.post(f"/v1/sessions/{session_id}/messages", json={"text": "hello"})
        assert refused.status_code == 503 and "hostline.db" not in refused.text
        assert server.record(session_id)["status"] == "active"
    assert server.say(session_id, "hello")["session"]["metrics"]["turn_count"] == 1
