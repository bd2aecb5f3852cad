"""Feeds the progress bar from the database, so that it also follows what a worker is fetching."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, repeat

from django.db import Error, connection

from downloads import queue
from downloads.models import DownloadTask
from downloads.terminal import events
from threadsheet import bar

# Looking four times a second slows a long export by a tenth.
FIRST_WAITS, LATER_WAIT = [0.25] * 12, 1


@contextmanager
def progress_bar(download: DownloadTask) -> Iterator[None]:
    if not (bar.is_watched() or events.are_wanted()):
        yield
        return
    done = threading.Event()
    drawer = threading.Thread(target=_draw, args=(download, done), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        done.set()
        drawer.join()


def _draw(download: DownloadTask, done: threading.Event) -> None:
    with nullcontext(events.send_progress) if events.are_wanted() else bar.progress_bar() as show:
        waits = chain(FIRST_WAITS, repeat(LATER_WAIT))
        while not done.wait(next(waits)):
            with suppress(Error, DownloadTask.DoesNotExist):
                show(queue.activity_of(DownloadTask.objects.get(pk=download.pk))._asdict())
    connection.close()
