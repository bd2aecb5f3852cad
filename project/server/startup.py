"""Loads Django, in a command or in any process that it starts."""

import gc
import io
import sys

import django
from django.apps import apps


def set_up_django() -> None:
    """Load Django, and tune Python for a fetch, in which every pause of a thread adds up."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As standard error does, for a title that the console's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.disable()
    if not apps.ready:
        django.setup()
    gc.freeze()  # What is loaded now lives for ever, so no collection need look at it.
    gc.set_threshold(20_000)
    gc.enable()
    sys.setswitchinterval(0.0005)
