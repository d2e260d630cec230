"""A tool that calls an HTTP endpoint."""

import re
import string
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any
from urllib.parse import quote, urlencode

import aiohttp
from livekit.agents import RunContext, ToolError
from yarl import URL

from hostline.support.errors import HostlineError
from hostline.support.tool_declarations import MAX_OUTPUT_BYTES, PLACEHOLDER, HttpDeclaration, as_text, expand
from hostline.toolkit.results import failure, result_text
from hostline.toolkit.schema import SchemaTool, checked_tool

WITHOUT_BODY = ("GET", "DELETE")
PLAIN_IN_HEADERS = " " + string.punctuation.replace("%", "")
PLAIN_IN_URLS = "%/:?&=@!$'()*+,;[]{}"


def http_tool(
    name: str,
    description: str,
    parameters: Mapping[str, Any],
    url: str,
    *,
    method: str = "POST",
    headers: Mapping[str, str] | None = None,
    max_output_bytes: int = MAX_OUTPUT_BYTES,
    examples: Sequence[str] = (),
    ask: Mapping[str, str] | None = None,
    progress: str | None = None,
    timeout_s: float | None = None,
) -> SchemaTool:
    common = {"name": name, "description": description, "parameters": parameters, "examples": examples}
    limits = {"progress": progress, "timeout_s": timeout_s, "max_output_bytes": max_output_bytes}
    request = {"url": url, "method": method, "headers": headers or {}, "ask": ask or {}}
    return tool_for_endpoint(HttpDeclaration.model_validate(common | limits | request))


def tool_for_endpoint(
    declared: HttpDeclaration, http: aiohttp.ClientSession | None = None, *, hide_keys: bool = False
) -> SchemaTool:
    async def call(_context: RunContext[Any], arguments: dict[str, Any]) -> str:
        try:
            async with nullcontext(http) if http else aiohttp.ClientSession(trust_env=True) as client:
                status, body = await _request(client, declared, arguments)
        except HostlineError as error:
            raise ToolError(f"{declared.name} is not set up. {error}") from None
        except (aiohttp.ClientError, ValueError):
            # aiohttp's own errors carry the request's headers.
            raise ToolError(f"{declared.name} got no answer from its service. Tell the caller.") from None
        if status >= 300:
            raise failure(f"{declared.name} got HTTP {status}", body.decode(errors="replace"), declared.headers)
        return result_text(body, declared.max_output_bytes, declared.headers if hide_keys else None)

    return checked_tool(declared, call)


async def _request(
    client: aiohttp.ClientSession, declared: HttpDeclaration, arguments: dict[str, Any]
) -> tuple[int, bytes]:
    templates = " ".join([declared.url, *(value.get_secret_value() for value in declared.headers.values())])
    rest = {name: value for name, value in arguments.items() if name not in PLACEHOLDER.findall(templates)}
    in_query = declared.method in WITHOUT_BODY
    async with client.request(
        declared.method,
        _address(declared.url, arguments, rest if in_query else {}),
        headers=expand(declared.headers, lambda name: quote(as_text(arguments[name]), safe=PLAIN_IN_HEADERS)),
        json=None if in_query else rest,
        allow_redirects=False,
    ) as response:
        # An error is read further than it is shown, so that a key in it is whole when it is blanked out.
        limit = declared.max_output_bytes if response.status < 300 else MAX_OUTPUT_BYTES
        body = b""
        while len(body) <= limit and (chunk := await response.content.read(limit + 1 - len(body))):
            body += chunk
        return response.status, body


def _address(template: str, arguments: Mapping[str, Any], query: Mapping[str, Any]) -> URL:
    def fill(match: re.Match[str]) -> str:
        text = as_text(arguments[match[1]])
        in_path = "?" not in match.string[: match.start()]
        # Servers resolve dot segments even when they are escaped, and some do so after unescaping a slash.
        if in_path and (not text or {".", ".."} & set(re.split(r"[/\\]", text))):
            raise ToolError(f"Nothing was done. {match[1]} cannot be empty, or a path with . or .. in it.")
        return quote(text, safe="")

    address = PLACEHOLDER.sub(fill, quote(template.partition("#")[0], safe=PLAIN_IN_URLS))
    pairs = [
        (name, as_text(each))
        for name, value in query.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    ]
    if pairs:
        address += ("&" if "?" in address else "?") + urlencode(pairs, quote_via=quote)
    return URL(address, encoded=True)
