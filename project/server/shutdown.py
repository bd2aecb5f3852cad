"""Tells this process's long work to wind up. It polls, since django-q2 passes no signal on."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Each system has only some of them.
STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")

_requested = False
_suspending = False


def request() -> None:
    global _requested
    _requested = True


def requested() -> bool:
    return _requested or _suspending


def request_on_signals() -> None:
    for name, number in signal.Signals.__members__.items():
        # Under nohup, SIGHUP is meant to stay ignored.
        if name in STOP_SIGNALS and (name, signal.getsignal(number)) != ("SIGHUP", signal.SIG_IGN):
            signal.signal(number, lambda *_: request())


@contextmanager
def winding_up_on_suspend() -> Iterator[None]:
    """Ctrl-Z waits for the block to wind up. Asleep in a transaction, it would lock others out."""
    if sys.platform == "win32":  # It has no Ctrl-Z.
        yield
        return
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
