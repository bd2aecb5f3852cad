"""The entry point behind both `manage.py` and `threadsheet`."""

import os
import sys
from itertools import takewhile

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    arguments = sys.argv.copy()
    # The demo has settings of its own, and they load before any command reads its options.
    if "--demo" in takewhile("--".__ne__, arguments):
        arguments.remove("--demo")
        os.environ["THREADSHEET_DEMO"] = "1"
    try:
        settings.INSTALLED_APPS  # noqa: B018
    except ImproperlyConfigured as error:
        print(f"Bad settings: {error}", file=sys.stderr)
        sys.exit(2)
    execute_from_command_line(arguments)
