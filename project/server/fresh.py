"""Starts a fresh Python process, in the same way on every system, or calls a function in one.

Django loads its settings only once. So this is how the demo deals with the real site, whose data
and secrets it never opens itself.
"""

import ctypes
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pkgutil import resolve_name
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import Error

from project.environment import DEMO_VARIABLE
from project.server import startup


def call(function: str, *arguments: Any, demo: bool = False) -> Any:
    """Raise CommandError if the new process's settings or database are unusable."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    packed = pickle.dumps(arguments)  # Their classes can be imported only once Django is set up.
    with ours:
        with theirs:
            process = spawn(_answer, theirs, function, packed, demo)
        try:
            result, trouble = ours.recv()
        except EOFError:
            result, trouble = None, "A process ended without an answer. The log may say why."
        process.join()
    if trouble:
        raise CommandError(trouble)
    return result


def _answer(pipe: Connection, function: str, packed: bytes, demo: bool) -> None:
    os.environ[DEMO_VARIABLE] = str(demo)
    try:
        startup.set_up_django()
        answer = resolve_name(function)(*pickle.loads(packed)), ""
    except (CommandError, Error, ImproperlyConfigured) as error:
        answer = None, str(error) or repr(error)
    with suppress(BrokenPipeError):  # Ctrl-C has ended the caller's wait.
        pipe.send(answer)


def spawn(target: Callable[..., None], *arguments: Any) -> BaseProcess:
    """Start a process that ignores Ctrl-C, as its children do. Only the command hears it."""
    process = multiprocessing.get_context("spawn").Process(target=target, args=arguments)
    # Another thread is a web server's, whose process ignores it already.
    with (
        _ignoring_ctrl_c()
        if threading.current_thread() is threading.main_thread()
        else nullcontext()
    ):
        process.start()
    return process


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A child inherits the ignored signal, and so is safe while it is still loading."""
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
