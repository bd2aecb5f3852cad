"""What a command does in place of a server that is not running."""

from contextlib import AbstractContextManager, nullcontext

from django.conf import settings

from downloads import queue
from downloads.housekeeping.cleanup import cleanup_files
from downloads.housekeeping.expiry import expire_tasks


def has_no_worker() -> bool:
    return not queue.peek().control.poller_is_alive


def clean_up_if_no_worker() -> None:
    """Without a worker, nothing else would delete API data after 30 days."""
    if has_no_worker():
        expire_tasks()
        cleanup_files()


def demo_api() -> AbstractContextManager[object]:
    if not settings.DEMO:
        return nullcontext()
    from downloads.demo.timeline import stand_in

    return stand_in()
