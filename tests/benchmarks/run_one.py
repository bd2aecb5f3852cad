"""Sets up the installation that the environment names, and runs one benchmark on it."""

import sys
from importlib import import_module

import django
from django.core.management import call_command

if __name__ == "__main__":
    django.setup()
    call_command("migrate", verbosity=0)
    import_module(f"tests.benchmarks.{sys.argv[1]}").run()
