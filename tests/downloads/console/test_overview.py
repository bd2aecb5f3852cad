"""What the queue is doing, why, and for whom."""

import io
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from downloads import jobs, queue
from downloads.links import Kind, Link
from downloads.models import DownloadTask, FetchPause, Status
from downloads.models.conditions import Conditions
from downloads.queue import pauses, transitions
from downloads.reasons import Reason
from tests.downloads.console.pages import BATCHES, REFRESH, TASKS, panel, row
from tests.helpers import add_video, all_batches, exported, submit, submit_links, submit_video
from tests.standin import Fault

pytestmark = pytest.mark.usefixtures("morning")

CHANNEL = [Link(Kind.HANDLE, "someone")]


def ask(user, youtube_id="testVideo01"):
    return submit_video(user, youtube_id, Conditions())


def spend(user, units):
    with queue.locked() as state:
        queue.record_units(user and user.pk, units, state.now)


def status():
    call_command("queue", "status", stdout=(said := io.StringIO()))
    return " ".join(said.getvalue().split())


@pytest.mark.parametrize("url", [TASKS, BATCHES, "/admin/"])
def test_a_channel_that_waits_to_be_read_counts(console, owner, url):
    assert "Nobody is waiting" in panel(console, "waiting", url)
    submit_links(owner, CHANNEL, Conditions())
    jobs.poll()
    assert panel(console, "waiting", url).endswith("owner 1 batch About to start")
    assert "<strong>1</strong> batch</a>" in console.get(url).text
    assert "Batches: 1 waiting" in status()
    assert "Oldest wait: none" not in status()


def end_quota(task):
    with queue.locked() as state:
        queue.record_units(None, 1, state.now)
        pauses.pause_fetching(state, FetchPause.QUOTA, "")


def back_off(task):
    with queue.locked() as state:
        transitions.set_back(task, state.now + timedelta(minutes=1), "timed out")


@pytest.mark.parametrize(
    ("cause", "why"),
    [
        (lambda task: queue.pause(), "Paused by staff"),
        (end_quota, "Today's quota is used up"),
        (back_off, "Backing off after a fault"),
    ],
)
def test_the_panel_the_row_and_the_command_say_why(console, owner, cause, why):
    jobs.poll()
    cause(task := ask(owner))
    assert panel(console, "waiting").endswith(f"owner 1 task {why}")
    assert why in row(console, task)
    assert f"Held up: owner, 1 task: {why}" in status()


def test_silent_workers_are_the_reason_when_nothing_else_is(console, owner):
    assert "The workers are silent" in row(console, ask(owner))


def test_the_reserve_holds_up_only_who_spent_much(console, owner, friend, outsider):
    ask(outsider, "otherVideo1")
    queue.claim()
    heavy, light = ask(owner), ask(friend, "lightVideo1")
    spend(owner, 7900), spend(friend, 97), spend(None, 3)
    jobs.poll()
    assert "Only the reserve is left" in row(console, heavy)
    assert "No free slot" in row(console, light)
    spent = "8,000 / 10,000 owner 7,900 friend 97 Probes and deleted accounts 3"
    assert panel(console, "quota").endswith(spent)
    assert "The last 2,000 units are the reserve" in console.get(TASKS).text
    assert "Spent by: owner, 7,900 Spent by: friend, 97" in status()


def test_a_file_of_stored_comments_is_not_held_up_by_quota(console, api, owner, friend):
    video = add_video(api)
    exported(owner, video)
    end_quota(reusing := submit(friend, video))
    jobs.poll()
    assert "About to start" in row(console, reusing)


def test_a_batch_waits_for_its_videos_and_a_task_for_its_twin(console, owner, friend, settings):
    settings.QUEUE_CONCURRENCY = 3
    ask(friend)
    queue.claim()
    links = [Link(Kind.VIDEO, "testVideo01"), Link(Kind.VIDEO, "testVideo02")]
    batch = submit_links(owner, links, Conditions())
    all_batches().update(expanded=True)
    (twin, other), its_tasks = batch.tasks_in_order(), f"{TASKS}?batch={batch.pk}"
    jobs.poll()
    assert "Waits for its videos 0 of 2 tasks" in row(console, batch, BATCHES)
    assert "Another task is fetching the same video" in row(console, twin, its_tasks)
    assert "About to start" in row(console, other, its_tasks)


def test_failed_and_partial_rows_give_their_reason(console, api, owner):
    closed = exported(owner, add_video(api, comments_off=True))
    api.inject(Fault.UNKNOWN_REASON, times=None)
    refused = exported(owner, add_video(api, id="testVideo02"))
    batch = submit_links(owner, CHANNEL, Conditions())
    all_batches().update(status=Status.SUCCESS, reason=Reason.VIDEOS_MISSING)
    assert "Failed Comments are turned off" in row(console, closed)
    assert "HTTP 403 somethingNew" in row(console, refused)
    assert "Partial Some videos are missing" in row(console, batch, BATCHES)


def test_a_lapsed_lease_does_not_look_healthy(console, api, owner, travel):
    task = submit(owner, add_video(api))
    queue.claim()
    assert "Stalled" not in console.get(TASKS).text
    travel(minutes=1)
    assert "Stalled Its worker has gone silent" in panel(console, "running")
    assert "Stalled Its worker has gone silent" in row(console, task)
    assert "stalled" in status()


@pytest.mark.parametrize("url", [TASKS, BATCHES, f"{TASKS}?kind=all"])
@pytest.mark.parametrize("headers", [{}, REFRESH])
def test_more_people_and_work_cost_no_more_queries(console, url, headers):
    def queries_with(numbers):
        for number in numbers:
            person = User.objects.create(username=f"person{number}")
            links = [Link(Kind.VIDEO, f"video{number:05}{end}") for end in "ab"]
            submit_links(person, links, Conditions())
            spend(person, 3000)
        with CaptureQueriesContext(connection) as made:
            console.get(url, headers=headers)
        return len(made)

    assert queries_with(range(2)) == queries_with(range(2, 8))
    assert DownloadTask.objects.count() == 24
