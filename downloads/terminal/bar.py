"""The progress bar. It reads the database, so it also follows what a worker is fetching."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection

from downloads import queue
from downloads.models import DownloadTask, Status
from downloads.terminal.reports import counted

REFRESH_SECONDS = 0.25


@contextmanager
def progress_bar(download: DownloadTask) -> Iterator[None]:
    if not sys.stderr.isatty():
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
    # Imported here: a command without a terminal should not pay for loading rich.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[rows]}"))
    with Progress(
        *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        row = bar.add_task("Starting", total=None, rows="")
        while not done.wait(REFRESH_SECONDS):
            with suppress(Error, DownloadTask.DoesNotExist):
                current = DownloadTask.objects.get(pk=download.pk)
                state = queue.progress_of(current)
                bar.update(row, description=_activity(current, state))
                if (estimate := state.estimate) and estimate.rows:
                    bar.update(row, completed=estimate.rows, total=estimate.expected_rows)
                    bar.update(row, rows=counted(estimate.rows, "comment"))
    connection.close()


def _activity(download: DownloadTask, state: queue.Progress) -> str:
    if state.pause:
        return "Paused"
    if state.ahead:
        return f"Waiting behind {state.ahead}"
    if download.is_batch and download.needs_api:
        return "Finding videos"
    return "Writing" if download.status == Status.DOING and not download.needs_api else "Fetching"
