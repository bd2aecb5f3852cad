"""Throughput with 1, 2 and 4 workers at a matching cap."""

import time

from django.contrib.auth.models import User

from downloads.demo.standin import FakeVideo
from downloads.models import UNFINISHED, DownloadTask
from downloads.queue import pauses
from tests.benchmarks.api import stand_in
from tests.benchmarks.measuring import processes, report, timed
from tests.helpers import sheets_of, submit, true_ids, wait_until

VIDEOS = [FakeVideo(f"worker{number:05}", 3000) for number in range(12)]
WARM_UP_SECONDS = 10  # Each command loads Django, and so does the cluster that it spawns.


def run():
    user = User.objects.create_user("bench")
    rows = sum(video.comment_count for video in VIDEOS)
    with stand_in(VIDEOS, latency=0.05):
        for count in (1, 2, 4):
            seconds = work_off_with(count, user)
            report(f"comments a second, {count} at once", rows / seconds, detail=f"{seconds:.1f} s")


def work_off_with(count, user):
    pauses.pause()
    tasks = [submit(user, video, format="xlsx", refresh=True) for video in VIDEOS]
    with processes(QUEUE_CONCURRENCY=count) as started:
        for _ in range(count):
            started.start("worker")
        time.sleep(WARM_UP_SECONDS)
        seconds = timed(finish)
    for task, video in zip(tasks, VIDEOS, strict=True):
        task.refresh_from_db()
        assert [row[0] for row in sheets_of(task.file.read())["Comments"][1:]] == true_ids(video)
    return seconds


def finish():
    pauses.resume()
    wait_until(lambda: not DownloadTask.objects.filter(status__in=UNFINISHED).exists(), 300)
