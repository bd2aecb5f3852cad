"""Steps that many tests share. They go through the product's own functions."""

import io
import json
import os
import shutil
import time

import pytest
from django.utils.module_loading import import_string
from django_q.models import OrmQ
from python_calamine import CalamineWorkbook

from downloads import queue
from downloads.demo.standin import FakeVideo
from downloads.exports.writing import open_file
from downloads.links import Kind, Link
from downloads.models import DownloadTask
from downloads.models.conditions import Conditions
from downloads.queue import claim
from downloads.queue.transitions import MOST_FAILURES
from downloads.slices.run import run_slice


def add_video(api, threads=10, id="testVideo01", **options):
    video = FakeVideo(id, threads, **options)
    api.add(video)
    return video


def asks_for(**params):
    """Picks the requests that a fault strikes."""
    return lambda request: params.items() <= request.params.items()


def submit_links(user, links, conditions, **options):
    return queue.submit(user, links, conditions, **options).download


def submit_video(user, youtube_id, conditions, **options):
    return submit_links(user, [Link(Kind.VIDEO, youtube_id)], conditions, **options)


def submit(user, video, *, refresh=False, format="jsonl", **conditions):
    return submit_video(user, video.id, Conditions(format=format, **conditions), refresh=refresh)


def run_one_slice():
    work = claim()
    assert work, "nothing could be claimed"
    run_slice(work)
    return reloaded(work)


def work_off(most_slices=500):
    """Run slices here until nothing can be claimed."""
    for _ in range(most_slices):
        if not (work := claim()):
            return
        run_slice(work)
    raise AssertionError("the queue never came to rest")


def run_out_attempts(travel):
    for _ in range(MOST_FAILURES):
        work_off()
        travel(minutes=5)


def all_batches():
    return DownloadTask.objects.filter(video=None)


def video_tasks():
    return DownloadTask.objects.exclude(video=None)


def reloaded(record):
    return type(record).objects.get(pk=record.pk)


def exported(user, video, **conditions):
    """A task that has been submitted and run as far as it goes."""
    task = submit(user, video, **conditions)
    work_off()
    return reloaded(task)


def rows_of(work):
    """The rows of a JSON Lines file."""
    with open_file(reloaded(work)) as file:
        return [json.loads(line) for line in file]


def ids_of(work):
    return [row["comment_id"] for row in rows_of(work)]


def ids_in(threads):
    return [comment.id for thread in threads for comment in (thread.comment, *thread.replies)]


def true_ids(video):
    """Every comment's id, in the default order."""
    return ids_in(video.truth())


def sheets_of(content):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in workbook.sheet_names
    }


def about_of(work):
    """The labelled facts on a workbook's About sheet."""
    return {row[0]: row[1] for row in sheets_of(content_of(work))["About"] if row[0]}


def wait_until(condition, seconds=30):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} seconds"
        time.sleep(0.05)
    return value


def content_of(work):
    with open_file(reloaded(work)) as file:
        return file.read()


def program(name):
    """Its path. Only outside CI may it be missing."""
    if not (path := shutil.which(name)) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed.")
    return path or name


def run_jobs(function):
    """Run the queued jobs of that function here, due or not, and return their arguments."""
    jobs = [job for job in OrmQ.objects.order_by("pk") if job.func() == function]
    for job in jobs:
        job.delete()
        import_string(function)(*job.args())
    return [job.args() for job in jobs]
