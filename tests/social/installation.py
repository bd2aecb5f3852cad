"""A throwaway installation with a real worker, for the stress run and the timings."""

import os
import tempfile
from contextlib import ExitStack, contextmanager

import django
from django.core.management import call_command

from tests import servers
from tests.faults.processes import Processes

PAIRS = ("servers", "embedded")


@contextmanager
def installation(pair, api_url="http://127.0.0.1:0"):
    """Sets Django up, so import models afterwards. Gives the Redis server, if there is one."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="threadsheet-cache-"))
        database = stack.enter_context(servers.MySQL()) if pair == "servers" else None
        redis = stack.enter_context(servers.Redis()) if pair == "servers" else None
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "project.settings",
            "ENV_FILE": os.devnull,
            "DATA_DIR": folder,
            "DATABASE_URL": database.url if database else "",
            "REDIS_URL": redis.url if redis else "",
            "THREADSHEET_DEMO": "",
            "YOUTUBE_API_KEY": "key-for-tests",
            "YOUTUBE_API_URL": api_url,
        }
        django.setup()
        call_command("migrate", verbosity=0)
        _start_worker(stack.enter_context(Processes(folder, YOUTUBE_API_URL=api_url)))
        yield redis


def _start_worker(processes):
    from tests.faults.steps import start_worker

    start_worker(processes)
