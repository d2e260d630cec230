"""How failures look over HTTP: a status, and `{"detail": ...}`."""

import logging
from typing import Any

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hostline.store import StoreError
from hostline.support.errors import AtCapacity, Conflict, InvalidRequest, NotFound, Overridable

MAX_BODY_BYTES = 256 * 1024
MAX_UPLOAD_BYTES = 10_000_000
UPLOADS = "/v1/owner/uploads/"
STATUSES = {NotFound: 404, Conflict: 409, InvalidRequest: 422, AtCapacity: 429, StoreError: 503}
logger = logging.getLogger(__name__)


class Refusal(BaseModel):
    detail: str | list[dict[str, Any]]


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "Refused. `detail` says why."},
    503: {"model": Refusal, "description": "The database is unavailable."},
}


def status_of(error: Exception) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 422)


def detail_of(error: Exception) -> str:
    if not isinstance(error, StoreError):
        return str(error)
    logger.warning("%s", error)  # It names the database's address, which is for the operator's log alone.
    return "The database is unavailable. Try again shortly."


def error_response(error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    status = status_of(error)
    return JSONResponse(
        {"detail": detail_of(error)} | ({"can_override": True} if isinstance(error, Overridable) else {}),
        status,
        {"Retry-After": "1"} if status in (429, 503) else None,
    )


async def on_hostline_error(_request: Request, error: Exception) -> JSONResponse:
    return error_response(error)


async def on_invalid_request(_request: Request, error: Exception) -> JSONResponse:
    """Unlike FastAPI's own handler it does not echo the input, which may not be encodable."""
    assert isinstance(error, RequestValidationError)
    problems = [
        {
            "loc": [_encodable(part) for part in problem["loc"]],
            "msg": _encodable(problem["msg"]),
            "type": problem["type"],
        }
        for problem in error.errors()[:20]
    ]
    return JSONResponse({"detail": problems}, 422)


def _encodable(part: object) -> object:
    return part.encode(errors="replace").decode() if isinstance(part, str) else part


async def upload(request: Request) -> bytes:
    """For a route under `UPLOADS` whose body is a file."""
    return await request.body()


class BodyLimit:
    """Refuses a large body from its declared length, or as soon as that much has arrived."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_upload = scope.get("path", "").startswith(UPLOADS)
        limit = MAX_UPLOAD_BYTES if is_upload else MAX_BODY_BYTES
        too_large = HTTPException(
            413, f"{'A file' if is_upload else 'A request body'} may hold at most {limit:,} bytes."
        )
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        if scope["type"] == "http" and int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
            await error_response(too_large)(scope, receive, send)
        else:
            await self._app(scope, counted, send)
