"""Whether to go through a proxy, and how to sign in to it."""

from base64 import b64encode
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes, urlsplit


class Proxy(NamedTuple):
    url: str  # without the credentials, so that no message can repeat them
    credentials: str

    @classmethod
    def parse(cls, setting: str) -> "Proxy":
        """Read `[scheme://][user:password@]host[:port]`."""
        scheme, _, rest = setting.strip().rpartition("://")
        credentials, _, address = rest.rpartition("@")
        return cls(f"{scheme or 'http'}://{address}", credentials)

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": f"Basic {self._token}"} if self.credentials else {}

    @property
    def secrets(self) -> list[str]:
        password = self.credentials.partition(":")[2]
        return [self._token, self.credentials, password, unquote(password)]

    @property
    def _token(self) -> str:
        return b64encode(unquote_to_bytes(self.credentials)).decode()


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
