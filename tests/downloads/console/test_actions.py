"""Expiring with and without being asked, and staff who may only look."""

import pytest
from django.contrib import admin
from django.utils import timezone
from django_q.models import Failure, OrmQ, Task

from downloads import queue
from downloads.links import Kind, Link
from downloads.models import DownloadTask, QueueControl, Status
from downloads.models.conditions import Conditions
from downloads.reasons import Reason
from tests.downloads.console.pages import BATCHES, CHINESE, TASKS, act, hidden_fields, staff_who_may
from tests.helpers import reloaded, submit_links, submit_video

FAILED_JOBS = "/admin/django_q/failure/"


@pytest.fixture
def task(owner):
    return submit_video(owner, "testVideo01", Conditions())


@pytest.fixture
def failed_job(site):
    now = timezone.now()
    return Task.objects.create(
        id="a" * 32, name="job", func="math.floor", started=now, stopped=now, success=False
    )


def press_go(client, url, chosen, **fields):
    form = hidden_fields(client.get(url), "changelist-form")
    return act(client, "expire", chosen, url, **form | {"index": 0} | fields)


def test_the_lists_form_asks_before_it_expires(console, task):
    question = press_go(console, TASKS, [task])
    assert "deleted at the next housekeeping, unless" in question.text
    assert reloaded(task).status == Status.WAITING
    console.post(TASKS, hidden_fields(question, "expire"))
    assert (reloaded(task).status, reloaded(task).reason) == ("EXPIRED", Reason.EXPIRED_BY_STAFF)


@pytest.mark.parametrize("fields", [{}, {"select_across": 1}])
def test_a_plain_post_is_not_asked(console, task, fields):
    act(console, "expire", [task], **fields)
    assert reloaded(task).status == Status.EXPIRED


@pytest.mark.slow
def test_all_means_the_rows_that_were_counted_in_the_question(console, task, owner, friend):
    more = [DownloadTask(user=owner, video=task.video) for _ in range(1000)]
    DownloadTask.objects.bulk_create(more)
    others = submit_video(friend, "testVideo02", Conditions())
    url = f"{TASKS}?person=owner"
    question = press_go(console, url, [task], select_across=1)
    assert "Yes, expire 1,001" in question.text
    later = submit_video(owner, "testVideo03", Conditions())
    console.post(url, hidden_fields(question, "expire"))
    assert set(DownloadTask.objects.exclude(status=Status.EXPIRED)) == {others, later}


def test_a_ticked_row_that_has_left_the_filter_is_acted_on(console, task):
    queue.claim()
    act(console, "cancel", [task], f"{TASKS}?status__exact=WAITING")
    assert reloaded(task).status == Status.CANCEL


@pytest.mark.parametrize(
    ("asked", "reached"), [(f"{BATCHES}?q=a", f"{BATCHES}?q=a"), ("//elsewhere.invalid/", TASKS)]
)
def test_pausing_leads_back_to_the_list(console, asked, reached):
    assert console.post(f"{TASKS}pause/", {"next": asked}).url == reached


def test_whoever_may_only_look_is_offered_no_action_anywhere(site, rf):
    request = rf.get("/admin/")
    request.user = staff_who_may("view_")
    offered = {model: each.get_actions(request) for model, each in admin.site._registry.items()}
    assert {model: list(actions) for model, actions in offered.items() if actions} == {}


def test_whoever_may_only_look_changes_nothing(signed_in, task, failed_job):
    viewer = signed_in(staff_who_may("view_"))
    queued = OrmQ.objects.count()
    assert act(viewer, "resubmit_task", [failed_job], FAILED_JOBS).status_code == 200
    assert (Failure.objects.count(), OrmQ.objects.count()) == (1, queued)
    assert "Pause the queue" not in viewer.get(BATCHES).text
    for url in (f"{TASKS}pause/", f"{TASKS}resume/", f"{FAILED_JOBS}{failed_job.pk}/change/"):
        assert viewer.post(url).status_code == 403
    assert not QueueControl.current().paused_by_staff


def test_whoever_may_change_failed_jobs_resubmits_them(signed_in, failed_job):
    act(signed_in(staff_who_may("change_failure")), "resubmit_task", [failed_job], FAILED_JOBS)
    assert (Failure.objects.count(), OrmQ.objects.count()) == (0, 1)


@pytest.mark.parametrize(
    ("model", "english", "chinese"),
    [
        ("failure", "Failed jobs", "失败的作业"),
        ("ormq", "Queued jobs", "排队中的作业"),
        ("schedule", "Scheduled jobs", "定时作业"),
    ],
)
def test_jobs_are_not_called_tasks(console, task, model, english, chinese):
    url = f"/admin/django_q/{model}/"
    assert f"&rsaquo; {english}" in console.get(url).text
    assert f"&rsaquo; {chinese}" in console.get(url, headers=CHINESE).text


def test_an_action_takes_the_tasks_of_over_a_thousand_videos(console, owner):
    batch = submit_links(owner, [Link(Kind.HANDLE, "channel")], Conditions())
    with queue.locked() as state:
        tasks = queue.add_videos(batch, [f"video{n:06}" for n in range(1100)], state.now)
    url = f"{TASKS}?batch={batch.pk}"
    assert "Yes, expire 1,100" in press_go(console, url, tasks[:1], select_across=1).text
