"""The call page and its files."""

from html import escape
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

import phonenumbers
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from hostline.resources import VenueCard
from hostline.server.access import Manager
from hostline.server.room_pass import browser_url
from hostline.support.errors import InvalidRequest
from hostline.support.settings import Settings

# The hash is of this version's file in the npm package, and holds for a copy at any other address too.
CLIENT_VERSION = "2.25.0"
CLIENT_URL = f"https://cdn.jsdelivr.net/npm/livekit-client@{CLIENT_VERSION}/dist/livekit-client.umd.js"
CLIENT_INTEGRITY = "sha384-eouj+XYEvNyK57uIXG6Mm8ezzAFObb0/f4uMNWsZdQT2cghns/Mvq7QWCnzv6T/B"

STATIC = Path(__file__).with_name("static")
# Spelled out because the system's own table can be wrong, and a browser refuses a module of another type.
MEDIA_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}
HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}

router = APIRouter(include_in_schema=False)


@router.get("/")
def call_page(manager: Manager, venue: str | None = None) -> Response:
    settings = manager.runtime.settings
    try:
        card, obstacle = manager.runtime.venue(venue), "" if settings.anonymous_calls_per_hour else "closed"
    except InvalidRequest:
        card, obstacle = None, "no_venue"
    card = card or VenueCard(id="", name="Front desk")
    fields = {
        "name": card.name,
        "venue": card.id,
        "currency": card.currency or "",
        "phone": card.phone or "",
        "phone_shown": _as_dialled_locally(card.phone) if card.phone else "",
        "obstacle": obstacle,
        "push_to_talk": "checked" if settings.push_to_talk else "",
        "client_url": _client_url(settings) or "",
        "client_integrity": CLIENT_INTEGRITY,
    }
    template = Template((STATIC / "call.html").read_text(encoding="utf-8"))
    html = template.substitute({name: escape(value) for name, value in fields.items()})
    status = 404 if obstacle == "no_venue" else 200
    return HTMLResponse(html, status, HEADERS | {"Content-Security-Policy": _policy(settings)})


@router.get("/static/{name}")
async def static_file(name: str, request: Request) -> Response:
    if not (media_type := MEDIA_TYPES.get(Path(name).suffix)):
        raise HTTPException(404, "Not Found")
    response = await StaticFiles(directory=STATIC, check_dir=False).get_response(name, request.scope)
    response.headers.update(HEADERS | {"Content-Type": media_type})
    return response


def _client_url(settings: Settings) -> str | None:
    return (settings.livekit_client_url or CLIENT_URL) if browser_url(settings) else None


def _policy(settings: Settings) -> str:
    scripts, connections = ["'self'"], ["'self'"]
    if (client := urlsplit(_client_url(settings) or "")).netloc:
        scripts.append(client._replace(query="", fragment="").geturl())
    if (server := urlsplit(browser_url(settings) or "")).netloc:
        # The client asks over HTTP why a socket was refused.
        secure = "s" if server.scheme in ("wss", "https") else ""
        connections += [f"ws{secure}://{server.netloc}", f"http{secure}://{server.netloc}"]
    return (
        f"default-src 'none'; script-src {' '.join(scripts)}; connect-src {' '.join(connections)}; "
        "style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )


def _as_dialled_locally(number: str) -> str:
    try:
        return phonenumbers.format_number(phonenumbers.parse(number), phonenumbers.PhoneNumberFormat.NATIONAL)
    except phonenumbers.NumberParseException:
        return number
