"""A batch of 5,000 videos on a real `serve`: its page, and others' waits while it is handled."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from django.contrib.auth.models import User

from downloads.demo.standin import FakeVideo
from downloads.models import UNFINISHED, Status
from tests.benchmarks.api import stand_in
from tests.benchmarks.busy_site import THINKING_SECONDS, Visitor
from tests.benchmarks.measuring import medians, processes, report, timed
from tests.helpers import all_batches, exported, reloaded, wait_until

VIDEOS = [FakeVideo(f"benchB{n:05}", 10) for n in range(5000)]


def run():
    with stand_in(VIDEOS, latency=0.05) as api:
        owner, other = (exported(User.objects.create_superuser(name), VIDEOS[0]) for name in "ab")
        with processes() as started:
            server = started.start("serve", "--port", "0")
            address = wait_until(lambda: re.search(r"http://\S+", server.output))[0]
            person, visitor = Visitor(address, owner.user), Visitor(address, other.user)
            visitor.submit(), visitor.look(other)  # Warms the server up.
            for step in (submit, look, cancel, retry, cancel_as_staff, delete):
                report_waits(step, person, visitor, other)
            report_page(api, person)


def submit(person):
    post(person, "/", links="\n".join(f"youtu.be/{each.id}" for each in VIDEOS))
    wait_until(lambda: all_batches().get().expanded, 120)
    assert all_batches().get().tasks.count() == len(VIDEOS)


def look(person):
    page = person.http.request("GET", all_batches().get().get_absolute_url()).data.decode()
    assert f"/ {len(VIDEOS):,}" in page


def cancel(person):
    post(person, f"{all_batches().get().get_absolute_url()}cancel/")
    assert all_batches().get().tasks.filter(status=Status.CANCEL).count() > len(VIDEOS) * 0.8


def retry(person):
    post(person, f"{all_batches().get().get_absolute_url()}retry/")
    assert not all_batches().get().tasks.filter(status=Status.CANCEL).exists()


def cancel_as_staff(person):
    """The admin's action on all of the batch's tasks."""
    everything = {"action": "cancel", "select_across": 1, "_selected_action": 1}
    post(person, f"/admin/downloads/downloadtask/?batch={all_batches().get().pk}", **everything)
    assert not all_batches().get().tasks.filter(status__in=UNFINISHED).exists()


def delete(person):
    post(person, f"{all_batches().get().get_absolute_url()}delete/")
    assert not all_batches().exists()


def post(person, path, **fields):
    assert person.http.request("POST", path, fields=fields, timeout=600).status == 302


def report_page(api, person):
    submit(person)
    batch = all_batches().get()
    fetched = batch.tasks.filter(status=Status.SUCCESS)
    wait_until(lambda: fetched.count() >= len(VIDEOS) / 2, 600)
    [seconds] = medians(lambda: look(person), runs=7)
    assert fetched.count() < len(VIDEOS)
    report("the page while half of the videos are fetched, seconds", seconds, at_most=0.5)
    api.reset(latency=0)
    wait_until(lambda: reloaded(batch).status == Status.SUCCESS, 600)
    [seconds] = medians(lambda: look(person), runs=7)
    detail = f"{reloaded(batch).row_count:,} rows"
    report("the page once it has finished, seconds", seconds, at_most=0.5, detail=detail)


def report_waits(step, person, visitor, task):
    over, waits = Event(), []

    def visit():
        while not over.is_set() or not waits:
            waits.extend([timed(visitor.submit), timed(lambda: visitor.look(task))])
            time.sleep(THINKING_SECONDS)

    with ThreadPoolExecutor() as pool:
        visiting = pool.submit(visit)
        try:
            seconds = timed(lambda: step(person))
        finally:
            over.set()
        visiting.result()
    detail = f"of {len(waits)} requests; it took {seconds:.1f} s itself"
    report(
        f"{step.__name__}: another's longest wait, seconds", max(waits), at_most=1, detail=detail
    )
