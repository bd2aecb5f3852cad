"""Page tokens, and the traps that the real API sets with them."""

import struct
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from hashlib import shake_128
from typing import NamedTuple

from downloads.demo.standin.faults import RESPONSES, Fault
from downloads.demo.standin.messages import Rejection, Request, error_response

CURSOR = struct.Struct(">II")
SEAL_BYTES = 752  # real tokens pass 1,000 characters, and this length ends in "=="
REPEATED_ITEMS = 3


class TokenPlace(NamedTuple):
    offset: int
    page: int  # gives a new token even after a page with no items


class Window(NamedTuple):
    positions: range
    next_token: str
    size: int


class Pager(NamedTuple):
    """Cuts the page that one request asks for."""

    request: Request
    fault: Fault | None
    epoch: int

    def window(self, scope: str, total: int, *, default: int, most: int) -> Window:
        """A token works only for the list that `scope` names, and only in its own epoch."""
        size = self._size(default, most)
        start, page = self._read_token(scope)
        positions = self._positions(start, size, total)
        if self.fault in (Fault.EMPTY_PAGE, Fault.EMPTY_LIST):
            return Window(range(0), "", size)
        if self.fault is Fault.SELF_TOKEN:
            return Window(positions, self.request.token, size)
        following = TokenPlace(positions.stop, page + 1)
        token = self._token(scope, following) if following.offset < total else ""
        return Window(self._served(positions), "" if self.fault is Fault.CUT_PAGE else token, size)

    def _served(self, positions: range) -> range:
        if self.fault is Fault.LOST_PAGE:
            return range(0)
        if self.fault in (Fault.THINNED_PAGE, Fault.CUT_PAGE):
            return positions[: (len(positions) + 1) // 2]
        return positions[::-1] if self.fault is Fault.REVERSED_PAGE else positions

    def _positions(self, start: int, size: int, total: int) -> range:
        if self.fault is Fault.DUPLICATES:
            start = max(0, start - min(REPEATED_ITEMS, size - 1))
        elif self.fault is Fault.SHORT_PAGE:
            size = max(1, min(size, total - start) // 2)
        elif self.fault is Fault.GAP_PAGE:
            size = 0
        return range(start, min(start + size, total))

    def _size(self, default: int, most: int) -> int:
        asked = self.request.params.get("maxResults", str(default))
        if not asked.isdecimal() or int(asked) < 1:
            raise Rejection(error_response(400, "invalidParameter", "Not a valid maxResults."))
        return min(int(asked), most)

    def _read_token(self, scope: str) -> TokenPlace:
        if not self.request.token:
            return TokenPlace(0, 0)
        with suppress(ValueError, struct.error):
            cursor = TokenPlace(*CURSOR.unpack_from(urlsafe_b64decode(self.request.token)))
            if self._token(scope, cursor) == self.request.token:
                return cursor
        raise Rejection(RESPONSES[Fault.INVALID_TOKEN])

    def _token(self, scope: str, cursor: TokenPlace) -> str:
        seal = shake_128(f"{self.epoch}/{scope}/{cursor}".encode()).digest(SEAL_BYTES)
        return urlsafe_b64encode(CURSOR.pack(*cursor) + seal).decode()
