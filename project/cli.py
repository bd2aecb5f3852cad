"""The entry point behind both `manage.py` and `threadsheet`."""

import os
import sys
from itertools import takewhile
from typing import Any

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line

from project import __version__
from project.environment import DEMO_VARIABLE
from project.server import startup


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    sys.excepthook = _report_all_but_ctrl_c
    arguments = sys.argv.copy()
    if arguments[1:] in (["--version"], ["version"]):
        print(f"Threadsheet {__version__} (Django {django.get_version()})")
        return
    # The demo has settings of its own, and they load before any command reads its options.
    if "--demo" in takewhile("--".__ne__, arguments):
        arguments.remove("--demo")
        os.environ[DEMO_VARIABLE] = "1"
    elif arguments[1:2] == ["start"] and _is_not_set_up():
        os.environ[DEMO_VARIABLE] = "1"
    try:
        startup.set_up_django()
    except ImproperlyConfigured as error:
        print(f"Bad settings: {error}", file=sys.stderr)
        sys.exit(2)
    execute_from_command_line(arguments)


def _is_not_set_up() -> bool:
    """A real site that is out of order says so itself, and never turns into the demo."""
    from project.server import fresh

    try:
        return not fresh.call("project.server.first_run.is_set_up")
    except CommandError:
        return False


def _report_all_but_ctrl_c(kind: type[BaseException], *details: Any) -> None:
    if kind is not KeyboardInterrupt:
        sys.__excepthook__(kind, *details)
