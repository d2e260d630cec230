"""What an owner is shown of the providers and the phone line, and a sample of a voice."""

import asyncio
import io
import wave

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from hostline.providers.trial import open_trials
from hostline.server.access import Manager
from hostline.server.auth import VenueOwner
from hostline.sessions.config import SessionConfig
from hostline.store.providers import RefusalStore
from hostline.support.errors import InvalidRequest

# Any other would be a download of the owner's choosing.
LOCAL_VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")

router = APIRouter(prefix="/v1/owner", tags=["owner"])


class ProviderState(BaseModel):
    stage: str
    provider: str
    local: bool
    state: str
    """`ready`, or `refusing` every request."""


class Connections(BaseModel):
    providers: list[ProviderState]
    """Of each stage, in the order tried."""
    local_voices: list[str]
    address: str
    is_public: bool
    twilio_calls: bool
    twilio_texts: bool
    livekit: bool


class Sample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(min_length=1, max_length=400)
    voice: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]{1,100}$")


@router.get("/connections")
def show_connections(_: VenueOwner, manager: Manager, request: Request) -> Connections:
    """Whether each is set, and never a key."""
    runtime, settings = manager.runtime, manager.runtime.settings
    refusing = {(row.stage, row.provider) for row in RefusalStore(runtime.database).standing()}
    return Connections(
        providers=[
            ProviderState(
                stage=choice.stage,
                provider=choice.provider,
                local=choice.local,
                state="refusing" if (choice.stage, choice.provider) in refusing else "ready",
            )
            for choice in runtime.providers.lineup(SessionConfig()).choices()
        ],
        local_voices=[*LOCAL_VOICES],
        address=(settings.public_url or str(request.base_url)).rstrip("/"),
        is_public=settings.public_url is not None,
        twilio_calls=settings.twilio_auth_token is not None,
        twilio_texts=bool(settings.twilio_auth_token and settings.twilio_account_sid),
        livekit=bool(settings.livekit_url),
    )


@router.post("/voice-sample", response_class=Response, responses={200: {"content": {"audio/wav": {}}}})
async def hear_sample(_: VenueOwner, manager: Manager, body: Sample) -> Response:
    """In the voice that calls get first."""
    runtime = manager.runtime
    choice = runtime.providers.lineup(SessionConfig()).tts[0]
    if not choice.local:
        async with open_trials(runtime.settings, runtime.app.plugins) as trials:
            frames = await trials.speak(choice, body.voice, body.text)
        pcm, rate = b"".join(bytes(frame.data) for frame in frames), frames[0].sample_rate
    elif body.voice in (None, *LOCAL_VOICES):
        voice = runtime.providers.voice(body.voice or choice.model)
        pcm, rate = await asyncio.to_thread(lambda: (voice.synthesize(body.text), voice.sample_rate))
    else:
        raise InvalidRequest("There is a sample only of the voices in the list.")
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(pcm)
    return Response(file.getvalue(), media_type="audio/wav")
