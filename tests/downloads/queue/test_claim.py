"""The cap, turns, leases and the fence."""

import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads import queue
from downloads.models import Comment, DownloadTask, Status
from downloads.queue import claim, pauses, peek, turns
from downloads.queue.transitions import MOST_FAILURES
from downloads.reasons import Reason
from downloads.refusals import Refused
from downloads.slices import storing
from downloads.slices.run import run_slice
from downloads.youtube import prefetching
from tests.helpers import add_video, ids_of, reloaded, run_one_slice, submit, true_ids, work_off


def queue_up(api, user, count, threads=1):
    first = DownloadTask.objects.count()
    ids = [f"video{number:06}" for number in range(first, first + count)]
    return [submit(user, add_video(api, threads, id=each)) for each in ids]


@pytest.mark.parametrize("cap", [1, 3])
def test_no_more_than_the_cap_is_claimed(api, owner, settings, cap):
    settings.QUEUE_CONCURRENCY = cap
    tasks = queue_up(api, owner, 5)
    assert list(iter(claim, None)) == tasks[:cap]


def test_people_take_turns_and_each_goes_oldest_first(api, owner, friend):
    a, b = queue_up(api, owner, 3), queue_up(api, friend, 2)
    assert [run_one_slice() for _ in range(5)] == [a[0], b[0], a[1], b[1], a[2]]


def test_a_small_export_gets_the_next_slice_behind_a_huge_one(api, owner, friend, settings):
    settings.QUEUE_SLICE_SECONDS = 0
    queue_up(api, owner, 10, threads=100_000)
    running = claim()
    [small] = queue_up(api, friend, 1)
    assert turns.ahead_of(small, peek()) == 1
    run_slice(running)
    assert run_one_slice() == small


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_place_shown_is_the_place_in_the_claims_order(api, owner, friend, outsider, seed):
    chance = random.Random(seed)
    for _ in range(12):
        queue_up(api, chance.choice([owner, friend, outsider]), 1)
        if chance.random() < 0.25:
            run_one_slice()
    waiting = DownloadTask.objects.filter(status=Status.WAITING)
    places = {task: turns.ahead_of(task, peek()) for task in waiting}
    assert [places[run_one_slice()] for _ in places] == list(range(len(places)))


def test_a_claim_finds_its_way_by_indexes(api, owner, friend):
    if connection.vendor != "sqlite":
        pytest.skip("MariaDB's plans depend on its statistics, so a benchmark checks them.")
    for user in (owner, friend):
        queue_up(api, user, 1)
    with CaptureQueriesContext(connection) as queries:
        claim()

    def plan(*parts):
        sql = next(each["sql"] for each in queries if all(part in each["sql"] for part in parts))
        with connection.cursor() as cursor:
            return str(cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())

    overdue = plan('FROM "downloads_snapshot"', "oldest_data_at")
    assert "started_at<?" in overdue
    assert "oldest_data_at<?" in overdue
    assert "COVERING INDEX task_by_turn" in plan('DISTINCT "downloads_downloadtask"')
    first = plan('ORDER BY "downloads_downloadtask"."purpose"')
    assert "task_by_turn (status=? AND user_id=? AND purpose<?)" in first
    assert "TEMP B-TREE" not in first


def test_a_staff_pause_stops_everything_until_resumed(api, owner):
    [task] = queue_up(api, owner, 1)
    pauses.pause()
    assert claim() is None
    pauses.resume()
    assert claim() == task


def test_a_staff_pause_ends_a_running_slice_at_a_checkpoint(api, owner):
    [task] = queue_up(api, owner, 1, threads=50_000)
    running = claim()
    pauses.pause()
    run_slice(running)
    task = reloaded(task)
    assert (task.status, task.failures, task.snapshot.thread_count) == (Status.WAITING, 0, 100)


def test_a_worker_whose_lease_lapsed_changes_nothing(api, owner, travel):
    video = add_video(api, 150)
    task = submit(owner, video)
    stale = claim()
    travel(seconds=31)
    successor = claim()
    before = DownloadTask.objects.values().get()
    run_slice(stale)
    assert (DownloadTask.objects.values().get(), Comment.objects.count()) == (before, 0)
    run_slice(successor)
    assert ids_of(task) == true_ids(video)


def test_a_task_whose_worker_keeps_going_silent_fails(api, owner, travel):
    [task] = queue_up(api, owner, 1)
    for _ in range(MOST_FAILURES):
        assert claim() == task
        travel(seconds=31)
    assert claim() is None
    assert (reloaded(task).status, reloaded(task).reason) == ("FAILED", Reason.TOO_MANY_ATTEMPTS)


def test_a_cancel_just_before_a_checkpoint_keeps_that_page_out(api, owner, monkeypatch):
    [task] = queue_up(api, owner, 1, threads=300)
    prepare, pages = storing.pack, []
    monkeypatch.setattr(prefetching, "LOOKAHEAD", 1)  # Or two pages may commit together.

    def cancel_on_second_page(*arguments):
        pages.append(prepare(*arguments))
        if len(pages) == 2:
            queue.cancel(task)
        return pages[-1]

    monkeypatch.setattr(storing, "pack", cancel_on_second_page)
    task = run_one_slice()
    assert (task.status, task.lease_until) == (Status.CANCEL, None)
    assert Comment.objects.count() == task.snapshot.row_count == len(pages[0].rows)


def test_a_retry_goes_to_the_back_of_the_queue(api, owner):
    first, second = queue_up(api, owner, 2)
    queue.cancel(first)
    queue.retry(first)
    assert [run_one_slice(), run_one_slice()] == [second, first]


def test_a_retry_that_would_collide_points_to_the_other_task(api, owner):
    video = add_video(api)
    first = submit(owner, video)
    queue.cancel(first)
    second = submit(owner, video)
    with pytest.raises(queue.AlreadyQueued) as refusal:
        queue.retry(first)
    assert refusal.value.other == second


@pytest.mark.parametrize("action", [queue.cancel, queue.retry])
def test_a_successful_task_is_neither_cancelled_nor_retried(api, owner, action):
    [task] = queue_up(api, owner, 1)
    work_off()
    with pytest.raises(Refused):
        action(task)
    assert reloaded(task).has_file
