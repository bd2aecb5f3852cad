"""The submit and task pages of a real `serve`, idle and during a large export."""

import itertools
import re
import time
from contextlib import suppress
from functools import partial

import urllib3
from django.conf import settings
from django.test import Client

from downloads import queue
from downloads.models import DownloadTask, Status
from downloads.models.conditions import Conditions
from downloads.queue import pauses, submit_file
from downloads.refusals import Refused
from tests.benchmarks.measuring import p95, processes, report_growth, timed
from tests.helpers import reloaded, submit_video, wait_until

PAGES = ["submit", "another task's page", "its own page"]
SAMPLES = 100
FEWEST_SAMPLES = 40  # A workbook may be written before all are taken.
THINKING_SECONDS = 0.03
CSRF_TOKEN = "x" * 32


class Visitor:
    def __init__(self, address, task):
        client = Client()
        client.force_login(task.user, backend="django.contrib.auth.backends.ModelBackend")
        session = client.cookies[settings.SESSION_COOKIE_NAME].value
        headers = {
            "Cookie": f"sessionid={session}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
        }
        self.http = urllib3.connection_from_url(address, headers=headers, retries=False)
        self.task = task
        self.links = (f"youtu.be/visit{number:06}" for number in itertools.count())

    def submit(self):
        assert self.http.request("POST", "/", fields={"links": next(self.links)}).status == 302

    def look(self, task):
        page = self.http.request("GET", f"/tasks/{task.pk}/").data.decode()
        assert f'data-status="{task.status}"' in page or has_moved_on(task)

    def measure(self, large_task):
        """The p95 of each of PAGES. What it submits only waits: there is a pause, or no slot."""
        looks = [partial(self.look, task) for task in (self.task, large_task)]
        rounds = []
        while len(rounds) < SAMPLES:
            times = [timed_with_a_pause(action) for action in (self.submit, *looks)]
            if has_moved_on(large_task):
                print(f"The export ended after {len(rounds)} rounds of requests.")
                break
            rounds.append(times)
        assert len(rounds) >= FEWEST_SAMPLES
        for task in DownloadTask.objects.filter(status=Status.WAITING):
            queue.cancel(task)
        return [p95(series) for series in zip(*rounds, strict=True)]


def has_moved_on(task):
    return reloaded(task).status != task.status


def timed_with_a_pause(action):
    seconds = timed(action)
    time.sleep(THINKING_SECONDS)
    return seconds


def report_pages(api, video, small_task, large_task):
    user = large_task.user
    loads = {
        "fetching at 50 ms": (
            0.05,
            lambda: submit_video(user, video.id, Conditions(), refresh=True),
        ),
        "fetching at 0 ms": (0, lambda: submit_video(user, video.id, Conditions(), refresh=True)),
        "writing": (0, lambda: submit_file(user, large_task, Conditions(format="xlsx"))),
    }
    with processes(QUEUE_SLICE_SECONDS=3600) as started:
        server = started.start("serve", "--port", "0")
        visitor = Visitor(
            wait_until(lambda: re.search(r"http://\S+", server.output))[0], small_task
        )
        measure_idle(visitor, large_task)  # Warms the server up.
        for name, (latency, start) in loads.items():
            api.reset(latency)
            idle, busy = measure_idle(visitor, large_task), measure_during(visitor, start())
            for page, *figures in zip(PAGES, idle, busy, strict=True):
                report_growth(f"{page} p95 while {name}, over idle", *figures, at_most=1.5)


def measure_idle(visitor, finished_task):
    pauses.pause()
    figures = visitor.measure(finished_task)
    pauses.resume()
    return figures


def measure_during(visitor, task):
    wait_until(lambda: reloaded(task).status == Status.DOING)
    figures = visitor.measure(reloaded(task))
    with suppress(Refused):  # It has ended.
        queue.cancel(task)
    assert reloaded(task).status in (Status.CANCEL, Status.SUCCESS)
    wait_until(lambda: not reloaded(task).lease_until)
    return figures
