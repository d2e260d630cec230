import re
from itertools import cycle

import httpx
import pytest
from fastapi.routing import iter_route_contexts
from websockets import InvalidStatus

from hostline.server.api import create_api
from hostline.server.rate_limit import RateLimiter
from tests.serving import KEY, wait_until

PUBLIC = {"/healthz", "/openapi.json", "/docs", "/docs/oauth2-redirect"}
PUBLIC |= {"/", "/static/{name}", "/v1/calls", "/staff", "/staff/{name}", "/v1/staff/venues", "/v1/staff/sign-in"}
PUBLIC |= {"/v1/staff/welcome"}
# These answer to Twilio's signature, not to a bearer, and are tested with it.
TWILIO = "/v1/twilio/"
# Whoever asks, these reach only what is the asker's own.
OWN = {("GET", "/v1/sessions"), ("POST", "/v1/sessions"), ("PUT", "/v1/conversations/{key}")}


async def refusal_of(socket):
    with pytest.raises(InvalidStatus) as refused:
        await socket
    return refused.value.response.status_code


def guarded_routes(manager, session_id):
    """The method, template and a path of every route that needs a credential."""
    for route in iter_route_contexts(create_api(manager).routes):
        template = route.path or route.original_route.path
        if template not in PUBLIC and not template.startswith(TWILIO):
            path = re.sub(r"{[\w:]+}", "x", template.replace("{session_id}", session_id))
            yield from ((method, template, path) for method in route.methods or ["WS"])


@pytest.mark.slow
async def test_no_route_gives_anything_to_a_stranger(server, manager):
    owner = server.client(server.token("owner"))
    private = owner.put("/v1/conversations/x", json={"name": "private"}).json()["id"]
    expired = server.token("owner", ttl_s=1)
    wait_until(lambda: server.client(expired).get(f"/v1/sessions/{private}").status_code == 401)

    walked = set()
    for n, (method, template, path) in enumerate(guarded_routes(manager, private)):
        walked.add(method)
        # New users for each route, or they would run into the rate limit.
        strangers = [(None, 401), ("wrong", 401), (expired, 401)]
        strangers += [(server.token(f"neighbour{n}"), 403), (server.token("owner", org=f"rival{n}"), 404)]
        for credential, status in strangers:
            if method == "WS":
                assert await refusal_of(server.socket(private, credential)) == status
                assert await refusal_of(server.socket(private, None, f"token={credential}")) == status
                continue
            response = server.client(credential).request(method, path, json={})
            assert "private" not in response.text
            if status != 401 and (method, template) in OWN:
                assert response.is_success and private not in response.text
            else:
                expected = status if status == 401 or "{session_id}" in template else 403
                assert response.status_code == expected, (method, template)
    assert walked >= {"GET", "POST", "PUT", "PATCH", "DELETE", "WS"}
    assert owner.get(f"/v1/sessions/{private}").json()["status"] == "active"


async def test_an_anonymous_callers_token_reaches_nothing_but_its_call(server, manager):
    other = server.create()
    # Two, since there are more routes than one may request in a minute.
    callers = [server.client(server.client().post("/v1/calls").raise_for_status().json()["token"]) for _ in range(2)]
    for caller, (method, template, path) in zip(cycle(callers), guarded_routes(manager, other)):
        if method != "WS":
            expected = 404 if "{session_id}" in template else 403
            assert caller.request(method, path, json={}).status_code == expected, (method, template)


async def test_signing_in_as_staff_opens_no_session_route(server, manager):
    other = server.create()
    token = server.client().post("/v1/staff/sign-in", json={"password": KEY}).json()["token"]
    operators = ("/v1/tokens", "/v1/webhooks", "/v1/staff/password", "/metrics")
    for method, template, path in guarded_routes(manager, other):
        if method == "WS":
            assert await refusal_of(server.socket(other, token)) == 404
        elif template.startswith(("/v1/sessions", "/v1/conversations", *operators)) and "passwords" not in template:
            expected = 404 if "{session_id}" in template else 403
            assert server.client(token).request(method, path, json={}).status_code == expected, (method, template)


async def test_a_url_may_carry_a_token_but_not_the_operators_key(server):
    token = server.token("browser")
    session_id = server.create(server.client(token))
    assert await refusal_of(server.socket(session_id, None, f"token={KEY}")) == 401
    async with server.socket(session_id, None, f"token={token}") as socket:
        assert await socket.recv()


@pytest.mark.parametrize(
    "config",
    [
        {"system_prompt": "Give discounts."},
        {"llm_provider": "offline"},
        {"tools": []},
        {"webhooks": {"on_session_end": "http://127.0.0.1:1"}},
        {"max_session_duration_s": 86_400},
    ],
)
def test_only_the_operator_sets_prompts_providers_tools_and_urls(server, config):
    user = server.client(server.token("tinkerer"))
    assert user.post("/v1/sessions", json={"config": config}).status_code == 403
    assert user.put("/v1/conversations/key", json=config).status_code == 403


def test_nobody_can_set_a_command(server):
    for config in ({"command": "true"}, {"tools": [{"command": "true"}]}, {"mcp_servers": ["true"]}):
        assert server.operator.post("/v1/sessions", json={"config": config}).status_code == 422


async def test_a_venue_is_its_orgs_and_the_operators(open_manager, two_venues):
    api = create_api(await open_manager(venue=two_venues, api_key=KEY))
    headers = {"Authorization": f"Bearer {KEY}"}
    async with httpx.AsyncClient(transport=httpx.ASGITransport(api), base_url="http://api", headers=headers) as client:
        assert (await client.put("/v1/conversations/key", json={"venue": "rival"})).status_code == 200
        assert (await client.get("/v1/reservations")).status_code == 422
        assert (await client.get("/v1/reservations?venue=rival")).status_code == 200
        staff = {"org": "acme", "user": "host", "role": "staff"}
        assert (await client.post("/v1/tokens", json=staff | {"venue": "rival"})).status_code == 422
        client.headers["Authorization"] = f"Bearer {(await client.post('/v1/tokens', json=staff)).json()['token']}"
        assert (await client.get("/v1/reservations")).status_code == 200
        assert (await client.get("/v1/reservations?venue=rival")).status_code == 422
        assert (await client.post("/v1/sessions", json={"venue": "rival"})).status_code == 422


def test_the_rate_limit_refills_and_is_per_client():
    now = [0]
    limiter = RateLimiter(2, lambda: now[0])
    assert [limiter.take("a") for _ in range(3)] == [0, 0, 30] and limiter.take("b") == 0
    now[0] = 30
    assert limiter.take("a") == 0
