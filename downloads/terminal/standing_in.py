"""What a command does in place of a server that is not running."""

from contextlib import AbstractContextManager, nullcontext

from django.conf import settings

from downloads import queue
from downloads.housekeeping.cleanup import cleanup_files
from downloads.housekeeping.expiry import expire_tasks


def is_alone() -> bool:
    return not queue.peek().control.poller_is_alive


def keep_house_if_alone() -> None:
    """Nothing else would keep to the 30 days."""
    if is_alone():
        expire_tasks()
        cleanup_files()


def api() -> AbstractContextManager[object]:
    if not settings.DEMO:
        return nullcontext()
    from downloads.demo.timeline import stand_in

    return stand_in()
