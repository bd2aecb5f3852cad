"""From a submit to the first API request, on an idle queue."""

import random
import statistics
import time

from django.contrib.auth.models import User

from downloads.demo.standin import FakeVideo
from downloads.models import QueueControl, Status
from project.jobs.broker import POLL_SECONDS
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import processes, report
from tests.helpers import ids_of, reloaded, submit, true_ids, wait_until

VIDEOS = [FakeVideo(f"start{number:06}", 5) for number in range(30)]


def run():
    user, chance = User.objects.create_user("bench"), random.Random(0)
    with stand_in(VIDEOS, latency=0) as api, processes() as started:
        started.start("worker")
        wait_until(lambda: QueueControl.current().poller_is_alive)
        delays = []
        for video in VIDEOS:
            time.sleep(chance.uniform(0.3, 0.6))  # Lands anywhere in the broker's own cycle.
            delays.append(delay(api, user, video))
    detail = (
        f"median {statistics.median(delays) * 1000:.0f} ms, slowest {max(delays) * 1000:.0f} ms"
    )
    share = max(delays) / POLL_SECONDS * 100
    report("slowest start, % of the poller's period", share, at_most=5, detail=detail)


def delay(api, user, video):
    submitted = time.monotonic()
    task = submit(user, video)
    wait_until(lambda: reloaded(task).status == Status.SUCCESS)
    assert ids_of(task) == true_ids(video)
    return min(api.reset(latency=0)) - submitted
