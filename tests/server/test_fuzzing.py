import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from tests.serving import KEY, PATIENCE_S

# A generated value in one of these could make the server contact a host, or a model hub.
OUTWARD = ("webhooks", "tools", "stt_provider", "llm_provider", "llm_model", "tts_provider", "voice_id")


@pytest.mark.parametrize("mode", list(GenerationMode))
@pytest.mark.slow
def test_nothing_that_schemathesis_sends_is_a_server_error(server, mode):
    document = server.operator.get("/openapi.json").json()
    for field in OUTWARD:
        del document["components"]["schemas"]["SessionConfig"]["properties"][field]
    live, ended = server.create(), server.create()
    server.operator.post(f"/v1/sessions/{ended}/stop")
    party = {"date": "2027-04-06", "time": "19:00", "party_size": 2, "name": "Fuzz"}
    code = server.operator.post("/v1/reservations", json=party).json()["code"]
    statuses = set()

    def fuzz(operation):
        @settings(max_examples=20, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            if any(field in repr(case.body) for field in OUTWARD):
                return
            if case.path.endswith(("/messages", "/events")):  # Real ids, to get past the 404.
                case.path_parameters["session_id"] = ended if case.path.endswith("/events") else live
            elif case.path.startswith("/v1/call-log/"):
                case.path_parameters["call_id"] = ended
            elif case.method == "PATCH" or case.path.endswith("/seated"):
                case.path_parameters["code"] = code
            response = case.call(base_url=server.url, headers={"Authorization": f"Bearer {KEY}"}, timeout=PATIENCE_S)
            assert response.status_code < 500, (operation.label, case.path_parameters, case.query, case.body)
            statuses.add(response.status_code)

        send()

    for found in schemathesis.openapi.from_dict(document).get_all_operations():
        operation = found.ok()
        if operation.path == "/v1/board/events":  # It never ends.
            continue
        if mode is GenerationMode.POSITIVE or operation.body or operation.query or operation.headers:
            fuzz(operation)
    server.operator.delete("/v1/order-pause")  # The server is shared, and the fuzzer may have paused its orders.
    assert (200 if mode is GenerationMode.POSITIVE else 422) in statuses
