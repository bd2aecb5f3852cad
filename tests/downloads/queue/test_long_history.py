"""What a person does today costs no more for all that they have downloaded before."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models.signals import post_init
from django.utils import timezone

from downloads import own_downloads, queue
from downloads.links import Kind, Link
from downloads.models import DownloadTask, Status, Watch
from downloads.models.conditions import Conditions
from tests.helpers import submit_links

LINKS = [Link(Kind.VIDEO, "testVideo01")]
MANY = 1000


def test_a_submission_reads_none_of_the_earlier_runs_of_a_script(owner):
    long_ago = timezone.now() - timedelta(days=1)
    for status in (Status.SUCCESS, Status.EXPIRED):
        submit_links(owner, LINKS, Conditions())
        DownloadTask.objects.filter(finished_at=None).update(
            status=status, task_create_time=long_ago, finished_at=long_ago
        )
    read = []

    def note(instance, **signal):
        read.append(instance.pk)

    post_init.connect(note, DownloadTask)
    try:
        submit_links(owner, LINKS, Conditions())
    finally:
        post_init.disconnect(note, DownloadTask)
    assert read == [None]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts SQLite's steps.")
@pytest.mark.parametrize(
    "look",
    [
        lambda batch: queue.watch_like(batch),
        lambda batch: own_downloads.recent_rows(batch.user, 5),
        lambda batch: list(Watch.objects.of(batch.user_id)),
    ],
    ids=["repeats", "downloads", "watches"],
)
def test_finding_downloads_passes_over_the_tasks_of_batches(owner, look):
    batch = submit_links(owner, [Link(Kind.HANDLE, "someone")], Conditions())
    with queue.locked() as state:
        queue.add_videos(batch, [f"video{number:06}" for number in range(MANY)], state.now)
    assert 0 < steps_of(lambda: look(batch)) < MANY


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts SQLite's steps.")
def test_the_first_page_of_downloads_reads_no_older_ones(owner):
    def steps_with(numbers):
        DownloadTask.objects.bulk_create(DownloadTask(user=owner, fingerprint=n) for n in numbers)
        return steps_of(lambda: own_downloads.page_of_rows(owner, "", ""))

    few = steps_with(range(100))
    assert steps_with(range(100, MANY)) < few * 1.1


def test_each_row_is_on_one_page_at_the_place_of_its_newest_download(owner):
    links = [*range(60), *[3] * 40, *range(0, 60, 7), *[5, 6] * 30]
    DownloadTask.objects.bulk_create(DownloadTask(user=owner, fingerprint=n) for n in links)
    rows, place = [], {"before": ""}
    while place:
        page = own_downloads.page_of_rows(owner, "", **place)
        rows += [(int(row.main.fingerprint), row.total) for row in page.items]
        place = page.next
    assert rows == [(each, links.count(each)) for each in dict.fromkeys(reversed(links))]


def steps_of(look):
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        look()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(steps)
