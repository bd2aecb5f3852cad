"""Which proxy a client goes through, and what its address holds."""

import re
import sys
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from ipaddress import ip_address
from typing import Self
from urllib import request
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from urllib3.util import parse_url

SCHEMES = ("http", "https", "socks5", "socks5h")
DIRECT = "direct"  # In place of an address, this asks for no proxy, whatever else names one.
SCHEME_AND_REST = re.compile(r"(?:([\w+.-]+)://)?(.*)", re.DOTALL)


class Origin(StrEnum):
    STORED = "the stored proxy"
    ENVIRONMENT = "the proxy in HTTPS_PROXY"
    SYSTEM = "the system's proxy"


@dataclass(frozen=True)
class Proxy:
    scheme: str
    address: str
    credentials: str = field(repr=False)
    origin: Origin

    @classmethod
    def parse(cls, setting: str, origin: Origin = Origin.STORED) -> Self:
        """Read `[scheme://][name:password@]host[:port]`. The password may hold any character."""
        scheme, rest = SCHEME_AND_REST.findall(setting.strip())[0]
        credentials, _, address = rest.rpartition("@")
        return cls(scheme.lower() or "http", address, credentials, origin)

    def __str__(self) -> str:
        """An address that cannot be read is left out, since a password may have slipped into it."""
        return f"{self.origin} ({self.url})" if self.is_usable else self.origin

    @property
    def url(self) -> str:
        """It lacks the credentials, so that no message can repeat them."""
        return f"{self.scheme}://{self.address}"

    @property
    def is_usable(self) -> bool:
        try:
            return self.scheme in SCHEMES and bool(parse_url(self.url).host)
        except ValueError:
            return False

    @property
    def name(self) -> str:
        return unquote(self.credentials.partition(":")[0])

    @property
    def password(self) -> str:
        return unquote(self.credentials.partition(":")[2])

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": f"Basic {self._token}"} if self.credentials else {}

    @property
    def secrets(self) -> list[str]:
        return [self._token, self.credentials, self.credentials.partition(":")[2], self.password]

    @property
    def _token(self) -> str:
        return b64encode(unquote_to_bytes(self.credentials)).decode()


def in_force(url: str, stored: str = "", environment: str = "") -> Proxy | None:
    """Choose the proxy for that URL: the stored one, the environment's, or else the system's."""
    if is_loopback(url):
        return None
    if setting := stored or environment:
        origin = Origin.STORED if stored else Origin.ENVIRONMENT
        return None if setting.lower() == DIRECT else Proxy.parse(setting, origin)
    return _of_the_system(url)


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _of_the_system(url: str) -> Proxy | None:
    named, is_bypassed = _system_settings()
    target = urlsplit(url)
    kind = target.scheme if target.scheme in named else "socks"
    if kind not in named or is_bypassed(target.hostname or ""):
        return None
    proxy = Proxy.parse(named[kind], Origin.SYSTEM)
    # Python spells SOCKS as socks:// or socks4:// on Windows, and as http:// on macOS. Neither
    # setting has a version, and socks5h is the one that works where DNS gives false answers.
    is_socks = kind == "socks" or proxy.scheme.startswith("socks")
    return replace(proxy, scheme="socks5h") if is_socks else proxy


def _system_settings() -> tuple[dict[str, str], Callable[[str], bool]]:
    """Python's plain `getproxies` ignores the system once any variable such as NO_PROXY is set."""
    if sys.platform == "win32":
        return request.getproxies_registry(), request.proxy_bypass_registry
    if sys.platform == "darwin":
        return request.getproxies_macosx_sysconf(), request.proxy_bypass_macosx_sysconf
    return {}, lambda host: False
