"""Sets up the installation that the environment names, and runs one benchmark on it."""

import sys
from importlib import import_module

from django.core.management import call_command

from project.server.startup import set_up_django

if __name__ == "__main__":
    set_up_django()
    call_command("migrate", verbosity=0)
    import_module(f"tests.benchmarks.{sys.argv[1]}").run()
