import json
import unicodedata

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from hostline.server.api import create_api
from hostline.server.audio import CONTROL
from hostline.server.auth import Principal
from hostline.sessions.config import MAX_PROMPT_CHARS, MAX_TEXT_CHARS
from hostline.support.errors import InvalidRequest
from hostline.support.text_length import clip
from tests.loopback.twilio_api import Twilio
from tests.spoken import Phone
from tests.support import VENUE, write_venue

LIGATURE = "\ufdfa"  # Eighteen characters once it is normalised.
FITS = LIGATURE * (MAX_TEXT_CHARS // 18)


def client_of(api, **headers):
    return httpx.AsyncClient(transport=httpx.ASGITransport(api), base_url="http://api", headers=headers)


@given(st.text(st.sampled_from(f"a é\u0301½ﬃ{LIGATURE}"), max_size=60), st.integers(1, 50))
def test_clipping_keeps_all_that_fits(text, limit):
    def fits(part):
        return max(len(part), len(unicodedata.normalize("NFKC", part))) <= limit

    kept = clip(text, limit)
    assert text.startswith(kept) and fits(kept)
    assert kept == text or not fits(text[: len(kept) + 1])


async def test_a_turn_is_measured_normalised_and_kept_as_written(session):
    with pytest.raises(InvalidRequest, match="normalising"):
        await session.send_text(FITS + LIGATURE)
    await session.send_text(FITS)
    assert [turn.text for turn in session.transcript if turn.role == "user"] == [FITS]


async def test_http_refuses_text_that_grows_past_its_limit(manager):
    api, context = create_api(manager), LIGATURE * (MAX_PROMPT_CHARS // 18 + 1)
    token = api.state.gate.issue(Principal("user", "acme", "ann"), 600)
    async with client_of(api, Authorization=f"Bearer {token}") as client:
        assert (await client.post("/v1/sessions", json={"initial_context": context})).status_code == 422
        path = f"/v1/sessions/{(await client.post('/v1/sessions')).json()['id']}/messages"
        bodies = [{"text": LIGATURE * MAX_TEXT_CHARS}, {"text": "Hi", "context_preamble": context}, {"text": "½ past"}]
        assert [(await client.post(path, json=body)).status_code for body in bodies] == [422, 422, 200]


def test_a_socket_refuses_it_too():
    assert CONTROL.validate_json(json.dumps({"type": "text", "text": FITS})).text == FITS
    with pytest.raises(ValidationError, match="normalised"):
        CONTROL.validate_json(json.dumps({"type": "text", "text": FITS + LIGATURE}))


@pytest.mark.virtual_time
async def test_a_rooms_chat_is_cut_to_fit(manager):
    phone = await Phone().reach(manager)
    await phone.answered()
    phone.session._call._turn_taker.typed(LIGATURE * MAX_TEXT_CHARS)
    await phone.say(2.0)
    assert phone.said("user") == [FITS]


async def test_a_text_is_cut_to_fit(open_manager, tmp_path):
    sender, url = "+14155550199", "http://api/v1/twilio/sms"
    fields = {"From": "+14155550132", "To": sender, "Body": LIGATURE * 1600, "MessageSid": "SM1"}
    venue = write_venue(tmp_path / "venue", f'{VENUE}\n[texts]\nfrom = "{sender}"\n')
    async with Twilio() as twilio:
        manager = await open_manager(venue=venue, **twilio.settings)
        async with client_of(create_api(manager), **{"X-Twilio-Signature": twilio.signature(url, fields)}) as client:
            assert (await client.post(url, data=fields)).status_code == 200
    assert FITS in [text.body for text in manager.runtime.services.house(None).texts.page().items]
