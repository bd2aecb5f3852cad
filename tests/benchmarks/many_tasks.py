"""The claim, my downloads and the admin's list with 100,000 tasks, beside 1,000."""

import statistics
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from downloads.links import Kind, Link
from downloads.models import DownloadTask, Snapshot, Status, Video
from downloads.models.conditions import Conditions
from downloads.models.source import fingerprint_of
from downloads.queue import Lease, claim
from tests.benchmarks.measuring import medians, page_getter, report_growth, timed

PEOPLE = 20
# A year's history, with one task in twenty still waiting.
STATUSES = [Status.WAITING, Status.FAILED, *[Status.SUCCESS] * 4, *[Status.EXPIRED] * 14]
YEAR = timedelta(days=365)


def run():
    people = [User.objects.create_superuser(f"bench{number}") for number in range(PEOPLE)]
    add_tasks(people, range(1000))
    small = measure(people[0])
    add_tasks(people, range(1000, 100_000))
    for what, *figures in zip(
        ["claim", "my downloads", "admin list"], small, measure(people[0]), strict=True
    ):
        report_growth(f"{what}, 100,000 tasks over 1,000", *figures)


def add_tasks(people, numbers):
    now, conditions = timezone.now(), Conditions().to_json()
    Video.objects.bulk_create(
        (Video(pk=n + 1, youtube_id=f"video{n:06}", title=f"Video {n}") for n in numbers), 1000
    )
    Snapshot.objects.bulk_create((Snapshot(pk=n + 1, video_id=n + 1) for n in numbers), 1000)
    tasks = (
        DownloadTask(
            user=people[n % PEOPLE],
            video_id=n + 1,
            snapshot_id=n + 1,
            fingerprint=fingerprint_of([Link(Kind.VIDEO, f"video{n:06}")]),
            status=STATUSES[n // PEOPLE % len(STATUSES)],
            task_conditions=conditions,
            file=f"exports/{n}.xlsx",
            row_count=n,
            task_create_time=now - YEAR * (1 - n / 100_000),
        )
        for n in numbers
    )
    DownloadTask.objects.bulk_create(tasks, 1000)


def measure(user):
    get = page_getter(user)
    newest = DownloadTask.objects.filter(user=user).last().name
    pages = medians(get("/tasks/", newest), get("/admin/downloads/downloadtask/", newest))
    return [statistics.median(time_a_claim() for _ in range(101)), *pages]


def time_a_claim():
    claimed = []
    seconds = timed(lambda: claimed.append(claim()))
    assert claimed[0]
    Lease(claimed[0]).hand_back(claimed[0])
    return seconds
