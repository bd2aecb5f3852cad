"""What the videos of one slice have to share."""

import threading
from collections import Counter

from downloads.youtube.paging import LOOKAHEAD


class Lookahead:
    """Bounds the pages that are asked for and not yet stored, over all of a slice's videos.

    Those are what a kill makes the next slice pay for again.
    """

    def __init__(self) -> None:
        self._taken: Counter[object] = Counter()
        self._changed = threading.Condition()

    def take(self, taker: object, halted: threading.Event) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: halted.is_set() or self._taken.total() < LOOKAHEAD)
            if halted.is_set():
                return False
            self._taken[taker] += 1
            return True

    def give_back(self, taker: object, pages: int) -> None:
        """Give back at most the pages that the taker has, and wake any taker that was halted."""
        with self._changed:
            self._taken -= Counter({taker: pages})
            self._changed.notify_all()


class OneAtATime:
    """Lets one video at a time have requests under way, however many."""

    def __init__(self) -> None:
        self._inside: Counter[object] = Counter()
        self._changed = threading.Condition()

    def enter(self, video: object) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._inside.keys() <= {video})
            self._inside[video] += 1

    def leave(self, video: object) -> None:
        with self._changed:
            self._inside -= Counter([video])
            self._changed.notify_all()
