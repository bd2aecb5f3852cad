"""Tells long work to wind up. django-q2 passes no signal to its workers, so they poll this."""

import mmap
import signal
from collections.abc import Iterator
from contextlib import contextmanager


def new_flag() -> mmap.mmap:
    """One byte that is shared with every process forked from here on."""
    return mmap.mmap(-1, 1)


_flag = new_flag()
_suspending = False


def use(flag: mmap.mmap) -> None:
    global _flag
    _flag = flag


def request() -> None:
    _flag[0] = True


def requested() -> bool:
    return bool(_flag[0]) or _suspending


def request_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, SIGHUP is meant to stay ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: request())


@contextmanager
def winding_up_on_suspend() -> Iterator[None]:
    """Ctrl-Z waits for the block to wind up. Asleep in a transaction, it would lock others out."""
    previous = signal.signal(signal.SIGTSTP, lambda *_: _set_suspending(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, previous)
        if _suspending:
            _set_suspending(False)
            signal.raise_signal(signal.SIGTSTP)


def _set_suspending(value: bool) -> None:
    global _suspending
    _suspending = value
