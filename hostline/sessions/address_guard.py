"""Keeps URLs that came through the API away from private networks."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp import ClientSession, DummyCookieJar, TCPConnector
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.resolver import ThreadedResolver
from yarl import URL

from hostline.support.clock import within
from hostline.support.errors import InvalidRequest

LOOKUP_TIMEOUT_S = 2
NAT64 = ip_network("64:ff9b::/96")


class PrivateAddress(InvalidRequest):
    def __init__(self, host: str) -> None:
        super().__init__(f"{host} is a private address. To allow it, add it to HOSTLINE_ALLOW_HOSTS.")


class AddressGuard(AbstractResolver):
    """As a connector's resolver it checks the very addresses connected to, so DNS cannot change in between."""

    def __init__(self, allowed_hosts: Iterable[str]) -> None:
        self._allowed = {host.lower().strip("[]") for host in allowed_hosts}
        self.lookup: AbstractResolver | None = None

    async def check(self, url: str) -> None:
        """Refuses a URL that is private now. A name that does not resolve yet is checked when it is used."""
        if host := self.check_literal(url):
            with suppress(OSError, UnicodeError):  # TimeoutError is an OSError.
                await within(self.resolve(host, family=socket.AF_UNSPEC), LOOKUP_TIMEOUT_S)

    def client(self) -> ClientSession:
        """It takes no proxy from the environment, since a proxy would resolve names itself."""
        return ClientSession(connector=TCPConnector(resolver=self), cookie_jar=DummyCookieJar())

    def check_literal(self, url: str) -> str | None:
        """aiohttp does not resolve a numeric host, so it is checked here. Returns a host that is a name."""
        try:
            host = URL(url).raw_host or ""
        except ValueError as error:
            raise InvalidRequest("That address is not a usable URL.") from error
        try:
            address = ip_address(host)
        except ValueError:
            return host
        self._require_public(host, address)
        return None

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await (self.lookup or ThreadedResolver()).resolve(host, port, family)
        for result in found:
            self._require_public(host, ip_address(result["host"]))
        return found

    async def close(self) -> None:
        """The resolver holds nothing open."""

    def _require_public(self, host: str, address: IPv4Address | IPv6Address) -> None:
        if host.lower() not in self._allowed and not _is_public(address):
            raise PrivateAddress(host)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else None
        if embedded := address.ipv4_mapped or address.sixtofour or translated:
            return _is_public(embedded)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)
