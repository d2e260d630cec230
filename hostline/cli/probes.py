"""Tries the LiveKit server before a worker relies on it."""

import aiohttp
from livekit import api

from hostline.errors import HostlineError
from hostline.providers.probe import TIMEOUT
from hostline.settings import Settings, variable_name

LIVEKIT_SETTINGS = ("livekit_url", "livekit_api_key", "livekit_api_secret")


async def probe_livekit(settings: Settings) -> None:
    if not settings.livekit_login:
        missing = ", ".join(variable_name(field) for field in LIVEKIT_SETTINGS if not getattr(settings, field))
        raise HostlineError(f"The worker needs a LiveKit server. Set {missing}, or use `console` to go without.")
    url, key, secret = settings.livekit_login
    if not url.startswith(("ws://", "wss://", "http://", "https://")):
        raise HostlineError("LIVEKIT_URL must start with ws:// or wss://, as in ws://127.0.0.1:7880.")
    try:
        async with api.LiveKitAPI(url, key, secret, timeout=TIMEOUT) as client:
            await client.room.list_rooms(api.ListRoomsRequest(names=["hostline-check"]))
    except (api.TwirpError, aiohttp.ClientError, OSError, ValueError) as error:
        if getattr(error, "status", None) in (401, 403):
            raise HostlineError(
                f"The LiveKit server at {url} refused the key. Check LIVEKIT_API_KEY and LIVEKIT_API_SECRET."
            ) from error
        raise HostlineError(f"No LiveKit server answers at {url}. Start it, or correct LIVEKIT_URL.") from error
