"""SQLite's log during a fetch, while people or another program read without a break."""

import re
import signal
import statistics
import threading
import time
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import pairwise

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction

from downloads.demo.standin import FakeVideo
from downloads.models import Status
from downloads.models.conditions import Conditions
from downloads.slices import storing
from project.database import write_ahead_log
from tests.benchmarks.api import stand_in
from tests.benchmarks.busy_site import Visitor
from tests.benchmarks.measuring import p95, processes, report, run_export, timed
from tests.disk import overlapping_readers
from tests.downloads.comments.pages import stored_task
from tests.helpers import reloaded, submit_video, wait_until

SEARCHED = FakeVideo("benchSearch", 150_000)
FETCHED = FakeVideo("benchMedium", 46_000)
SEARCHERS = 3
LATENCY = 0.05


def run():
    if connection.vendor != "sqlite":
        print("Only SQLite has this log.")
        return
    searched = stored(SEARCHED)
    with stand_in([FETCHED], LATENCY) as api:
        export_beside(api, "no reader", nullcontext())
        export_beside(api, "another program's reads", overlapping_readers(seconds=2))
        serve_beside_searches(api, searched)


def export_beside(api, name, readers):
    with readers, watching_the_fetch(api, f"export beside {name}"):
        run_export(FETCHED, settings.DATA_DIR / "export.csv", "--fresh")


def serve_beside_searches(api, searched):
    with processes(QUEUE_SLICE_SECONDS=3600) as started:
        server = started.start("serve", "--port", "0")
        address = wait_until(lambda: re.search(r"http://\S+", server.output))[0]
        searches = [
            partial(search, Visitor(address, searched.user), searched) for _ in range(SEARCHERS)
        ]
        api.reset(LATENCY)
        task = submit_video(searched.user, FETCHED.id, Conditions(format="csv"), refresh=True)
        wait_until(lambda: reloaded(task).status == Status.DOING)
        with (
            repeating(searches, pause=0) as search_times,
            repeating([Visitor(address, searched.user).submit], pause=1) as submit_times,
            watching_the_fetch(api, "serve beside searches"),
        ):
            wait_until(lambda: reloaded(task).snapshot.finished_at, 900)
        assert reloaded(task).snapshot.row_count == FETCHED.comment_count
        connection.close()
        server.send(signal.SIGTERM)
        assert server.wait() == 0
    report("  search, median seconds", statistics.median(search_times))
    report("  search, slowest seconds", max(search_times))
    report("  submit, p95 ms", p95(submit_times) * 1000)
    report("  log after the stop, MB", log_megabytes())


@contextmanager
def watching_the_fetch(api, name):
    sizes = []
    with repeating([lambda: sizes.append(log_megabytes())], pause=0.05):
        yield
    requests = sorted(api.reset(LATENCY))
    pauses = [later - earlier for earlier, later in pairwise(requests) if later - earlier > 1]
    report(f"{name}: largest log, MB", max(sizes), at_most=150)
    report("  fetch, seconds", requests[-1] - requests[0])
    report("  of which in pauses of over a second", sum(pauses))


def log_megabytes():
    return write_ahead_log.size() / write_ahead_log.MEGABYTE


def stored(video):
    task = stored_task(User.objects.create_user("bench"))
    with transaction.atomic():
        storing.add(storing.pack(task.snapshot, video.truth()))
        task.snapshot.save()
    connection.close()  # The last connection to close takes the log with it.
    return task


def search(visitor, task):
    page = visitor.http.request("GET", f"/tasks/{task.pk}/?q=the")
    assert b"comments match" in page.data


@contextmanager
def repeating(actions, pause):
    """Each action over and over, in a thread of its own. Gives the list of their times."""
    times, over = [], threading.Event()

    def repeat(action):
        while not over.is_set():
            times.append(timed(action))
            time.sleep(pause)

    threads = [threading.Thread(target=repeat, args=[action]) for action in actions]
    for thread in threads:
        thread.start()
    try:
        yield times
        assert all(thread.is_alive() for thread in threads), "an action failed"
    finally:
        over.set()
        for thread in threads:
            thread.join()
