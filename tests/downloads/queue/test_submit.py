"""Submitting, resubmitting, and asking for another file."""

from dataclasses import replace

import pytest
from django_q.models import OrmQ

from downloads import limits, queue
from downloads.housekeeping.expiry import expire_tasks
from downloads.models import DownloadTask, Snapshot, Status, Video
from downloads.models.conditions import Filters
from downloads.queue import claim, submit_file
from downloads.reasons import Reason
from downloads.refusals import Refused
from downloads.slices.run import run_slice
from tests.helpers import (
    about_of,
    add_video,
    exported,
    ids_in,
    ids_of,
    reloaded,
    run_one_slice,
    submit,
    true_ids,
    work_off,
)


def test_submitting_wakes_a_worker_and_calls_no_api(api, owner, video):
    assert submit(owner, video).status == Status.WAITING
    assert [job.func() for job in OrmQ.objects.all()] == ["downloads.jobs.look_for_work"]
    assert api.count() == 0


def test_submitting_again_updates_the_task_and_keeps_its_place_and_progress(api, owner, video):
    first = submit(owner, video, format="csv")
    run_one_slice()
    second = submit(owner, video, order="time")
    assert (second.pk, second.queued_at) == (first.pk, first.queued_at)
    work_off()
    assert ids_of(first) == true_ids(video)
    assert api.count() == video.fewest_units()


def test_a_worker_on_the_old_conditions_publishes_nothing(owner, api):
    video = add_video(api)
    task = submit(owner, video, format="csv")
    stale = claim()
    submit(owner, video, format="jsonl")
    assert claim() is None, "the slot stays taken until that worker lets go"
    run_slice(stale)
    assert (reloaded(task).status, reloaded(task).file.name) == (Status.WAITING, "")
    work_off()
    assert ids_of(task) == true_ids(video)


def test_asking_for_less_leaves_a_half_done_download_alone(api, owner, video, signed_in):
    whole = submit(owner, video)
    run_one_slice()
    api.quota = 0
    work_off()
    page = signed_in(owner).post("/", {"links": f"youtu.be/{video.id}", "newest": 7}, follow=True)
    few = page.context["download"]
    assert (few != whole, "in your queue already" in page.text) == (True, False)
    api.quota = None
    queue.resume()
    work_off()
    assert ids_of(whole) == true_ids(video)
    assert reloaded(few).row_count == len(ids_in(list(video.truth())[:7]))
    assert api.count() == video.fewest_units() + 1, "the one request that met the end of quota"


@pytest.mark.parametrize(
    ("slices", "again", "is_update"),
    [
        (0, {"newest": 7}, False),
        (0, {"fresh": "on"}, False),
        (1, {"format": "csv", "order": "likes"}, True),
        (1, {"no_replies": "on"}, False),
        (1, {"order": "relevance"}, False),
        (1, {"fresh": "on"}, False),
    ],
    ids=str,
)
def test_submitting_again_updates_only_what_loses_nothing_and_says_so(
    owner, video, signed_in, slices, again, is_update
):
    first = submit(owner, video)
    for _ in range(slices):
        run_one_slice()
    page = signed_in(owner).post("/", {"links": f"youtu.be/{video.id}", **again}, follow=True)
    assert (
        (page.context["download"] == first) == ("in your queue already" in page.text) == is_update
    )
    assert (reloaded(first).conditions == first.conditions) != is_update


def test_of_two_tasks_the_one_with_the_same_scope_is_updated(owner, video):
    whole = submit(owner, video)
    run_one_slice()
    few = submit(owner, video, newest=7)
    assert submit(owner, video, format="csv") == whole
    assert reloaded(few).conditions.newest == 7


def test_a_retry_is_refused_only_beside_a_task_for_the_same(owner, video):
    cancelled = submit(owner, video)
    queue.cancel(cancelled)
    twin = submit(owner, video)
    with pytest.raises(queue.AlreadyQueued) as refusal:
        queue.retry(cancelled)
    assert (refusal.value.other, refusal.value.code) == (twin, "already_queued")
    queue.cancel(twin)
    submit(owner, video, newest=7)
    queue.retry(cancelled)
    assert cancelled.status == Status.WAITING


def test_a_link_does_not_take_the_filters_off_a_retried_file(owner, video, travel):
    source = exported(owner, video)
    filtered = submit_file(
        owner, source, replace(source.conditions, filters=Filters(least_likes=1))
    )
    work_off()
    travel(days=31)
    expire_tasks()
    queue.retry(filtered)
    assert submit(owner, video) != filtered
    assert reloaded(filtered).conditions.filters == Filters(least_likes=1)


def test_a_finished_task_stays_as_history(owner, video):
    assert exported(owner, video).pk != submit(owner, video).pk


@pytest.mark.parametrize(
    "conditions",
    [
        None,
        {},
        [],
        "time",
        {"order": "time"},
        {"order": "sideways", "format": "xlsx"},
        {"order": "time", "format": "pdf"},
        {"order": ["time"], "format": "xlsx"},
        {"order": "time", "format": "xlsx", "newest": -1},
        {"order": "time", "format": "xlsx", "since": "yesterday"},
        {"order": "time", "format": "xlsx", "time_zone": "../Mars"},
        {"order": "time", "format": "xlsx", "filters": {"least_likes": "many"}},
    ],
    ids=str,
)
def test_invalid_conditions_fail_and_block_nobody(owner, api, conditions, signed_in):
    other = Video.objects.create(youtube_id="otherVideo1")
    broken = DownloadTask.objects.create(user=owner, video=other, task_conditions=conditions)
    good = submit(owner, add_video(api))
    assert run_one_slice() == good
    broken = reloaded(broken)
    assert (broken.status, broken.reason) == (Status.FAILED, Reason.INVALID_CONDITIONS)
    assert broken.explanation in signed_in(owner).get(broken.get_absolute_url()).text.replace(
        "&#x27;", "'"
    )


def test_another_format_of_an_old_fetch_costs_nothing(api, owner, video, travel):
    source = exported(owner, video, format="csv")
    travel(days=10)
    another = submit_file(owner, source, replace(source.conditions, format="jsonl"))
    assert submit_file(owner, source, another.conditions) == another
    work_off()
    assert ids_of(another) == true_ids(video)
    assert (api.count(), Snapshot.objects.count()) == (video.fewest_units(), 1)
    with pytest.raises(Refused):
        submit_file(owner, source, replace(source.conditions, order="relevance"))


def test_a_file_of_what_there_is_so_far_says_that_it_is_partial(owner, video):
    source = submit(owner, video, format="xlsx")
    run_one_slice()
    so_far = submit_file(owner, source, source.conditions)
    assert run_one_slice() == so_far, "it goes before the fetch that it shows"
    about = about_of(so_far)
    assert (about["Status"], about["Reason"]) == ("partial", Reason.UNFINISHED.label)
    assert about["Rows here"] == source.snapshot.row_count < about["YouTube's own count"]


def test_past_the_limit_only_updates_are_accepted(api, owner, video, monkeypatch):
    monkeypatch.setattr(limits, "UNFINISHED_TASKS_PER_PERSON", 1)
    task = submit(owner, video)
    assert submit(owner, video, format="csv") == task
    with pytest.raises(Refused, match="unfinished downloads"):
        submit(owner, add_video(api, id="otherVideo1"))
