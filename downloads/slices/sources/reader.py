"""What every reader does: one call at a time, until it can say which videos its link names."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from downloads import queue
from downloads.links import Link
from downloads.reasons import Reason
from downloads.slices.api_use import ApiUse
from downloads.youtube.errors import TokenRefused, Transient, Unavailable, Unexpected, Unreachable


class Listed(NamedTuple):
    times: dict[str, float]  # When each video was published, in the list's order.
    gap: str = ""  # A Reason, if the list was not read to its end.


class Reader(ABC):
    """Its calls go through `use`, which counts what they cost."""

    title = ""  # If a call has brought the list's title along.
    lacks_title = False  # The list exists, and its title would take a call of its own.
    is_too_long = False

    def __init__(self, link: Link, use: ApiUse) -> None:
        self.link, self.use = link, use
        self.batch = use.lease.task
        self.scope = self.batch.video_scope

    def read(self) -> Listed | None:
        """Make the next call. Return None while there is more to read."""
        try:
            return self._read()
        except Unavailable as error:
            return self._meet(error)
        except TokenRefused:
            return self._read_again()
        except (Transient, Unexpected) as error:
            # One list must not cost the batch the others, once it has had its tries.
            has_tries_left = isinstance(error, Transient) and not queue.is_last_attempt(self.batch)
            if has_tries_left or isinstance(error, Unreachable):
                raise
            return self._end(Reason.LIST_CUT)

    @property
    def certain(self) -> list[str]:
        """Return the videos that its list will begin with, whatever else it reads."""
        return []

    @property
    @abstractmethod
    def place(self) -> dict[str, Any]:
        """Return the JSON from which another reader can go on."""

    @abstractmethod
    def _read(self) -> Listed | None: ...

    @abstractmethod
    def _read_again(self) -> Listed | None: ...

    @abstractmethod
    def _end(self, gap: str = "") -> Listed | None: ...

    def _meet(self, refusal: Unavailable) -> Listed | None:
        return self._end(refusal.code)
