"""A submit to a real `serve`, idle and beside a fetch. `large_video` adds pages and writing."""

import itertools
import re
import time
from contextlib import contextmanager, suppress
from functools import partial

import urllib3
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from downloads import queue
from downloads.demo.standin import FakeVideo
from downloads.models import DownloadTask, Status
from downloads.models.conditions import Conditions
from downloads.queue import pauses, submit_file
from downloads.refusals import Refused
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import p95, processes, report_growth, timed
from tests.helpers import reloaded, submit_video, wait_until

VIDEO = FakeVideo("benchBusy01", 460_000)  # Its fetch outlasts the samples.
TARGETS = {"submit": 2, "another task's page": 1.5, "its own page": 1.5}
SAMPLES = 100
FEWEST_SAMPLES = 40  # A workbook may be written before all are taken.
THINKING_SECONDS = 0.03
CSRF_TOKEN = "x" * 32


class Visitor:
    def __init__(self, address, user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        session = client.cookies[settings.SESSION_COOKIE_NAME].value
        headers = {
            "Cookie": f"sessionid={session}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
        }
        self.http = urllib3.connection_from_url(address, headers=headers, retries=False)
        self.links = (f"youtu.be/visit{number:06}" for number in itertools.count())

    def submit(self):
        assert self.http.request("POST", "/", fields={"links": next(self.links)}).status == 302

    def look(self, task):
        page = self.http.request("GET", f"/tasks/{task.pk}/").data.decode()
        assert f'data-status="{task.status}"' in page or has_moved_on(task)


def has_moved_on(task):
    return reloaded(task).status != task.status


def timed_with_a_pause(action):
    seconds = timed(action)
    time.sleep(THINKING_SECONDS)
    return seconds


def run():
    user = User.objects.create_user("bench")
    with stand_in([VIDEO], latency=0) as api, visiting(user) as visitor:
        report_beside(api, fetches(user, VIDEO), lambda task: {"submit": visitor.submit})


def report_pages(api, video, small_task, large_task):
    user = large_task.user
    writing = (0, partial(submit_file, user, large_task, Conditions(format="xlsx")))
    with visiting(user) as visitor:

        def actions(task):
            return {
                "submit": visitor.submit,
                "another task's page": partial(visitor.look, small_task),
                "its own page": partial(visitor.look, task or large_task),
            }

        report_beside(api, fetches(user, video) | {"writing": writing}, actions)


def fetches(user, video):
    start = partial(submit_video, user, video.id, Conditions(), refresh=True)
    return {"fetching at 50 ms": (0.05, start), "fetching at 0 ms": (0, start)}


@contextmanager
def visiting(user):
    with processes(QUEUE_SLICE_SECONDS=3600) as started:
        server = started.start("serve", "--port", "0")
        yield Visitor(wait_until(lambda: re.search(r"http://\S+", server.output))[0], user)


def report_beside(api, loads, actions):
    """`actions` gives what to time by name, for the running task or for None."""
    measure_idle(actions)  # Warms the server up.
    for name, (latency, start) in loads.items():
        api.reset(latency)
        idle, busy = measure_idle(actions), measure_during(actions, start())
        for page in idle:
            what = f"{page} p95 while {name}, over idle"
            report_growth(what, idle[page], busy[page], at_most=TARGETS[page])


def measure_idle(actions):
    pauses.pause()
    figures = measure(actions(None))
    pauses.resume()
    return figures


def measure_during(actions, task):
    wait_until(lambda: reloaded(task).status == Status.DOING)
    running = reloaded(task)
    figures = measure(actions(running), running)
    with suppress(Refused):  # It has ended.
        queue.cancel(task)
    assert reloaded(task).status in (Status.CANCEL, Status.SUCCESS)
    wait_until(lambda: not reloaded(task).lease_until)
    return figures


def measure(actions, running=None):
    """The p95 of each action. What is submitted only waits: there is a pause, or no slot."""
    rounds = []
    while len(rounds) < SAMPLES:
        times = [timed_with_a_pause(action) for action in actions.values()]
        if running and has_moved_on(running):
            print(f"The export ended after {len(rounds)} rounds of requests.")
            break
        rounds.append(times)
    assert len(rounds) >= FEWEST_SAMPLES
    for task in DownloadTask.objects.filter(status=Status.WAITING):
        queue.cancel(task)
    return dict(zip(actions, map(p95, zip(*rounds, strict=True)), strict=True))
