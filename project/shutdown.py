"""Tells long work to wind up. django-q2 passes no signal to its workers, so they poll this."""

import mmap
import signal


def new_flag() -> mmap.mmap:
    """One byte that is shared with every process forked from here on."""
    return mmap.mmap(-1, 1)


_flag = new_flag()


def use(flag: mmap.mmap) -> None:
    global _flag
    _flag = flag


def request() -> None:
    _flag[0] = True


def requested() -> bool:
    return bool(_flag[0])


def request_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, SIGHUP is meant to stay ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: request())
