"""Page tokens, as long and as opaque as the real API's."""

import struct
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from hashlib import shake_128
from typing import NamedTuple

from downloads.demo.standin.messages import INVALID_TOKEN, Rejection, Request, error_response

CURSOR = struct.Struct(">II")
SEAL_BYTES = 752  # real tokens pass 1,000 characters, and this length ends in "=="


class TokenPlace(NamedTuple):
    offset: int
    page: int  # gives a new token even after a page with no items


class Window(NamedTuple):
    positions: range
    next_token: str
    size: int


class Pager:
    """Cuts the page that one request asks for."""

    def __init__(self, request: Request) -> None:
        self.request = request

    def window(self, scope: str, total: int, *, default: int, most: int) -> Window:
        """A token works only for the list that `scope` names."""
        size = self._size(default, most)
        start, page = self._read_token(scope)
        positions = self._positions(start, size, total)
        following = TokenPlace(positions.stop, page + 1)
        token = self._token(scope, following) if following.offset < total else ""
        return Window(positions, token, size)

    def page_number(self) -> int:
        """Count from 0. `window` is what checks the token."""
        return self._unsealed().page

    def _positions(self, start: int, size: int, total: int) -> range:
        return range(start, min(start + size, total))

    def _size(self, default: int, most: int) -> int:
        asked = self.request.params.get("maxResults", str(default))
        if not asked.isdecimal() or int(asked) < 1:
            raise Rejection(error_response(400, "invalidParameter", "Not a valid maxResults."))
        return min(int(asked), most)

    def _read_token(self, scope: str) -> TokenPlace:
        cursor = self._unsealed()
        if self.request.token not in ("", self._token(scope, cursor)):
            raise Rejection(INVALID_TOKEN)
        return cursor

    def _unsealed(self) -> TokenPlace:
        with suppress(ValueError, struct.error):
            return TokenPlace(*CURSOR.unpack_from(urlsafe_b64decode(self.request.token)))
        return TokenPlace(0, 0)

    def _token(self, scope: str, cursor: TokenPlace) -> str:
        seal = shake_128(f"{scope}/{cursor}".encode()).digest(SEAL_BYTES)
        return urlsafe_b64encode(CURSOR.pack(*cursor) + seal).decode()
