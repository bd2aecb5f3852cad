"""Starts a fresh Python process, in the same way on every system."""

import ctypes
import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from multiprocessing.process import BaseProcess
from typing import Any


def spawn(target: Callable[..., None], *arguments: Any) -> BaseProcess:
    """Ctrl-C is for the command alone. Neither this process nor its children ever hear it."""
    process = multiprocessing.get_context("spawn").Process(target=target, args=arguments)
    # Another thread is a web server's, whose process is deaf already.
    with _deaf() if threading.current_thread() is threading.main_thread() else nullcontext():
        process.start()
    return process


@contextmanager
def _deaf() -> Iterator[None]:
    """A child inherits this, and so has it while it is still loading."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    else:
        previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)
