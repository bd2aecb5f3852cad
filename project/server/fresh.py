"""Calls a function in a new process, because Django loads its settings only once.

This is how the demo deals with the real site, whose data and secrets it never opens itself.
"""

import multiprocessing
import os
import pickle
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import Error

from project.environment import DEMO_VARIABLE
from project.server import startup
from project.server.spawning import spawn


def call(function: str, *arguments: Any, demo: bool = False) -> Any:
    """Raise CommandError if its settings or its database are unusable."""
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
