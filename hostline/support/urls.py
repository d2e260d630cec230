"""URLs as settings and session configs accept them."""

from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl, ValidationError


def _require_http(url: str) -> str:
    try:
        parsed = HttpUrl(url)
    except ValidationError:
        raise ValueError("expected an address that starts with http:// or https://") from None
    # The parsed form, so that whatever checks a host and whatever connects to it read the same one.
    return str(parsed)


HttpUrlText = Annotated[str, Field(max_length=2000), AfterValidator(_require_http)]
