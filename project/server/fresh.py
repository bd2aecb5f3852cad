"""Calls a function in a new process, because Django loads its settings only once.

This is how the demo deals with the real site, whose data and secrets it never opens itself.
"""

import multiprocessing
import os
import pickle
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import Error

from project.environment import DEMO_VARIABLE
from project.server import startup


def call(function: str, *arguments: Any, demo: bool = False) -> Any:
    """Raise CommandError if its settings or its database are unusable."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    packed = pickle.dumps(arguments)  # Their classes can be imported only once Django is set up.
    process = context.Process(target=_answer, args=(theirs, function, packed, demo))
    with ours:
        with theirs:
            process.start()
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
        pipe.send((resolve_name(function)(*pickle.loads(packed)), ""))
    except (CommandError, Error, ImproperlyConfigured) as error:
        pipe.send((None, str(error) or repr(error)))
