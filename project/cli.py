"""The entry point behind both `manage.py` and `threadsheet`."""

import gc
import io
import os
import sys
from itertools import takewhile

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from project import __version__


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # As standard error does, for a title that the console's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv.copy()
    if arguments[1:] in (["--version"], ["version"]):
        print(f"Threadsheet {__version__} (Django {django.get_version()})")
        return
    # The demo has settings of its own, and they load before any command reads its options.
    if "--demo" in takewhile("--".__ne__, arguments):
        arguments.remove("--demo")
        os.environ["THREADSHEET_DEMO"] = "1"
    try:
        set_up_django()
    except ImproperlyConfigured as error:
        print(f"Bad settings: {error}", file=sys.stderr)
        sys.exit(2)
    execute_from_command_line(arguments)


def set_up_django() -> None:
    """Also tunes Python for a fetch, in which every pause of the page chain's thread adds up."""
    gc.disable()
    django.setup()
    gc.freeze()  # What is loaded now lives for ever, so no collection need look at it.
    gc.set_threshold(20_000)
    gc.enable()
    sys.setswitchinterval(0.0005)
